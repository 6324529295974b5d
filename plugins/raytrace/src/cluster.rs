//! Which sensors share their reflected light.

use fanlight_rays::{LANES, Packet, Tracer, Vectors, eye_m};
use fanlight_sdk::{Host, Result, Sensor, Study};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use glam::Vec3;

/// More sensors gain little from sharing, and leave threads idle.
const MAX_SENSORS: usize = 384;
const MAX_EXTENT_M: f32 = 30.0;

/// Sets of sensors, each in one room and mostly in sight of each other, so that no light is shared through a wall.
pub fn clusters(tracer: &Tracer, study: &Study, host: &dyn Host) -> Result<Vec<Vec<u32>>> {
    let room_of = |index: &u32| study.sensors[*index as usize].room;
    let mut order: Vec<u32> = (0..study.sensors.len() as u32).collect();
    order.sort_by_key(room_of);
    let mut parts = vec![];
    for room in order.chunk_by_mut(|a, b| room_of(a) == room_of(b)) {
        halve(study.sensors, room, &mut parts);
    }
    let found = host.parallel_map(parts.len(), |part| Ok(by_sight(tracer, study.sensors, parts[part].to_vec())))?;
    Ok(found.into_iter().flatten().collect())
}

fn halve<'a>(sensors: &[Sensor], indices: &'a mut [u32], parts: &mut Vec<&'a [u32]>) {
    let position = |index: &u32| Vec3::from(sensors[*index as usize].position_m);
    let (low, high) =
        indices.iter().map(position).fold((Vec3::MAX, Vec3::MIN), |(low, high), p| (low.min(p), high.max(p)));
    if indices.len() <= MAX_SENSORS && (high - low).max_element() <= MAX_EXTENT_M {
        return parts.push(indices);
    }
    // Storeys part first: sensors above each other are seldom in one space.
    let axis = ((high - low) * Vec3::new(1.0, 1.0, 8.0)).max_position();
    let middle = (low[axis] + high[axis]) / 2.0;
    indices.sort_by_key(|index| position(index)[axis] > middle);
    let count = indices.partition_point(|index| position(index)[axis] <= middle);
    let (near, far) = indices.split_at_mut(if count == indices.len() { count / 2 } else { count });
    halve(sensors, near, parts);
    halve(sensors, far, parts);
}

/// Each sensor looks at the same 16. Those that see much the same of them belong together.
fn by_sight(tracer: &Tracer, sensors: &[Sensor], mut left: Vec<u32>) -> Vec<Vec<u32>> {
    let eye = |index: u32| eye_m(&sensors[index as usize]);
    let mut clusters = vec![];
    while !left.is_empty() {
        // Steps of the golden ratio, which cannot fall in with a grid's rows.
        let marks: [usize; LANES] =
            std::array::from_fn(|mark| ((mark as f32 * 0.618_034).fract() * left.len() as f32) as usize);
        let marks_m = [0, 1, 2].map(|axis| marks.map(|mark| eye(left[mark])[axis]));
        let sight = |index: &u32| dispatch!(Level::new(), simd => in_sight(simd, tracer, eye(*index), &marks_m));
        let sights: Vec<u32> = left.iter().map(sight).collect();
        let widest = sights.iter().copied().max_by_key(|sight| sight.count_ones()).unwrap_or(0);
        let mut belongs = sights.iter().map(|sight| 3 * (sight & widest).count_ones() >= widest.count_ones());
        clusters.push(left.extract_if(.., |_| belongs.next().unwrap_or(true)).collect());
    }
    clusters
}

/// A bit for each mark with nothing, not even glass, between it and the eye.
#[inline(always)]
fn in_sight<S: Simd>(simd: S, tracer: &Tracer, eye_m: Vec3, marks_m: &[[f32; LANES]; 3]) -> u32 {
    let origins_m = Vectors::splat(simd, eye_m);
    let offsets = Vectors::load(simd, marks_m).moved(&origins_m, f32x16::splat(simd, -1.0));
    let far_m = offsets.dot_each(&offsets).sqrt();
    let directions = offsets.scaled(far_m.max(1e-9).recip());
    let packet = Packet { origins_m, directions, near_m: f32x16::splat(simd, 0.0), far_m };
    let hidden = tracer.solid().blocked(simd, &packet, &mut 0) | tracer.clear().blocked(simd, &packet, &mut 0);
    (!hidden).to_bitmask() as u32
}
