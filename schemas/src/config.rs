//! What the user decides about a study: the `--config` file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Version;

pub const CONFIG_VERSION: u32 = 1;

/// Whatever is left out comes from the model, then from the standard being checked, then from the defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub format_version: Version<CONFIG_VERSION>,
    /// Degrees counter-clockwise from +Y to true north.
    pub north_deg: Option<f64>,
    /// Visible transmittance of all glazing.
    pub transmittance: Option<f64>,
    pub ground_reflectance: Option<f64>,
    /// The same input and seed give the same output.
    pub seed: u64,
    pub grid: Grid,
    pub schedule: Option<Schedule>,
    pub thresholds: Thresholds,
}

/// Where sensors go. Setting any of these replaces the model's own grids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Grid {
    /// 0.5 by default.
    pub pitch_m: Option<f64>,
    /// Above the floor; 0.85 by default.
    pub height_m: Option<f64>,
    /// The band along walls that has no sensors; 0.5 by default.
    pub wall_clearance_m: Option<f64>,
}

/// The occupied hours, in standard time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Schedule {
    pub start_hour: u8,
    pub end_hour: u8,
    /// Monday to Friday only, in a year that starts on a Monday.
    pub weekdays_only: bool,
}

impl Default for Schedule {
    fn default() -> Self {
        Self { start_hour: 8, end_hour: 18, weekdays_only: false }
    }
}

impl Schedule {
    /// The occupied hours, counted from 0 at the start of 1 January.
    pub fn hours_of_year(&self) -> Vec<u16> {
        let days = (0..365u16).filter(|day| !self.weekdays_only || day % 7 < 5);
        days.flat_map(|day| (self.start_hour..self.end_hour.min(24)).map(move |hour| day * 24 + u16::from(hour)))
            .collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    /// For DA, cDA and sDA.
    pub da_lux: f64,
    pub udi_min_lux: f64,
    pub udi_max_lux: f64,
    /// The DA that a sensor needs to count in sDA.
    pub sda_percent: f64,
    /// Direct sun that counts in `sun_hours`.
    pub ase_lux: f64,
    /// A sensor counts in ASE with more sun hours than this.
    pub ase_hours: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            da_lux: 300.0,
            udi_min_lux: 100.0,
            udi_max_lux: 3000.0,
            sda_percent: 50.0,
            ase_lux: 1000.0,
            ase_hours: 250.0,
        }
    }
}
