//! From a room's sensors to the room.

use std::collections::BTreeMap;

use fanlight_sdk::schemas::{Sensor, Thresholds};

/// The share of a room that each of its sensors stands for, as its index in `sensors` and a weight; they sum to 1.
///
/// Buried sensors are left out. Unless every other one has an area, they weigh the same.
pub fn area_weights(sensors: &[Sensor], of_room: impl IntoIterator<Item = usize>) -> Vec<(usize, f64)> {
    let counted = of_room.into_iter().filter(|index| !sensors[*index].buried);
    let mut weights: Vec<_> = counted.map(|index| (index, sensors[index].area_m2)).collect();
    if weights.iter().any(|(_, area_m2)| *area_m2 <= 0.0) {
        weights.iter_mut().for_each(|(_, weight)| *weight = 1.0);
    }
    let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
    weights.iter_mut().for_each(|(_, weight)| *weight /= total);
    weights
}

/// Each column's mean under [`area_weights`], with `sda` if there is a `da` and `ase` if there are `sun_hours`.
///
/// A column has a value for every sensor of the study. One with NaN at any of this room's is left out.
pub fn summarise_room<'a>(
    columns: impl IntoIterator<Item = (&'a str, &'a [f64])>,
    weights: &[(usize, f64)],
    thresholds: &Thresholds,
) -> BTreeMap<String, f64> {
    let mut summary = BTreeMap::new();
    for (name, values) in columns {
        let mean: f64 = weights.iter().map(|(index, weight)| values[*index] * weight).sum();
        if weights.is_empty() || mean.is_nan() {
            continue;
        }
        let percent = |counts: &dyn Fn(f64) -> bool| {
            let share = weights.iter().filter(|(index, _)| counts(values[*index])).fold(0.0, |sum, (_, w)| sum + w);
            // Weights such as 1/20 do not add up exactly, and a room at 55% must not read 54.999...
            (share * 1e11).round() / 1e9
        };
        summary.insert(name.to_owned(), mean);
        match name {
            "da" => summary.insert("sda".into(), percent(&|da| da >= thresholds.sda_percent)),
            "sun_hours" => summary.insert("ase".into(), percent(&|hours| hours > thresholds.ase_hours)),
            _ => None,
        };
    }
    summary
}
