//! The calendar and lag features, for training and for forecasts alike.
//!
//! Measured values reach a feature only through [`Past`], which ends at the forecast's origin.

use std::f64::consts::TAU;

use fanlight_readings::civil;

use crate::log::{Log, Series, YEAR_H};
use crate::stats::{mean, median};

/// Gaps in an input up to this long are bridged by a straight line.
const BRIDGED_H: usize = 6;

/// A series up to and including a forecast's origin.
#[derive(Clone, Copy)]
struct Past<'a>(&'a [f64]);

impl<'a> Past<'a> {
    /// Counted back from the origin, and held at the first value.
    fn back(self, hours: usize) -> f64 {
        self.0[self.0.len().saturating_sub(hours + 1)]
    }

    fn last(self, hours: usize) -> impl Iterator<Item = f64> + 'a {
        self.0.iter().rev().take(hours).copied()
    }

    /// Every `period` hours, starting `first` before the origin.
    fn every(self, period: usize, first: usize, count: usize) -> impl Iterator<Item = f64> + 'a {
        self.0.iter().rev().skip(first).step_by(period).take(count).copied()
    }
}

/// Carries a series over its gaps, from earlier values alone: the last one for two hours, then those of a week or a day before.
fn carried(values: &[f64]) -> Vec<f64> {
    let mut filled = values.to_vec();
    let mut missing = 0;
    for hour in 1..filled.len() {
        missing = if values[hour].is_nan() { missing + 1 } else { 0 };
        let lag = match missing {
            0 => continue,
            1..=2 => 1,
            _ => [168, 24].into_iter().find(|lag| hour >= *lag && filled[hour - lag].is_finite()).unwrap_or(1),
        };
        filled[hour] = filled[hour - lag];
    }
    filled
}

/// An input for every hour, and where a stand-in took its place.
pub struct Ahead {
    pub values: Vec<f64>,
    pub is_stand_in: Vec<bool>,
}

impl Ahead {
    pub const STAND_IN: &str =
        "the last day's values for two days, then those of a year earlier or else the last week's";

    fn new(given: &[f64]) -> Self {
        let mut values = given.to_vec();
        let mut is_stand_in = vec![false; given.len()];
        let mut start = 0;
        for run in given.chunk_by(|a, b| a.is_nan() == b.is_nan()) {
            let end = start + run.len();
            for hour in (start..end).filter(|_| run[0].is_nan()) {
                let earlier = |lag: usize| hour.checked_sub(lag).map_or(f64::NAN, |hour| values[hour]);
                let is_bridged = start > 0 && end < given.len() && run.len() <= BRIDGED_H;
                let choices = if is_bridged {
                    let share = (hour + 1 - start) as f64 / (run.len() + 1) as f64;
                    [given[start - 1] + share * (given[end] - given[start - 1]); 4]
                } else {
                    let near = if hour - start < 48 { earlier(24) } else { earlier(YEAR_H) };
                    [near, earlier(168), earlier(1), given.get(end).copied().unwrap_or(f64::NAN)]
                };
                values[hour] = choices.into_iter().find(|value| value.is_finite()).unwrap_or(f64::NAN);
                is_stand_in[hour] = !is_bridged;
            }
            start = end;
        }
        Self { values, is_stand_in }
    }
}

/// One hour's features. Names are made only for the first row, since they cost more than the values.
#[derive(Default)]
pub struct Row {
    pub values: Vec<f64>,
    pub names: Option<Vec<String>>,
}

impl Row {
    fn add(&mut self, group: &str, name: &str, value: f64) {
        self.values.push(value);
        if let Some(names) = &mut self.names {
            names.push(format!("{group}.{name}"));
        }
    }
}

pub struct Features<'a> {
    log: &'a Log,
    /// The target with its gaps filled.
    filled: Vec<f64>,
    pub inputs: Vec<Ahead>,
    past_inputs: Vec<Vec<f64>>,
    /// For each hour, the latest one so far that has a reading.
    last_read: Vec<Option<usize>>,
}

impl<'a> Features<'a> {
    pub fn new(log: &'a Log) -> Self {
        let mut last = None;
        let last_read = log.known.iter().enumerate().map(|(hour, value)| {
            last = value.is_finite().then_some(hour).or(last);
            last
        });
        Self {
            log,
            filled: carried(&log.known),
            inputs: log.inputs.iter().map(|Series { values, .. }| Ahead::new(values)).collect(),
            past_inputs: log.past_inputs.iter().map(|Series { values, .. }| carried(values)).collect(),
            last_read: last_read.collect(),
        }
    }

    pub fn names(&self, horizon_h: Option<usize>) -> Vec<String> {
        let mut row = Row { names: Some(vec![]), ..Row::default() };
        self.add_all(&mut row, horizon_h.unwrap_or(0), horizon_h);
        row.names.unwrap_or_default()
    }

    /// The hours from the latest reading that a horizon allows, if that is fresh enough to forecast from.
    pub fn lead_h(&self, hour: usize, horizon_h: usize) -> Option<usize> {
        Some(hour - self.last_read[hour.checked_sub(horizon_h)?]?).filter(|lead| *lead < 3 * horizon_h)
    }

    pub fn uses_stand_in(&self, hour: usize) -> bool {
        self.inputs.iter().any(|input| input.is_stand_in[hour])
    }

    /// `None` where there is too little history. With no horizon, no measured value is used.
    pub fn row(&self, hour: usize, horizon_h: Option<usize>) -> Option<Vec<f64>> {
        if let Some(horizon_h) = horizon_h {
            self.lead_h(hour, horizon_h)?;
        }
        let mut row = Row::default();
        self.add_all(&mut row, hour, horizon_h);
        row.values.iter().all(|value| value.is_finite()).then_some(row.values)
    }

    fn add_all(&self, row: &mut Row, hour: usize, horizon_h: Option<usize>) {
        self.add_calendar(row, hour);
        for (index, input) in self.inputs.iter().enumerate() {
            add_input(row, &format!("input{index}"), &input.values[..=hour], horizon_h);
        }
        let Some(horizon_h) = horizon_h else { return };
        let origin = hour - horizon_h;
        self.add_target(row, hour, horizon_h, Past(&self.filled[..=origin]));
        for (index, values) in self.past_inputs.iter().enumerate() {
            let (group, past) = (format!("past{index}"), Past(&values[..=origin]));
            row.add(&group, "last", past.back(0));
            row.add(&group, "before_last", past.back(1));
            row.add(&group, "mean_24h", mean(past.last(24)));
            row.add(&group, "same_hour", past.back(horizon_h.next_multiple_of(24) - horizon_h));
        }
    }

    /// Monday is 0.
    fn weekday(&self, hour: usize) -> i64 {
        (self.log.day(hour) + 3).rem_euclid(7)
    }

    fn is_year_end(&self, hour: usize) -> bool {
        civil(self.log.clock_s[hour]).is_some_and(|time| matches!((time.month(), time.day()), (12, 24..) | (1, 1)))
    }

    fn add_calendar(&self, row: &mut Row, hour: usize) {
        let (of_day, weekday) = (self.log.hour_of_day(hour) as f64, self.weekday(hour));
        let turn = TAU * of_day / 24.0;
        for (name, value) in [
            ("hour", of_day),
            ("weekday", weekday as f64),
            ("sin_day", turn.sin()),
            ("cos_day", turn.cos()),
            ("sin_half_day", (2.0 * turn).sin()),
            ("cos_half_day", (2.0 * turn).cos()),
            ("monday", f64::from(weekday == 0)),
            ("saturday", f64::from(weekday == 5)),
            ("sunday", f64::from(weekday == 6)),
            ("year_end", f64::from(self.is_year_end(hour))),
        ] {
            row.add("calendar", name, value);
        }
    }

    /// What an hour usually reads: a fading mean of that hour on earlier days of its kind (Saturdays, Sundays, or
    /// the rest), as far as `past` reaches.
    fn usual(&self, hour: usize, past: Past, fading: f64) -> f64 {
        let kind = |hour| self.weekday(hour).max(4);
        let days = (1..=42).filter_map(|day| hour.checked_sub(24 * day)).filter(|earlier| kind(*earlier) == kind(hour));
        let values = days.filter_map(|earlier| past.0.get(earlier)).filter(|value| value.is_finite());
        let (sum, total, _) = values.fold((0.0, 0.0, 1.0), |(sum, total, w), v| (sum + w * v, total + w, w * fading));
        if total > 0.0 { sum / total } else { mean(past.last(24)) }
    }

    fn add_target(&self, row: &mut Row, hour: usize, horizon_h: usize, past: Past) {
        let origin = hour - horizon_h;
        // From the origin back to the latest same hour of the day, and of the week.
        let [day, week] = [24, 168].map(|period| horizon_h.next_multiple_of(period) - horizon_h);
        let usual = self.usual(hour, past, 0.8);
        let or_usual = |value: f64| if value.is_finite() { value } else { usual };
        let weeks_ago = |weeks: usize| or_usual(mean(past.every(168, week + 168 * weeks, 1)));
        let around = |days| mean([day + 23, day, day + 1].into_iter().flat_map(|first| past.every(24, first, days)));
        for (name, value) in [
            ("usual", usual),
            ("usual_lately", self.usual(hour, past, 0.5)),
            ("usual_long", self.usual(hour, past, 0.95)),
            ("last", past.back(0)),
            ("before_last", past.back(1)),
            ("third_last", past.back(2)),
            ("same_hour", past.back(day)),
            ("same_hour_2_days", past.back(day + 24)),
            ("same_hour_mean_7_days", mean(past.every(24, day, 7))),
            ("near_hours_mean_21_days", around(21)),
            ("same_hour_last_week", weeks_ago(0)),
            ("same_hour_2_weeks", weeks_ago(1)),
            ("same_hour_median_5_weeks", median(past.every(168, week, 5))),
            ("mean_6h", mean(past.last(6))),
            ("mean_24h", mean(past.last(24))),
            ("mean_168h", mean(past.last(168))),
            ("least_24h", past.last(24).fold(f64::NAN, f64::min)),
            ("greatest_24h", past.last(24).fold(f64::NAN, f64::max)),
        ] {
            row.add("level", name, or_usual(value));
        }
        let surprise = |back: usize| past.back(back) - self.usual(origin.saturating_sub(back), past, 0.8);
        let weekly_change = |hours: usize| mean((0..hours).map(|back| past.back(back) - past.back(back + 168)));
        for (name, value) in [
            ("last_surprise", surprise(0)),
            ("surprise_6h", mean((0..6).map(surprise))),
            ("surprise_24h", mean((0..24).step_by(2).map(surprise))),
            ("last_on_week", weekly_change(1)),
            ("day_on_week", weekly_change(24)),
            ("week_on_week", weekly_change(168)),
            ("last_on_day", past.back(0) - past.back(24)),
        ] {
            row.add("change", name, if value.is_finite() { value } else { 0.0 });
        }
        row.add("calendar", "origin_year_end", f64::from(self.is_year_end(origin)));
    }
}

/// `values` end at the hour that is forecast, since these inputs are known ahead.
fn add_input(row: &mut Row, group: &str, values: &[f64], horizon_h: Option<usize>) {
    let until_now = Past(values);
    row.add(group, "now", until_now.back(0));
    row.add(group, "mean_4h", mean(until_now.last(4)));
    row.add(group, "mean_24h", mean(until_now.last(24)));
    let Some(horizon_h) = horizon_h else { return };
    let until_origin = Past(&values[..values.len() - horizon_h]);
    row.add(group, "since_origin", until_now.back(0) - until_origin.back(0));
    row.add(group, "mean_since_origin", mean(until_now.last(horizon_h)) - mean(until_origin.last(24)));
    row.add(group, "on_usual", until_now.back(0) - mean(until_now.every(24, 0, 8)));
    row.add(group, "day_on_week", mean(until_now.last(24)) - mean(until_now.last(168)));
}
