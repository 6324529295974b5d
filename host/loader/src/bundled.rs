//! The plugins that are linked into the host. They come through the same entry table as any other.

use std::sync::LazyLock;

use fanlight_schemas::Manifest;
use fanlight_sdk::abi::FlEntry;
use fanlight_sdk::ffi::entry;

use crate::native::Entry;

const ENTRIES: &[&FlEntry] = &[
    entry::<fanlight_raytrace::Raytrace>(),
    entry::<fanlight_tabular::Network>(),
    entry::<fanlight_tabular::Forest>(),
    entry::<fanlight_pix2pix::Pix2pix>(),
    entry::<fanlight_visual_comfort::VisualComfort>(),
    entry::<fanlight_energy::Energy>(),
    entry::<fanlight_onnx_runner::Columns>(),
];

pub(crate) fn all() -> &'static [(Manifest, Entry)] {
    static ALL: LazyLock<Vec<(Manifest, Entry)>> = LazyLock::new(|| {
        let entries = ENTRIES.iter().map(|entry| Entry::linked(entry));
        entries.map(|entry| (entry.manifest().expect("bundled manifests are tested"), entry)).collect()
    });
    &ALL
}

pub(crate) fn find(id: &str) -> Option<&'static (Manifest, Entry)> {
    all().iter().find(|(manifest, _)| manifest.id == id)
}

/// It is nothing without a folder, so it has no id by which anyone could start it.
pub(crate) fn onnx_runner() -> Entry {
    Entry::linked(entry::<fanlight_onnx_runner::Runner>())
}

#[cfg(test)]
mod tests {
    #[test]
    fn bundled_manifests_keep_the_rules_for_all() {
        for (manifest, _) in super::all() {
            crate::manifest::check(manifest).unwrap();
            assert!(!manifest.licence.is_empty() && !manifest.description.is_empty(), "{}", manifest.id);
        }
    }
}
