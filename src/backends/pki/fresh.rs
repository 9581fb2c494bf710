//! Writes a set of new files, overwriting nothing: a new PKI, or keys and their requests.
//!
//! The files are made in a hidden folder and then given their names. Until the last has one, that folder
//! stays, and tells the next run which files a killed one left.

use std::fs;
use std::path::{Path, PathBuf};

use super::batch::{Batch, failed};
use super::disk::{self, LocalDisk};
use crate::certs::disk::{Disk, File};
use crate::support::files::{self, parent};
use crate::support::text::count;
use crate::{Error, Result};

pub(super) const STAGE: &str = ".daytwo-new";

/// Refuses if any of `paths` is taken. `folder` is the one that will be given to `write`.
pub(crate) fn check_free(folder: &Path, paths: &[PathBuf]) -> Result<()> {
    let unfinished = unfinished(folder);
    let taken: Vec<_> =
        paths.iter().filter(|path| path.symlink_metadata().is_ok() && !is_among(path, &unfinished)).collect();
    let Some(first) = taken.first() else { return Ok(()) };
    let others =
        if taken.len() > 1 { format!(", as do {}", count(taken.len() - 1, "other file")) } else { String::new() };
    Err(Error::refused(format!("{} exists already{others}; nothing was written", first.display()))
        .with_hint("choose another directory, or move those files away"))
}

pub(crate) fn write(folder: &Path, folder_mode: u32, new_files: &[(PathBuf, File)]) -> Result<()> {
    let paths: Vec<_> = new_files.iter().map(|(path, _)| path.clone()).collect();
    let mut batch = Batch::default();
    for needed in paths.iter().map(|path| parent(path)).chain([folder]) {
        let absent: Vec<_> =
            needed.ancestors().take_while(|one| !one.as_os_str().is_empty() && !one.exists()).collect();
        for one in absent.into_iter().rev() {
            batch.create_folder(one, folder_mode).or_else(|error| if one.is_dir() { Ok(()) } else { Err(error) })?;
        }
    }
    // The folder is its own lock, so that none of our files stays behind in it.
    let lock = fs::File::open(folder).map_err(failed("lock", folder))?;
    if matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
        return Err(Error::conflict(format!("another daytwo run is writing in {}", folder.display())));
    }
    check_free(folder, &paths)?;
    undo(folder, &paths)?;
    let stage = folder.join(STAGE);
    let mut place = || {
        batch.create_folder(&stage, 0o700)?;
        let staged = |number: usize| stage.join(number.to_string());
        for (number, (_, file)) in new_files.iter().enumerate() {
            batch.create(&staged(number), &file.bytes, file.access)?;
        }
        batch.sync()?;
        for (number, (path, file)) in new_files.iter().enumerate() {
            tracing::info!("writing {}", path.display());
            batch.note(path);
            fs::hard_link(staged(number), path)
                .or_else(|_| files::create(path, &file.bytes, file.access))
                .map_err(failed("write", path))?;
        }
        batch.sync()?;
        // One rename ends the run: were the copies to go one by one, a kill would leave some of them to be undone.
        let finished = stage.with_extension("done");
        disk::remove(&finished).and_then(|()| fs::rename(&stage, &finished)).map_err(failed("remove", &stage))?;
        disk::remove(&finished).map_err(failed("remove", &finished))
    };
    place().inspect_err(|_| drop(undo(folder, &paths)))
}

/// Takes back what an unfinished run wrote.
fn undo(folder: &Path, paths: &[PathBuf]) -> Result<()> {
    let (unfinished, stage) = (unfinished(folder), folder.join(STAGE));
    let ours = paths.iter().filter(|path| is_among(path, &unfinished));
    ours.chain([&stage]).try_for_each(|path| disk::remove(path).map_err(failed("remove", path)))
}

fn unfinished(folder: &Path) -> Vec<File> {
    let stage = folder.join(STAGE);
    let entries = fs::read_dir(&stage).ok().filter(|_| !stage.is_symlink()).into_iter().flatten().flatten();
    entries.filter(|entry| !entry.path().is_symlink()).filter_map(|entry| LocalDisk.read(&entry.path()).ok()).collect()
}

fn is_among(path: &Path, unfinished: &[File]) -> bool {
    !unfinished.is_empty() && LocalDisk.read(path).is_ok_and(|file| unfinished.contains(&file))
}
