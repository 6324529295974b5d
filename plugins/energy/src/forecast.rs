//! Runs a trained folder's models over a log.

use std::path::Path;

use anyhow::Context;
use fanlight_onnx::Model;
use fanlight_sdk::{Host, Result, ensure};

use crate::features::Features;
use crate::log::Log;
use crate::spec::{Errors, FILE_NAME, MAX_HORIZON_H, ModelSpec, Spec};
use crate::stats::mean;

const HOURS_A_JOB: usize = 2048;
/// Intervals follow the errors of this many hours up to a forecast's origin.
const RECENT_H: usize = 168;

pub struct Trained {
    pub spec: Spec,
    models: Vec<Model>,
}

/// One hour's forecast, with its 90% interval.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    pub lower: f64,
    pub upper: f64,
    /// The model that answered.
    pub model: usize,
    /// How many times wider than on validation data: where recent errors are larger, or the latest reading is older.
    pub widening: f64,
}

/// For each model, an estimate for each hour of the log.
pub struct Forecasts<'a> {
    pub spec: &'a Spec,
    pub by_model: Vec<Vec<Estimate>>,
}

impl Trained {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let read = || -> Result<Spec> {
            let spec: Spec = serde_json::from_slice(&std::fs::read(&path)?)?;
            let (baseline, rest) = spec.models.split_last().context("it lists no model")?;
            let in_range = |model: &ModelSpec| model.horizon_h.is_some_and(|h| (1..=MAX_HORIZON_H).contains(&h));
            ensure!(
                baseline.horizon_h.is_none() && rest.iter().all(in_range) && rest.is_sorted_by_key(|m| m.horizon_h),
                "its models are not in order of horizon, with the baseline last"
            );
            let is_local = |model: &ModelSpec| Path::new(&model.file).file_name() == Some(model.file.as_ref());
            ensure!(spec.models.iter().all(is_local), "it names a model outside its folder");
            Ok(spec)
        };
        let spec = read().with_context(|| path.display().to_string())?;
        let models = spec.models.iter().map(|model| Model::open(&folder.join(&model.file))).collect::<Result<_>>()?;
        Ok(Self { spec, models })
    }

    /// Where a model lacks recent readings, the one with the next longer horizon answers for it.
    pub fn forecast(&self, log: &Log, features: &Features, host: &dyn Host) -> Result<Forecasts<'_>> {
        let hour_count = log.clock_s.len();
        let mut by_model: Vec<Vec<Estimate>> = vec![];
        for (index, (spec, model)) in self.spec.models.iter().zip(&self.models).enumerate().rev() {
            ensure!(
                spec.features == features.names(spec.horizon_h),
                "{} takes other features: train it again",
                spec.file
            );
            let job = |job: usize| {
                let hours = job * HOURS_A_JOB..hour_count.min((job + 1) * HOURS_A_JOB);
                let rows: Vec<_> = hours.filter_map(|hour| Some((hour, features.row(hour, spec.horizon_h)?))).collect();
                let flat: Vec<_> = rows.iter().flat_map(|(_, row)| row).map(|value| *value as f32).collect();
                let values = model.run_rows(&flat, spec.features.len())?.into_iter().next().unwrap_or_default().values;
                let is_sound = values.len() == rows.len() && values.iter().all(|value| value.is_finite());
                ensure!(is_sound, "{} does not give a number for each hour", spec.file);
                Ok(rows.iter().map(|(hour, _)| *hour).zip(values).collect::<Vec<_>>())
            };
            let blank = Estimate { value: f64::NAN, lower: f64::NAN, upper: f64::NAN, model: index, widening: 1.0 };
            let mut estimates = by_model.first().cloned().unwrap_or_else(|| vec![blank; hour_count]);
            let mut values = vec![f64::NAN; hour_count];
            for (hour, value) in host.parallel_map(hour_count.div_ceil(HOURS_A_JOB), job)?.into_iter().flatten() {
                values[hour] = self.spec.floor(value.into());
            }
            for (hour, value) in values.iter().copied().enumerate().filter(|(_, value)| value.is_finite()) {
                let widening = spec.horizon_h.map_or(1.0, |horizon_h| {
                    let staleness = features.lead_h(hour, horizon_h).map_or(1.0, |lead| lead as f64 / horizon_h as f64);
                    let recent = (hour - horizon_h).saturating_sub(RECENT_H - 1)..=hour - horizon_h;
                    let square = mean(recent.map(|hour| (log.known[hour] - values[hour]).powi(2)));
                    let usual = spec.validation[1].filter(|rmse| *rmse > 0.0).unwrap_or(f64::INFINITY);
                    staleness.sqrt() * (square.sqrt() / usual).max(1.0)
                });
                let [lower, upper] =
                    spec.errors.by_hour_of_day[log.hour_of_day(hour)].map(|e| self.spec.floor(value + e * widening));
                estimates[hour] = Estimate { value, lower, upper, model: index, widening };
            }
            by_model.insert(0, estimates);
        }
        Ok(Forecasts { spec: &self.spec, by_model })
    }
}

impl Forecasts<'_> {
    /// Those of the shortest horizon that is at least `hours`.
    pub fn at_least(&self, hours: usize) -> &[Estimate] {
        let index = self.spec.models.iter().position(|model| model.horizon_h.is_none_or(|h| h >= hours));
        &self.by_model[index.unwrap_or(self.by_model.len() - 1)]
    }

    pub fn baseline(&self) -> &[Estimate] {
        self.at_least(usize::MAX)
    }

    pub fn errors(&self, estimate: &Estimate) -> &Errors {
        &self.spec.models[estimate.model].errors
    }
}
