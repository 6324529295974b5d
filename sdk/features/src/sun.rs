//! The hours in which the sun shines on each sensor.

use fanlight_rays::{LANES, Vectors};
use fanlight_sdk::{Hour, SunHit};
use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::paths::Walker;
use crate::tiles::Tile;

const CELL_RAD: f32 = 0.025;

pub struct Suns {
    directions: Vec<Vec3>,
    hours: Vec<(u32, u32)>,
}

impl Suns {
    pub fn new(hours: &[Hour]) -> Self {
        let (mut cells, mut directions) = (FxHashMap::default(), vec![]);
        let sunny = hours.iter().zip(0..).filter(|(hour, _)| hour.direct_normal_lux > 0.0);
        let hours = sunny.map(|(hour, index)| {
            let direction = Vec3::from(hour.sun_direction);
            let cell = *cells.entry((direction / CELL_RAD).round().as_ivec3()).or_insert(directions.len());
            directions.resize(cells.len(), Vec3::ZERO);
            directions[cell] += direction;
            (index, cell as u32)
        });
        let hours = hours.collect();
        Self { directions: directions.into_iter().map(Vec3::normalize).collect(), hours }
    }

    #[inline(always)]
    pub fn hits<S: Simd>(
        &self,
        simd: S,
        walker: &Walker,
        tile: &Tile,
        may_enter: impl Fn(Vec3) -> bool,
    ) -> Vec<Vec<SunHit>> {
        let (from_sensors, normals) = tile.packet(simd);
        let (mut lit, mut suspect) = (vec![None; self.directions.len()], 0);
        for (direction, lit) in self.directions.iter().zip(&mut lit) {
            if !may_enter(*direction) {
                continue;
            }
            let mut packet = from_sensors;
            packet.directions = Vectors::splat(simd, *direction);
            let cosines = normals.dot(*direction);
            packet.keep(simd, cosines.simd_gt(0.0));
            packet.keep(simd, !walker.tracer.solid().blocked(simd, &packet, &mut suspect));
            if packet.active().any_true() {
                let passed = f32x16::load_array(simd, walker.tracer.through_panes(simd, packet, |_, _| {}));
                *lit = Some((packet.active().to_bitmask(), <[f32; LANES]>::from(passed * cosines)));
            }
        }
        let mut hits = vec![vec![]; tile.sensors.len()];
        for (hour, cell) in &self.hours {
            if let Some((lanes, fractions)) = &lit[*cell as usize] {
                let mut lanes = *lanes;
                while lanes != 0 {
                    let lane = lanes.trailing_zeros() as usize;
                    hits[lane].push(SunHit { hour: *hour, fraction: fractions[lane] });
                    lanes &= lanes - 1;
                }
            }
        }
        hits
    }
}
