//! Keeps a session up to date with the files that it came from.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use fanlight_session::{Choice, Design, Edit, Outcome};
use notify::{RecursiveMode, Watcher};

use crate::live::{News, Sessions};

/// A file counts as saved once it has not changed for this long.
const QUIET: Duration = Duration::from_millis(200);

pub struct Watch {
    pub paths: Vec<PathBuf>,
    /// Reads them.
    pub load: Box<dyn Fn() -> Result<Design> + Send>,
    pub choice: Choice,
    /// Gets each final result, or why there is none.
    pub report: fn(Result<&Outcome, &str>),
}

impl Watch {
    pub(crate) fn start(self, sessions: &Sessions) -> Result<()> {
        let Self { paths, load, choice, report } = self;
        let (sender, changes) = mpsc::sync_channel(1);
        let files = paths.iter().map(|path| path.canonicalize().with_context(|| path.display().to_string()));
        let files = files.collect::<Result<Vec<_>>>()?;
        let watched = files.clone();
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(|path| watched.contains(path)))
            {
                _ = sender.try_send(());
            }
        })?;
        // Many programs save by putting a new file in the old one's place, which only its folder sees.
        for folder in files.iter().filter_map(|file| file.parent()) {
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }

        let mut loaded = load()?;
        let owner = sessions.open(loaded.clone())?;
        owner.0.choose(choice, true)?;
        let mut news = owner.0.follow();
        tokio::spawn(async move {
            while news.changed().await.is_ok() {
                let latest = news.borrow_and_update().clone();
                match latest {
                    Some(News::Result(outcome)) if outcome.analysis.is_final => report(Ok(&outcome)),
                    Some(News::Failure { message, .. }) => report(Err(&message)),
                    _ => {}
                }
            }
        });
        std::thread::spawn(move || {
            let (live, _watcher) = (&owner.0, watcher);
            while changes.recv().is_ok() {
                while changes.recv_timeout(QUIET).is_ok() {}
                let current = live.session.design();
                let reloaded = load().and_then(|fresh| Ok((carry_settings(fresh.clone(), &loaded, &current)?, fresh)));
                match reloaded {
                    Ok((design, fresh)) => {
                        live.replace(design);
                        loaded = fresh;
                    }
                    // Perhaps half written. The last result stays, and the rest of the file will wake this again.
                    Err(error) => live.report_failure(current.revision, &error),
                }
            }
        });
        Ok(())
    }
}

/// What the user set in the viewer outlasts a save, and so does unchanged weather, whose sky need not be made again.
fn carry_settings(mut fresh: Design, loaded: &Design, current: &Design) -> Result<Design> {
    if current.config.north_deg != loaded.config.north_deg {
        fresh.apply(Edit::SetNorth(current.config.north_deg))?;
    }
    if current.config.transmittance != loaded.config.transmittance {
        fresh.apply(Edit::SetTransmittance(current.config.transmittance))?;
    }
    if fresh.weather_input == current.weather_input {
        fresh.weather.clone_from(&current.weather);
    }
    Ok(fresh)
}
