//! Finds plugins and runs them, in process or in a worker.
//!
//! A plugin's jobs run on the rayon pool that is current where it is called.

mod bundled;
mod checked;
mod native;
mod settings;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use fanlight_schemas::{Manifest, Settings, Table};
use fanlight_sdk::{Sink, Study};

use checked::Checked;
use native::Entry;
pub use settings::parse_settings;

/// A running plugin. What reaches the sink has been checked, and every error names the plugin.
pub trait Instance: Send {
    fn analyze(&mut self, study: &Study, sink: &dyn Sink) -> Result<()>;
    fn predict(&mut self, table: &Table, sink: &dyn Sink) -> Result<()>;
    /// Follows a table's last rows.
    fn finish(&mut self, sink: &dyn Sink) -> Result<()>;
}

/// Which plugin is meant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A bundled or installed plugin: all that a model, a config file or a socket client may name.
    Id(String),
    Path(PathBuf),
}

impl Source {
    /// What the user typed on the command line: an id, or else a path.
    pub fn typed(text: &str) -> Self {
        let is_id = bundled::all().iter().any(|plugin| plugin.manifest.id == text);
        let is_path = text.contains(std::path::is_separator) || Path::new(text).exists();
        if is_path && !is_id { Self::Path(text.into()) } else { Self::Id(text.into()) }
    }
}

/// A plugin that was found and accepted.
#[derive(Clone)]
pub struct Plugin {
    pub manifest: Manifest,
    entry: Entry,
}

impl Plugin {
    pub fn open(source: &Source) -> Result<Self> {
        match source {
            Source::Path(path) => Entry::load(path).and_then(Self::new).with_context(|| path.display().to_string()),
            Source::Id(id) => match Self::list().into_iter().find(|plugin| plugin.manifest.id == *id) {
                Some(plugin) => Ok(plugin),
                None => bail!("there is no plugin {id:?}; `fanlight plugin list` shows those there are"),
            },
        }
    }

    /// Every plugin that has an id.
    pub fn list() -> Vec<Self> {
        bundled::all().to_vec()
    }

    fn new(entry: Entry) -> Result<Self> {
        Ok(Self { manifest: entry.manifest()?, entry })
    }

    /// Checks `settings` against the manifest and fills in its defaults.
    pub fn complete_settings(&self, settings: &Settings) -> Result<Settings> {
        settings::complete(&self.manifest, settings)
    }

    pub fn start(&self, settings: &Settings) -> Result<Box<dyn Instance>> {
        let id = &self.manifest.id;
        let instance = self.entry.create(&self.complete_settings(settings)?).with_context(|| format!("plugin {id}"))?;
        Ok(Box::new(Checked::new(id, Box::new(instance))))
    }
}
