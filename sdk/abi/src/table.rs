//! Text, tables and parameter values.

use abi_stable::StableAbi;

/// UTF-8, with no terminator.
#[repr(C)]
#[derive(Clone, Copy, StableAbi)]
pub struct FlText {
    pub bytes: *const std::ffi::c_char,
    pub length: usize,
}

impl FlText {
    /// Valid for as long as `text` is.
    pub const fn new(text: &str) -> Self {
        Self { bytes: text.as_ptr().cast(), length: text.len() }
    }
}

pub const FL_NUMBER: u32 = 0;
pub const FL_TEXT: u32 = 1;
pub const FL_TIME: u32 = 2;
pub const FL_FLAG: u32 = 3;

/// Each array that its kind uses has the table's `row_count` values. NaN is a blank.
#[repr(C)]
#[derive(Clone, Copy, StableAbi)]
pub struct FlColumn {
    pub name: FlText,
    pub unit: FlText,
    /// `FL_NUMBER`, `FL_TEXT` or `FL_TIME`.
    pub kind: u32,
    /// For `FL_NUMBER`. For `FL_TIME`: the clock as written, in seconds from 1970-01-01 00:00 on that clock.
    pub numbers: *const f64,
    /// For `FL_TIME`: the clock less UTC, or NaN where the timestamp states no offset.
    pub utc_offsets_s: *const f64,
    /// For `FL_TEXT`.
    pub texts: *const FlText,
}

#[repr(C)]
#[derive(Clone, Copy, StableAbi)]
pub struct FlTable {
    pub columns: *const FlColumn,
    pub column_count: usize,
    pub row_count: usize,
}

/// A parameter's value, already checked against the manifest.
#[repr(C)]
#[derive(Clone, Copy, StableAbi)]
pub struct FlSetting {
    pub name: FlText,
    /// `FL_NUMBER`, `FL_TEXT`, or `FL_FLAG` with a `number` of 0 or 1.
    pub kind: u32,
    pub number: f64,
    pub text: FlText,
}
