//! The inputs that a table's first column of times gives, by the clock as written.

use fanlight_readings::{DAY_S, HOUR_S, civil};
use fanlight_sdk::{Table, Values};

pub const NAMES: [&str; 3] = ["hour_of_day", "day_of_week", "day_of_year"];

/// `None` for any other name, or a table without times.
pub fn input(table: &Table, name: &str) -> Option<Vec<f64>> {
    let parts: [fn(f64) -> Option<f64>; 3] = [
        |clock_s| Some(clock_s.rem_euclid(DAY_S) / HOUR_S),
        |clock_s| Some(civil(clock_s)?.weekday().to_monday_zero_offset().into()),
        |clock_s| Some(civil(clock_s)?.day_of_year().into()),
    ];
    let part = parts[NAMES.iter().position(|known| *known == name)?];
    table.columns.iter().find_map(|column| match &column.values {
        Values::Times { clock_s, .. } => Some(clock_s.iter().map(|at| part(*at).unwrap_or(f64::NAN)).collect()),
        _ => None,
    })
}
