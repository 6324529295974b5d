//! Carries the sky's light back along a round's links, from the last bounce to the sensors.

use fanlight_sdk::{Coefficients, NONE, PATCH_COUNT};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use crate::trace::{Link, Record};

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
        dispatch!(Level::new(), simd => self.carry(simd, &record.links, |_| true));
    }

    /// The light whose last window group before the sensors is `group`. With [`NONE`], the light that passes none.
    pub fn gather_group(&mut self, record: &Record, all: &Self, group: u32) {
        self.start(record, |escape| escape.group == group);
        if group != NONE {
            for link in record.links.iter().filter(|link| link.group == group) {
                self.nodes[link.from as usize].add(&all.nodes[link.to as usize], link.weight);
                self.is_lit[link.from as usize] = true;
            }
        }
        dispatch!(Level::new(), simd => self.carry(simd, &record.links, |link| link.group == NONE));
    }

    fn start(&mut self, record: &Record, counts: impl Fn(&Link) -> bool) {
        let count = record.importances.len();
        for (node, is_lit) in self.nodes.iter_mut().zip(&mut self.is_lit).take(count).filter(|(_, is_lit)| **is_lit) {
            (*node, *is_lit) = (Patches::default(), false);
        }
        self.nodes.resize(count.max(self.nodes.len()), Patches::default());
        self.is_lit.resize(self.nodes.len(), false);
        for escape in record.escapes.iter().filter(|escape| counts(escape)) {
            self.nodes[escape.from as usize].0.as_flattened_mut()[escape.to as usize] += escape.weight;
            self.is_lit[escape.from as usize] = true;
        }
    }

    /// Links lead to later bounces only, so one backward pass finishes each node before it is read.
    #[inline(always)]
    fn carry<S: Simd>(&mut self, simd: S, links: &[Link], counts: impl Fn(&Link) -> bool) {
        for run in links.chunk_by(|a, b| a.from == b.from).rev() {
            let (mut sums, mut is_lit) = ([f32x16::splat(simd, 0.0); VECTORS], false);
            for link in run {
                if counts(link) && self.is_lit[link.to as usize] {
                    for (sum, values) in sums.iter_mut().zip(&self.nodes[link.to as usize].0) {
                        *sum = f32x16::load_array_ref(simd, values).mul_add(link.weight, *sum);
                    }
                    is_lit = true;
                }
            }
            if is_lit {
                for (sum, values) in sums.iter().zip(&mut self.nodes[run[0].from as usize].0) {
                    (*sum + f32x16::load_array_ref(simd, values)).store_array(values);
                }
                self.is_lit[run[0].from as usize] = true;
            }
        }
    }
}
