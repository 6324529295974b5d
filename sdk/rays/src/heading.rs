//! The way that a building's walls run. Boxes that are turned to it fit far more tightly than those of the site's axes.

use std::f32::consts::FRAC_PI_2;

use fearless_simd::prelude::*;
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::{Facet, Vectors};

const BINS: usize = 90;
/// About this many facets are asked.
const SAMPLE: usize = 2048;

/// The cosine and sine of its angle from +X.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Heading(Vec2);

impl Default for Heading {
    fn default() -> Self {
        Self(Vec2::X)
    }
}

impl Heading {
    /// That of the most length of level edges, give or take right angles.
    pub fn of(facets: &[Facet]) -> Self {
        // Each has a length, and that of its longest edge with its angle.
        let mut bins = [(0.0, 0.0, 0.0); BINS];
        for facet in facets.iter().step_by((facets.len() / SAMPLE) | 1) {
            let [a, b, c, d] = facet.corners_m;
            for edge in [b - a, c - b, d - c, a - d].into_iter().filter(|edge| edge.z.abs() < 0.001) {
                let (length_m, angle) = (edge.length(), edge.xy().to_angle().rem_euclid(FRAC_PI_2));
                let bin = &mut bins[(angle / FRAC_PI_2 * BINS as f32 + 0.5) as usize % BINS];
                // By the root, so that a few edges of the terrain do not outvote the building.
                bin.0 += length_m.sqrt();
                if length_m > bin.1 {
                    (bin.1, bin.2) = (length_m, angle);
                }
            }
        }
        let best = bins.iter().enumerate().rev().max_by(|a, b| f32::total_cmp(&a.1.0, &b.1.0));
        best.filter(|(bin, _)| *bin > 0).map_or_else(Self::default, |(_, bin)| Self(Vec2::from_angle(bin.2)))
    }

    /// From the scene's axes to the building's.
    #[inline(always)]
    pub fn turn(self, v: Vec3) -> Vec3 {
        Vec3::new(self.0.dot(v.xy()), self.0.perp_dot(v.xy()), v.z)
    }

    #[inline(always)]
    pub fn turn_each<S: Simd>(self, Vectors([x, y, z]): &Vectors<S>) -> Vectors<S> {
        Vectors([x.mul_add(self.0.x, *y * self.0.y), y.mul_add(self.0.x, *x * -self.0.y), *z])
    }
}
