//! `.daytwo/` beside the kubeconfigs: the lock, the pending actions, the journal, and the backups.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::batch::{Batch, failed};
use crate::certs::layout::{Folders, Leaf};
use crate::certs::pending::PendingActions;
use crate::support::files::{self, MIB};
use crate::support::lock::Lock;
use crate::support::obstacle::Obstacle;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

pub(super) const FOLDER: &str = ".daytwo";
pub(super) const PENDING: &str = "owed.json";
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
        let lock = Lock::acquire(&folder.join("lock"), LOCK_TIMEOUT).map_err(|error| explained(error, &folder))?;
        Ok(Self { _lock: lock, folders: folders.clone() })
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
        self.save(PENDING, pending)
    }

    pub(super) fn save(&self, name: &str, record: &impl Serialize) -> Result<()> {
        let mut batch = Batch::default();
        let (draft, file) = self.draft(&mut batch, name, record)?;
        batch.sync()?;
        batch.rename(&draft, &file)?;
        batch.sync()
    }

    /// Gives the draft's name, and the one to rename it to once `batch` is synced.
    pub(super) fn draft(&self, batch: &mut Batch, name: &str, record: &impl Serialize) -> Result<(PathBuf, PathBuf)> {
        let file = path(&self.folders).join(name);
        let draft = files::hidden_sibling(&file, "daytwo-tmp");
        let json = files::remove_if_present(&draft).and_then(|()| Ok(serde_json::to_vec_pretty(record)?));
        batch.create_private(&draft, &json.map_err(failed("write", &file))?, files::folder_owner(&file))?;
        Ok((draft, file))
    }
}

pub(super) fn path(folders: &Folders) -> PathBuf {
    folders.kubeconfigs.join(FOLDER)
}

pub(super) fn ensure_private_folder(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_err() {
        let mut batch = Batch::default();
        match batch.create_work_folder(path, 0o700) {
            Ok(()) => batch.sync()?,
            // Another run made it meanwhile.
            Err(_) if path.symlink_metadata().is_ok() => {}
            Err(error) => return Err(explained(error, files::parent(path))),
        }
    }
    refuse_link(path)
}

/// Says why nothing can be written in `folder`, where the kernel's error does not.
fn explained(error: Error, folder: &Path) -> Error {
    match Obstacle::to_writing_in(folder) {
        None | Some(Obstacle::NoPermission(_)) => error,
        Some(obstacle) => Error::from(obstacle).about("cannot keep the lock and the backups"),
    }
}

/// Keys are copied into our folders, so one that leads elsewhere is never used.
pub(super) fn refuse_link(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
        return Err(Error::failed(format!("{} is a link or a file, where daytwo keeps a directory", path.display()))
            .with_hint("find out who put it there, then remove it"));
    }
    Ok(())
}
