//! Turns a scene as drawn, from any importer or live client, into the one that plugins get.

pub mod bounds;
mod footprint;
mod grid;
pub mod panes;
mod patches;
mod plane;
pub mod region;
mod sensors;

use anyhow::{Result, anyhow};
use fanlight_schemas::{Grid, Room, Scene};

pub use footprint::footprint;
pub use grid::{Spacing, sensor_grids};
pub use plane::triangulate;
pub use sensors::assign_rooms;

/// Checks a scene and makes it ready for analysis. Rooms get a `grid` only if the scene has no sensors.
pub fn prepare(mut scene: Scene, grid: &Grid) -> Result<Scene> {
    scene.validate().map_err(|fault| anyhow!(fault))?;
    if scene.sensors.is_empty() {
        scene.sensors = sensor_grids(&scene.rooms, grid)?;
    } else {
        sensors::assign_rooms(&mut scene.sensors, &scene.rooms);
    }
    Ok(scene)
}

/// Why a room of a prepared scene gets no daylight.
pub fn why_dark(_scene: &Scene, _room: &Room) -> String {
    "no daylight reaches it".into()
}

/// For a note: how many things there are, and the first few by name. None if there are none.
pub fn listing(noun: &str, mut names: impl Iterator<Item = String>) -> Option<String> {
    let first: Vec<String> = names.by_ref().take(3).collect();
    match (&first[..], names.count()) {
        ([], _) => None,
        ([only], _) => Some(only.clone()),
        (_, 0) => Some(first.join(", ")),
        (_, more) => Some(format!("{} {noun}s, such as {}", first.len() + more, first.join(", "))),
    }
}
