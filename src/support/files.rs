//! Reads that are bounded, and writes that are whole or absent.

use std::ffi::OsString;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;

use super::attributes::ExtendedAttributes;
use crate::{Error, Result};

pub(crate) const MIB: u64 = 1 << 20;

/// With its size. A FIFO or a device is refused without waiting on it.
pub(crate) fn open_regular(path: &Path) -> io::Result<(File, u64)> {
    let file = File::options().read(true).custom_flags((OFlags::NONBLOCK | OFlags::NOCTTY).bits() as i32).open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a directory"));
    }
    if !metadata.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
    }
    Ok((file, metadata.len()))
}

/// Reads a regular file of at most `limit` bytes.
pub(crate) fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, length) = open_regular(path)?;
    if length > limit {
        return Err(too_large(limit));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize + 1)?;
    read_to_limit(file, limit, bytes)
}

/// Like `read`, but also takes a FIFO, which is what a shell's `<(COMMAND)` gives.
pub(crate) fn read_file_or_pipe(path: &Path, file_limit: u64, pipe_limit: u64) -> io::Result<Vec<u8>> {
    if path.metadata()?.file_type().is_fifo() {
        read_stream(File::open(path)?, pipe_limit)
    } else {
        read(path, file_limit)
    }
}

/// Reads a pipe to its end, or fails at `limit` bytes.
pub(crate) fn read_stream(stream: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    read_to_limit(stream, limit, Vec::new())
}

fn read_to_limit(stream: impl Read, limit: u64, mut bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    stream.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

fn too_large(limit: u64) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than the limit of {} MiB", limit.div_ceil(MIB)))
}

/// The mode and owner that a written file gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Access {
    pub(crate) mode: u32,
    /// User and group, or `None` for our own.
    pub(crate) owner: Option<(u32, u32)>,
}

impl Access {
    pub(crate) const PRIVATE: Self = Self { mode: 0o600, owner: None };
    pub(crate) const PUBLIC: Self = Self { mode: 0o644, owner: None };

    pub(crate) fn of(metadata: &Metadata) -> Self {
        Self { mode: metadata.mode() & 0o7777, owner: Some((metadata.uid(), metadata.gid())) }
    }
}

/// Writes and syncs a file that must not exist, not even as a link. It is private until it is whole.
pub(crate) fn create(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    sync_or_remove(path, &create_unsynced(path, bytes, access, None)?)
}

/// Like `create`, with the ACL and the other extended attributes of `original`, if that is a file.
pub(crate) fn create_like(original: &Path, path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    sync_or_remove(path, &create_unsynced(path, bytes, access, Some(original))?)
}

/// Like those two, for a caller that syncs many files together.
pub(crate) fn create_unsynced(path: &Path, bytes: &[u8], access: Access, original: Option<&Path>) -> io::Result<File> {
    let attributes = original.map(ExtendedAttributes::of).transpose()?.flatten();
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    let mut fill = || {
        file.write_all(bytes)?;
        let made = Access::of(&file.metadata()?);
        if let Some((user, group)) = access.owner.filter(|owner| Some(*owner) != made.owner) {
            fchown(&file, Some(user), Some(group))?;
        }
        // Before the mode, whose group bits would bring an inherited ACL into force.
        attributes.iter().try_for_each(|attributes| attributes.apply(&file))?;
        if made.mode != access.mode {
            file.set_permissions(Permissions::from_mode(access.mode))?;
        }
        Ok(())
    };
    fill().map(|()| file).inspect_err(|_| drop(fs::remove_file(path)))
}

fn sync_or_remove(path: &Path, file: &File) -> io::Result<()> {
    file.sync_all().inspect_err(|_| drop(fs::remove_file(path)))
}

/// Gives what we have just made to `owner`, so that one run under sudo does not lock that user out for good.
pub(crate) fn hand_over(made: &File, owner: Option<(u32, u32)>) {
    if let Some((user, group)) = owner.filter(|(user, _)| *user != rustix::process::geteuid().as_raw()) {
        // Only root may, and it serves this run whoever owns it.
        let _ = fchown(made, Some(user), Some(group));
    }
}

/// The user and group of the folder that holds `path`.
pub(crate) fn folder_owner(path: &Path) -> Option<(u32, u32)> {
    Access::of(&parent(path).metadata().ok()?).owner
}

/// A link at `path` is refused.
pub(crate) fn open_directory(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags((OFlags::DIRECTORY | OFlags::NOFOLLOW).bits() as i32).open(path)
}

/// Puts `bytes` at `path` by sync and rename. A file there passes on its extended attributes; a link is replaced,
/// not followed.
///
/// The caller holds a lock: the temporary name is fixed, so that killed runs leave one file and not a pile.
pub(crate) fn replace(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    let temporary = hidden_sibling(path, "daytwo-tmp");
    remove_if_present(&temporary)?;
    create_like(path, &temporary, bytes, access)?;
    fs::rename(&temporary, path).inspect_err(|_| drop(fs::remove_file(&temporary)))?;
    sync_directory(parent(path))
}

pub(crate) fn remove_if_present(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

/// Makes the directory and any missing parents, for our user alone.
pub(crate) fn create_private_directory(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// A rename or a new name survives a power cut only after this.
pub(crate) fn sync_directory(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

/// The directory that holds `path`: `.` for a bare name.
pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `dir/.name.suffix` for `dir/name`. The kubelet and `daytwo clusters` pass over such names.
pub(crate) fn hidden_sibling(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(".");
    name.push(path.file_name().unwrap_or_default());
    name.push(format!(".{suffix}"));
    parent(path).join(name)
}

/// For a path that is stored: later runs start in other directories.
pub(crate) fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(|cause| Error::io("resolve", path, cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_devices_and_files_over_the_limit() {
        assert_eq!(read(Path::new("/dev/zero"), MIB).unwrap_err().kind(), io::ErrorKind::InvalidInput);
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(MIB).unwrap();
        assert_eq!(read(file.path(), MIB).unwrap().len() as u64, MIB);
        file.as_file().set_len(MIB + 1).unwrap();
        assert_eq!(read(file.path(), MIB).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
        assert_eq!(read_stream(io::repeat(0), MIB).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
    }

    #[test]
    fn a_link_planted_at_the_temporary_name_is_not_followed() {
        let dir = tempfile::tempdir().unwrap();
        let (path, victim) = (dir.path().join("file"), dir.path().join("victim"));
        fs::write(&victim, "kept").unwrap();
        std::os::unix::fs::symlink(&victim, hidden_sibling(&path, "daytwo-tmp")).unwrap();
        replace(&path, b"new", Access { mode: 0o640, owner: None }).unwrap();
        assert_eq!((fs::read(&path).unwrap(), fs::read(&victim).unwrap()), (b"new".to_vec(), b"kept".to_vec()));
        assert_eq!(Access::of(&path.symlink_metadata().unwrap()).mode, 0o640);
    }
}
