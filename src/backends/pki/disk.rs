//! Reads a tree's files, and finds where they really are.

use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::certs::disk::{Disk, Fault, File, MAX_FILE_SIZE};
use crate::certs::layout::Folders;
use crate::support::files::{self, Access};
use crate::support::secrets::shown_path;

/// The kernel's own limit on links in one path.
const MOST_LINKS: usize = 40;
/// The folder in which an install stages its files, and the link there that it switches.
pub(super) const SWAP_FOLDER: &str = ".daytwo-swap";
pub(super) const CURRENT: &str = "current";

pub(crate) struct LocalDisk;

impl LocalDisk {
    /// Whether `path` exists and, with every link followed, is in one of `real_folders`.
    pub(crate) fn leads_into(&self, path: &Path, real_folders: &Folders) -> bool {
        path.canonicalize().is_ok_and(|real| real_folders.holds(&real))
    }
}

impl Disk for LocalDisk {
    fn read(&self, path: &Path) -> Result<File, Fault> {
        let read = || Ok(File { bytes: files::read(path, MAX_FILE_SIZE)?, access: Access::of(&path.metadata()?) });
        read().map_err(|cause| fault(path, cause))
    }

    fn exists(&self, path: &Path) -> bool {
        !path.metadata().is_err_and(|cause| is_absence(&cause))
    }

    fn files_in(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = paths.map_err(|cause| Error::io("read", folder, cause))?;
        paths.retain(|path| path.is_file());
        paths.sort();
        Ok(paths)
    }

    /// A link that a killed install left is not followed: the file belongs where that link is.
    fn resolve(&self, path: &Path) -> PathBuf {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let Some(name) = path.file_name() else { return path.canonicalize().unwrap_or(path) };
            let Ok(folder) = files::parent(&path).canonicalize() else { break };
            path = folder.join(name);
            match fs::read_link(&path) {
                Ok(target) if !is_swap_link(&target) => path = folder.join(target),
                _ => break,
            }
        }
        path
    }
}

/// Differs once a file has been written, replaced or given another mode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Revision {
    inode: u64,
    size: u64,
    changed: (i64, i64),
}

impl Revision {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let found = path.metadata().ok()?;
        Some(Self { inode: found.ino(), size: found.len(), changed: (found.ctime(), found.ctime_nsec()) })
    }
}

pub(super) fn is_swap_link(target: &Path) -> bool {
    files::parent(target).ends_with(Path::new(SWAP_FOLDER).join(CURRENT))
}

pub(super) fn fault(path: &Path, cause: io::Error) -> Fault {
    if is_absence(&cause) {
        return Fault::Absent(Error::not_found(format!("{} does not exist", shown_path(path))).caused_by(cause));
    }
    let fault = if cause.kind() == io::ErrorKind::PermissionDenied { Fault::Forbidden } else { Fault::Damaged };
    fault(Error::io("read", path, cause))
}

fn is_absence(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Removes a file, or a folder and all in it. A link is removed, never followed.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(cause) if is_absence(&cause) => Ok(()),
        Err(cause) => Err(cause),
    }
}
