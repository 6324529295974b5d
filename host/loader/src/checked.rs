//! Stands between any running plugin and its caller, and refuses answers that cannot be right.

use anyhow::{Context, Result, ensure};
use fanlight_schemas::{Table, Values};
use fanlight_sdk::{Light, NONE, Sink, Study};

use crate::Instance;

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
        let guard = Guard { sink, study: Some(study), row_count: study.sensors.len() };
        self.inner.analyze(study, &guard).with_context(|| self.label.clone())
    }

    fn predict(&mut self, table: &Table, sink: &dyn Sink) -> Result<()> {
        let guard = Guard { sink, study: None, row_count: table.row_count() };
        self.inner.predict(table, &guard).with_context(|| self.label.clone())
    }

    fn finish(&mut self, sink: &dyn Sink) -> Result<()> {
        self.inner.finish(&Guard { sink, study: None, row_count: 0 }).with_context(|| self.label.clone())
    }
}

struct Guard<'a> {
    sink: &'a dyn Sink,
    study: Option<&'a Study<'a>>,
    /// Of the answer.
    row_count: usize,
}

/// Names become file names, so they may lead nowhere else.
fn check_name(name: &str) -> Result<()> {
    let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    ensure!(plain && (1..=100).contains(&name.len()) && !name.starts_with('.'), "{name:?} is not a plain file name");
    Ok(())
}

impl Sink for Guard<'_> {
    fn progress(&self, fraction: f32) {
        self.sink.progress(if fraction >= 0.0 { fraction.min(1.0) } else { 0.0 });
    }

    fn is_cancelled(&self) -> bool {
        self.sink.is_cancelled()
    }

    fn warn(&self, text: &str) {
        self.sink.warn(text);
    }

    fn put_table(&self, name: &str, table: Table) -> Result<()> {
        if !name.is_empty() {
            check_name(name)?;
            return self.sink.put_table(name, table);
        }
        let rows = table.row_count();
        ensure!(rows == self.row_count, "it gave {rows} rows for {}", self.row_count);
        // In a table NaN is a blank, but every sensor has an answer.
        for column in table.columns.iter().filter(|_| self.study.is_some()) {
            let finite = matches!(&column.values, Values::Numbers(numbers) if numbers.iter().all(|n| n.is_finite()));
            ensure!(finite, "its column {:?} holds NaN or something else that is not a finite number", column.name);
        }
        self.sink.put_table(name, table)
    }

    fn put_file(&self, name: &str, bytes: &[u8]) -> Result<()> {
        check_name(name)?;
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
