//! Locks that the kernel releases when their holder dies.

use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::fs::OFlags;

use super::files;
use crate::{Error, Result};

/// Held until dropped. It is a file of its own, because a rename over a locked file defeats the lock.
pub(crate) struct Lock {
    _file: File,
}

impl Lock {
    /// Waits up to `patience` for another holder, then gives a conflict.
    pub(crate) fn acquire(path: &Path, patience: Duration) -> Result<Self> {
        let failed = |cause: io::Error| Error::io("lock", path, &cause);
        let file = open(path).map_err(failed)?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { _file: file }),
                Err(TryLockError::Error(cause)) => return Err(failed(cause)),
                Err(TryLockError::WouldBlock) if started.elapsed() >= patience => {
                    return Err(Error::conflict(format!("another daytwo run holds {}", path.display()))
                        .with_hint("wait for it to finish, then run the command again"));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            }
        }
    }
}

fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).mode(0o600).custom_flags((OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32);
    match options.clone().create_new(true).open(path) {
        Ok(file) => {
            // One run under sudo must not lock the folder's owner out for good.
            let folder = files::parent(path).metadata()?;
            let _ = fchown(&file, Some(folder.uid()), Some(folder.gid()));
            Ok(file)
        }
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => options.open(path),
        Err(cause) => Err(cause),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn a_second_holder_conflicts_until_the_first_lets_go() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("lock");
        let first = Lock::acquire(&path, Duration::ZERO).unwrap();
        assert_eq!(Lock::acquire(&path, Duration::ZERO).err().unwrap().kind(), ErrorKind::Conflict);
        drop(first);
        Lock::acquire(&path, Duration::from_secs(60)).unwrap();
    }

    #[test]
    fn a_planted_link_is_not_followed() {
        let dir = tempfile::tempdir().unwrap();
        let (path, victim) = (dir.path().join("lock"), dir.path().join("victim"));
        std::os::unix::fs::symlink(&victim, &path).unwrap();
        assert!(Lock::acquire(&path, Duration::ZERO).is_err());
        assert!(!victim.exists());
    }
}
