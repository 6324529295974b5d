//! Finds the hours at which a meter cannot be believed.

use fanlight_readings::civil;

/// Meters that lose readings often fill a day with one value, so a run just short of a day counts.
const STUCK_H: usize = 20;
const WEEK_H: usize = 168;
/// A spike is this many times the highest reading of the four weeks before it.
const SPIKE_RATIO: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Gap,
    Stuck,
    Spike,
}

impl Fault {
    pub fn name(self) -> &'static str {
        ["gap", "stuck", "spike"][self as usize]
    }
}

/// The readings, each blank if a fault shows by its own hour, and each hour's fault with hindsight.
pub fn find(values: &[f64]) -> (Vec<f64>, Vec<Option<Fault>>) {
    let mut known = values.to_vec();
    let mut faults: Vec<_> = values.iter().map(|value| value.is_nan().then_some(Fault::Gap)).collect();
    let is_same = |a: &f64, b: &f64| (a - b).abs() <= 1e-9 * a.abs();
    let mut start = 0;
    for run in values.chunk_by(is_same) {
        let end = start + run.len();
        // Zero, or a value that is common outside the run, is a plant at rest.
        let repeats = || values[start.saturating_sub(WEEK_H)..start].iter().filter(|v| is_same(v, &run[0])).count();
        if run.len() >= STUCK_H && run[0] != 0.0 && repeats() < WEEK_H / 10 {
            known[start + STUCK_H - 1..end].fill(f64::NAN);
            faults[start..end].fill(Some(Fault::Stuck));
        }
        start = end;
    }
    for hour in WEEK_H..values.len() {
        let before = values[hour.saturating_sub(4 * WEEK_H)..hour].iter().rev().filter(|value| value.is_finite());
        let limit = values[hour].abs() / SPIKE_RATIO;
        if limit > 0.0 && before.clone().all(|v| v.abs() < limit) && before.filter(|v| **v != 0.0).count() >= WEEK_H {
            known[hour] = f64::NAN;
            faults[hour] = Some(Fault::Spike);
        }
    }
    (known, faults)
}

pub fn warnings(faults: &[Option<Fault>], clock_s: &[f64]) -> impl Iterator<Item = String> {
    [
        (Fault::Gap, "hours in gaps, with no reading"),
        (Fault::Stuck, "hours of a stuck meter, which are not trained on or scored"),
        (Fault::Spike, "spikes, which are not trained on or scored"),
    ]
    .into_iter()
    .filter_map(move |(kind, what)| {
        let mut tally = Tally::default();
        faults.iter().zip(clock_s).for_each(|(fault, clock_s)| tally.add_if(*fault == Some(kind), *clock_s));
        tally.text(what)
    })
}

pub fn when(clock_s: f64) -> String {
    civil(clock_s).map(|time| time.strftime("%Y-%m-%d %H:%M").to_string()).unwrap_or_default()
}

/// How often something happened, and when first.
#[derive(Default)]
pub struct Tally(Option<(usize, f64)>);

impl Tally {
    pub fn add_if(&mut self, happened: bool, clock_s: f64) {
        if happened {
            self.0.get_or_insert((0, clock_s)).0 += 1;
        }
    }

    pub fn text(&self, what: &str) -> Option<String> {
        self.0.map(|(count, first_s)| format!("{what}: {count}, from {}", when(first_s)))
    }
}
