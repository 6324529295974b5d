//! Daylight coefficients times the skies of a year.

use fanlight_sdk::{Coefficients, PATCH_COUNT};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::Sky;
use crate::luminance::{BLOCK_HOURS, Block};

/// Rows that are multiplied at once: with two vectors of hours each, they fill the registers of AVX2.
const TILE_ROWS: usize = 6;

/// The coefficients of one sensor, or of its light through one window group.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub direct: &'a Coefficients,
    pub reflected: &'a Coefficients,
}

/// Some rows, interleaved, without the patches that none of them sees.
struct Tile {
    seen: Vec<(usize, [f32; TILE_ROWS])>,
    reflected: [[f32; TILE_ROWS]; PATCH_COUNT],
}

impl Tile {
    fn new(rows: &[Row]) -> Self {
        let (mut total, mut reflected) = ([[0.0; TILE_ROWS]; PATCH_COUNT], [[0.0; TILE_ROWS]; PATCH_COUNT]);
        for (index, row) in rows.iter().enumerate() {
            for patch in 0..PATCH_COUNT {
                total[patch][index] = row.direct[patch] + row.reflected[patch];
                reflected[patch][index] = row.reflected[patch];
            }
        }
        let mut seen = Vec::with_capacity(PATCH_COUNT);
        seen.extend(total.into_iter().enumerate().filter(|(_, values)| *values != [0.0; TILE_ROWS]));
        Self { seen, reflected }
    }
}

impl Sky {
    /// Writes each row's lux in every hour, row after row: all light but the sun's own beam.
    ///
    /// It is fastest with a multiple of six rows. Panics unless `lux` has a value for each row and hour.
    pub fn illuminate(&self, rows: &[Row], lux: &mut [f32]) {
        let hour_count = self.hours().len();
        assert_eq!(lux.len(), rows.len() * hour_count, "a value is needed for each row and hour");
        let tiles: Vec<Tile> = rows.chunks(TILE_ROWS).map(Tile::new).collect();
        let level = Level::new();
        for (block, first) in self.blocks.iter().zip((0..).step_by(BLOCK_HOURS)) {
            for (tile, lux) in tiles.iter().zip(lux.chunks_mut(TILE_ROWS * hour_count)) {
                let sums = dispatch!(level, simd => multiply(simd, block, tile));
                for (sums, lux) in sums.iter().zip(lux.chunks_exact_mut(hour_count)) {
                    match lux[first..].first_chunk_mut() {
                        Some(whole) => *whole = *sums,
                        None => lux[first..].copy_from_slice(&sums[..hour_count - first]),
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn multiply<S: Simd>(simd: S, block: &Block, tile: &Tile) -> [[f32; BLOCK_HOURS]; TILE_ROWS] {
    let width = S::f32s::LEN;
    let mut lux = [[0.0; BLOCK_HOURS]; TILE_ROWS];
    for first in (0..BLOCK_HOURS).step_by(2 * width) {
        let mut sums = [[S::f32s::splat(simd, 0.0); 2]; TILE_ROWS];
        for (patch, coefficients) in &tile.seen {
            add_patch(simd, &mut sums, &block.sky[*patch].0[first..], coefficients);
        }
        for (patch, sun) in block.sun_patches.iter().zip(&block.sun) {
            add_patch(simd, &mut sums, &sun.0[first..], &tile.reflected[usize::from(*patch)]);
        }
        for (sums, lux) in sums.iter().zip(&mut lux) {
            sums[0].store_slice(&mut lux[first..][..width]);
            sums[1].store_slice(&mut lux[first + width..][..width]);
        }
    }
    lux
}

#[inline(always)]
fn add_patch<S: Simd>(simd: S, sums: &mut [[S::f32s; 2]; TILE_ROWS], sky: &[f32], coefficients: &[f32; TILE_ROWS]) {
    let width = S::f32s::LEN;
    let (early, late) = (S::f32s::from_slice(simd, &sky[..width]), S::f32s::from_slice(simd, &sky[width..2 * width]));
    for (sums, coefficient) in sums.iter_mut().zip(coefficients) {
        *sums = [early.mul_add(*coefficient, sums[0]), late.mul_add(*coefficient, sums[1])];
    }
}
