//! Sixteen rays that are traced as one.

use fanlight_sdk::{Ray, Sensor};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};
use glam::Vec3;

pub const LANES: usize = 16;

/// Where a sensor's rays start: just clear of any surface that it lies on.
pub fn eye_m(sensor: &Sensor) -> Vec3 {
    let position_m = Vec3::from(sensor.position_m);
    position_m + Vec3::from(sensor.direction) * crate::clearance_m(position_m.abs().max_element())
}

/// A direction about a unit normal, by Lambert's law, from a point of the unit square.
pub fn cosine_direction(normal: Vec3, [turns, spread]: [f32; 2]) -> Vec3 {
    let ((tangent, bitangent), (sin, cos)) = (normal.any_orthonormal_pair(), (std::f32::consts::TAU * turns).sin_cos());
    (tangent * cos + bitangent * sin) * spread.sqrt() + normal * (1.0 - spread).sqrt()
}

/// The lanes that a mask holds, in order.
#[inline(always)]
pub fn lanes_of<S: Simd>(mask: mask32x16<S>) -> impl Iterator<Item = usize> {
    set_bits(mask.to_bitmask()).map(|lane| lane % LANES)
}

/// The places of a word's ones, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// A vector in each lane, as all the x, all the y and all the z.
#[derive(Clone, Copy)]
pub struct Vectors<S: Simd>(pub [f32x16<S>; 3]);

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, v: Vec3) -> Self {
        Self([f32x16::splat(simd, v.x), f32x16::splat(simd, v.y), f32x16::splat(simd, v.z)])
    }

    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[[f32; LANES]; 3]) -> Self {
        Self([f32x16::load_array_ref(simd, x), f32x16::load_array_ref(simd, y), f32x16::load_array_ref(simd, z)])
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub fn dot(&self, v: Vec3) -> f32x16<S> {
        self.0[0].mul_add(v.x, self.0[1].mul_add(v.y, self.0[2] * v.z))
    }

    #[inline(always)]
    pub fn dot_each(&self, other: &Self) -> f32x16<S> {
        self.0[0].mul_add(other.0[0], self.0[1].mul_add(other.0[1], self.0[2] * other.0[2]))
    }

    /// Each point's height over a plane, given as a unit normal and an offset.
    #[inline(always)]
    pub fn height_over(&self, plane: &[f32; 4]) -> f32x16<S> {
        self.0[0].mul_add(plane[0], self.0[1].mul_add(plane[1], self.0[2].mul_add(plane[2], plane[3])))
    }

    /// Each vector plus a multiple of its step.
    #[inline(always)]
    pub fn moved(&self, steps: &Self, times: f32x16<S>) -> Self {
        let ([x, y, z], [dx, dy, dz]) = (self.0, steps.0);
        Self([dx.mul_add(times, x), dy.mul_add(times, y), dz.mul_add(times, z)])
    }

    #[inline(always)]
    pub fn scaled(&self, by: f32x16<S>) -> Self {
        Self([self.0[0] * by, self.0[1] * by, self.0[2] * by])
    }

    #[inline(always)]
    pub fn largest_coordinate(&self) -> f32x16<S> {
        self.0[0].abs().max(self.0[1].abs()).max(self.0[2].abs())
    }
}

#[derive(Clone, Copy)]
pub struct Packet<S: Simd> {
    pub origins_m: Vectors<S>,
    /// Unit vectors.
    pub directions: Vectors<S>,
    /// Nothing nearer than this is met.
    pub near_m: f32x16<S>,
    /// Nor anything this far. A lane whose `far_m` is under its `near_m` is idle.
    pub far_m: f32x16<S>,
}

impl<S: Simd> Packet<S> {
    /// The `far_m` of a ray with no end, and the distance at which it leaves the scene.
    pub const ENDLESS_M: f32 = 1e12;
    /// The `far_m` of an idle lane.
    pub const IDLE_M: f32 = -1e12;

    /// Up to 16 rays. They do not meet a surface that they start on.
    #[inline(always)]
    pub fn of(simd: S, rays: &[Ray]) -> Self {
        let (mut origins, mut directions, mut far_m) = ([[0.0; LANES]; 3], [[1.0; LANES]; 3], [Self::IDLE_M; LANES]);
        for (lane, ray) in rays.iter().take(LANES).enumerate() {
            for axis in 0..3 {
                (origins[axis][lane], directions[axis][lane]) = (ray.origin_m[axis], ray.direction[axis]);
            }
            far_m[lane] = Self::ENDLESS_M;
        }
        let origins_m = Vectors::load(simd, &origins);
        Self {
            origins_m,
            directions: Vectors::load(simd, &directions),
            near_m: Self::clearances_m(origins_m.largest_coordinate()),
            far_m: f32x16::load_array(simd, far_m),
        }
    }

    /// The `near_m` of a ray that starts clear of a surface. It is just behind the start, so that a start which rounding
    /// has put on a wall meets that wall and ends, instead of passing it.
    #[inline(always)]
    pub fn leaving_near_m(origins_m: &Vectors<S>) -> f32x16<S> {
        Self::clearances_m(origins_m.largest_coordinate()) * -0.05
    }

    /// [`crate::clearance_m`] in each lane.
    #[inline(always)]
    pub fn clearances_m(largest_coordinates_m: f32x16<S>) -> f32x16<S> {
        let least_m = crate::clearance_m(0.0);
        largest_coordinates_m.mul_add(crate::clearance_m(1.0) - least_m, least_m)
    }

    #[inline(always)]
    pub fn active(&self) -> mask32x16<S> {
        self.far_m.simd_gt(self.near_m)
    }

    /// Makes the other lanes idle.
    #[inline(always)]
    pub fn keep(&mut self, simd: S, lanes: mask32x16<S>) {
        self.far_m = lanes.select(self.far_m, f32x16::splat(simd, Self::IDLE_M));
    }

    /// Moves each ray's start just past what it met, so that it cannot meet that sheet, or its twin, again.
    #[inline(always)]
    pub fn pass(&mut self, simd: S, hits: &crate::Hits<S>) {
        let size_m = self.origins_m.largest_coordinate() + hits.distances_m.abs();
        self.near_m = hits.distances_m + Self::clearances_m(size_m);
        self.keep(simd, hits.found());
    }
}
