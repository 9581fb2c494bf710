//! A directory of backups. Each is a folder that gets its name only when it is whole, and loses it before it is deleted.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use super::database;
use crate::certs::certificate::sha256_hex;
use crate::etcd::backup::{Backup, BackupRecord, SIGNING_FILES};
use crate::etcd::snapshot::{Hasher, Snapshot};
use crate::support::files::{self, Access, MIB};
use crate::support::lock::Lock;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

pub(super) const SNAPSHOT: &str = "snapshot.db";
pub(super) const RECORD: &str = "backup.json";
pub(super) const PKI: &str = "pki";
const PARTIAL: &str = ".daytwo-partial-";

/// The right to add to and delete from one, held until dropped.
pub(crate) struct BackupDir {
    path: PathBuf,
    _lock: Lock,
}

/// A backup on its way. It is deleted when dropped.
pub(crate) struct Draft {
    folder: TempDir,
    file: File,
    hasher: Hasher,
}

impl BackupDir {
    /// Makes the directory if need be, and cleans up after runs that were killed.
    pub(crate) fn lock(path: &Path, timeout: Duration) -> Result<Self> {
        let failed = |cause| Error::io("write in", path, cause);
        files::create_private_directory(path).map_err(failed)?;
        let lock = Lock::acquire(&path.join(".daytwo-lock"), timeout)?;
        for entry in fs::read_dir(path).map_err(failed)?.flatten() {
            if entry.file_name().to_string_lossy().starts_with(PARTIAL) {
                fs::remove_dir_all(entry.path()).map_err(|cause| Error::io("remove", &entry.path(), cause))?;
            }
        }
        Ok(Self { path: path.into(), _lock: lock })
    }

    pub(crate) fn begin(&self) -> Result<Draft> {
        let begin = || {
            let folder = self.partial_folder()?;
            let mut options = File::options();
            let file =
                options.read(true).write(true).create_new(true).mode(0o600).open(folder.path().join(SNAPSHOT))?;
            Ok(Draft { folder, file, hasher: Hasher::new() })
        };
        begin().map_err(|cause| Error::io("write in", &self.path, cause))
    }

    /// `pki` has the files that `record` lists.
    pub(crate) fn publish(&self, draft: Draft, record: &BackupRecord, pki: &SigningFiles) -> Result<PathBuf> {
        let (Draft { mut folder, .. }, path) = (draft, path_for(&self.path, record.time));
        let mut publish = || {
            for (name, bytes) in &pki.0 {
                let file = folder.path().join(PKI).join(name);
                files::create_private_directory(files::parent(&file))?;
                files::create(&file, bytes.as_bytes(), Access::PRIVATE)?;
                files::sync_directory(files::parent(&file))?;
            }
            files::create(&folder.path().join(RECORD), &record.encode(), Access::PRIVATE)?;
            files::sync_directory(folder.path())?;
            fs::rename(folder.path(), &path)?;
            folder.disable_cleanup(true);
            files::sync_directory(&self.path)
        };
        publish().map(|()| path).map_err(|cause| Error::io("write in", &self.path, cause))
    }

    /// False, with nothing deleted, when someone has put other files there.
    pub(crate) fn delete(&self, backup: &Path) -> Result<bool> {
        let delete = || {
            if !holds_only_ours(backup, "")? {
                return Ok(false);
            }
            let bin = self.partial_folder()?;
            fs::rename(backup, bin.path())?;
            bin.close().map(|()| true)
        };
        delete().map_err(|cause| Error::io("delete", backup, cause))
    }

    fn partial_folder(&self) -> io::Result<TempDir> {
        tempfile::Builder::new().prefix(PARTIAL).permissions(Permissions::from_mode(0o700)).tempdir_in(&self.path)
    }
}

impl Draft {
    pub(crate) fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.hasher.update(bytes);
        self.file.write_all(bytes).map_err(|cause| self.failed(cause))
    }

    /// Verifies what has come, and puts it on disk.
    pub(crate) fn seal(&self) -> Result<Snapshot> {
        let damaged = |damage: &dyn std::fmt::Display| {
            Error::failed(format!("the snapshot that etcd sent is not whole: {damage}"))
                .with_hint("see `daytwo etcd status`, then run the command again")
        };
        self.hasher.damage().map_or(Ok(()), |damage| Err(damaged(&damage)))?;
        self.file.sync_all().map_err(|cause| self.failed(cause))?;
        let contents = database::read_contents(&self.file).map_err(|cause| damaged(&cause))?;
        Ok(Snapshot { file: self.hasher.checksum(), contents })
    }

    fn failed(&self, cause: io::Error) -> Error {
        Error::io("write in", files::parent(self.folder.path()), cause)
    }
}

/// `within` is empty, or a folder's path in the backup with a slash after it.
fn holds_only_ours(backup: &Path, within: &str) -> io::Result<bool> {
    let own = SIGNING_FILES.iter().map(|name| format!("{PKI}/{name}")).chain([SNAPSHOT.into(), RECORD.into()]);
    for entry in fs::read_dir(backup.join(within))? {
        let entry = entry?;
        let name = format!("{within}{}", entry.file_name().to_string_lossy());
        let is_ours = match entry.file_type()?.is_dir() {
            true => {
                own.clone().any(|it| it.starts_with(&format!("{name}/")))
                    && holds_only_ours(backup, &format!("{name}/"))?
            }
            false => own.clone().any(|it| it == name),
        };
        if !is_ours {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The folder of a backup that is made at `time`.
pub(crate) fn path_for(directory: &Path, time: Timestamp) -> PathBuf {
    let name = time.compact();
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    let mut paths = [name.clone()].into_iter().chain(numbered).map(|name| directory.join(name));
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// daytwo's own, under the names that it gave them, whose snapshots have their size. The rest is someone else's.
pub(crate) fn list(directory: &Path) -> Result<Vec<Backup>> {
    let entries = match fs::read_dir(directory) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(|cause| Error::io("read", directory, cause))?,
    };
    let backup = |entry: fs::DirEntry| {
        let path = entry.file_type().ok()?.is_dir().then(|| entry.path())?;
        let record = BackupRecord::decode(&files::read(&path.join(RECORD), MIB).ok()?).ok()?;
        let name = entry.file_name().into_string().ok()?;
        let number = name.strip_prefix(&record.time.compact())?;
        let has_own_name = number.is_empty() || number.strip_prefix('-')?.parse::<u16>().is_ok();
        (has_own_name && path.join(SNAPSHOT).metadata().ok()?.len() == record.bytes).then_some((path, record))
    };
    Ok(entries.flatten().filter_map(backup).collect())
}

/// The CAs and the service-account keys, by their paths in a PKI directory.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct SigningFiles(BTreeMap<String, String>);

impl SigningFiles {
    /// An external CA has no key here, and an external etcd no CA, so only the cluster's own CA must exist.
    pub(crate) fn read(cert_dir: &Path) -> Result<Self> {
        let mut found = BTreeMap::new();
        for name in SIGNING_FILES {
            match files::read(&cert_dir.join(name), MIB / 8) {
                Ok(bytes) => drop(found.insert(name.into(), String::from_utf8_lossy(&bytes).into())),
                Err(cause) if cause.kind() == io::ErrorKind::NotFound && name != "ca.crt" => {}
                Err(cause) => return Err(Error::io("read", &cert_dir.join(name), cause)),
            }
        }
        Ok(Self(found))
    }

    /// A node's answer must not choose where files are written.
    pub(super) fn only_known(mut self) -> Self {
        self.0.retain(|name, _| SIGNING_FILES.contains(&name.as_str()));
        self
    }

    pub(crate) fn missing(&self) -> Vec<&'static str> {
        SIGNING_FILES.into_iter().filter(|name| !self.0.contains_key(*name)).collect()
    }

    pub(crate) fn checksums(&self) -> BTreeMap<String, String> {
        self.0.iter().map(|(name, text)| (name.clone(), sha256_hex(text.as_bytes()))).collect()
    }
}
