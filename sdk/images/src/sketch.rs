//! A quick, noisy estimate of a floor's light, from a few photons for each pixel.
//!
//! Each photon starts on a window. Followed outwards it finds its sky; followed inwards it lights the pixels that it
//! passes on its way down through a slab about the work plane, which is far less noisy than counting where it lands.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use fanlight_sdk::{Hit, NONE};
use glam::Vec3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::climate::{Climate, FACING, Lanes, OVERCAST};
use crate::paths::{Path, Walker, cosine_weighted, even_points};
use crate::windows::{Window, windows};
use crate::{Floor, Plan};

const PHOTONS_PER_M2: f32 = 12.0;
/// The least count for a floor, and for a window.
const MIN_PHOTONS: [f32; 2] = [8000.0, 16.0];
/// Photons are traced this many at a time, which bounds memory.
const BATCH: usize = 2048;
/// How far the slab reaches below and above the work plane, for light straight from a window and for reflected light.
const SLABS_M: [[f32; 2]; 2] = [[0.2, 0.2], [0.5, 0.6]];
/// Paths from each room that look for light which comes through no window; and more, once one has found some.
const PROBES: [usize; 2] = [64, 1024];

pub struct Sketch {
    /// For each pixel, the lumens that fall on it straight from a window, and after reflection indoors.
    pub lumens: [Vec<Lanes>; 2],
    pub photons_per_m2: f32,
    /// By room: the daylight factor that the photons miss, in percent.
    pub missed_df: BTreeMap<u32, f32>,
}

struct Tracing<'a> {
    walker: &'a Walker<'a>,
    climate: &'a Climate,
    floor: &'a Floor,
    plan: &'a Plan,
    windows: Vec<Window>,
    slabs_m: [[f32; 2]; 2],
}

impl Sketch {
    pub fn new(walker: &Walker, climate: &Climate, floor: &Floor, plan: &Plan) -> Self {
        let seed = walker.study.conditions.seed;
        let mut dice = Pcg32::seed_from_u64(seed);
        let clear_m = (floor.plane_z_m - floor.extent_m(&walker.study)[0]).max(0.0);
        let slabs_m = SLABS_M.map(|[below, above]| [floor.plane_z_m - below.min(clear_m), floor.plane_z_m + above]);
        let tracing =
            Tracing { walker, climate, floor, plan, windows: windows(walker, floor, plan, &mut dice), slabs_m };

        let area_m2 = (plan.floor_pixels().count() as f32 * plan.frame.pixel_m.powi(2)).max(1.0);
        let photons = (PHOTONS_PER_M2 * area_m2).max(MIN_PHOTONS[0]);
        // A small window may be all that its room has, so it gets more than its share.
        let claim = |window: &Window| window.area_m2().powf(0.75);
        let claims: f32 = tracing.windows.iter().map(claim).sum();
        let mut lumens = [(); 2].map(|()| vec![[0.0; 16]; plan.frame.pixel_count()]);
        for window in &tracing.windows {
            let count = (photons * claim(window) / claims).max(MIN_PHOTONS[1]) as usize;
            let mut points = even_points(&mut dice).take(count).peekable();
            while points.peek().is_some() {
                tracing.shoot(
                    window,
                    points.by_ref().take(BATCH),
                    PI * window.area_m2() / count as f32,
                    &mut lumens,
                    &mut dice,
                );
            }
        }
        Self { lumens, photons_per_m2: photons / area_m2, missed_df: tracing.missed_df(&mut dice) }
    }
}

impl Tracing<'_> {
    /// Whether a path that looks for its sky is about to leave by one of the floor's windows. That light is that window's.
    fn leaves(&self, path: &Path, hit: &Hit) -> bool {
        let triangle = hit.triangle as usize;
        if hit.triangle == NONE
            || self.walker.study.surfaces[self.walker.study.triangles[triangle].surface as usize].kind
                == fanlight_sdk::abi::FL_OPAQUE
        {
            return false;
        }
        let window = self.windows.get(self.windows.partition_point(|window| window.triangles.end <= triangle));
        window.is_some_and(|window| window.triangles.contains(&triangle) && window.outward.dot(path.direction) > 0.0)
    }

    fn shoot(
        &self,
        window: &Window,
        points: impl Iterator<Item = [f32; 4]>,
        etendue: f32,
        lumens: &mut [Vec<Lanes>; 2],
        dice: &mut Pcg32,
    ) {
        let start = |(id, [a, b, c, d]): (usize, [f32; 4])| {
            let (triangle, origin_m) = window.point(self.walker, [c, d]);
            (triangle, Path::new(id, origin_m, cosine_weighted(window.outward, [a, b])))
        };
        let (triangles, starts): (Vec<_>, Vec<_>) = points.enumerate().map(start).unzip();
        let mut skies = vec![None; starts.len()];
        self.walker.walk(starts.clone(), dice, |path, hit| {
            if hit.triangle == NONE {
                skies[path.id] = Some((self.climate.dome.patch(path.direction.into()), path.weight, path.has_bounced));
            }
            !self.leaves(path, hit)
        });

        let (facade, facing) = (self.climate.facade(window.outward), window.outward.truncate());
        let (mut photons, mut loads) = (Vec::with_capacity(starts.len()), Vec::with_capacity(starts.len()));
        for ((start, triangle), sky) in starts.iter().zip(triangles).zip(skies) {
            let Some((patch, weight, has_bounced)) = sky else { continue };
            let mut photon = Path::new(photons.len(), start.origin_m, -start.direction);
            self.walker.scatter(&mut photon, triangle, false, dice);
            let lumens = etendue * weight * std::mem::replace(&mut photon.weight, 1.0);
            let mut load =
                [usize::from(has_bounced), 1].map(|kind| facade[patch][kind].map(|luminance| luminance * lumens));
            for lanes in &mut load {
                [lanes[FACING], lanes[FACING + 1]] = (facing * lanes[OVERCAST]).to_array();
            }
            photons.push(photon);
            loads.push((load, dice.random::<f32>()));
        }
        self.walker.walk(photons, dice, |path, hit| {
            let (kind, (load, offset)) = (usize::from(path.has_bounced), &loads[path.id]);
            self.light(path, hit, &load[kind], *offset, self.slabs_m[kind], &mut lumens[kind]);
            true
        });
    }

    /// Shares a photon's load among the pixels that it passes while it falls through a slab.
    fn light(
        &self,
        path: &Path,
        hit: &Hit,
        load: &Lanes,
        offset: f32,
        [low_m, high_m]: [f32; 2],
        lumens: &mut [Lanes],
    ) {
        let (frame, fall) = (&self.plan.frame, -path.direction.z);
        let longest_m = (frame.width + frame.height) as f32 * frame.pixel_m;
        let from_m = ((path.origin_m.z - high_m) / fall).max(0.0);
        let length_m = ((path.origin_m.z - low_m) / fall).min(hit.distance_m).min(longest_m) - from_m;
        if fall > 0.0 && length_m > 0.0 {
            let way = frame.turn(path.direction.truncate()) * (length_m / frame.pixel_m);
            let steps = way.length() as u32 + 1;
            let share = path.weight * length_m * fall / ((high_m - low_m) * steps as f32);
            let (load, step) = (load.map(|lumens| lumens * share), way / steps as f32);
            let first = frame.place((path.origin_m + path.direction * from_m).truncate()) + step * offset;
            for pixel in (0..steps).filter_map(|index| self.plan.owner(first + step * index as f32)) {
                lumens[pixel].iter_mut().zip(&load).for_each(|(sum, lumens)| *sum += lumens);
            }
        }
    }

    fn missed_df(&self, dice: &mut Pcg32) -> BTreeMap<u32, f32> {
        let mut by_room = BTreeMap::<u32, Vec<usize>>::new();
        self.plan
            .floor_pixels()
            .for_each(|pixel| by_room.entry(self.plan.rooms[pixel].unwrap_or(NONE)).or_default().push(pixel));
        let sky = self.climate.facade(Vec3::Z);
        let mut probe = |pixels: &[usize], count: usize| {
            let start = |[a, b, c, _]: [f32; 4]| {
                let centre = self.plan.frame.centre(pixels[(c * pixels.len() as f32) as usize % pixels.len()]);
                Path::new(0, centre.extend(self.floor.plane_z_m), cosine_weighted(Vec3::Z, [a, b]))
            };
            let mut df = 0.0;
            self.walker.walk(even_points(dice).take(count).map(start).collect(), dice, |path, hit| {
                if hit.triangle == NONE {
                    df += PI * path.weight * sky[self.climate.dome.patch(path.direction.into())][0][OVERCAST];
                }
                !self.leaves(path, hit)
            });
            df / count as f32
        };
        let mut of_room = |pixels: &[usize]| {
            if probe(pixels, PROBES[0] + pixels.len() / 8) > 0.0 { probe(pixels, PROBES[1]) } else { 0.0 }
        };
        by_room.iter().map(|(room, pixels)| (*room, of_room(pixels))).collect()
    }
}
