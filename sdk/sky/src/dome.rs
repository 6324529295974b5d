//! Tregenza's division of the sky.

use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

use fanlight_sdk::{Coefficients, PATCH_COUNT};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use crate::lanes;

/// The patch of every direction below the horizon.
pub const GROUND_PATCH: usize = 0;

/// Patches in each row, from the horizon up to the cap at the zenith.
pub(crate) const ROW_SIZES: [usize; 8] = [30, 30, 24, 24, 18, 12, 6, 1];
/// The sine of the altitude at which each row starts, 12 degrees apart, and then the zenith's.
const ROW_EDGES: [f32; 9] =
    [0.0, 0.207_911_7, 0.406_736_64, 0.587_785_24, 0.743_144_8, 0.866_025_4, 0.951_056_54, 0.994_521_9, 1.0];

#[derive(Clone, Copy)]
pub(crate) struct Patch {
    /// East, north, up.
    pub centre: [f32; 3],
    pub solid_angle_sr: f32,
    /// The sine of the altitude, averaged over the patch.
    pub mean_sine: f32,
}

pub(crate) static PATCHES: LazyLock<Vec<Patch>> = LazyLock::new(|| {
    let ground = Patch { centre: [0.0, 0.0, -1.0], solid_angle_sr: TAU, mean_sine: 0.0 };
    let sky = ROW_SIZES.iter().enumerate().flat_map(|(row, &size)| {
        let (up, out) = (12.0 * row as f32 + 6.0).to_radians().sin_cos();
        let (low, high) = (ROW_EDGES[row], ROW_EDGES[row + 1]);
        (0..size).map(move |index| {
            let (east, north) = (TAU * index as f32 / size as f32).sin_cos();
            let solid_angle_sr = TAU * (high - low) / size as f32;
            Patch { centre: [east * out, north * out, up], solid_angle_sr, mean_sine: (low + high) / 2.0 }
        })
    });
    std::iter::once(ground).chain(sky).collect()
});

pub fn solid_angle_sr(patch: usize) -> f32 {
    PATCHES[patch].solid_angle_sr
}

/// The CIE standard overcast sky and the ground under it, in cd/m2 for each lux on the open horizontal.
pub fn overcast_luminances(ground_reflectance: f32) -> Coefficients {
    let relative = |patch: &Patch| 1.0 + 2.0 * patch.mean_sine;
    let horizontal: f32 = PATCHES.iter().map(|patch| relative(patch) * patch.mean_sine * patch.solid_angle_sr).sum();
    let mut luminances: Coefficients = std::array::from_fn(|patch| relative(&PATCHES[patch]) / horizontal);
    luminances[GROUND_PATCH] = ground_reflectance / PI;
    luminances
}

/// The patches as they lie in a scene's axes.
#[derive(Clone, Copy, Debug)]
pub struct Dome {
    sin: f32,
    cos: f32,
}

impl Dome {
    /// `north_deg` is counter-clockwise from +Y to true north.
    pub fn new(north_deg: f64) -> Self {
        let (sin, cos) = north_deg.to_radians().sin_cos();
        Self { sin: sin as f32, cos: cos as f32 }
    }

    pub(crate) fn to_scene(self, [east, north, up]: [f32; 3]) -> [f32; 3] {
        [east * self.cos - north * self.sin, east * self.sin + north * self.cos, up]
    }

    pub(crate) fn to_compass(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        [x * self.cos + y * self.sin, y * self.cos - x * self.sin, z]
    }

    /// A unit vector towards a patch's centre.
    pub fn direction(&self, patch: usize) -> [f32; 3] {
        self.to_scene(PATCHES[patch].centre)
    }

    /// The patch that a unit vector points at.
    pub fn patch(&self, direction: [f32; 3]) -> usize {
        let [east, north, up] = self.to_compass(direction);
        let Some(row) = ROW_EDGES[..8].iter().rposition(|edge| up > *edge) else { return GROUND_PATCH };
        let turns = east.atan2(north) / TAU + 1.0;
        1 + ROW_SIZES[..row].iter().sum::<usize>() + (turns * ROW_SIZES[row] as f32 + 0.5) as usize % ROW_SIZES[row]
    }

    /// [`Self::patch`] for 16 unit vectors, given as their x, y and z.
    #[inline(always)]
    pub fn patches<S: Simd>(&self, simd: S, [x, y, up]: [f32x16<S>; 3]) -> u32x16<S> {
        let (east, north) = (x * self.cos + y * self.sin, y * self.cos - x * self.sin);
        let turns = lanes::acos(simd, north / (east * east + north * north + 1e-20).sqrt()) * (1.0 / TAU);
        let zero = f32x16::splat(simd, 0.0);
        let turns = east.simd_lt(0.0).select(-turns + 1.0, turns);
        let (mut first, mut size, mut next) = (zero, zero + 1.0, 1);
        for row in 0..ROW_SIZES.len() {
            let above = up.simd_gt(ROW_EDGES[row]);
            first = above.select(f32x16::splat(simd, next as f32), first);
            size = above.select(f32x16::splat(simd, ROW_SIZES[row] as f32), size);
            next += ROW_SIZES[row];
        }
        let index = turns.mul_add(size, 0.5).floor();
        (first + index.simd_lt(size).select(index, zero)).to_int::<u32x16<S>>().min(PATCH_COUNT as u32 - 1)
    }
}
