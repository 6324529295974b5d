//! The output file and those beside it, which appear only once all are whole.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// Written aside until [`Self::commit`].
pub struct OutputFile {
    pub file: File,
    path: PathBuf,
    /// None for a pipe or a device, which is written directly and has no files beside it.
    stage: Option<TempDir>,
    inputs: Vec<PathBuf>,
}

impl OutputFile {
    /// Refuses to replace any of `inputs`.
    pub fn create(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let create = || {
            let inputs: Vec<_> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
            if path.exists() && !path.is_file() {
                return Ok(Self { file: File::create(path)?, path: path.into(), stage: None, inputs });
            }
            check(path, &inputs)?;
            // A link is followed, so that the file behind it is what is replaced.
            let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let folder = path.parent().context("it is no file name")?;
            fs::create_dir_all(folder)?;
            let stage = tempfile::Builder::new().prefix(".fanlight-").tempdir_in(folder)?;
            anyhow::Ok(Self { file: File::create(stage.path().join("rows"))?, path, stage: Some(stage), inputs })
        };
        create().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Puts the file in place. Beside `out.csv`, a file `daily.csv` becomes `out.daily.csv`. Gives those names.
    pub fn commit(self, beside: &BTreeMap<String, Vec<u8>>) -> Result<Vec<PathBuf>> {
        let Self { file, path, stage: Some(stage), inputs } = self else { return Ok(vec![]) };
        drop(file);
        let mut moves = vec![];
        for (index, (name, bytes)) in beside.iter().enumerate() {
            let (from, to) = (stage.path().join(index.to_string()), path.with_extension(name));
            let write = || check(&to, &inputs).and_then(|()| Ok(fs::write(&from, bytes)?));
            write().with_context(|| format!("cannot write {}", to.display()))?;
            moves.push((from, to));
        }
        let names = moves.iter().filter_map(|(_, to)| to.file_name()).map(PathBuf::from).collect();
        for (from, to) in [(stage.path().join("rows"), path)].into_iter().chain(moves) {
            fs::rename(from, &to).with_context(|| format!("cannot write {}", to.display()))?;
        }
        Ok(names)
    }
}

fn check(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    ensure!(!path.is_dir(), "it is a folder");
    ensure!(!path.canonicalize().is_ok_and(|path| inputs.contains(&path)), "it is the input; choose another --out");
    Ok(())
}
