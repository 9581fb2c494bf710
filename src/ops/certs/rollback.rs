//! `certs rollback`.

use std::cell::Cell;

use serde::Serialize;

use super::apply::{Decision, Pass, RenewFollowUp, RenewReport, Run};
use super::site::PkiLocation;
use crate::backends::pki::backup::{Backup, Cause};
use crate::backends::pki::install;
use crate::certs::layout::Folders;
use crate::certs::tree::{Depth, FileChange};
use crate::ops::Cluster;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

pub(crate) struct RollbackOptions {
    pub(crate) location: PkiLocation,
    /// By default the newest that a renewal or an import made, so that each rollback goes further back.
    pub(crate) backup: Option<u32>,
    pub(crate) follow_up: RenewFollowUp,
    pub(crate) dry_run: bool,
}

pub(crate) struct RollbackReport {
    pub(crate) from: u32,
    pub(crate) change: RenewReport,
}

#[derive(Serialize)]
pub(crate) struct BackupList {
    pub(crate) backups: Vec<BackupSummary>,
}

/// All but the number and the path are absent from one that is damaged.
#[derive(Serialize)]
pub(crate) struct BackupSummary {
    pub(crate) id: u32,
    pub(crate) path: String,
    pub(crate) time: Option<Timestamp>,
    pub(crate) command: Option<Cause>,
    pub(crate) certificates: Vec<String>,
}

impl Cluster {
    /// Puts a backup's files back. What they displace becomes a backup in its turn, so no key is ever lost.
    pub(crate) fn roll_back_certificates(&self, options: &RollbackOptions) -> Result<RollbackReport> {
        let site = self.site(&options.location)?;
        let (follow_up, dry_run, from) = (&options.follow_up, options.dry_run, Cell::new(0));
        let run = Run { cluster: self, site: &site, cause: Cause::Rollback, follow_up, dry_run, is_named: &|_| false };
        let change = run.apply(|_, pass| {
            let backup = choose(&site.folders, options.backup)?;
            from.set(backup.id);
            let mut changes = backup.changes(&site.folders)?;
            if pass == Pass::Real {
                install::tidy(changes.iter().flat_map(|change| &change.files).map(|file| file.path.as_path()))?;
            }
            changes.retain(|change| change.files.iter().any(FileChange::alters));
            let leaves = changes.iter().map(|change| (change.leaf, None)).collect();
            Ok(Decision { leaves, changes, spent: Some(backup), ..Decision::default() })
        })?;
        Ok(RollbackReport { from: from.get(), change })
    }

    pub(crate) fn certificate_backups(&self, location: &PkiLocation) -> Result<BackupList> {
        let tree = self.site(location)?.observe(Depth::Public)?;
        let summarize = |backup: Backup| {
            let index = backup.index().inspect_err(|error| self.operator.warn(error.message())).ok();
            BackupSummary {
                id: backup.id,
                path: backup.path.display().to_string(),
                time: index.as_ref().map(|index| index.time),
                command: index.as_ref().map(|index| index.command),
                certificates: index.into_iter().flat_map(|index| index.certificates).map(|leaf| leaf.name).collect(),
            }
        };
        Ok(BackupList { backups: Backup::list(&tree.folders)?.into_iter().map(summarize).collect() })
    }
}

fn choose(folders: &Folders, id: Option<u32>) -> Result<Backup> {
    for backup in Backup::list(folders)? {
        if id.map_or_else(|| backup.index().map(|index| index.command != Cause::Rollback), |id| Ok(id == backup.id))? {
            return Ok(backup);
        }
    }
    let wanted = id.map_or("of a renewal or an import".into(), |id| id.to_string());
    Err(Error::not_found(format!("there is no backup {wanted} in {}", folders.kubeconfigs.display()))
        .with_hint("see `daytwo certs rollback --list`"))
}
