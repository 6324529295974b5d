//! The sun against published positions, and the skies against their definitions.

use std::f32::consts::PI;

use fanlight_sdk::PATCH_COUNT;
use fanlight_sdk::schemas::{Site, Weather};
use fanlight_sky::{Dome, GROUND_PATCH, Ground, Moment, Row, Sky, SunPosition, solid_angle_sr};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

fn golden() -> Site {
    Site { latitude_deg: 39.742_476, longitude_deg: -105.1786, utc_offset_h: -7.0, ..Site::default() }
}

/// Every kind of sky, from black to cloudless, by day and by night.
fn varied_year(site: Site) -> Sky {
    let series = |period: usize, most: f32| {
        (0..8760).map(|hour| (hour % period) as f32 / period as f32).map(|x| x * x * most).collect()
    };
    let weather = Weather {
        site,
        direct_normal_w_m2: series(37, 1000.0),
        diffuse_horizontal_w_m2: series(53, 500.0),
        ..Weather::default()
    };
    Sky::from_weather(&weather, &(0..8760).collect::<Vec<_>>(), Ground { north_deg: 30.0, reflectance: 0.3 })
}

#[test]
fn the_sun_is_where_the_nrel_example_puts_it() {
    // Reda and Andreas: 17 October 2003, 12:30:30 local time. Their zenith angle includes 0.016 degrees of refraction.
    let sun = SunPosition::at_unix_time(golden().latitude_deg, golden().longitude_deg, 1_066_419_030.0);
    assert!(
        (sun.altitude_deg() - (90.0 - 50.128)).abs() < 0.02 && (sun.azimuth_deg() - 194.340).abs() < 0.02,
        "{sun:?}"
    );
    let noon = SunPosition::at_solar_time(51.5, 171, 12.0);
    assert!((noon.altitude_deg() - (90.0 - 51.5 + 23.44)).abs() < 0.02 && (noon.azimuth_deg() - 180.0).abs() < 1e-6);
    // With north along -X, south is +X.
    assert!(noon.direction(90.0)[0] > 0.4);
}

#[test]
fn each_hour_has_the_sun_of_its_middle() {
    for (index, hour) in varied_year(golden()).hours().iter().enumerate() {
        let expected = SunPosition::at_hour_of_year(&golden(), index as f64 + 0.5).direction(30.0);
        assert!(hour.sun_direction.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4));
        assert!(hour.sun_direction[2] > 0.0 || hour.direct_normal_lux == 0.0);
    }
}

#[test]
fn every_sky_holds_the_light_of_its_hour() {
    for latitude_deg in [0.0, -33.9, 69.7, 90.0] {
        let sky = varied_year(Site { latitude_deg, ..Site::default() });
        for (index, hour) in sky.hours().iter().enumerate().step_by(7) {
            let (alone, with_sun) = (sky.luminances(index), sky.luminances_with_sun(index));
            assert!(with_sun.iter().all(|luminance| (0.0..f32::MAX).contains(luminance)));
            let flux = |patch: usize| solid_angle_sr(patch) * (with_sun[patch] - alone[patch]);
            let horizontal = |patch: usize| solid_angle_sr(patch) * alone[patch] * sky.dome().direction(patch)[2];
            let global = hour.diffuse_horizontal_lux + hour.direct_normal_lux * hour.sun_direction[2];
            for (found, expected) in [
                ((1..PATCH_COUNT).map(horizontal).sum::<f32>(), hour.diffuse_horizontal_lux),
                ((1..PATCH_COUNT).map(flux).sum(), hour.direct_normal_lux),
                (alone[GROUND_PATCH], 0.3 * global / PI),
            ] {
                assert!((found - expected).abs() <= 0.007 * expected + 0.01, "{found} for {expected} in {hour:?}");
            }
        }
    }
}

#[test]
fn perez_skies_match_radiance() {
    // From gendaymtx for 21 June, 10:30: the ground, and the patches at 1, 12, 100 and 145, in cd/m2.
    let cases = [
        (0.0, 200.0, [1567.0, 5031.0, 5338.0, 7819.0, 9081.0]),
        (150.0, 300.0, [3097.0, 6998.0, 9136.0, 6590.0, 14237.0]),
        (500.0, 250.0, [4861.0, 7473.0, 9925.0, 5852.0, 12778.0]),
        (900.0, 80.0, [6049.0, 4185.0, 5715.0, 1895.0, 3377.0]),
    ];
    for (direct_normal_w_m2, diffuse_horizontal_w_m2, expected) in cases {
        let moment = Moment { hour_of_year: 171.0 * 24.0 + 10.5, direct_normal_w_m2, diffuse_horizontal_w_m2 };
        let found = Sky::perez(&golden(), [moment], Ground::default()).luminances(0);
        for (patch, expected) in [0, 1, 12, 100, 145].into_iter().zip(expected) {
            assert!((found[patch] / expected - 1.0f32).abs() < 0.02, "{} for {expected} at {patch}", found[patch]);
        }
    }
}

#[test]
fn cie_skies_have_their_standard_shapes() {
    let overcast = Sky::cie_overcast(7000.0 * PI / 9.0, Ground::default()).luminances(0);
    assert!((overcast[145] - 1000.0).abs() < 3.0 && (overcast[1] - 403.0).abs() < 3.0, "{overcast:?}");

    let clear = Sky::cie_clear(&golden(), 80.0 * 24.0 + 9.0, Ground::default());
    let (sun, found) = (clear.hours()[0].sun_direction, clear.luminances(0));
    let relative = |patch: usize| {
        let direction = clear.dome().direction(patch);
        let cos: f32 = (0..3).map(|axis| direction[axis] * sun[axis]).sum();
        (1.0 - (-0.32 / direction[2]).exp()) * (0.91 + 10.0 * (-3.0 * cos.acos()).exp() + 0.45 * cos * cos)
    };
    assert!(
        (1..PATCH_COUNT).all(|patch| (found[patch] / found[145] * relative(145) / relative(patch) - 1.0).abs() < 1e-3)
    );
}

#[test]
fn directions_fall_in_patches_by_their_solid_angles() {
    let (dome, mut counts, total) = (Dome::new(37.0), [0; PATCH_COUNT], 400_000);
    assert!((0..PATCH_COUNT).all(|patch| dome.patch(dome.direction(patch)) == patch));
    let direction = |index: usize| {
        let z = 1.0 - 2.0 * (index as f64 + 0.5) / total as f64;
        let (sin, cos) = (index as f64 * 2.399_963_229_728_653).sin_cos();
        [cos * (1.0 - z * z).sqrt(), sin * (1.0 - z * z).sqrt(), z].map(|v| v as f32)
    };
    let mut disagreements = 0;
    for first in (0..total).step_by(16) {
        let axes: [[f32; 16]; 3] = [0, 1, 2].map(|axis| std::array::from_fn(|lane| direction(first + lane)[axis]));
        let patches = dispatch!(Level::new(), simd => dome.patches(simd, axes.map(|axis| f32x16::load_array(simd, axis))).to_array());
        for (lane, patch) in patches.into_iter().enumerate() {
            counts[patch as usize] += 1;
            disagreements += usize::from(dome.patch(direction(first + lane)) != patch as usize);
        }
    }
    assert!(disagreements < total / 2000, "{disagreements}");
    assert!(
        (0..PATCH_COUNT)
            .all(|patch| (counts[patch] as f32 / total as f32 * 4.0 * PI / solid_angle_sr(patch) - 1.0).abs() < 0.02)
    );
}

#[test]
fn the_annual_product_is_the_plain_sum() {
    let sky = varied_year(golden());
    let coefficients: Vec<[f32; PATCH_COUNT]> = (0..16)
        .map(|row| std::array::from_fn(|patch| ((row * 31 + patch * 17) % 23).saturating_sub(9) as f32 * 1e-4))
        .collect();
    let rows: Vec<_> = coefficients.chunks(2).map(|pair| Row { direct: &pair[0], reflected: &pair[1] }).collect();
    let mut lux = vec![f32::NAN; rows.len() * 8760];
    sky.illuminate(&rows, &mut lux);
    for (index, found) in lux.iter().enumerate().step_by(13).chain([(lux.len() - 1, &lux[lux.len() - 1])]) {
        let (row, alone, with_sun) =
            (rows[index / 8760], sky.luminances(index % 8760), sky.luminances_with_sun(index % 8760));
        let expected: f32 = (0..PATCH_COUNT)
            .map(|patch| row.direct[patch] * alone[patch] + row.reflected[patch] * with_sun[patch])
            .sum();
        assert!((found - expected).abs() <= 1e-4 * expected, "{found} for {expected}");
    }
}
