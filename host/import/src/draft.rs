//! A model as read, before the user's rules have their say.

use fanlight_schemas::{Mesh, Purpose, Scene};

pub struct Object {
    pub mesh: Mesh,
    pub purpose: Purpose,
}

#[derive(Default)]
pub struct Draft {
    /// Everything but the meshes.
    pub scene: Scene,
    pub objects: Vec<Object>,
}

impl From<Scene> for Draft {
    fn from(mut scene: Scene) -> Self {
        let meshes = std::mem::take(&mut scene.meshes).into_iter();
        Self { scene, objects: meshes.map(|mesh| Object { purpose: Purpose::Surface(mesh.role), mesh }).collect() }
    }
}

/// Hands out ids, numbering those that were handed out before.
#[derive(Default)]
pub struct Ids(rustc_hash::FxHashMap<String, usize>);

impl Ids {
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut id = wanted.to_owned();
        while let Some(count) = self.0.get_mut(&id) {
            *count += 1;
            id = format!("{id}#{count}");
        }
        self.0.insert(id.clone(), 1);
        id
    }
}
