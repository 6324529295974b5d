//! The sun and the Perez and CIE skies.
