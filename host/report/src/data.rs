//! The files that scripts read.

use std::io::{self, Write};

use anyhow::Result;
use fanlight_schemas::{Analysis, Column, Values};
use rayon::prelude::*;
use serde::Serialize;

use crate::listing::{Cell, Listing, push_csv_text};
use crate::number::push_number;
use crate::summary::room_metrics;

const FIRST_SENSOR_COLUMNS: [&str; 6] = ["df", "da", "cda", "udi", "sun_hours", "mean_lux"];

/// A row for each sensor, in their order.
pub fn sensors_csv(analysis: &Analysis) -> String {
    const ROWS_A_TASK: usize = 2048;
    let mut columns: Vec<&Column> = analysis.metrics.columns.iter().collect();
    columns.sort_by_key(|column| FIRST_SENSOR_COLUMNS.iter().position(|name| *name == column.name).unwrap_or(6));
    let mut out = String::from("room,x,y,z,plugin,");
    for column in &columns {
        push_csv_text(&mut out, &column.name);
        out.push(',');
    }
    out.push_str("buried\n");
    let block = |(block, sensors): (usize, &[fanlight_schemas::Sensor])| {
        let mut out = String::with_capacity(sensors.len() * (64 + 8 * columns.len()));
        for (sensor, row) in sensors.iter().zip(block * ROWS_A_TASK..) {
            push_csv_text(&mut out, &sensor.room);
            for coordinate in sensor.position_m {
                out.push(',');
                push_number(&mut out, coordinate, 6);
            }
            out.push(',');
            push_csv_text(&mut out, analysis.plugin_of(row).map_or("", |plugin| &plugin.id));
            for column in &columns {
                out.push(',');
                match &column.values {
                    Values::Numbers(values) | Values::Times { clock_s: values, .. } => {
                        push_number(&mut out, values.get(row).copied().unwrap_or(f64::NAN), 4);
                    }
                    Values::Text(values) => push_csv_text(&mut out, values.get(row).map_or("", String::as_str)),
                }
            }
            out.push_str(if sensor.buried { ",1\n" } else { ",0\n" });
        }
        out
    };
    let blocks: Vec<String> = analysis.sensors.par_chunks(ROWS_A_TASK).enumerate().map(block).collect();
    out.reserve(blocks.iter().map(String::len).sum());
    out.extend(blocks);
    out
}

/// A row for each room. One that was not assessed has blank results.
pub fn rooms_csv(analysis: &Analysis) -> String {
    let metrics = room_metrics(analysis);
    let last = ["storey", "sensors", "plugin", "estimate", "note"];
    let mut listing = Listing::new(["room", "name", "area_m2"].into_iter().chain(metrics.iter().copied()).chain(last));
    for result in &analysis.rooms {
        let mut row = vec![Cell::text(&result.room.id), Cell::text(&result.room.name), Cell::Number(result.area_m2, 2)];
        row.extend(metrics.iter().map(|name| Cell::maybe(result.metrics.get(*name).copied(), 2)));
        row.extend([
            Cell::text(result.room.storey.as_deref().unwrap_or_default()),
            Cell::Number(result.sensor_count as f64, 0),
            Cell::text(&result.plugin),
            Cell::Number(u8::from(result.is_estimate).into(), 0),
            Cell::text(result.note.as_deref().unwrap_or_default()),
        ]);
        listing.rows.push(row);
    }
    listing.csv()
}

/// JSON with a line for each top-level field and for each of their items: readable, and little longer than compact.
pub fn json(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut out = Vec::with_capacity(1 << 16);
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, ShallowIndent::default()))?;
    out.push(b'\n');
    Ok(out)
}

#[derive(Default)]
struct ShallowIndent {
    depth: usize,
}

impl ShallowIndent {
    fn open(&mut self, writer: &mut (impl Write + ?Sized), bracket: &[u8]) -> io::Result<()> {
        self.depth += 1;
        writer.write_all(bracket)
    }

    fn close(&mut self, writer: &mut (impl Write + ?Sized), bracket: &[u8]) -> io::Result<()> {
        self.depth -= 1;
        if self.depth == 0 {
            writer.write_all(b"\n")?;
        }
        writer.write_all(bracket)
    }

    fn item(&self, writer: &mut (impl Write + ?Sized), first: bool) -> io::Result<()> {
        if !first {
            writer.write_all(b",")?;
        }
        match self.depth {
            1 => writer.write_all(b"\n  "),
            2 => writer.write_all(b"\n    "),
            _ => Ok(()),
        }
    }
}

impl serde_json::ser::Formatter for ShallowIndent {
    fn begin_array<W: Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        self.open(writer, b"[")
    }

    fn end_array<W: Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        self.close(writer, b"]")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        self.item(writer, first)
    }

    fn begin_object<W: Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        self.open(writer, b"{")
    }

    fn end_object<W: Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        self.close(writer, b"}")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        self.item(writer, first)
    }
}
