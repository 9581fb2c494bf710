//! Files as the certificate code sees them: what was read, why a read failed, and what is to be written.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::support::files::{Access, MIB};
use crate::support::severity::Severity;

/// The limit on any one certificate, key, kubeconfig, manifest or kubeadm configuration.
pub(crate) const MAX_FILE_SIZE: u64 = 16 * MIB;

/// The disk, as far as reading a PKI needs it.
pub(crate) trait Disk: Sync {
    fn read(&self, path: &Path) -> Result<File, Fault>;
    /// False only when it is known to be absent. A link to nowhere is absent.
    fn exists(&self, path: &Path) -> bool;
    /// The regular files in `folder`, and the links to such files, by name.
    fn files_in(&self, folder: &Path) -> Result<Vec<PathBuf>, Error>;
    /// `path` with every link followed, whether or not the file exists.
    fn resolve(&self, path: &Path) -> PathBuf;
}

/// Which of a PKI's files are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    /// `.crt` files alone.
    Public,
    Full,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct File {
    pub(crate) bytes: Vec<u8>,
    pub(crate) access: Access,
}

/// Why a file could not be used. Each holds an error that names the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Absent(Error),
    Forbidden(Error),
    Damaged(Error),
}

impl Fault {
    pub(crate) fn absent(message: String) -> Self {
        Self::Absent(Error::not_found(message))
    }

    pub(crate) fn damaged(path: &Path, cause: impl Display) -> Self {
        Self::Damaged(Error::failed(format!("{}: {cause}", path.display())))
    }

    pub(crate) fn message(&self) -> &str {
        let (Self::Absent(error) | Self::Forbidden(error) | Self::Damaged(error)) = self;
        error.message()
    }

    /// A file that this user may not read may well be sound.
    pub(super) fn severity(&self) -> Severity {
        if matches!(self, Self::Forbidden(_)) { Severity::Warning } else { Severity::Critical }
    }

    pub(crate) fn error(&self) -> Error {
        match self.clone() {
            Self::Absent(error) => error.with_hint("check the path"),
            Self::Forbidden(error) => error.with_hint("run it as root or as the file's owner"),
            Self::Damaged(error) => error.with_hint("fix the file, or restore it from a backup"),
        }
    }
}

/// `None` is a file that is absent. A file that stays as it is has a place here too, so a backup is whole.
#[derive(Clone)]
pub(crate) struct FileChange {
    pub(crate) path: PathBuf,
    pub(crate) old: Option<File>,
    pub(crate) new: Option<File>,
}

impl FileChange {
    /// `old` with other contents, and its owner and mode.
    pub(super) fn rewriting(path: &Path, old: &File, bytes: Vec<u8>) -> Self {
        Self { path: path.into(), old: Some(old.clone()), new: Some(File { bytes, access: old.access }) }
    }

    pub(crate) fn alters(&self) -> bool {
        self.old != self.new
    }

    /// The file keeps its mode, since a server that is not root may depend on it, but anyone can read its key.
    pub(crate) fn exposes_key(&self) -> bool {
        let holds_key = |text: &str| text.contains("PRIVATE KEY-----") || text.contains("client-key-data");
        self.new
            .as_ref()
            .is_some_and(|new| new.access.mode & 0o004 != 0 && holds_key(&String::from_utf8_lossy(&new.bytes)))
    }
}
