//! Runs tables through plugins, for the command line and the server alike, and presents what they find.

mod design;
mod files;
mod findings;
mod plot;
mod prediction;

pub use design::{analyze_comfort, comfort_listing, is_comfort};
pub use files::OutputFile;
pub use findings::Findings;
pub use prediction::Prediction;
