use fanlight_import::parse_sensors;
use proptest::prelude::*;

use crate::{as_windows_saves, assert_refused, damaged, seeded};

const CLEAN: &str = "1.5 2 0.85 0 0 1\n-3 4.25 1 0 2 0\n";

#[test]
fn every_way_of_saving_gives_the_same_sensors() {
    let expected = parse_sensors(CLEAN.as_bytes()).unwrap();
    assert_eq!((expected[1].position_m, expected[1].direction), ([-3.0, 4.25, 1.0], [0.0, 1.0, 0.0]));
    let forms = [
        CLEAN.replace(' ', ","),
        CLEAN.replace(' ', ", "),
        CLEAN.replace(' ', ";").replace('.', ","),
        CLEAN.replace(' ', "\t").replace('.', ","),
        CLEAN.replace('\n', "\r"),
        format!("Sensors for level 2\n\nx,y,z,dx,dy,dz\n{},,,,,\n# the end", CLEAN.replace(' ', ",")),
    ];
    for bytes in forms.map(String::into_bytes).into_iter().chain(as_windows_saves(CLEAN)) {
        assert_eq!(parse_sensors(&bytes).unwrap(), expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn no_sensor_is_dropped_or_guessed() {
    assert_refused(parse_sensors(b""), "no sensors");
    assert_refused(parse_sensors(b"1 2 3 0 0 1\n1 2 3 0"), "line 2");
    assert_refused(parse_sensors(b"1 2 3 0 0 1\n1 2 3"), "line 2");
    assert_refused(parse_sensors(b"l.5 2 3 0 0 1\n1 2 3 0 0 1"), "line 1");
    assert_refused(parse_sensors(b"1 2 nan 0 0 1"), "line 1");
    assert_refused(parse_sensors(b"1 2 3 0 0 0"), "no direction");
    assert_refused(parse_sensors(b"1;;3;0"), "line 1");
    assert_refused(parse_sensors(b"about 1,2,3,0,0,1\n1,2,3,0,0,1"), "line 1");
    assert_refused(parse_sensors(b"#DIV/0!,2,3\n1,2,3"), "line 1");
    assert_refused(parse_sensors(b"1,2,3\n#N/A,2,3"), "line 2");
    assert_refused(parse_sensors(b"X,Z,Y\n1,2,3"), "another order");
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn damaged_files_are_refused_or_valid(bytes in damaged(CLEAN.into())) {
        if let Ok(sensors) = parse_sensors(&bytes) {
            prop_assert_eq!(fanlight_schemas::Scene { sensors, ..Default::default() }.validate(), Ok(()));
        }
    }
}
