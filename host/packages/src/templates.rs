//! New plugins. The SDK's sources are part of this crate, so that one builds with no checkout and no registry of ours.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use fanlight_loader::Plugin;
use fanlight_loader::folder::{check_name, entries};
use include_dir::{Dir, File, include_dir};
use toml::{Table, Value};

use crate::contents::write_file;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");
const HEADER: &str = include_str!("../../../sdk/abi/include/fanlight_plugin.h");
const WORKSPACE: &str = include_str!("../../../Cargo.toml");
/// Each crate's folder, manifest and sources.
static SDK: [(&str, &str, Dir); 3] = [
    ("schemas", include_str!("../../../schemas/Cargo.toml"), include_dir!("$CARGO_MANIFEST_DIR/../../schemas/src")),
    ("sdk/abi", include_str!("../../../sdk/abi/Cargo.toml"), include_dir!("$CARGO_MANIFEST_DIR/../../sdk/abi/src")),
    (
        "sdk/plugin",
        include_str!("../../../sdk/plugin/Cargo.toml"),
        include_dir!("$CARGO_MANIFEST_DIR/../../sdk/plugin/src"),
    ),
];
/// What a template has in place of the new plugin's id.
const PLACEHOLDER: &str = "my-plugin";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    C,
    Onnx,
}

/// Writes a working plugin into a new or empty folder. Returns its id, which comes from the folder's name.
pub fn create(folder: &Path, language: Language) -> Result<String> {
    let id = check_destination(folder).with_context(|| folder.display().to_string())?;
    let name = match language {
        Language::Rust => "rust",
        Language::C => "c",
        Language::Onnx => "onnx",
    };
    for file in files(TEMPLATES.get_dir(name).context("the template is missing")?) {
        let path = folder.join(file.path().strip_prefix(name)?);
        // Under their real names, Cargo and Git would act on some of them in this repository.
        let path = if path.extension().is_some_and(|suffix| suffix == "in") { path.with_extension("") } else { path };
        match file.contents_utf8() {
            Some(text) => write_file(&path, text.replace(PLACEHOLDER, &id))?,
            None => write_file(&path, file.contents())?,
        }
    }
    match language {
        Language::Rust => write_sdk(&folder.join("fanlight"))?,
        Language::C => write_file(&folder.join("fanlight_plugin.h"), HEADER)?,
        Language::Onnx => {}
    }
    Ok(id)
}

fn check_destination(folder: &Path) -> Result<String> {
    ensure!(!folder.is_file() && entries(folder).is_empty(), "it exists, and is not an empty folder");
    let full = folder.canonicalize().or_else(|_| std::path::absolute(folder))?;
    let name = full.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let id = words.join("-");
    if id.len() > 64 || check_name(&id).is_err() {
        bail!("its name gives no id: use up to 64 letters from a to z, digits and hyphens");
    }
    ensure!(!Plugin::is_bundled(&id), "{id} is the id of a bundled plugin; choose another name");
    Ok(id)
}

fn files<'a>(folder: &Dir<'a>) -> Vec<&'a File<'a>> {
    folder.files().chain(folder.dirs().flat_map(files)).collect()
}

/// The three crates as a workspace of their own, with only the dependencies that they use.
fn write_sdk(folder: &Path) -> Result<()> {
    let mut used = Table::new();
    for (name, manifest, sources) in &SDK {
        let mut manifest: Table = manifest.parse()?;
        manifest.remove("dev-dependencies");
        used.extend(manifest.get("dependencies").and_then(Value::as_table).cloned().unwrap_or_default());
        write_file(&folder.join(name).join("Cargo.toml"), manifest.to_string())?;
        for file in files(sources) {
            write_file(&folder.join(name).join("src").join(file.path()), file.contents())?;
        }
    }
    let mut root: Table = WORKSPACE.parse()?;
    root.retain(|key, _| key == "workspace");
    let workspace = root.get_mut("workspace").and_then(Value::as_table_mut).context("the SDK has no workspace")?;
    workspace.retain(|key, _| ["resolver", "package", "lints", "dependencies"].contains(&key));
    workspace.insert("members".into(), SDK.iter().map(|(name, ..)| *name).collect::<Vec<_>>().into());
    if let Some(Value::Table(dependencies)) = workspace.get_mut("dependencies") {
        dependencies.retain(|name, _| used.contains_key(name));
    }
    write_file(&folder.join("Cargo.toml"), root.to_string())
}
