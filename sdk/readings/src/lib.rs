//! For plugins that take logs: which column is meant, and which instant a timestamp is.

mod clock;
mod columns;

pub use clock::{Clock, DAY_S, HOUR_S, Instant, civil};
pub use columns::{Times, dates, is_named, list, numbers, times};

/// Rounds, so that an answer shows no more digits than it has.
pub fn round(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale).round() / scale
}
