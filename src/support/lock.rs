//! Locks that the kernel releases when their holder dies.

use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rustix::fs::OFlags;

use super::files;
use super::wait::{Poll, Waiter};
use crate::{Error, Result};

const POLL: Duration = Duration::from_millis(10);

/// Held until dropped. It is a file of its own, because a rename over a locked file defeats the lock.
pub(crate) struct Lock {
    file: File,
}

impl Lock {
    /// Waits up to `timeout` for another holder, then gives a conflict.
    pub(crate) fn acquire(path: &Path, timeout: Duration) -> Result<Self> {
        Self::acquire_while(path, timeout, |_| true)
    }

    /// Waits only for a holder that is on its way out. One that still calls [`Self::touch`] is a conflict at once.
    pub(crate) fn acquire_if_abandoned(path: &Path, timeout: Duration) -> Result<Self> {
        let mut first = None;
        Self::acquire_while(path, timeout, |file| {
            let touched = file.metadata().and_then(|metadata| metadata.modified()).ok();
            *first.get_or_insert(touched) == touched
        })
    }

    /// A failure only makes another run wait longer.
    pub(crate) fn touch(&self) {
        let _ = self.file.set_modified(SystemTime::now());
    }

    fn acquire_while(path: &Path, timeout: Duration, mut may_let_go: impl FnMut(&File) -> bool) -> Result<Self> {
        let conflict = || {
            Error::conflict(format!("another daytwo run holds {}", path.display()))
                .with_hint("wait for it to finish, then run the command again")
        };
        let failed = |cause: io::Error| Error::io("lock", path, cause);
        let file = open(path).map_err(failed)?;
        let wait = Waiter::detached().wait(format!("the lock {}", path.display()), timeout).every(POLL);
        let locked = wait.until(|| match file.try_lock() {
            Ok(()) => Ok(Poll::Ready(())),
            Err(TryLockError::WouldBlock) if may_let_go(&file) => {
                Ok(Poll::Pending("another daytwo run holds it".into()))
            }
            Err(TryLockError::WouldBlock) => Err(conflict()),
            Err(TryLockError::Error(cause)) => Err(failed(cause)),
        });
        locked.map(|()| Self { file }).map_err(|stop| stop.on_timeout(|_| conflict()))
    }
}

fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).mode(0o600).custom_flags((OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32);
    match options.clone().create_new(true).open(path) {
        Ok(file) => {
            files::hand_over(&file, files::folder_owner(path));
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
