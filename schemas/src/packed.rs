//! Large arrays as base64 of their little-endian bytes, which is quicker than JSON numbers at both ends.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytemuck::Pod;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Column, Values};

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

/// A table's column, whose numbers are float64 with NaN for a blank.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PackedColumn {
    name: String,
    #[serde(default)]
    unit: String,
    values: PackedValues,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum PackedValues {
    Numbers(Packed<f64>),
    Text(Vec<String>),
    Times { clock_s: Packed<f64>, utc_offset_s: Packed<f64> },
}

impl From<PackedColumn> for Column {
    fn from(PackedColumn { name, unit, values }: PackedColumn) -> Self {
        let values = match values {
            PackedValues::Numbers(numbers) => Values::Numbers(numbers.0),
            PackedValues::Text(texts) => Values::Text(texts),
            PackedValues::Times { clock_s, utc_offset_s } => {
                Values::Times { clock_s: clock_s.0, utc_offset_s: utc_offset_s.0 }
            }
        };
        Self { name, unit, values }
    }
}

impl From<Column> for PackedColumn {
    fn from(Column { name, unit, values }: Column) -> Self {
        let values = match values {
            Values::Numbers(numbers) => PackedValues::Numbers(Packed(numbers)),
            Values::Text(texts) => PackedValues::Text(texts),
            Values::Times { clock_s, utc_offset_s } => {
                PackedValues::Times { clock_s: Packed(clock_s), utc_offset_s: Packed(utc_offset_s) }
            }
        };
        Self { name, unit, values }
    }
}
