//! How far a change of geometry can reach.

use crate::Case;

/// For each room of `after`, a bound on the change in the light that it receives. None if there is no telling.
pub(crate) fn disturbed_m2(before: &Case, after: &Case) -> Option<Vec<f64>> {
    (before.scene.meshes == after.scene.meshes).then(|| vec![0.0; after.scene.rooms.len()])
}
