//! Reads a backup or a plain snapshot from end to end.

use std::io;
use std::path::{Path, PathBuf};

use super::backups::{self, PKI, RECORD, SNAPSHOT};
use super::database;
use crate::certs::certificate::sha256_hex;
use crate::etcd::backup::BackupRecord;
use crate::etcd::restore::GivenBackup;
use crate::etcd::snapshot::Snapshot;
use crate::support::files::{self, MIB};
use crate::support::operator::Operator;
use crate::support::text::shell_word;
use crate::support::transfer::Transfer;
use crate::{Error, ErrorKind, Result};

/// The inner error is the damage, in words. The outer one says that it could not be looked at.
type Verdict<T> = Result<Result<T, String>>;

/// The snapshot of a backup's folder, or `path` itself.
pub(crate) fn snapshot_in(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(SNAPSHOT) } else { path.into() }
}

pub(crate) fn verify(path: &Path, operator: &dyn Operator) -> Verdict<GivenBackup> {
    if !path.is_dir() {
        path.metadata().map_err(|cause| unreadable(path, cause))?;
        return Ok(read_snapshot(path, operator)?.map(|snapshot| GivenBackup { snapshot, record: None }));
    }
    if [SNAPSHOT, RECORD].iter().all(|name| matches!(path.join(name).try_exists(), Ok(false))) {
        return Err(not_a_backup(path));
    }
    let snapshot = match read_snapshot(&path.join(SNAPSHOT), operator)? {
        Ok(snapshot) => snapshot,
        Err(damage) => return Ok(Err(format!("{SNAPSHOT}: {damage}"))),
    };
    Ok(match read_record(path, &snapshot)? {
        Ok(record) => Ok(GivenBackup { snapshot, record: Some(record) }),
        Err(damage) => Err(format!("{damage}; {SNAPSHOT} by itself is a whole snapshot")),
    })
}

fn read_snapshot(path: &Path, operator: &dyn Operator) -> Verdict<Snapshot> {
    let read = || {
        let (file, length) = files::open_regular(path)?;
        database::check_is_database(&file)?;
        let transfer = Transfer::new(operator, "verified", length);
        let hasher = database::hash(&file, |bytes| transfer.advance(bytes))?;
        match hasher.damage() {
            Some(damage) => Err(io::Error::new(io::ErrorKind::InvalidData, damage)),
            None => Ok(Snapshot { file: hasher.checksum(), contents: database::read_contents(&file)? }),
        }
    };
    judge(path, read())
}

fn read_record(folder: &Path, snapshot: &Snapshot) -> Verdict<BackupRecord> {
    let read = |name: &str| judge(&folder.join(name), files::read(&folder.join(name), MIB));
    let record = match read(RECORD)?.and_then(|bytes| BackupRecord::decode(&bytes)) {
        Ok(record) if record.describes(snapshot) => record,
        Ok(_) => return Ok(Err(format!("{RECORD}: it describes another snapshot"))),
        Err(damage) => return Ok(Err(format!("{RECORD}: {damage}"))),
    };
    for (name, sha256) in &record.pki {
        match read(&format!("{PKI}/{name}"))? {
            Ok(bytes) if sha256_hex(&bytes) == *sha256 => {}
            Ok(_) => return Ok(Err(format!("{PKI}/{name}: it does not match its hash in {RECORD}"))),
            Err(damage) => return Ok(Err(format!("{PKI}/{name}: {damage}"))),
        }
    }
    Ok(Ok(record))
}

fn judge<T>(path: &Path, read: io::Result<T>) -> Verdict<T> {
    use io::ErrorKind::{FileTooLarge, InvalidData, NotFound, UnexpectedEof};
    match read {
        Ok(value) => Ok(Ok(value)),
        Err(cause) if cause.kind() == NotFound => Ok(Err("it is missing".into())),
        Err(cause) if [InvalidData, UnexpectedEof, FileTooLarge].contains(&cause.kind()) => Ok(Err(cause.to_string())),
        Err(cause) => Err(unreadable(path, cause)),
    }
}

fn unreadable(path: &Path, cause: io::Error) -> Error {
    let kind = if cause.kind() == io::ErrorKind::NotFound { ErrorKind::NotFound } else { ErrorKind::Failed };
    Error::io("read", path, cause).with_kind(kind)
}

fn not_a_backup(path: &Path) -> Error {
    let newest = backups::list(path).unwrap_or_default().into_iter().max_by_key(|(_, record)| record.time);
    Error::not_found(format!("{} is no backup: it has no {SNAPSHOT}", path.display())).with_hint(match newest {
        Some((newest, _)) => {
            format!("name one of those in it; the newest is {}", shell_word(&newest.to_string_lossy()))
        }
        None if path.join("snap/db").exists() => {
            "it is a member's data; \"Undoing a restore\" in docs/etcd.md makes a snapshot of it".into()
        }
        None => "name a backup's own folder, or a snapshot's file".into(),
    })
}
