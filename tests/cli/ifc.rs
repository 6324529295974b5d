//! IFC models, from the file to the table of rooms.

use std::collections::HashMap;

use serde_json::Value;

use crate::support::{Workspace, repository, shared};

fn office() -> String {
    std::fs::read_to_string(repository("examples/office.ifc")).unwrap()
}

/// Each room's result, by name, on a coarse grid.
fn analysed(folder: &Workspace, more: &[&str]) -> HashMap<String, Value> {
    folder.run(&[&["analyze", "model.ifc", "--grid", "1.5", "--out", "out"], more].concat()).succeeds();
    let result: Value = serde_json::from_str(&folder.read("out/result.json")).unwrap();
    let rooms = result["rooms"].as_array().unwrap().iter();
    rooms.map(|result| (result["room"]["name"].as_str().unwrap().into(), result.clone())).collect()
}

#[test]
fn the_example_has_lit_rooms_and_says_why_one_is_dark() {
    let folder = Workspace::new();
    folder.write("model.ifc", office());
    let rooms = analysed(&folder, &[]);
    assert_eq!(rooms.len(), 11);
    for name in ["0.01 Open office", "1.04 Studio"] {
        assert!((1.0..8.0).contains(&rooms[name]["metrics"]["df"].as_f64().unwrap()), "{}", rooms[name]);
    }
    assert_eq!(rooms["1.05 Store"]["metrics"]["df"], 0.0);
    assert!(rooms["1.05 Store"]["note"].as_str().unwrap().contains("no window"));
}

#[test]
fn rooms_without_slabs_are_incomplete_until_a_file_or_the_config_closes_them() {
    let folder = Workspace::new();
    let only = |is_slab: bool| -> String {
        let others = ["WALL", "WINDOW", "DOOR", "SPACE", "COLUMN", "STAIR", "SHADINGDEVICE"];
        let hidden: &[&str] = if is_slab { &others } else { &["SLAB"] };
        hidden.iter().fold(office(), |text, class| text.replace(&format!("=IFC{class}("), "=IFCFURNITURE("))
    };
    folder.write("model.ifc", only(false));
    folder.write("slabs.ifc", only(true));
    folder.write("close.toml", "close_rooms = true");
    let incomplete = |more| analysed(&folder, more).values().filter(|r| r["room"]["incomplete"].is_string()).count();
    assert_eq!([&[][..], &["slabs.ifc"], &["--config", "close.toml"]].map(incomplete), [11, 0, 0]);
}

#[test]
fn a_truncated_model_leaves_earlier_results_alone() {
    let folder = Workspace::new();
    folder.write("model.ifc", office());
    analysed(&folder, &[]);
    let before = folder.read("out/rooms.csv");
    folder.write("model.ifc", &office()[..60_000]);
    folder.run(&["analyze", "model.ifc", "--out", "out"]).fails_with(&["model.ifc", "truncated"]);
    assert_eq!(folder.read("out/rooms.csv"), before);
}

#[test]
fn real_models_have_the_areas_that_ifcopenshell_reads() {
    let Some(corpus) = shared("models/ifc") else { return };
    let truth: HashMap<String, Value> =
        serde_json::from_str(&std::fs::read_to_string(format!("{corpus}/truth.json")).unwrap()).unwrap();
    for (file, truth) in truth {
        let run = Workspace::new().run(&["inspect", &format!("{corpus}/{file}"), "--json"]).succeeds();
        let found: Value = serde_json::from_str(&run.stdout).unwrap();
        for space in truth["spaces"].as_array().unwrap() {
            let Some(area_m2) = space["footprint_m2"].as_f64() else { continue };
            let room = found["rooms"].as_array().unwrap().iter().find(|room| room["id"] == space["guid"]);
            let ratio = room.and_then(|room| room["area_m2"].as_f64()).unwrap_or(0.0) / area_m2;
            assert!((ratio - 1.0).abs() < 0.01, "{file}: {space} is {ratio} times as large");
        }
    }
}
