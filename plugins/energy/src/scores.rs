//! How well the forecasts fit the readings, beside the limits of ASHRAE Guideline 14.

use fanlight_readings::{civil, round};
use fanlight_sdk::{Column, Table};

use crate::forecast::Forecasts;
use crate::log::Log;
use crate::spec::{Reading, label};
use crate::stats::mean;
use crate::summaries::{columns, runs};

/// CV(RMSE) and NMBE, in percent.
const HOURLY_LIMITS: [f64; 2] = [30.0, 10.0];
const MONTHLY_LIMITS: [f64; 2] = [15.0, 5.0];
/// A month with fewer sound hours is not scored.
const MONTH_H: usize = 20 * 24;

/// RMSE, then CV(RMSE) and NMBE in percent, of readings and forecasts. NMBE is positive where forecasts are high.
fn fit(pairs: &[[f64; 2]]) -> [f64; 3] {
    let errors = || pairs.iter().map(|[measured, forecast]| forecast - measured);
    let (rmse, level) = (mean(errors().map(|error| error * error)).sqrt(), mean(pairs.iter().map(|pair| pair[0])));
    [rmse, round(100.0 * rmse / level.abs(), 2), round(100.0 * mean(errors()) / level.abs(), 2)]
}

/// Hours that were trained on flatter a model, so they are scored apart from new ones and from the trainer's validation.
pub fn table(log: &Log, forecasts: &Forecasts) -> Table {
    let [first_s, last_s] = forecasts.spec.trained_clock_s;
    let (mut labels, mut rows) = (vec![], vec![]);
    for model in &forecasts.spec.models {
        let [count, rmse, cv, nmbe] = model.validation.map(|score| score.unwrap_or(f64::NAN));
        labels.push([label(model.horizon_h), "validation".into(), "hour".into()]);
        rows.push([count, round(cv, 2), HOURLY_LIMITS[0], round(nmbe, 2), HOURLY_LIMITS[1], rmse, f64::NAN, f64::NAN]);
    }
    for (is_new, data) in [(true, "new"), (false, "trained on")] {
        let counts =
            |hour: &usize| log.sound[*hour].is_finite() && (first_s..=last_s).contains(&log.clock_s[*hour]) != is_new;
        for (model, estimates) in forecasts.spec.models.iter().zip(&forecasts.by_model) {
            let pair = |hour: &usize| [log.sound[*hour], estimates[*hour].value];
            let mut add = |step, pairs: Vec<[f64; 2]>, limits: [f64; 2], more: [f64; 2]| {
                let [rmse, cv, nmbe] = fit(&pairs);
                if !pairs.is_empty() {
                    labels.push([label(model.horizon_h), data.into(), String::from(step)]);
                    rows.push([pairs.len() as f64, cv, limits[0], nmbe, limits[1], rmse, more[0], more[1]]);
                }
            };
            let hours: Vec<_> = (0..log.end).filter(counts).collect();
            let held = |hour: &usize| Some([log.sound[*hour], log.sound[hour.checked_sub(model.horizon_h?)?]]);
            let persistence = fit(&hours.iter().filter_map(held).collect::<Vec<_>>())[0];
            let is_inside =
                |hour: &usize| (estimates[*hour].lower..=estimates[*hour].upper).contains(&log.sound[*hour]);
            let inside = round(100.0 * mean(hours.iter().map(|hour| f64::from(is_inside(hour)))), 1);
            add("hour", hours.iter().map(pair).collect(), HOURLY_LIMITS, [persistence, inside]);
            if model.horizon_h.is_none() {
                let months = runs(0..log.end, |hour| civil(log.clock_s[hour]).map(|time| time.month()));
                let totals = months.into_iter().filter_map(|mut hours| {
                    hours.retain(counts);
                    let sum = |side: usize| hours.iter().map(|hour| pair(hour)[side]).sum();
                    (hours.len() >= MONTH_H && log.reading != Reading::State).then(|| [sum(0), sum(1)])
                });
                add("month", totals.collect(), MONTHLY_LIMITS, [f64::NAN; 2]);
            }
        }
    }
    let texts = ["forecast", "data", "step"].into_iter().enumerate();
    let texts = texts.map(|(index, name)| Column::text(name, labels.iter().map(|row| row[index].clone()).collect()));
    let names =
        ["count", "cv_rmse_pct", "cv_rmse_limit", "nmbe_pct", "nmbe_limit", "rmse", "persistence_rmse", "inside_pct"];
    // The guideline is about energy; a percentage of a temperature means nothing.
    let applies = |column: &Column| log.reading != Reading::State || !names[1..5].contains(&column.name.as_str());
    Table::new(texts.chain(columns(names, &rows).filter(applies)).collect())
}

#[test]
fn scores_match_their_definitions() {
    assert_eq!(fit(&[[10.0, 9.0], [30.0, 23.0]]), [5.0, 25.0, -20.0]);
}
