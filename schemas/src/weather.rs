//! A year of sun and sky at one place.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Version;

pub const WEATHER_VERSION: u32 = 1;
/// Every year has 365 days: 29 February is left out.
pub const HOURS_IN_YEAR: usize = 8760;
pub const DAYS_IN_MONTH: [usize; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Site {
    pub name: String,
    /// North is positive.
    pub latitude_deg: f64,
    /// East is positive.
    pub longitude_deg: f64,
    /// Standard time less UTC.
    pub utc_offset_h: f64,
    pub elevation_m: f64,
}

/// Hourly means in standard time. Each series has 8760 values; the first is 1 January, 00:00 to 01:00.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Weather {
    pub format_version: Version<WEATHER_VERSION>,
    pub site: Site,
    pub direct_normal_w_m2: Vec<f32>,
    pub diffuse_horizontal_w_m2: Vec<f32>,
    /// The file's own diffuse illuminance, where it is believable. Skies are made from irradiance.
    #[serde(default)]
    pub diffuse_horizontal_lux: Option<Vec<f32>>,
    /// The hours that a partial year lacks, whose values are 0. Annual metrics refuse such a year.
    #[serde(default)]
    pub missing_hours: Vec<u16>,
    #[serde(default)]
    pub warnings: Vec<String>,
}
