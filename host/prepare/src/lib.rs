//! Turns a scene as drawn, from any importer or live client, into the one that plugins get.
//!
//! Each step looks only at what is near, so an edit changes nothing in a room that it does not touch.

pub mod bounds;
mod buried;
mod dark;
mod enclosure;
mod footprint;
mod glazing;
mod grid;
mod holes;
pub mod names;
mod openings;
mod overlaps;
pub mod panes;
mod patches;
mod plane;
pub mod region;
mod rooms;
mod sensors;
mod surfaces;
mod walls;

use anyhow::{Result, anyhow};
use fanlight_schemas::{Grid, Scene};

pub use dark::why_dark;
pub use enclosure::close_rooms;
pub use footprint::footprint;
pub use grid::{Spacing, sensor_grids};
pub use holes::move_opening;
pub use plane::{Plane, fill, triangulate};
pub use sensors::assign_rooms;
use surfaces::Surfaces;

/// In a smaller model, opposite windows would pass for panes and rooms for columns, so it is taken as drawn.
const SMALLEST_BUILDING_M: f64 = 0.5;

/// Checks a scene and makes it ready for analysis, noting in it what was changed. Rooms get a `grid` only if the
/// scene has no sensors.
pub fn prepare(mut scene: Scene, grid: &Grid) -> Result<Scene> {
    scene.validate().map_err(|fault| anyhow!(fault))?;
    let size = bounds::Bounds::of_meshes(&scene.meshes);
    if size.min.distance(size.max) < SMALLEST_BUILDING_M {
        if scene.sensors.is_empty() {
            scene.sensors = sensor_grids(&scene.rooms, grid)?;
        }
        assign_rooms(&mut scene.sensors, &scene.rooms);
        return Ok(scene);
    }
    add_missing_rooms(&mut scene);
    let Scene { meshes, rooms, sensors, warnings, assumptions, .. } = &mut scene;
    if glazing::thin_to_sheets(meshes) {
        assumptions.push("Each glazing unit counts once, however many faces its panes have".into());
    }
    let surfaces = Surfaces::new(meshes);

    // Rooms and sensors go by the uncut walls, so that moving a window does not move them.
    assumptions.extend(overlaps::count_once(rooms, sensors));
    warnings.extend(enclosure::mark_incomplete(rooms, &surfaces));
    warnings.extend(enclosure::open_sided(rooms, &surfaces));
    if sensors.is_empty() {
        *sensors = sensor_grids(rooms, grid)?;
        buried::flag(sensors, rooms, &surfaces);
        buried::flag_above_roofs(sensors, Spacing::of(grid).height_m, &surfaces);
        let dropped = sensors.extract_if(.., |sensor| sensor.buried).count();
        assumptions.extend(note(
            dropped,
            "Sensors dropped for being inside walls, columns or other solids, or above the roof",
        ));
    } else {
        assign_rooms(sensors, rooms);
        buried::flag(sensors, rooms, &surfaces);
        let buried = sensors.iter().filter(|sensor| sensor.buried).count();
        warnings.extend(note(buried, "Sensors buried in walls, columns or other solids, which count in no room"));
    }

    let (cuts, opening_count) = openings::cut(&surfaces);
    cuts.into_iter().for_each(|(mesh, cut)| cut.apply(&mut meshes[mesh]));
    assumptions.extend(note(opening_count, "Openings cut for windows that are drawn on or in an uncut wall or roof"));
    Ok(scene)
}

/// Finds the rooms of a scene that has none from its floors and walls, as [`prepare`] would.
pub fn find_rooms(scene: &mut Scene) {
    // `prepare` says what is wrong with a scene that is not valid.
    if scene.rooms.is_empty() && scene.validate().is_ok() {
        add_missing_rooms(scene);
    }
}

fn add_missing_rooms(scene: &mut Scene) {
    if scene.rooms.is_empty() {
        scene.rooms = rooms::find(&Surfaces::new(&scene.meshes));
        scene
            .assumptions
            .extend(note(scene.rooms.len(), "The model has no rooms; those found from its floors and walls"));
    }
}

fn note(count: usize, what: &str) -> Option<String> {
    (count > 0).then(|| format!("{what}: {count}"))
}
