//! `fanlight analyze`: its outputs, its flags, and what it does with bad input.

use std::collections::HashMap;

use crate::support::{Workspace, repository};

fn number(row: &HashMap<String, String>, column: &str) -> f64 {
    row[column].parse().unwrap()
}

fn header(work: &Workspace, name: &str) -> String {
    work.read(name).lines().next().unwrap().into()
}

#[test]
fn an_ifc_building_gives_every_output() {
    let (work, model, weather) =
        (Workspace::new(), repository("examples/office.ifc"), repository("examples/greensboro.epw"));
    let run = work.run(&["analyze", &model, "--weather", &weather, "--grid", "1", "--out", "out"]).succeeds();
    assert!(run.stdout.contains("Open office") && run.stdout.contains("sDA"), "{}", run.stdout);
    assert!(header(&work, "out/sensors.csv").starts_with("room,x,y,z,plugin,df,da,cda,udi,sun_hours,mean_lux,"));
    assert!(header(&work, "out/rooms.csv").starts_with("room,name,area_m2,df,da,sda,ase,"));
    let rooms = work.rows("out/rooms.csv");
    let room = |name: &str| rooms.iter().find(|room| room["name"].contains(name)).unwrap();
    assert!(number(room("Open office"), "da") > 50.0);
    assert!(number(room("Store"), "da") == 0.0 && room("Store")["note"].contains("window"));

    let result: fanlight_schemas::Analysis = serde_json::from_str(&work.read("out/result.json")).unwrap();
    let made = &result.provenance;
    assert_eq!(
        made.inputs.iter().map(|input| input.file_name.as_str()).collect::<Vec<_>>(),
        ["office.ifc", "greensboro.epw"]
    );
    assert_eq!((made.plugins[0].id.as_str(), made.hour_count, made.north_deg.round()), ("raytrace", 3650, 15.0));
    assert_eq!(result.sensors.len(), work.rows("out/sensors.csv").len());
    assert!(work.read("out/report.html").contains("<svg"));
}

#[test]
fn without_weather_there_is_only_the_daylight_factor() {
    let work = Workspace::new();
    work.run(&["analyze", &repository("examples/room.json")]).succeeds();
    assert_eq!(header(&work, "out/sensors.csv"), "room,x,y,z,plugin,df,df_error,buried");
}

#[test]
fn supplied_sensors_keep_their_places_and_order() {
    let work = Workspace::new();
    work.write("some.pts", "2 5 0.8 0 0 1\n2 -500 0.8 0 0 1\n2 1 0.8 0 0 1\n");
    work.run(&["analyze", &repository("examples/room.json"), "--sensors", "some.pts"]).succeeds();
    let rows = work.rows("out/sensors.csv");
    let places: Vec<_> = rows.iter().map(|row| (row["room"].as_str(), number(row, "y"))).collect();
    assert_eq!(places, [("study", 5.0), ("", -500.0), ("study", 1.0)]);
    assert!((number(&rows[1], "df") - 100.0).abs() < 0.5, "in the open it sees the whole sky");
    assert!(number(&rows[2], "df") > 5.0 * number(&rows[0], "df"));
}

#[test]
fn a_flag_beats_the_config_file_which_beats_the_model() {
    let (work, model) = (Workspace::new(), repository("examples/room.json"));
    work.write("study.toml", "transmittance = 0.35\nnorth_deg = 10\n[grid]\npitch_m = 1.0\n");
    let run = |more: &[&str]| {
        work.run(&[&["analyze", &model], more].concat()).succeeds();
        let result: fanlight_schemas::Analysis = serde_json::from_str(&work.read("out/result.json")).unwrap();
        (result.sensors.len(), result.provenance.north_deg, result.rooms[0].metrics["df"])
    };
    let (plain, configured) = (run(&[]), run(&["--config", "study.toml"]));
    assert_eq!((plain.0, configured.0, configured.1), (60, 15, 10.0));
    assert!((configured.2 / plain.2 - 0.5).abs() < 0.05);
    let flags = ["--config", "study.toml", "--grid", "0.5", "--north", "-20", "--transmittance", "0.7"];
    let flagged = run(&flags);
    assert_eq!((flagged.0, flagged.1), (60, -20.0));
    assert!((flagged.2 / plain.2 - 1.0).abs() < 0.02);
}

#[test]
fn any_thread_count_writes_the_same_files() {
    let (work, model, weather) =
        (Workspace::new(), repository("examples/office.ifc"), repository("examples/greensboro.epw"));
    for threads in ["1", "3"] {
        work.run(&["analyze", &model, "--weather", &weather, "--grid", "1.5", "--threads", threads, "--out", threads])
            .succeeds();
    }
    for file in ["sensors.csv", "rooms.csv", "result.json", "report.html"] {
        assert!(work.read(&format!("1/{file}")) == work.read(&format!("3/{file}")), "{file}");
    }
}

#[test]
fn bad_input_is_named_and_leaves_earlier_results_as_they_were() {
    let (work, room) = (Workspace::new(), repository("examples/room.json"));
    work.run(&["analyze", &room]).succeeds();
    let earlier = work.read("out/result.json");
    let [ifc, epw] =
        ["office.ifc", "greensboro.epw"].map(|name| std::fs::read(repository(&format!("examples/{name}"))).unwrap());
    for (name, bytes, cause) in [
        ("empty.ifc", &b""[..], "empty"),
        ("cut.ifc", &ifc[..ifc.len() / 2], "truncated"),
        ("foreign.ifc", &epw[..], "not a model"),
        ("empty.epw", &b""[..], "empty"),
        ("cut.epw", &epw[..epw.len() / 2], ""),
        ("foreign.epw", &ifc[..], "not"),
    ] {
        work.write(name, bytes);
        let arguments =
            if name.ends_with("ifc") { vec!["analyze", name] } else { vec!["analyze", &room, "--weather", name] };
        work.run(&arguments).fails_with(&[name, cause]);
    }
    work.run(&["analyze", "missing.ifc"]).fails_with(&["missing.ifc"]);
    work.run(&["analyze", &room, "--plugin", "crystal-ball"]).fails_with(&["crystal-ball"]);
    assert_eq!(work.run(&["analyze", &room, "--transmittance", "64"]).status, 2);
    assert_eq!(work.read("out/result.json"), earlier);
}
