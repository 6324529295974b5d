//! Stands between any running plugin and its caller, and refuses answers that cannot be right.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use fanlight_schemas::{Table, Values};
use fanlight_sdk::{Light, NONE, Sink, Study};
use parking_lot::Mutex;

use crate::Instance;
use crate::folder::check_name;

/// The columns that the host writes beside a plugin's, for sensors and for rooms.
const HOST_COLUMNS: [&str; 12] =
    ["room", "x", "y", "z", "plugin", "buried", "name", "area_m2", "storey", "sensors", "estimate", "note"];

/// The files that the host writes beside a plugin's. A side table becomes a CSV file.
const HOST_FILES: [&str; 6] = ["sensors", "sensors.csv", "rooms", "rooms.csv", "result.json", "report.html"];

/// Limits for one call.
const MAX_WARNINGS: usize = 1000;
const MAX_SIDE_OUTPUTS: usize = 10_000;
const MAX_SIDE_BYTES: usize = 1 << 30;

pub(crate) struct Checked {
    label: String,
    inner: Box<dyn Instance>,
}

impl Checked {
    pub(crate) fn new(id: &str, inner: Box<dyn Instance>) -> Self {
        Self { label: format!("plugin {id}"), inner }
    }
}

impl Instance for Checked {
    fn analyze(&mut self, study: &Study, sink: &dyn Sink) -> Result<()> {
        let guard = Guard::new(sink, Some(study), study.sensors.len());
        self.inner.analyze(study, &guard).with_context(|| self.label.clone())
    }

    fn predict(&mut self, table: &Table, sink: &dyn Sink) -> Result<()> {
        let guard = Guard::new(sink, None, table.row_count());
        self.inner.predict(table, &guard).with_context(|| self.label.clone())
    }

    fn finish(&mut self, sink: &dyn Sink) -> Result<()> {
        self.inner.finish(&Guard::new(sink, None, 0)).with_context(|| self.label.clone())
    }
}

struct Guard<'a> {
    sink: &'a dyn Sink,
    study: Option<&'a Study<'a>>,
    /// Of the answer.
    row_count: usize,
    warnings: AtomicUsize,
    side_outputs: Mutex<HashMap<String, usize>>,
}

impl<'a> Guard<'a> {
    fn new(sink: &'a dyn Sink, study: Option<&'a Study<'a>>, row_count: usize) -> Self {
        Self { sink, study, row_count, warnings: 0.into(), side_outputs: Mutex::default() }
    }

    /// Counts a file or a side table, so that a plugin in a loop cannot fill the host's memory.
    fn admit(&self, name: &str, bytes: usize) -> Result<()> {
        check_name(name)?;
        let is_taken = self.study.is_some() && HOST_FILES.iter().any(|file| file.eq_ignore_ascii_case(name));
        ensure!(!is_taken, "the name {name:?} is that of one of the host's own files");
        let mut sizes = self.side_outputs.lock();
        sizes.insert(name.into(), bytes);
        ensure!(
            sizes.len() <= MAX_SIDE_OUTPUTS && sizes.values().sum::<usize>() <= MAX_SIDE_BYTES,
            "it gave more than {MAX_SIDE_OUTPUTS} files and side tables, or more than {} GB of them",
            MAX_SIDE_BYTES >> 30
        );
        Ok(())
    }
}

impl Sink for Guard<'_> {
    fn progress(&self, fraction: f32) {
        self.sink.progress(if fraction >= 0.0 { fraction.min(1.0) } else { 0.0 });
    }

    fn is_cancelled(&self) -> bool {
        self.sink.is_cancelled()
    }

    fn warn(&self, text: &str) {
        match self.warnings.fetch_add(1, Ordering::Relaxed) {
            ..MAX_WARNINGS => self.sink.warn(text),
            MAX_WARNINGS => self.sink.warn("the plugin's further warnings are left out"),
            _ => {}
        }
    }

    fn put_table(&self, name: &str, table: Table) -> Result<()> {
        if !name.is_empty() {
            self.admit(name, table.row_count() * table.columns.len() * size_of::<f64>())?;
            return self.sink.put_table(name, table);
        }
        let rows = table.row_count();
        ensure!(rows == self.row_count, "it gave {rows} rows for {}", self.row_count);
        let mut taken: HashSet<&str> = if self.study.is_some() { HOST_COLUMNS.into() } else { HashSet::new() };
        for name in table.columns.iter().map(|column| &column.name) {
            ensure!(!name.is_empty() && taken.insert(name), "its column name {name:?} is empty or already taken");
        }
        // In a table NaN is a blank, but every sensor has an answer.
        for column in table.columns.iter().filter(|_| self.study.is_some()) {
            let finite = matches!(&column.values, Values::Numbers(numbers) if numbers.iter().all(|n| n.is_finite()));
            ensure!(finite, "its column {:?} holds NaN or something else that is not a finite number", column.name);
        }
        self.sink.put_table(name, table)
    }

    fn put_file(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.admit(name, bytes.len())?;
        self.sink.put_file(name, bytes)
    }

    fn put_light(&self, light: Light) -> Result<()> {
        light.validate(self.study.context("it gave light for a table")?)?;
        self.sink.put_light(light)
    }

    fn publish(&self) {
        self.sink.publish();
    }

    fn decline(&self, room: u32, reason: &str) -> Result<()> {
        let room_count = self.study.context("it declined a room of a table")?.rooms.len();
        ensure!(room == NONE || (room as usize) < room_count, "it declined a room that does not exist");
        self.sink.decline(room, reason)
    }
}
