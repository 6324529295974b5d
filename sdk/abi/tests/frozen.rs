//! A released version never changes. To add to the ABI, add an extension: no failure here is mended by editing `frozen/`.

use abi_stable::StableAbi;
use fanlight_abi::*;
use sha2::{Digest, Sha256};

const FROZEN: &str = include_str!("frozen/1.0.h");
const CURRENT: &str = include_str!("../include/fanlight_plugin.h");

/// Each macro, and each whole struct or function, on a line with no comments.
fn declarations(header: &str) -> Vec<String> {
    let is_comment = |line: &&str| ["//", "/*", "*"].iter().any(|mark| line.trim_start().starts_with(mark));
    let mut declarations: Vec<String> = Vec::new();
    for line in header.lines().filter(|line| !line.is_empty() && !is_comment(line)) {
        match declarations.last_mut() {
            Some(open) if line.starts_with([' ', '}']) => *open = format!("{open} {}", line.trim()),
            _ => declarations.push(line.into()),
        }
    }
    declarations
}

fn changes(header: &str) -> Vec<String> {
    let (mut frozen, now) = (declarations(FROZEN), declarations(header));
    frozen.retain(|declaration| !now.contains(declaration) && !declaration.starts_with("#define FL_ABI_MINOR"));
    frozen
}

#[test]
fn the_frozen_header_is_as_released() {
    let hash = format!("{:x}", Sha256::digest(FROZEN.replace('\r', "")));
    assert_eq!(hash, "b75fdf4ef8f626b6c14d3b77d13676ab2267b36cf6623c297701150a2096df52");
}

#[test]
fn the_header_keeps_every_frozen_declaration() {
    assert_eq!(changes(CURRENT), [""; 0]);
}

#[test]
fn a_changed_or_added_field_would_be_noticed() {
    assert_eq!(changes(&CURRENT.replace("float height_m;", "double height_m;")).len(), 1);
    assert_eq!(changes(&CURRENT.replace("} FlHit;", "  float more;\n} FlHit;")).len(), 1);
}

/// The header shows neither padding nor the names by which a Rust plugin's layout is compared.
#[test]
#[cfg(target_pointer_width = "64")]
fn the_layout_is_as_released() {
    macro_rules! layouts {
        ($($name:ty),*) => { [$(<$name>::LAYOUT),*] };
    }
    let layouts = layouts!(
        Layout1_0,
        FlEntry,
        FlHost,
        FlJob,
        FlText,
        FlColumn,
        FlTable,
        FlSetting,
        FlStudy,
        FlConditions,
        FlSurface,
        FlTriangle,
        FlRoom,
        FlRing,
        FlSensor,
        FlHour,
        FlLight,
        FlSunHit,
        FlRay,
        FlHit,
        FlLightExtension,
        FlRaysExtension,
        FlRoomsExtension
    );
    let found = layouts.map(|layout| format!("{} {}/{}", layout.name(), layout.size(), layout.alignment())).join(", ");
    assert_eq!(
        found,
        "Layout1_0 112/8, FlEntry 80/8, FlHost 80/8, FlJob 16/8, FlText 16/8, FlColumn 64/8, FlTable 24/8, \
         FlSetting 48/8, FlStudy 176/8, FlConditions 48/8, FlSurface 36/4, FlTriangle 16/4, FlRoom 20/4, FlRing 8/4, \
         FlSensor 28/4, FlHour 32/4, FlLight 80/8, FlSunHit 8/4, FlRay 24/4, FlHit 12/4, FlLightExtension 16/8, \
         FlRaysExtension 8/8, FlRoomsExtension 8/8"
    );
    assert_eq!((env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION_MAJOR")), ("fanlight-abi", "1"));
}
