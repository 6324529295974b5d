//! What is kept of a building while its geometry stays the same.

use fanlight_rays::{Facet, Tracer, Tree};
use fanlight_sdk::{Study, abi};
use glam::Vec3;

/// One side of a facet, as light that arrives on it finds it.
#[derive(Clone, Copy)]
pub struct Side {
    /// Pointing away from the facet, on this side.
    pub normal: Vec3,
    pub reflectance: f32,
    pub diffuse_transmittance: f32,
    /// Which of 26 ways it roughly faces.
    pub facing: u8,
    /// Whether it reflects some light as a mirror does.
    pub is_glossy: bool,
    pub surface: u32,
    pub window_group: u32,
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
        sides.extend([tree.normal(index), -tree.normal(index)].map(|normal| {
            let third = |v: f32| u8::from(v > -0.4) + u8::from(v > 0.4);
            Side {
                normal,
                reflectance: surface.reflectance(normal.z),
                diffuse_transmittance: surface.diffuse_transmittance,
                facing: 9 * third(normal.x) + 3 * third(normal.y) + third(normal.z),
                is_glossy: surface.kind == abi::FL_GLASS || surface.specular_reflectance > 0.0,
                surface: facet.surface,
                window_group: surface.window_group,
            }
        }));
    }
}
