//! Carries the sky's light back along a round's links, from the last bounce to the sensors.

use fanlight_rays::{LANES, lanes_of};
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
    pub nodes: Vec<Patches>,
    /// Whether any light has reached each node.
    pub is_lit: Vec<bool>,
}

impl Gathered {
    /// All the light.
    pub fn gather(&mut self, record: &Record) {
        self.start(record, |_| true);
        dispatch!(Level::new(), simd => self.carry(simd, &record.links, None, None));
    }

    /// The light whose last window group before the sensors is `group`. With [`NONE`], the light that passes none.
    pub fn gather_group(&mut self, record: &Record, all: &Self, group: u32) {
        self.start(record, |of_escape| of_escape == group);
        let level = Level::new();
        if group != NONE {
            dispatch!(level, simd => self.carry(simd, &record.links, Some(all), Some(group)));
        }
        dispatch!(level, simd => self.carry(simd, &record.links, None, Some(NONE)));
    }

    fn start(&mut self, record: &Record, counts: impl Fn(u32) -> bool) {
        let count = record.importances.len();
        for (node, is_lit) in self.nodes.iter_mut().zip(&mut self.is_lit).take(count).filter(|(_, is_lit)| **is_lit) {
            (*node, *is_lit) = (Patches::default(), false);
        }
        if count > self.nodes.capacity() {
            // The first round is the smallest.
            self.nodes.reserve(3 * count);
        }
        self.nodes.resize(count.max(self.nodes.len()), Patches::default());
        self.is_lit.resize(self.nodes.len(), false);
        for escapes in &record.escapes {
            for lane in 0..LANES {
                let (from, weight) = (escapes.from[lane] as usize, escapes.weights[lane]);
                if counts(escapes.groups[lane]) {
                    self.nodes[from].0.as_flattened_mut()[escapes.to[lane] as usize] += weight;
                    self.is_lit[from] |= weight > 0.0;
                }
            }
        }
    }

    /// Adds the light at the far ends of the links, or of those through one group, from `source` or else from itself.
    ///
    /// Links lead to later bounces only, so one backward pass finishes each node before it is read.
    #[inline(always)]
    fn carry<S: Simd>(&mut self, simd: S, all_links: &[Links], source: Option<&Self>, group: Option<u32>) {
        for links in all_links.iter().rev() {
            let mut left = f32x16::load_array(simd, links.weights).simd_gt(0.0);
            if let Some(group) = group {
                left &= u32x16::load_array(simd, links.groups).simd_eq(group);
            }
            if left.all_false() {
                continue;
            }
            let is_lit = &source.unwrap_or(self).is_lit;
            let lit = (0..LANES).fold(0, |bits, lane| bits | u64::from(is_lit[links.to[lane] as usize]) << lane);
            left &= mask32x16::from_bitmask(simd, lit);
            // Most packets come from one node.
            while let Some(first) = lanes_of(left).next() {
                let from = links.from[first];
                let same = left & u32x16::load_array(simd, links.from).simd_eq(from);
                let mut sums = [f32x16::splat(simd, 0.0); VECTORS];
                for lane in lanes_of(same) {
                    for (sum, values) in sums.iter_mut().zip(&source.unwrap_or(self).nodes[links.to[lane] as usize].0) {
                        *sum = f32x16::load_array_ref(simd, values).mul_add(links.weights[lane], *sum);
                    }
                }
                for (sum, values) in sums.iter().zip(&mut self.nodes[from as usize].0) {
                    (*sum + f32x16::load_array_ref(simd, values)).store_array(values);
                }
                self.is_lit[from as usize] = true;
                left &= !same;
            }
        }
    }
}
