//! Runs a plugin that is only a manifest and an ONNX model.

mod calendar;
mod columns;
mod inputs;
mod outputs;

use std::path::Path;

use anyhow::Context;
use fanlight_onnx::Model;
use fanlight_sdk::schemas::{InputSource, OnnxModel};
use fanlight_sdk::{
    FOLDER_SETTING, Host, MODEL_SETTING, Manifest, Plugin, Result, Settings, Study, Table, bail, ensure,
};

pub use inputs::Columns;

pub struct Runner {
    spec: OnnxModel,
    model: Model,
}

impl Plugin for Runner {
    /// Users see the folder's manifest, never this one.
    fn manifest() -> Manifest {
        Manifest { id: "onnx".into(), version: env!("CARGO_PKG_VERSION").into(), ..Manifest::default() }
    }

    fn new(settings: &Settings) -> Result<Self> {
        let text = |name| settings.get(name).map(ToString::to_string).context("it runs only a plugin's folder");
        let spec: OnnxModel = serde_json::from_str(&text(MODEL_SETTING)?)?;
        let model = Model::open(&Path::new(&text(FOLDER_SETTING)?).join(&spec.file))?;
        let count = match spec.source {
            InputSource::Image => model.input_shape().get(1).copied().flatten(),
            _ => model.text_features().map(|features| features.len()),
        };
        let listed = spec.inputs.len();
        let count = count.unwrap_or(listed);
        ensure!(count == listed, "{} takes {count} inputs, but the manifest lists {listed}", spec.file);
        if spec.source == InputSource::Features {
            fanlight_features::check(&spec)?;
        }
        Ok(Self { spec, model })
    }

    fn analyze(&mut self, study: &Study, host: &dyn Host) -> Result<()> {
        let Self { spec, model } = &*self;
        match (spec.source, model.input_shape()) {
            (InputSource::Features, _) => {
                let run = |rows: &[f32]| outputs::rows(&spec.outputs, &model.run_rows(rows, spec.inputs.len())?);
                fanlight_features::predict(study, host, spec, &run)
            }
            (InputSource::Image, &[_, _, height, width]) => {
                let run = |pixels: &[f32], size| outputs::planes(&spec.outputs, &model.run_image(pixels, size)?);
                fanlight_images::predict(study, host, spec, [height, width], &run)
            }
            (InputSource::Image, _) => bail!("{} does not take images of 1 x channels x height x width", spec.file),
            (InputSource::Columns, _) => bail!("it takes tables, not models"),
        }
    }

    fn predict(&mut self, table: &Table, host: &dyn Host) -> Result<()> {
        ensure!(self.spec.source == InputSource::Columns, "it takes models, not tables");
        host.put_table("", columns::predict(&self.spec, &self.model, table, host)?)
    }
}
