//! The floor cutter: level sections through a closed mesh.

use std::collections::{BTreeMap, HashMap};

use fanlight_prepare::region::{Region, contains};
use fanlight_schemas::{Mesh, Outline, Point};
use glam::{DVec2, DVec3};

/// Faces that were meshed one by one meet only roughly: ends this near are joined.
const GAP_M: f64 = 0.05;
/// A corner this near to the line between its neighbours is no corner.
const STRAIGHT_M: f64 = 0.002;

/// The outlines in which the level `z_m` cuts a mass; none where its sides do not close.
/// Boundaries run counter-clockwise and holes clockwise.
pub fn cut_floor(mass: &Mesh, z_m: f64) -> Vec<Outline> {
    outlines(&section(mass, z_m), z_m)
}

pub(crate) fn section(mass: &Mesh, z_m: f64) -> Region {
    let rings = join(&crossings(mass, z_m));
    let filled = |ring: &Vec<[f64; 2]>| Outline {
        boundary_m: ring.iter().map(|&[x, y]| [x, y, z_m]).collect(),
        holes_m: vec![],
    };
    let areas: Vec<_> = rings.iter().map(filled).collect();
    // The winding of the triangles is not to be trusted, so nesting tells a courtyard from a wing that overlaps.
    let mut by_depth = BTreeMap::<usize, Vec<_>>::new();
    for (index, ring) in rings.into_iter().enumerate() {
        let is_around = |other: &usize| *other != index && ring.iter().all(|p| contains(&areas[*other], (*p).into()));
        by_depth.entry((0..areas.len()).filter(is_around).count()).or_default().push(ring);
    }
    by_depth.into_iter().fold(Region::default(), |plan, (depth, rings)| {
        if depth % 2 == 0 { plan.with(&Region::covering(rings)) } else { plan.without(&Region::covering(rings)) }
    })
}

/// A plan's pieces without needless corners or slivers.
pub(crate) fn outlines(plan: &Region, z_m: f64) -> Vec<Outline> {
    let mut pieces = plan.outlines(|point| point.extend(z_m));
    pieces.retain_mut(|piece| {
        piece.holes_m.retain_mut(straighten);
        straighten(&mut piece.boundary_m)
    });
    pieces
}

fn crossings(mass: &Mesh, z_m: f64) -> Vec<[DVec2; 2]> {
    let cross = |corners: [[f64; 3]; 3]| {
        let sides = (0..3).map(|i| (corners[i], corners[(i + 1) % 3]));
        let mut ends = sides
            .filter(|(a, b)| (a[2] > z_m) != (b[2] > z_m))
            .map(|(a, b)| DVec2::new(a[0], a[1]).lerp(DVec2::new(b[0], b[1]), (z_m - a[2]) / (b[2] - a[2])));
        Some([ends.next()?, ends.next()?])
    };
    mass.corners().filter_map(cross).filter(|[a, b]| a.distance(*b) > 1e-6).collect()
}

/// Follows segments from nearest end to nearest end, and keeps the chains that close.
fn join(segments: &[[DVec2; 2]]) -> Vec<Vec<[f64; 2]>> {
    let cell = |point: DVec2| (point / GAP_M).floor().as_i64vec2().to_array();
    let mut ends: HashMap<[i64; 2], Vec<(usize, usize)>> = HashMap::new();
    for (index, segment) in segments.iter().enumerate() {
        (0..2).for_each(|end| ends.entry(cell(segment[end])).or_default().push((index, end)));
    }
    let mut used = vec![false; segments.len()];
    let mut rings = vec![];
    for first in 0..segments.len() {
        if std::mem::replace(&mut used[first], true) {
            continue;
        }
        let [start, mut tip] = segments[first];
        let mut ring = vec![start.to_array()];
        loop {
            let [x, y] = cell(tip);
            let near = (0..9).filter_map(|i| ends.get(&[x - 1 + i % 3, y - 1 + i / 3])).flatten();
            let next = near
                .filter(|(index, _)| !used[*index])
                .map(|&(index, end)| (segments[index][end].distance(tip), index, end))
                .min_by(|a, b| a.0.total_cmp(&b.0));
            let closing_m = if ring.len() >= 3 { tip.distance(start) } else { f64::MAX };
            match next {
                Some((gap_m, index, end)) if gap_m <= GAP_M && gap_m + 1e-6 < closing_m => {
                    used[index] = true;
                    ring.push(tip.into());
                    tip = segments[index][1 - end];
                }
                _ => {
                    rings.extend((closing_m <= GAP_M).then_some(ring));
                    break;
                }
            }
        }
    }
    rings
}

/// Drops the corners that are none, and says whether a polygon is left.
fn straighten(ring: &mut Vec<Point>) -> bool {
    // Twice round, since the first corner is judged by a neighbour that may go later.
    for _ in 0..2 {
        let mut kept: Vec<Point> = vec![];
        for (index, &corner) in ring.iter().enumerate() {
            let before = DVec3::from(*kept.last().unwrap_or(&ring[ring.len() - 1]));
            let after = DVec3::from(*ring.get(index + 1).or(kept.first()).unwrap_or(&corner));
            if (after - before).cross(DVec3::from(corner) - before).length() > STRAIGHT_M * before.distance(after) {
                kept.push(corner);
            }
        }
        *ring = kept;
    }
    ring.len() >= 3
}
