//! A member's data directory. It is often a file system of its own, so new and old data both stay inside it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, lchown};
use std::path::{Path, PathBuf};

use super::database;
use crate::backends::ssh::Blob;
use crate::etcd::restore::Restore;
use crate::etcd::snapshot::{Checksum, Contents};
use crate::support::files;
use crate::{Error, Result};

/// etcd looks at nothing else in its directory.
const MEMBER: &str = "member";
const WORK: &str = "daytwo-restore";

pub(crate) struct DataDir(pub(crate) PathBuf);

impl DataDir {
    pub(crate) fn database(&self) -> PathBuf {
        self.0.join(MEMBER).join("snap/db")
    }

    /// With its size. It is sound only while etcd writes nothing.
    pub(crate) fn read(&self) -> Result<(Contents, u64)> {
        let read = files::open_regular(&self.database());
        let read = read.and_then(|(file, length)| Ok((database::read_contents(&file)?, length)));
        read.map_err(|cause| Error::io("read", &self.database(), cause))
    }

    /// Once earlier tries are cleaned up. The directory itself may be what was lost.
    pub(crate) fn free_bytes(&self) -> u64 {
        let found = self.0.ancestors().find_map(|folder| rustix::fs::statvfs(folder).ok());
        found.map_or(0, |found| found.f_bavail.saturating_mul(found.f_frsize)) + size_on_disk(&self.0.join(WORK))
    }

    /// etcd locks its database for as long as it runs, whatever started it.
    pub(crate) fn is_in_use(&self) -> bool {
        File::open(self.database()).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Where the snapshot is sent to.
    pub(crate) fn received(&self, restore: &Restore) -> PathBuf {
        self.work(restore).join("snapshot.db")
    }

    /// The empty directory for etcd's restore program to fill.
    pub(crate) fn unbuilt(&self, restore: &Restore) -> PathBuf {
        self.work(restore).join("unbuilt")
    }

    pub(crate) fn has_new_data(&self, restore: &Restore) -> bool {
        self.new_data(restore).is_dir()
    }

    /// `None` when there was nothing to set aside.
    pub(crate) fn set_aside(&self, restore: &Restore) -> Option<PathBuf> {
        Some(self.aside(restore)).filter(|path| path.exists())
    }

    /// Drops what earlier tries have received or built.
    pub(crate) fn begin(&self, restore: &Restore) -> Result<()> {
        self.clean_up()?;
        files::create_private_directory(&self.work(restore)).map_err(|cause| self.failed(cause))
    }

    pub(crate) fn receive(&self, restore: &Restore, offset: u64, Blob(bytes): &Blob) -> Result<()> {
        let file = File::options().write(true).create(true).truncate(false).mode(0o600).open(self.received(restore));
        file.and_then(|file| file.write_all_at(bytes, offset)).map_err(|cause| self.failed(cause))
    }

    /// Takes what the restore program has made, which from then on counts as whole.
    pub(crate) fn accept_new_data(&self, restore: &Restore) -> Result<()> {
        let built = self.unbuilt(restore).join(MEMBER);
        let accept = || {
            // An etcd that runs as another user than root must be able to read it.
            let owner = self.0.join(MEMBER).metadata().or_else(|_| self.0.metadata())?;
            settle(&built, owner.uid(), owner.gid())?;
            files::remove_if_present(&self.received(restore))?;
            fs::rename(&built, self.new_data(restore))?;
            files::sync_directory(&self.work(restore))
        };
        accept().map_err(|cause| self.failed(cause))
    }

    /// Sets the old data aside, and puts the new in its place. It can be repeated from any point.
    pub(crate) fn swap(&self, restore: &Restore) -> Result<()> {
        let (member, aside) = (self.0.join(MEMBER), self.aside(restore));
        let swap = || {
            if self.has_new_data(restore) {
                if member.symlink_metadata().is_ok() {
                    // An etcd that someone started between two tries has made a second one.
                    let mut names = (1..).map(|number| aside.with_added_extension(number.to_string()));
                    let free = if aside.exists() { names.find(|path| !path.exists()) } else { None };
                    fs::rename(&member, free.unwrap_or(aside))?;
                }
                fs::rename(self.new_data(restore), &member)?;
            }
            files::sync_directory(&self.0)
        };
        swap().map_err(|cause| self.failed(cause))
    }

    pub(crate) fn clean_up(&self) -> Result<()> {
        match fs::remove_dir_all(self.0.join(WORK)) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(self.failed(cause)),
            _ => Ok(()),
        }
    }

    /// One for each restore, since the program of one that was killed may still be writing.
    fn work(&self, restore: &Restore) -> PathBuf {
        self.0.join(WORK).join(&restore.token)
    }

    fn new_data(&self, restore: &Restore) -> PathBuf {
        self.work(restore).join(MEMBER)
    }

    fn aside(&self, restore: &Restore) -> PathBuf {
        self.0.join(format!("{MEMBER}-before-{}", restore.began.compact()))
    }

    fn failed(&self, cause: io::Error) -> Error {
        Error::io("write in", &self.0, cause)
    }
}

fn size_on_disk(path: &Path) -> u64 {
    let Ok(found) = path.symlink_metadata() else { return 0 };
    let entries = found.is_dir().then(|| fs::read_dir(path).ok()).flatten().into_iter().flatten().flatten();
    found.blocks() * 512 + entries.map(|entry| size_on_disk(&entry.path())).sum::<u64>()
}

/// Gives a tree to its owner, and puts it on disk.
fn settle(path: &Path, user: u32, group: u32) -> io::Result<()> {
    if path.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| settle(&entry?.path(), user, group))?;
    }
    lchown(path, Some(user), Some(group))?;
    File::open(path)?.sync_all()
}

pub(crate) fn checksum_of(path: &Path) -> Result<Checksum> {
    let hashed = files::open_regular(path).and_then(|(file, _)| database::hash(&file, drop));
    hashed.map(|hasher| hasher.checksum()).map_err(|cause| Error::io("read", path, cause))
}

/// The piece of a file that starts at `offset`. It is empty at the end.
pub(crate) fn read_piece(path: &Path, offset: u64) -> Result<Blob> {
    let read = |(file, length): (File, u64)| {
        let mut piece = vec![0; length.saturating_sub(offset).min(Blob::SIZE as u64) as usize];
        file.read_exact_at(&mut piece, offset).map(|()| Blob(piece))
    };
    files::open_regular(path).and_then(read).map_err(|cause| Error::io("read", path, cause))
}
