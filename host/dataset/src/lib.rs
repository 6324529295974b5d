//! Labelled datasets, and scores of plugins on them.
