//! One round's rays: out from the sensors, then on from where they land, until their light is spent.

use std::f32::consts::PI;

use fanlight_rays::{LANES, Packet, Vectors, eye_m};
use fanlight_sdk::{NONE, Sensor};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, u32x16};
use glam::Vec3;
use rand::RngExt;

use crate::cells::Grid;
use crate::guide::{Guide, Place};
use crate::knob;
use crate::portals::Portals;
use crate::sampling::{Shift, cosine_directions};
use crate::trace::{Landing, Rays, Trace};

/// Reached only between surfaces that absorb next to nothing.
const MAX_BOUNCES: usize = 1000;

/// How much one round spends.
#[derive(Clone, Copy)]
pub struct Effort {
    /// For each sensor: packets over its hemisphere, and at the portals.
    pub packets: [u32; 2],
    /// The points at which reflected light is found, for a bounce that carries all the cluster's light.
    pub points: f32,
    /// The size of the first bounce's cells.
    pub cell_m: f32,
}

/// What became of one cell.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub place: Place,
    /// The illuminance that the guide expects there.
    light: f32,
    /// The share of the cell's illuminance that each of its points stands for. Above 1, it stands for cells that
    /// were dropped too; 0 if it was dropped itself.
    pub weight: f32,
    /// The range of its points that are yet to be drawn.
    next_point: u32,
    end_point: u32,
    /// Landings add their importance to this, and each `step` of it draws a point.
    credit: f32,
    step: f32,
}

/// A point that gathers light.
struct Source {
    position_m: Vec3,
    normal: Vec3,
    node: u32,
    sky_node: u32,
    zone: u32,
    weight: f32,
    packets: [u32; 2],
    /// Portals that promise less than this get no rays.
    least_portal_light: f32,
    shifts: [Shift; 2],
}

/// The cells of a round, in the order of their nodes, and the points of its latest bounce.
#[derive(Default)]
pub struct Walk {
    pub cells: Vec<Cell>,
    points: Vec<(u32, Landing)>,
}

impl Walk {
    /// `importances` says how much each sensor's illuminance counts.
    pub fn run(
        &mut self,
        trace: &mut Trace,
        portals: &Portals,
        guide: &Guide,
        sensors: &[Sensor],
        importances: &[f32],
        effort: Effort,
    ) {
        let (level, count) = (Level::new(), sensors.len() as u32);
        self.cells.clear();
        trace.record.links.clear();
        trace.record.escapes.clear();
        trace.record.importances.clear();
        trace.record.importances.extend(importances.iter().chain(importances));

        start_bounce(trace, 0, effort, effort.points as usize);
        for (sensor, index) in sensors.iter().zip(0..) {
            let source = Source {
                position_m: eye_m(sensor),
                normal: sensor.direction.into(),
                node: count + index,
                sky_node: index,
                zone: 0,
                weight: 1.0,
                packets: effort.packets,
                least_portal_light: 0.0,
                shifts: [Shift::random(trace.random), Shift::random(trace.random)],
            };
            dispatch!(level, simd => shoot(simd, trace, portals, &source));
        }
        for bounce in 1..=MAX_BOUNCES {
            dispatch!(level, simd => trace.follow_strays(simd, 1));
            // Later bounces vary less from sensor to sensor, and so need fewer points for their light.
            self.draw_points(
                trace,
                guide,
                2 * count as usize,
                effort.points / (1.0 + (bounce - 1) as f32 * knob(0, 0.125)),
            );
            if self.points.is_empty() {
                break;
            }
            start_bounce(trace, bounce, effort, self.points.len());
            let mut shifts = [Shift::random(trace.random), Shift::random(trace.random)];
            for (node, landing) in &self.points {
                let cell = &self.cells[(node - 2 * count) as usize];
                shifts = shifts.map(Shift::next);
                let source = Source {
                    position_m: landing.position_m,
                    normal: trace.model.sides[landing.side_and_zone as usize >> 1].normal,
                    node: *node,
                    sky_node: *node,
                    zone: landing.side_and_zone & 1,
                    weight: cell.weight,
                    packets: [1, 1],
                    least_portal_light: knob(1, 0.05) * cell.light,
                    shifts,
                };
                dispatch!(level, simd => shoot(simd, trace, portals, &source));
            }
        }
    }

    /// Gives each new cell points in proportion to the light that it brings the cluster, and draws them from its
    /// landings. Cells that deserve less than half a point are dropped at random, and the rest make up for them.
    fn draw_points(&mut self, trace: &mut Trace, guide: &Guide, first_cell: usize, budget: f32) {
        let record = &mut *trace.record;
        let (first_new, first_link) = (self.cells.len(), record.links.len() - record.landings.len());
        let (links, importances) = (&mut record.links, &record.importances[first_cell..]);
        let mut total = 0.0;
        for (link, landing) in links[first_link..].iter().zip(&record.landings) {
            if link.to as usize == first_cell + self.cells.len() {
                let side = &trace.model.sides[landing.side_and_zone as usize >> 1];
                let place = Place::of(landing.position_m, side, landing.side_and_zone & 1 == 1);
                let light = guide.light(place);
                total += light * importances[self.cells.len()];
                self.cells.push(Cell { place, light, ..Cell::default() });
            }
        }
        let (budget, mut luck, mut count) = (budget / f32::max(total / 1.5, 1.0), trace.random.random::<f32>(), 0);
        for (cell, importance) in self.cells.iter_mut().zip(importances).skip(first_new) {
            let deserved = budget * importance * cell.light;
            let chance = (knob(2, 2.0) * deserved).min(1.0);
            luck += chance;
            if luck >= 1.0 {
                let points = ((deserved + 0.5) as u32).max(1);
                (cell.next_point, cell.end_point) = (count, count + points);
                (cell.weight, cell.step) = (1.0 / (points as f32 * chance), importance / points as f32);
                // The first term makes up for rounding, so that the last point is always drawn.
                cell.credit = cell.step * (1e-3 + 0.999 * trace.random.random::<f32>());
                (luck, count) = (luck - 1.0, count + points);
            }
        }
        self.points.clear();
        self.points.resize(count as usize, (NONE, Landing::default()));
        let mut kept = first_link;
        for (index, landing) in (first_link..).zip(&record.landings) {
            let link = links[index];
            let cell = &mut self.cells[link.to as usize - first_cell];
            cell.credit += record.importances[link.from as usize] * link.weight;
            while (cell.credit >= cell.step) & (cell.next_point < cell.end_point) {
                self.points[cell.next_point as usize] = (link.to, *landing);
                (cell.credit, cell.next_point) = (cell.credit - cell.step, cell.next_point + 1);
            }
            links[kept] = link;
            kept += usize::from(cell.weight > 0.0);
        }
        links.truncate(kept);
        self.points.retain(|(node, _)| *node != NONE);
        record.landings.clear();
    }
}

fn start_bounce(trace: &mut Trace, bounce: usize, effort: Effort, expected_cells: usize) {
    let coarseness = knob(3, 1.6).powi(bounce.min(3) as i32);
    let offset = Vec3::from(trace.random.random::<[f32; 3]>());
    trace.grid =
        Grid { least_size_m: effort.cell_m * coarseness, angle: knob(4, 0.4) * effort.cell_m * coarseness, offset };
    trace.record.cells.reset(expected_cells);
    trace.record.landings.clear();
}

/// Sends a point's rays over its hemisphere and at the portals.
#[inline(always)]
fn shoot<S: Simd>(simd: S, trace: &mut Trace, portals: &Portals, source: &Source) {
    let Source { position_m, normal, packets: [spread, aimed], .. } = *source;
    let aim = portals.aim(simd, position_m, normal).filter(|aim| aim.light > source.least_portal_light);
    let origins_m = Vectors::splat(simd, position_m);
    for index in 0..spread + if aim.is_some() { aimed } else { 0 } {
        let directions = match &aim {
            Some(aim) if index >= spread => {
                portals.directions(aim, position_m, source.shifts[1].points(simd, index - spread, aimed))
            }
            _ => cosine_directions(simd, normal, source.shifts[0].points(simd, index, spread)),
        };
        let cosine_densities = directions.dot(normal) * (1.0 / PI);
        let mut densities = cosine_densities * spread as f32;
        if let Some(aim) = &aim {
            densities += portals.densities(simd, aim, position_m, &directions) * aimed as f32;
        }
        let far_m = f32x16::splat(simd, Packet::<S>::ENDLESS_M);
        // A sensor that was put in the plane of a wall sees past it.
        let near_m = Packet::leaving_near_m(&origins_m) * if source.node == source.sky_node { 1.0 } else { -1.0 };
        let mut packet = Packet { origins_m, directions, near_m, far_m };
        packet.keep(simd, cosine_densities.simd_gt(1e-5));
        let rays = Rays {
            packet,
            weights: cosine_densities * (source.weight / LANES as f32) / densities,
            nodes: u32x16::splat(simd, source.node),
            sky_nodes: u32x16::splat(simd, source.sky_node),
            zones: u32x16::splat(simd, source.zone),
            groups: u32x16::splat(simd, NONE),
        };
        trace.follow(simd, rays);
    }
    trace.follow_strays(simd, LANES);
}
