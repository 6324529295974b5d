//! What is kept of a building while its geometry stays the same.

use std::hash::BuildHasher;

use fanlight_rays::{Facet, Tracer, Tree};
use fanlight_sdk::{Study, abi};
use glam::Vec3;
use rustc_hash::FxBuildHasher;

/// Narrower facets are pooled with any that face their way. Wider ones are pooled only within their own plane, since
/// a sill and the floor below it are lit very differently.
const DETAIL_M: f32 = 0.03;
const PLANE_STEP_M: f32 = 0.08;

/// One side of a facet, as light that arrives on it finds it.
#[derive(Clone, Copy)]
pub struct Side {
    /// Pointing away from the facet, on this side.
    pub normal: Vec3,
    pub reflectance: f32,
    pub diffuse_transmittance: f32,
    /// The same for sides that may be pooled, but for the flags in its two lowest bits.
    pub code: u32,
    pub surface: u32,
    pub window_group: u32,
}

impl Side {
    /// It reflects some light as a mirror does.
    pub const GLOSSY: u32 = 1;
    /// It scatters some light through.
    pub const DIFFUSING: u32 = 2;
}

/// Which of 26 ways a unit vector roughly points.
fn facing(normal: Vec3) -> u8 {
    let third = |v: f32| u8::from(v > -0.4) + u8::from(v > 0.4);
    9 * third(normal.x) + 3 * third(normal.y) + third(normal.z)
}

pub struct Model {
    pub tracer: Tracer,
    /// The front and the back of each solid facet, then of each clear one.
    pub sides: Vec<Side>,
    pub first_clear_side: u32,
}

impl Model {
    pub fn new(study: &Study) -> Self {
        let tracer = Tracer::new(study);
        let mut sides = Vec::with_capacity(2 * (tracer.solid().facets().len() + tracer.clear().facets().len()));
        add_sides(&mut sides, study, tracer.solid());
        let first_clear_side = sides.len() as u32;
        add_sides(&mut sides, study, tracer.clear());
        Self { tracer, sides, first_clear_side }
    }

    pub fn facet_of(&self, side: u32) -> &Facet {
        match side.checked_sub(self.first_clear_side) {
            Some(clear) => &self.tracer.clear().facets()[clear as usize / 2],
            None => &self.tracer.solid().facets()[side as usize / 2],
        }
    }
}

fn add_sides(sides: &mut Vec<Side>, study: &Study, tree: &Tree) {
    for (facet, index) in tree.facets().iter().zip(0..) {
        let surface = &study.surfaces[facet.surface as usize];
        let [a, b, c, d] = facet.corners_m;
        let length_m = a.distance(c).max(b.distance(d)).max(b.distance(c));
        let is_detail = (c - a).cross(d - b).length() < 2.0 * DETAIL_M * length_m;
        let is_glossy = surface.kind == abi::FL_GLASS || surface.specular_reflectance > 0.0;
        let flags =
            u32::from(is_glossy) * Side::GLOSSY + u32::from(surface.diffuse_transmittance > 0.0) * Side::DIFFUSING;
        sides.extend([tree.normal(index), -tree.normal(index)].map(|normal| {
            // The odd fraction keeps round dimensions off the steps.
            let plane = (!is_detail).then(|| (normal.dot(a) / PLANE_STEP_M + 0.371).floor() as i32);
            Side {
                normal,
                reflectance: surface.reflectance(normal.z),
                diffuse_transmittance: surface.diffuse_transmittance,
                code: (FxBuildHasher.hash_one((facing(normal), plane)) as u32) << 2 | flags,
                surface: facet.surface,
                window_group: surface.window_group,
            }
        }));
    }
}
