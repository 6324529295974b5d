//! Results as people read them: CSV, JSON, plans, charts and one offline HTML page.
//!
//! This crate computes no daylight and knows no standard. It draws what it is given.

mod chart;
mod data;
pub mod folder;
pub mod html;
mod listing;
mod number;
mod plan;
mod scale;
mod summary;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use fanlight_schemas::{Analysis, Scene};

pub use chart::day_by_hour;
pub use data::json;
use data::{rooms_csv, sensors_csv};
pub use fanlight_prepare::names::room_label;
pub use html::material_listing;
pub use listing::{Cell, Listing, Tone, printable, push_csv_text};
pub use number::{grouped, push_number};
pub use plan::{Plans, is_uncertainty, sensor_quads};
pub use scale::{Metric, Scale, round_step};
pub use summary::{building_mean, room_listing, room_metrics, room_table};

pub const REPORT_FILE: &str = "report.html";
pub const RESULT_FILE: &str = "result.json";

/// Writes `sensors.csv`, `rooms.csv`, `result.json`, `report.html` and `extra_files` into `dir`, all or none.
///
/// An extra file named `report.html` takes the place of the usual report. See [`folder`] for what becomes of
/// the files that are there already.
pub fn write(dir: &Path, scene: &Scene, analysis: &Analysis, extra_files: &BTreeMap<String, Vec<u8>>) -> Result<()> {
    let report = || (!extra_files.contains_key(REPORT_FILE)).then(|| summary::report(scene, analysis));
    let (result, (sensors, report)) = rayon::join(|| json(analysis), || rayon::join(|| sensors_csv(analysis), report));
    let (result, rooms) = (result?, rooms_csv(analysis));
    let mut files = BTreeMap::from([("sensors.csv", sensors.as_bytes()), ("rooms.csv", rooms.as_bytes())]);
    files.insert(RESULT_FILE, &result);
    files.extend(report.as_ref().map(|report| (REPORT_FILE, report.as_bytes())));
    files.extend(extra_files.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())));
    folder::replace(dir, &files, &["sensors.csv", "rooms.csv", RESULT_FILE, REPORT_FILE])
}
