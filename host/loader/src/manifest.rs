//! What a manifest must keep to, beyond its schema.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use fanlight_schemas::{Input, InputSource, Manifest, OnnxModel};

use crate::folder::check_name;
use crate::settings;

/// Ids become the names of folders, on every platform.
pub(crate) fn is_id(text: &str) -> bool {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    text.len() <= 64
        && check_name(text).is_ok()
        && text.starts_with(plain)
        && text.ends_with(plain)
        && text.chars().all(|c| plain(c) || "-.".contains(c))
}

pub(crate) fn check(manifest: &Manifest) -> Result<()> {
    let Manifest { id, version, parameters, .. } = manifest;
    ensure!(is_id(id), "the id {id:?} is not up to 64 lower-case letters and digits, with `-` or `.` between them");
    ensure!(check_name(&version.replace('+', "-")).is_ok(), "the version {version:?} is not one such as 1.0.0");
    check_distinct("parameter", parameters.iter().map(|parameter| &parameter.name))?;
    for parameter in parameters {
        let name = &parameter.name;
        ensure!(!name.starts_with("fanlight.") && !name.contains('='), "no parameter may be called {name:?}");
        if let Some(default) = &parameter.default {
            settings::typed(parameter, default).map_err(|error| error.context(format!("the default of {name}")))?;
        }
    }
    if manifest.model.is_some() || manifest.runner.is_some() {
        ensure!(!manifest.physical, "a trained model gives estimates, so it cannot be `physical`");
        ensure!(manifest.model.is_none() || manifest.runner.is_none(), "it has both a `model` and a `runner`");
    }
    manifest.model.as_ref().map_or(Ok(()), |model| check_model(model, manifest.takes))
}

fn check_model(model: &OnnxModel, takes: Input) -> Result<()> {
    check_name(&model.file)?;
    ensure!(
        (model.source == InputSource::Columns) == (takes != Input::Scene),
        "`source = \"columns\"` goes with `takes = \"rows\"`, and any other source with `takes = \"scene\"`"
    );
    ensure!(!model.inputs.is_empty() && !model.outputs.is_empty(), "its model needs inputs and outputs");
    check_distinct("output", model.outputs.iter().map(|output| &output.name))?;
    let inputs = model.inputs.iter().map(|input| (&input.name, input.minimum, input.maximum));
    for (name, low, high) in
        inputs.chain(model.outputs.iter().map(|output| (&output.name, output.minimum, output.maximum)))
    {
        let is_sound =
            low.into_iter().chain(high).all(f64::is_finite) && low.zip(high).is_none_or(|(low, high)| low <= high);
        ensure!(is_sound, "the range of {name} does not run from one number up to another");
    }
    Ok(())
}

fn check_distinct<'a>(kind: &str, names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = HashSet::new();
    for name in names {
        ensure!(!name.is_empty() && seen.insert(name), "the {kind} name {name:?} is empty or used twice");
    }
    Ok(())
}
