//! Metrics against their definitions, on light whose hourly values are known.

use std::f32::consts::PI;

use fanlight_metrics::{
    Glare, GlareSource, area_weights, hourly_glare, measure, position_index, simplified_dgp, summarise_room,
};
use fanlight_sdk::schemas::{Sensor, Thresholds};
use fanlight_sdk::{Hour, Light, NONE, PATCH_COUNT, SunHit};
use fanlight_sky::{GROUND_PATCH, Ground, Sky};

const NOTHING: [f32; PATCH_COUNT] = [0.0; PATCH_COUNT];

/// Hours whose sun is on the horizon, and so adds nothing to the ground.
fn sky(diffuse_lux: &[f32]) -> Sky {
    let hour = |lux: &f32| Hour {
        sun_direction: [0.0, -1.0, 0.0],
        direct_normal_lux: 10_000.0,
        diffuse_horizontal_lux: *lux,
        ..Hour::default()
    };
    Sky::from_hours(&diffuse_lux.iter().map(hour).collect::<Vec<_>>(), Ground { north_deg: 0.0, reflectance: 1.0 })
}

/// It reads this share of the diffuse illuminance, off the white ground.
fn ground_only(share: f32) -> [f32; PATCH_COUNT] {
    let mut coefficients = NOTHING;
    coefficients[GROUND_PATCH] = share * PI;
    coefficients
}

#[track_caller]
fn assert_near(found: f32, expected: f32, gap: f32) {
    assert!((found - expected).abs() <= gap, "{found} is not {expected}");
}

#[test]
fn annual_metrics_count_every_hour_through_every_group() {
    let sky = sky(&[0.0, 600.0, 1500.0, 3100.0, 8000.0, 31_000.0, 0.0, 0.0]);
    let mut light = Light::by_groups(vec![0, NONE]);
    light.push_sensor(0, 0.02);
    // The two groups' beams pass 1000 lux only together.
    light.push_row(
        &ground_only(0.06),
        &NOTHING,
        &[SunHit { hour: 6, fraction: 0.06 }, SunHit { hour: 7, fraction: 0.09 }],
    );
    light.push_row(&NOTHING, &ground_only(0.04), &[SunHit { hour: 6, fraction: 0.06 }]);
    let [measured] = measure(&light, &sky, &Thresholds::default())[..] else { panic!("one sensor") };
    // Its hours are 0, 60, 150, 310, 800, 3100, 1200 and 900 lux.
    for (found, expected) in measured.value.to_array().into_iter().zip([10.0, 62.5, 71.25, 62.5, 1.0, 815.0]) {
        assert_near(found, expected, 0.01);
    }
    assert_near(measured.standard_error.df, 0.2, 1e-4);
    assert_near(measured.standard_error.mean_lux, 0.02 * 552.5, 0.01);
    let strict = Thresholds { da_lux: 1000.0, ase_lux: 500.0, ..Thresholds::default() };
    let value = measure(&light, &sky, &strict)[0].value;
    assert_eq!((value.da, value.sun_hours), (25.0, 2.0));
}

#[test]
fn the_error_of_da_is_what_that_error_in_the_light_would_do() {
    let sky = sky(&(0..2000).map(|hour| 1000.0 * 1.001f32.powi(hour)).collect::<Vec<_>>());
    let measured = |share: f32| {
        let mut light = Light::default();
        light.push_sensor(0, 0.03);
        light.push_row(&ground_only(share), &NOTHING, &[]);
        measure(&light, &sky, &Thresholds::default())[0]
    };
    let (usual, brighter) = (measured(0.1), measured(0.103));
    assert_near(usual.standard_error.da, brighter.value.da - usual.value.da, 0.1);
    assert_near(usual.standard_error.cda, brighter.value.cda - usual.value.cda, 0.05);
}

#[test]
fn rooms_weigh_sensors_by_area_and_leave_out_buried_ones() {
    let sensors = [(3.0, false), (1.0, false), (9.0, true)].map(|(area_m2, buried)| Sensor {
        area_m2,
        buried,
        ..Sensor::default()
    });
    let columns: [(&str, &[f64]); 3] =
        [("da", &[50.0, 10.0, 0.0]), ("sun_hours", &[250.0, 251.0, 999.0]), ("udi", &[1.0, f64::NAN, 1.0])];
    let room = summarise_room(columns, &area_weights(&sensors, 0..3), &Thresholds::default());
    let expected = [("ase", 25.0), ("da", 40.0), ("sda", 75.0), ("sun_hours", 250.25)];
    assert!(room.iter().map(|(name, value)| (name.as_str(), *value)).eq(expected), "{room:?}");
    assert!(summarise_room(columns, &area_weights(&sensors, [2]), &Thresholds::default()).is_empty());
}

/// Off a line of sight along +Y, and around it from straight up.
fn source_at(off_deg: f32, around_deg: f32) -> [f32; 3] {
    let (off, around) = (off_deg.to_radians(), around_deg.to_radians());
    [off.sin() * around.sin(), off.cos(), off.sin() * around.cos()]
}

#[test]
fn glare_indices_give_their_worked_values() {
    let index = |around_deg| position_index([0.0, 1.0, 0.0], source_at(30.0, around_deg));
    for (around_deg, expected) in [(0.0, 3.348), (45.0, 2.383), (90.0, 1.468), (180.0, 1.576)] {
        assert_near(index(around_deg), expected, 0.003);
    }
    let source =
        GlareSource { luminance_cd_m2: 5000.0, solid_angle_sr: 0.1, cosine: 0.866_025, position_index: index(45.0) };
    let glare = Glare::new(2000.0, [source]);
    assert_near(glare.dgp, 0.2877, 1e-4);
    assert_near(glare.cgi, 23.32, 0.01);
    assert_near(simplified_dgp(3473.0), 0.40, 1e-4);
    assert!(Glare::new(20.0, []).dgp < 0.01);
}

#[test]
fn the_sun_in_view_glares_more_than_the_same_light_from_all_round() {
    let mut light = Light::default();
    light.push_sensor(0, 0.0);
    light.push_row(&NOTHING, &ground_only(0.1), &[SunHit { hour: 1, fraction: 0.1 }]);
    let mut found = vec![];
    hourly_glare(&sky(&[10_000.0, 0.0]), &light, |_| [0.0, -1.0, 0.0], |_, hours| found = hours.to_vec());
    assert_near(found[0].vertical_lux, found[1].vertical_lux, 0.1);
    assert_near(found[0].dgp, 0.2187, 1e-4);
    assert_near(found[1].dgp, 0.2187 + 0.0918 * (1e6 / 6.797e-5 / 1000f32.powf(1.87)).log10(), 1e-3);
}

#[test]
fn each_hour_has_the_glare_of_its_own_bright_sky() {
    let sky = sky(&(0..70).map(|hour| 400.0 * hour as f32).collect::<Vec<_>>());
    let (view, patch) = ([0.0, -1.0, 0.0], sky.dome().patch([0.0, -0.95, 0.3]));
    let (direction, solid_angle_sr) = (sky.dome().direction(patch), fanlight_sky::solid_angle_sr(patch));
    let (mut light, mut direct, cosine) = (Light::default(), NOTHING, -direction[1]);
    direct[patch] = cosine * solid_angle_sr / 2.0;
    light.push_sensor(0, 0.0);
    light.push_row(&direct, &ground_only(0.05), &[]);
    let mut found = vec![];
    hourly_glare(&sky, &light, |_| view, |_, hours| found = hours.to_vec());
    let glaring = found.iter().filter(|glare| glare.cgi > 0.0).count();
    assert!(found.len() == 70 && (5..65).contains(&glaring), "{glaring}");
    for (hour, found) in found.iter().enumerate() {
        let (luminance_cd_m2, position_index) = (sky.luminances(hour)[patch] / 2.0, position_index(view, direction));
        let source = GlareSource { luminance_cd_m2, solid_angle_sr, cosine, position_index };
        let expected = Glare::new(found.vertical_lux, (luminance_cd_m2 > 2000.0).then_some(source));
        assert_near(found.dgp, expected.dgp, 1e-5);
        assert_near(found.cgi, expected.cgi, 1e-3);
    }
}
