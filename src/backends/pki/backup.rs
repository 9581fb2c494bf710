//! Copies of the files that a run replaced. Later releases must open what this one writes.

use std::fs;
use std::io;
use std::ops::RangeFrom;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::batch::{Batch, failed};
use super::disk::{self, LocalDisk};
pub(crate) use super::journal::Cause;
use super::journal::{self, Journal};
use super::workspace::{self, Workspace};
use crate::certs::certificate::sha256_hex;
use crate::certs::disk::{Disk, Fault, File, FileChange, MAX_FILE_SIZE};
use crate::certs::layout::{Folders, Leaf};
use crate::certs::pending::PendingActions;
use crate::certs::run::BackupOrigin;
use crate::certs::tree::Change;
use crate::support::attributes::ExtendedAttributes;
use crate::support::files::{self, Access, MIB};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

const KEPT: usize = 5;
const FORMAT_VERSION: u32 = 1;
const INDEX: &str = "backup.json";
/// A backup has its number only once it is whole, and loses it before it is deleted.
const UNFINISHED: &str = ".unfinished";

pub(crate) struct Backup {
    /// Counts up, so the order holds even when the clock does not.
    pub(crate) id: u32,
    pub(crate) path: PathBuf,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Index {
    format_version: u32,
    pub(crate) time: Timestamp,
    pub(crate) command: Cause,
    /// The `--nodes` run that it belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) run: Option<String>,
    /// Where the tree was, which tells a copy of it from the original.
    tree: String,
    pub(crate) certificates: Vec<SavedLeaf>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedLeaf {
    pub(crate) name: String,
    files: Vec<SavedFile>,
}

#[derive(Serialize, Deserialize)]
struct SavedFile {
    base: Base,
    path: PathBuf,
    /// `None` for a file that did not exist.
    copy: Option<SavedCopy>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Base {
    CertDir,
    KubeconfigDir,
    Outside,
}

#[derive(Serialize, Deserialize)]
struct SavedCopy {
    file: String,
    mode: u32,
    sha256: String,
}

impl Backup {
    /// Newest first.
    pub(crate) fn list(folders: &Folders) -> Result<Vec<Self>> {
        let backups_folder = backups_folder(folders);
        workspace::refuse_link(&workspace::path(folders))?;
        workspace::refuse_link(&backups_folder)?;
        let entries = match fs::read_dir(&backups_folder) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => {
                entries.and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(failed("read", &backups_folder))?
            }
        };
        let numbered = |entry: fs::DirEntry| {
            let id = entry.file_name().to_str()?.parse().ok()?;
            entry.file_type().ok()?.is_dir().then(|| Self { id, path: entry.path() })
        };
        let mut backups: Vec<_> = entries.into_iter().filter_map(numbered).collect();
        backups.sort_by_key(|backup| std::cmp::Reverse(backup.id));
        Ok(backups)
    }

    /// The one that the run in `journal` made, if it is whole and no other has been made since.
    pub(crate) fn of_unfinished_run(folders: &Folders, journal: &Journal) -> Option<Self> {
        let newest = Self::list(folders).ok()?.into_iter().next()?;
        let index = newest.index().ok()?;
        ((index.command, index.time) == (journal.command, journal.time) && newest.changes(folders).is_ok())
            .then_some(newest)
    }

    /// Also saves the `pending` actions and the journal. All must be on disk before a file changes, so they share
    /// their syncs.
    pub(crate) fn save(
        workspace: &Workspace,
        changes: &[Change],
        pending: &PendingActions,
        command: Cause,
        BackupOrigin { time, run }: BackupOrigin,
    ) -> Result<Self> {
        let (folders, backups_folder) = (&workspace.folders, backups_folder(&workspace.folders));
        workspace::ensure_private_folder(&backups_folder)?;
        let id = Self::list(folders)?.first().map_or(1, |newest| newest.id.saturating_add(1));
        let (unfinished, path) = (backups_folder.join(UNFINISHED), backups_folder.join(format!("{id:06}")));
        let write = || {
            let (mut batch, mut numbers) = (Batch::default(), 1..);
            disk::remove(&unfinished).map_err(failed("remove", &unfinished))?;
            batch.create_work_folder(&unfinished, 0o700)?;
            let certificates =
                changes.iter().map(|change| copy_leaf(&mut batch, &unfinished, folders, change, &mut numbers));
            let certificates = certificates.collect::<Result<_>>()?;
            let index =
                Index { format_version: FORMAT_VERSION, time, command, run, tree: place_of(folders), certificates };
            let json = serde_json::to_vec_pretty(&index)
                .map_err(|cause| Error::failed(format!("cannot back up: {cause}")).caused_by(cause))?;
            batch.create_private(&unfinished.join(INDEX), &json, files::folder_owner(&unfinished))?;
            let drafts = [
                workspace.draft(&mut batch, workspace::PENDING, pending)?,
                workspace.draft(&mut batch, journal::FILE, &Journal::new(command, time, changes))?,
            ];
            batch.sync()?;
            drafts.iter().try_for_each(|(draft, file)| batch.rename(draft, file))?;
            // Only a link or a file can be here: a folder would have been counted.
            disk::remove(&path).map_err(failed("remove", &path))?;
            batch.rename(&unfinished, &path)?;
            batch.sync()
        };
        write().inspect_err(|_| [&unfinished, &path].into_iter().for_each(|made| drop(disk::remove(made))))?;
        tracing::info!("saved the old files as backup {id} in {}", path.display());
        Ok(Self { id, path })
    }

    /// Deletes all but the newest five.
    pub(crate) fn prune(workspace: &Workspace) -> Result<()> {
        Self::list(&workspace.folders)?.into_iter().skip(KEPT).try_for_each(|backup| backup.delete(workspace))
    }

    /// Deletes one that a killed run was making or deleting.
    pub(crate) fn delete_partial(workspace: &Workspace) -> Result<()> {
        workspace::refuse_link(&backups_folder(&workspace.folders))?;
        let unfinished = backups_folder(&workspace.folders).join(UNFINISHED);
        disk::remove(&unfinished).map_err(failed("remove", &unfinished))
    }

    pub(crate) fn delete(&self, workspace: &Workspace) -> Result<()> {
        tracing::info!("deleting backup {} in {}", self.id, self.path.display());
        let unfinished = backups_folder(&workspace.folders).join(UNFINISHED);
        disk::remove(&unfinished)
            .and_then(|()| fs::rename(&self.path, &unfinished))
            .and_then(|()| disk::remove(&unfinished))
            .map_err(failed("remove", &self.path))
    }

    pub(crate) fn index(&self) -> Result<Index> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Versioned {
            format_version: u32,
        }

        let bytes = self.read(INDEX, MIB)?;
        let damaged = |cause: serde_json::Error| self.damaged(&format!("{INDEX}: {cause}")).caused_by(cause);
        if serde_json::from_slice::<Versioned>(&bytes).map_err(damaged)?.format_version > FORMAT_VERSION {
            return Err(
                Error::failed(format!("backup {} was made by a newer daytwo", self.id)).with_hint("upgrade daytwo")
            );
        }
        serde_json::from_slice(&bytes).map_err(damaged)
    }

    /// The changes that put its files back. Those that exist keep their current owner and mode.
    pub(crate) fn changes(&self, folders: &Folders) -> Result<Vec<Change>> {
        let index = self.index()?;
        let restore = |saved: &SavedFile| {
            let path = match saved.base {
                Base::CertDir => folders.certificates.join(&saved.path),
                Base::KubeconfigDir => folders.kubeconfigs.join(&saved.path),
                Base::Outside => saved.path.clone(),
            };
            let leads_out =
                saved.base == Base::Outside || saved.path.components().any(|part| part == Component::ParentDir);
            if leads_out && index.tree != place_of(folders) {
                let message = format!(
                    "backup {} was made in {}, and holds the outside file {}",
                    self.id,
                    index.tree,
                    path.display()
                );
                return Err(Error::refused(message).with_hint(
                    "a copy of a PKI never changes files outside itself; run the rollback on the original",
                ));
            }
            let old = match LocalDisk.read(&path) {
                Err(Fault::Absent(_)) => None,
                found => Some(found.map_err(|fault| fault.error())?),
            };
            let new = saved.copy.as_ref().map(|copy| self.contents(copy, old.as_ref())).transpose()?;
            Ok(FileChange { path, old, new })
        };
        let change = |saved: &SavedLeaf| {
            let of = saved.name.parse().map_err(|_| self.damaged("it names an unknown certificate"))?;
            Ok(Change { of, files: saved.files.iter().map(restore).collect::<Result<_>>()? })
        };
        index.certificates.iter().map(change).collect()
    }

    /// Each copy that can be read, with its leaf.
    pub(crate) fn copies(&self) -> Vec<(Leaf, Vec<u8>)> {
        let mut copies = Vec::new();
        for saved in self.index().into_iter().flat_map(|index| index.certificates) {
            let Ok(leaf) = Leaf::named(&saved.name) else { continue };
            let files = saved.files.iter().filter_map(|file| self.contents(file.copy.as_ref()?, None).ok());
            copies.extend(files.map(|file| (leaf, file.bytes)));
        }
        copies
    }

    fn contents(&self, copy: &SavedCopy, current: Option<&File>) -> Result<File> {
        let bytes = self.read(&copy.file, MAX_FILE_SIZE)?;
        if sha256_hex(&bytes) != copy.sha256 {
            return Err(self.damaged(&format!("{} does not match its checksum", copy.file)));
        }
        Ok(File { bytes, access: current.map_or(Access { mode: copy.mode & 0o777, owner: None }, |file| file.access) })
    }

    fn read(&self, name: &str, limit: u64) -> Result<Vec<u8>> {
        let path = self.path.join(name);
        if name.contains('/') || path.is_symlink() {
            return Err(self.damaged(&format!("{name} points outside the backup")));
        }
        files::read(&path, limit).map_err(|cause| self.damaged(&format!("{name}: {cause}")).caused_by(cause))
    }

    fn damaged(&self, cause: &str) -> Error {
        Error::failed(format!("the backup {} is damaged: {cause}", self.path.display()))
            .with_hint("choose another from `daytwo certs rollback --list`")
    }
}

fn copy_leaf(
    batch: &mut Batch,
    folder: &Path,
    folders: &Folders,
    change: &Change,
    numbers: &mut RangeFrom<u32>,
) -> Result<SavedLeaf> {
    let mut files = Vec::new();
    for (FileChange { path, old, .. }, number) in change.files.iter().zip(numbers) {
        let mut copy = None;
        if let Some(old) = old {
            let file = format!("{number:02}-{}", path.file_name().unwrap_or_default().to_string_lossy());
            // Not the folder's owner, who may have no right to this key.
            batch.create_private(&folder.join(&file), &old.bytes, old.access.owner)?;
            copy = Some(SavedCopy { file, mode: mode_without_acl(path, old.access), sha256: sha256_hex(&old.bytes) });
        }
        let bases = [(Base::CertDir, &folders.certificates), (Base::KubeconfigDir, &folders.kubeconfigs)];
        let inside = bases.into_iter().find_map(|(base, folder)| Some((base, path.strip_prefix(folder).ok()?)));
        let (base, path) = inside.unwrap_or((Base::Outside, path));
        files.push(SavedFile { base, path: path.into(), copy });
    }
    Ok(SavedLeaf { name: change.of.name().into(), files })
}

/// A file that is restored after it was lost has no ACL, and its group must not get what the ACL's mask allowed.
fn mode_without_acl(path: &Path, access: Access) -> u32 {
    match ExtendedAttributes::of(&LocalDisk.resolve(path)) {
        Ok(Some(attributes)) if attributes.has_acl() => access.mode & !0o070,
        _ => access.mode,
    }
}

fn backups_folder(folders: &Folders) -> PathBuf {
    workspace::path(folders).join("backups")
}

fn place_of(folders: &Folders) -> String {
    LocalDisk.resolve(&folders.kubeconfigs).to_string_lossy().into_owned()
}
