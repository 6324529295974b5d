//! The tables beside the answer: the hours ahead, days and years.

use std::ops::Range;

use fanlight_readings::{DAY_S, civil, dates, round};
use fanlight_sdk::{Column, Table};

use crate::features::Features;
use crate::forecast::{Estimate, Forecasts};
use crate::log::{Log, YEAR_H};
use crate::spec::Reading;
use crate::stats::mean;

/// The hours of the plot of recent forecasts.
const RECENT_H: usize = 14 * 24;

/// Five significant digits, but every digit of a whole number.
pub fn tidy(value: f64) -> f64 {
    round(value, (4.0 - value.abs().log10().floor()).clamp(0.0, 12.0) as i32)
}

/// Columns of tidy numbers from rows.
pub fn columns<const N: usize>(names: [&str; N], rows: &[[f64; N]]) -> impl Iterator<Item = Column> {
    let column =
        |(index, name)| Column::numbers(name, "", rows.iter().map(|row: &[f64; N]| tidy(row[index])).collect());
    names.into_iter().enumerate().map(column)
}

/// The runs of `hours` that share a key.
pub fn runs<K: PartialEq>(hours: Range<usize>, key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
    hours.collect::<Vec<_>>().chunk_by(|a, b| key(*a) == key(*b)).map(Vec::from).collect()
}

pub struct Summaries<'a> {
    pub log: &'a Log,
    pub features: &'a Features<'a>,
    pub forecasts: &'a Forecasts<'a>,
    /// The hour after the last that is forecast.
    pub until: usize,
}

impl Summaries<'_> {
    /// What turns a mean over some hours into their total. A state has no total, and keeps its mean.
    fn scale(&self, hours: &[usize]) -> f64 {
        if self.log.reading == Reading::State { 1.0 } else { hours.len() as f64 }
    }

    fn with_unit(&self, column: Column, period: &str) -> Column {
        let kind = if self.log.reading == Reading::State { "mean" } else { "total" };
        Column { unit: format!("{}, {kind} of each {period}", self.log.target), ..column }
    }

    /// Within the log, the day-ahead forecast. Past its end, the freshest.
    fn estimate(&self, hour: usize) -> Estimate {
        self.forecasts.at_least(if hour < self.log.end { 24 } else { (hour + 1 - self.log.end).min(24) })[hour]
    }

    fn hourly(&self, hours: &[usize]) -> Vec<Column> {
        let row = |hour: &usize| {
            let Estimate { value, lower, upper, .. } = self.estimate(*hour);
            [value, lower, upper]
        };
        let rows: Vec<_> = hours.iter().map(row).collect();
        let forecasts = columns(["forecast", "lower", "upper"], &rows).map(|column| self.with_unit(column, "hour"));
        [self.log.time_column(hours)].into_iter().chain(forecasts).collect()
    }

    fn inputs(&self, hours: &[usize]) -> String {
        let stand_in = hours.iter().any(|hour| self.features.uses_stand_in(*hour));
        if stand_in { "stand-in" } else { "given" }.into()
    }

    pub fn ahead(&self) -> Table {
        let hours: Vec<_> = (self.log.end..self.until).collect();
        let mut columns = self.hourly(&hours);
        columns.push(Column::text("inputs", hours.chunks(1).map(|hour| self.inputs(hour)).collect()));
        Table::new(columns)
    }

    pub fn recent(&self) -> Table {
        let hours: Vec<_> = (self.log.end.saturating_sub(RECENT_H)..self.until.min(self.log.end + RECENT_H)).collect();
        let mut columns = self.hourly(&hours);
        columns.insert(1, Column::numbers("measured", "", hours.iter().map(|h| tidy(self.log.sound[*h])).collect()));
        Table::new(columns)
    }

    /// The whole days from the hour `from`.
    pub fn daily(&self, from: usize, count: usize) -> Table {
        let mut days = runs(from..self.until, |hour| self.log.day(hour));
        days.retain(|hours| hours.len() >= 23 && self.log.hour_of_day(hours[0]) <= 1);
        days.truncate(count);
        let row = |hours: &Vec<usize>| {
            let estimates: Vec<_> = hours.iter().map(|hour| self.estimate(*hour)).collect();
            let weakest = estimates
                .iter()
                .fold(&estimates[0], |a, b| if (b.model, b.widening) > (a.model, a.widening) { b } else { a });
            let (errors, scale) = (self.forecasts.errors(weakest), self.scale(hours));
            let level = mean(estimates.iter().map(|estimate| estimate.value));
            let [lower, upper] =
                errors.day.map(|error| self.forecasts.spec.floor(level + error * weakest.widening) * scale);
            let highest = (0..hours.len()).fold(0, |a, b| if estimates[b].value > estimates[a].value { b } else { a });
            // Forecasts are smoother than readings, so their highest is moved by its median error.
            let peak = errors
                .peak
                .map(|e| estimates[highest].value + errors.peak[1] + (e - errors.peak[1]) * weakest.widening);
            let [peak_lower, peak, peak_upper] = peak.map(|value| self.forecasts.spec.floor(value));
            let readings = hours.iter().map(|hour| self.log.sound[*hour]);
            let measured = readings.clone().sum::<f64>() / hours.len() as f64 * scale;
            let measured_peak = if measured.is_nan() { f64::NAN } else { readings.fold(f64::MIN, f64::max) };
            let peak_hour = self.log.hour_of_day(hours[highest]) as f64;
            [measured, level * scale, lower, upper, measured_peak, peak, peak_lower, peak_upper, peak_hour]
        };
        let rows: Vec<_> = days.iter().map(row).collect();
        let names = [
            "measured",
            "forecast",
            "lower",
            "upper",
            "measured_peak",
            "peak",
            "peak_lower",
            "peak_upper",
            "peak_hour",
        ];
        let values = columns(names, &rows)
            .enumerate()
            .map(|(index, column)| if index < 4 { self.with_unit(column, "day") } else { column });
        let inputs = Column::text("inputs", days.iter().map(|hours| self.inputs(hours)).collect());
        let dates = dates(days.iter().map(|hours| self.log.day(hours[0])));
        Table::new([dates].into_iter().chain(values).chain([inputs]).collect())
    }

    pub fn next_day(&self) -> Table {
        let mut table = self.daily(self.log.end, 1);
        table.columns.retain(|column| !column.name.starts_with("measured"));
        table
    }

    /// The baseline over each calendar year's sound readings and, if it has seen every season, over the next year.
    pub fn annual(&self) -> Table {
        let year = |hour: usize| civil(self.log.clock_s[hour]).map_or(0, |time| time.year());
        let mut periods: Vec<_> = (runs(0..self.log.end, year).into_iter())
            .map(|hours| {
                (year(hours[0]).to_string(), hours.into_iter().filter(|h| self.log.sound[*h].is_finite()).collect())
            })
            .filter(|(_, hours): &(_, Vec<_>)| !hours.is_empty())
            .collect();
        let [first_s, last_s] = self.forecasts.spec.trained_clock_s;
        if last_s - first_s >= 330.0 * DAY_S && self.log.end >= 330 * 24 {
            periods.push(("next 365 days".into(), (self.log.end..self.log.end + YEAR_H).collect()));
        }
        let baseline = self.forecasts.baseline();
        let row = |(_, hours): &(_, Vec<usize>)| {
            let (errors, scale) = (self.forecasts.errors(&baseline[hours[0]]), self.scale(hours));
            let level = mean(hours.iter().map(|hour| baseline[*hour].value));
            // A part of a year is less certain than the whole, but never less than a day.
            let day = errors.day[1].max(-errors.day[0]).max(errors.year);
            let error = (errors.year * (YEAR_H as f64 / hours.len() as f64).sqrt()).min(day);
            let measured = mean(hours.iter().map(|hour| self.log.sound[*hour]));
            [
                hours.len() as f64,
                measured * scale,
                level * scale,
                self.forecasts.spec.floor(level - error) * scale,
                (level + error) * scale,
            ]
        };
        let rows: Vec<_> = periods.iter().map(row).collect();
        let names = Column::text("period", periods.iter().map(|(name, _)| name.clone()).collect());
        Table::new(
            [names].into_iter().chain(columns(["hours", "measured", "forecast", "lower", "upper"], &rows)).collect(),
        )
    }
}
