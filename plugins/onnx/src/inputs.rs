//! The plugin `columns`. The trainer reads tables through it, so that training and predictions cannot disagree.

use fanlight_sdk::{Column, Host, Input, Manifest, Plugin, Result, Settings, Table};

use crate::{calendar, columns};

pub struct Columns;

impl Plugin for Columns {
    fn manifest() -> Manifest {
        Manifest {
            id: "columns".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            description: "Gives a table as an ONNX plugin reads it, with the calendar of each row".into(),
            licence: env!("CARGO_PKG_LICENSE").into(),
            takes: Input::Table,
            ..Manifest::default()
        }
    }

    fn new(_: &Settings) -> Result<Self> {
        Ok(Self)
    }

    fn predict(&mut self, table: &Table, host: &dyn Host) -> Result<()> {
        let (mut read, mut answer) = (table.clone(), vec![]);
        for name in calendar::NAMES {
            let values = calendar::input(table, name);
            let is_derived = values.is_some() && columns::find(table, name).is_none();
            let column = Column::numbers(name, "", values.unwrap_or_else(|| vec![f64::NAN; table.row_count()]));
            read.columns.extend(is_derived.then(|| column.clone()));
            answer.push(column);
        }
        host.put_file("table.json", &serde_json::to_vec(&read)?)?;
        host.put_table("", Table::new(answer))
    }
}
