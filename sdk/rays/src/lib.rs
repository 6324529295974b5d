//! Ray queries against a study.
