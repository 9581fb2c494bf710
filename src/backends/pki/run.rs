//! A node's part in a change to many nodes: the lock that keeps a second such run out, and the first one's mark.

use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use super::workspace::{self, Workspace};
use crate::Result;
use crate::certs::layout::Folders;
use crate::certs::rollout::RunMark;
use crate::support::files::{self, MIB};
use crate::support::lock::Lock;

const MARK: &str = "run.json";
/// Long enough for a daytwo whose connection was cut to notice, and to end.
const LOCK_TIMEOUT: Duration = Duration::from_secs(45);

/// It is not the tree's lock, which each step takes for itself.
pub(crate) fn lock(folders: &Folders) -> Result<Lock> {
    let folder = workspace::path(folders);
    workspace::ensure_private_folder(&folder)?;
    Lock::acquire_if_abandoned(&folder.join("run-lock"), LOCK_TIMEOUT)
}

/// One that cannot be read counts as none.
pub(crate) fn read_mark(folders: &Folders) -> Option<RunMark> {
    serde_json::from_slice(&files::read(&workspace::path(folders).join(MARK), MIB).ok()?).ok()
}

pub(crate) fn save_mark(folders: &Folders, mark: &RunMark) -> Result<()> {
    Workspace::lock(folders)?.save(MARK, mark)
}

/// The same for two connections only if both have reached this very folder.
pub(crate) fn tree_id(folders: &Folders) -> Option<String> {
    let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    let folder = folders.certificates.metadata().ok()?;
    Some(format!("{}-{}-{}", boot.trim(), folder.dev(), folder.ino()))
}
