//! How far a change of geometry can reach.
//!
//! Whatever appears or goes is taken as a lamp that sends out, from each side, all the sky's light that could fall on it.
//! Paths from it then show how much of that enters each room, through any glass and by any bounce.

use std::collections::HashMap;

use fanlight_prepare::bounds::{Bounds, Tree};
use fanlight_prepare::region::contains;
use fanlight_rays::{Tracer, clearance_m, cosine_direction};
use fanlight_schemas::{Mesh, Room, Scene};
use fanlight_sdk::{NONE, OwnedStudy, Ray, abi};
use glam::{DVec3, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::Case;

/// Each path stands for this much changed surface, unless that would give too few or too many.
const AREA_A_PATH_M2: f32 = 0.004;
const LEAST_PATHS: f32 = 1024.0;
const MOST_PATHS: f32 = 65_536.0;
const MOST_EVENTS: usize = 12;
/// Surfaces this close are in the same place.
const SAME_PLACE_M: f32 = 0.001;
/// Too tall only solves a room again without need.
const UNSTATED_HEIGHT_M: f64 = 4.0;

/// For each room of `after`: a generous estimate of the change in the flux that enters it, over the outdoor illuminance.
/// None if too much changed for the answer to be worth finding.
pub(crate) fn disturbed_m2(before: &Case, after: &Case) -> Option<Vec<f64>> {
    let mut random = Pcg32::seed_from_u64(0);
    let mut lamps = Vec::new();
    for (old, new) in changed_meshes(&before.scene, &after.scene) {
        let triangles = |mesh: Option<&Mesh>| -> Vec<_> {
            mesh.into_iter()
                .flat_map(Mesh::corners)
                .map(|corners| corners.map(|corner| after.study.local(&corner)))
                .collect()
        };
        let same_material = old.map(Mesh::material_or_default) == new.map(Mesh::material_or_default);
        let (old, new) = (triangles(old), triangles(new));
        for (own, other) in [(&old, &new), (&new, &old)] {
            lamps.extend(differing(own, if same_material { other } else { &[] }, &mut random)?);
        }
        if lamps.len() as f32 > MOST_PATHS {
            return None;
        }
    }
    let mut disturbed_m2 = vec![0.0; after.scene.rooms.len()];
    if !lamps.is_empty() {
        follow(lamps, after, &mut random, |room, flux_m2| disturbed_m2[room] += f64::from(flux_m2));
    }
    Some(disturbed_m2)
}

/// Each mesh that light would notice a change in, as it was and as it is.
fn changed_meshes<'a>(before: &'a Scene, after: &'a Scene) -> Vec<(Option<&'a Mesh>, Option<&'a Mesh>)> {
    let mut gone: HashMap<_, _> = before.meshes.iter().map(|mesh| (&mesh.id, mesh)).collect();
    let optics = |mesh: &'a Mesh| (mesh.material_or_default(), &mesh.vertices_m, &mesh.triangles);
    let pairs = after.meshes.iter().map(|mesh| (gone.remove(&mesh.id), Some(mesh)));
    let mut changed: Vec<_> = pairs.filter(|(old, new)| old.map(optics) != new.map(optics)).collect();
    changed.extend(before.meshes.iter().filter(|mesh| gone.contains_key(&mesh.id)).map(|mesh| (Some(mesh), None)));
    changed
}

struct Path {
    ray: Ray,
    flux_m2: f32,
    /// The room that it last lit, so that bounces within one count once.
    room: Option<usize>,
}

/// Paths from both sides of the parts of `own` that `other` does not cover: a wall that was cut again around a
/// moved window has new triangles all over, but is mostly where it was.
fn differing(own: &[[[f32; 3]; 3]], other: &[[[f32; 3]; 3]], random: &mut Pcg32) -> Option<Vec<Path>> {
    let vector_area = |corners: &[[f32; 3]; 3]| {
        let [a, b, c] = corners.map(Vec3::from);
        (b - a).cross(c - a) / 2.0
    };
    let area_m2: f32 = own.iter().map(|corners| vector_area(corners).length()).sum();
    let flux_m2 = AREA_A_PATH_M2.min(area_m2 / LEAST_PATHS);
    if area_m2 > MOST_PATHS * AREA_A_PATH_M2 {
        return None;
    }
    let (mut probes, mut due_m2) = (Vec::new(), 0.0);
    for corners in own {
        let ([a, b, c], area) = (corners.map(Vec3::from), vector_area(corners));
        let Some(normal) = area.try_normalize() else { continue };
        due_m2 += area.length();
        while due_m2 > 0.0 {
            due_m2 -= flux_m2;
            let (u, v): (f32, f32) = (random.random::<f32>().sqrt(), random.random());
            let point = a + u * (b - a) + u * v * (c - b);
            probes.push(Ray { origin_m: (point - normal * SAME_PLACE_M).into(), direction: normal.into() });
        }
    }
    let hits = Tracer::from_triangles(other).cast(&probes);
    let uncovered = probes.iter().zip(hits).filter(|(_, hit)| hit.distance_m > 2.0 * SAME_PLACE_M);
    let mut paths = Vec::new();
    for (probe, _) in uncovered {
        let normal = Vec3::from(probe.direction);
        let point = Vec3::from(probe.origin_m) + normal * SAME_PLACE_M;
        // A wall sees half of the sky, and a skylight all of it.
        let flux_m2 = flux_m2 * (1.0 + normal.z.abs()) / 2.0;
        paths.extend([normal, -normal].map(|side| Path { ray: scattered(point, side, random), flux_m2, room: None }));
    }
    Some(paths)
}

fn leaving(point: Vec3, side: Vec3, direction: Vec3) -> Ray {
    let origin = point + side * clearance_m(point.abs().max_element()).max(SAME_PLACE_M);
    Ray { origin_m: origin.into(), direction: direction.into() }
}

fn scattered(point: Vec3, side: Vec3, random: &mut Pcg32) -> Ray {
    leaving(point, side, cosine_direction(side, random.random()))
}

/// Calls `enter` each time that a path brings its flux into another room.
fn follow(mut paths: Vec<Path>, case: &Case, random: &mut Pcg32, mut enter: impl FnMut(usize, f32)) {
    let (study, rooms) = (&case.study, &case.scene.rooms);
    let tracer = Tracer::new(&study.study());
    let volume = |room: &Room| {
        let floor = Bounds::of_room(room);
        floor.between_heights(
            floor.min.z,
            floor.max.z + if room.height_m > 0.0 { room.height_m } else { UNSTATED_HEIGHT_M },
        )
    };
    let boxes = Tree::new(rooms.iter().map(volume).zip(0..));
    let room_at = |point: Vec3| {
        let point = point.as_dvec3() + DVec3::from(study.origin_m);
        let holds = |room: &&usize| rooms[**room].floors.iter().any(|floor| contains(floor, point.truncate()));
        boxes.meeting(Bounds::of([point])).find(holds).copied()
    };
    for _ in 0..MOST_EVENTS {
        let hits = tracer.cast(&paths.iter().map(|path| path.ray).collect::<Vec<_>>());
        let mut hits = hits.into_iter();
        paths.retain_mut(|path| {
            let Some(hit) = hits.next().filter(|hit| hit.triangle != NONE) else { return false };
            let (origin, direction) = (Vec3::from(path.ray.origin_m), Vec3::from(path.ray.direction));
            // Rooms that share one space have no wall between them, so look all along the ray.
            let steps = (hit.distance_m / 2.0).ceil().min(8.0);
            for step in 0..steps as usize {
                let room = room_at(origin + direction * hit.distance_m * (step as f32 + 0.5) / steps);
                if let Some(entered) = room.filter(|_| room != path.room) {
                    enter(entered, path.flux_m2);
                    path.room = room;
                }
            }
            let next = carry_on(study, &tracer, hit.triangle, origin + direction * hit.distance_m, direction, random);
            next.map(|ray| path.ray = ray).is_some()
        });
    }
}

/// The ray that leaves a surface, unless the surface absorbs it.
fn carry_on(
    study: &OwnedStudy,
    tracer: &Tracer,
    triangle: u32,
    point: Vec3,
    direction: Vec3,
    random: &mut Pcg32,
) -> Option<Ray> {
    let triangle = &study.triangles[triangle as usize];
    let ([a, b, c], surface) =
        (study.study().corners(triangle).map(Vec3::from), &study.surfaces[triangle.surface as usize]);
    let normal = (b - a).cross(c - a).try_normalize()?;
    let side = -normal * normal.dot(direction).signum();
    let (straight, mirrored) = match surface.kind {
        abi::FL_OPAQUE => (0.0, surface.specular_reflectance),
        _ => {
            let split = tracer.pane(triangle.surface).split(normal.dot(direction).abs());
            (split.transmitted, split.reflected)
        }
    };
    let diffuse = surface.reflectance(side.z);
    let mut chance: f32 = random.random();
    let mut takes = |share: f32| {
        chance -= share;
        chance < 0.0
    };
    if takes(straight) {
        Some(leaving(point, -side, direction))
    } else if takes(mirrored) {
        Some(leaving(point, side, direction.reflect(side)))
    } else if takes(diffuse) {
        Some(scattered(point, side, random))
    } else {
        takes(surface.diffuse_transmittance).then(|| scattered(point, -side, random))
    }
}
