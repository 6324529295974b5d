//! What the host does for a plugin.

use parking_lot::Mutex;

use crate::{Hit, Light, Ray, Result, Table};

/// The error with which a call ends once its answer is unwanted.
#[derive(Clone, Copy, Debug)]
pub struct Cancelled;

impl std::fmt::Display for Cancelled {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("cancelled")
    }
}

impl std::error::Error for Cancelled {}

/// Where a plugin's answers go. Every method may be called from any job, also at once.
pub trait Sink: Sync {
    /// Says how much of the call is done, from 0 to 1. It also shows that the plugin is alive.
    fn progress(&self, _fraction: f32) {}
    fn is_cancelled(&self) -> bool {
        false
    }
    /// Shown to the user and kept with the result.
    fn warn(&self, text: &str);
    /// With an empty name, the answer: a row for each sensor or input row. Otherwise a side table.
    fn put_table(&self, name: &str, table: Table) -> Result<()>;
    /// A file to save beside the results, under a plain file name.
    fn put_file(&self, name: &str, bytes: &[u8]) -> Result<()>;
    /// Some sensors' light, replacing any given before.
    fn put_light(&self, light: Light) -> Result<()>;
    /// Says that what was put so far is worth showing.
    fn publish(&self) {}
    /// Asks for a room to be simulated instead. Answer its sensors all the same: the user may have turned that off.
    fn decline(&self, room: u32, reason: &str) -> Result<()>;
}

/// The host, for the length of one call: a [`Sink`] that also lends threads and casts rays.
pub trait Host: Sink {
    /// How many jobs run at once. A plugin starts no threads of its own.
    fn thread_budget(&self) -> usize;
    /// Runs `job` for each index below `count` on the host's threads.
    fn parallel_for(&self, count: usize, job: &(dyn Fn(usize) + Sync));
    /// One hit for each ray, in the study being analysed.
    fn cast(&self, rays: &[Ray]) -> Result<Vec<Hit>>;
}

impl dyn Host + '_ {
    /// Fails with [`Cancelled`] once the answer is unwanted.
    pub fn check_cancelled(&self) -> Result<()> {
        if self.is_cancelled() { Err(Cancelled.into()) } else { Ok(()) }
    }

    /// Runs `job` for each index on the host's threads and gives the results in order. It starts no
    /// more jobs after an error or a cancellation.
    pub fn parallel_map<T: Send>(&self, count: usize, job: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
        let failure = std::sync::OnceLock::new();
        let slots: Vec<Mutex<Option<T>>> = (0..count).map(|_| Mutex::new(None)).collect();
        self.parallel_for(count, &|index| {
            if failure.get().is_none() {
                match self.check_cancelled().and_then(|()| job(index)) {
                    Ok(value) => *slots[index].lock() = Some(value),
                    Err(error) => _ = failure.set(error),
                }
            }
        });
        match failure.into_inner() {
            Some(error) => Err(error),
            None => Ok(slots.into_iter().filter_map(Mutex::into_inner).collect()),
        }
    }
}
