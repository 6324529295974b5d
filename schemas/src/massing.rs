//! The config file's `[massing]` section: how bare building volumes become storeys with windows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Massing {
    /// The volumes to study, by id, name or layer, in any letter case and with `*` for any text and `?` for any letter.
    /// The others shade them. If none is named, a model without rooms has all its masses studied.
    pub masses: Vec<String>,
    /// The storeys to study, counted from 1 at the bottom of each mass; all if none is named.
    pub storeys: Vec<u32>,
    /// From floor to floor.
    pub storey_height_m: f64,
    /// Glass as a share of each outside wall, from 0 to 0.95.
    pub window_to_wall_ratio: WindowToWallRatio,
    /// Lowered where the windows need the height.
    pub sill_height_m: f64,
    /// How far behind the facade a windowless core begins. It is walled off and not studied. No core if left out.
    pub core_depth_m: Option<f64>,
    /// The share of light that passes through a tree's crown. Trees keep their material if left out.
    pub tree_transmittance: Option<f64>,
}

impl Default for Massing {
    fn default() -> Self {
        Self {
            masses: vec![],
            storeys: vec![],
            storey_height_m: 3.5,
            window_to_wall_ratio: WindowToWallRatio::All(0.4),
            sill_height_m: 0.8,
            core_depth_m: None,
            tree_transmittance: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "a ratio, or one for each of north, east, south and west")]
pub enum WindowToWallRatio {
    All(f64),
    /// Each wall takes the ratio of the compass point nearest to the way that it faces.
    ByOrientation {
        north: f64,
        east: f64,
        south: f64,
        west: f64,
    },
}

impl WindowToWallRatio {
    /// North, east, south, west.
    pub fn by_orientation(self) -> [f64; 4] {
        match self {
            Self::All(ratio) => [ratio; 4],
            Self::ByOrientation { north, east, south, west } => [north, east, south, west],
        }
    }
}
