//! A year's skies, boiled down to a few for each way that a window can face.
//!
//! The daylit hours are ranked by the light on a facade and averaged in bands. Light is linear in the sky, so tracing
//! it once gives each pixel's illuminance in every band: an estimate of its quantiles over the year.

use std::f32::consts::TAU;

use fanlight_sdk::{Coefficients, PATCH_COUNT, Study};
use fanlight_sky::{Dome, GROUND_PATCH, Row, Sky, overcast_luminances, solid_angle_sr};
use glam::{Vec2, Vec3};

pub const BANDS: usize = 11;
/// The share of the daylit hours at which each band starts. They are narrow where light changes fast with rank.
pub const BAND_EDGES: [f32; BANDS + 1] = [0.0, 0.03, 0.08, 0.15, 0.24, 0.35, 0.47, 0.59, 0.71, 0.82, 0.92, 1.0];
/// The sky that gives daylight factors in percent.
pub const OVERCAST: usize = BANDS;
/// The mean of all hours.
pub const MEAN: usize = BANDS + 1;
/// A sky whose direct light is the share of hours with sun.
pub const SUNLIT: usize = BANDS + 2;
/// This lane and the next are left for the way that the window faces.
pub const FACING: usize = BANDS + 3;

/// One amount of light under each of the skies above.
pub type Lanes = [f32; 16];

/// Upright windows take the nearest of this many bearings; skylights come after them.
const BEARINGS: usize = 8;
/// An hour with less light on the open horizontal is dark.
const DAYLIT_LUX: f32 = 200.0;
/// The weakest sun that counts, facing it.
const SUN_LUX: f32 = 3000.0;

pub struct Climate {
    pub dome: Dome,
    pub daylit_share: f32,
    /// By facade, then patch: the luminance for light that arrives with no bounce, and for all other light.
    facades: Vec<Vec<[Lanes; 2]>>,
}

impl Climate {
    pub fn new(study: &Study) -> Self {
        let sky = Sky::from_hours(study.hours, study.conditions.into());
        let is_daylit = |hour: &usize| {
            let hour = &study.hours[*hour];
            hour.diffuse_horizontal_lux + hour.direct_normal_lux * hour.sun_direction[2] >= DAYLIT_LUX
        };
        let daylit: Vec<usize> = (0..study.hours.len()).filter(is_daylit).collect();
        let bands = bands(&sky, &daylit);
        let mut sums = vec![[([[0.0; PATCH_COUNT]; 2], 0.0f32); BANDS]; BEARINGS + 1];
        let mut sun_hours = [0.0; PATCH_COUNT];
        for &hour in &daylit {
            let luminances = [sky.luminances(hour), sky.luminances_with_sun(hour)];
            for (sums, bands) in sums.iter_mut().zip(&bands) {
                let (sums, count) = &mut sums[usize::from(bands[hour])];
                sums.as_flattened_mut()
                    .iter_mut()
                    .zip(luminances.as_flattened())
                    .for_each(|(sum, value)| *sum += value);
                *count += 1.0;
            }
            if study.hours[hour].direct_normal_lux >= SUN_LUX {
                sun_hours[sky.dome().patch(study.hours[hour].sun_direction)] += 1.0;
            }
        }
        let (dome, hour_count) = (sky.dome(), study.hours.len().max(1) as f32);
        let overcast = overcast_luminances(study.conditions.ground_reflectance);
        let lanes = |sums: &[([Coefficients; 2], f32); BANDS], patch: usize| {
            let mut lanes = [[0.0; 16]; 2];
            for (kind, lanes) in lanes.iter_mut().enumerate() {
                lanes.iter_mut().zip(sums).for_each(|(lane, (sums, count))| *lane = sums[kind][patch] / count.max(1.0));
                lanes[OVERCAST] = 100.0 * overcast[patch];
                lanes[MEAN] = sums.iter().map(|(sums, _)| sums[1][patch]).sum::<f32>() / hour_count;
            }
            if patch != GROUND_PATCH {
                lanes[0][SUNLIT] = sun_hours[patch] / (hour_count * solid_angle_sr(patch) * dome.direction(patch)[2]);
            }
            lanes
        };
        let facades = sums.iter().map(|sums| (0..PATCH_COUNT).map(|patch| lanes(sums, patch)).collect()).collect();
        Self { dome, daylit_share: daylit.len() as f32 / hour_count, facades }
    }

    /// The patches' luminances for a window that faces this way.
    pub fn facade(&self, outward: Vec3) -> &[[Lanes; 2]] {
        let bearing = (outward.truncate().to_angle() / TAU * BEARINGS as f32).round().rem_euclid(BEARINGS as f32);
        &self.facades[if outward.z.abs() > 0.7 { BEARINGS } else { bearing as usize % BEARINGS }]
    }
}

/// For each facade, the band of each daylit hour.
fn bands(sky: &Sky, daylit: &[usize]) -> Vec<Vec<u8>> {
    let upright = (0..BEARINGS).map(|index| Vec2::from_angle(TAU * index as f32 / BEARINGS as f32).extend(0.0));
    let seen_by = |normal: Vec3| -> Coefficients {
        std::array::from_fn(|patch| match patch {
            GROUND_PATCH => TAU / 4.0 * (1.0 - normal.z),
            _ => normal.dot(sky.dome().direction(patch).into()).max(0.0) * solid_angle_sr(patch),
        })
    };
    let facades: Vec<_> = upright.chain([Vec3::Z]).map(seen_by).collect();
    let rows: Vec<_> = facades.iter().map(|reflected| Row { direct: &[0.0; PATCH_COUNT], reflected }).collect();
    let hour_count = sky.hours().len();
    let mut lux = vec![0.0; rows.len() * hour_count];
    if hour_count > 0 {
        sky.illuminate(&rows, &mut lux);
    }
    let of_facade = |facade: usize| {
        // Positive floats sort as their bits do.
        let key = |hour: &usize| u64::from(lux[facade * hour_count + hour].to_bits()) << 32 | *hour as u64;
        let mut ranked: Vec<u64> = daylit.iter().map(key).collect();
        ranked.sort_unstable();
        let mut bands = vec![0; hour_count];
        for (band, edges) in (0..).zip(BAND_EDGES.windows(2)) {
            let [from, to] = [edges[0], edges[1]].map(|edge| (edge * ranked.len() as f32).round() as usize);
            ranked[from..to].iter().for_each(|key| bands[*key as u32 as usize] = band);
        }
        bands
    };
    (0..rows.len()).map(of_facade).collect()
}
