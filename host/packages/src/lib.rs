//! Creates, validates, packs and installs plugins.
