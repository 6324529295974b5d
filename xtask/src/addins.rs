//! The Grasshopper and Revit add-ins, laid out as their hosts install them.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::tools::run;

const GRASSHOPPER: &str = "bindings/dotnet/Grasshopper";
const REVIT: &str = "bindings/dotnet/Revit";

/// A project, its framework, and the folder that its assemblies go into.
const BUILDS: [(&str, &str, &str); 3] = [
    (GRASSHOPPER, "net48", "grasshopper"),
    (REVIT, "net48", "revit-2024/Fanlight"),
    (REVIT, "net8.0-windows", "revit-2025-and-later/Fanlight"),
];

/// Fills `folder` with a yak package's contents and Revit's two add-in folders, each with the C API's shared `library`
/// and the `executable`. Where the .NET SDK or the hosts' NuGet packages are missing, it says which assemblies are too.
pub fn lay_out(folder: &Path, library: &Path, executable: &Path) -> Result<()> {
    for (project, framework, place) in BUILDS {
        let place = folder.join(place);
        if place.exists() {
            fs::remove_dir_all(&place)?;
        }
        fs::create_dir_all(&place)?;
        for file in [library, executable, "LICENSE-APACHE".as_ref(), "LICENSE-MIT".as_ref()] {
            let copy = place.join(file.file_name().context("a path names no file")?);
            fs::copy(file, copy).with_context(|| file.display().to_string())?;
        }
        if project == REVIT {
            fs::copy(format!("{REVIT}/Fanlight.addin"), place.with_extension("addin"))?;
        } else {
            let manifest = fs::read_to_string(format!("{GRASSHOPPER}/manifest.yml"))?;
            fs::write(place.join("manifest.yml"), manifest.replace("$version", env!("CARGO_PKG_VERSION")))?;
        }
        if dotnet("restore", project).output().is_ok_and(|output| output.status.success()) {
            let options = ["--no-restore", "--configuration", "Release", "--framework", framework, "--output"];
            run(dotnet("build", project).args(options).arg(&place))?;
        } else {
            eprintln!(
                "warning: {} lacks its assemblies: `dotnet restore {project}` needs the .NET 8 SDK and NuGet, and failed",
                place.display()
            );
        }
    }
    Ok(())
}

fn dotnet(verb: &str, project: &str) -> Command {
    let mut command = Command::new("dotnet");
    command.args([verb, project, "--disable-build-servers"]);
    command
}
