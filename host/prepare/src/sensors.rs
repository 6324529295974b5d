//! The rooms that supplied sensors stand in.

use fanlight_schemas::{Outline, Room, Sensor};
use glam::DVec3;
use rayon::prelude::*;

use crate::bounds::{Bounds, Tree};
use crate::plane::Plane;
use crate::region::{contains, distance_m, edges};

/// How far outside a room's volume a sensor still belongs to it, as one on its floor or wall does.
const MARGIN_M: f64 = 0.02;
/// The height of a room that states none.
pub const USUAL_HEIGHT_M: f64 = 2.5;

pub fn height_m(room: &Room) -> f64 {
    if room.height_m > 0.1 { room.height_m } else { USUAL_HEIGHT_M }
}

/// Gives each sensor without a room the one that holds it: of several, that with the nearest floor, then the smallest.
pub fn assign_rooms(sensors: &mut [Sensor], rooms: &[Room]) {
    let floors = Tree::new(rooms.iter().flat_map(|room| {
        let (top, area_m2) = (Bounds::of_room(room).min.z + height_m(room), room.area_m2());
        room.floors.iter().filter_map(move |floor| {
            let bounds = Bounds::of(floor.boundary_m.iter().copied());
            let volume = bounds.between_heights(bounds.min.z, top).grown(DVec3::splat(MARGIN_M));
            Some((volume, (room, floor, Plane::of(&floor.boundary_m)?, area_m2)))
        })
    }));
    sensors.par_iter_mut().with_min_len(4096).filter(|sensor| sensor.room.is_empty()).for_each(|sensor| {
        let point = DVec3::from(sensor.position_m).truncate();
        let holds = |floor: &Outline| contains(floor, point) || edges(floor).any(|e| distance_m(e, point) < MARGIN_M);
        let holding = floors.meeting(Bounds::of([sensor.position_m])).filter(|(_, floor, ..)| holds(floor));
        let ranked = holding.map(|(room, _, plane, area_m2)| ((-(plane.z_at(point) * 10.0).round(), *area_m2), room));
        if let Some((_, room)) = ranked.min_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))) {
            sensor.room.clone_from(&room.id);
        }
    });
}
