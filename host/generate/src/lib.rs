//! Seeded generators of buildings and climates.
