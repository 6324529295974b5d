//! Checks daylight against standards.
