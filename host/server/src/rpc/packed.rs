//! Large arrays as base64 of their little-endian bytes, which is quicker than JSON numbers at both ends.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytemuck::Pod;
use fanlight_schemas::{Analysis, Material, Mesh, PluginRecord, Point, Role};
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const _: () = assert!(cfg!(target_endian = "little"), "packed arrays are the numbers' own bytes");

#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "String", inline, bound = "", rename = "Packed", extend("contentEncoding" = "base64"))]
pub struct Packed<T>(pub Vec<T>);

impl<T: Pod> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytemuck::cast_slice(&self.0)))
    }
}

impl<'de, T: Pod> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)?;
        if !bytes.len().is_multiple_of(size_of::<T>()) {
            return Err(D::Error::custom(format!(
                "{} bytes are no whole count of items of {}",
                bytes.len(),
                size_of::<T>()
            )));
        }
        Ok(Self(bytemuck::pod_collect_to_vec(&bytes)))
    }
}

impl<T> FromIterator<T> for Packed<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

/// A mesh with packed geometry.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PackedMesh {
    id: String,
    #[serde(default)]
    name: String,
    role: Role,
    material: Option<Material>,
    window_group: Option<String>,
    #[serde(default)]
    has_frame: bool,
    /// Three float64 a vertex.
    vertices_m: Packed<Point>,
    /// Three uint32 a triangle.
    triangles: Packed<[u32; 3]>,
}

impl From<PackedMesh> for Mesh {
    fn from(mesh: PackedMesh) -> Self {
        let PackedMesh { id, name, role, material, window_group, has_frame, vertices_m, triangles } = mesh;
        let (vertices_m, triangles) = (vertices_m.0, triangles.0);
        Self { id, name, role, material, window_group, has_frame, vertices_m, triangles, ..Self::default() }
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
