//! The room schedule: which rooms count and how they are lit, as a table that the user can edit.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use fanlight_report::{Cell, Listing};
use fanlight_schemas::Room;
use fanlight_tables::{Options, Reader, safe_text};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Use;
use crate::request::keyword;

pub const SCHEDULE_FILE: &str = "room-schedule.csv";
const LIGHTING_LUX: f64 = 300.0;
/// Usual for LED luminaires in a light room.
const W_M2_PER_LUX: f64 = 0.02;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum LitFrom {
    #[default]
    Side,
    Roof,
}

/// The user's word on one room. What is left out is worked out from the model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScheduledRoom {
    /// Its id.
    pub room: String,
    #[serde(rename = "use")]
    pub room_use: Option<Use>,
    pub lit_from: Option<LitFrom>,
    /// The illuminance that its electric lighting keeps up.
    pub lighting_lux: Option<f64>,
    /// Its installed lighting power.
    pub lighting_w_m2: Option<f64>,
}

impl ScheduledRoom {
    pub(crate) fn validate(&self) -> Result<()> {
        let Self { room, lighting_lux, lighting_w_m2, .. } = self;
        ensure!(
            lighting_lux.is_none_or(|lux| (1.0..=20_000.0).contains(&lux)),
            "room {room:?}: lighting_lux is not from 1 to 20,000"
        );
        ensure!(
            lighting_w_m2.is_none_or(|w| (0.0..=1000.0).contains(&w)),
            "room {room:?}: lighting_w_m2 is not from 0 to 1000"
        );
        Ok(())
    }
}

/// A room as the standards see it.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub area_m2: f64,
    pub room_use: Use,
    /// Where its use came from.
    pub basis: &'static str,
    pub lit_from: LitFrom,
    /// Whether all its outside glazing scatters light.
    pub is_diffusing: bool,
    pub lighting_lux: f64,
    pub lighting_w_m2: f64,
}

/// The schedule's row for each room, if it has one, and a warning about rows that name no room.
pub fn match_rooms<'a>(
    rooms: &[Room],
    schedule: &'a [ScheduledRoom],
) -> Result<(Vec<Option<&'a ScheduledRoom>>, Option<String>)> {
    let mut rows = FxHashMap::default();
    for row in schedule {
        ensure!(rows.insert(row.room.as_str(), row).is_none(), "the room schedule has room {:?} twice", row.room);
    }
    let matched: Vec<_> = rooms.iter().map(|room| take_row(&mut rows, room)).collect();
    let Some(example) = rows.keys().min() else { return Ok((matched, None)) };
    let message = format!("{} rooms of the room schedule, such as {example:?}, are not in the model", rows.len());
    ensure!(rows.len() < schedule.len(), "{message}, and none is: was it made for another model?");
    Ok((matched, Some(message)))
}

/// Each room's use. Unlike [`match_rooms`] it refuses nothing, since grids without a room are not known yet.
pub fn uses(rooms: &[Room], schedule: &[ScheduledRoom]) -> Vec<Use> {
    let mut rows = schedule.iter().map(|row| (row.room.as_str(), row)).collect();
    rooms.iter().map(|room| Subject::new(room, take_row(&mut rows, room)).room_use).collect()
}

/// An id that looks like a formula was written with a guard, which a spreadsheet may or may not keep.
fn take_row<'a>(rows: &mut FxHashMap<&str, &'a ScheduledRoom>, room: &Room) -> Option<&'a ScheduledRoom> {
    rows.remove(room.id.as_str()).or_else(|| rows.remove(&*safe_text(&room.id)))
}

impl Subject {
    pub fn new(room: &Room, row: Option<&ScheduledRoom>) -> Self {
        let found = Use::of(room);
        let stated = row.and_then(|row| row.room_use).filter(|stated| *stated != found.0);
        let (room_use, basis) = stated.map_or(found, |stated| (stated, "room schedule"));
        let lighting_lux = row.and_then(|row| row.lighting_lux).unwrap_or(LIGHTING_LUX);
        let lighting_w_m2 = row.and_then(|row| row.lighting_w_m2).unwrap_or(lighting_lux * W_M2_PER_LUX);
        Self { area_m2: room.area_m2(), room_use, basis, lighting_lux, lighting_w_m2, ..Self::default() }
    }
}

pub fn to_csv<'a>(rooms: impl Iterator<Item = (&'a Room, &'a Subject)>) -> String {
    let mut listing = Listing::new([
        "room",
        "name",
        "storey",
        "area_m2",
        "use",
        "lit_from",
        "lighting_lux",
        "lighting_w_m2",
        "basis",
    ]);
    listing.rows.extend(rooms.map(|(room, subject)| {
        vec![
            Cell::text(&room.id),
            Cell::text(&room.name),
            Cell::text(room.storey.as_deref().unwrap_or_default()),
            Cell::Number((subject.area_m2 * 10.0).round() / 10.0, 1),
            Cell::Text(keyword(subject.room_use)),
            Cell::Text(keyword(subject.lit_from)),
            Cell::Number(subject.lighting_lux, 0),
            Cell::Number(subject.lighting_w_m2, 1),
            Cell::text(subject.basis),
        ]
    }));
    listing.csv()
}

/// Reads a room schedule as a spreadsheet saves it. It needs the columns `room` and `use`; a blank cell says nothing.
pub fn read_schedule(path: &Path) -> Result<Vec<ScheduledRoom>> {
    let batch = Reader::open(path, Options::default())?.read_all()?;
    let columns = &batch.table.columns;
    let column =
        |name: &str| columns.iter().position(|column| column.name.replace([' ', '-'], "_").eq_ignore_ascii_case(name));
    let read = || {
        let needed = |name: &str| column(name).with_context(|| format!("it has no column {name:?}"));
        let (room, _) = (needed("room")?, needed("use")?);
        let read_row = |row: usize| {
            let text = |name: &str| Some(batch.written(row, column(name)?)).filter(|text| !text.is_empty());
            let number = |name: &str| -> Result<Option<f64>> {
                let Some((text, index)) = text(name).zip(column(name)) else { return Ok(None) };
                let read =
                    batch.table.numbers(&columns[index].name).map(|numbers| numbers[row]).filter(|n| !n.is_nan());
                read.or_else(|| text.parse().ok())
                    .map(Some)
                    .with_context(|| format!("{name} is {text:?}, not a number"))
            };
            let scheduled = ScheduledRoom {
                room: batch.written(row, room).into(),
                room_use: text("use").map(|text| choice("use", &text)).transpose()?,
                lit_from: text("lit_from").map(|text| choice("lit_from", &text)).transpose()?,
                lighting_lux: number("lighting_lux")?,
                lighting_w_m2: number("lighting_w_m2")?,
            };
            scheduled.validate().map(|()| scheduled)
        };
        let rows = 0..batch.table.row_count();
        rows.map(|row| read_row(row).with_context(|| format!("line {}", batch.line(row)))).collect::<Result<Vec<_>>>()
    };
    read().with_context(|| path.display().to_string())
}

fn choice<T: ValueEnum>(column: &str, text: &str) -> Result<T> {
    T::from_str(text, true).map_err(|_| {
        let choices: Vec<_> = T::value_variants().iter().cloned().map(keyword).collect();
        anyhow!("{column} is {text:?}, which is not one of {}", choices.join(", "))
    })
}
