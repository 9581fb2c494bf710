//! Reading and changing a state file on disk. Readers never wait; writers hold a lock.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::io::Errno;

use super::{State, format};
use crate::support::files::{self, Access, MIB};
use crate::support::lock::Lock;
use crate::support::text::shell_word;
use crate::{Error, Result};

const MAX_SIZE: u64 = 512 * MIB;
const LOCK_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone, Debug)]
pub(crate) struct StateFile {
    path: PathBuf,
}

impl StateFile {
    pub(crate) fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    /// Every `NAME.json` in `directory`, which need not exist.
    pub(crate) fn all_in(directory: &Path) -> Result<Vec<Self>> {
        let paths = fs::read_dir(directory).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let paths: Vec<PathBuf> = match paths {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            paths => paths.map_err(|cause| Error::io("list", directory, cause))?,
        };
        let files = paths.into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "json"));
        Ok(files.map(Self::at).filter(|file| !file.cluster_name().starts_with('.')).collect())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// A cluster is named after its file.
    pub(crate) fn cluster_name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(crate) fn read(&self) -> Result<State> {
        self.read_if_present()?.ok_or_else(|| self.absent())
    }

    pub(crate) fn read_if_present(&self) -> Result<Option<State>> {
        let bytes = match files::read(&self.path, MAX_SIZE) {
            Ok(bytes) => bytes,
            // A dangling link is a lost file, such as one on a disk that is not mounted.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && !self.path.is_symlink() => return Ok(None),
            Err(cause) => return Err(Error::io("read the state file", &self.path, cause)),
        };
        format::decode(&bytes).map(Some).map_err(|error| self.unusable(error))
    }

    /// Locks the file and reads it. Never hold the result across a hook or a wait.
    pub(crate) fn edit(&self) -> Result<Edit> {
        self.edit_within(LOCK_TIMEOUT)
    }

    pub(crate) fn edit_within(&self, timeout: Duration) -> Result<Edit> {
        if self.path.symlink_metadata().is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound) {
            return Err(self.absent());
        }
        let edit = self.lock_and_read(timeout)?;
        if edit.is_new { Err(self.absent()) } else { Ok(edit) }
    }

    /// Like `edit`, but starts from an empty state when there is no file yet.
    pub(crate) fn edit_or_create(&self) -> Result<Edit> {
        self.lock_and_read(LOCK_TIMEOUT)
    }

    fn lock_and_read(&self, timeout: Duration) -> Result<Edit> {
        let path = self.real_path();
        // A rename would replace a file that its owner made read-only.
        if let Err(cause @ (Errno::ACCESS | Errno::ROFS)) = rustix::fs::access(&path, rustix::fs::Access::WRITE_OK) {
            return Err(Error::io("change the state file", &path, cause.into()));
        }
        let folder = files::parent(&path);
        files::create_private_directory(folder).map_err(|cause| Error::io("create", folder, cause))?;
        let lock = Lock::acquire(&files::hidden_sibling(&path, "lock"), timeout)?;
        let state = self.read_if_present()?;
        Ok(Edit { is_new: state.is_none(), state: state.unwrap_or_default(), path, _lock: lock })
    }

    /// Every name for one file must share its lock, and a link must stay a link.
    pub(crate) fn real_path(&self) -> PathBuf {
        self.path.canonicalize().unwrap_or_else(|_| self.path.clone())
    }

    fn absent(&self) -> Error {
        Error::not_found(format!("cluster {} has no state file at {}", self.cluster_name(), self.path.display()))
            .with_hint("create one with `daytwo import FILE` or `daytwo init`, or see `daytwo connect --help`; `daytwo clusters` lists those that exist")
    }

    fn unusable(&self, error: Error) -> Error {
        let error = error.about(format_args!("cannot use the state file {}", self.path.display()));
        let backup = backup_path(&self.real_path());
        let word = |path: &Path| shell_word(&path.to_string_lossy());
        match error.hint() {
            Some(_) => error,
            None if backup.is_file() => error.with_hint(format!(
                "it was not changed; to restore the backup from before the last change, run `cp {} {}`",
                word(&backup),
                word(&self.path)
            )),
            None => error.with_hint("it was not changed; fix it, or move it away and run `daytwo init`"),
        }
    }
}

/// The state under its lock. Dropping it without `commit` changes nothing.
pub(crate) struct Edit {
    pub(crate) state: State,
    pub(crate) is_new: bool,
    path: PathBuf,
    _lock: Lock,
}

impl Edit {
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Releases the lock, and keeps what was read.
    pub(crate) fn unlock(self) -> State {
        self.state
    }

    pub(crate) fn commit(self) -> Result<()> {
        self.write(Self::back_up)
    }

    /// Writes an observation. The backup stays as it was before the last real change.
    pub(crate) fn commit_note(self) -> Result<()> {
        self.write(|_, _| Ok(()))
    }

    fn write(&self, before: fn(&Self, Access) -> io::Result<()>) -> Result<()> {
        let bytes = format::encode(&self.state)?;
        if bytes.len() as u64 > MAX_SIZE {
            return Err(Error::failed(format!("the state file would exceed its limit of {} MiB", MAX_SIZE / MIB)));
        }
        let write = || {
            if self.is_new {
                return files::replace(&self.path, &bytes, Access::PRIVATE);
            }
            let access = Access::of(&self.path.metadata()?);
            before(self, access)?;
            files::replace(&self.path, &bytes, access)
        };
        write().map_err(|cause| Error::io("write the state file", &self.path, cause))
    }

    /// The file parsed a moment ago and is never written in place, so a hard link to it is a good backup.
    fn back_up(&self, access: Access) -> io::Result<()> {
        let (backup, link) = (backup_path(&self.path), files::hidden_sibling(&self.path, "daytwo-bak"));
        files::remove_if_present(&link)?;
        match fs::hard_link(&self.path, &link) {
            Ok(()) => fs::rename(&link, &backup),
            Err(_) => files::replace(&backup, &files::read(&self.path, MAX_SIZE)?, access),
        }
    }
}

fn backup_path(path: &Path) -> PathBuf {
    path.with_added_extension("bak")
}
