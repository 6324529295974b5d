//! Forecasts from a building's own meter and climate logs.
