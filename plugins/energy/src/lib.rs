//! Forecasts a building's energy or indoor climate from its own log, with models that `fanlight-train energy` fitted.
//!
//! The trainer gets its features from this plugin too, so that training and forecasts cannot disagree.

mod columns;
mod faults;
mod features;
mod forecast;
mod log;
mod scores;
mod spec;
mod summaries;
#[cfg(test)]
mod tests;

use anyhow::Context;
use fanlight_sdk::{
    Column, Host, Input, Manifest, Parameter, ParameterKind, Plugin, Result, Settings, Table, Value, bail, ensure,
};

use crate::faults::{Fault, Tally};
use crate::features::{Ahead, Features};
use crate::forecast::{Estimate, Forecasts, Trained, label};
use crate::log::{Log, Place, YEAR_H};
use crate::spec::{MAX_HORIZON_H, Reading, Request};
use crate::summaries::{Summaries, tidy};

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
            Job::Forecast { trained, days } => forecast(trained, *days, table, host),
            Job::Features(request) => put_features(request, table, host),
        }
    }
}

fn forecast(trained: &Trained, days: usize, table: &Table, host: &dyn Host) -> Result<()> {
    let log = Log::new(table, &columns::complete(table, &trained.spec.columns)?, YEAR_H + 2 * 24)?;
    let features = Features::new(&log);
    let forecasts = trained.forecast(&log, &features, host)?;
    let last_row = log.places.iter().flatten().map(|place| place.hour).max().unwrap_or(0);
    let last_day = log.day(log.end - 1) + days as i64;
    let until = (last_row + 1..log.clock_s.len()).find(|hour| log.day(*hour) > last_day).unwrap_or(log.clock_s.len());
    log.warnings.iter().cloned().chain(input_warnings(&log, &features, &forecasts, until)).for_each(|w| host.warn(&w));

    let mut answer = vec![];
    for (model, estimates) in trained.spec.models.iter().zip(&forecasts.by_model) {
        for (part, name) in ["forecast", "lower", "upper"].into_iter().enumerate() {
            let of = |Estimate { value, lower, upper, .. }| [value, lower, upper][part];
            let value = |place: &Option<Place>| place.map_or(f64::NAN, |at| tidy(of(estimates[at.hour]) * at.share));
            let name = format!("{name}_{}", label(model.horizon_h));
            answer.push(Column::numbers(name, "", log.places.iter().map(value).collect()));
        }
    }
    answer.push(flags(&log));
    host.put_table("", Table::new(answer))?;

    let summaries = Summaries { log: &log, features: &features, forecasts: &forecasts, until };
    host.put_table("scores", scores::table(&log, &forecasts))?;
    host.put_table("next-day", summaries.next_day())?;
    host.put_table("annual", summaries.annual())?;
    host.put_table("recent", summaries.recent())?;
    host.put_table("daily", summaries.daily(0, usize::MAX))?;
    host.put_table("ahead", summaries.ahead())
}

/// What is wrong with each row's reading.
fn flags(log: &Log) -> Column {
    let flag = |place: &Option<Place>| match place {
        None => "no_time",
        Some(place) if place.hour >= log.end => "ahead",
        Some(place) => log.faults[place.hour].map_or(if place.is_duplicate { "duplicate" } else { "" }, Fault::name),
    };
    Column::text("flag", log.places.iter().map(|place| flag(place).into()).collect())
}

fn input_warnings(log: &Log, features: &Features, forecasts: &Forecasts, until: usize) -> Vec<String> {
    let (mut warnings, mut lacking) = (vec![], vec![]);
    for ((series, input), [low, high]) in log.inputs.iter().zip(&features.inputs).zip(&forecasts.spec.input_ranges) {
        let (mut outside, margin) = (Tally::default(), (high - low) / 10.0);
        for (clock_s, value) in log.clock_s[..until].iter().zip(&input.values) {
            outside.add_if(!(low - margin..=high + margin).contains(value), *clock_s);
        }
        warnings.extend(
            outside.text(&format!("hours with {:?} well outside the {low} to {high} of training", series.name)),
        );
        if input.is_stand_in[..until].contains(&true) {
            lacking.push(series.name.as_str());
        }
    }
    let mut stood_in = Tally::default();
    (0..until).for_each(|hour| stood_in.add_if(features.uses_stand_in(hour), log.clock_s[hour]));
    let what = stood_in.text(&format!("hours that lack {}", lacking.join(" or ")));
    warnings.extend(what.map(|what| format!("{what}; the stand-in is {}; --future takes a forecast", Ahead::STAND_IN)));
    warnings
}

/// A table for each horizon and one for the baseline, of the hours that can be trained on.
fn put_features(request: &Request, table: &Table, host: &dyn Host) -> Result<()> {
    let columns = columns::complete(table, &request.columns)?;
    let log = Log::new(table, &columns, MAX_HORIZON_H)?;
    let usual = if log.reading == Reading::State { vec![1, 3, 6, 24] } else { vec![1, 24] };
    let mut horizons_h = request.horizons_h.clone().unwrap_or(usual);
    horizons_h.sort_unstable();
    horizons_h.dedup();
    ensure!(horizons_h.iter().all(|h| (1..=MAX_HORIZON_H).contains(h)), "a horizon is 1 to {MAX_HORIZON_H} hours");
    log.warnings.iter().for_each(|warning| host.warn(warning));
    let features = Features::new(&log);
    for horizon_h in horizons_h.iter().copied().map(Some).chain([None]) {
        let sound = (0..log.end).filter(|hour| log.sound[*hour].is_finite() && !features.uses_stand_in(*hour));
        let (hours, rows): (Vec<_>, Vec<_>) =
            sound.filter_map(|hour| Some((hour, features.row(hour, horizon_h)?))).unzip();
        let pick = |name, values: &[f64]| Column::numbers(name, "", hours.iter().map(|hour| values[*hour]).collect());
        let mut columns = vec![pick("clock_s", &log.clock_s), pick("target", &log.sound)];
        for (index, name) in features.names(horizon_h).into_iter().enumerate() {
            columns.push(Column::numbers(name, "", rows.iter().map(|row| row[index]).collect()));
        }
        host.put_table(&label(horizon_h), Table::new(columns))?;
    }
    host.put_file("request.json", &serde_json::to_vec(&Request { columns, horizons_h: Some(horizons_h) })?)?;
    host.put_table("", Table::new(vec![flags(&log)]))
}
