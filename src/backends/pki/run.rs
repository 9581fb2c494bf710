//! A node's part in a change to many nodes: the lock that keeps a second such run out, and the first one's mark.

use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use super::workspace::{self, Workspace};
use crate::Result;
use crate::certs::layout::Folders;
use crate::certs::run::RunMark;
use crate::support::files::{self, MIB};
use crate::support::lock::Lock;

/// Long enough for a daytwo whose connection was cut to notice, and to end.
const LOCK_TIMEOUT: Duration = Duration::from_secs(45);

/// A restart between two tries of a rollback must not make that forget how far it got.
#[derive(Clone, Copy)]
pub(crate) enum MarkOf {
    Files,
    Restarts,
}

impl MarkOf {
    fn file_name(self) -> &'static str {
        match self {
            Self::Files => "run.json",
            Self::Restarts => "restart-run.json",
        }
    }
}

/// It is not the tree's lock, which each step takes for itself.
pub(crate) fn lock(folders: &Folders) -> Result<Lock> {
    let folder = workspace::path(folders);
    workspace::ensure_private_folder(&folder)?;
    Lock::acquire_if_abandoned(&folder.join("run-lock"), LOCK_TIMEOUT)
}

/// One that cannot be read counts as none.
pub(crate) fn read_mark(folders: &Folders, of: MarkOf) -> Option<RunMark> {
    serde_json::from_slice(&files::read(&workspace::path(folders).join(of.file_name()), MIB).ok()?).ok()
}

pub(crate) fn save_mark(folders: &Folders, of: MarkOf, mark: &RunMark) -> Result<()> {
    Workspace::lock(folders)?.save(of.file_name(), mark)
}

/// The same for two connections only if both have reached this very folder.
pub(crate) fn tree_id(folders: &Folders) -> Option<String> {
    let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    let folder = folders.certificates.metadata().ok()?;
    Some(format!("{}-{}-{}", boot.trim(), folder.dev(), folder.ino()))
}
