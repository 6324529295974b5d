use fanlight_readings::{DAY_S, HOUR_S};
use fanlight_sdk::{Column, Table};

use crate::columns::complete;
use crate::faults::Fault;
use crate::features::Features;
use crate::log::Log;
use crate::spec::{Columns, Reading};

/// Monday 11 March 2024, 20 days before London's clocks went forward.
const START_S: f64 = 19_793.0 * DAY_S;

/// Values that never repeat, so that none is taken for a stuck meter's.
fn wavy(hour: f64) -> f64 {
    10.0 + 3.0 * (hour / 3.8).sin() + (hour * 1.7).sin()
}

fn table(hours: &[f64], offset_s: f64, columns: &[(&str, &dyn Fn(f64) -> f64)]) -> Table {
    let clock_s = hours.iter().map(|hour| START_S + hour * HOUR_S).collect();
    let times = Column::times("time", clock_s, vec![offset_s; hours.len()]);
    let rest = columns.iter().map(|(name, of)| Column::numbers(*name, "", hours.iter().map(|h| of(*h)).collect()));
    Table::new([times].into_iter().chain(rest).collect())
}

fn log(table: &Table, columns: &Columns) -> Log {
    Log::new(table, &complete(table, columns).unwrap(), 0).unwrap()
}

fn meter(hours: &[f64], name: &str, of: &dyn Fn(f64) -> f64) -> Log {
    log(&table(hours, f64::NAN, &[(name, of)]), &Columns::default())
}

fn every(step_h: f64, hours: u32) -> Vec<f64> {
    (0..(f64::from(hours) / step_h) as u32).map(|index| f64::from(index) * step_h).collect()
}

#[test]
fn no_forecast_sees_a_value_later_than_its_horizon_allows() {
    let reading = |hour: f64| match hour as u32 {
        400..430 | 520..523 => f64::NAN,
        460..510 => 7.0,
        540 => 900.0,
        _ => wavy(hour),
    };
    for (step_h, kind) in [(1.0, Reading::Energy), (0.25, Reading::Power), (1.0, Reading::Register)] {
        let columns = Columns {
            timezone: Some("Europe/London".into()),
            reading: Some(kind),
            past_inputs: vec!["people".into()],
            ..Columns::default()
        };
        let rise = if kind == Reading::Register { 20.0 } else { 0.0 };
        let changed_from = |from: f64, change: fn(f64) -> f64| {
            let changed = |hour, value| if hour >= from { change(value) } else { value };
            let kwh = |hour| changed(hour, reading(hour) + rise * hour);
            let people = |hour| changed(hour, reading(hour + 9.0));
            log(&table(&every(step_h, 760), 0.0, &[("kwh", &kwh), ("people", &people), ("temp", &wavy)]), &columns)
        };
        let whole = changed_from(f64::MAX, |value| value);
        let features = Features::new(&whole);
        // Origins in and around the gaps, the stuck meter, the spike and the change of clock at hour 481.
        for origin in [30, 399, 410, 430, 465, 478, 480, 490, 510, 521, 539, 540, 580] {
            for change in [|value| 3.0 * value + 1.0, |_| f64::NAN, |_| 7.0] {
                let other = changed_from(origin as f64 + 1.0, change);
                let other = Features::new(&other);
                for horizon_h in [1, 3, 24, 30, 168] {
                    let [a, b] = [&features, &other].map(|each| each.row(origin + horizon_h, Some(horizon_h)));
                    assert_eq!(a, b, "{kind:?}, origin {origin}, horizon {horizon_h}");
                }
                assert_eq!(features.row(origin + 5, None), other.row(origin + 5, None));
            }
        }
        // The test can fail: a change at the origin itself is seen.
        let other = changed_from(580.0, |value| value + 1.0);
        assert_ne!(features.row(604, Some(24)).unwrap(), Features::new(&other).row(604, Some(24)).unwrap());
    }
}

#[test]
fn any_step_gives_the_same_hours() {
    let mut mixed = every(0.25, 10);
    mixed.extend(every(1.0, 20).iter().map(|hour| hour + 10.0));
    let mut holed = every(0.25, 30);
    holed.remove(21);
    for log in [
        meter(&every(0.5, 18), "kWh", &|_| 2.0),
        meter(&mixed[..48], "kWh", &|hour| if hour < 10.0 { 1.0 } else { 4.0 }),
        meter(&holed[..71], "kWh", &|_| 1.0),
        meter(&every(0.25, 18), "Power (kW)", &|_| 4.0),
    ] {
        assert_eq!(log.sound, [4.0; 18]);
    }
    assert!(meter(&mixed, "kWh", &wavy).warnings[0].starts_with("uneven steps"));
}

#[test]
fn a_register_is_differenced_and_survives_a_reset() {
    let log = meter(&every(1.0, 300), "kwh", &|hour| (hour % 200.0).powi(2));
    assert_eq!(log.reading, Reading::Register);
    assert_eq!([log.sound[3], log.sound[203]], [5.0, 5.0]);
    assert_eq!(log.faults[200], Some(Fault::Gap));
}

#[test]
fn duplicates_are_averaged_and_order_does_not_matter() {
    let mut table = table(&[2.0, 0.0, 1.0, 3.0, 1.0], f64::NAN, &[]);
    table.columns.push(Column::numbers("kwh", "", vec![7.0, 1.0, 2.0, 9.0, 4.0]));
    let log = log(&table, &Columns::default());
    assert_eq!(log.sound, [1.0, 3.0, 7.0, 9.0]);
    assert_eq!(log.warnings, ["duplicate times, whose readings are averaged: 1, from 2024-03-11 01:00"]);
}

#[test]
fn a_clock_change_is_no_gap_once_the_zone_is_known() {
    let mut hours = every(1.0, 500);
    hours.remove(481);
    let table = table(&hours, f64::NAN, &[("kwh", &wavy)]);
    let followed = log(&table, &Columns { timezone: Some("Europe/London".into()), ..Columns::default() });
    assert_eq!(followed.warnings, ["clock changes, which are followed: 1, from 2024-03-31 02:00"]);
    assert_eq!([480, 481].map(|hour| followed.hour_of_day(hour)), [0, 2]);
    assert!(log(&table, &Columns::default()).warnings[0].contains("look like clock changes"));
}

#[test]
fn times_with_and_without_offsets_need_a_zone() {
    let mut table = table(&every(1.0, 3), f64::NAN, &[("kwh", &wavy)]);
    table.columns[0] = Column::times("time", vec![0.0, HOUR_S, 2.0 * HOUR_S], vec![f64::NAN, f64::NAN, HOUR_S]);
    let error = Log::new(&table, &complete(&table, &Columns::default()).unwrap(), 0).err().unwrap();
    assert!(error.to_string().contains("give the timezone"));
}

#[test]
fn a_stuck_meter_is_told_from_a_plant_at_rest() {
    let count = |log: Log, kind| log.faults.iter().filter(|fault| **fault == Some(kind)).count();
    let hours = every(1.0, 400);
    let stuck = |hour| if (200.0..250.0).contains(&hour) { 9.5 } else { wavy(hour) };
    let standby = |hour: f64| if hour % 24.0 < 6.0 || (200.0..250.0).contains(&hour) { 0.2 } else { wavy(hour) };
    assert_eq!(count(meter(&hours, "kwh", &stuck), Fault::Stuck), 50);
    assert_eq!(count(meter(&hours, "kwh", &standby), Fault::Stuck), 0);
    assert_eq!(count(meter(&hours, "kwh", &|hour| if hour == 300.0 { 1e4 } else { wavy(hour) }), Fault::Spike), 1);
}

#[test]
fn indoor_values_are_not_taken_for_weather() {
    let names = ["T1", "RH_1", "T2", "T_out", "RH_out", "lights_kwh"];
    let table = table(&every(1.0, 5), f64::NAN, &names.map(|name| (name, &wavy as &dyn Fn(f64) -> f64)));
    let columns = complete(&table, &Columns { target: Some("t1".into()), ..Columns::default() }).unwrap();
    assert_eq!(
        (columns.inputs.unwrap(), columns.reading),
        (vec!["T_out".into(), "RH_out".into()], Some(Reading::State))
    );
}
