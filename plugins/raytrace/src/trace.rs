//! Follows packets of rays through glass to where they land or leave, and records what they found.

use std::f32::consts::PI;

use fanlight_rays::{Hits, LANES, Packet, Vectors, lanes_of};
use fanlight_sdk::NONE;
use fanlight_sky::Dome;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};
use glam::Vec3;
use rand::RngExt;
use rand_pcg::Pcg32;

use crate::cells::{CellTable, Grid};
use crate::model::Model;
use crate::portals::Survey;

/// The luminance that a survey takes any surface to have, over the sky's.
const SURFACE_LUMINANCE: f32 = 0.1;

/// Node `from` receives `weight` times the illuminance of node `to`, or times the luminance of patch `to`.
///
/// Nodes are each sensor's direct light, then each sensor's reflected light, then the cells, bounce by bounce.
#[derive(Clone, Copy)]
pub struct Link {
    pub from: u32,
    pub to: u32,
    pub weight: f32,
    /// The first window group on the way, or [`NONE`].
    pub group: u32,
}

/// A point that rays start from.
#[derive(Clone, Copy, Default)]
pub struct Landing {
    pub position_m: Vec3,
    /// The index of the side that it lies on, times 2, plus 1 if it is seen through an odd number of windows.
    pub side_and_zone: u32,
}

#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    pub packet: Packet<S>,
    /// The share of its node's illuminance that each stands for.
    pub weights: f32x16<S>,
    pub nodes: u32x16<S>,
    /// The nodes that take the sky's light from them: a sensor has one for unreflected light.
    pub sky_nodes: u32x16<S>,
    /// 1 after an odd number of windows.
    pub zones: u32x16<S>,
    pub groups: u32x16<S>,
}

/// A ray that has been reflected as by a mirror, waiting for a packet.
#[derive(Clone, Copy)]
struct Stray {
    origin_m: Vec3,
    direction: Vec3,
    weight: f32,
    node: u32,
    zone: u32,
    group: u32,
}

/// All that the rays of one round have found.
#[derive(Default)]
pub struct Record {
    /// To cells, in order of bounce.
    pub links: Vec<Link>,
    /// To patches.
    pub escapes: Vec<Link>,
    /// Where each link of the latest bounce ended.
    pub landings: Vec<Landing>,
    /// By node: how much its illuminance adds to the cluster's light.
    pub importances: Vec<f32>,
    pub cells: CellTable,
    strays: Vec<Stray>,
    /// The lanes and sides of the windows that the current packet has met, with the weight before and after.
    crossings: Vec<(usize, u32, f32)>,
}

pub struct Trace<'a> {
    pub model: &'a Model,
    pub dome: Dome,
    pub grid: Grid,
    pub record: &'a mut Record,
    pub random: &'a mut Pcg32,
    /// Filled in if there is one.
    pub survey: Option<&'a mut Survey>,
}

impl Trace<'_> {
    #[inline(always)]
    pub fn follow<S: Simd>(&mut self, simd: S, rays: Rays<S>) {
        simd.vectorize(
            #[inline(always)]
            || self.follow_packet(simd, rays),
        );
    }

    #[inline(always)]
    fn follow_packet<S: Simd>(&mut self, simd: S, mut rays: Rays<S>) {
        let (tracer, active) = (&self.model.tracer, rays.packet.active());
        let solid = tracer.solid().nearest(simd, &rays.packet);
        rays.packet.far_m = solid.distances_m;
        while rays.packet.active().any_true() {
            let panes = tracer.clear().nearest(simd, &rays.packet);
            if panes.found().all_false() {
                break;
            }
            self.cross(simd, &mut rays, &panes);
        }
        if solid.found().any_true() {
            self.meet(simd, &rays, &solid, 0);
        }
        let escaped = active & !solid.found();
        if escaped.any_true() {
            let (patches, weights) = (self.dome.patches(simd, rays.packet.directions.0), rays.weights * PI);
            for lane in lanes_of(escaped) {
                let (from, group) = (rays.sky_nodes[lane], rays.groups[lane]);
                self.record.escapes.push(Link { from, to: patches[lane], weight: weights[lane], group });
            }
        }
        if let Some(survey) = &mut self.survey {
            for (lane, side, weight) in self.record.crossings.drain(..) {
                let (view, importance) =
                    (survey.entry(side).or_default(), self.record.importances[rays.nodes[lane] as usize]);
                view.importance += importance * weight;
                view.light +=
                    importance * rays.weights[lane] * if escaped.test(lane) { 1.0 } else { SURFACE_LUMINANCE };
            }
        }
    }

    /// Takes the rays through the clear facets that they have met.
    #[inline(always)]
    fn cross<S: Simd>(&mut self, simd: S, rays: &mut Rays<S>, hits: &Hits<S>) {
        let sides = self.meet(simd, rays, hits, self.model.first_clear_side);
        let (mut shares, mut groups) = ([1.0; LANES], [NONE; LANES]);
        for lane in lanes_of(hits.found()) {
            let side = &self.model.sides[sides[lane] as usize];
            shares[lane] = self.model.tracer.pane(side.surface).split(hits.cosines[lane]).transmitted;
            groups[lane] = side.window_group;
            if self.survey.is_some() {
                self.record.crossings.push((lane, sides[lane], rays.weights[lane]));
            }
        }
        rays.weights *= f32x16::load_array(simd, shares);
        rays.groups = rays.groups.simd_eq(NONE).select(u32x16::load_array(simd, groups), rays.groups);
        rays.zones = hits.found().select(rays.zones ^ 1, rays.zones);
        rays.packet.pass(simd, hits);
    }

    /// Scatters the rays at the facets that they have met, and gives the sides that they met.
    #[inline(always)]
    fn meet<S: Simd>(&mut self, simd: S, rays: &Rays<S>, hits: &Hits<S>, first_side: u32) -> u32x16<S> {
        let (packet, none) = (&rays.packet, u32x16::splat(simd, 0));
        let sides = (hits.facets << 1) + hits.cosines.simd_gt(0.0).select(none + 1, none) + first_side;
        let sides = hits.found().select(sides, none);
        let (mut reflectances, mut facings, mut glossy, mut diffusing) = ([0.0; LANES], [0; LANES], 0, 0);
        for lane in 0..LANES {
            let side = &self.model.sides[sides[lane] as usize];
            (reflectances[lane], facings[lane]) = (side.reflectance, u32::from(side.facing));
            glossy |= u64::from(side.is_glossy) << lane;
            diffusing |= u64::from(side.diffuse_transmittance > 0.0) << lane;
        }
        // Stepping back along the ray, not out along the normal, cannot cross another surface in a corner.
        let clearances_m = Packet::clearances_m(packet.origins_m.largest_coordinate() + hits.distances_m);
        let steps_m = (clearances_m / hits.cosines.abs()).min(hits.distances_m * 0.5);
        let met = hits.found() & hits.distances_m.simd_gt(clearances_m * 0.25);
        let points_m = packet.origins_m.moved(&packet.directions, hits.distances_m - steps_m);
        let (weights, facings) =
            (rays.weights * f32x16::load_array(simd, reflectances), u32x16::load_array(simd, facings));
        let keys = self.grid.keys(&points_m, hits.distances_m, (facings << 1) | rays.zones);
        for lane in lanes_of(met & weights.simd_gt(0.0)) {
            let landing =
                Landing { position_m: points_m.lane(lane), side_and_zone: sides[lane] << 1 | rays.zones[lane] };
            self.land(rays.nodes[lane], keys[lane], weights[lane], rays.groups[lane], landing);
        }
        for lane in lanes_of(met & mask32x16::from_bitmask(simd, glossy)) {
            let (side, direction) = (&self.model.sides[sides[lane] as usize], packet.directions.lane(lane));
            let reflected = self.model.tracer.pane(side.surface).split(hits.cosines[lane]).reflected;
            // Weak reflections are followed now and then, at full weight.
            let chance = reflected.min(0.95);
            if self.random.random::<f32>() < chance {
                self.record.strays.push(Stray {
                    origin_m: points_m.lane(lane),
                    direction: direction.reflect(side.normal),
                    weight: rays.weights[lane] * reflected / chance,
                    node: rays.nodes[lane],
                    zone: rays.zones[lane],
                    group: rays.groups[lane],
                });
            }
        }
        let diffusing = met & mask32x16::from_bitmask(simd, diffusing);
        if diffusing.any_true() {
            let beyond_m = packet.origins_m.moved(&packet.directions, hits.distances_m + steps_m);
            // The far side faces the opposite way.
            let keys = self.grid.keys(&beyond_m, hits.distances_m, ((none + 26 - facings) << 1) | (rays.zones ^ 1));
            for lane in lanes_of(diffusing) {
                let side_and_zone = (sides[lane] ^ 1) << 1 | (rays.zones[lane] ^ 1);
                let landing = Landing { position_m: beyond_m.lane(lane), side_and_zone };
                self.diffuse_through(rays.nodes[lane], keys[lane], rays.weights[lane], rays.groups[lane], landing);
            }
        }
        sides
    }

    fn diffuse_through(&mut self, node: u32, key: u32, weight: f32, group: u32, landing: Landing) {
        let near_side = (landing.side_and_zone >> 1) ^ 1;
        let side = &self.model.sides[near_side as usize];
        if let Some(survey) = &mut self.survey {
            let (view, importance) = (survey.entry(near_side).or_default(), self.record.importances[node as usize]);
            view.importance += importance * weight;
            view.light += importance * weight * side.diffuse_transmittance * 0.7;
        }
        let group = if group == NONE { side.window_group } else { group };
        self.land(node, key, weight * side.diffuse_transmittance, group, landing);
    }

    #[inline(always)]
    fn land(&mut self, from: u32, key: u32, weight: f32, group: u32, landing: Landing) {
        let Record { links, landings, importances, cells, .. } = &mut *self.record;
        let to = cells.number(key, importances.len() as u32);
        let importance = importances[from as usize] * weight;
        match importances.get_mut(to as usize) {
            Some(sum) => *sum += importance,
            None => importances.push(importance),
        }
        links.push(Link { from, to, weight, group });
        landings.push(landing);
    }

    /// Follows the mirrored rays that are waiting, and any that they give rise to, until fewer than `least` are left.
    #[inline(always)]
    pub fn follow_strays<S: Simd>(&mut self, simd: S, least: usize) {
        while self.record.strays.len() >= least {
            let (mut origins, mut directions) = ([[0.0; LANES]; 3], [[1.0; LANES]; 3]);
            let (mut weights, mut far_m) = ([0.0; LANES], [Packet::<S>::IDLE_M; LANES]);
            let (mut nodes, mut zones, mut groups) = ([0; LANES], [0; LANES], [NONE; LANES]);
            let first = self.record.strays.len().saturating_sub(LANES);
            for (lane, stray) in self.record.strays.drain(first..).enumerate() {
                for axis in 0..3 {
                    (origins[axis][lane], directions[axis][lane]) = (stray.origin_m[axis], stray.direction[axis]);
                }
                (weights[lane], far_m[lane]) = (stray.weight, Packet::<S>::ENDLESS_M);
                (nodes[lane], zones[lane], groups[lane]) = (stray.node, stray.zone, stray.group);
            }
            let (origins_m, nodes) = (Vectors::load(simd, &origins), u32x16::load_array(simd, nodes));
            let packet = Packet {
                origins_m,
                directions: Vectors::load(simd, &directions),
                near_m: Packet::leaving_near_m(&origins_m),
                far_m: f32x16::load_array(simd, far_m),
            };
            let (zones, groups) = (u32x16::load_array(simd, zones), u32x16::load_array(simd, groups));
            let weights = f32x16::load_array(simd, weights);
            self.follow(simd, Rays { packet, weights, nodes, sky_nodes: nodes, zones, groups });
        }
    }
}
