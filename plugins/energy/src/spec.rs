//! `forecast.json`: what the trainer tells the plugin.

use fanlight_sdk::schemas::Version;
use serde::{Deserialize, Serialize};

pub const FILE_NAME: &str = "forecast.json";
pub const MAX_HORIZON_H: usize = 168;

/// What a column's values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    /// What was used in the step that starts at the timestamp.
    Energy,
    /// A running total.
    Register,
    /// A rate, whose hourly mean is the hour's energy.
    Power,
    /// Something that does not add up, such as a temperature.
    State,
}

/// How to read a log. What is left out is found from the log itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Columns {
    pub time: Option<String>,
    pub timezone: Option<String>,
    pub target: Option<String>,
    pub reading: Option<Reading>,
    /// Known ahead, from a forecast or a plan.
    pub inputs: Option<Vec<String>>,
    /// Known only once measured.
    pub past_inputs: Vec<String>,
}

/// The trainer's request for features, and the answer with every column named.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    #[serde(default)]
    pub columns: Columns,
    pub horizons_h: Option<Vec<usize>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    #[serde(rename = "format_version")]
    _format_version: Version<1>,
    pub columns: Columns,
    /// The first and the last hour trained on, on the building's clock.
    pub trained_clock_s: [f64; 2],
    /// Lower forecasts are raised to this.
    pub minimum: Option<f64>,
    /// The least and the greatest value of each input in training.
    pub input_ranges: Vec<[f64; 2]>,
    /// By rising horizon, and last the baseline.
    pub models: Vec<ModelSpec>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelSpec {
    /// The baseline has none: it sees no reading, so it holds at any lead.
    pub horizon_h: Option<usize>,
    pub file: String,
    pub features: Vec<String>,
    pub errors: Errors,
    /// On the validation hours: their count, RMSE, CV(RMSE) and NMBE. A score may be undefined.
    pub validation: [Option<f64>; 4],
}

/// Readings less forecasts on validation data. Pairs are the 5th and 95th percentiles.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Errors {
    pub by_hour_of_day: [[f64; 2]; 24],
    /// Of a day's mean.
    pub day: [f64; 2],
    /// Of a day's highest hour, with the median between them.
    pub peak: [f64; 3],
    /// Half the width of the interval of a year's mean.
    pub year: f64,
}

impl Spec {
    /// A forecast, raised to the minimum.
    pub fn floor(&self, value: f64) -> f64 {
        self.minimum.map_or(value, |minimum| value.max(minimum))
    }
}

/// `24h`, or `baseline`.
pub fn label(horizon_h: Option<usize>) -> String {
    horizon_h.map_or("baseline".into(), |hours| format!("{hours}h"))
}
