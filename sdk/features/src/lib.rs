//! What a tabular daylight model sees of each sensor.
