//! Sensors as coloured cells. Results do not say how a grid was laid, so its axes are read from the points.

use fanlight_schemas::{Point, Sensor};
use glam::{DMat2, DVec2, DVec3};
use rustc_hash::FxHashMap;

use crate::Scale;
use crate::number::{push_number, trimmed};

const SAMPLES: usize = 7;
/// The side of the cell of a sensor that has neither neighbours nor an area.
const LONE_CELL_M: f64 = 0.5;

/// One room's sensors, in a frame where a cell is a unit square.
pub struct Cells {
    transform: String,
    /// Each sensor's index and place, row by row.
    places: Vec<(usize, DVec2)>,
}

impl Cells {
    /// `sensors` holds at least one index, with its place in metres; `to_page` maps those to the drawing.
    pub fn new(sensors: &[(usize, DVec2)], mean_area_m2: f64, to_page: &glam::DAffine2) -> Self {
        let (origin, axes) = (sensors[sensors.len() / 2].1, axes(sensors, mean_area_m2));
        let to_cells = axes.inverse();
        let place = |point: DVec2| (to_cells * (point - origin) * 20.0).round() / 20.0;
        let mut places: Vec<_> = sensors.iter().map(|(index, point)| (*index, place(*point) + 0.0)).collect();
        places.sort_by(|(_, a), (_, b)| a.y.total_cmp(&b.y).then(a.x.total_cmp(&b.x)));
        // A stroke starts at its cell's edge, and overlaps the next a little so that no seam shows.
        let matrix =
            (*to_page * glam::DAffine2::from_mat2_translation(axes, origin - 0.52 * axes.x_axis)).to_cols_array();
        Self { transform: format!("matrix({})", matrix.map(|value| trimmed(value, 4)).join(" ")), places }
    }

    /// Appends a path for each colour. Neighbours of one colour are a single stroke.
    pub fn draw(&self, out: &mut String, values: &[f64], scale: &Scale, colours: &[String]) {
        let band_of = |index: usize| values.get(index).and_then(|value| scale.band(*value));
        let mut paths = vec![String::new(); colours.len()];
        let mut places = self.places.iter().map(|(index, place)| (band_of(*index), *place)).peekable();
        while let Some((band, start)) = places.next() {
            let mut length = 0.0;
            let follows = |place: DVec2, length: f64| place.abs_diff_eq(start + DVec2::X * (length + 1.0), 0.01);
            while places.next_if(|(next, place)| *next == band && follows(*place, length)).is_some() {
                length += 1.0;
            }
            if let Some(path) = band.map(|band| &mut paths[band]) {
                for (command, value) in [('M', start.x), (' ', start.y), ('h', length + 1.04)] {
                    path.push(command);
                    push_number(path, value, 2);
                }
            }
        }
        out.extend(["<g transform=\"", &self.transform, "\">"]);
        for (path, colour) in paths.iter().zip(colours).filter(|(path, _)| !path.is_empty()) {
            out.extend(["<path stroke=\"", colour, "\" d=\"", path, "\"/>"]);
        }
        out.push_str("</g>");
    }
}

/// A rectangle around each sensor, counter-clockwise about the way that it faces. Those of one grid tile.
pub fn sensor_quads(sensors: &[Sensor]) -> Vec<[Point; 4]> {
    let facing = |sensor: &Sensor| DVec3::from(sensor.direction).normalize_or(DVec3::Z);
    let mut grids: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, sensor) in sensors.iter().enumerate() {
        let way = (facing(sensor) * 20.0).round();
        let plane = (way.normalize().dot(sensor.position_m.into()) / 1.5).floor() as i64;
        grids.entry((&sensor.room, way.as_ivec3(), plane)).or_default().push(index);
    }
    let mut quads = vec![[[0.0; 3]; 4]; sensors.len()];
    for grid in grids.into_values() {
        let normal = facing(&sensors[grid[0]]);
        let x = DVec3::Z.cross(normal).try_normalize().unwrap_or(DVec3::X);
        let y = normal.cross(x);
        let position = |index: usize| DVec3::from(sensors[index].position_m);
        let places: Vec<_> =
            grid.iter().map(|at| (*at, DVec2::new(x.dot(position(*at)), y.dot(position(*at))))).collect();
        let sides = axes(&places, grid.iter().map(|index| sensors[*index].area_m2).sum::<f64>() / grid.len() as f64);
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|corner| sides * DVec2::from(corner));
        for index in grid {
            quads[index] = corners.map(|corner| (position(index) + x * corner.x + y * corner.y).to_array());
        }
    }
    quads
}

/// A cell's two sides, in metres: the typical step to the nearest sensor, and to the nearest across that.
fn axes(sensors: &[(usize, DVec2)], mean_area_m2: f64) -> DMat2 {
    let typical_step = |allowed: &dyn Fn(DVec2) -> bool| {
        let nearest = |(_, from): &(usize, DVec2)| {
            let steps = sensors.iter().map(|(_, to)| *to - *from).filter(|s| s.length_squared() > 1e-4 && allowed(*s));
            steps.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
        };
        let samples = SAMPLES.min(sensors.len());
        // Golden-ratio picks, since an even stride can fall on one edge of a grid.
        let picks = (0..samples).map(|pick| ((0.5 + pick as f64 * 0.618).fract() * sensors.len() as f64) as usize);
        let mut steps: Vec<DVec2> = picks.filter_map(|pick| nearest(&sensors[pick])).collect();
        steps.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        steps.get(steps.len() * 2 / 3).copied()
    };
    let (lone_m, longest_m) = match mean_area_m2.sqrt() {
        0.0 => (LONE_CELL_M, if sensors.len() < 9 { 2.0 * LONE_CELL_M } else { f64::MAX }),
        side_m => (side_m, 2.0 * side_m),
    };
    let along = typical_step(&|_| true).unwrap_or(DVec2::X * lone_m).clamp_length_max(longest_m);
    let across = along.normalize().perp();
    let is_across = |step: DVec2| step.dot(across).abs() > 0.7 * step.length();
    let across_m = typical_step(&is_across).map_or(along.length(), |step| step.dot(across).abs());
    DMat2::from_cols(along, across * across_m.min(longest_m).min(4.0 * along.length()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quads_tile_a_wall() {
        let sensor = |i: i32| Sensor {
            position_m: [7.0, f64::from(i % 4) * 0.4, f64::from(i / 4) * 0.6],
            direction: [2.0, 0.0, 0.0],
            ..Sensor::default()
        };
        for quad in sensor_quads(&(0..12).map(sensor).collect::<Vec<_>>()) {
            assert!(DVec3::from(fanlight_schemas::vector_area(&quad)).abs_diff_eq(DVec3::X * 0.24, 1e-9), "{quad:?}");
        }
    }

    proptest::proptest! {
        #[test]
        fn finds_a_turned_oblong_grid(angle in 0.0..6.3f64, along in 0.2..1.0f64, ratio in 1.1..1.9f64, columns in 2..9usize) {
            let turn = DMat2::from_angle(angle) * DMat2::from_diagonal(DVec2::new(along, along * ratio));
            let points = (0..columns * 4).map(|i| (i, turn * DVec2::new((i % columns) as f64, (i / columns) as f64)));
            let cells = Cells::new(&points.collect::<Vec<_>>(), along * along * ratio, &glam::DAffine2::IDENTITY);
            let (mut svg, scale) = (String::new(), Scale::new("", "", &[]));
            cells.draw(&mut svg, &[1.0; 40], &scale, &["red".into()]);
            proptest::prop_assert_eq!(svg.matches(&format!("h{columns}.04")).count(), 4, "{}", svg);
        }
    }
}
