//! Radiance's `.pts` files: a position in metres and a direction on each line.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use fanlight_schemas::{InputRecord, MAX_COORDINATE_M, Sensor};
use glam::DVec3;

use crate::file;

pub fn read_sensors(path: &Path) -> Result<(Vec<Sensor>, InputRecord)> {
    file::read(path, file::MAX_TEXT_BYTES, parse_sensors)
}

pub fn parse_sensors(bytes: &[u8]) -> Result<Vec<Sensor>> {
    let text = file::text(bytes);
    let mut sensors = Vec::new();
    let mut width = None;
    let mut values = Vec::new();
    for (number, line) in (1..).zip(file::lines(&text)) {
        let line = line.split('#').next().unwrap_or_default();
        values.clear();
        values.extend(file::fields(line).map(file::number));
        let is_heading = sensors.is_empty() && values.first() == Some(&None) && values.iter().flatten().count() < 3;
        if values.is_empty() || is_heading {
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
