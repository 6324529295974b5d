//! Forecasts a building's energy or indoor climate from its own log, with models that `fanlight-train energy` fitted.
//!
//! The trainer gets its features from this plugin too, so that training and forecasts cannot disagree.

mod answer;
mod columns;
mod faults;
mod features;
mod forecast;
mod log;
mod scores;
mod spec;
mod stats;
mod steps;
mod summaries;
#[cfg(test)]
mod tests;
mod training;

use anyhow::Context;
use fanlight_sdk::{Host, Input, Manifest, Parameter, ParameterKind, Plugin, Result, Settings, Table, Value, bail};

use crate::forecast::Trained;
use crate::spec::Request;

pub struct Energy(Job);

enum Job {
    Forecast { trained: Box<Trained>, days: usize },
    Features(Request),
}

#[cfg(feature = "export")]
fanlight_sdk::export!(Energy);

impl Plugin for Energy {
    fn manifest() -> Manifest {
        let text = |name: &str, description: &str| Parameter {
            name: name.into(),
            kind: ParameterKind::Text,
            description: description.into(),
            ..Parameter::default()
        };
        Manifest {
            id: "energy".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            description: "Forecasts energy or indoor climate, with a model trained on the building's own log".into(),
            licence: env!("CARGO_PKG_LICENSE").into(),
            takes: Input::Table,
            parameters: vec![
                Parameter {
                    kind: ParameterKind::Integer,
                    default: Some(Value::Number(1.0)),
                    minimum: Some(1.0),
                    maximum: Some(365.0),
                    ..text("days", "whole days to forecast past the last reading")
                },
                text("time", "the column of times, if not the one trained on"),
                text("timezone", "the log's zone, if not the one trained with"),
                text("features", "the trainer's request for features, as JSON"),
            ],
            ..Manifest::default()
        }
    }

    fn new(settings: &Settings) -> Result<Self> {
        let text = |name| settings.get(name).map(Value::to_string);
        Ok(Self(match (text(fanlight_sdk::FOLDER_SETTING), text("features")) {
            (Some(folder), None) => {
                let mut trained = Box::new(Trained::open(folder.as_ref())?);
                let columns = &mut trained.spec.columns;
                columns.time = text("time").or(columns.time.take());
                columns.timezone = text("timezone").or(columns.timezone.take());
                Job::Forecast { trained, days: text("days").map_or(Ok(1), |days| days.parse())? }
            }
            (None, Some(json)) => Job::Features(serde_json::from_str(&json).context("features")?),
            _ => bail!(
                "it needs a model of this building: run `fanlight-train energy LOG --out FOLDER`, \
                 then `fanlight predict LOG --plugin FOLDER`"
            ),
        }))
    }

    fn predict(&mut self, table: &Table, host: &dyn Host) -> Result<()> {
        match &self.0 {
            Job::Forecast { trained, days } => answer::put(trained, *days, table, host),
            Job::Features(request) => training::put(request, table, host),
        }
    }
}
