//! Datasets, scores, and the tabular predictors.

use std::collections::HashMap;

use fanlight_generate::{Use, building};
use fanlight_schemas::Role;

use crate::support::{Workspace, repository};

fn number(row: &HashMap<String, String>, name: &str) -> f64 {
    row[name].parse().unwrap()
}

fn scores(work: &Workspace, plugin: &str) -> HashMap<String, HashMap<String, String>> {
    work.run(&["evaluate", "set", "--plugin", plugin, "--out", "scores"]).succeeds();
    work.rows("scores/scores.csv").into_iter().map(|row| (row["metric"].clone(), row)).collect()
}

#[test]
fn the_predictors_hold_on_unseen_buildings_and_climates() {
    let work = Workspace::new();
    work.run(&["dataset", "--count", "12", "--seed", "90210", "--out", "set"]).succeeds();
    for (plugin, most_da) in [("tabular", 3.5), ("tabular-forest", 6.0)] {
        let scores = scores(&work, plugin);
        assert!(number(&scores["da"], "mae") < most_da && number(&scores["room_da"], "mae") < 2.0, "{scores:?}");
        assert!(number(&scores["df"], "rer") < 10.0, "{scores:?}");
        assert!(number(&scores["sun_hours"], "rer") < 1.0, "{scores:?}");
        // So few buildings cannot pin it closer.
        assert!((80.0..98.0).contains(&number(&scores["df"], "coverage")), "{scores:?}");
    }
    assert!(work.read("scores/scores.svg").starts_with("<svg"));
}

#[test]
fn a_dataset_is_repeatable_and_resumes() {
    let work = Workspace::new();
    let make =
        |more: &[&str]| work.run(&[&["dataset", "--use", "home", "--error-scale", "4", "--out", "set"], more].concat());
    let part = work.path("set/part-000001.parquet");
    make(&["--count", "2", "--threads", "1"]).succeeds();
    let first = std::fs::read(&part).unwrap();
    std::fs::remove_file(&part).unwrap();
    let run = make(&["--count", "3", "--threads", "2"]).succeeds();
    assert!(run.stdout.contains("2 buildings added"), "{}", run.stdout);
    assert_eq!(std::fs::read(&part).unwrap(), first);

    make(&["--seed", "1"]).fails_with(&["set", "other options"]);
    std::fs::write(&part, &first[..first.len() / 2]).unwrap();
    work.run(&["evaluate", "set"]).fails_with(&["part-000001.parquet", "damaged"]);
    work.run(&["evaluate", "nowhere"]).fails_with(&["nowhere", "not a dataset"]);
}

#[test]
fn the_users_results_label_the_users_models() {
    let (work, weather) = (Workspace::new(), repository("examples/greensboro.epw"));
    work.write("home.json", serde_json::to_vec(&building(4, Some(Use::Home))).unwrap());
    work.run(&["analyze", "home.json", "--weather", &weather, "--plugin", "tabular", "--no-fallback"]).succeeds();
    let make = || work.run(&["dataset", "home.json", "--weather", &weather, "--results", ".", "--out", "set"]);
    make().fails_with(&["home.csv"]);

    // Results that are exactly ten points above the plugin's.
    let rows = work.rows("out/sensors.csv");
    let line = |row: &HashMap<String, String>| {
        format!("{};{};{};{}\n", row["x"], row["y"], row["z"], number(row, "df") + 10.0)
    };
    work.write("home.csv", "X;Y;Z;DF\n".to_owned() + &rows.iter().map(line).collect::<String>());
    make().succeeds();
    let scores = scores(&work, "tabular");
    assert_eq!(scores.len(), 1);
    assert!((number(&scores["df"], "mbe") + 10.0).abs() < 0.5, "{scores:?}");
}

#[test]
fn every_estimate_has_an_interval_and_eyes_get_glare() {
    let work = Workspace::new();
    let (model, weather) = (repository("examples/office.ifc"), repository("examples/greensboro.epw"));
    let analyze = |more: &[&str]| work.run(&[&["analyze", &model, "--weather", &weather], more].concat()).succeeds();
    analyze(&["--plugin", "tabular", "--grid", "1"]);
    let is_bracketed = |row: &HashMap<String, String>, name: &str| {
        (number(row, &format!("{name}_low"))..=number(row, &format!("{name}_high"))).contains(&number(row, name))
    };
    let sensors = work.rows("out/sensors.csv");
    for row in &sensors {
        assert_eq!(row["plugin"], "tabular");
        assert!(
            ["df", "da", "cda", "udi", "sun_hours", "mean_lux"].iter().all(|name| is_bracketed(row, name)),
            "{row:?}"
        );
    }
    let rooms = work.rows("out/rooms.csv");
    assert!(
        rooms
            .iter()
            .filter(|room| !room["sda"].is_empty())
            .all(|room| is_bracketed(room, "sda") && is_bracketed(room, "ase"))
    );

    let bright = sensors.iter().max_by(|a, b| number(a, "sun_hours").total_cmp(&number(b, "sun_hours"))).unwrap();
    let line = |direction| format!("{} {} {} {direction}\n", bright["x"], bright["y"], bright["z"]);
    work.write("eyes.pts", ["0 0 1", "0 -1 0", "0 1 0", "1 0 0", "-1 0 0"].map(line).concat());
    let glare = |plugin| {
        analyze(&["--plugin", plugin, "--sensors", "eyes.pts", "--no-fallback"]);
        let rows = work.rows("out/sensors.csv");
        assert_eq!(rows[0]["glare"], "");
        rows[1..].iter().map(|row| number(row, "glare")).fold(0.0, f64::max)
    };
    let (estimate, truth) = (glare("tabular"), glare("raytrace"));
    assert!(truth > 10.0 && (estimate - truth).abs() < 6.0, "{estimate} for {truth}");
}

#[test]
fn rooms_unlike_the_training_data_go_to_the_ray_tracer() {
    let work = Workspace::new();
    let mut ruin = building(3, Some(Use::Home));
    ruin.meshes.retain(|mesh| mesh.role != Role::Glazing);
    work.write("ruin.json", serde_json::to_vec(&ruin).unwrap());
    let traced = |more: &[&str]| {
        work.run(&[&["analyze", "ruin.json", "--plugin", "tabular"], more].concat()).succeeds();
        work.rows("out/sensors.csv").iter().filter(|row| row["plugin"] == "raytrace").count()
    };
    assert!(traced(&[]) > 0);
    assert!(work.read("out/result.json").contains("an opening with no glass"));
    assert_eq!(traced(&["--no-fallback"]), 0);
}
