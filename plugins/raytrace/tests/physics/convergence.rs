//! Hard rooms converge, and the standard error says how far.

use fanlight_metrics::measure;
use fanlight_raytrace::Raytrace;
use fanlight_sdk::schemas::{Material, Scene, Thresholds};
use fanlight_sdk::testing::Recorder;
use fanlight_sdk::{NONE, OwnedStudy, Plugin, abi};

use crate::plain;
use crate::scenes::*;

fn light_well() -> Scene {
    let (mut scene, mouth, top) =
        (Scene::default(), [[1.0, 1.0, 3.0], [2.5, 2.5, 3.0]], [[1.0, 1.0, 7.0], [2.5, 2.5, 7.0]]);
    add_box(&mut scene, Material::matte(0.6), [0.0; 3], [4.0, 5.0, 3.0], &[mouth]);
    add_box(&mut scene, Material::matte(0.8), mouth[0], top[1], &[mouth, top]);
    add_rectangle(&mut scene, GLASS, top[0], top[1]);
    add_grid(&mut scene, 4, 5);
    scene
}

fn small_skylight() -> Scene {
    let (mut scene, hole) = (Scene::default(), [[1.0, 1.0, 3.0], [1.5, 1.5, 3.0]]);
    add_box(&mut scene, Material::matte(0.6), [0.0; 3], [4.0, 5.0, 3.0], &[hole]);
    add_rectangle(&mut scene, GLASS, hole[0], hole[1]);
    add_grid(&mut scene, 4, 5);
    scene
}

fn borrowed_light() -> Scene {
    let (mut scene, hole) = (side_lit(), [[0.5, 3.0, 1.0], [3.5, 3.0, 2.6]]);
    add_pierced(&mut scene, Material::matte(0.6), [[0.0, 3.0, 0.0], [4.0, 3.0, 3.0]], hole);
    add_rectangle(&mut scene, Material::Glass { transmittance: 0.88 }, hole[0], hole[1]);
    scene
}

#[test]
fn hard_rooms_agree_with_a_plain_path_tracer() {
    for scene in [side_lit(), light_well(), small_skylight(), borrowed_light()] {
        let study = precise(&scene, 0.5);
        let found = uniform_percent(&solve(&study), 0.2);
        for sensor in [5, found.len() - 2] {
            let path_count = 1_000_000;
            let expected = plain::uniform_percent(&study, &study.sensors[sensor], path_count);
            let noise = (100.0 / (expected * path_count as f32)).sqrt();
            assert_close(&[found[sensor]], &[expected], 0.015 + 3.0 * noise);
        }
    }
}

/// For each metric, how far ten seeds land from a precise run, in their own standard errors.
fn scores(scene: &Scene, has_weather: bool) -> [Vec<f32>; 6] {
    let mut study = precise(scene, 0.2);
    let sky = fine_year(45.0, &study);
    if has_weather {
        study.hours = sky.hours().to_vec();
    }
    let truth = measure(&solve(&study), &sky, &Thresholds::default());
    let mut scores: [Vec<f32>; 6] = Default::default();
    for seed in 1..=10 {
        (study.conditions.error_scale, study.conditions.seed) = (1.0, seed);
        for (found, truth) in measure(&solve(&study), &sky, &Thresholds::default()).iter().zip(&truth) {
            let (value, error) = (found.value.to_array(), found.standard_error.to_array());
            for column in (0..6).filter(|column| error[*column] > 0.0) {
                scores[column].push((value[column] - truth.value.to_array()[column]) / error[column]);
            }
        }
    }
    scores
}

#[test]
fn standard_errors_are_calibrated() {
    let spread = |scores: &[f32]| mean(scores.iter().map(|score| score * score)).sqrt();
    let covered = |scores: &[f32]| mean(scores.iter().map(|score| f32::from(score.abs() < 2.0)));
    let found = [side_lit(), light_well(), borrowed_light()].map(|scene| {
        let ([df_alone, ..], [df, da, .., mean_lux]) = (scores(&scene, false), scores(&scene, true));
        [df_alone, mean_lux, df, da].map(|scores| (spread(&scores), covered(&scores)))
    });

    for of_scene in found {
        assert!(of_scene.iter().all(|(spread, covered)| *spread < 1.4 && *covered > 0.85), "{found:?}");
        // With weather, the error is that of the noisiest metric, and may overstate the others'.
        assert!(of_scene[..2].iter().all(|(spread, _)| *spread > 0.7), "{found:?}");
    }
}

#[test]
fn light_that_comes_round_corners_is_always_found() {
    // Two doorways on opposite sides lie between the window and these sensors.
    let mut scene = Scene { sensors: vec![], ..side_lit() };
    for (y, x) in [(3.0, 0.1), (5.0, 3.0)] {
        add_pierced(&mut scene, Material::matte(0.6), [[0.0, y, 0.0], [4.0, y, 3.0]], [[x, y, 0.0], [x + 0.9, y, 2.1]]);
    }
    add_sensors(&mut scene, UP, [[1.0, 6.0, 0.85], [1.0, 7.0, 0.85]]);
    let mut study = OwnedStudy::new(&scene);
    // From Radiance, with 40 bounces and 5 million rays: within 3%.
    let expected = 0.00456;
    let of_seed = |seed| {
        study.conditions.seed = seed;
        uniform_percent(&solve(&study), 0.2)[0]
    };
    // So little light, 0.005% of the sky's, is allowed a standard error of a fifth.
    let found: Vec<_> = (0..12).map(of_seed).collect();
    assert!(found.iter().all(|found| *found > expected / 4.0), "{found:?} for {expected}");
    assert_close(&[mean(found)], &[expected], 0.25);
}

#[test]
fn a_smaller_error_can_be_asked_for() {
    let error = |scale| mean(solve(&precise(&side_lit(), scale)).relative_errors);
    let (usual, fine) = (error(1.0), error(0.3));
    assert!(usual < 0.02 && fine < 0.5 * usual, "{usual} then {fine}");
}

#[test]
fn distant_context_and_a_far_origin_change_nothing() {
    let (near, mut far) = (side_lit(), side_lit());
    // Under the horizon of the window's wall, and behind it.
    add_box(&mut far, Material::matte(0.2), [-5000.0, 4000.0, 0.0], [5000.0, 9000.0, 30.0], &[]);
    let points = far.meshes.iter_mut().flat_map(|mesh| &mut mesh.vertices_m);
    points.chain(far.sensors.iter_mut().map(|sensor| &mut sensor.position_m)).for_each(|point| point[1] += 5e6);
    let [near, far] = [near, far].map(|scene| daylight_factors(&solve(&precise(&scene, 0.3))));
    assert_close(&far, &near, 0.02);
}

#[test]
fn window_groups_add_up_and_each_holds_its_own_window() {
    let (mut scene, windows) =
        (Scene::default(), [[[1.0, 0.0, 1.0], [3.0, 0.0, 2.4]], [[4.0, 2.0, 1.0], [4.0, 3.0, 2.0]]]);
    add_box(&mut scene, Material::matte(0.5), [0.0; 3], [4.0, 4.0, 3.0], &windows);
    add_rectangle(&mut scene, Material::matte(0.5), [-9.0, -6.0, 0.0], [9.0, -6.0, 6.0]);
    for (window, group) in windows.into_iter().zip(["south", "east"]) {
        add_rectangle(&mut scene, GLASS, window[0], window[1]);
        scene.meshes.last_mut().unwrap().window_group = Some(group.into());
    }
    add_grid(&mut scene, 4, 4);
    let mut study = precise(&scene, 0.5);
    study.hours = fine_year(45.0, &study).hours().to_vec();
    let whole = solve(&study);
    study.conditions.flags = abi::FL_BY_WINDOW_GROUP;
    let [grouped] = &blocks(&study)[..] else { panic!("one room is one block") };
    assert_eq!(grouped.groups, [0, 1, NONE]);
    assert_close(&daylight_factors(grouped), &daylight_factors(&whole), 1e-4);
    assert_eq!(grouped.sun.len(), whole.sun.len());
    let by_row = uniform_percent(grouped, 0.2);
    assert!(by_row.chunks(3).all(|rows| rows[2] == 0.0));

    scene.meshes.last_mut().unwrap().material = Some(Material::Glass { transmittance: 0.0 });
    let south_alone = uniform_percent(&solve(&precise(&scene, 0.5)), 0.2);
    assert_close(&by_row.into_iter().step_by(3).collect::<Vec<_>>(), &south_alone, 0.04);
}

#[test]
fn a_watched_run_shows_a_rough_answer_and_ends_with_the_usual_one() {
    let (mut study, host) = (OwnedStudy::new(&side_lit()), Recorder::default());
    let usual = solve(&study);
    study.conditions.flags = abi::FL_PROGRESSIVE;
    Raytrace::default().analyze(&study.study(), &host).unwrap();
    let record = host.record();
    assert_eq!((record.publish_count, record.light.len()), (1, 2));
    assert_close(&daylight_factors(&record.light[0]), &daylight_factors(&usual), 0.25);
    assert_eq!(record.light[1], usual);
}
