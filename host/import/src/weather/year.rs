//! Gathers records of any step and order into the hours of one 365-day year.

use anyhow::{Result, ensure};
use fanlight_schemas::{HOURS_IN_YEAR, Site, Weather};

/// Gaps in a gauge's record are filled if they come to no more than 1% of the year.
const MAX_FILLED_HOURS: usize = HOURS_IN_YEAR / 100;
/// Any sky's luminous efficacy lies well within this, in lm/W.
const EFFICACY: std::ops::Range<f32> = 60.0..250.0;

/// The day's number from 0, or `None` for 29 February.
pub fn day_of_year(month: f64, day: f64) -> Result<Option<usize>> {
    let (m, d) = (month as usize, day as usize);
    if (m, d) == (2, 29) {
        return Ok(None);
    }
    let is_date = (m as f64, d as f64) == (month, day) && (1..=12).contains(&m);
    let found = fanlight_schemas::day_of_year(m, d).filter(|_| is_date);
    ensure!(found.is_some(), "month {month}, day {day} is not a date");
    Ok(found)
}

/// What a record says. A value that the file marks as missing is NaN.
#[derive(Clone, Copy, Default)]
pub struct Light {
    pub direct_w_m2: f32,
    pub diffuse_w_m2: f32,
    pub diffuse_lux: f32,
}

pub struct Year {
    /// For each hour, the records' weighted sum and their weight.
    hours: Vec<(Light, f32)>,
}

impl Year {
    pub fn new() -> Self {
        Self { hours: vec![Default::default(); HOURS_IN_YEAR] }
    }

    pub fn add(&mut self, hour: usize, light: Light, weight: f32) {
        let (sum, total) = &mut self.hours[hour];
        sum.direct_w_m2 += light.direct_w_m2 * weight;
        sum.diffuse_w_m2 += light.diffuse_w_m2 * weight;
        sum.diffuse_lux += light.diffuse_lux * weight;
        *total += weight;
    }

    pub fn weight(&self, hour: usize) -> f32 {
        self.hours[hour].1
    }

    pub fn finish(self, site: Site) -> Weather {
        let mean = |value: fn(&Light) -> f32| -> Vec<f32> {
            self.hours.iter().map(|(sum, weight)| if *weight > 0.0 { value(sum) / weight } else { 0.0 }).collect()
        };
        let (mut direct, mut diffuse) = (mean(|light| light.direct_w_m2), mean(|light| light.diffuse_w_m2));
        let is_gap = |hour: &usize| direct[*hour].is_nan() || diffuse[*hour].is_nan();
        let gaps: Vec<usize> = (0..HOURS_IN_YEAR).filter(is_gap).collect();
        let mut missing: Vec<usize> = (0..HOURS_IN_YEAR).filter(|hour| self.weight(*hour) < 0.4).collect();
        let mut warnings = Vec::new();
        if gaps.len() > MAX_FILLED_HOURS {
            missing.extend(&gaps);
            missing.sort_unstable();
            missing.dedup();
        } else if !gaps.is_empty() {
            for series in [&mut direct, &mut diffuse] {
                gaps.iter().for_each(|hour| series[*hour] = nearest_day(series, *hour));
            }
            warnings
                .push(format!("the weather lacks irradiance in {} hours, which took the nearest day's", gaps.len()));
        }
        let mut lux = mean(|light| light.diffuse_lux);
        for hour in &missing {
            (direct[*hour], diffuse[*hour], lux[*hour]) = (0.0, 0.0, 0.0);
        }
        if missing.is_empty() {
            warnings.extend(clock_warning(&site, [&direct, &diffuse]));
        }
        Weather {
            site,
            diffuse_horizontal_lux: believable_lux(lux, &diffuse, &mut warnings),
            direct_normal_w_m2: direct,
            diffuse_horizontal_w_m2: diffuse,
            missing_hours: missing.into_iter().map(|hour| hour as u16).collect(),
            warnings,
            ..Default::default()
        }
    }
}

/// Over a year, light is centred on mean solar noon. Morning mist or afternoon cloud moves the direct and the diffuse
/// part in opposite directions, or only one of them; a wrong clock moves both.
fn clock_warning(site: &Site, irradiance: [&[f32]; 2]) -> Option<String> {
    let noon_h = (12.0 + site.utc_offset_h - site.longitude_deg / 15.0).rem_euclid(24.0) as f32;
    let [direct_h, diffuse_h] = irradiance.map(|series| {
        let mut by_hour = [0.0; 24];
        series.chunks(24).for_each(|day| by_hour.iter_mut().zip(day).for_each(|(sum, value)| *sum += value));
        let moment: f32 = (0u8..).zip(by_hour).map(|(hour, sum)| (f32::from(hour) + 0.5 - noon_h) * sum).sum();
        moment / by_hour.iter().sum::<f32>()
    });
    (direct_h * diffuse_h > 0.0 && direct_h.abs().min(diffuse_h.abs()) > 0.35).then(|| {
        format!(
            "the weather's daylight comes about {:.0} minutes {} than the sun at its longitude and time zone \
             (UTC{:+}): check both in its header",
            diffuse_h.abs() * 60.0,
            if diffuse_h < 0.0 { "earlier" } else { "later" },
            site.utc_offset_h
        )
    })
}

/// The value at this hour, or else at the same time of the nearest day that has one.
fn nearest_day(series: &[f32], hour: usize) -> f32 {
    let around = (0..183).flat_map(|days| [hour + HOURS_IN_YEAR - 24 * days, hour + 24 * days]);
    around.map(|hour| series[hour % HOURS_IN_YEAR]).find(|value| !value.is_nan()).unwrap_or(0.0)
}

/// The illuminance column, unless it is absent or disagrees with the irradiance beside it.
fn believable_lux(mut lux: Vec<f32>, diffuse_w_m2: &[f32], warnings: &mut Vec<String>) -> Option<Vec<f32>> {
    if !lux.iter().any(|lux| *lux > 0.0) {
        return None;
    }
    let is_wrong = |lux: f32, w_m2: f32| lux.is_nan() || (w_m2 > 20.0 && !EFFICACY.contains(&(lux / w_m2)));
    let pairs = || lux.iter().zip(diffuse_w_m2).filter(|(_, w_m2)| **w_m2 > 0.0);
    let wrong = pairs().filter(|(lux, w_m2)| is_wrong(**lux, **w_m2)).count();
    if wrong * 100 > pairs().count() {
        warnings.push(format!(
            "the weather's illuminance disagrees with its irradiance in {wrong} hours, so only the irradiance is used"
        ));
        return None;
    }
    const TYPICAL_LM_PER_W: f32 = 120.0;
    let stray = lux.iter_mut().zip(diffuse_w_m2).filter(|(lux, w_m2)| is_wrong(**lux, **w_m2));
    stray.for_each(|(lux, w_m2)| *lux = TYPICAL_LM_PER_W * w_m2);
    Some(lux)
}
