//! Writes a set of new files, overwriting nothing: a new PKI, or keys and their requests.
//!
//! The files are made in a hidden folder and then moved to their names, so that no second copy of a key exists. While
//! one is still in that folder the run is unfinished, and the list of digests there tells the next run which files
//! are a killed one's.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags};

use super::batch::{Batch, failed};
use super::disk::{self, LocalDisk};
use crate::certs::certificate::sha256_hex;
use crate::certs::disk::{Disk, File};
use crate::support::files::{self, Access, parent};
use crate::support::text::count;
use crate::{Error, Result};

pub(super) const STAGE: &str = ".daytwo-new";
const DIGESTS: &str = "sha256";
/// Where release 0.1.0, if killed at its end, left a copy of every file.
const OLD_STAGE: &str = ".daytwo-new.done";

/// Removes what is left of a run that was killed after its last file was in place.
pub(crate) fn clean_up(folder: &Path) -> Result<()> {
    let mut left = [STAGE, OLD_STAGE].map(|name| folder.join(name)).to_vec();
    left.retain(|stage| stage.symlink_metadata().is_ok());
    if left.is_empty() {
        return Ok(());
    }
    let _lock = lock(folder)?;
    left.retain(|stage| stage.ends_with(OLD_STAGE) || unfinished(folder).is_empty());
    left.iter().try_for_each(|stage| disk::remove(stage).map_err(failed("remove", stage)))
}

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
    let _lock = lock(folder)?;
    check_free(folder, &paths)?;
    undo(folder, &paths, &unfinished(folder))?;
    let stage = folder.join(STAGE);
    let mut place = || {
        batch.create_folder(&stage, 0o700)?;
        let staged = |number: usize| stage.join(number.to_string());
        for (number, (_, file)) in new_files.iter().enumerate() {
            batch.create(&staged(number), &file.bytes, file.access)?;
        }
        let digests: Vec<_> = new_files.iter().map(|(_, file)| sha256_hex(&file.bytes)).collect();
        batch.create(&stage.join(DIGESTS), digests.join("\n").as_bytes(), Access::PRIVATE)?;
        batch.sync()?;
        for (number, (path, file)) in new_files.iter().enumerate() {
            tracing::info!("writing {}", path.display());
            batch.note(path);
            move_to_free_name(&staged(number), path, file).map_err(failed("write", path))?;
        }
        batch.note(&stage.join(DIGESTS));
        batch.sync()
    };
    if let Err(error) = place() {
        let ours = new_files.iter().map(|(_, file)| sha256_hex(&file.bytes)).collect();
        let _ = undo(folder, &paths, &ours);
        return Err(error);
    }
    if let Err(cause) = disk::remove(&stage) {
        tracing::warn!("cannot remove {}, which holds no key: {cause}", stage.display());
    }
    Ok(())
}

/// The folder is its own lock, so that none of our files stays behind in it.
fn lock(folder: &Path) -> Result<fs::File> {
    let lock = fs::File::open(folder).map_err(failed("lock", folder))?;
    if matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
        return Err(Error::conflict(format!("another daytwo run is writing in {}", folder.display())));
    }
    Ok(lock)
}

fn move_to_free_name(staged: &Path, path: &Path, file: &File) -> io::Result<()> {
    if rustix::fs::renameat_with(CWD, staged, CWD, path, RenameFlags::NOREPLACE).is_ok() {
        return Ok(());
    }
    // NFS has no such rename, and none leads to another file system.
    fs::hard_link(staged, path).or_else(|_| files::create(path, &file.bytes, file.access))?;
    fs::remove_file(staged)
}

/// Takes back the files with these `digests`, and then the stage.
fn undo(folder: &Path, paths: &[PathBuf], digests: &BTreeSet<String>) -> Result<()> {
    let (ours, stage) = (paths.iter().filter(|path| is_among(path, digests)), folder.join(STAGE));
    ours.chain([&stage]).try_for_each(|path| disk::remove(path).map_err(failed("remove", path)))
}

/// The digests of an unfinished run's files. Empty if there is no such run.
fn unfinished(folder: &Path) -> BTreeSet<String> {
    let stage = folder.join(STAGE);
    let entries = fs::read_dir(&stage).ok().filter(|_| !stage.is_symlink()).into_iter().flatten().flatten();
    let staged = entries.map(|entry| entry.path()).filter(|path| !path.is_symlink() && !path.ends_with(DIGESTS));
    let mut digests: BTreeSet<_> = staged.filter_map(|path| digest(&path)).collect();
    if !digests.is_empty()
        && let Ok(list) = LocalDisk.read(&stage.join(DIGESTS))
    {
        digests.extend(String::from_utf8_lossy(&list.bytes).lines().map(str::to_owned));
    }
    digests
}

fn is_among(path: &Path, digests: &BTreeSet<String>) -> bool {
    !digests.is_empty() && digest(path).is_some_and(|digest| digests.contains(&digest))
}

fn digest(path: &Path) -> Option<String> {
    LocalDisk.read(path).ok().map(|file| sha256_hex(&file.bytes))
}
