//! A log's timestamps in order, how long each reading lasts, and what it gives each hour.

use fanlight_readings::{Clock, DAY_S, HOUR_S, Instant, civil, times};
use fanlight_sdk::{Result, Table, ensure};

use crate::faults::{self, Tally};
use crate::spec::{Columns, Reading};
use crate::stats::{mean, median};

const MAX_YEARS: f64 = 50.0;
/// Loggers write these where they have no value.
const SENTINELS: [f64; 4] = [-999.0, -999.9, -9999.0, -99999.0];

/// The rows that share a timestamp.
pub struct Step {
    pub start: Instant,
    pub rows: Vec<usize>,
    pub length_s: f64,
}

/// A reading stamped 09:59:59 belongs to the hour from 10:00.
pub fn slack_s(step: &Step) -> f64 {
    step.length_s / 20.0
}

/// The log's timestamps in order, and whether they are true instants.
pub fn steps(table: &Table, columns: &Columns, clock: &mut Clock) -> Result<(Vec<Step>, bool)> {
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
pub fn rates(steps: &[Step], values: &[f64], reading: Reading) -> Vec<f64> {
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
pub fn hourly(steps: &[Step], rates: &[f64], start_s: f64, count: usize) -> Vec<f64> {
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

pub fn step_warnings(steps: &[Step], row_count: usize, has_zone: bool) -> Vec<String> {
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
