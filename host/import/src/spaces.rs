//! Rooms and sensors from the solids and surfaces that mark them out.

use anyhow::Result;
use fanlight_prepare::bounds::{Bounds, Tree};
use fanlight_prepare::{footprint, sensor_grids};
use fanlight_schemas::{Grid, Mesh, Point, Purpose, Role, Room, Scene, vector_area};
use glam::DVec3;

use crate::draft::{Basis, Ids, Object};

/// Things nearer than this touch.
const TOUCH_M: f64 = 0.05;
/// A solid's volume over its area is half its thickness. A wall's is less than this, and a small room's more.
const ROOMY_M: f64 = 0.3;
/// A grid surface nearer than this to the floor is drawn on it, and leaves the sensors' height to the settings.
const RAISED_M: f64 = 0.3;

/// The volume of a closed mesh, negative if its faces look inwards.
fn volume_m3(mesh: &Mesh) -> Option<f64> {
    let origin = DVec3::from(*mesh.vertices_m.first()?);
    let areas = || mesh.corners().map(|corners| (DVec3::from(corners[0]) - origin, DVec3::from(vector_area(&corners))));
    // Only a closed surface's faces cancel out, or a tube's, which has nothing to stand on.
    let (gap, underside) =
        areas().fold((DVec3::ZERO, 0.0), |(gap, under), (_, area)| (gap + area, under + area.z.abs()));
    (gap.length() < 0.01 * underside).then(|| areas().map(|(at, area)| at.dot(area)).sum::<f64>() / 3.0)
}

/// Whether it is a solid that one could stand in.
fn is_roomy(mesh: &Mesh) -> bool {
    let Bounds { min, max } = Bounds::of_mesh(mesh);
    max.z - min.z >= 2.0 && volume_m3(mesh).is_some_and(|volume| volume.abs() > ROOMY_M * mesh.area_m2())
}

/// Settles by shape what names leave open. A room-sized solid with windows on it is a zone, and one in a model without
/// any building elements is a mass.
pub fn tell_by_shape(objects: &mut [Object]) {
    let is_open = |object: &Object| {
        !object.is_hidden
            && !matches!(object.basis, Basis::Class | Basis::Rule)
            && matches!(
                object.purpose,
                Purpose::Room | Purpose::Grid | Purpose::Surface(Role::Other | Role::Wall | Role::Mass)
            )
    };
    if !objects.iter().any(is_open) {
        return;
    }
    let having = |roles: &[Role]| {
        let has =
            |object: &&Object| !object.is_hidden && roles.iter().any(|role| object.purpose == Purpose::Surface(*role));
        objects.iter().filter(has).map(|object| (Bounds::of_mesh(&object.mesh), ())).collect::<Vec<_>>()
    };
    let has_elements = !having(&[Role::Glazing, Role::Wall, Role::Ceiling]).is_empty();
    let (glazing, walls) = (Tree::new(having(&[Role::Glazing])), Tree::new(having(&[Role::Wall])));
    for object in objects.iter_mut().filter(|object| is_open(object)) {
        let around = Bounds::of_mesh(&object.mesh);
        let touches = |others: &Tree<()>| others.meeting(around.grown(DVec3::splat(TOUCH_M))).next().is_some();
        let is_roomy = is_roomy(&object.mesh);
        let is_plate = around.max.z - around.min.z < 0.25 * (around.max - around.min).truncate().max_element();
        object.purpose = match object.purpose {
            Purpose::Room if is_roomy && !touches(&walls) => Purpose::Zone,
            Purpose::Room if !is_roomy && !is_plate && volume_m3(&object.mesh).is_none() => {
                Purpose::Surface(Role::Other)
            }
            // The bars of a grille or a structural grid.
            Purpose::Grid if !is_roomy && volume_m3(&object.mesh).is_some_and(|v| v.abs() > 1e-9) => {
                Purpose::Surface(Role::Other)
            }
            Purpose::Surface(_) if is_roomy && touches(&glazing) => Purpose::Zone,
            Purpose::Surface(Role::Other) if is_roomy && !has_elements => Purpose::Surface(Role::Mass),
            _ => continue,
        };
        object.basis = Basis::Shape;
    }
}

/// Notes which glazing has a frame beside it, where the source does not say.
pub fn find_frames(objects: &mut [Object]) {
    let is = |object: &Object, role| {
        object.purpose == Purpose::Surface(role) && object.basis != Basis::Class && !object.is_hidden
    };
    let frames = Tree::new(
        objects.iter().filter(|object| is(object, Role::Frame)).map(|frame| (Bounds::of_mesh(&frame.mesh), ())),
    );
    for Object { mesh, .. } in objects.iter_mut().filter(|object| is(object, Role::Glazing)) {
        mesh.has_frame |= frames.meeting(Bounds::of_mesh(mesh).grown(DVec3::splat(TOUCH_M))).next().is_some();
    }
}

/// Moves each object into the scene as what it is taken for.
pub fn build(scene: &mut Scene, objects: Vec<Object>, grid: &Grid) -> Result<()> {
    let mut ids = Ids::default();
    scene.rooms.iter().for_each(|room| _ = ids.claim(&room.id));
    let (mut grids, mut count) = (Vec::new(), 0);
    for Object { mut mesh, purpose, .. } in objects.into_iter().filter(|o| !o.is_hidden && !o.mesh.triangles.is_empty())
    {
        match purpose {
            Purpose::Nothing => continue,
            Purpose::Surface(role) => {
                mesh.role = role;
                scene.meshes.push(mesh);
                continue;
            }
            Purpose::Zone => scene.meshes.extend(envelope(&mesh)),
            Purpose::Room | Purpose::Grid => {}
        }
        let (floors, height_m) = footprint(mesh.corners());
        if floors.is_empty() {
            scene
                .warnings
                .push(format!("{} on layer {:?} has no area in plan, so it gives no room", mesh.id, mesh.layer));
            continue;
        }
        count += 1;
        let layer = mesh.layer.rsplit("::").next().unwrap_or_default().trim_matches('_');
        let name = if mesh.name.is_empty() { format!("{layer} {count}") } else { mesh.name };
        let room = Room { id: ids.claim(&mesh.id), name, floors, height_m, ..Default::default() };
        if purpose == Purpose::Grid { grids.push(room) } else { scene.rooms.push(room) }
    }
    place_grids(scene, grids, grid)
}

/// A zone's faces as its floor, walls and ceiling.
fn envelope(zone: &Mesh) -> impl Iterator<Item = Mesh> {
    let outward = volume_m3(zone).map_or(1.0, f64::signum);
    let role = move |corners: &[Point; 3]| match DVec3::from(vector_area(corners)).normalize_or_zero().z * outward {
        ..-0.7 => Role::Floor,
        0.5.. => Role::Ceiling,
        _ => Role::Wall,
    };
    let parts = [(Role::Floor, "floor"), (Role::Wall, "walls"), (Role::Ceiling, "ceiling")].into_iter();
    let part = move |(wanted, name): (Role, &str)| {
        let id = format!("{}/{name}", zone.id);
        let mut part = Mesh { id, role: wanted, vertices_m: Vec::new(), triangles: Vec::new(), ..zone.clone() };
        part.add_triangles(zone.corners().filter(|corners| role(corners) == wanted));
        part
    };
    parts.map(part).filter(|mesh| !mesh.triangles.is_empty())
}

/// A grid surface outside any room is a room, standing on the floor beneath it. One that is raised above the floor
/// also gives the sensors their height.
fn place_grids(scene: &mut Scene, grids: Vec<Room>, settings: &Grid) -> Result<()> {
    if grids.is_empty() {
        return Ok(());
    }
    let floors = scene.meshes.iter().filter(|mesh| matches!(mesh.role, Role::Floor | Role::Terrain));
    let level_faces = floors.flat_map(Mesh::corners).map(Bounds::of).filter(|face| face.max.z - face.min.z < TOUCH_M);
    let floors = Tree::new(level_faces.map(|face| (face, face.max.z)));
    let rooms = Tree::new(scene.rooms.iter().enumerate().map(|(index, room)| (Bounds::of_room(room), index)));
    let (mut sensors, mut served) = (Vec::new(), Vec::new());
    for mut room in grids {
        let around = Bounds::of_room(&room);
        let (level, middle) = (around.min.z, (around.min + around.max) / 2.0);
        let beneath = floors.meeting(around.between_heights(level - 2.0, level + TOUCH_M)).copied().reduce(f64::max);
        let rise_m = beneath.map_or(0.0, |floor| level - floor);
        let inside =
            rooms.meeting(Bounds::of([middle]).between_heights(level - rise_m + TOUCH_M, level + TOUCH_M)).min();
        if rise_m > RAISED_M {
            let mut own = sensor_grids(std::slice::from_ref(&room), &Grid { height_m: Some(0.0), ..*settings })?;
            served.push(inside.map_or(&room.id, |index| &scene.rooms[*index].id).clone());
            // Preparing the scene finds the room of a sensor that names none.
            own.iter_mut().filter(|_| inside.is_some()).for_each(|sensor| sensor.room.clear());
            sensors.append(&mut own);
        }
        if inside.is_none() {
            let rings =
                room.floors.iter_mut().flat_map(|floor| floor.holes_m.iter_mut().chain([&mut floor.boundary_m]));
            rings.flatten().for_each(|point| point[2] -= rise_m);
            scene.rooms.push(room);
        }
    }
    if !sensors.is_empty() {
        served.extend(scene.sensors.iter().map(|sensor| sensor.room.clone()));
        served.sort_unstable();
        let rest: Vec<Room> =
            scene.rooms.iter().filter(|room| served.binary_search(&room.id).is_err()).cloned().collect();
        scene.sensors.append(&mut sensors);
        scene.sensors.append(&mut sensor_grids(&rest, settings)?);
    }
    Ok(())
}
