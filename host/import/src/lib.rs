//! Reads models, weather, sensors and settings from files.
