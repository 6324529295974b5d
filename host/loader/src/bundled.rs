//! The plugins that are linked into the host. They come through the same entry table as any other.

use std::sync::LazyLock;

use fanlight_sdk::abi::FlEntry;

use crate::Plugin;
use crate::native::Entry;

const ENTRIES: &[&FlEntry] = &[];

pub(crate) fn all() -> &'static [Plugin] {
    static ALL: LazyLock<Vec<Plugin>> = LazyLock::new(|| {
        ENTRIES.iter().map(|entry| Plugin::new(Entry::linked(entry)).expect("bundled manifests are tested")).collect()
    });
    &ALL
}
