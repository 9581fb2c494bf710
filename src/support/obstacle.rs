//! What keeps a file from being replaced. The kernel's own errors hide it: root too is told "operation not permitted".

use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, StatxAttributes, StatxFlags};
use rustix::io::Errno;

use super::files::parent;
use super::text::shell_word;
use crate::Error;

/// Each holds the file or folder that is at fault.
#[derive(Debug)]
pub(crate) enum Obstacle {
    Immutable(PathBuf),
    AppendOnly(PathBuf),
    MountPoint(PathBuf),
    ReadOnlyMount(PathBuf),
    NoPermission(PathBuf),
}

impl Obstacle {
    /// What would stop a rename onto `path`, whose links are resolved. `None` is no promise that it will succeed.
    pub(crate) fn to_replacing(path: &Path) -> Option<Self> {
        let attributes = attributes(path);
        let mounted = || attributes.contains(StatxAttributes::MOUNT_ROOT).then(|| Self::MountPoint(path.into()));
        Self::from_flags(path, attributes).or_else(mounted).or_else(|| Self::to_writing_in(parent(path)))
    }

    pub(crate) fn to_writing_in(folder: &Path) -> Option<Self> {
        Self::from_flags(folder, attributes(folder)).or_else(|| {
            match rustix::fs::access(folder, rustix::fs::Access::WRITE_OK) {
                Err(Errno::ROFS) => Some(Self::ReadOnlyMount(folder.into())),
                Err(Errno::ACCESS) => Some(Self::NoPermission(folder.into())),
                _ => None,
            }
        })
    }

    fn from_flags(path: &Path, attributes: StatxAttributes) -> Option<Self> {
        let immutable = attributes.contains(StatxAttributes::IMMUTABLE).then(|| Self::Immutable(path.into()));
        immutable.or_else(|| attributes.contains(StatxAttributes::APPEND).then(|| Self::AppendOnly(path.into())))
    }
}

impl From<Obstacle> for Error {
    fn from(obstacle: Obstacle) -> Self {
        let chattr = |flag, path: &Path| format!("run `chattr -{flag} {}`", shell_word(&path.to_string_lossy()));
        let (path, cause, step) = match &obstacle {
            Obstacle::Immutable(path) => (path, "is immutable", chattr('i', path)),
            Obstacle::AppendOnly(path) => (path, "is append-only", chattr('a', path)),
            Obstacle::MountPoint(path) => {
                (path, "is a mount point, which cannot be replaced", "mount its directory in place of the file".into())
            }
            Obstacle::ReadOnlyMount(path) => (path, "is on a read-only mount", "mount it read-write".into()),
            Obstacle::NoPermission(path) => {
                (path, "is not writable by this user", "become root or the directory's owner".into())
            }
        };
        Self::failed(format!("{} {cause}", path.display())).with_hint(format!("{step}, then run the command again"))
    }
}

fn attributes(path: &Path) -> StatxAttributes {
    let found = rustix::fs::statx(CWD, path, AtFlags::empty(), StatxFlags::empty());
    found.map_or(StatxAttributes::empty(), |found| found.stx_attributes)
}
