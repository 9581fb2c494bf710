//! A file's extended attributes, which hold its ACL and its SELinux label.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

use rustix::fs::{XattrFlags, fgetxattr, fremovexattr, fsetxattr, lgetxattr, llistxattr};
use rustix::io::Errno;

const ACL: &[u8] = b"system.posix_acl_access";
/// These vouch for the contents, so they would be false of a replacement. The kernel writes its own.
const OF_THE_CONTENTS: [&[u8]; 2] = [b"security.evm", b"security.ima"];
/// The kernel's limit on one value, and on the list of names.
const MAX_SIZE: usize = 64 * 1024;

pub(crate) struct ExtendedAttributes(BTreeMap<Vec<u8>, Vec<u8>>);

impl ExtendedAttributes {
    /// `None` where no regular file is. A link is not followed.
    pub(crate) fn of(path: &Path) -> io::Result<Option<Self>> {
        match path.symlink_metadata() {
            Ok(found) if found.is_file() => {}
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
            _ => return Ok(None),
        }
        let names = if_present(|buffer| llistxattr(path, buffer))?.unwrap_or_default();
        let mut values = BTreeMap::new();
        for name in names.split(|byte| *byte == 0).filter(|name| !name.is_empty() && !OF_THE_CONTENTS.contains(name)) {
            values.extend(if_present(|buffer| lgetxattr(path, name, buffer))?.map(|value| (name.to_vec(), value)));
        }
        Ok(Some(Self(values)))
    }

    /// The group's bits in the mode are then the ACL's mask, and not the group's rights.
    pub(crate) fn has_acl(&self) -> bool {
        self.0.contains_key(ACL)
    }

    /// Gives them to a new file, in place of any ACL that it inherited from its folder.
    pub(crate) fn apply(&self, file: &File) -> io::Result<()> {
        // The ACL goes last: it may take away the right to write the others.
        for (name, value) in self.0.iter().filter(|(name, _)| *name != ACL) {
            set(file, name, value)?;
        }
        self.0.get(ACL).map_or_else(|| remove_acl(file), |acl| set(file, ACL, acl))
    }
}

/// Leaves the mode alone to decide who has access.
pub(crate) fn remove_acl(file: &File) -> io::Result<()> {
    if if_present(|buffer| fgetxattr(file, ACL, buffer))?.is_some() {
        fremovexattr(file, ACL)?;
    }
    Ok(())
}

fn set(file: &File, name: &[u8], value: &[u8]) -> io::Result<()> {
    // A new file mostly has the right label already, and setting one takes a privilege.
    if if_present(|buffer| fgetxattr(file, name, buffer))?.is_some_and(|present| present == value) {
        return Ok(());
    }
    fsetxattr(file, name, value, XattrFlags::empty()).map_err(|cause| {
        let name = String::from_utf8_lossy(name);
        io::Error::new(cause.kind(), format!("its extended attribute {name} cannot be kept: {cause}"))
    })
}

/// `None` if there is no such attribute, or the file system has none at all.
fn if_present(read: impl FnOnce(&mut [u8]) -> rustix::io::Result<usize>) -> io::Result<Option<Vec<u8>>> {
    let mut buffer = vec![0; MAX_SIZE];
    match read(&mut buffer) {
        Ok(length) => Ok(buffer.get(..length).map(<[u8]>::to_vec)),
        Err(Errno::NODATA | Errno::NOTSUP) => Ok(None),
        Err(cause) => Err(cause.into()),
    }
}
