//! The opening that is drawn around a window, which goes where the window goes.

use fanlight_schemas::{Mesh, Point, Role};
use glam::{DVec2, DVec3};

use crate::bounds::Bounds;
use crate::openings::THICKEST_WALL_M;
use crate::plane::{Facet, Plane, main_normal};
use crate::region::{Region, contains};

/// How far an opening may reach past its glass. A larger one is shared with other windows.
const WIDEST_FRAME_M: f64 = 0.3;
const SAME_PLACE_M: f64 = 0.001;

/// Moves the opening around `window` in each of the walls by `by_m`, with its reveals.
///
/// With no `by_m`, or where it would leave its wall, the wall is only made whole. [`crate::prepare`] then cuts
/// whichever wall the glass is in.
pub fn move_opening<'a>(window: &Mesh, by_m: Option<Point>, meshes: impl Iterator<Item = &'a mut Mesh>) {
    let facets: Vec<Facet> = window.corners().filter_map(Facet::of).collect();
    let Some(normal) = main_normal(facets.iter()) else { return };
    let reach = Bounds::of_mesh(window);
    let plane = Plane::new(reach.min.midpoint(reach.max), normal);
    let glass = Bounds::of(window.vertices_m.iter().map(|vertex| plane.flatten((*vertex).into()).extend(0.0)));
    let is_near = |wall: &Mesh| Bounds::of_mesh(wall).meets(&reach.grown(DVec3::splat(THICKEST_WALL_M)));
    for wall in meshes.filter(|mesh| matches!(mesh.role, Role::Wall | Role::Roof | Role::Ceiling | Role::Floor)) {
        if is_near(wall) && !close_cut_to_corners(wall, window) {
            move_lined(wall, &plane, glass.grown(DVec3::splat(WIDEST_FRAME_M)), by_m.map(DVec3::from));
        }
    }
}

/// Fills a hole that has the window's very corners, as in HBJSON. Says whether there was one.
fn close_cut_to_corners(wall: &mut Mesh, window: &Mesh) -> bool {
    let in_wall = |vertex: &Point| wall.vertices_m.iter().position(|own| own == vertex).map(|index| index as u32);
    let Some(indices) = window.vertices_m.iter().map(in_wall).collect::<Option<Vec<_>>>() else { return false };
    // A window as large as its wall shares the wall's corners too, but leaves it nothing of its own.
    let is_cut = wall.triangles.iter().all(|triangle| triangle.iter().any(|corner| !indices.contains(corner)));
    if is_cut {
        wall.triangles.extend(window.triangles.iter().map(|triangle| triangle.map(|corner| indices[corner as usize])));
    }
    is_cut
}

/// A wall's triangles in one plane, and their hole around the glass.
struct Face {
    depth_m: f64,
    triangles: Vec<usize>,
    region: Region,
    hole: Region,
}

/// `limits` are in the plane, around its origin.
fn pierced_faces(corners: &[[DVec3; 3]], plane: &Plane, limits: Bounds) -> Vec<Face> {
    let depth_m = |triangle: &usize| plane.depth_m(corners[*triangle][0]);
    let is_parallel = |triangle: &usize| {
        let is_level = |corner: &DVec3| (plane.depth_m(*corner) - depth_m(triangle)).abs() < SAME_PLACE_M;
        depth_m(triangle).abs() <= THICKEST_WALL_M && corners[*triangle].iter().all(is_level)
    };
    let mut parallel: Vec<usize> = (0..corners.len()).filter(is_parallel).collect();
    parallel.sort_by(|a, b| depth_m(a).total_cmp(&depth_m(b)));
    let face = |triangles: &[usize]| {
        let region = plane.shadow(triangles.iter().map(|triangle| corners[*triangle]));
        let is_its_own = |hole: &Region| {
            let outline = &hole.outlines(|point| point.extend(0.0))[0];
            contains(outline, DVec2::ZERO)
                && outline.boundary_m.iter().all(|corner| limits.meets(&Bounds::of([*corner])))
        };
        let hole = region.holes().pieces().find(is_its_own)?;
        Some(Face { depth_m: depth_m(&triangles[0]), triangles: triangles.into(), region, hole })
    };
    parallel.chunk_by(|a, b| depth_m(b) - depth_m(a) < SAME_PLACE_M).filter_map(face).collect()
}

fn move_lined(wall: &mut Mesh, plane: &Plane, limits: Bounds, by_m: Option<DVec3>) {
    let corners: Vec<_> = wall.corners().map(|corners| corners.map(DVec3::from)).collect();
    let mut faces = pierced_faces(&corners, plane, limits);
    let holes = faces.iter().flat_map(|face| face.hole.outlines(|point| point.extend(face.depth_m)));
    let passage = Bounds::of(holes.flat_map(|hole| hole.boundary_m)).grown(DVec3::splat(SAME_PLACE_M));
    let is_in_passage =
        |corner: &DVec3| passage.meets(&Bounds::of([plane.flatten(*corner).extend(plane.depth_m(*corner))]));
    let mut is_lining: Vec<bool> = corners.iter().map(|corners| corners.iter().all(is_in_passage)).collect();
    // The step of a rebate has a hole too, but is part of the lining.
    faces.retain(|face| face.triangles.iter().any(|triangle| !is_lining[*triangle]));
    if faces.is_empty() {
        return;
    }
    let mut is_kept: Vec<bool> = is_lining.iter().map(|is_lining| !is_lining).collect();
    for triangle in faces.iter().flat_map(|face| &face.triangles) {
        (is_kept[*triangle], is_lining[*triangle]) = (false, false);
    }
    let wholes: Vec<Region> = faces.iter().map(|face| face.region.with(&face.hole.grown(SAME_PLACE_M))).collect();
    let moved = |face: &Face, by_m: DVec3| {
        let by_m = plane.flatten(plane.origin + by_m);
        Region::of_outlines(&face.hole.outlines(|point| (point + by_m).extend(0.0)))
    };
    let fits = |by_m: &DVec3| {
        let is_within = |(face, whole): (&Face, &Region)| moved(face, *by_m).without(whole).area_m2() < 1e-6;
        plane.normal.dot(*by_m).abs() < THICKEST_WALL_M && faces.iter().zip(&wholes).all(is_within)
    };
    let by_m = by_m.filter(fits).map(|by_m| by_m.reject_from_normalized(plane.normal));

    let mut is_kept = is_kept.into_iter();
    wall.triangles.retain(|_| is_kept.next() == Some(true));
    for (face, whole) in faces.iter().zip(&wholes) {
        let pierced = by_m.map(|by_m| whole.without(&moved(face, by_m)));
        let at_depth = Plane::new(plane.origin + plane.normal * face.depth_m, plane.normal);
        wall.add_triangles(at_depth.fill(pierced.as_ref().unwrap_or(whole)));
    }
    if let Some(by_m) = by_m {
        let lining = corners.iter().zip(is_lining).filter(|(_, is_lining)| *is_lining);
        wall.add_triangles(lining.map(|(corners, _)| corners.map(|corner| (corner + by_m).to_array())));
    }
    wall.drop_unused_vertices();
}
