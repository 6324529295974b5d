//! The one place that calls ifc-lite's mesher.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, ensure};
use fanlight_schemas::{Mesh, Point};
use ifc_lite_core::IfcType;
use ifc_lite_processing::{
    Batching, Features, FrameEvent, MeshData, MeshFrame, ProcessingRequest, ProcessingSink, ProductGeometryAudit,
    default_color_for_type, process,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::step::Step;

/// Elements meshed at a time. The mesher's own meshes are large, so each batch's are dropped once converted.
const BATCH: usize = 2048;

/// One item of an element's shape, in metres in the model's coordinates.
pub struct Part {
    pub vertices_m: Box<[Point]>,
    pub triangles: Box<[[u32; 3]]>,
    pub layer: Box<str>,
    /// None if the file gives it no look.
    pub style: Option<Style>,
}

pub fn joined<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Mesh {
    let mut whole = Mesh::default();
    for part in parts {
        let first = whole.vertices_m.len() as u32;
        whole.vertices_m.extend(&part.vertices_m);
        whole.triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|index| index + first)));
    }
    whole.vertices_m.shrink_to_fit();
    whole.triangles.shrink_to_fit();
    whole
}

pub struct Style {
    pub name: String,
    pub is_transparent: bool,
}

pub struct Geometry {
    /// By the element's id.
    pub parts: FxHashMap<u32, Vec<Part>>,
    /// How far the site's placement turns the model, counter-clockwise.
    pub site_rotation_deg: f64,
    audit: ProductGeometryAudit,
    frame: Option<MeshFrame>,
}

impl Geometry {
    /// Meshes the given products, with their openings cut. Call it on a pool from [`pool`].
    pub fn of(step: &Step, products: HashSet<u32>) -> Result<Self> {
        let request = ProcessingRequest::default()
            .batching(Batching::new(BATCH, BATCH))
            .features(Features::default().properties(false))
            .retain_meshes(false)
            .ids(Some(Arc::new(products)))
            .index(step.index.clone());
        let mut geometry =
            Self { parts: FxHashMap::default(), site_rotation_deg: 0.0, audit: Default::default(), frame: None };
        let result = process(&step.text, &request, &mut geometry);
        ensure!(result.metadata.length_unit_refused.is_none(), "its unit of length has no usable size");
        if let Some([x, y, ..]) = result.site_transform.as_deref() {
            geometry.site_rotation_deg = y.atan2(*x).to_degrees();
        }
        Ok(geometry)
    }

    /// Whether the mesher passed over some of a product's items.
    pub fn is_partial(&self, id: u32) -> bool {
        self.audit.require_complete(id).is_err_and(|reasons| reasons.contains("dropped representation items"))
    }
}

/// As many threads as the caller's pool has, with the deep stacks that nested solids need.
pub fn pool() -> Result<rayon::ThreadPool> {
    Ok(ifc_lite_processing::geometry_pool_builder().num_threads(rayon::current_num_threads()).build()?)
}

impl ProcessingSink for Geometry {
    fn product_geometry_audit(&self) -> Option<ProductGeometryAudit> {
        Some(self.audit.clone())
    }

    fn on_frame(&mut self, event: &FrameEvent) {
        self.frame = Some(event.frame);
    }

    fn on_batch(&mut self, meshes: &[MeshData], _done: usize, _total: usize) {
        let Some(frame) = self.frame else { return };
        let parts: Vec<_> = meshes.par_iter().filter_map(|data| Some((data.express_id, part(data, frame)?))).collect();
        for (id, part) in parts {
            self.parts.entry(id).or_insert_with(|| Vec::with_capacity(1)).push(part);
        }
    }
}

fn part(data: &MeshData, frame: MeshFrame) -> Option<Part> {
    let to_world = frame.world_mapper();
    let mut mesh = Mesh::default();
    // The mesher repeats a vertex for each of its normals.
    let mut known = FxHashMap::default();
    let mut number = |position: &[f32; 3]| {
        *known.entry(position.map(f32::to_bits)).or_insert_with(|| {
            mesh.vertices_m.push(to_world([0, 1, 2].map(|axis| data.origin[axis] + f64::from(position[axis]))));
            mesh.vertices_m.len() as u32 - 1
        })
    };
    let numbers: Vec<u32> = data.positions.as_chunks().0.iter().map(&mut number).collect();
    mesh.triangles = data.indices.as_chunks().0.iter().map(|corners| corners.map(|i| numbers[i as usize])).collect();

    // To what has no style, the mesher gives its class's colour, which for a window is see-through; and it makes up
    // names for the parts of windows and doors.
    let is_styled = data.color != default_color_for_type(IfcType::from_str(&data.ifc_type)).to_array();
    let is_made_up = |name: &&str| {
        let rest = name.strip_prefix("Window_").or_else(|| name.strip_prefix("Door_"));
        rest.is_some_and(|rest| rest == "Glass" || rest.starts_with("Frame_"))
    };
    let name = data.material_name.as_deref().filter(|name| !is_made_up(name)).unwrap_or_default();
    (!mesh.triangles.is_empty() && mesh.validate().is_ok()).then(|| Part {
        vertices_m: mesh.vertices_m.into(),
        triangles: mesh.triangles.into(),
        layer: data.presentation_layer.as_deref().unwrap_or_default().into(),
        style: is_styled.then(|| Style { name: name.into(), is_transparent: data.color[3] < 0.9 }),
    })
}
