//! Finds plugins and runs them, in process or in a worker.
