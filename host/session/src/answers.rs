//! What plugins have said of each sensor so far.

use std::collections::BTreeMap;

use fanlight_metrics::{Measured, Metrics};
use fanlight_schemas::{PluginRecord, Table, Values};

use crate::glare::GLARE;

/// In `answered_by`, a sensor that awaits its answer.
const NOBODY: u8 = u8::MAX;

/// What follows a metric's name in that of its standard error.
pub(crate) const ERROR_SUFFIX: &str = "_error";

#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub name: String,
    pub unit: String,
    /// By sensor; NaN where the plugin that answered gave none.
    pub values: Vec<f64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Answers {
    pub plugins: Vec<PluginRecord>,
    /// By sensor, an index into `plugins`.
    pub answered_by: Vec<u8>,
    pub series: Vec<Series>,
    /// Why a room, by id, went to the reference plugin or should have.
    pub declined: BTreeMap<String, String>,
    pub warnings: Vec<String>,
    pub tables: BTreeMap<String, Table>,
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Answers {
    pub fn new(sensor_count: usize, first_plugin: PluginRecord) -> Self {
        Self { plugins: vec![first_plugin], answered_by: vec![NOBODY; sensor_count], ..Self::default() }
    }

    pub fn plugin_index(&mut self, plugin: &PluginRecord) -> u8 {
        let index = self.plugins.iter().position(|known| known == plugin).unwrap_or_else(|| {
            self.plugins.push(plugin.clone());
            self.plugins.len() - 1
        });
        index as u8
    }

    pub fn unanswered(&self) -> Vec<usize> {
        (0..self.answered_by.len()).filter(|sensor| self.answered_by[*sensor] == NOBODY).collect()
    }

    pub fn values(&self, name: &str) -> Option<&[f64]> {
        self.series.iter().find(|series| series.name == name).map(|series| series.values.as_slice())
    }

    pub fn values_mut(&mut self, name: &str, unit: &str) -> &mut [f64] {
        let index = self.series.iter().position(|series| series.name == name).unwrap_or_else(|| {
            self.series.push(Series {
                name: name.into(),
                unit: unit.into(),
                values: vec![f64::NAN; self.answered_by.len()],
            });
            self.series.len() - 1
        });
        &mut self.series[index].values
    }

    pub fn forget(&mut self, sensor: usize) {
        self.answered_by[sensor] = NOBODY;
        self.series.iter_mut().for_each(|series| series.values[sensor] = f64::NAN);
    }

    /// Without weather, only the daylight factor is taken.
    pub fn put_measured(&mut self, plugin: u8, sensors: &[usize], measured: &[Measured], has_weather: bool) {
        let columns = Metrics::COLUMNS.into_iter().enumerate().take(if has_weather { usize::MAX } else { 1 });
        let has_estimates = self.plugins.iter().any(|plugin| !plugin.physical);
        for (index, (name, unit)) in columns {
            let mut put = |name: &str, pick: fn(&Measured) -> Metrics| {
                let values = self.values_mut(name, unit);
                for (sensor, measured) in sensors.iter().zip(measured) {
                    values[*sensor] = pick(measured).to_array()[index].into();
                }
            };
            put(name, |measured| measured.value);
            // The sun's beam is not sampled, but each metric of an estimate has an interval, even one of no width.
            if name != "sun_hours" || has_estimates {
                put(&format!("{name}{ERROR_SUFFIX}"), |measured| measured.standard_error);
            }
        }
        sensors.iter().for_each(|sensor| self.answered_by[*sensor] = plugin);
    }

    /// Each is a sensor, its glare and the standard error of that.
    pub fn put_glare(&mut self, glare: &[(usize, [f32; 2])]) {
        for (index, suffix) in ["", ERROR_SUFFIX].into_iter().enumerate().filter(|_| !glare.is_empty()) {
            let values = self.values_mut(&format!("{GLARE}{suffix}"), "%");
            glare.iter().for_each(|(sensor, measured)| values[*sensor] = measured[index].into());
        }
    }

    /// Finished metrics, with a row for each of `sensors`.
    pub fn put_table(&mut self, plugin: u8, sensors: &[usize], table: &Table) {
        for column in &table.columns {
            if let Values::Numbers(numbers) = &column.values {
                let values = self.values_mut(&column.name, &column.unit);
                sensors.iter().zip(numbers).for_each(|(sensor, number)| values[*sensor] = *number);
            }
        }
        sensors.iter().for_each(|sensor| self.answered_by[*sensor] = plugin);
    }
}
