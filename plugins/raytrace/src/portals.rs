//! Rectangles around the windows that light comes through, at which extra rays are aimed.
//!
//! A portal only steers rays: each is weighted by the density of all rays in its direction (the balance heuristic),
//! so a portal that is missing or misplaced costs noise and never light.

use std::f32::consts::PI;

use fanlight_rays::{LANES, Vectors, lanes_of};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};
use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::model::Model;

/// What rays have found beyond each side of a window's facets, by the side's index.
pub type Survey = FxHashMap<u32, View>;

#[derive(Clone, Copy, Default)]
pub struct View {
    /// Of all the rays that met it.
    pub importance: f32,
    /// The same, times the luminance that each found, over the sky's.
    pub light: f32,
}

#[derive(Clone, Copy)]
struct Rectangle {
    /// Unit vectors along its width and height, and towards those who see light in it.
    axes: [Vec3; 3],
    /// Along the first two axes.
    low: Vec2,
    high: Vec2,
    /// Along the third.
    depth_m: f32,
    glazed_m2: f32,
    view: View,
}

impl Rectangle {
    fn around(model: &Model, side: u32, view: View) -> Self {
        let (corners, normal) = (model.facet_of(side).corners_m, model.sides[side as usize].normal);
        let [a, b, c, d] = corners;
        let shorter_edge = if b.distance(a) < c.distance(b) { b - a } else { c - b };
        let width = if normal.z.abs() < 0.99 { Vec3::Z.cross(normal) } else { shorter_edge }.normalize();
        let axes = [width, normal.cross(width), normal];
        let glazed_m2 = (c - a).cross(d - b).length() / 2.0;
        Self { axes, low: Vec2::MAX, high: Vec2::MIN, depth_m: a.dot(normal), glazed_m2, view }.holding(corners)
    }

    fn holding(mut self, points_m: [Vec3; 4]) -> Self {
        for point in points_m.map(|point| Vec2::new(point.dot(self.axes[0]), point.dot(self.axes[1]))) {
            (self.low, self.high) = (self.low.min(point), self.high.max(point));
        }
        self
    }

    fn at(&self, point: Vec2) -> Vec3 {
        self.axes[0] * point.x + self.axes[1] * point.y + self.axes[2] * self.depth_m
    }

    fn area_m2(&self) -> f32 {
        (self.high - self.low).element_product()
    }

    /// One rectangle for both, if they lie in about one plane and it is no more than `waste` times their size.
    fn joined(&self, other: &Self, waste: f32) -> Option<Self> {
        let (low, high) = (other.low, other.high);
        let corners = [low, high, low.with_x(high.x), low.with_y(high.y)].map(|corner| other.at(corner));
        let is_level = |corner: &Vec3| (corner.dot(self.axes[2]) - self.depth_m).abs() < 0.1 * waste;
        if self.axes[2].dot(other.axes[2]) < 0.9 || !corners.iter().all(is_level) {
            return None;
        }
        let view = View {
            importance: self.view.importance + other.view.importance,
            light: self.view.light + other.view.light,
        };
        let joined = Self { glazed_m2: self.glazed_m2 + other.glazed_m2, view, ..self.holding(corners) };
        (joined.area_m2() <= (waste * joined.glazed_m2).max(self.area_m2() + other.area_m2())).then_some(joined)
    }
}

/// Up to 16 portals, one in each lane.
#[derive(Default)]
pub struct Portals {
    centres_m: [[f32; LANES]; 3],
    /// From edge to edge.
    widths_m: [[f32; LANES]; 3],
    heights_m: [[f32; LANES]; 3],
    normals: [[f32; LANES]; 3],
    /// 0 for a lane with no portal.
    areas_m2: [f32; LANES],
    /// Over the sky's.
    luminances: [f32; LANES],
    planes: Vec<Planes>,
}

/// A portal's own plane, and two that read from -1 to 1 across it.
struct Planes([[f32; 4]; 3]);

/// How one point shares its aimed rays among the portals.
pub struct Aim<S: Simd> {
    shares: f32x16<S>,
    chosen: mask32x16<S>,
    /// Roughly the illuminance that they bring, from a sky of unit luminance.
    pub light: f32,
}

impl Portals {
    pub fn new(model: &Model, survey: &Survey) -> Self {
        let least = survey.values().map(|view| view.light).fold(0.0, f32::max) * 0.002;
        let mut sides: Vec<_> = survey.iter().filter(|(_, view)| view.light > least).collect();
        sides.sort_by(|a, b| b.1.light.total_cmp(&a.1.light).then(a.0.cmp(b.0)));
        let mut found: Vec<_> =
            sides.iter().take(512).map(|(side, view)| Rectangle::around(model, **side, **view)).collect();
        for waste in [1.3, 1.3, 2.0, 4.0] {
            if waste < 2.0 || found.len() > LANES {
                found = join(found, waste);
            }
        }
        found.sort_by(|a, b| b.view.light.total_cmp(&a.view.light));
        let mut portals = Self::default();
        for (lane, portal) in found.iter().filter(|portal| portal.area_m2() > 1e-6).take(LANES).enumerate() {
            let ([across, up, normal], size) = (portal.axes, portal.high - portal.low);
            let centre = portal.at((portal.low + portal.high) / 2.0);
            for axis in 0..3 {
                portals.centres_m[axis][lane] = centre[axis];
                portals.widths_m[axis][lane] = across[axis] * size.x;
                portals.heights_m[axis][lane] = up[axis] * size.y;
                portals.normals[axis][lane] = normal[axis];
            }
            portals.areas_m2[lane] = portal.area_m2();
            portals.luminances[lane] =
                portal.view.light / portal.view.importance * (portal.glazed_m2 / portal.area_m2()).min(1.0);
            let through_centre = |v: Vec3| v.extend(-v.dot(centre)).to_array();
            portals.planes.push(Planes([normal, across * 2.0 / size.x, up * 2.0 / size.y].map(through_centre)));
        }
        portals
    }

    /// Nothing if no portal faces the point.
    #[inline(always)]
    pub fn aim<S: Simd>(&self, simd: S, position_m: Vec3, normal: Vec3) -> Option<Aim<S>> {
        let zero = f32x16::splat(simd, 0.0);
        let offsets = Vectors::load(simd, &self.centres_m).moved(&Vectors::splat(simd, position_m), zero - 1.0);
        let (square_m2, areas_m2) = (offsets.dot_each(&offsets), f32x16::load_array(simd, self.areas_m2));
        let depth_m = -offsets.dot_each(&Vectors::load(simd, &self.normals));
        // The mean height of the portal over the point's horizon, counting what is under it as 0.
        let reach_m = (Vectors::load(simd, &self.widths_m).dot(normal).abs()
            + Vectors::load(simd, &self.heights_m).dot(normal).abs())
            * 0.5;
        let (middle_m, top_m) = (offsets.dot(normal), (offsets.dot(normal) + reach_m).max(0.0));
        let height_m = middle_m.simd_ge(reach_m).select(middle_m, top_m * top_m / (reach_m * 4.0 + 1e-9));
        let spread_m2 = areas_m2.mul_add(1.0 / PI, square_m2) + 1e-9;
        let light = areas_m2 * height_m * depth_m / (spread_m2 * spread_m2) * f32x16::load_array(simd, self.luminances);
        let light = depth_m.simd_gt(0.005).select(light, zero);
        let chosen = light.simd_gt(light.reduce_max() * 0.02 + 1e-12);
        let total = chosen.select(light, zero).reduce_sum();
        if total > 0.0 { Some(Aim { shares: light * (1.0 / total), chosen, light: total }) } else { None }
    }

    /// Directions from a point to the portals, from points of the unit square.
    #[inline(always)]
    pub fn directions<S: Simd>(&self, aim: &Aim<S>, from_m: Vec3, [u, v]: [f32x16<S>; 2]) -> Vectors<S> {
        let (mut offsets, mut start) = ([u; 3], 0.0);
        for lane in lanes_of(aim.chosen) {
            let (is_its, across) = (u.simd_ge(start), ((u - start) * (1.0 / aim.shares[lane])).min(1.0) - 0.5);
            for (axis, offset) in offsets.iter_mut().enumerate() {
                let middle = across.mul_add(self.widths_m[axis][lane], self.centres_m[axis][lane] - from_m[axis]);
                *offset = is_its.select((v - 0.5).mul_add(self.heights_m[axis][lane], middle), *offset);
            }
            start += aim.shares[lane];
        }
        let offsets = Vectors(offsets);
        offsets.scaled(offsets.dot_each(&offsets).sqrt().recip())
    }

    /// The probability, for each steradian, that an aimed ray takes each direction.
    #[inline(always)]
    pub fn densities<S: Simd>(&self, simd: S, aim: &Aim<S>, from_m: Vec3, directions: &Vectors<S>) -> f32x16<S> {
        let mut sum = f32x16::splat(simd, 0.0);
        for lane in lanes_of(aim.chosen) {
            let [face, across, up] = self.planes[lane].0.map(glam::Vec4::from);
            let (from, cosines) = (from_m.extend(1.0), -directions.dot(face.truncate()));
            let per_cosine = cosines.recip();
            let distances_m = per_cosine * face.dot(from);
            let x = directions.dot(across.truncate()).mul_add(distances_m, across.dot(from));
            let y = directions.dot(up.truncate()).mul_add(distances_m, up.dot(from));
            // The slack keeps a ray that was aimed at the very edge inside.
            let is_inside = cosines.simd_gt(0.0) & x.abs().max(y.abs()).simd_le(1.0005);
            let density = distances_m * distances_m * per_cosine * (aim.shares[lane] / self.areas_m2[lane]);
            sum = is_inside.select(sum + density, sum);
        }
        sum
    }
}

fn join(rectangles: Vec<Rectangle>, waste: f32) -> Vec<Rectangle> {
    let mut kept: Vec<Rectangle> = vec![];
    for rectangle in rectangles {
        match kept.iter_mut().find_map(|known| Some((known.joined(&rectangle, waste)?, known))) {
            Some((joined, known)) => *known = joined,
            None => kept.push(rectangle),
        }
    }
    kept
}
