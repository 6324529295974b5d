//! Replacing the results in a folder as one step, without touching anything else in it.
//!
//! Files that only some runs write are listed, with their checksums, in a hidden record. A later run removes those
//! that it does not write again, unless they were edited in between: then they are the user's.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fanlight_schemas::Version;
use serde::{Deserialize, Serialize};

const RECORD_FILE: &str = ".fanlight-files.json";

#[derive(Default, Serialize, Deserialize)]
struct Record {
    format_version: Version<1>,
    crc32: BTreeMap<String, u32>,
}

impl Record {
    /// A missing or unreadable record lists nothing, so nothing is removed on its word.
    fn read(dir: &Path) -> Self {
        fs::read(dir.join(RECORD_FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    fn is_as_written(&self, dir: &Path, name: &str) -> bool {
        let matches = |crc: &u32| fs::read(dir.join(name)).is_ok_and(|bytes| crc32fast::hash(&bytes) == *crc);
        is_inside(name) && self.crc32.get(name).is_some_and(matches)
    }
}

fn is_inside(name: &str) -> bool {
    !name.is_empty() && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

/// Whether `dir` holds a file of this name that Fanlight did not write, or that was edited since.
pub fn is_users_own(dir: &Path, name: &str) -> bool {
    dir.join(name).is_file() && !Record::read(dir).is_as_written(dir, name)
}

/// Writes one file, whole or not at all.
pub fn write_file(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let dir = path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(dir)?;
    // In a temporary folder, since a temporary file would be for its owner's eyes only.
    let stage = tempfile::Builder::new().prefix(".fanlight-").tempdir_in(dir)?;
    fs::write(stage.path().join("new"), bytes)?;
    fs::rename(stage.path().join("new"), path)
}

/// Puts `files` into `dir`, or on any failure leaves it as it was. Every run writes the names in `always`.
pub fn replace(dir: &Path, files: &BTreeMap<&str, &[u8]>, always: &[&str]) -> Result<()> {
    let dir = if dir.as_os_str().is_empty() { Path::new(".") } else { dir };
    let mut undo = Undo::default();
    let outcome = undo.create_dir(dir).and_then(|()| swap_in(dir, files, always, &mut undo));
    if outcome.is_err() {
        undo.remove_dirs();
    }
    outcome.with_context(|| format!("cannot write results to {}", dir.display()))
}

fn swap_in(dir: &Path, files: &BTreeMap<&str, &[u8]>, always: &[&str], undo: &mut Undo) -> Result<()> {
    // Two runs into one folder take turns, where the system can lock a folder.
    let _turn = fs::File::open(dir).and_then(|folder| folder.lock().map(|()| folder));
    let earlier = Record::read(dir);
    let occasional = files.iter().filter(|(name, _)| !always.contains(name));
    let crc32: BTreeMap<_, _> = occasional.map(|(name, bytes)| (name.to_string(), crc32fast::hash(bytes))).collect();
    let record = (!crc32.is_empty()).then(|| crate::json(&Record { crc32, ..Record::default() })).transpose()?;
    let mut files = files.clone();
    files.extend(record.as_deref().map(|bytes| (RECORD_FILE, bytes)));
    let stale = earlier.crc32.keys().map(String::as_str);
    let mut stale: Vec<_> =
        stale.filter(|name| !files.contains_key(name) && earlier.is_as_written(dir, name)).collect();
    stale.extend(record.is_none().then_some(RECORD_FILE));

    let stage = tempfile::Builder::new().prefix(".fanlight-").tempdir_in(dir)?;
    let staged = |kind: &str, index: usize| stage.path().join(format!("{kind}-{index}"));
    for (index, (name, bytes)) in files.iter().enumerate() {
        ensure!(is_inside(name), "{name:?} is not a file name inside that folder");
        let target = dir.join(name);
        ensure!(!target.is_dir(), "{name} is a folder");
        undo.create_dir(target.parent().unwrap_or(dir))?;
        fs::write(staged("new", index), bytes).with_context(|| name.to_string())?;
    }
    let mut swap = || -> Result<()> {
        for (index, name) in files.keys().chain(&stale).enumerate() {
            if dir.join(name).symlink_metadata().is_ok() {
                undo.rename(dir.join(name), staged("old", index))
                    .with_context(|| format!("{name} cannot be replaced; is it open in another program?"))?;
            }
        }
        for (index, name) in files.keys().enumerate() {
            undo.rename(staged("new", index), dir.join(name)).with_context(|| name.to_string())?;
        }
        Ok(())
    };
    if let Err(error) = swap() {
        if undo.move_back() {
            return Err(error);
        }
        return Err(error.context(format!("some earlier results are now in {}", stage.keep().display())));
    }
    for parent in stale.iter().filter_map(|name| Path::new(name).parent()).filter(|p| !p.as_os_str().is_empty()) {
        // Fails, as it should, unless the folder is now empty.
        fs::remove_dir(dir.join(parent)).ok();
    }
    Ok(())
}

/// What has been done to the folder so far.
#[derive(Default)]
struct Undo {
    created_dirs: Vec<PathBuf>,
    moves: Vec<(PathBuf, PathBuf)>,
}

impl Undo {
    fn create_dir(&mut self, dir: &Path) -> Result<()> {
        let missing: Vec<_> = dir.ancestors().take_while(|dir| !dir.as_os_str().is_empty() && !dir.exists()).collect();
        self.created_dirs.extend(missing.into_iter().rev().map(Path::to_path_buf));
        ensure!(!dir.is_file(), "{} is a file, not a folder", dir.display());
        Ok(fs::create_dir_all(dir)?)
    }

    fn rename(&mut self, from: PathBuf, to: PathBuf) -> std::io::Result<()> {
        fs::rename(&from, &to)?;
        self.moves.push((from, to));
        Ok(())
    }

    /// Whether every file is back where it was.
    fn move_back(&mut self) -> bool {
        self.moves.drain(..).rev().filter(|(from, to)| fs::rename(to, from).is_err()).count() == 0
    }

    fn remove_dirs(&self) {
        for dir in self.created_dirs.iter().rev() {
            fs::remove_dir(dir).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put(dir: &Path, files: &[(&str, &str)]) -> Result<()> {
        replace(dir, &files.iter().map(|(name, text)| (*name, text.as_bytes())).collect(), &["a.csv"])
    }

    fn names(dir: &Path) -> Vec<String> {
        let mut names: Vec<_> =
            dir.read_dir().unwrap().map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[test]
    fn removes_its_stale_files_but_not_edited_ones_or_the_users() {
        let dir = tempfile::tempdir().unwrap();
        let dir = dir.path();
        fs::write(dir.join("mine.txt"), "mine").unwrap();
        put(dir, &[("a.csv", "1"), ("plans/p.svg", "1"), ("edited.csv", "1"), ("stale.csv", "1")]).unwrap();
        fs::write(dir.join("edited.csv"), "2").unwrap();
        assert!(is_users_own(dir, "edited.csv") && !is_users_own(dir, "stale.csv") && !is_users_own(dir, "none"));
        put(dir, &[("a.csv", "2")]).unwrap();
        assert_eq!(names(dir), ["a.csv", "edited.csv", "mine.txt"]);
        assert_eq!(fs::read_to_string(dir.join("a.csv")).unwrap(), "2");
    }

    #[test]
    fn a_failure_leaves_everything_as_it_was() {
        let dir = tempfile::tempdir().unwrap();
        let dir = dir.path();
        put(dir, &[("a.csv", "1")]).unwrap();
        fs::create_dir(dir.join("b.csv")).unwrap();
        // The last name is too long to exist, so it fails after `a.csv` has been swapped.
        for name in ["b.csv", "../c.csv", &"z".repeat(300)] {
            assert!(put(dir, &[("a.csv", "2"), ("new/c.svg", "2"), (name, "2")]).is_err());
            assert_eq!(names(dir), ["a.csv", "b.csv"]);
            assert_eq!(fs::read_to_string(dir.join("a.csv")).unwrap(), "1");
        }
        assert!(put(&dir.join("x/y"), &[("../c.csv", "2")]).is_err());
        assert_eq!(names(dir), ["a.csv", "b.csv"]);
    }
}
