//! What a plugin says of itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Version;

pub const MANIFEST_VERSION: u32 = 1;

/// Unknown keys are ignored, so that a newer plugin loads in an older host.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Manifest {
    pub format_version: Version<MANIFEST_VERSION>,
    /// Lower-case letters, digits, `-` and `.`.
    pub id: String,
    pub version: String,
    #[serde(default)]
    pub description: String,
    /// An SPDX expression.
    #[serde(default)]
    pub licence: String,
    pub takes: Input,
    /// Whether it simulates light. Only such a plugin gives a verdict; any other gives an estimate.
    #[serde(default)]
    pub physical: bool,
    /// Whether it has no answer without a weather file.
    #[serde(default)]
    pub needs_weather: bool,
    #[serde(default)]
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// A building; it answers for each sensor.
    #[default]
    Scene,
    /// A whole table at once.
    Table,
    /// A table's rows in batches, as they arrive.
    Rows,
}

/// A setting that the user gives with `--set NAME=VALUE`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Parameter {
    pub name: String,
    pub kind: ParameterKind,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub required: bool,
    #[serde(default)]
    pub default: Option<Value>,
    #[serde(default)]
    pub minimum: Option<f64>,
    #[serde(default)]
    pub maximum: Option<f64>,
    /// The only texts allowed, if any are listed.
    #[serde(default)]
    pub choices: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ParameterKind {
    #[default]
    Number,
    Integer,
    Flag,
    Text,
}

/// A parameter's value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Value {
    Flag(bool),
    Number(f64),
    Text(String),
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Flag(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
        }
    }
}

/// Parameter values by name.
pub type Settings = std::collections::BTreeMap<String, Value>;
