//! Rooms whose floor, roof or walls are not in the model.

use fanlight_schemas::{MAX_COORDINATE_M, Mesh, Role, Room, Scene};
use glam::DVec3;
use rayon::prelude::*;

use crate::add_missing_rooms;
use crate::bounds::Bounds;
use crate::grid::floor_points;
use crate::names::{listing, quoted_label};
use crate::plane::{Plane, fill};
use crate::region::Region;
use crate::sensors::height_m;
use crate::surfaces::Surfaces;

/// How far above or below a room's outline its floor may lie.
const FLOOR_REACH_M: f64 = 0.6;

#[derive(Clone, Copy)]
struct Missing {
    floor: bool,
    roof: bool,
}

/// A dozen or so points, spread over a room's floor.
pub fn probes(room: &Room) -> Vec<DVec3> {
    let bounds = Bounds::of_room(room);
    // The second term bounds the work for a long and thin room.
    let pitch_m = (room.area_m2() / 12.0).sqrt().max(bounds.min.distance(bounds.max) / 100.0);
    floor_points(room, pitch_m.max(0.1), 0.05)
}

fn missing(room: &Room, surfaces: &Surfaces) -> Missing {
    let points = probes(room);
    let builds = |_, mesh: &Mesh| !matches!(mesh.role, Role::Tree | Role::Furniture);
    let open_count = |start_m: f64, reach_m: f64| {
        let is_open =
            |point: &&DVec3| surfaces.crossings(**point + DVec3::Z * start_m, 2, reach_m, builds).next().is_none();
        points.iter().filter(is_open).count()
    };
    // Stairwells and voids take more of a floor than open rooflights do of a roof.
    Missing {
        floor: 3 * open_count(FLOOR_REACH_M, -2.0 * FLOOR_REACH_M) > 2 * points.len(),
        roof: 3 * open_count(height_m(room).min(1.0) * 0.9, MAX_COORDINATE_M) > points.len(),
    }
}

/// Marks each room that lacks a floor or a roof, and returns the warning.
pub fn mark_incomplete(rooms: &mut [Room], surfaces: &Surfaces) -> Option<String> {
    rooms.par_iter_mut().with_min_len(32).filter(|room| room.incomplete.is_none()).for_each(|room| {
        room.incomplete = match missing(room, surfaces) {
            Missing { floor: true, roof: true } => Some("the model has no floor or roof for it".into()),
            Missing { floor: true, .. } => Some("the model has no floor for it".into()),
            Missing { roof: true, .. } => Some("the model has no roof over it".into()),
            _ => None,
        };
    });
    let which = listing("room", rooms.iter().filter(|room| room.incomplete.is_some()).map(quoted_label))?;
    Some(format!(
        "Incomplete, with no floor or no roof, and so left out of totals: {which}. Add the file that has the slabs, or \
         set close_rooms = true in the config file"
    ))
}

/// The warning for rooms from which about a whole side is seen to be missing.
pub fn open_sided(rooms: &[Room], surfaces: &Surfaces) -> Option<String> {
    let is_open = |room: &&Room| {
        let points = probes(room);
        let points =
            points.iter().step_by(points.len() / 4 + 1).map(|point| point + DVec3::Z * height_m(room).min(2.6) / 2.0);
        let rays = points.flat_map(|point| [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)].map(|way| (point, way)));
        let own = |_, mesh: &Mesh| !matches!(mesh.role, Role::Context | Role::Tree | Role::Terrain);
        let escapes = |&(point, (axis, sign)): &(DVec3, (usize, f64))| {
            // The near wall is found much sooner by a short search.
            [20.0, MAX_COORDINATE_M]
                .iter()
                .all(|reach_m| surfaces.crossings(point, axis, sign * reach_m, own).next().is_none())
        };
        let escaping = rays.clone().filter(escapes).count();
        escaping > 0 && 4 * escaping >= rays.count()
    };
    let open: Vec<&Room> =
        rooms.par_iter().with_min_len(32).filter(|room| room.incomplete.is_none()).filter(is_open).collect();
    let which = listing("room", open.into_iter().map(quoted_label))?;
    Some(format!(
        "Open to the outdoors on a side, so too bright if a wall or its glass is missing from the model: {which}"
    ))
}

/// Gives each room that lacks a floor or a roof a flat one, from its outline and its height.
pub fn close_rooms(scene: &mut Scene) {
    if scene.validate().is_err() {
        return; // `prepare` says what is wrong.
    }
    add_missing_rooms(scene);
    let surfaces = Surfaces::new(&scene.meshes);
    let (mut added, mut closed) = (Vec::new(), Vec::new());
    for room in &scene.rooms {
        let Missing { floor, roof } = missing(room, &surfaces);
        let top = Plane::new(Bounds::of_room(room).min + DVec3::Z * height_m(room), DVec3::Z);
        // A floor runs under the walls, to close the doorways too.
        added.extend(floor.then(|| cover(room, Role::Floor, "floor", None, 0.1)));
        added.extend(roof.then(|| cover(room, Role::Ceiling, "roof", Some(top), 0.02)));
        closed.extend((floor || roof).then(|| quoted_label(room)));
    }
    scene.meshes.extend(added);
    let closed = listing("room", closed.into_iter());
    scene.assumptions.extend(closed.map(|which| format!("Closed with a flat floor or roof, as asked: {which}")));
}

/// A sheet over a room's outline and a margin around it, on `plane` or else on the floor's own.
fn cover(room: &Room, role: Role, part: &str, plane: Option<Plane>, margin_m: f64) -> Mesh {
    let mut mesh =
        Mesh { id: format!("{}/added-{part}", room.id), name: format!("Added {part}"), role, ..Default::default() };
    for floor in &room.floors {
        let Some(plane) = plane.or_else(|| Plane::of(&floor.boundary_m)).filter(|plane| plane.normal.z != 0.0) else {
            continue;
        };
        let plan = Region::of_outlines([floor]).grown(margin_m);
        mesh.add_triangles(fill(&plan.outlines(|point| point.extend(plane.z_at(point)))));
    }
    mesh
}
