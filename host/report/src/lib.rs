//! Writes results as CSV, JSON, plans and an HTML report.
