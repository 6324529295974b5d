//! Finds a window's glass by shape, for importers whose file does not say where it is.

use fanlight_schemas::{Mesh, Point};
use glam::DVec3;

use crate::footprint::CRACK_M;
use crate::patches::{Patch, patches};
use crate::plane::{Facet, Plane, main_normal};

/// No face that is narrower, by [`Patch::width_m`], is a pane.
const NARROWEST_PANE_M: f64 = 0.1;
/// No frame's face is wider.
const WIDEST_FRAME_M: f64 = 0.22;

/// Moves the panes out of a window that is drawn as one with its frame: its broad faces without holes.
pub fn take_panes(window: &mut Mesh) -> Vec<[Point; 3]> {
    let patches = patches(window);
    let Some(normal) = main_normal(patches.iter().flat_map(|patch| &patch.facets).map(|(_, facet)| facet)) else {
        return Vec::new();
    };
    // A deep lining is broad too, but is seen edge-on from outside. So are a bay's sides, which are broader still.
    let faces_out = |patch: &Patch| {
        let seen_m2: f64 = patch.facets.iter().map(|(_, facet)| facet.area_m2 * facet.normal.dot(normal).abs()).sum();
        seen_m2 > 0.3 * patch.area_m2 || patch.width_m() > 2.0 * WIDEST_FRAME_M
    };
    let candidates: Vec<&Patch> = patches.iter().filter(|patch| !patch.has_holes() && faces_out(patch)).collect();
    let widest_m = candidates.iter().map(|patch| patch.width_m()).fold(0.0, f64::max);
    let least_m = (0.4 * widest_m).clamp(NARROWEST_PANE_M, WIDEST_FRAME_M);

    let mut is_pane = vec![false; window.triangles.len()];
    for (index, _) in candidates.iter().filter(|patch| patch.width_m() > least_m).flat_map(|patch| &patch.facets) {
        is_pane[*index] = true;
    }
    let panes = window.corners().zip(&is_pane).filter(|(_, is_pane)| **is_pane).map(|(corners, _)| corners).collect();
    let mut is_pane = is_pane.into_iter();
    window.triangles.retain(|_| is_pane.next() == Some(false));
    window.drop_unused_vertices();
    panes
}

/// A sheet across each gap in a frame that is drawn without glass. `host` is the wall or roof that holds it.
pub fn across_frame(frame: &Mesh, host: Option<&Mesh>) -> Vec<[Point; 3]> {
    let Some((plane, facets)) = middle_plane(frame, host) else {
        return Vec::new();
    };
    let gaps = plane.shadow(facets.iter().map(|facet| facet.corners)).healed(CRACK_M).holes();
    plane.fill(&gaps.trimmed(NARROWEST_PANE_M / 2.0))
}

/// A sheet across an opening, given the solid that cuts it, halfway through its `host`.
pub fn across_opening(opening: &Mesh, host: Option<&Mesh>) -> Vec<[Point; 3]> {
    middle_plane(opening, host).map_or_else(Vec::new, |(plane, facets)| {
        plane.fill(&plane.shadow(facets.iter().map(|facet| facet.corners)).healed(CRACK_M))
    })
}

/// Twice a solid's volume over its area: about its thickness if it is a plate, and 0 if it is a flat sheet.
pub fn thickness_m(mesh: &Mesh) -> f64 {
    let origin = DVec3::from(mesh.vertices_m.first().copied().unwrap_or_default());
    let cones = facets(mesh).into_iter().map(|facet| facet.area_m2 * facet.normal.dot(facet.corners[0] - origin) / 3.0);
    2.0 * cones.sum::<f64>().abs() / mesh.area_m2()
}

fn facets(mesh: &Mesh) -> Vec<Facet> {
    mesh.corners().filter_map(Facet::of).collect()
}

/// The plane halfway through the part of `filling` that is in `host`, and the filling's facets.
fn middle_plane(filling: &Mesh, host: Option<&Mesh>) -> Option<(Plane, Vec<Facet>)> {
    let own = facets(filling);
    let host = host.map(facets).unwrap_or_default();
    let around = crate::bounds::Bounds::of(filling.vertices_m.iter().copied()).grown(DVec3::splat(0.1));
    let near: Vec<Facet> = host.into_iter().filter(|facet| facet.reach(0.0).meets(&around)).collect();
    // An opening can be deeper than it is wide, so its own shape does not tell which way it faces.
    let facing = main_normal(near.iter()).or_else(|| main_normal(own.iter()))?;
    let normal = main_normal(own.iter().filter(|facet| facet.normal.dot(facing).abs() > 0.8)).unwrap_or(facing);
    let plane = Plane::new(own.first()?.corners[0], normal);
    let range = |facets: &[Facet]| {
        let depths = facets.iter().flat_map(|facet| facet.corners).map(|corner| plane.depth_m(corner));
        depths.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), depth| (low.min(depth), high.max(depth)))
    };
    let ((own_low, own_high), (host_low, host_high)) = (range(&own), range(&near));
    let (low, high) = (own_low.max(host_low), own_high.min(host_high));
    let depth_m = if low <= high { low.midpoint(high) } else { own_low.midpoint(own_high) };
    Some((Plane::new(plane.origin + normal * depth_m, normal), own))
}
