//! The plugin against exact answers, a plain path tracer, and itself.

mod convergence;
mod exact;
mod plain;
mod scenes;
mod sun;
