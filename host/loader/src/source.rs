//! Who may name what code.

use std::path::{Path, PathBuf};

use crate::{bundled, store};

/// Which plugin is meant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A bundled or installed plugin: all that a model, a config file or a socket client may name.
    Id(String),
    Path(TypedPath),
}

/// A path that the user typed. It has no public field and no parser, so no file or message can become one.
///
/// ```compile_fail
/// let _: fanlight_loader::TypedPath = serde_json::from_str("\"libother.so\"").unwrap();
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypedPath(PathBuf);

impl AsRef<Path> for TypedPath {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

impl Source {
    /// What the user typed on the command line: an id, or else a path. A folder never stands in for a plugin
    /// that has its name as id; `./NAME` means the folder.
    pub fn typed(text: &str) -> Self {
        let is_id = || bundled::find(text).is_some() || store::find(text).is_some();
        let is_path = text.contains(std::path::is_separator) || Path::new(text).exists();
        if is_path && !is_id() { Self::typed_path(Path::new(text)) } else { Self::Id(text.into()) }
    }

    /// A command-line argument that can only be a path.
    pub fn typed_path(path: &Path) -> Self {
        Self::Path(TypedPath(path.into()))
    }
}
