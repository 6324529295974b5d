//! Cuts the opening for a window that is drawn on or in an uncut wall or roof.

use std::collections::{BTreeMap, BTreeSet};

use fanlight_schemas::{Mesh, Point, Role};
use glam::DVec3;
use rayon::prelude::*;

use crate::bounds::{Bounds, Tree};
use crate::patches::{Patch, patches};
use crate::plane::{Facet, PARALLEL};
use crate::surfaces::{Surfaces, is_glazing, is_opaque};

/// Glass this near a wall is drawn on it.
const ON_WALL_M: f64 = 0.03;
pub const THICKEST_WALL_M: f64 = 0.8;
/// Solids with no more than this between them are leaves of one wall.
const WIDEST_CAVITY_M: f64 = 0.15;
/// The share of a window that an uncut wall covers. One that covers less has its opening, and laps the glass.
const UNCUT: f64 = 0.9;

/// A wall's triangle that lies over some of a window's.
struct Cover {
    mesh: usize,
    triangle: usize,
    /// In front of the glass; negative behind it.
    depth_m: f64,
    area_m2: f64,
}

/// A window, and what it cuts through.
struct Opening {
    window: Patch,
    covers: Vec<Cover>,
}

/// What [`cut`] changes in a mesh.
#[derive(Default)]
pub struct Cut {
    removed: BTreeSet<usize>,
    added: Vec<[Point; 3]>,
}

impl Cut {
    pub fn apply(self, mesh: &mut Mesh) {
        let mut indices = 0..;
        mesh.triangles.retain(|_| indices.next().is_some_and(|index| !self.removed.contains(&index)));
        mesh.add_triangles(self.added);
        mesh.drop_unused_vertices();
    }
}

/// The changes to each mesh, and the count of openings. Glazing must already be single sheets.
pub fn cut(surfaces: &Surfaces) -> (BTreeMap<usize, Cut>, usize) {
    let windows = surfaces.meshes.par_iter().with_min_len(256).filter(|mesh| is_glazing(mesh));
    let openings: Vec<Opening> = windows
        .flat_map_iter(|mesh| patches(mesh).into_iter().filter_map(|window| opening(window, mesh, surfaces)))
        .collect();
    let glass = openings.iter().flat_map(|opening| &opening.window.facets);
    let glass = Tree::new(glass.map(|(_, facet)| (facet.reach(ON_WALL_M), facet)));

    let mut cutters: BTreeMap<(usize, usize), BTreeSet<usize>> = BTreeMap::new();
    let mut cuts: BTreeMap<usize, Cut> = BTreeMap::new();
    for (index, opening) in openings.iter().enumerate() {
        for cover in &opening.covers {
            cutters.entry((cover.mesh, cover.triangle)).or_default().insert(index);
        }
        cuts.entry(opening.covers[0].mesh).or_default().added.extend(reveals(opening, &glass));
    }
    let rest = |((mesh, triangle), cutters): ((usize, usize), BTreeSet<usize>)| {
        let Mesh { vertices_m, triangles, .. } = &surfaces.meshes[mesh];
        let wall = Facet::of(triangles[triangle].map(|vertex| vertices_m[vertex as usize]));
        let glass: Vec<&Facet> = cutters.iter().flat_map(|i| &openings[*i].window.facets).map(|f| &f.1).collect();
        (mesh, triangle, wall.map_or_else(Vec::new, |wall| wall.without(&glass)))
    };
    let cutters: Vec<_> = cutters.into_iter().collect();
    for (mesh, triangle, rest) in cutters.into_par_iter().with_min_len(32).map(rest).collect::<Vec<_>>() {
        let cut = cuts.entry(mesh).or_default();
        cut.removed.insert(triangle);
        cut.added.extend(rest);
    }
    (cuts, openings.len())
}

fn opening(mut window: Patch, glazing: &Mesh, surfaces: &Surfaces) -> Option<Opening> {
    window.wind_alike();
    let is_host = |_, mesh: &Mesh| {
        is_opaque(mesh) && matches!(mesh.role, Role::Wall | Role::Roof | Role::Ceiling | Role::Floor | Role::Mass)
    };
    let mut by_mesh: BTreeMap<usize, Vec<Cover>> = BTreeMap::new();
    for (_, glass) in &window.facets {
        for surface in surfaces.within(glass.reach(THICKEST_WALL_M), is_host) {
            let wall = Facet::of(surface.corners).filter(|wall| wall.is_parallel(glass, PARALLEL));
            if let Some((area_m2, depth_m)) = wall.and_then(|wall| glass.overlap(&wall))
                && depth_m.abs() <= THICKEST_WALL_M
            {
                let cover = Cover { mesh: surface.mesh, triangle: surface.triangle, depth_m, area_m2 };
                by_mesh.entry(surface.mesh).or_default().push(cover);
            }
        }
    }

    // An IFC file cuts its own openings, so there framed glass that only touches a wall is a spandrel or a lining.
    let touch_m = if glazing.has_frame && glazing.class.starts_with("Ifc") { -0.002 } else { ON_WALL_M };
    let (covers, mut others): (Vec<Vec<Cover>>, Vec<Vec<Cover>>) = by_mesh.into_values().partition(|covers| {
        let (low, high) = depths(covers);
        low < touch_m && high > -touch_m
    });
    let area = |covers: &[Cover], side: &dyn Fn(f64) -> bool| -> f64 {
        covers.iter().filter(|cover| side(cover.depth_m)).map(|cover| cover.area_m2).sum()
    };
    let covered = |covers: &Vec<Cover>| {
        let on = area(covers, &|depth| depth.abs() <= touch_m);
        let around = area(covers, &|depth| depth > 0.0).min(area(covers, &|depth| depth < 0.0));
        // A solid's two faces cover the same glass.
        on.max(around).min(area(covers, &|_| true) / if thickness(covers) > ON_WALL_M { 2.0 } else { 1.0 })
    };
    if covers.iter().map(covered).sum::<f64>() < UNCUT * window.area_m2 {
        return None;
    }
    let mut covers: Vec<Cover> = covers.into_iter().flatten().collect();
    loop {
        let (low, high) = depths(&covers);
        let is_leaf = |leaf: &Vec<Cover>| {
            let (near, far) = depths(leaf);
            let is_whole = area(leaf, &|_| true) >= UNCUT * window.area_m2;
            let gap_m = if is_whole { WIDEST_CAVITY_M } else { ON_WALL_M };
            near <= high + gap_m && far >= low - gap_m
        };
        match others.iter().position(is_leaf) {
            Some(leaf) => covers.extend(others.remove(leaf)),
            None => return Some(Opening { window, covers }),
        }
    }
}

fn depths(covers: &[Cover]) -> (f64, f64) {
    let depths = covers.iter().map(|cover| cover.depth_m);
    (depths.clone().fold(f64::INFINITY, f64::min), depths.fold(f64::NEG_INFINITY, f64::max))
}

fn thickness(covers: &[Cover]) -> f64 {
    let (low, high) = depths(covers);
    high - low
}

/// The sides of the opening, from one face of the wall to the other, except where two windows abut.
fn reveals(Opening { window, covers }: &Opening, glass: &Tree<&Facet>) -> Vec<[Point; 3]> {
    let (low, high) = depths(covers);
    let (low, high) = (low.min(0.0), high.max(0.0));
    let is_outer = |&&([a, b], normal): &&([DVec3; 2], DVec3)| {
        let beside = a.midpoint(b) + (b - a).cross(normal).normalize() * 0.002;
        !glass.meeting(Bounds::of([beside])).any(|facet| facet.is_under(beside, ON_WALL_M))
    };
    let sides = window.border.iter().filter(|_| high - low > 0.001).filter(is_outer);
    let quads = sides.map(|&([a, b], n)| [a + n * low, b + n * low, b + n * high, a + n * high].map(|p| p.to_array()));
    quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect()
}
