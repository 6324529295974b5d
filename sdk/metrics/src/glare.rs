//! Discomfort glare at an eye, which is a sensor that faces the way it looks.

use fanlight_sdk::{Light, PATCH_COUNT};
use fanlight_sky::{GROUND_PATCH, SUN_SOLID_ANGLE_SR, Sky, solid_angle_sr};

use crate::hourly::{hourly_lux, ungrouped};

/// Sky that looks brighter than this is a source of glare, as in Radiance's `evalglare`.
const SOURCE_THRESHOLD_CD_M2: f32 = 2000.0;

#[derive(Clone, Copy, Debug)]
pub struct GlareSource {
    pub luminance_cd_m2: f32,
    pub solid_angle_sr: f32,
    /// Of its angle from the line of sight.
    pub cosine: f32,
    /// See [`position_index`].
    pub position_index: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Glare {
    /// At the eye.
    pub vertical_lux: f32,
    /// Daylight glare probability, 0 to 1, with Wienold's correction for dim light.
    pub dgp: f32,
    /// The CIE glare index; 0 with no source.
    pub cgi: f32,
}

impl Glare {
    pub fn new(vertical_lux: f32, sources: impl IntoIterator<Item = GlareSource>) -> Self {
        if vertical_lux <= 0.0 {
            return Self::default();
        }
        let (mut strength, mut source_lux) = (0.0, 0.0);
        for source in sources {
            let lux = f64::from(source.luminance_cd_m2 * source.solid_angle_sr);
            strength += lux * f64::from(source.luminance_cd_m2 / source.position_index.powi(2));
            source_lux += lux * f64::from(source.cosine);
        }
        let lux = f64::from(vertical_lux);
        let dgp = 5.87e-5 * lux + 0.0918 * (1.0 + strength / lux.powf(1.87)).log10() + 0.16;
        let dimness = 1.0 / (1.0 + (4.0 - 0.024 * lux).exp());
        let cgi = 8.0 * (2.0 * (1.0 + source_lux / 500.0) * strength / lux).log10();
        Self { vertical_lux, dgp: (dgp * dimness).min(1.0) as f32, cgi: cgi.max(0.0) as f32 }
    }
}

/// DGPs, from the light at the eye alone. It does not hold with the sun in view.
pub fn simplified_dgp(vertical_lux: f32) -> f32 {
    (6.22e-5 * vertical_lux + 0.184).min(1.0)
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// How much less a source disturbs for lying off the line of sight, from 1 to 16: Guth's index above that line and
/// Iwata's below it. Both arguments are unit vectors, and the head is upright.
pub fn position_index(view: [f32; 3], source: [f32; 3]) -> f32 {
    let cosine = dot(view, source).clamp(0.0, 1.0);
    let (off_deg, sine) = (cosine.acos().to_degrees(), (1.0 - cosine * cosine).sqrt());
    // The cosine of the angle around the line of sight, from straight up.
    let upward = ((source[2] - view[2] * cosine) / (sine * (1.0 - view[2] * view[2]).max(0.0).sqrt()).max(1e-6))
        .clamp(-1.0, 1.0);
    let logarithm = if upward >= 0.0 {
        let around_deg = upward.acos().to_degrees();
        (35.2 - 0.31889 * around_deg - 1.22 * (-2.0 * around_deg / 9.0).exp()) * off_deg / 1e3
            + (21.0 + 0.26667 * around_deg - 0.002_963 * around_deg.powi(2)) * off_deg.powi(2) / 1e5
    } else {
        let below_deg = (sine * (1.0 + 0.3225 * upward * upward).sqrt()).atan2(cosine).to_degrees();
        6.49e-3 * below_deg + 21e-5 * below_deg.powi(2)
    };
    logarithm.exp().min(16.0)
}

/// Glare in each of the sky's hours, for each of `light.sensors`; `view_of` gives a sensor's direction from its index.
///
/// The sources are the sun and bright sky in direct view. Reflected light counts in the illuminance at the eye only.
pub fn hourly_glare(sky: &Sky, light: &Light, view_of: impl Fn(u32) -> [f32; 3], mut visit: impl FnMut(u32, &[Glare])) {
    let (light, dome, hours) = (ungrouped(light), sky.dome(), sky.hours());
    let luminances: Vec<_> = (0..hours.len()).map(|hour| sky.luminances(hour)).collect();
    let mut lux = vec![0.0; hours.len()];
    for (row, sensor) in light.sensors.iter().enumerate() {
        let view = view_of(*sensor);
        // A source that would give the eye `lux`, with its light spread over a solid angle.
        let source = |direction: [f32; 3], solid_angle_sr: f32, lux: f32| {
            let cosine = dot(view, direction).max(0.1);
            let luminance_cd_m2 = lux / (cosine * solid_angle_sr);
            GlareSource { luminance_cd_m2, solid_angle_sr, cosine, position_index: position_index(view, direction) }
        };
        let seen = (0..PATCH_COUNT).filter(|patch| *patch != GROUND_PATCH && light.direct[row][*patch] > 0.0);
        let patches: Vec<_> = seen
            .map(|patch| (patch, source(dome.direction(patch), solid_angle_sr(patch), light.direct[row][patch])))
            .collect();
        hourly_lux(sky, &light, row..row + 1, &mut lux);
        let mut suns = light.sun_of(row).iter().peekable();
        let of_hour = |(index, hour): (usize, &fanlight_sdk::Hour)| {
            let sun = suns.next_if(|hit| hit.hour as usize == index);
            let sun =
                sun.map(|hit| source(hour.sun_direction, SUN_SOLID_ANGLE_SR, hit.fraction * hour.direct_normal_lux));
            let sky = patches.iter().map(|(patch, unit)| GlareSource {
                luminance_cd_m2: unit.luminance_cd_m2 * luminances[index][*patch],
                ..*unit
            });
            Glare::new(lux[index], sky.filter(|source| source.luminance_cd_m2 > SOURCE_THRESHOLD_CD_M2).chain(sun))
        };
        visit(*sensor, &hours.iter().enumerate().map(of_hour).collect::<Vec<_>>());
    }
}
