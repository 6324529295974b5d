//! The sun's beam, traced from its true position in each hour.

use fanlight_sdk::{Hour, NONE, Sensor, Study, SunHit};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use crate::{LANES, Packet, Tracer, Vectors, eye_m, lanes_of};

/// Sixteen suns that stand near each other. Spare lanes have no direction, and so face no sensor.
#[derive(Clone, Copy, Default)]
struct Bundle {
    directions: [[f32; LANES]; 3],
    hours: [u32; LANES],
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
        }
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
        let origins_m = Vectors::splat(simd, eye_m(sensor));
        let (near_m, far_m) = (-Packet::leaving_near_m(&origins_m), f32x16::splat(simd, Packet::<S>::ENDLESS_M));
        for (bundle, suspect) in self.bundles.iter().zip(&mut beams.suspects) {
            let mut packet = Packet { origins_m, directions: Vectors::load(simd, &bundle.directions), near_m, far_m };
            let cosines = packet.directions.dot(sensor.direction.into());
            packet.keep(simd, cosines.simd_gt(0.0));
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
