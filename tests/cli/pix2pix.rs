//! The `pix2pix` plugin, massing models and image datasets.

use serde_json::json;

use crate::support::{Workspace, repository, shared};

/// A scene of one mass, turned together with its north.
fn write_mass(work: &Workspace, [length, depth]: [f64; 2], degrees: f64) {
    let (sin, cos) = degrees.to_radians().sin_cos();
    let plan = [[0.0, 0.0], [length, 0.0], [length, depth], [0.0, depth]];
    let vertices: Vec<_> =
        plan.iter().flat_map(|[x, y]| [0.0, 3.5].map(|z| [x * cos - y * sin, x * sin + y * cos, z])).collect();
    let triangles: Vec<_> =
        [0, 2, 4, 6].iter().flat_map(|&a| [[a, (a + 2) % 8, a + 1], [a + 1, (a + 2) % 8, (a + 3) % 8]]).collect();
    let mass = json!({"id": "mass", "role": "mass", "vertices_m": vertices, "triangles": triangles});
    work.write("mass.json", json!({"format_version": 1, "north_deg": degrees, "meshes": [mass]}).to_string());
}

/// Runs `analyze` with weather, and gives a column of `sensors.csv`.
fn analyze(work: &Workspace, model: &str, plugin: &str, more: &[&str], column: &str) -> Vec<f64> {
    let weather = repository("examples/greensboro.epw");
    work.run(&[&["analyze", model, "--weather", &weather, "--plugin", plugin], more].concat()).succeeds();
    work.rows("out/sensors.csv").iter().map(|row| row[column].parse().unwrap()).collect()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

fn mean_error(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    mean(a.iter().zip(b).map(|(a, b)| (a - b).abs()))
}

#[test]
fn an_ifc_building_is_near_the_ray_tracer_at_any_threshold_and_each_storey_has_images() {
    let (work, office) = (Workspace::new(), repository("examples/office.ifc"));
    for da_lux in [300, 500] {
        work.write("study.toml", format!("[thresholds]\nda_lux = {da_lux}"));
        let [truth, found] =
            ["raytrace", "pix2pix"].map(|plugin| analyze(&work, &office, plugin, &["--config", "study.toml"], "da"));
        assert!(mean_error(&truth, &found) < 3.0, "{} at {da_lux} lux", mean_error(&truth, &found));
        assert!(work.rows("out/sensors.csv").iter().all(|row| row["plugin"] == "pix2pix"));
    }
    for image in ["floor-1-label", "floor-1-result", "floor-2-label", "floor-2-result"] {
        assert!(work.path(&format!("out/{image}.png")).exists(), "{image}");
    }
}

#[test]
fn without_weather_there_is_only_the_daylight_factor() {
    let (work, office) = (Workspace::new(), repository("examples/office.ifc"));
    let truth = analyze(&work, &office, "raytrace", &[], "df");
    work.run(&["analyze", &office, "--plugin", "pix2pix"]).succeeds();
    let rows = work.rows("out/sensors.csv");
    let found: Vec<f64> = rows.iter().map(|row| row["df"].parse().unwrap()).collect();
    assert!(!rows[0].contains_key("da") && mean_error(&truth, &found) < 0.12 * mean(truth.iter().copied()));
}

#[test]
fn turning_a_building_with_its_north_changes_little() {
    let work = Workspace::new();
    work.write("study.toml", "[massing]\nwindow_to_wall_ratio = { north = 0, east = 0.3, south = 0, west = 0 }");
    let means = [0.0, 33.0, 200.0].map(|degrees| {
        write_mass(&work, [12.0, 9.0], degrees);
        mean(analyze(&work, "mass.json", "pix2pix", &["--config", "study.toml"], "da").into_iter())
    });
    assert!((20.0..80.0).contains(&means[0]) && means.iter().all(|da| (da - means[0]).abs() < 2.0), "{means:?}");
}

#[test]
fn a_floor_of_several_tiles_is_even_along_its_length() {
    let work = Workspace::new();
    work.write("study.toml", "[massing]\nwindow_to_wall_ratio = { north = 0, east = 0, south = 0.3, west = 0 }");
    write_mass(&work, [240.0, 9.0], 0.0);
    let da = analyze(&work, "mass.json", "pix2pix", &["--config", "study.toml"], "da");
    let mut bays = vec![vec![]; 80];
    for (row, da) in work.rows("out/sensors.csv").iter().zip(da) {
        bays[(row["x"].parse::<f64>().unwrap() / 3.0) as usize].push(da);
    }
    let means: Vec<_> = bays[3..77].iter().map(|bay| mean(bay.iter().copied())).collect();
    assert!(means.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 4.0), "{means:?}");
}

#[test]
fn a_sensor_on_a_wall_goes_to_the_ray_tracer() {
    let work = Workspace::new();
    write_mass(&work, [6.0, 6.0], 0.0);
    work.write("wall.pts", "3 5 1.2 0 -1 0\n");
    analyze(&work, "mass.json", "pix2pix", &["--sensors", "wall.pts"], "da");
    assert_eq!(work.rows("out/sensors.csv")[0]["plugin"], "raytrace");
}

#[test]
fn the_plugin_keeps_the_rules_for_all() {
    Workspace::new().run(&["plugin", "validate", "pix2pix"]).succeeds();
}

#[test]
fn a_district_of_masses_is_studied_where_the_config_says() {
    let Some(model) = shared("models/3dm/dragonfly-building-solids.3dm") else { return };
    let work = Workspace::new();
    work.run(&["analyze", &model, "--plugin", "pix2pix"]).fails_with(&["[massing]", "Office"]);
    work.write(
        "study.toml",
        "[massing]\nmasses = [\"office\"]\nstoreys = [8]\ncore_depth_m = 7\ntree_transmittance = 0.4",
    );
    let da = analyze(&work, &model, "pix2pix", &["--config", "study.toml", "--grid", "3"], "da");
    assert!(work.rows("out/rooms.csv").len() >= 6 && (50.0..100.0).contains(&mean(da.into_iter())));
}

#[test]
fn image_datasets_resume_and_refuse_other_options() {
    let (work, office) = (Workspace::new(), repository("examples/office.ifc"));
    let run = |more: &[&str]| work.run(&[&["dataset", &office, "--images", "--error-scale", "10"], more].concat());
    assert!(run(&[]).succeeds().stdout.contains("2 floors added"));
    assert!(
        work.path("dataset/train/000000-2.png").exists() && work.path("dataset/channels/train/000000-2.npy").exists()
    );
    assert!(run(&[]).succeeds().stdout.contains("0 floors added"));
    run(&["--heights", "difference"]).fails_with(&["other options"]);
}

#[test]
fn an_image_dataset_s_targets_are_scaled_to_its_threshold_as_its_channels_are() {
    let work = Workspace::new();
    write_mass(&work, [6.0, 6.0], 0.0);
    let [usual, doubled] = [300, 600].map(|da_lux| {
        let out = format!("at-{da_lux}");
        work.write("study.toml", format!("[thresholds]\nda_lux = {da_lux}"));
        work.run(&["dataset", "mass.json", "--images", "--config", "study.toml", "--out", &out]).succeeds();
        let bytes = std::fs::read(work.path(&format!("{out}/channels/train/000000-1.npy"))).unwrap();
        let values: Vec<f32> = bytes[128..].as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        // Mean illuminance is the last of 33 planes.
        values.rchunks(values.len() / 33).next().unwrap().iter().sum::<f32>()
    });
    assert!((doubled / usual - 0.5).abs() < 0.01, "{doubled} and {usual}");
    assert!(work.read("at-600/pairs.json").contains("da_lux") && !work.read("at-300/pairs.json").contains("da_lux"));
}
