//! Trained daylight predictors that work sensor by sensor: a network and a random forest.
//!
//! Each is a folder in `models`, as `fanlight-train daylight` writes it.

use fanlight_onnx::Model;
use fanlight_sdk::schemas::OnnxModel;
use fanlight_sdk::{Host, Manifest, Plugin, Result, Settings, Study, anyhow};

/// The plugin `tabular`.
pub type Network = Tabular<0>;
/// The plugin `tabular-forest`.
pub type Forest = Tabular<1>;

struct Shipped {
    id: &'static str,
    description: &'static str,
    manifest: &'static str,
    onnx: &'static [u8],
}

static SHIPPED: [Shipped; 2] = [
    Shipped {
        id: "tabular",
        description: "Estimates daylight in any building and climate from a few probe rays, with a neural network",
        manifest: include_str!("../models/ann/plugin.toml"),
        onnx: include_bytes!("../models/ann/model.onnx"),
    },
    Shipped {
        id: "tabular-forest",
        description: "Estimates daylight in any building and climate from a few probe rays, with a random forest",
        manifest: include_str!("../models/forest/plugin.toml"),
        onnx: include_bytes!("../models/forest/model.onnx"),
    },
];

pub struct Tabular<const WHICH: usize> {
    spec: OnnxModel,
    model: Model,
}

impl<const WHICH: usize> Plugin for Tabular<WHICH> {
    fn manifest() -> Manifest {
        Manifest {
            id: SHIPPED[WHICH].id.into(),
            version: env!("CARGO_PKG_VERSION").into(),
            description: SHIPPED[WHICH].description.into(),
            licence: env!("CARGO_PKG_LICENSE").into(),
            ..Manifest::default()
        }
    }

    fn new(_: &Settings) -> Result<Self> {
        let manifest: Manifest = toml::from_str(SHIPPED[WHICH].manifest)?;
        let spec = manifest.model.ok_or_else(|| anyhow!("its manifest names no model"))?;
        Ok(Self { spec, model: Model::load(SHIPPED[WHICH].onnx)? })
    }

    fn analyze(&mut self, study: &Study, host: &dyn Host) -> Result<()> {
        let run = |rows: &[f32]| Ok(self.model.run_rows(rows, self.spec.inputs.len())?.swap_remove(0).values);
        fanlight_features::predict(study, host, &self.spec, &run)
    }
}

#[cfg(feature = "export")]
fanlight_sdk::export!(Network);
