//! The committed C header is what the Rust functions generate. `UPDATE_EXPECT=1` refreshes it.

#[test]
fn header_is_current() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let mut header = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate().unwrap().write(&mut header);
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/include/fanlight.h");
    expect_test::expect_file![path].assert_eq(&String::from_utf8(header).unwrap());
}
