//! Finds rooms from floors and walls, in a scene that has none.

use std::collections::BTreeMap;

use fanlight_schemas::{Mesh, Outline, Role, Room};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use crate::bounds::Bounds;
use crate::enclosure::probes;
use crate::footprint::{CRACK_M, LEVEL_TOLERANCE_M, levels};
use crate::plane::Plane;
use crate::region::{Region, distance_m, edges, in_plan, straightened};
use crate::sensors::USUAL_HEIGHT_M;
use crate::surfaces::Surfaces;
use crate::walls::{stroked, wall_lines};

/// Walls are looked for below window sills, above parapets, and above doorways.
const SECTIONS_M: [f64; 3] = [0.12, EYE_M, 2.2];
const EYE_M: f64 = 1.3;
/// Walls that stop short of each other by twice this still part two rooms.
const HALF_GAP_M: f64 = 0.05;
/// What is narrower is the inside of a wall, a ledge or a tread.
const NARROWEST_M: f64 = 0.75;
/// What is narrower, and has the top of a wall over it, is the inside of that wall.
const THICKEST_WALL_M: f64 = 1.4;
/// A floor with less above it is a slab's underside, or lies beneath a finish.
const LEAST_HEADROOM_M: f64 = 1.5;
/// The share of a room's edge that is wall. A balcony or a flat roof has less.
const WALLED: f64 = 0.55;

struct Level {
    plane: Plane,
    bounds: Bounds,
    region: Region,
}

struct Found {
    room: Room,
    /// The mesh that it stands on.
    floor: usize,
    is_walled: bool,
}

pub fn find(surfaces: &Surfaces) -> Vec<Room> {
    let floors = surfaces.meshes.iter().filter(|mesh| mesh.role == Role::Floor);
    let levels: Vec<Level> = (levels(floors.flat_map(Mesh::corners)).into_par_iter().with_min_len(4))
        .map(|(plane, faces)| Level {
            plane,
            bounds: Bounds::of(faces.as_flattened().iter().copied()),
            region: Region::covering(faces.iter().map(|corners| in_plan(corners))).healed(CRACK_M),
        })
        .collect();
    let rooms_on = |index: usize| {
        let level = &levels[index];
        let headroom = level.bounds.between_heights(level.bounds.max.z, level.bounds.max.z + LEAST_HEADROOM_M);
        let above = levels[index + 1..].iter().filter(|other| other.bounds.meets(&headroom));
        let open = above.fold(level.region.clone(), |open, other| open.without(&other.region));
        let pieces =
            if open.trimmed(NARROWEST_M).area_m2() > 0.0 { parted(&open, level, surfaces) } else { Vec::new() };
        pieces.into_iter().filter_map(|floor| room(floor, surfaces))
    };
    let is_large = |index: &usize| levels[*index].region.area_m2() > NARROWEST_M * NARROWEST_M;
    let mut found: Vec<Found> = (0..levels.len()).into_par_iter().filter(is_large).flat_map_iter(rooms_on).collect();
    if found.iter().any(|found| found.is_walled) {
        found.retain(|found| found.is_walled);
    }

    // An id comes from the floor and the place, so that an edit elsewhere leaves it alone.
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    found.iter().for_each(|found| *counts.entry(found.floor).or_default() += 1);
    let named = |(index, Found { room, floor, .. }): (usize, Found)| {
        let mesh = &surfaces.meshes[floor];
        let [x, y, z] = room.floors[0].boundary_m[0];
        let is_alone = counts[&floor] == 1;
        let id = if is_alone { mesh.id.clone() } else { format!("{}@{x:.2}_{y:.2}_{z:.2}", mesh.id) };
        let is_named = is_alone && !mesh.name.is_empty() && !mesh.class.starts_with("Ifc");
        Room { id, name: if is_named { mesh.name.clone() } else { format!("Room {}", index + 1) }, ..room }
    };
    found.into_iter().enumerate().map(named).collect()
}

/// The pieces into which walls divide a level's open floor.
fn parted(open: &Region, level: &Level, surfaces: &Surfaces) -> Vec<Outline> {
    // An attic ends where its roof comes down to eye level.
    let lines = SECTIONS_M.iter().flat_map(|h| wall_lines(surfaces, level.bounds, level.bounds.min.z + h, *h == EYE_M));
    let walls = stroked(lines, HALF_GAP_M);
    let snap = |point: DVec2| ((point * 1e4).round() / 1e4).extend((level.plane.z_at(point) * 1e4).round() / 1e4);
    let pieces = open.grown(-HALF_GAP_M).without(&walls).pieces();
    let pieces = pieces.map(|piece| piece.trimmed(CRACK_M).grown(HALF_GAP_M));
    let rooms = pieces.flat_map(Region::pieces).filter(|piece| piece.trimmed(NARROWEST_M).area_m2() > 0.0);
    // Rounding leaves corners on straight walls, which would come and go with edits elsewhere.
    let outlines = rooms.flat_map(|piece| piece.outlines(snap)).filter_map(|outline| straightened(outline, 5e-4));
    outlines.map(from_least_corner).collect()
}

/// A room's id and grid go by its first corner, so that must not depend on where the clipper began.
fn from_least_corner(mut outline: Outline) -> Outline {
    for ring in std::iter::once(&mut outline.boundary_m).chain(&mut outline.holes_m) {
        let first = (0..ring.len()).min_by(|a, b| ring[*a].partial_cmp(&ring[*b]).unwrap_or(std::cmp::Ordering::Equal));
        ring.rotate_left(first.unwrap_or(0));
    }
    outline
}

fn room(floor: Outline, surfaces: &Surfaces) -> Option<Found> {
    let z = floor.boundary_m[0][2] + EYE_M;
    let is_wall = |[a, b]: &[DVec2; 2]| {
        let middle = a.midpoint(*b);
        let around = Bounds::of([middle.extend(z)]).grown(DVec3::splat(0.3));
        wall_lines(surfaces, around, z, true).any(|line| distance_m(line.ends, middle) < 0.3)
    };
    let length = |[a, b]: [DVec2; 2]| a.distance(b);
    let is_walled =
        edges(&floor).filter(is_wall).map(length).sum::<f64>() >= WALLED * edges(&floor).map(length).sum::<f64>();

    let mut room = Room { floors: vec![floor], ..Default::default() };
    let points = probes(&room);
    let headroom = |point: &DVec3| {
        let start = *point + DVec3::Z * SECTIONS_M[0];
        let ceiling = surfaces.crossings(start, 2, 30.0, |_, mesh| mesh.role != Role::Furniture).reduce(f64::min)?;
        Some(ceiling + SECTIONS_M[0])
    };
    room.height_m = points.iter().filter_map(headroom).reduce(f64::max).unwrap_or(USUAL_HEIGHT_M);
    let is_under_wall = |point: &DVec3| {
        surfaces
            .crossings(*point + DVec3::Z * EYE_M, 2, room.height_m, |_, mesh| mesh.role == Role::Wall)
            .next()
            .is_some()
    };
    if points.iter().all(is_under_wall) && Region::of_outlines(&room.floors).trimmed(THICKEST_WALL_M).area_m2() == 0.0 {
        return None;
    }
    let beneath = Bounds::of([*points.get(points.len() / 2)?]).grown(DVec3::Z * LEVEL_TOLERANCE_M);
    let floor = surfaces.within(beneath, |_, mesh| mesh.role == Role::Floor).map(|surface| surface.mesh).min()?;
    (room.height_m >= LEAST_HEADROOM_M).then_some(Found { room, floor, is_walled })
}
