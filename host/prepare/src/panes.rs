//! Finds a window's glass by shape, for importers whose file does not say where it is.

use fanlight_schemas::{Mesh, Point};
use glam::DVec3;

use crate::bounds::Bounds;
use crate::footprint::CRACK_M;
use crate::patches::{Patch, patches};
use crate::plane::{Facet, Plane, main_normal};
use crate::region::Region;

/// No face that is narrower, by [`Patch::width_m`], is a pane.
const NARROWEST_PANE_M: f64 = 0.1;
/// No frame's face is wider.
const WIDEST_FRAME_M: f64 = 0.22;

/// Moves the panes out of a window that is drawn as one with its frame: its broad faces without holes. `host` is the
/// wall or roof that holds it.
pub fn take_panes(window: &mut Mesh, host: Option<&Mesh>) -> Vec<[Point; 3]> {
    let patches = patches(window);
    let Some((plane, facets)) = middle_plane(window, host) else {
        return Vec::new();
    };
    // A deep lining is broad too, but is seen edge-on from outside. So are a bay's sides, which are broader still.
    let faces_out = |patch: &Patch| {
        let seen_m2: f64 =
            patch.facets.iter().map(|(_, facet)| facet.area_m2 * facet.normal.dot(plane.normal).abs()).sum();
        let is_upright = patch.facets[0].1.normal.z.abs() < 0.5;
        seen_m2 > 0.3 * patch.area_m2 || is_upright && patch.width_m() > 2.0 * WIDEST_FRAME_M
    };
    let is_candidate = |patch: &&Patch| !patch.has_holes() && faces_out(patch);
    let widest_m = patches.iter().filter(is_candidate).map(Patch::width_m).fold(0.0, f64::max);
    let least_m = (0.4 * widest_m).clamp(NARROWEST_PANE_M, WIDEST_FRAME_M);
    // The front of a sill is as broad as a small pane, but has no frame around it.
    let whole = std::cell::LazyCell::new(|| silhouette(&plane, &facets));
    let is_framed = |patch: &Patch| {
        let own = plane.shadow(patch.facets.iter().map(|(_, facet)| facet.corners));
        own.grown(0.01).without(&whole).area_m2() < 1e-4 || 2.0 * own.area_m2() > whole.area_m2()
    };
    let is_pane = |patch: &Patch| patch.width_m() > WIDEST_FRAME_M || patch.width_m() > least_m && is_framed(patch);
    let (panes, frame): (Vec<&Patch>, Vec<&Patch>) =
        patches.iter().partition(|patch| is_candidate(patch) && is_pane(patch));

    window.triangles =
        frame.iter().flat_map(|patch| &patch.facets).map(|(index, _)| window.triangles[*index]).collect();
    window.drop_unused_vertices();
    panes.iter().flat_map(|patch| &patch.facets).map(|(_, facet)| facet.corners.map(Point::from)).collect()
}

/// A sheet across each gap in a frame that is drawn without glass.
pub fn across_frame(frame: &Mesh, host: Option<&Mesh>) -> Vec<[Point; 3]> {
    let Some((plane, facets)) = middle_plane(frame, host) else {
        return Vec::new();
    };
    let gaps = silhouette(&plane, &facets).holes();
    plane.fill(&gaps.trimmed(NARROWEST_PANE_M / 2.0))
}

/// A sheet across an opening, given the solid that cuts it, halfway through its `host`.
pub fn across_opening(opening: &Mesh, host: Option<&Mesh>) -> Vec<[Point; 3]> {
    middle_plane(opening, host).map_or_else(Vec::new, |(plane, facets)| plane.fill(&silhouette(&plane, &facets)))
}

/// Twice a solid's volume over its area: about its thickness if it is a plate, and 0 if it is a flat sheet.
pub fn thickness_m(mesh: &Mesh) -> f64 {
    let origin = DVec3::from(mesh.vertices_m.first().copied().unwrap_or_default());
    let cones = facets(mesh).into_iter().map(|facet| facet.area_m2 * facet.normal.dot(facet.corners[0] - origin) / 3.0);
    2.0 * cones.sum::<f64>().abs() / mesh.area_m2()
}

fn silhouette(plane: &Plane, facets: &[Facet]) -> Region {
    let seen = facets.iter().filter(|facet| facet.normal.dot(plane.normal).abs() > 0.01);
    plane.shadow(seen.map(|facet| facet.corners)).healed(CRACK_M)
}

fn facets(mesh: &Mesh) -> Vec<Facet> {
    mesh.corners().filter_map(Facet::of).collect()
}

/// The plane halfway through the part of `filling` that is in `host`, and the filling's facets.
fn middle_plane(filling: &Mesh, host: Option<&Mesh>) -> Option<(Plane, Vec<Facet>)> {
    let own = facets(filling);
    let host = host.map(facets).unwrap_or_default();
    let around = Bounds::of_mesh(filling).grown(DVec3::splat(0.1));
    let near: Vec<Facet> = host.into_iter().filter(|facet| facet.reach(0.0).meets(&around)).collect();
    // An opening can be deeper than it is wide, so its own shape does not tell which way it faces.
    let facing = main_normal(near.iter()).or_else(|| broadest_view(&own))?;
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

/// Of the way that most faces face and the two across it, the one from which the whole looks largest. In a small
/// window, the sills outweigh the glass.
fn broadest_view(facets: &[Facet]) -> Option<DVec3> {
    let first = main_normal(facets.iter())?;
    let second = main_normal(facets.iter().filter(|facet| facet.normal.dot(first).abs() < 0.2));
    let size = |normal: &DVec3| {
        let plane = Plane::new(facets[0].corners[0], *normal);
        let seen = Bounds::of(facets.iter().flat_map(|facet| facet.corners).map(|p| plane.flatten(p).extend(0.0)));
        (seen.max - seen.min).truncate().element_product()
    };
    let across = second.into_iter().flat_map(|second| [second, first.cross(second).normalize()]);
    across.chain([first]).max_by(|a, b| size(a).total_cmp(&size(b)))
}
