//! A run of hours, with the luminance of each patch in each.

use fanlight_sdk::schemas::{DEFAULT_GROUND_REFLECTANCE, Site, Weather};
use fanlight_sdk::{Coefficients, Conditions, Hour};

use crate::luminance::{BLOCK_HOURS, Block, Distribution, blocks};
use crate::perez::{Atmosphere, CIE_CLEAR, nearness_of_sun};
use crate::sun::SunPath;
use crate::{Dome, SunPosition};

/// What lies under a sky.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    /// Degrees counter-clockwise from the scene's +Y to true north.
    pub north_deg: f64,
    pub reflectance: f32,
}

impl Default for Ground {
    fn default() -> Self {
        Self { north_deg: 0.0, reflectance: DEFAULT_GROUND_REFLECTANCE as f32 }
    }
}

impl From<Conditions> for Ground {
    fn from(conditions: Conditions) -> Self {
        Self { north_deg: conditions.north_deg.into(), reflectance: conditions.ground_reflectance }
    }
}

/// Irradiance at one time of a typical year.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moment {
    /// Standard time from the start of 1 January: 8.5 is 08:30.
    pub hour_of_year: f64,
    pub direct_normal_w_m2: f32,
    pub diffuse_horizontal_w_m2: f32,
}

impl Moment {
    /// The middle of one of a weather file's hours, counted from 0.
    pub fn of(weather: &Weather, hour: u16) -> Self {
        Self {
            hour_of_year: f64::from(hour) + 0.5,
            direct_normal_w_m2: weather.direct_normal_w_m2[usize::from(hour)],
            diffuse_horizontal_w_m2: weather.diffuse_horizontal_w_m2[usize::from(hour)],
        }
    }
}

/// The sun and the sky in each of some hours.
#[derive(Clone, Debug)]
pub struct Sky {
    hours: Vec<Hour>,
    ground: Ground,
    pub(crate) blocks: Vec<Block>,
}

impl Sky {
    /// Perez skies for some of a weather file's hours, counted from 0, with the sun at mid-hour.
    pub fn from_weather(weather: &Weather, hours_of_year: &[u16], ground: Ground) -> Self {
        Self::perez(&weather.site, hours_of_year.iter().map(|hour| Moment::of(weather, *hour)), ground)
    }

    /// Perez skies. A moment whose sun is under the horizon keeps its diffuse light.
    pub fn perez(site: &Site, moments: impl IntoIterator<Item = Moment>, ground: Ground) -> Self {
        let (mut path, dome) = (SunPath::new(site), Dome::new(ground.north_deg));
        let (hours, distributions): (Vec<_>, Vec<_>) = moments
            .into_iter()
            .map(|moment| {
                let mut hour = Hour {
                    hour_of_year: moment.hour_of_year as f32,
                    sun_direction: dome.to_scene(path.at(moment.hour_of_year)),
                    direct_normal_w_m2: moment.direct_normal_w_m2,
                    diffuse_horizontal_w_m2: moment.diffuse_horizontal_w_m2,
                    ..Hour::default()
                };
                let atmosphere = Atmosphere::new(&hour);
                hour.diffuse_horizontal_lux = hour.diffuse_horizontal_w_m2 * atmosphere.diffuse_lm_w();
                if hour.sun_direction[2] > 0.0 {
                    hour.direct_normal_lux = hour.direct_normal_w_m2 * atmosphere.direct_lm_w();
                }
                (hour, Distribution::Shaped(atmosphere.shape()))
            })
            .unzip();
        Self::new(hours, &distributions, ground)
    }

    /// Perez skies for the hours of a study.
    pub fn from_hours(hours: &[Hour], ground: Ground) -> Self {
        let shapes: Vec<_> = hours.iter().map(|hour| Distribution::Shaped(Atmosphere::new(hour).shape())).collect();
        Self::new(hours.to_vec(), &shapes, ground)
    }

    /// The CIE standard clear sky with its sun, as bright as the IES clear-day formulae make them. Dark at night.
    pub fn cie_clear(site: &Site, hour_of_year: f64, ground: Ground) -> Self {
        let sun_direction = SunPosition::at_hour_of_year(site, hour_of_year).direction(ground.north_deg);
        let mut hour = Hour { hour_of_year: hour_of_year as f32, sun_direction, ..Hour::default() };
        let height = sun_direction[2];
        if height > 0.0 {
            hour.direct_normal_lux = 127_500.0 * nearness_of_sun(hour.hour_of_year) * (-0.21 / height).exp();
            hour.diffuse_horizontal_lux = 800.0 + 15_500.0 * height.sqrt();
        }
        Self::new(vec![hour], &[Distribution::Shaped(CIE_CLEAR)], ground)
    }

    /// The CIE standard overcast sky that gives this illuminance on the open horizontal.
    pub fn cie_overcast(horizontal_lux: f32, ground: Ground) -> Self {
        let hour = Hour { sun_direction: [0.0, 0.0, 1.0], diffuse_horizontal_lux: horizontal_lux, ..Hour::default() };
        Self::new(vec![hour], &[Distribution::Overcast], ground)
    }

    fn new(hours: Vec<Hour>, distributions: &[Distribution], ground: Ground) -> Self {
        Self { blocks: blocks(&hours, distributions, ground), hours, ground }
    }

    /// What a study needs to know of this sky.
    pub fn hours(&self) -> &[Hour] {
        &self.hours
    }

    pub fn ground(&self) -> Ground {
        self.ground
    }

    pub fn dome(&self) -> Dome {
        Dome::new(self.ground.north_deg)
    }

    /// Each patch's cd/m2 in one of [`Self::hours`]. The sun is not in the sky, but it lights the ground.
    pub fn luminances(&self, hour: usize) -> Coefficients {
        let block = &self.blocks[hour / BLOCK_HOURS];
        std::array::from_fn(|patch| block.sky[patch].0[hour % BLOCK_HOURS])
    }

    /// One patch's cd/m2 in the 16 hours from `16 * run` on. Past the last hour they mean nothing.
    #[inline(always)]
    pub fn luminances_of_patch(&self, patch: usize, run: usize) -> &[f32; 16] {
        const RUNS: usize = BLOCK_HOURS / 16;
        &self.blocks[run / RUNS].sky[patch].0.as_chunks().0[run % RUNS]
    }

    /// [`Self::luminances`] with the sun spread over its four nearest patches, as reflected light is given it.
    pub fn luminances_with_sun(&self, hour: usize) -> Coefficients {
        let (block, mut luminances) = (&self.blocks[hour / BLOCK_HOURS], self.luminances(hour));
        for (patch, sun) in block.sun_patches.iter().zip(&block.sun) {
            luminances[usize::from(*patch)] += sun.0[hour % BLOCK_HOURS];
        }
        luminances
    }
}
