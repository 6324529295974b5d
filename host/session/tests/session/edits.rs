use fanlight_schemas::{Grid, Thresholds};
use fanlight_session::Edit;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn shift(id: &str, by_m: Point) -> Edit {
    Edit::MoveMesh { id: id.into(), by_m }
}

/// The rooms whose values differ at all after an edit.
fn rooms_solved_again(edit: Edit) -> Vec<usize> {
    let session = session(terrace(5));
    let before = analyze(&session);
    session.edit([edit]).unwrap();
    let after = analyze(&session);
    (0..5).filter(|room| of_room(&before, *room, "df") != of_room(&after, *room, "df")).collect()
}

#[test]
fn a_moved_window_solves_only_its_room_again() {
    assert_eq!(rooms_solved_again(shift("window 1", [0.3, 0.0, 0.0])), [1]);
    assert_eq!(rooms_solved_again(shift("window 1", [0.02, 0.0, 0.0])), [1]);
}

#[test]
fn an_edit_reaches_through_interior_glass() {
    assert_eq!(rooms_solved_again(shift("window 3", [0.5, 0.0, 0.0])), [3, 4]);
}

#[test]
fn a_shade_reaches_the_rooms_that_see_it_and_no_others() {
    assert!(rooms_solved_again(Edit::SetMesh(shade("screen", 1.5, -3.0))).starts_with(&[0, 1]));
    assert_eq!(rooms_solved_again(Edit::SetMesh(shade("screen", 1.5, 9.0))), [0usize; 0]);
}

#[test]
fn a_window_in_a_hole_of_its_own_takes_the_hole_along() {
    let mut cut = terrace(2);
    let window = cut.meshes.iter().find(|mesh| mesh.id == "window 0").unwrap().vertices_m.clone();
    let wall = cut.meshes.iter_mut().find(|mesh| mesh.id == "south 0").unwrap();
    (wall.vertices_m, wall.triangles) =
        fanlight_prepare::triangulate(&Outline { boundary_m: wall.vertices_m.clone(), holes_m: vec![window] });
    let mean_df = |scene: &Scene, edit: Edit| {
        let session = session(scene.clone());
        session.edit([edit]).unwrap();
        analyze(&session).rooms[0].metrics["df"]
    };
    let [moved, expected] = [&cut, &terrace(2)].map(|scene| mean_df(scene, shift("window 0", [0.7, 0.0, 0.0])));
    assert!((moved / expected - 1.0).abs() < 0.02, "{moved} against {expected}");
    assert_eq!(mean_df(&cut, Edit::RemoveMesh("window 0".into())), 0.0);
}

#[test]
fn edits_apply_all_or_not_at_all() {
    let session = session(terrace(2));
    let error = session.edit([Edit::SetNorth(Some(30.0)), Edit::RemoveMesh("no such".into())]).unwrap_err();
    assert_eq!(error.to_string(), "there is no mesh \"no such\"");
    assert!(session.edit([shift("window 0", [f64::NAN, 0.0, 0.0])]).is_err());
    assert!(session.edit([Edit::SetTransmittance(Some(64.0))]).is_err());
    let design = session.design();
    assert_eq!((design.revision, design.config.north_deg, &*design.scene), (0, None, &terrace(2)));
}

#[test]
fn one_batch_may_remove_a_mesh_and_use_its_id_again() {
    let session = session(Scene::default());
    let set = |id, west| Edit::SetMesh(shade(id, west, 0.0));
    let remove = |id: &str| Edit::RemoveMesh(id.into());
    session.edit([set("a", 1.0), set("b", 2.0), remove("a"), set("a", 3.0), shift("b", [2.0, 0.0, 0.0])]).unwrap();
    assert_eq!(session.design().scene.meshes, [shade("b", 4.0, 0.0), shade("a", 3.0, 0.0)]);
    assert!(session.edit([remove("a"), remove("a")]).is_err());
}

#[test]
fn an_override_can_be_taken_back() {
    let session = session(terrace(2));
    let first = analyze(&session);
    session.edit([Edit::SetTransmittance(Some(0.3)), Edit::SetNorth(Some(90.0))]).unwrap();
    assert!(analyze(&session).rooms[0].metrics["df"] < 0.6 * first.rooms[0].metrics["df"]);
    session.edit([Edit::SetTransmittance(None), Edit::SetNorth(None)]).unwrap();
    assert_eq!(analyze(&session).metrics, first.metrics);
}

fn any_edit() -> impl Strategy<Value = Edit> {
    let window = (0..3usize).prop_map(|room| format!("window {room}"));
    prop_oneof![
        4 => (window, -0.15..0.15, -0.1..0.1).prop_map(|(id, x, z)| shift(&id, [x, 0.0, z])),
        3 => (0..2usize, -2.0..12.0, -9.0..-1.0).prop_map(|(id, x, y)| Edit::SetMesh(shade(&format!("screen {id}"), x, y))),
        1 => (0..3usize, 0.1..0.8).prop_map(|(room, reflectance)| {
            let wall = terrace(4).meshes.into_iter().find(|mesh| mesh.id == format!("north {room}")).unwrap();
            Edit::SetMesh(Mesh { material: Some(Material::matte(reflectance)), ..wall })
        }),
        1 => (-180.0..180.0).prop_map(|north| Edit::SetNorth(Some(north))),
        1 => (0.3..0.8).prop_map(|transmittance| Edit::SetTransmittance(Some(transmittance))),
        1 => (0.5..0.9).prop_map(|pitch| Edit::SetGrid(Grid { pitch_m: Some(pitch), ..Grid::default() })),
        1 => (150.0..500.0).prop_map(|da_lux| Edit::SetThresholds(Thresholds { da_lux, ..Thresholds::default() })),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_live_result_agrees_with_a_fresh_one(steps in prop::collection::vec((any_edit(), prop::bool::weighted(0.8)), 1..6)) {
        let live = session(terrace(4));
        analyze(&live);
        for (edit, is_solved) in steps {
            live.edit([edit]).unwrap();
            if is_solved {
                analyze(&live);
            }
        }
        let (kept, fresh) = (analyze(&live), analyze(&Session::new(live.design())));
        prop_assert_eq!(&kept.sensors, &fresh.sensors);
        for metric in ["df", "mean_lux"] {
            let [[a, a_error], [b, b_error]] =
                [&kept, &fresh].map(|result| [metric, &format!("{metric}_error")].map(|name| result.metrics.numbers(name).unwrap()));
            let scores: Vec<f64> = (0..a.len()).map(|s| (a[s] - b[s]).abs() / a_error[s].hypot(b_error[s]).max(1e-9)).collect();
            let rms = (scores.iter().map(|score| score * score).sum::<f64>() / scores.len() as f64).sqrt();
            prop_assert!(rms < 1.5 && scores.iter().all(|score| *score < 5.0), "{}: {:?}", metric, scores);
        }
    }
}
