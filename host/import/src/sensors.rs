//! Radiance's `.pts` files: a position in metres and a direction on each line.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use fanlight_schemas::{InputRecord, MAX_COORDINATE_M, Sensor};
use glam::DVec3;

use crate::file;

const SEPARATORS: [char; 6] = [' ', '\t', ',', ';', '|', '"'];

pub fn read_sensors(path: &Path) -> Result<(Vec<Sensor>, InputRecord)> {
    file::read(path, file::MAX_TEXT_BYTES, parse_sensors)
}

pub fn parse_sensors(bytes: &[u8]) -> Result<Vec<Sensor>> {
    let text = file::text(bytes);
    let mut sensors = Vec::new();
    let mut width = None;
    let mut values = Vec::new();
    for (number, line) in (1..).zip(file::lines(&text)) {
        let line = without_comment(line);
        values.clear();
        values.extend(file::fields(line).map(file::number));
        if values.is_empty() {
            continue;
        }
        if sensors.is_empty() && values[0].is_none() && is_heading(line) {
            ensure!(is_in_order(line), "line {number} names the columns in another order than x y z dx dy dz");
            continue;
        }
        let (position_m, direction) = match values[..] {
            [Some(x), Some(y), Some(z)] => ([x, y, z], DVec3::Z),
            [Some(x), Some(y), Some(z), Some(dx), Some(dy), Some(dz)] => ([x, y, z], DVec3::new(dx, dy, dz)),
            _ => bail!("line {number} should be the numbers x y z dx dy dz, but is {}", file::quoted(line)),
        };
        let width = *width.get_or_insert(values.len());
        ensure!(width == values.len(), "line {number} has {} numbers, but those before have {width}", values.len());
        ensure!(position_m.iter().all(|v| v.abs() <= MAX_COORDINATE_M), "line {number} has a position beyond 1e9 m");
        let Some(direction) = direction.try_normalize() else { bail!("line {number} has no direction: it is 0 0 0") };
        sensors.push(Sensor { position_m, direction: direction.into(), ..Default::default() });
    }
    ensure!(!sensors.is_empty(), "it has no sensors: each line should be the numbers x y z dx dy dz");
    Ok(sensors)
}

/// A spreadsheet's error, such as `#DIV/0!` or `#N/A`, is no comment: its sensor would be dropped.
fn without_comment(line: &str) -> &str {
    let Some((before, after)) = line.split_once('#') else { return line };
    let word = after.split(SEPARATORS).next().unwrap_or_default();
    let is_error = word == "N/A" || word.ends_with(['!', '?']) && !word.contains(char::is_lowercase);
    if is_error { line } else { before }
}

/// A line with three numbers, or with a spreadsheet's error, is a sensor that went wrong.
fn is_heading(line: &str) -> bool {
    !line.contains('#') && line.split(SEPARATORS).filter_map(file::number).count() < 3
}

/// Whether a heading that names the columns has them in the order in which they are read.
fn is_in_order(heading: &str) -> bool {
    let place = |name: &str| heading.split(SEPARATORS).position(|word| word.eq_ignore_ascii_case(name));
    let places = ["x", "y", "z", "dx", "dy", "dz"].map(place);
    places[..3].contains(&None) || places.iter().flatten().is_sorted()
}
