//! Patch luminances, worked out for 16 hours at once and stored in the order that the annual product reads them.

use std::f32::consts::PI;

use fanlight_sdk::{Hour, PATCH_COUNT};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, u32x16};

use crate::dome::{PATCHES, ROW_SIZES};
use crate::perez::{Shape, model_height};
use crate::{Dome, GROUND_PATCH, Ground, lanes, overcast_luminances};

pub(crate) const BLOCK_HOURS: usize = 32;

/// One patch's cd/m2 in each hour of a block.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Series(pub [f32; BLOCK_HOURS]);

/// A few days' skies: small enough to stay in the processor's first cache.
#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    /// By patch.
    pub sky: Vec<Series>,
    /// The patches that the sun is spread over in any of these hours.
    pub sun_patches: Vec<u8>,
    /// What it adds to each of them.
    pub sun: Vec<Series>,
}

#[derive(Clone, Copy)]
pub(crate) enum Distribution {
    Shaped(Shape),
    Overcast,
}

pub(crate) fn blocks(hours: &[Hour], distributions: &[Distribution], ground: Ground) -> Vec<Block> {
    let (level, dome) = (Level::new(), Dome::new(ground.north_deg));
    let overcast = overcast_luminances(ground.reflectance);
    let block = |(hours, distributions): (&[Hour], &[Distribution])| {
        let mut block = Block { sky: vec![Series::default(); PATCH_COUNT], ..Block::default() };
        for first in (0..hours.len()).step_by(16) {
            let (mut suns, mut shapes, mut diffuse_lux) = ([[0.0; 16]; 3], [[0.0; 16]; 5], [0.0; 16]);
            for (lane, hour) in hours[first..].iter().take(16).enumerate() {
                let sun = dome.to_compass(hour.sun_direction);
                (0..3).for_each(|axis| suns[axis][lane] = sun[axis]);
                if let Distribution::Shaped(shape) = distributions[first + lane] {
                    (0..5).for_each(|term| shapes[term][lane] = shape[term]);
                }
                diffuse_lux[lane] = hour.diffuse_horizontal_lux;
            }
            dispatch!(level, simd => shade(simd, &suns, &shapes, &diffuse_lux, &mut block.sky, first));
            let nearest = dispatch!(level, simd => nearest_patches(simd, &suns));
            for (lane, hour) in hours[first..].iter().take(16).enumerate() {
                let sun = suns.map(|axis| axis[lane]);
                block.spread_sun(first + lane, sun, hour.direct_normal_lux, nearest.map(|rank| rank[lane] as u8));
            }
        }
        for (index, (hour, distribution)) in hours.iter().zip(distributions).enumerate() {
            if let Distribution::Overcast = distribution {
                for (series, luminance) in block.sky.iter_mut().zip(overcast) {
                    series.0[index] = luminance * hour.diffuse_horizontal_lux;
                }
            }
            let global_lux = hour.diffuse_horizontal_lux + hour.direct_normal_lux * hour.sun_direction[2].max(0.0);
            block.sky[GROUND_PATCH].0[index] = global_lux * ground.reflectance / PI;
        }
        block
    };
    hours.chunks(BLOCK_HOURS).zip(distributions.chunks(BLOCK_HOURS)).map(block).collect()
}

impl Block {
    /// Shares the sun among four patches by nearness, with the weights that Radiance's `gendaymtx` uses.
    fn spread_sun(&mut self, hour: usize, sun: [f32; 3], direct_normal_lux: f32, patches: [u8; 4]) {
        if direct_normal_lux <= 0.0 {
            return;
        }
        let weights = patches.map(|patch| {
            let centre = PATCHES[usize::from(patch)].centre;
            1.0 / (1.002 - (centre[0] * sun[0] + centre[1] * sun[1] + centre[2] * sun[2]))
        });
        let lux_per_weight = direct_normal_lux / weights.iter().sum::<f32>();
        for (patch, weight) in patches.into_iter().zip(weights) {
            let index = self.sun_patches.iter().rposition(|known| *known == patch).unwrap_or_else(|| {
                self.sun_patches.push(patch);
                self.sun.push(Series::default());
                self.sun.len() - 1
            });
            self.sun[index].0[hour] = weight * lux_per_weight / PATCHES[usize::from(patch)].solid_angle_sr;
        }
    }
}

/// Fills 16 hours of `sky` from `first` on, scaled to each hour's diffuse horizontal illuminance.
#[inline(always)]
fn shade<S: Simd>(
    simd: S,
    suns: &[[f32; 16]; 3],
    shapes: &[[f32; 16]; 5],
    diffuse_lux: &[f32; 16],
    sky: &mut [Series],
    first: usize,
) {
    let patches = &PATCHES[..];
    let up = f32x16::load_array(simd, suns[2].map(model_height));
    let (east, north) = (f32x16::load_array(simd, suns[0]), f32x16::load_array(simd, suns[1]));
    let stretch = ((-up * up + 1.0) / (east * east + north * north + 1e-12)).sqrt();
    let (east, north) = (east * stretch, north * stretch);
    let [a, b, c, d, e] = shapes;
    let (a, b, c) = (f32x16::load_array(simd, *a), f32x16::load_array(simd, *b), f32x16::load_array(simd, *c));
    let (d, e) = (f32x16::load_array(simd, *d), f32x16::load_array(simd, *e));

    let (mut horizontal, mut start) = (f32x16::splat(simd, 0.0), 1);
    for size in ROW_SIZES {
        let gradation = a.mul_add(lanes::exp(simd, b / patches[start].centre[2]), 1.0);
        for (patch, series) in patches[start..start + size].iter().zip(&mut sky[start..]) {
            let cos = east.mul_add(patch.centre[0], north.mul_add(patch.centre[1], up * patch.centre[2]));
            let scatter = c.mul_add(lanes::exp(simd, d * lanes::acos(simd, cos)), (e * cos).mul_add(cos, 1.0));
            let relative = (gradation * scatter).max(0.0);
            horizontal = relative.mul_add(patch.mean_sine * patch.solid_angle_sr, horizontal);
            relative.store_slice(&mut series.0[first..first + 16]);
        }
        start += size;
    }
    // Where the fit leaves no light anywhere, the sky is uniform.
    let (lit, lux, zero) = (horizontal.simd_gt(1e-6), f32x16::load_array(simd, *diffuse_lux), f32x16::splat(simd, 0.0));
    let (scale, uniform) = (lit.select(lux / horizontal, zero), lit.select(zero, lux / PI));
    for series in &mut sky[1..] {
        let values = &mut series.0[first..first + 16];
        f32x16::from_slice(simd, values).mul_add(scale, uniform).store_slice(values);
    }
}

/// For each of 16 suns, the four patches nearest to it, in the low byte.
#[inline(always)]
fn nearest_patches<S: Simd>(simd: S, suns: &[[f32; 16]; 3]) -> [[u32; 16]; 4] {
    let (east, north) = (f32x16::load_array(simd, suns[0]), f32x16::load_array(simd, suns[1]));
    let up = f32x16::load_array(simd, suns[2]);
    let mut best = [u32x16::splat(simd, 0); 4];
    for (index, patch) in PATCHES.iter().enumerate().skip(1) {
        let nearness = east.mul_add(patch.centre[0], north.mul_add(patch.centre[1], up.mul_add(patch.centre[2], 2.0)));
        // Positive floats sort as their bits do, so the patch can ride in the last of them.
        let mut key = (nearness.bitcast::<u32x16<S>>() & !0xFF) | index as u32;
        for rank in &mut best {
            (*rank, key) = (rank.max(key), rank.min(key));
        }
    }
    [best[0].to_array(), best[1].to_array(), best[2].to_array(), best[3].to_array()]
}
