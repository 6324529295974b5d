//! The sun's beam, traced from its true position in each hour.

use fanlight_sdk::{Hour, NONE, Sensor, Study, SunHit};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, mask32x16};
use glam::Vec3;

use crate::{LANES, Packet, Tracer, Vectors, eye_m, lanes_of};

/// Sixteen suns that stand near each other. Spare lanes have no direction, and so face no sensor.
#[derive(Clone, Copy, Default)]
struct Bundle {
    directions: [[f32; LANES]; 3],
    hours: [u32; LANES],
    /// One over each of `directions`.
    inverses: [[f32; LANES]; 3],
}

/// The least and greatest corners of a box.
type Corners = [Vec3; 2];

impl Bundle {
    /// The suns whose rays from a point cross a box.
    #[inline(always)]
    fn crosses<S: Simd>(&self, simd: S, from_m: Vec3, corners_m: Corners) -> mask32x16<S> {
        let (mut enter, mut leave) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, f32::MAX));
        for (axis, inverses) in self.inverses.iter().enumerate() {
            let inverses = f32x16::load_array_ref(simd, inverses);
            let (low, high) = (inverses * (corners_m[0] - from_m)[axis], inverses * (corners_m[1] - from_m)[axis]);
            (enter, leave) = (enter.max(low.min(high)), leave.min(low.max(high)));
        }
        enter.simd_le(leave)
    }
}

/// The hours in which the sun shines.
pub struct Suns {
    bundles: Vec<Bundle>,
    hour_count: usize,
}

/// One sensor's hits by hour, and what stopped the suns of the sensor before it.
pub struct Beams {
    /// The fraction and the window group.
    by_hour: Vec<(f32, u32)>,
    is_hit: Vec<u64>,
    /// By bundle.
    suspects: Vec<u32>,
    /// If narrowed: by bundle, a box that any sun which shines must cross.
    gates: Vec<Option<Corners>>,
}

impl Suns {
    pub fn new(hours: &[Hour]) -> Self {
        let shining = hours.iter().zip(0..).filter(|(hour, _)| hour.direct_normal_lux > 0.0);
        // The sun stands much the same at the same time of day, for weeks on end.
        let mut order: Vec<(u8, u32)> =
            shining.map(|(hour, index)| ((hour.hour_of_year as u32 % 24) as u8, index)).collect();
        order.sort_by_key(|(time_of_day, _)| *time_of_day);
        let bundle = |suns: &[(u8, u32)]| {
            let mut bundle = Bundle::default();
            for (lane, (_, hour)) in suns.iter().enumerate() {
                bundle.hours[lane] = *hour;
                (0..3).for_each(|axis| bundle.directions[axis][lane] = hours[*hour as usize].sun_direction[axis]);
            }
            bundle.inverses = bundle.directions.map(|axis| axis.map(|v| v.abs().max(1e-12).copysign(v).recip()));
            bundle
        };
        let bundles = order.chunk_by(|a, b| a.0 == b.0).flat_map(|suns| suns.chunks(LANES)).map(bundle).collect();
        Self { bundles, hour_count: hours.len() }
    }

    pub fn beams(&self) -> Beams {
        Beams {
            by_hour: vec![(0.0, NONE); self.hour_count],
            is_hit: vec![0; self.hour_count.div_ceil(64)],
            suspects: vec![0; self.bundles.len()],
            gates: vec![],
        }
    }

    /// Skips, until the next call, the suns that no sensor within `sensors_m` can see through any of `openings_m`.
    /// With `None`, every sun is traced again.
    pub fn narrow(&self, beams: &mut Beams, sensors_m: Corners, openings_m: Option<&[Corners]>) {
        beams.gates.clear();
        let Some(openings_m) = openings_m else { return };
        let (centre_m, half_m) = (sensors_m[0].midpoint(sensors_m[1]), (sensors_m[1] - sensors_m[0]) / 2.0);
        dispatch!(Level::new(), simd => for bundle in &self.bundles {
            let mut gate: Option<Corners> = None;
            for [low, high] in openings_m {
                if bundle.crosses(simd, centre_m, [low - half_m, high + half_m]).any_true() {
                    gate = Some(gate.map_or([*low, *high], |gate| [low.min(gate[0]), high.max(gate[1])]));
                }
            }
            beams.gates.push(gate);
        });
    }

    /// Gives `found` each of a sensor's hits in order of hour, with the first window group on its way.
    pub fn trace(
        &self,
        tracer: &Tracer,
        study: &Study,
        sensor: &Sensor,
        beams: &mut Beams,
        mut found: impl FnMut(SunHit, u32),
    ) {
        dispatch!(Level::new(), simd => self.mark(simd, tracer, study, sensor, beams));
        for (word, first) in beams.is_hit.iter_mut().zip((0..).step_by(64)) {
            while *word != 0 {
                let hour = first + word.trailing_zeros();
                let (fraction, group) = beams.by_hour[hour as usize];
                found(SunHit { hour, fraction }, group);
                *word &= *word - 1;
            }
        }
    }

    #[inline(always)]
    fn mark<S: Simd>(&self, simd: S, tracer: &Tracer, study: &Study, sensor: &Sensor, beams: &mut Beams) {
        let eye_m = eye_m(sensor);
        let origins_m = Vectors::splat(simd, eye_m);
        let (near_m, far_m) = (-Packet::leaving_near_m(&origins_m), f32x16::splat(simd, Packet::<S>::ENDLESS_M));
        for (index, (bundle, suspect)) in self.bundles.iter().zip(&mut beams.suspects).enumerate() {
            let admitted = match beams.gates.get(index) {
                None => mask32x16::splat(simd, true),
                Some(None) => continue,
                Some(Some(gate)) => bundle.crosses(simd, eye_m, *gate),
            };
            if admitted.all_false() {
                continue;
            }
            let mut packet = Packet { origins_m, directions: Vectors::load(simd, &bundle.directions), near_m, far_m };
            let cosines = packet.directions.dot(sensor.direction.into());
            packet.keep(simd, admitted & cosines.simd_gt(0.0));
            packet.keep(simd, !tracer.solid().blocked(simd, &packet, suspect));
            if packet.active().all_false() {
                continue;
            }
            let mut groups = [NONE; LANES];
            let shares = tracer.through_panes(simd, packet, |lane, surface| {
                if groups[lane] == NONE {
                    groups[lane] = study.surfaces[surface as usize].window_group;
                }
            });
            for lane in lanes_of(packet.active()) {
                let hour = bundle.hours[lane] as usize;
                beams.by_hour[hour] = (shares[lane] * cosines[lane], groups[lane]);
                beams.is_hit[hour / 64] |= 1 << (hour % 64);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrowing_to_the_only_opening_changes_no_hit() {
        // A wide roof at 3 m, with a slot between x = 1 and x = 2.
        let strip = |[a, b]: [f32; 2]| [[a, -99.0], [b, -99.0], [b, 99.0], [a, -99.0], [b, 99.0], [a, 99.0]];
        let corners = [[-99.0, 1.0], [2.0, 99.0]]
            .map(strip)
            .as_flattened()
            .iter()
            .map(|[x, y]| [*x, *y, 3.0])
            .collect::<Vec<_>>();
        let tracer = Tracer::from_triangles(corners.as_chunks().0);
        let hour = |index: u16| {
            let (day, time) = (f32::from(index / 24), f32::from(index % 24));
            let sun_direction = Vec3::new(time / 8.0 - 1.5, day / 50.0 - 1.0, 1.0).normalize().into();
            Hour { hour_of_year: index.into(), sun_direction, direct_normal_lux: 1.0, ..Hour::default() }
        };
        let suns = Suns::new(&(0..2400).map(hour).collect::<Vec<_>>());
        let hits = |openings_m: Option<&[Corners]>| {
            let (mut beams, mut hits) = (suns.beams(), vec![]);
            suns.narrow(&mut beams, [Vec3::ZERO, Vec3::new(3.0, 3.0, 0.0)], openings_m);
            for step in [0.0, 1.3, 3.0] {
                let sensor = Sensor { position_m: [step, 3.0 - step, 0.0], direction: [0.0, 0.0, 1.0], room: NONE };
                suns.trace(&tracer, &Study::default(), &sensor, &mut beams, |hit, _| hits.push(hit));
            }
            hits
        };
        assert!(hits(None).len() > 500);
        assert_eq!(hits(Some(&[[Vec3::new(0.99, -99.0, 2.99), Vec3::new(2.01, 99.0, 3.01)]])), hits(None));
        assert_eq!(hits(Some(&[])), []);
    }
}
