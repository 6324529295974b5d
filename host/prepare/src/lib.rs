//! Makes a scene as drawn ready for analysis.
