//! Reads a tree's files, and finds where they really are.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::install;
use crate::certs::tree::{Disk, Fault, File, MAX_FILE_SIZE};
use crate::support::files::{self, Access};

/// The kernel's own limit on links in one path.
const MOST_LINKS: usize = 40;

pub(crate) struct LocalDisk;

impl Disk for LocalDisk {
    fn read(&self, path: &Path) -> Result<File, Fault> {
        let read = || Ok(File { bytes: files::read(path, MAX_FILE_SIZE)?, access: Access::of(&path.metadata()?) });
        read().map_err(|cause| fault(path, &cause))
    }

    fn exists(&self, path: &Path) -> bool {
        !path.metadata().is_err_and(|cause| is_absence(&cause))
    }

    /// A link that a killed install left is not followed: the file belongs where that link is.
    fn resolve(&self, path: &Path) -> PathBuf {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let Some(name) = path.file_name() else { return path.canonicalize().unwrap_or(path) };
            let Ok(folder) = files::parent(&path).canonicalize() else { break };
            path = folder.join(name);
            match fs::read_link(&path) {
                Ok(target) if !install::is_our_link(&target) => path = folder.join(target),
                _ => break,
            }
        }
        path
    }
}

pub(super) fn fault(path: &Path, cause: &io::Error) -> Fault {
    let message = format!("cannot read {}: {cause}", path.display());
    match cause.kind() {
        _ if is_absence(cause) => Fault::Absent(format!("{} does not exist", path.display())),
        io::ErrorKind::PermissionDenied => Fault::Forbidden(message),
        _ => Fault::Damaged(message),
    }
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
