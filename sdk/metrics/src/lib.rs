//! Daylight metrics, derived from light.
