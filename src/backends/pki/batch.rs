//! The writes of one phase, which all become durable before the next phase starts.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::support::attributes;
use crate::support::files::{self, Access, parent};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Batch {
    files: Vec<(PathBuf, fs::File)>,
    folders: BTreeSet<PathBuf>,
}

impl Batch {
    /// Writes a file that must not exist, not even as a link. It is private until it is whole.
    pub(super) fn create(&mut self, path: &Path, bytes: &[u8], access: Access) -> Result<()> {
        self.add(path, files::create_unsynced(path, bytes, access, None).map_err(failed("write", path))?);
        Ok(())
    }

    /// The same for a file that will take the place of `original`, and gets its extended attributes.
    pub(super) fn create_like(&mut self, original: &Path, path: &Path, bytes: &[u8], access: Access) -> Result<()> {
        self.add(path, files::create_unsynced(path, bytes, access, Some(original)).map_err(failed("write", original))?);
        Ok(())
    }

    /// The same for one of daytwo's own files, which only `owner` may read.
    pub(super) fn create_private(&mut self, path: &Path, bytes: &[u8], owner: Option<(u32, u32)>) -> Result<()> {
        let file = files::create_unsynced(path, bytes, Access::PRIVATE, None).map_err(failed("write", path))?;
        files::hand_over(&file, owner);
        self.add(path, file);
        Ok(())
    }

    /// Makes a folder that must not exist, with `mode` whatever the umask.
    pub(super) fn create_folder(&mut self, path: &Path, mode: u32) -> Result<()> {
        let create = || {
            fs::DirBuilder::new().mode(mode).create(path)?;
            if path.metadata()?.permissions().mode() & 0o777 != mode {
                fs::set_permissions(path, Permissions::from_mode(mode))?;
            }
            Ok(())
        };
        self.note(path);
        create().map_err(failed("create", path))
    }

    /// The same for one of daytwo's own folders. It belongs to its parent's owner, and inherits no ACL.
    pub(super) fn create_work_folder(&mut self, path: &Path, mode: u32) -> Result<()> {
        self.create_folder(path, mode)?;
        let folder = files::open_directory(path).map_err(failed("create", path))?;
        attributes::remove_acl(&folder).map_err(failed("create", path))?;
        files::hand_over(&folder, files::folder_owner(path));
        Ok(())
    }

    pub(super) fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        self.note(to);
        fs::rename(from, to).map_err(failed("replace", to))
    }

    /// The name `path` has come, gone or changed.
    pub(super) fn note(&mut self, path: &Path) {
        self.folders.insert(parent(path).into());
    }

    /// Returns when all so far would survive a power cut.
    pub(super) fn sync(&mut self) -> Result<()> {
        let Self { files, folders } = std::mem::take(self);
        files.iter().try_for_each(|(path, file)| file.sync_all().map_err(failed("sync", path)))?;
        folders.iter().try_for_each(|folder| files::sync_directory(folder).map_err(failed("sync", folder)))
    }

    fn add(&mut self, path: &Path, file: fs::File) {
        self.files.push((path.into(), file));
        self.note(path);
    }
}

pub(super) fn failed<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
    move |cause| Error::io(verb, path, cause)
}
