//! Writes that become durable together. Syncs made side by side share the disk's flushes, so dozens
//! cost little more than one.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::parallel;
use crate::support::files::{self, Access, parent};
use crate::{Error, Result};

const SYNCING_THREADS: usize = 16;

#[derive(Default)]
pub(super) struct Batch {
    files: Vec<(PathBuf, fs::File)>,
    folders: BTreeSet<PathBuf>,
}

impl Batch {
    /// Writes a file that must not exist, not even as a link. It is private until it is whole.
    pub(super) fn create(&mut self, path: &Path, bytes: &[u8], access: Access) -> Result<()> {
        self.files.push((path.into(), files::create_unsynced(path, bytes, access).map_err(failed("write", path))?));
        self.note(path);
        Ok(())
    }

    /// Makes a folder that must not exist, with `mode` whatever the umask.
    pub(super) fn create_folder(&mut self, path: &Path, mode: u32) -> Result<()> {
        let create = || {
            fs::DirBuilder::new().mode(mode).create(path)?;
            if path.metadata()?.permissions().mode() & 0o777 != mode {
                fs::set_permissions(path, Permissions::from_mode(mode))?;
            }
            Ok(())
        };
        self.note(path);
        create().map_err(failed("create", path))
    }

    pub(super) fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        self.note(to);
        fs::rename(from, to).map_err(failed("replace", to))
    }

    /// The name `path` has come, gone or changed.
    pub(super) fn note(&mut self, path: &Path) {
        self.folders.insert(parent(path).into());
    }

    /// Returns when all so far would survive a power cut.
    pub(super) fn sync(&mut self) -> Result<()> {
        let Self { mut files, folders } = std::mem::take(self);
        for folder in folders {
            let file = fs::File::open(&folder).map_err(failed("sync", &folder))?;
            files.push((folder, file));
        }
        let sync = |(path, file): &(PathBuf, fs::File)| file.sync_all().map_err(failed("sync", path));
        parallel::map_on(SYNCING_THREADS, &files, sync).into_iter().collect()
    }
}

pub(super) fn failed<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
    move |cause| Error::io(verb, path, cause)
}
