//! Runs a plugin in another process, so that its crash, hang or runaway allocation is only an error.
//!
//! This guards against accidents, not against malice: the worker has all the user's rights.

mod child;
mod parent;
mod wire;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result};

pub use child::serve;
pub(crate) use child::show_life;
pub(crate) use parent::{Worker, WorkerInstance};

/// The hidden subcommand of `fanlight` that calls [`serve`].
pub const SUBCOMMAND: &str = "plugin-worker";
/// How long a cancelled call may go on before its worker is ended.
pub const CANCEL_GRACE: Duration = Duration::from_secs(2);
/// How often each side looks at the other's time and memory.
const TICK: Duration = Duration::from_millis(20);

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// Says which folder holds the `fanlight` executable. A binding names that of its own library, since the
/// running program is then someone else's.
pub fn set_folder(folder: PathBuf) {
    _ = FOLDER.set(folder);
}

/// `FANLIGHT_WORKER`, or the one in the folder that was set, or the one beside the running program.
fn executable() -> Result<PathBuf> {
    let name = format!("fanlight{}", std::env::consts::EXE_SUFFIX);
    Ok(match (std::env::var_os("FANLIGHT_WORKER"), FOLDER.get()) {
        (Some(path), _) => path.into(),
        (None, Some(folder)) => folder.join(name),
        (None, None) => {
            let program = std::env::current_exe()?;
            // The command may have been renamed, but a test or an application that links the host is no worker.
            let is_command = program.file_name().is_some_and(|own| own.to_string_lossy().starts_with("fanlight"));
            let beside = program.with_file_name(name);
            if is_command && !beside.exists() { program } else { beside }
        }
    })
}

/// For debuggers and profilers: every plugin runs in the host's own process.
pub(crate) fn is_turned_off() -> bool {
    std::env::var_os("FANLIGHT_IN_PROCESS").is_some_and(|value| value == "1")
}

/// A limit that an environment variable may change.
#[derive(Clone, Copy)]
struct Limit {
    variable: &'static str,
    default: f64,
}

const SILENCE_S: Limit = Limit { variable: "FANLIGHT_PLUGIN_TIMEOUT_S", default: 30.0 };
const MEMORY_MB: Limit = Limit { variable: "FANLIGHT_PLUGIN_MEMORY_MB", default: 4096.0 };

impl Limit {
    fn value(self) -> Result<f64> {
        let Ok(text) = std::env::var(self.variable) else { return Ok(self.default) };
        let number = text.trim().parse().ok().filter(|number| *number > 0.0);
        number.with_context(|| format!("{}={text} is not a number above 0", self.variable))
    }
}
