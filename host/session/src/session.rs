//! A design that is being edited, and the plugins that keep up with it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fanlight_sdk::ffi::catch_panic;
use parking_lot::Mutex;

use crate::answers::Answers;
use crate::reuse::Baseline;
use crate::{Cancelled, Case, Choice, Design, Edit, Monitor, Outcome, Solver, summary};

const PREVIEW_GRACE: Duration = Duration::from_millis(50);

/// Any thread may edit or cancel while another runs. Runs take turns.
#[derive(Default)]
pub struct Session {
    design: Mutex<Design>,
    /// Raised by every edit and cancellation. A run that began under a lower one is stale.
    epoch: AtomicU64,
    kept: Mutex<Kept>,
    /// Without one, runs use the process's own pool.
    pool: Option<rayon::ThreadPool>,
}

/// What one run leaves for the next.
#[derive(Default)]
struct Kept {
    solver: Option<Solver>,
    previewer: Option<Solver>,
    baseline: Option<Baseline>,
    /// That of the last run, finished or not, whose sky and ray trees the next may use.
    case: Option<Arc<Case>>,
}

impl Session {
    pub fn new(design: Design) -> Self {
        Self { design: Mutex::new(design), ..Self::default() }
    }

    /// Gives it threads of its own.
    pub fn with_threads(self, count: usize) -> Result<Self> {
        Ok(Self { pool: Some(rayon::ThreadPoolBuilder::new().num_threads(count).build()?), ..self })
    }

    /// The design as it stands.
    pub fn design(&self) -> Design {
        self.design.lock().clone()
    }

    /// Puts another design in its place, such as the same file saved again. Gives the new revision.
    pub fn replace(&self, design: Design) -> u64 {
        self.advance(&mut self.design.lock(), design)
    }

    /// Makes all the edits or none, and cancels the run in progress. Gives the new revision.
    pub fn edit(&self, edits: impl IntoIterator<Item = Edit>) -> Result<u64> {
        let mut current = self.design.lock();
        let mut design = current.clone();
        catch_panic(|| design.apply_all(edits))?;
        Ok(self.advance(&mut current, design))
    }

    fn advance(&self, current: &mut Design, next: Design) -> u64 {
        *current = Design { revision: current.revision + 1, ..next };
        self.cancel();
        current.revision
    }

    /// Ends the runs that have begun with [`Cancelled`].
    pub fn cancel(&self) {
        self.epoch.fetch_add(1, Ordering::SeqCst);
    }

    /// Runs any work, such as a check, on the design as it stands and on the session's threads. The monitor
    /// that it gets also reports edits and [`Self::cancel`]. A panic becomes an error.
    pub fn run<T: Send>(
        &self,
        monitor: &dyn Monitor,
        work: impl FnOnce(&Design, &dyn Monitor) -> Result<T> + Send,
    ) -> Result<T> {
        let current = self.design.lock();
        let (design, watch) =
            (current.clone(), Watch { monitor, epoch: &self.epoch, began: self.epoch.load(Ordering::SeqCst) });
        drop(current);
        let work = || catch_panic(|| work(&design, &watch));
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// The final result for the design as it stands. Rooms out of reach of the edits since the last one keep theirs.
    pub fn analyze(&self, choice: &Choice, monitor: &dyn Monitor) -> Result<Outcome> {
        self.analyze_with_preview(choice, None, monitor)
    }

    /// Like [`Self::analyze`], but the monitor's first update comes from a quicker plugin.
    pub fn analyze_with_preview(
        &self,
        choice: &Choice,
        preview: Option<&Choice>,
        monitor: &dyn Monitor,
    ) -> Result<Outcome> {
        // Locked out here, since a pool's thread must not wait on a lock that its own stack may hold.
        let began = self.epoch.load(Ordering::SeqCst);
        let kept = &mut *self.kept.lock();
        ensure!(began == self.epoch.load(Ordering::SeqCst), Cancelled);
        self.run(monitor, |design, monitor| {
            if kept.solver.as_ref().is_none_or(|solver| !serves(solver, choice)) {
                kept.baseline = None;
            }
            let (case, answers, drift) = with_solver(&mut kept.solver, choice, |solver| {
                let case = Arc::new(Case::following(design, kept.case.as_deref())?);
                kept.case = Some(case.clone());
                let mut answers = Answers::new(case.study.sensors.len(), solver.record.clone());
                let drift = kept.baseline.as_ref().map(|baseline| baseline.carry_over(&case, &mut answers));
                let asked = answers.unanswered();
                if let Some(preview) = preview.filter(|_| monitor.wants_updates() && !asked.is_empty()) {
                    let quiet = Quiet(monitor, Instant::now());
                    let estimate = |quick: &mut Solver| quick.answer(&case, answers.clone(), &asked, &quiet);
                    // The result does not depend on it, so its failure only means a longer wait.
                    if let Ok((estimate, _)) = with_solver(&mut kept.previewer, preview, estimate) {
                        monitor.update(summary::outcome(&case, &estimate, false));
                    }
                }
                let answers = solver.complete(&case, answers, monitor)?;
                Ok((case, answers, drift.unwrap_or_default()))
            })?;
            let outcome = summary::outcome(&case, &answers, true);
            kept.baseline = Some(Baseline { case, answers, drift });
            Ok(outcome)
        })
    }
}

fn serves(solver: &Solver, choice: &Choice) -> bool {
    solver.choice == *choice && !solver.is_stale()
}

/// Lends the kept solver, started afresh if it is another plugin or was rebuilt. One that fails is dropped.
fn with_solver<T>(
    slot: &mut Option<Solver>,
    choice: &Choice,
    work: impl FnOnce(&mut Solver) -> Result<T>,
) -> Result<T> {
    let mut solver = match slot.take().filter(|solver| serves(solver, choice)) {
        Some(solver) => solver,
        None => Solver::start(choice)?,
    };
    let result = work(&mut solver);
    if result.as_ref().err().is_none_or(|error| error.is::<Cancelled>()) {
        *slot = Some(solver);
    }
    result
}

struct Watch<'a> {
    monitor: &'a dyn Monitor,
    epoch: &'a AtomicU64,
    began: u64,
}

impl Monitor for Watch<'_> {
    fn progress(&self, fraction: f32) {
        self.monitor.progress(fraction);
    }

    fn is_cancelled(&self) -> bool {
        self.epoch.load(Ordering::SeqCst) != self.began || self.monitor.is_cancelled()
    }

    fn wants_updates(&self) -> bool {
        self.monitor.wants_updates()
    }

    fn update(&self, outcome: Outcome) {
        self.monitor.update(outcome);
    }
}

/// Passes on only cancellation, and that not at once: else edits that follow each other closely would show nothing.
struct Quiet<'a>(&'a dyn Monitor, Instant);

impl Monitor for Quiet<'_> {
    fn is_cancelled(&self) -> bool {
        self.1.elapsed() > PREVIEW_GRACE && self.0.is_cancelled()
    }
}
