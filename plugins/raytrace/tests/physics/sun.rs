//! The sun is where it should be.

use fanlight_metrics::{hourly_lux, measure};
use fanlight_sdk::OwnedStudy;
use fanlight_sdk::schemas::{Material, Point, Scene, Site, Thresholds};
use fanlight_sky::{Moment, Sky};

use crate::scenes::*;

fn annual(scene: &Scene, latitude_deg: f64) -> Vec<fanlight_metrics::Metrics> {
    let mut study = precise(scene, 0.4);
    let sky = fine_year(latitude_deg, &study);
    study.hours = sky.hours().to_vec();
    measure(&solve(&study), &sky, &Thresholds::default()).iter().map(|measured| measured.value).collect()
}

fn turned(mut scene: Scene, degrees: f64) -> Scene {
    let (sin, cos) = degrees.to_radians().sin_cos();
    let points = scene.meshes.iter_mut().flat_map(|mesh| &mut mesh.vertices_m);
    for point in points.chain(scene.sensors.iter_mut().map(|sensor| &mut sensor.position_m)) {
        let [x, y, z]: Point = *point;
        *point = [x * cos - y * sin, x * sin + y * cos, z];
    }
    scene
}

#[test]
fn turning_the_model_and_north_together_changes_nothing() {
    let [before, after] =
        [side_lit(), Scene { north_deg: 37.0, ..turned(side_lit(), 37.0) }].map(|scene| annual(&scene, 45.0));
    assert!(before.iter().any(|sensor| sensor.sun_hours > 100.0));
    assert!(before.iter().zip(&after).all(|(before, after)| (before.sun_hours - after.sun_hours).abs() <= 1.0));
    let [before, after] = [before, after].map(|all| all.iter().map(|sensor| sensor.mean_lux).collect::<Vec<_>>());
    assert_close(&after, &before, 0.03);
}

#[test]
fn east_glass_gets_the_morning_sun_in_both_hemispheres() {
    for latitude_deg in [50.0, -35.0] {
        let mut study = OwnedStudy::new(&turned(side_lit(), 90.0));
        study.hours = fine_year(latitude_deg, &study).hours().to_vec();
        let hits = solve(&study).sun;
        assert!(hits.len() > 100 && hits.iter().all(|hit| study.hours[hit.hour as usize].hour_of_year % 24.0 < 12.0));
    }
}

#[test]
fn east_and_west_rooms_match_under_symmetric_weather() {
    let [east, west] = [90.0, -90.0].map(|degrees| annual(&turned(side_lit(), degrees), 45.0));
    let room = |all: &[fanlight_metrics::Metrics]| {
        [mean(all.iter().map(|m| m.mean_lux)), mean(all.iter().map(|m| m.sun_hours))]
    };
    assert_close(&room(&east), &room(&west), 0.04);
}

#[test]
fn the_beam_passes_glass_at_its_transmittance() {
    for transmittance in [0.3, 0.64, 0.95] {
        let mut scene = Scene::default();
        add_rectangle(&mut scene, Material::Glass { transmittance }, [-1.0, -1.0, 1.0], [1.0, 1.0, 1.0]);
        add_sensors(&mut scene, UP, [[0.0; 3]]);
        let mut study = OwnedStudy::new(&scene);
        study.hours =
            vec![fanlight_sdk::Hour { sun_direction: [0.0, 0.0, 1.0], direct_normal_lux: 1e5, ..Default::default() }];
        assert_close(&[solve(&study).sun[0].fraction], &[transmittance as f32], 1e-5);
    }
}

#[test]
fn an_hour_of_the_year_matches_a_run_for_that_time_alone() {
    let mut study = OwnedStudy::new(&side_lit());
    let (year, count) = (fine_year(45.0, &study), study.sensors.len());
    let mut lux_under = |sky: &Sky| {
        study.hours = sky.hours().to_vec();
        let mut lux = vec![0.0; count * sky.hours().len()];
        hourly_lux(sky, &solve(&study), 0..count, &mut lux);
        lux
    };
    let (all, hour) = (lux_under(&year), 50);
    let moment = Moment {
        hour_of_year: year.hours()[hour].hour_of_year.into(),
        direct_normal_w_m2: 500.0,
        diffuse_horizontal_w_m2: 120.0,
    };
    let alone = lux_under(&Sky::perez(&Site { latitude_deg: 45.0, ..Site::default() }, [moment], year.ground()));
    assert!(alone.iter().any(|lux| *lux > 10_000.0));
    assert_close(&alone, &all.into_iter().skip(hour).step_by(year.hours().len()).collect::<Vec<_>>(), 1e-4);
}
