//! Illuminance hour by hour, a few sensors at a time.

use std::ops::Range;

use fanlight_sdk::{Coefficients, Light, SunHit};
use fanlight_sky::{Row, Sky};

/// Rows whose hours are held at once: enough to repay reading the sky, and few enough to stay in cache.
const BATCH_ROWS: usize = 24;

/// CIE S 026 defines the melanopic daylight efficacy ratio of standard daylight, D65, as 1.
const DAYLIGHT_EFFICACY_RATIO: f32 = 1.0;

/// An estimate: it takes all light as standard daylight, which tinted glass and coloured finishes make untrue.
pub fn melanopic_edi_lux(photopic_lux: f32) -> f32 {
    photopic_lux * DAYLIGHT_EFFICACY_RATIO
}

/// Adds the sun's beam to `lux`, which has a value for each of the sky's hours.
pub fn add_sun_lux(sky: &Sky, hits: &[SunHit], lux: &mut [f32]) {
    let hours = sky.hours();
    for hit in hits {
        lux[hit.hour as usize] += hit.fraction * hours[hit.hour as usize].direct_normal_lux;
    }
}

/// Writes all the light of some rows in each of the sky's hours, row after row. Many rows at once are faster than one.
///
/// Panics unless `lux` has a value for each row and hour.
pub fn hourly_lux(sky: &Sky, light: &Light, rows: Range<usize>, lux: &mut [f32]) {
    let row = |row| Row { direct: &light.direct[row], reflected: &light.reflected[row] };
    sky.illuminate(&rows.clone().map(row).collect::<Vec<_>>(), lux);
    for (row, lux) in rows.zip(lux.chunks_exact_mut(sky.hours().len().max(1))) {
        add_sun_lux(sky, light.sun_of(row), lux);
    }
}

/// Calls `visit` with each row's index and all its light in each of the sky's hours.
pub fn for_each_row(sky: &Sky, light: &Light, mut visit: impl FnMut(usize, &[f32])) {
    let (hour_count, row_count) = (sky.hours().len(), light.direct.len());
    let mut lux = vec![0.0; BATCH_ROWS.min(row_count) * hour_count];
    for first in (0..row_count).step_by(BATCH_ROWS) {
        let rows = first..row_count.min(first + BATCH_ROWS);
        hourly_lux(sky, light, rows.clone(), &mut lux[..rows.len() * hour_count]);
        rows.for_each(|row| visit(row, &lux[(row - first) * hour_count..][..hour_count]));
    }
}

/// Calls `visit` with each sensor's position in `light.sensors` and its light in each hour, through all window groups.
pub fn for_each_sensor(sky: &Sky, light: &Light, visit: impl FnMut(usize, &[f32])) {
    for_each_row(sky, &ungrouped(light), visit);
}

/// The same light with one row for each sensor.
pub(crate) fn ungrouped(light: &Light) -> std::borrow::Cow<'_, Light> {
    if light.groups.len() == 1 {
        return std::borrow::Cow::Borrowed(light);
    }
    let mut whole = Light::default();
    for (position, (sensor, error)) in light.sensors.iter().zip(&light.relative_errors).enumerate() {
        let rows = light.rows(position);
        let sum = |by_row: &[Coefficients]| -> Coefficients {
            std::array::from_fn(|patch| by_row[rows.clone()].iter().map(|row| row[patch]).sum())
        };
        let mut sun: Vec<SunHit> = rows.clone().flat_map(|row| light.sun_of(row)).copied().collect();
        sun.sort_by_key(|hit| hit.hour);
        sun.dedup_by(|next, kept| {
            let same = next.hour == kept.hour;
            kept.fraction += if same { next.fraction } else { 0.0 };
            same
        });
        whole.push_sensor(*sensor, *error);
        whole.push_row(&sum(&light.direct), &sum(&light.reflected), &sun);
    }
    std::borrow::Cow::Owned(whole)
}
