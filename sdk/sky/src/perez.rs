//! Perez and others' models: luminous efficacy (Solar Energy 44, 1990) and all-weather luminance (50, 1993).

use std::f32::consts::{FRAC_PI_2, TAU};

const SOLAR_CONSTANT_W_M2: f32 = 1367.0;
/// At a dew point of 11 degrees C, as Radiance assumes.
const PRECIPITABLE_WATER_CM: f32 = 2.0037;
/// Where each class of clearness after the first starts.
const CLEARNESS_EDGES: [f32; 7] = [1.065, 1.23, 1.5, 1.95, 2.8, 4.5, 6.2];

/// 1990, table 4, by class.
const DIFFUSE_EFFICACY: [[f32; 4]; 8] = [
    [97.24, -0.46, 12.00, -8.91],
    [107.22, 1.15, 0.59, -3.95],
    [104.97, 2.96, -5.53, -8.77],
    [102.39, 5.59, -13.95, -13.90],
    [100.71, 5.94, -22.75, -23.74],
    [106.42, 3.83, -36.15, -28.83],
    [141.88, 1.90, -53.24, -14.03],
    [152.23, 0.35, -45.27, -7.98],
];
const DIRECT_EFFICACY: [[f32; 4]; 8] = [
    [57.20, -4.55, -2.98, 117.12],
    [98.99, -3.46, -1.21, 12.38],
    [109.83, -4.90, -1.71, -8.81],
    [110.34, -5.84, -1.99, -4.56],
    [106.36, -3.97, -1.75, -6.16],
    [107.19, -1.25, -1.51, -26.73],
    [105.75, 0.77, -1.26, -34.44],
    [101.18, 1.58, -1.10, -8.29],
];

/// 1993, table 1: by class, four coefficients for each of a, b, c, d and e.
#[rustfmt::skip]
const SHAPES: [[[f32; 4]; 5]; 8] = [
    [[1.3525, -0.2576, -0.2690, -1.4366], [-0.7670, 0.0007, 1.2734, -0.1233], [2.8000, 0.6004, 1.2375, 1.0000],
     [1.8734, 0.6297, 0.9738, 0.2809], [0.0356, -0.1246, -0.5718, 0.9938]],
    [[-1.2219, -0.7730, 1.4148, 1.1016], [-0.2054, 0.0367, -3.9128, 0.9156], [6.9750, 0.1774, 6.4477, -0.1239],
     [-1.5798, -0.5081, -1.7812, 0.1080], [0.2624, 0.0672, -0.2190, -0.4285]],
    [[-1.1000, -0.2515, 0.8952, 0.0156], [0.2782, -0.1812, -4.5000, 1.1766], [24.7219, -13.0812, -37.7000, 34.8438],
     [-5.0000, 1.5218, 3.9229, -2.6204], [-0.0156, 0.1597, 0.4199, -0.5562]],
    [[-0.5484, -0.6654, -0.2672, 0.7117], [0.7234, -0.6219, -5.6812, 2.6297], [33.3389, -18.3000, -62.2500, 52.0781],
     [-3.5000, 0.0016, 1.1477, 0.1062], [0.4659, -0.3296, -0.0876, -0.0329]],
    [[-0.6000, -0.3566, -2.5000, 2.3250], [0.2937, 0.0496, -5.6812, 1.8415], [21.0000, -4.7656, -21.5906, 7.2492],
     [-3.5000, -0.1554, 1.4062, 0.3988], [0.0032, 0.0766, -0.0656, -0.1294]],
    [[-1.0156, -0.3670, 1.0078, 1.4051], [0.2875, -0.5328, -3.8500, 3.3750], [14.0000, -0.9999, -7.1406, 7.5469],
     [-3.4000, -0.1078, -1.0750, 1.5702], [-0.0672, 0.4016, 0.3017, -0.4844]],
    [[-1.0000, 0.0211, 0.5025, -0.5119], [-0.3000, 0.1922, 0.7023, -1.6317], [19.0000, -5.0000, 1.2438, -1.9094],
     [-4.0000, 0.0250, 0.3844, 0.2656], [1.0468, -0.3788, -2.4517, 1.4656]],
    [[-1.0500, 0.0289, 0.4260, 0.3590], [-0.3250, 0.1156, 0.7781, 0.0025], [31.0625, -14.5000, -46.1148, 55.3750],
     [-7.2312, 0.4050, 13.3500, 0.6234], [1.5000, -0.6426, 1.8564, 0.5636]],
];

/// The `a` to `e` of (1 + a exp(b / cos Z)) (1 + c exp(d g) + e cos2 g), the relative luminance at an angle Z from
/// the zenith and g from the sun.
pub(crate) type Shape = [f32; 5];

/// The CIE standard clear sky has the same form.
pub(crate) const CIE_CLEAR: Shape = [-1.0, -0.32, 10.0 / 0.91, -3.0, 0.45 / 0.91];

/// The sun's strength outside the atmosphere, over its yearly mean: Spencer's series.
pub(crate) fn nearness_of_sun(hour_of_year: f32) -> f32 {
    let (sin, cos) = ((hour_of_year / 24.0).floor() * (TAU / 365.0)).sin_cos();
    1.00011 + 0.034_221 * cos + 0.001_28 * sin + 0.000_719 * (cos * cos - sin * sin) + 0.000_154 * sin * cos
}

/// The cosine of the zenith angle at which the models take the sun: not under the horizon, nor on the zenith's patch.
pub(crate) fn model_height(sun_height: f32) -> f32 {
    sun_height.clamp(0.0, 0.998_629_5)
}

/// The state of the atmosphere in one hour.
pub(crate) struct Atmosphere {
    zenith_rad: f32,
    cos_zenith: f32,
    brightness: f32,
    class: usize,
}

impl Atmosphere {
    pub fn new(hour: &fanlight_sdk::Hour) -> Self {
        let cos_zenith = model_height(hour.sun_direction[2]);
        let zenith_rad = cos_zenith.acos().min(FRAC_PI_2);
        // Kasten, 1966.
        let air_mass = 1.0 / (cos_zenith + 0.15 * (93.885 - zenith_rad.to_degrees()).powf(-1.253));
        let diffuse = hour.diffuse_horizontal_w_m2;
        let clearness = 1.0 + hour.direct_normal_w_m2 / diffuse.max(1e-6) / (1.0 + 1.041 * zenith_rad.powi(3));
        Self {
            zenith_rad,
            cos_zenith,
            brightness: (diffuse * air_mass / (SOLAR_CONSTANT_W_M2 * nearness_of_sun(hour.hour_of_year))).max(0.01),
            class: CLEARNESS_EDGES.iter().filter(|edge| clearness >= **edge).count(),
        }
    }

    pub fn diffuse_lm_w(&self) -> f32 {
        let [a, b, c, d] = DIFFUSE_EFFICACY[self.class];
        (a + b * PRECIPITABLE_WATER_CM + c * self.cos_zenith + d * self.brightness.ln()).max(0.0)
    }

    pub fn direct_lm_w(&self) -> f32 {
        let [a, b, c, d] = DIRECT_EFFICACY[self.class];
        (a + b * PRECIPITABLE_WATER_CM + c * (5.73 * self.zenith_rad - 5.0).exp() + d * self.brightness).max(0.0)
    }

    pub fn shape(&self) -> Shape {
        // The fit has no data for dim intermediate skies, and turns negative there.
        let brightness = if (1..=4).contains(&self.class) { self.brightness.max(0.2) } else { self.brightness };
        let (table, zenith) = (&SHAPES[self.class], self.zenith_rad);
        let mut shape = table.map(|x| x[0] + x[1] * zenith + brightness * (x[2] + x[3] * zenith));
        if self.class == 0 {
            let [_, _, c, d, _] = table;
            shape[2] = (brightness * (c[0] + c[1] * zenith)).powf(c[2]).min(20.0).exp() - c[3];
            shape[3] = d[2] + brightness * d[3] - (brightness * (d[0] + d[1] * zenith)).min(20.0).exp();
        }
        shape
    }
}
