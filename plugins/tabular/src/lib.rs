//! Trained daylight predictors that work sensor by sensor.
