//! What earlier rounds have shown of where the light is, so that later ones spend their rays there.

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::model::Side;

const PLACE_SIZE_M: f32 = 1.5;
/// Nothing is taken to have less light than this, so that rays go on looking where they have found none yet.
pub const DARK: f32 = 1e-4 * std::f32::consts::PI;

/// A cube of space, a plane in it, and whether it is seen through an odd number of windows.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Place(u64);

impl Place {
    pub fn of(position_m: Vec3, side: &Side, is_beyond_glass: bool) -> Self {
        let cube = (position_m / PLACE_SIZE_M + 32_768.37).to_array().map(|index| u64::from(index as u16));
        Self((cube[0] << 48 | cube[1] << 32 | cube[2] << 16) ^ u64::from(side.code) << 1 | u64::from(is_beyond_glass))
    }

    fn zone(self) -> usize {
        (self.0 & 1) as usize
    }
}

/// Illuminances are under a uniform sky of unit luminance.
pub struct Guide {
    /// The sum of the squares of the illuminances found, and their count.
    places: FxHashMap<Place, (f32, f32)>,
    /// On this side of the glass and beyond it: illuminance times importance, and importance.
    zones: [(f32, f32); 2],
}

impl Default for Guide {
    /// A side-lit room and a street, with next to no weight.
    fn default() -> Self {
        Self { places: FxHashMap::default(), zones: [0.1, 1.0].map(|light| (light * 1e-4, 1e-4)) }
    }
}

impl Guide {
    /// The root mean square, since a place that is rarely but strongly lit needs rays as a bright one does.
    pub fn light(&self, place: Place) -> f32 {
        let (light, importance) = self.zones[place.zone()];
        let (squares, count) = self.places.get(&place).copied().unwrap_or_default();
        ((squares + (light / importance).powi(2)) / (count + 1.0)).sqrt().max(DARK)
    }

    pub fn learn(&mut self, place: Place, light: f32, importance: f32) {
        let (known, zone) = (self.places.entry(place).or_default(), &mut self.zones[place.zone()]);
        *known = (known.0 + light * light, known.1 + 1.0);
        *zone = (zone.0 + light * importance, zone.1 + importance);
    }
}
