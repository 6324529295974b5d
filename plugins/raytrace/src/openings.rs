//! Finds the rectangles through which a cluster's light comes, from the windows that its rays have met.

use fanlight_rays::LANES;
use fanlight_sdk::Ray;
use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::model::Model;

/// The deepest reveal that is looked for around an upright window, and around a skylight.
const DEEPEST_REVEAL_M: f32 = 1.0;
const DEEPEST_WELL_M: f32 = 16.0;
/// How much wider than its glass a reveal may be.
const FRAME_M: f32 = 0.3;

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
pub struct Rectangle {
    /// Unit vectors along its width and height, and towards those who see light in it.
    pub axes: [Vec3; 3],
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

    pub fn area_m2(&self) -> f32 {
        self.size_m().element_product()
    }

    pub fn size_m(&self) -> Vec2 {
        self.high - self.low
    }

    pub fn centre_m(&self) -> Vec3 {
        self.at((self.low + self.high) / 2.0)
    }

    /// Roughly, over the sky's.
    pub fn luminance(&self) -> f32 {
        self.view.light / self.view.importance * (self.glazed_m2 / self.area_m2()).min(1.0)
    }

    /// The inner end of the reveal or light well around it, whose bright lining lights the room as much as the glass.
    fn mouth(self, model: &Model) -> Self {
        let ([across, up, normal], half_m) = (self.axes, self.size_m() / 2.0);
        let sideways = [(across, half_m.x), (up, half_m.y), (-across, half_m.x), (-up, half_m.y)];
        let deepest_m = if normal.z < -0.5 { DEEPEST_WELL_M } else { DEEPEST_REVEAL_M };
        // The deepest that it is known to be enclosed, and how far off its four sides are there.
        let (mut depth_m, mut sides_m) = (0.0, sideways.map(|(_, half_m)| half_m));
        for step_m in [16.0, 256.0, 4096.0].map(|steps| deepest_m / steps) {
            let start_m = depth_m;
            let at = |step: usize| start_m + step_m * (step + 1) as f32;
            let ray = |step: usize, direction: Vec3| Ray {
                origin_m: (self.centre_m() + normal * at(step)).into(),
                direction: direction.into(),
            };
            let rays: Vec<_> = (0..16).flat_map(|step| sideways.map(|(direction, _)| ray(step, direction))).collect();
            for (step, hits) in model.tracer.cast(&rays).chunks(4).enumerate() {
                let found_m: [f32; 4] = std::array::from_fn(|side| hits[side].distance_m.max(sideways[side].1));
                if found_m.iter().zip(sideways).any(|(found_m, (_, half_m))| *found_m > half_m + FRAME_M) {
                    break;
                }
                (depth_m, sides_m) = (at(step), found_m);
            }
            if depth_m >= deepest_m {
                // The window fills the end of the room itself.
                return self;
            }
        }
        // A sliver of bright lining outside the rectangle would be far noisier than a few wasted rays.
        let (middle, sides_m) = ((self.low + self.high) / 2.0, sides_m.map(|side_m| side_m + 0.01));
        Self {
            low: middle - Vec2::new(sides_m[2], sides_m[3]),
            high: middle + Vec2::new(sides_m[0], sides_m[1]),
            depth_m: self.depth_m + depth_m,
            ..self
        }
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

/// Up to 16, the brightest first.
pub fn openings(model: &Model, survey: &Survey) -> Vec<Rectangle> {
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
    found.into_iter().filter(|glass| glass.area_m2() > 1e-6).take(LANES).map(|glass| glass.mouth(model)).collect()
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
