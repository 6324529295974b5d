//! The parameters and results of each method, from which the protocol's schema is generated.

use std::collections::BTreeMap;

use fanlight_checks::{Check, Request};
use fanlight_predict::Answered;
use fanlight_schemas::{Analysis, Manifest, PackedColumn, Settings, Table};
use fanlight_session::{Choice, Edit, Origin, REFERENCE_PLUGIN};
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::packed::{PackedAnalysis, PackedMesh};
use crate::viewer::{Drawing, Geometry};

fn yes() -> bool {
    true
}

fn reference_plugin() -> String {
    REFERENCE_PLUGIN.into()
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

#[derive(Serialize, JsonSchema)]
pub struct SessionState {
    pub session: u64,
    pub revision: u64,
    /// The model's name.
    pub name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OfSession {
    pub session: u64,
}

/// One revision: all of it is applied, or none.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edits {
    pub session: u64,
    /// Added or replaced, before `edits`.
    #[serde(default)]
    pub meshes: Vec<PackedMesh>,
    #[serde(default)]
    pub edits: Vec<Edit>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Choose {
    pub session: u64,
    /// The id of a bundled or installed plugin; never a path.
    #[serde(default = "reference_plugin")]
    pub plugin: String,
    #[serde(default)]
    pub settings: Settings,
    /// Whether raytrace answers the rooms that a predictor declines.
    #[serde(default = "yes")]
    pub fallback: bool,
    /// Whether a predictor's estimate comes before raytrace's first result.
    #[serde(default = "yes")]
    pub preview: bool,
}

impl Choose {
    pub fn choice(&self) -> Choice {
        Choice { settings: self.settings.clone(), fallback: self.fallback, ..Choice::id(&self.plugin) }
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Results {
    pub session: u64,
    #[serde(default)]
    pub packed: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Body<'a> {
    Analysis(&'a Analysis),
    Packed(PackedAnalysis<'a>),
}

#[derive(Serialize, JsonSchema)]
pub struct SessionResult<'a> {
    session: u64,
    revision: u64,
    is_final: bool,
    #[serde(flatten)]
    body: Body<'a>,
}

impl Results {
    pub fn of(self, analysis: &Analysis) -> SessionResult<'_> {
        let body = if self.packed { Body::Packed(PackedAnalysis::new(analysis)) } else { Body::Analysis(analysis) };
        SessionResult { session: self.session, revision: analysis.revision, is_final: analysis.is_final, body }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Failure {
    pub session: u64,
    pub revision: u64,
    pub message: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunCheck {
    pub session: u64,
    pub request: Request,
}

#[derive(Serialize, JsonSchema)]
pub struct CheckResult {
    pub revision: u64,
    pub check: Check,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Draw {
    pub session: u64,
    /// If the result lacks it, another is drawn.
    pub metric: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OpenStream {
    /// The id of a bundled or installed table plugin.
    pub plugin: String,
    #[serde(default)]
    pub settings: Settings,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OfStream {
    pub stream: u64,
}

/// Give one of `table`, `packed`, and `csv` with its header.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StreamRows {
    pub stream: u64,
    pub table: Option<Table>,
    pub packed: Option<Vec<PackedColumn>>,
    pub csv: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Summaries {
    pub tables: BTreeMap<String, Table>,
}

/// The protocol: each method's parameters and result, and each notification's parameters.
pub fn json_schema() -> serde_json::Value {
    fn method<P: JsonSchema, R: JsonSchema>(types: &mut SchemaGenerator) -> serde_json::Value {
        json!({"params": types.subschema_for::<P>(), "result": types.subschema_for::<R>()})
    }
    let types = &mut SchemaGenerator::default();
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "The Fanlight protocol, version 1",
        "methods": {
            "plugins": method::<Nothing, Vec<Manifest>>(types),
            "sessions": method::<Nothing, Vec<SessionState>>(types),
            "open": method::<Origin, SessionState>(types),
            "close": method::<OfSession, Nothing>(types),
            "edit": method::<Edits, SessionState>(types),
            "choose": method::<Choose, SessionState>(types),
            "subscribe": method::<Results, SessionState>(types),
            "unsubscribe": method::<OfSession, Nothing>(types),
            "analyze": method::<Results, SessionResult>(types),
            "check": method::<RunCheck, CheckResult>(types),
            "draw": method::<Draw, Drawing>(types),
            "geometry": method::<OfSession, Geometry>(types),
            "stream.open": method::<OpenStream, OfStream>(types),
            "stream.rows": method::<StreamRows, Answered>(types),
            "stream.close": method::<OfStream, Summaries>(types),
        },
        "notifications": {"result": types.subschema_for::<SessionResult>(), "failure": types.subschema_for::<Failure>()},
        "$defs": types.take_definitions(true),
    })
}
