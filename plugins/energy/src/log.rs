//! Puts a log of any step on a grid of hours.

use anyhow::Context;
use fanlight_readings::{Clock, DAY_S, HOUR_S, Instant, civil, numbers, times};
use fanlight_sdk::{Column, Result, Table, ensure};

use crate::faults::{self, Fault, Tally};
use crate::spec::{Columns, Reading};

const MAX_YEARS: f64 = 50.0;
/// Loggers write these where they have no value.
const SENTINELS: [f64; 4] = [-999.0, -999.9, -9999.0, -99999.0];
pub const YEAR_H: usize = 8760;

/// A column by the hour.
pub struct Series {
    pub name: String,
    /// NaN where the log has none.
    pub values: Vec<f64>,
}

/// Where a row of the table lies on the grid.
#[derive(Clone, Copy)]
pub struct Place {
    pub hour: usize,
    /// What an hour's value is multiplied by to compare with the row's.
    pub share: f64,
    pub is_duplicate: bool,
}

/// Every series has a value for each hour, from the log's first to past its last.
pub struct Log {
    pub target: String,
    pub reading: Reading,
    /// The start of each hour on the building's clock.
    pub clock_s: Vec<f64>,
    /// NaN if the log has no zone, and is taken as written.
    utc_offset_s: Vec<f64>,
    /// The readings as they could be judged at the time: NaN once a fault shows.
    pub known: Vec<f64>,
    /// The readings judged with hindsight, to train and score on. Never a feature.
    pub sound: Vec<f64>,
    pub faults: Vec<Option<Fault>>,
    pub inputs: Vec<Series>,
    pub past_inputs: Vec<Series>,
    pub places: Vec<Option<Place>>,
    /// The hour after the last reading.
    pub end: usize,
    pub warnings: Vec<String>,
}

/// The rows that share a timestamp.
struct Step {
    start: Instant,
    rows: Vec<usize>,
    length_s: f64,
}

impl Log {
    /// `columns` are complete. The grid runs `extra_h` hours past the last row.
    pub fn new(table: &Table, columns: &Columns, extra_h: usize) -> Result<Self> {
        let mut clock = Clock::new(columns.timezone.as_deref())?;
        let (steps, has_zone) = steps(table, columns, &mut clock)?;
        let mut warnings = Vec::from_iter(clock.warning());
        let first = steps[0].start;
        let start_s = ((first.utc_s + first.utc_offset_s) / HOUR_S).floor() * HOUR_S - first.utc_offset_s;
        let hour_of = |step: &Step| ((step.start.utc_s + slack_s(step) - start_s) / HOUR_S) as usize;
        let count = hour_of(&steps[steps.len() - 1]) + 1 + extra_h;

        let reading = columns.reading.unwrap_or(Reading::Energy);
        let adds_up = matches!(reading, Reading::Energy | Reading::Register);
        let mut places = vec![None; table.row_count()];
        let mut offsets = vec![f64::NAN; count];
        for step in &steps {
            let (hour, share) = (hour_of(step), if adds_up { step.length_s / HOUR_S } else { 1.0 });
            offsets[hour] = step.start.utc_offset_s;
            for row in &step.rows {
                places[*row] = Some(Place { hour, share, is_duplicate: step.rows.len() > 1 });
            }
        }
        let mut offset = first.utc_offset_s;
        let mut clock_s = vec![];
        for (hour, own) in offsets.iter_mut().enumerate() {
            let utc_s = start_s + hour as f64 * HOUR_S;
            offset = clock.offset_at(utc_s).unwrap_or(if own.is_nan() { offset } else { *own });
            *own = if has_zone { offset } else { f64::NAN };
            clock_s.push(utc_s + offset);
        }

        let series = |name: &String, reading: Reading| -> Result<Series> {
            let rates = rates(&steps, numbers(table, name)?.1, reading);
            let values = hourly(&steps, &rates, start_s, count);
            ensure!(values.iter().any(|value| value.is_finite()), "column {name:?} has no values");
            Ok(Series { name: name.clone(), values })
        };
        let all = |names: &[String]| names.iter().map(|name| series(name, Reading::State)).collect::<Result<Vec<_>>>();
        let Series { name, values: target } =
            series(columns.target.as_ref().context("no column is the target")?, reading)?;
        let end = target.iter().rposition(|value| value.is_finite()).map_or(0, |last| last + 1);
        let (known, faults) = faults::find(&target);
        let sound = target.iter().zip(&faults).map(|(value, fault)| fault.map_or(*value, |_| f64::NAN)).collect();
        warnings.extend(step_warnings(&steps, table.row_count(), has_zone));
        warnings.extend(faults::warnings(&faults[..end], &clock_s));
        Ok(Self {
            target: name,
            reading,
            clock_s,
            utc_offset_s: offsets,
            known,
            sound,
            faults,
            inputs: all(columns.inputs.as_deref().unwrap_or_default())?,
            past_inputs: all(&columns.past_inputs)?,
            places,
            end,
            warnings,
        })
    }

    pub fn hour_of_day(&self, hour: usize) -> usize {
        (self.clock_s[hour].rem_euclid(DAY_S) / HOUR_S) as usize
    }

    /// The local day, from 1970.
    pub fn day(&self, hour: usize) -> i64 {
        (self.clock_s[hour] / DAY_S).floor() as i64
    }

    pub fn time_column(&self, hours: &[usize]) -> Column {
        let pick = |values: &[f64]| hours.iter().map(|hour| values[*hour]).collect();
        Column::times("time", pick(&self.clock_s), pick(&self.utc_offset_s))
    }
}

/// A reading stamped 09:59:59 belongs to the hour from 10:00.
fn slack_s(step: &Step) -> f64 {
    step.length_s / 20.0
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.filter(|value| value.is_finite()).collect();
    values.sort_unstable_by(f64::total_cmp);
    if values.is_empty() { f64::NAN } else { values[(values.len() - 1) / 2].midpoint(values[values.len() / 2]) }
}

/// Of the values that are not blank.
pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.filter(|value| value.is_finite()).fold((0.0, 0.0), |(sum, n), value| (sum + value, n + 1.0));
    sum / count
}

/// The log's timestamps in order, and whether they are true instants.
fn steps(table: &Table, columns: &Columns, clock: &mut Clock) -> Result<(Vec<Step>, bool)> {
    let times = times(table, columns.time.as_deref())?;
    let mut rows = vec![];
    let mut zoned_count = 0;
    for (row, (clock_s, offset_s)) in times.clock_s.iter().zip(times.utc_offset_s).enumerate() {
        let instant = clock.instant(*clock_s, *offset_s);
        zoned_count += usize::from(instant.is_some());
        let as_written = || civil(*clock_s).map(|_| Instant { utc_s: *clock_s, utc_offset_s: 0.0 });
        rows.extend(instant.or_else(as_written).map(|instant| (instant, row)));
    }
    ensure!(
        zoned_count == 0 || zoned_count == rows.len(),
        "only some times state an offset from UTC; give the timezone of the others, such as Europe/London"
    );
    rows.sort_by(|a, b| a.0.utc_s.total_cmp(&b.0.utc_s));
    let mut steps: Vec<_> = (rows.chunk_by(|a, b| a.0.utc_s == b.0.utc_s))
        .map(|same| Step { start: same[0].0, rows: same.iter().map(|row| row.1).collect(), length_s: 0.0 })
        .collect();
    ensure!(steps.len() > 1, "column {:?} has fewer than two times", times.name);
    ensure!(
        4 * rows.len() < 7 * steps.len() || is_copied(table, columns, &steps),
        "most times come more than once with different readings; give one meter's rows at a time"
    );
    let gaps_s: Vec<_> = steps.windows(2).map(|pair| pair[1].start.utc_s - pair[0].start.utc_s).collect();
    let usual_s = median(gaps_s.iter().copied());
    ensure!(
        usual_s <= 1.1 * HOUR_S,
        "its readings are {:.1} hours apart; forecasts need one an hour",
        usual_s / HOUR_S
    );
    let [first, last] = [0, steps.len() - 1].map(|index| steps[index].start.utc_s);
    ensure!(
        last - first < MAX_YEARS * 365.25 * DAY_S,
        "its times run from {} to {}, over {MAX_YEARS} years",
        faults::when(first),
        faults::when(last)
    );
    // A reading lasts until the next, unless that is much later than the steps on both sides: a gap.
    for (index, step) in steps.iter_mut().enumerate() {
        let sides = [&gaps_s[index.saturating_sub(5)..index], &gaps_s[index..gaps_s.len().min(index + 5)]];
        let local_s = sides.map(|gaps| median(gaps.iter().copied())).into_iter().fold(0.0, f64::max).min(HOUR_S);
        step.length_s = gaps_s.get(index).copied().filter(|gap| *gap < 1.75 * local_s).unwrap_or(local_s);
    }
    Ok((steps, zoned_count > 0))
}

/// Whether the rows that share a time mostly share their reading too, as when an export was pasted twice.
fn is_copied(table: &Table, columns: &Columns, steps: &[Step]) -> bool {
    let values = columns.target.as_ref().and_then(|name| table.numbers(name)).unwrap_or_default();
    let differs = |step: &&Step| step.rows.windows(2).any(|pair| (values[pair[0]] - values[pair[1]]).abs() > 0.0);
    2 * steps.iter().filter(differs).count() < steps.len()
}

/// Each step's value, as what it would be over a whole hour.
fn rates(steps: &[Step], values: &[f64], reading: Reading) -> Vec<f64> {
    let value = |step: &Step| mean(step.rows.iter().map(|row| values[*row]).filter(|v| !SENTINELS.contains(v)));
    let rate = |(index, step): (usize, &Step)| match reading {
        Reading::Energy => value(step) * HOUR_S / step.length_s,
        Reading::Power | Reading::State => value(step),
        Reading::Register => {
            let Some(previous) = index.checked_sub(1).map(|index| &steps[index]) else { return f64::NAN };
            let (used, since_s) = (value(step) - value(previous), step.start.utc_s - previous.start.utc_s);
            // A fall is a reset or a new meter. What was used during a gap belongs to no one hour.
            if used >= 0.0 && since_s <= previous.length_s { used * HOUR_S / since_s } else { f64::NAN }
        }
    };
    steps.iter().enumerate().map(rate).collect()
}

/// The mean over each hour that is at least half covered.
fn hourly(steps: &[Step], rates: &[f64], start_s: f64, count: usize) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); count];
    for (step, rate) in steps.iter().zip(rates).filter(|(_, rate)| rate.is_finite()) {
        let from = (step.start.utc_s - start_s) / HOUR_S;
        let to = from + step.length_s / HOUR_S;
        let first = (from + slack_s(step) / HOUR_S) as usize;
        for (hour, sum) in sums.iter_mut().enumerate().take(to.ceil() as usize).skip(first) {
            let covered = to.min(hour as f64 + 1.0) - from.max(hour as f64);
            *sum = (sum.0 + rate * covered, sum.1 + covered);
        }
    }
    sums.into_iter().map(|(sum, covered)| if covered >= 0.499 { sum / covered } else { f64::NAN }).collect()
}

fn step_warnings(steps: &[Step], row_count: usize, has_zone: bool) -> Vec<String> {
    let usual_s = median(steps.iter().map(|step| step.length_s));
    let [mut repeated, mut uneven, mut changes, mut likely_changes] = [(); 4].map(|()| Tally::default());
    for (index, step) in steps.iter().enumerate() {
        let clock_s = step.start.utc_s + step.start.utc_offset_s;
        let previous = &steps[index.saturating_sub(1)];
        let skips_an_hour = step.start.utc_s - previous.start.utc_s - previous.length_s == HOUR_S;
        let is_changing_time = civil(clock_s).is_some_and(|time| {
            time.weekday().to_sunday_zero_offset() == 0 && time.hour() < 5 && matches!(time.month(), 3 | 4 | 9..=11)
        });
        repeated.add_if(step.rows.len() > 1, clock_s);
        uneven.add_if((step.length_s / usual_s - 1.0).abs() > 0.1, clock_s);
        changes.add_if(step.start.utc_offset_s != previous.start.utc_offset_s, clock_s);
        likely_changes.add_if(!has_zone && is_changing_time && (skips_an_hour || step.rows.len() > 1), clock_s);
    }
    let untimed = row_count - steps.iter().map(|step| step.rows.len()).sum::<usize>();
    [
        (untimed > 0).then(|| format!("rows with no time are left out: {untimed}")),
        repeated.text("duplicate times, whose readings are averaged"),
        uneven.text(&format!("uneven steps, not the usual {:.0} s, which are spread over their hours", usual_s)),
        changes.text("clock changes, which are followed"),
        likely_changes.text("times that look like clock changes, which only a timezone setting can follow"),
    ]
    .into_iter()
    .flatten()
    .collect()
}
