//! Carries the sky's light back along a round's links, from the last bounce to the sensors.

use fanlight_rays::lanes_of;
use fanlight_sdk::{Coefficients, NONE, PATCH_COUNT};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, mask32x16, u32x16};

use crate::trace::{Links, Record};

const VECTORS: usize = PATCH_COUNT.div_ceil(16);

/// Daylight coefficients, padded to whole vectors.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Patches([[f32; 16]; VECTORS]);

impl Patches {
    pub fn new(values: &Coefficients) -> Self {
        let mut patches = Self::default();
        patches.0.as_flattened_mut()[..PATCH_COUNT].copy_from_slice(values);
        patches
    }

    pub fn scaled(&self, by: f32) -> Coefficients {
        std::array::from_fn(|patch| self.0.as_flattened()[patch] * by)
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self, times: f32) {
        for (sum, value) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *sum += value * times;
        }
    }

    /// The illuminance under a sky of these luminances.
    #[inline(always)]
    pub fn under<S: Simd>(&self, simd: S, sky: &Self) -> f32 {
        let mut sum = f32x16::splat(simd, 0.0);
        for (coefficients, luminances) in self.0.iter().zip(&sky.0) {
            sum = f32x16::load_array_ref(simd, coefficients).mul_add(f32x16::load_array_ref(simd, luminances), sum);
        }
        sum.reduce_sum()
    }
}

/// The coefficients of every node.
#[derive(Default)]
pub struct Gathered {
    /// By node: its place in `lights`. Nodes that no light has reached take no memory, and share the empty place 0.
    places: Vec<u32>,
    lights: Vec<Patches>,
}

impl Gathered {
    #[inline(always)]
    pub fn light(&self, node: usize) -> &Patches {
        &self.lights[self.places[node] as usize]
    }

    #[inline(always)]
    pub fn is_lit(&self, node: usize) -> bool {
        self.places[node] != 0
    }

    #[inline(always)]
    fn light_mut(&mut self, node: usize) -> &mut Patches {
        if !self.is_lit(node) {
            self.places[node] = self.lights.len() as u32;
            self.lights.push(Patches::default());
        }
        &mut self.lights[self.places[node] as usize]
    }

    /// All the light.
    pub fn gather(&mut self, record: &Record) {
        dispatch!(Level::new(), simd => self.start(simd, record, None));
        dispatch!(Level::new(), simd => self.carry(simd, &record.links, None, None));
    }

    /// The light whose last window group before the sensors is `group`. With [`NONE`], the light that passes none.
    pub fn gather_group(&mut self, record: &Record, all: &Self, group: u32) {
        let level = Level::new();
        dispatch!(level, simd => self.start(simd, record, Some(group)));
        if group != NONE {
            dispatch!(level, simd => self.carry(simd, &record.links, Some(all), Some(group)));
        }
        dispatch!(level, simd => self.carry(simd, &record.links, None, Some(NONE)));
    }

    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, record: &Record, group: Option<u32>) {
        let count = record.importances.len();
        self.places.clear();
        self.places.resize(count, 0);
        self.lights.clear();
        if count >= self.lights.capacity() {
            // Later rounds are larger, and memory costs nothing until it is written.
            self.lights.reserve(3 * count);
        }
        self.lights.push(Patches::default());
        for escapes in &record.escapes {
            for lane in lanes_of(escapes.through(simd, group)) {
                let patches = self.light_mut(escapes.from[lane] as usize).0.as_flattened_mut();
                patches[escapes.to[lane] as usize] += escapes.weights[lane];
            }
        }
    }

    /// Adds the light at the far ends of the links, or of those through one group, from `source` or else from itself.
    ///
    /// Links lead to later bounces only, so one backward pass finishes each node before it is read.
    #[inline(always)]
    fn carry<S: Simd>(&mut self, simd: S, all_links: &[Links], source: Option<&Self>, group: Option<u32>) {
        for links in all_links.iter().rev() {
            let mut left = links.through(simd, group);
            if left.all_false() {
                continue;
            }
            let mut lit = 0;
            for (lane, to) in links.to.iter().enumerate() {
                lit |= u64::from(source.unwrap_or(self).is_lit(*to as usize)) << lane;
            }
            left &= mask32x16::from_bitmask(simd, lit);
            // Most packets come from one node.
            while let Some(first) = lanes_of(left).next() {
                let from = links.from[first];
                let same = left & u32x16::load_array(simd, links.from).simd_eq(from);
                let mut sums = [f32x16::splat(simd, 0.0); VECTORS];
                for lane in lanes_of(same) {
                    for (sum, values) in sums.iter_mut().zip(&source.unwrap_or(self).light(links.to[lane] as usize).0) {
                        *sum = f32x16::load_array_ref(simd, values).mul_add(links.weights[lane], *sum);
                    }
                }
                for (sum, values) in sums.iter().zip(&mut self.light_mut(from as usize).0) {
                    (*sum + f32x16::load_array_ref(simd, values)).store_array(values);
                }

                left &= !same;
            }
        }
    }
}
