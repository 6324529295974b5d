//! Between the safe types and the C ABI. All the SDK's `unsafe` is here; plugin authors need none of it.

#![allow(unsafe_code)]

mod entry;
pub mod raw;
mod remote;

pub use entry::entry;

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Result, anyhow};

/// Turns a panic into an error, so that it never unwinds into foreign code.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        Err(anyhow!("panicked: {}", text.unwrap_or("no message")))
    })
}
