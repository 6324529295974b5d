//! The `pix2pix` plugin: a trained generator that turns each floor's channels into maps of its daylight.

use fanlight_onnx::Model;
use fanlight_sdk::schemas::OnnxModel;
use fanlight_sdk::{Host, Manifest, Plugin, Result, Settings, Study, anyhow};

pub struct Pix2pix {
    model: Model,
    spec: OnnxModel,
}

/// The manifest that training wrote beside the weights.
fn trained() -> Manifest {
    toml::from_str(include_str!("../model/plugin.toml")).expect("the bundled manifest is tested")
}

impl Plugin for Pix2pix {
    fn manifest() -> Manifest {
        Manifest { licence: env!("CARGO_PKG_LICENSE").into(), model: None, ..trained() }
    }

    fn new(_: &Settings) -> Result<Self> {
        let spec = trained().model.ok_or_else(|| anyhow!("its manifest describes no model"))?;
        Ok(Self { model: Model::load(include_bytes!("../model/model.onnx"))?, spec })
    }

    fn analyze(&mut self, study: &Study, host: &dyn Host) -> Result<()> {
        let run = |pixels: &[f32], shape| Ok(self.model.run_image(pixels, shape)?.swap_remove(0).values);
        fanlight_images::predict(study, host, &self.spec, [None; 2], &run)
    }
}

#[cfg(feature = "export")]
fanlight_sdk::export!(Pix2pix);
