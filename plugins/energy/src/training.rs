//! The features that the trainer asks for.

use fanlight_sdk::{Column, Host, Result, Table, ensure};

use crate::columns;
use crate::features::Features;
use crate::log::Log;
use crate::spec::{MAX_HORIZON_H, Reading, Request, label};

/// A table for each horizon and one for the baseline, of the hours that can be trained on.
pub fn put(request: &Request, table: &Table, host: &dyn Host) -> Result<()> {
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
    host.put_table("", Table::new(vec![log.flags()]))
}
