//! The archive that people download.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::tools::build_fanlight;

/// Copied as they stand.
const FILES: [&str; 6] = [
    "README.md",
    "LICENSE-MIT",
    "LICENSE-APACHE",
    "examples/office.ifc",
    "examples/room.json",
    "examples/greensboro.epw",
];

pub fn make() -> Result<PathBuf> {
    let fanlight = build_fanlight()?;
    let name = format!("fanlight-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    fs::create_dir_all("dist")?;
    let path = PathBuf::from(format!("dist/{name}.tar.gz"));
    let mut archive = tar::Builder::new(GzEncoder::new(File::create(&path)?, Compression::default()));
    archive.append_path_with_name(fanlight, format!("{name}/bin/fanlight{EXE_SUFFIX}"))?;
    archive.append_path_with_name("sdk/abi/include/fanlight_plugin.h", format!("{name}/include/fanlight_plugin.h"))?;
    archive.append_dir_all(format!("{name}/docs"), "docs")?;
    for file in FILES {
        archive.append_path_with_name(file, format!("{name}/{file}")).context(file)?;
    }
    archive.into_inner()?.finish()?;
    Ok(path)
}
