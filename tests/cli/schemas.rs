//! The committed JSON Schemas are what the types generate. `UPDATE_EXPECT=1` refreshes them.

use crate::support::repository;

#[test]
fn json_schemas_are_current() {
    let stored = fanlight_schemas::json_schemas().into_iter().chain(fanlight_checks::json_schemas());
    let protocol = ("protocol-1.schema.json".into(), fanlight_server::json_schema());
    for (name, schema) in stored.map(|(name, schema)| (name, schema.to_value())).chain([protocol]) {
        expect_test::expect_file![repository(&format!("schemas/json/{name}"))].assert_eq(&format!("{schema:#}\n"));
    }
}
