//! `.daytwo/` beside the kubeconfigs: the lock, the pending actions, and the backups.

use std::fs;
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::batch::{Batch, failed};
use crate::certs::layout::{Folders, Leaf};
use crate::certs::pending::PendingActions;
use crate::support::files::{self, Access, MIB};
use crate::support::lock::Lock;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

pub(super) const FOLDER: &str = ".daytwo";
const PENDING: &str = "owed.json";
/// Long enough for a run that is just ending, and no longer: a second run has nothing to add.
const LOCK_TIMEOUT: Duration = Duration::from_millis(200);

/// The right to change a tree, held until dropped.
pub(crate) struct Workspace {
    pub(crate) folders: Folders,
    _lock: Lock,
}

impl Workspace {
    pub(crate) fn exists(folders: &Folders) -> bool {
        path(folders).symlink_metadata().is_ok()
    }

    pub(crate) fn lock(folders: &Folders) -> Result<Self> {
        let folder = path(folders);
        ensure_private_folder(&folder)?;
        Ok(Self { _lock: Lock::acquire(&folder.join("lock"), LOCK_TIMEOUT)?, folders: folders.clone() })
    }

    /// When a leaf's files were last written, by anyone.
    pub(crate) fn last_change(&self) -> Option<Timestamp> {
        let files = Leaf::ALL.into_iter().flat_map(|leaf| leaf.location(&self.folders).files());
        files.filter_map(|file| file.metadata().ok()).map(|it| Timestamp::from_unix(it.mtime())).max()
    }

    /// Fails for a user who could not take the lock, and takes none itself: this is for dry runs.
    pub(crate) fn check_access(folders: &Folders) -> Result<()> {
        let folder = if Self::exists(folders) { path(folders) } else { folders.kubeconfigs.clone() };
        match rustix::fs::access(&folder, rustix::fs::Access::WRITE_OK) {
            // A tree is often mounted read-only for the very purpose of a dry run.
            Ok(()) | Err(rustix::io::Errno::ROFS) => Ok(()),
            Err(cause) => Err(Error::io("write in", &folder, cause.into())),
        }
    }

    /// Readers need no lock. A user who may not read the file could not act on it either, and sees none.
    pub(crate) fn pending(folders: &Folders) -> Result<PendingActions> {
        let file = path(folders).join(PENDING);
        if path(folders).is_symlink() || !file.symlink_metadata().is_ok_and(|found| found.is_file()) {
            return Ok(PendingActions::default());
        }
        let bytes = files::read(&file, MIB).map_err(failed("read", &file))?;
        serde_json::from_slice(&bytes)
            .map_err(|cause| Error::failed(format!("{} is damaged: {cause}", file.display())).caused_by(cause))
    }

    pub(crate) fn save_pending(&self, pending: &PendingActions) -> Result<()> {
        let mut batch = Batch::default();
        let (draft, file) = self.draft_pending(&mut batch, pending)?;
        batch.sync()?;
        batch.rename(&draft, &file)?;
        batch.sync()
    }

    /// Gives the draft's name, and the one to rename it to once `batch` is synced.
    pub(super) fn draft_pending(&self, batch: &mut Batch, pending: &PendingActions) -> Result<(PathBuf, PathBuf)> {
        let file = path(&self.folders).join(PENDING);
        let draft = files::hidden_sibling(&file, "daytwo-tmp");
        let json = files::remove_if_present(&draft).and_then(|()| Ok(serde_json::to_vec_pretty(pending)?));
        batch.create(&draft, &json.map_err(failed("write", &file))?, Access::PRIVATE)?;
        Ok((draft, file))
    }
}

pub(super) fn path(folders: &Folders) -> PathBuf {
    folders.kubeconfigs.join(FOLDER)
}

pub(super) fn ensure_private_folder(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_err() {
        match fs::DirBuilder::new().mode(0o700).create(path) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
            made => made.and_then(|()| files::sync_directory(files::parent(path))).map_err(failed("create", path))?,
        }
    }
    refuse_link(path)
}

/// Keys are copied into our folders, so one that leads elsewhere is never used.
pub(super) fn refuse_link(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
        return Err(Error::failed(format!("{} is a link or a file, where daytwo keeps a directory", path.display()))
            .with_hint("find out who put it there, then remove it"));
    }
    Ok(())
}
