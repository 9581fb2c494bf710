//! A node's record of a rotation. On a control-plane node it holds the private keys, old and new.

use serde::{Deserialize, Serialize};

use super::backup::Backup;
use super::batch::{Batch, failed};
use super::disk::LocalDisk;
use super::workspace::{self, Workspace};
use crate::certs::ca::rotation::{Keys, Rotation, Side};
use crate::certs::layout::Folders;
use crate::certs::tree::Tree;
use crate::support::files::{self, MIB};
use crate::{Error, Result};

const FORMAT_VERSION: u32 = 1;
const UNDER_WAY: &str = "rotation.json";
const ENDED: &str = "last-rotation.json";

/// Later releases must read it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RotationRecord {
    format_version: u32,
    pub(crate) rotation: Rotation,
    pub(crate) keys: Keys,
    /// The side whose tokens the kubelet was last restarted to fetch.
    pub(crate) tokens: Option<Side>,
    /// The newest backup when the rotation last wrote here. That one and all before it are from another stage.
    last_backup: u32,
}

impl RotationRecord {
    /// It will take the place of the last one's, so it outdates the same backups.
    pub(crate) fn new(rotation: Rotation, folders: &Folders) -> Self {
        let last_backup = Self::read_file(folders, ENDED).ok().flatten().map_or(0, |last| last.last_backup);
        Self { format_version: FORMAT_VERSION, rotation, keys: Keys::default(), tokens: None, last_backup }
    }

    /// Of the one that is under way. A user who may not look sees none.
    pub(crate) fn read(folders: &Folders) -> Result<Option<Self>> {
        Self::read_file(folders, UNDER_WAY)
    }

    /// The same, unless it is left over from before the node was reset.
    pub(crate) fn under_way(tree: &Tree) -> Result<Option<Rotation>> {
        let rotation = Self::read(&tree.folders)?.map(|record| record.rotation);
        Ok(rotation.filter(|rotation| !rotation.is_left_over_in(tree, &LocalDisk)))
    }

    /// Whether a rotation has changed this tree since that backup was made.
    pub(crate) fn outdates(folders: &Folders, backup: &Backup) -> Result<bool> {
        let records = [Self::read(folders)?, Self::read_file(folders, ENDED)?];
        Ok(records.iter().flatten().any(|record| backup.id <= record.last_backup))
    }

    /// Comes before each of the rotation's writes.
    pub(crate) fn outdate_backups(&mut self, folders: &Folders) -> Result<()> {
        self.last_backup = Backup::list(folders)?.first().map_or(0, |newest| newest.id);
        Ok(())
    }

    pub(crate) fn save(&self, workspace: &Workspace) -> Result<()> {
        workspace.save(UNDER_WAY, self)
    }

    /// Keeps it under another name, so that no key is lost.
    pub(crate) fn end(workspace: &Workspace) -> Result<()> {
        let (folder, mut batch) = (workspace::path(&workspace.folders), Batch::default());
        if Self::read(&workspace.folders)?.is_some() {
            batch.rename(&folder.join(UNDER_WAY), &folder.join(ENDED))?;
        }
        batch.sync()
    }

    fn read_file(folders: &Folders, name: &str) -> Result<Option<Self>> {
        let file = workspace::path(folders).join(name);
        if workspace::path(folders).is_symlink() || file.symlink_metadata().is_err() {
            return Ok(None);
        }
        // The parser's error could quote a key.
        let damaged = |cause: serde_json::Error| {
            Error::failed(format!("{} is damaged at line {}", file.display(), cause.line())).with_hint(
                "move it aside; if a rotation is under way, its next command takes the record from another node",
            )
        };
        let record: Self =
            serde_json::from_slice(&files::read(&file, MIB).map_err(failed("read", &file))?).map_err(damaged)?;
        if record.format_version > FORMAT_VERSION {
            return Err(
                Error::failed(format!("{} was written by a newer daytwo", file.display())).with_hint("upgrade daytwo")
            );
        }
        Ok(Some(record))
    }
}
