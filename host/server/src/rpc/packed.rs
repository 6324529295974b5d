//! Meshes and results with their large arrays packed.

use std::collections::BTreeMap;

use fanlight_schemas::{Analysis, Packed, PluginRecord, Point};
use fanlight_session::{Edit, MeshHeader};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A mesh with packed geometry.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PackedMesh {
    #[serde(flatten)]
    header: MeshHeader,
    /// Three float64 a vertex.
    vertices_m: Packed<Point>,
    /// Three uint32 a triangle.
    triangles: Packed<[u32; 3]>,
}

impl From<PackedMesh> for Edit {
    fn from(mesh: PackedMesh) -> Self {
        mesh.header.set(mesh.vertices_m.0, mesh.triangles.0)
    }
}

/// A result without its provenance and outlines, and with packed arrays.
#[derive(Serialize, JsonSchema)]
pub struct PackedAnalysis<'a> {
    revision: u64,
    is_final: bool,
    plugins: &'a [PluginRecord],
    rooms: Vec<RoomSummary<'a>>,
    /// Three float64 a sensor.
    positions_m: Packed<Point>,
    /// An int32 a sensor: its index in `rooms`, or -1.
    sensor_rooms: Packed<i32>,
    /// A uint8 a sensor: its index in `plugins`.
    answered_by: Packed<u8>,
    /// A float32 a sensor.
    metrics: BTreeMap<&'a str, Packed<f32>>,
    warnings: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct RoomSummary<'a> {
    id: &'a str,
    name: &'a str,
    area_m2: f64,
    plugin: &'a str,
    is_estimate: bool,
    note: Option<&'a str>,
    metrics: &'a BTreeMap<String, f64>,
}

impl<'a> PackedAnalysis<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let rooms = analysis.rooms.iter().map(|result| RoomSummary {
            id: &result.room.id,
            name: &result.room.name,
            area_m2: result.area_m2,
            plugin: &result.plugin,
            is_estimate: result.is_estimate,
            note: result.note.as_deref(),
            metrics: &result.metrics,
        });
        let metric =
            |name: &'a str| Some((name, analysis.metrics.numbers(name)?.iter().map(|value| *value as f32).collect()));
        Self {
            revision: analysis.revision,
            is_final: analysis.is_final,
            plugins: &analysis.provenance.plugins,
            rooms: rooms.collect(),
            positions_m: analysis.sensors.iter().map(|sensor| sensor.position_m).collect(),
            sensor_rooms: Packed(analysis.sensor_rooms()),
            answered_by: Packed(analysis.answered_by.clone()),
            metrics: analysis.metrics.columns.iter().filter_map(|column| metric(&column.name)).collect(),
            warnings: &analysis.warnings,
        }
    }
}
