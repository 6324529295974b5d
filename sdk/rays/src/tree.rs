//! Packets of rays through a hierarchy of facets.

use fanlight_sdk::NONE;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};
use glam::Vec3;

use crate::build::{MAX_DEPTH, Node, build};
use crate::facet::Planes;
use crate::heading::Heading;
use crate::{Facet, Packet};

/// What each ray of a packet meets first.
#[derive(Clone, Copy)]
pub struct Hits<S: Simd> {
    /// Indices into [`Tree::facets`], or [`NONE`].
    pub facets: u32x16<S>,
    /// The ray's own `far_m` where it meets nothing.
    pub distances_m: f32x16<S>,
    /// Between the ray and the facet's normal: positive if it is met from behind.
    pub cosines: f32x16<S>,
}

impl<S: Simd> Hits<S> {
    #[inline(always)]
    pub fn found(&self) -> mask32x16<S> {
        self.facets.simd_ne(NONE)
    }
}

/// Facets, ordered for tracing.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// The boxes lie along it.
    heading: Heading,
    nodes: Vec<Node>,
    planes: Vec<Planes>,
    facets: Vec<Facet>,
}

impl Tree {
    pub(crate) fn new(facets: &[Facet]) -> Self {
        let heading = Heading::of(facets);
        let (nodes, order) = build(facets.iter().map(|facet| facet.bounds(heading)));
        let facets: Vec<Facet> = order.iter().map(|index| facets[*index as usize]).collect();
        Self { heading, nodes, planes: facets.iter().map(Facet::planes).collect(), facets }
    }

    #[inline(always)]
    pub fn facets(&self) -> &[Facet] {
        &self.facets
    }

    /// A facet's unit normal.
    #[inline(always)]
    pub fn normal(&self, facet: u32) -> Vec3 {
        Vec3::from_slice(&self.planes[facet as usize].face)
    }

    #[inline(always)]
    pub fn nearest<S: Simd>(&self, simd: S, packet: &Packet<S>) -> Hits<S> {
        simd.vectorize(
            #[inline(always)]
            || self.walk::<S, false>(simd, packet, &mut 0),
        )
    }

    /// The rays that meet anything. `suspect` is the facet to try first, and becomes the last one that was met:
    /// keep it between packets that run alike, since one ceiling may stop them all.
    #[inline(always)]
    pub fn blocked<S: Simd>(&self, simd: S, packet: &Packet<S>, suspect: &mut u32) -> mask32x16<S> {
        let Some(planes) = self.planes.get(*suspect as usize) else { return mask32x16::splat(simd, false) };
        let (stopped, ..) = meet(planes, packet, packet.far_m);
        let mut rest = *packet;
        rest.keep(simd, !stopped);
        if rest.active().all_false() {
            return stopped;
        }
        let hits = simd.vectorize(
            #[inline(always)]
            || self.walk::<S, true>(simd, &rest, suspect),
        );
        stopped | hits.found()
    }

    #[inline(always)]
    fn walk<S: Simd, const ANY: bool>(&self, simd: S, packet: &Packet<S>, last_met: &mut u32) -> Hits<S> {
        let mut hits =
            Hits { facets: u32x16::splat(simd, NONE), distances_m: packet.far_m, cosines: f32x16::splat(simd, 1.0) };
        let slabs = Slabs::of(packet, self.heading);
        let mut node = match self.nodes.first() {
            Some(root) if slabs.enters(root, packet.far_m) => root,
            _ => return hits,
        };
        // Rays that share an origin meet the child on its side first, whichever way they run.
        let origin = self.heading.turn(packet.origins_m.lane(0)).to_array();
        let (mut waiting, mut waiting_count) = ([0u32; MAX_DEPTH], 0);
        loop {
            if node.count == 0 {
                let is_past = u32::from(origin[usize::from(node.axis).min(2)] > node.split_m);
                let (near, far) = (node.first + is_past, node.first + 1 - is_past);
                waiting[waiting_count] = far;
                waiting_count += 1;
                node = &self.nodes[near as usize];
                if slabs.enters(node, hits.distances_m) {
                    continue;
                }
            } else {
                let leaf = &self.planes[node.first as usize..][..usize::from(node.count)];
                for (planes, facet) in leaf.iter().zip(node.first..) {
                    let (met, distances_m, cosines) = meet(planes, packet, hits.distances_m);
                    hits.facets = met.select(u32x16::splat(simd, facet), hits.facets);
                    if ANY {
                        hits.distances_m = met.select(f32x16::splat(simd, Packet::<S>::IDLE_M), hits.distances_m);
                        *last_met = if met.any_true() { facet } else { *last_met };
                    } else {
                        hits.distances_m = met.select(distances_m, hits.distances_m);
                        hits.cosines = met.select(cosines, hits.cosines);
                    }
                }
                if ANY && hits.distances_m.simd_gt(packet.near_m).all_false() {
                    return hits;
                }
            }
            loop {
                let Some(top) = waiting_count.checked_sub(1) else { return hits };
                (waiting_count, node) = (top, &self.nodes[waiting[top] as usize]);
                if slabs.enters(node, hits.distances_m) {
                    break;
                }
            }
        }
    }
}

/// The rays that meet a facet before `far_m`, with every ray's distance and cosine to its plane.
#[inline(always)]
fn meet<S: Simd>(planes: &Planes, packet: &Packet<S>, far_m: f32x16<S>) -> (mask32x16<S>, f32x16<S>, f32x16<S>) {
    let cosines = packet.directions.dot(Vec3::from_slice(&planes.face));
    let distances_m = -packet.origins_m.height_over(&planes.face) / cosines;
    let points = packet.origins_m.moved(&packet.directions, distances_m);
    let [a, b, c, d] = &planes.edges;
    let inside = points.height_over(a).min(points.height_over(b)).min(points.height_over(c).min(points.height_over(d)));
    (inside.simd_ge(0.0) & distances_m.simd_gt(packet.near_m) & distances_m.simd_lt(far_m), distances_m, cosines)
}

/// A packet in the form that boxes are tested against: a plane across an axis is met at `at * scale + shift`.
struct Slabs<S: Simd> {
    scale: [f32x16<S>; 3],
    shift: [f32x16<S>; 3],
    near_m: f32x16<S>,
}

impl<S: Simd> Slabs<S> {
    #[inline(always)]
    fn of(packet: &Packet<S>, heading: Heading) -> Self {
        let (mut scale, mut shift) = (heading.turn_each(&packet.directions).0, heading.turn_each(&packet.origins_m).0);
        for axis in 0..3 {
            scale[axis] = scale[axis].abs().max(1e-18).copysign(scale[axis]).recip();
            shift[axis] = -shift[axis] * scale[axis];
        }
        Self { scale, shift, near_m: packet.near_m }
    }

    #[inline(always)]
    fn enters(&self, node: &Node, far_m: f32x16<S>) -> bool {
        let (mut enter, mut leave) = (self.near_m, far_m);
        for axis in 0..3 {
            let low = self.scale[axis].mul_add(node.low[axis], self.shift[axis]);
            let high = self.scale[axis].mul_add(node.high[axis], self.shift[axis]);
            (enter, leave) = (enter.max(low.min(high)), leave.min(low.max(high)));
        }
        enter.simd_le(leave).any_true()
    }
}
