//! Reads and annotates IFC models.
