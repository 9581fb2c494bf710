//! `certs rollback`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::follow_up::RenewFollowUp;
use super::report::RenewReport;
use super::target::{PkiLocation, PkiTarget};
use super::update::{PkiUpdate, UpdatePlan};
use crate::backends::pki::backup::{Backup, Cause};
use crate::backends::pki::install;
use crate::backends::pki::journal::Journal;
use crate::backends::pki::rotation::RotationRecord;
use crate::certs::disk::{Depth, File, FileChange};
use crate::certs::layout::Folders;
use crate::certs::sync;
use crate::certs::tree::Change;
use crate::ops::Cluster;
use crate::support::text::list;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct RollbackOptions {
    pub(crate) location: PkiLocation,
    /// By default the newest that a renewal or an import made, so that each rollback goes further back.
    pub(crate) backup: Option<u32>,
    pub(crate) follow_up: RenewFollowUp,
    pub(crate) dry_run: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "RollbackDocument", into = "RollbackDocument")]
pub(crate) struct RollbackReport {
    pub(crate) from: Option<u32>,
    pub(crate) change: RenewReport,
}

/// A rollback as JSON has it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RollbackDocument {
    #[serde(serialize_with = "super::lossy")]
    cert_dir: PathBuf,
    dry_run: bool,
    /// Null for a node that had nothing to restore.
    from: Option<u32>,
    restored: Vec<String>,
    restart: Vec<String>,
    restarted: Vec<String>,
    synced: Vec<String>,
    #[serde(default)]
    stale_kubeconfigs: Vec<String>,
    #[serde(default)]
    would_restart: Vec<String>,
    #[serde(default)]
    would_sync: Vec<String>,
    #[serde(default)]
    would_run_hook: bool,
    backup: Option<u32>,
    #[serde(skip_serializing)]
    error: Option<Error>,
}

impl From<RollbackReport> for RollbackDocument {
    fn from(RollbackReport { from, change }: RollbackReport) -> Self {
        Self {
            from,
            restored: change.renewed,
            restart: change.needs_restart,
            cert_dir: change.cert_dir,
            dry_run: change.dry_run,
            restarted: change.restarted,
            synced: change.synced,
            stale_kubeconfigs: change.stale_kubeconfigs,
            would_restart: change.would_restart,
            would_sync: change.would_sync,
            would_run_hook: change.would_run_hook,
            backup: change.backup,
            error: change.error,
        }
    }
}

impl From<RollbackDocument> for RollbackReport {
    fn from(document: RollbackDocument) -> Self {
        let change = RenewReport {
            renewed: document.restored,
            needs_restart: document.restart,
            cert_dir: document.cert_dir,
            dry_run: document.dry_run,
            restarted: document.restarted,
            synced: document.synced,
            stale_kubeconfigs: document.stale_kubeconfigs,
            would_restart: document.would_restart,
            would_sync: document.would_sync,
            would_run_hook: document.would_run_hook,
            backup: document.backup,
            error: document.error,
            ..RenewReport::empty()
        };
        Self { from: document.from, change }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BackupList {
    pub(crate) backups: Vec<BackupSummary>,
}

/// All but the number and the path are absent from one that is damaged.
#[derive(Serialize, Deserialize)]
pub(crate) struct BackupSummary {
    pub(crate) id: u32,
    pub(crate) path: String,
    pub(crate) time: Option<Timestamp>,
    pub(crate) command: Option<Cause>,
    pub(crate) certificates: Vec<String>,
}

impl Cluster {
    /// Puts a backup's files back. The files that they replace are backed up too, so no key is ever lost.
    pub(crate) fn roll_back_certificates(&self, options: &RollbackOptions) -> Result<RollbackReport> {
        let target = self.pki_target(&options.location)?;
        self.roll_back(&target, options).map_err(|error| target.flags.add_to_hint(error))
    }

    fn roll_back(&self, target: &PkiTarget, options: &RollbackOptions) -> Result<RollbackReport> {
        let update = PkiUpdate::begin(self, target, Cause::Rollback, &options.follow_up)?;
        let tree = target.observe(Depth::Full)?;
        let plan = Restoration::find(&tree.folders, options.backup, self.clock.now());
        if options.dry_run {
            let Restoration { from, changes, .. } = plan?;
            return Ok(RollbackReport { from: Some(from), change: update.dry_run_report(&update_plan(changes))? });
        }

        let mut pki = update.lock(plan)?;
        update.clean_up_killed_run(&target.observe(Depth::Full)?, &[])?;
        let Restoration { from, backup, changes } =
            Restoration::find(&target.folders, options.backup, self.clock.now())?;
        install::clean_up(changes.iter().flat_map(|change| &change.files).map(|file| file.path.as_path()))?;
        backup.iter().for_each(|backup| tracing::info!("restoring backup {from} from {}", backup.path.display()));
        let mut report = update.install(&mut pki, &update_plan(changes))?;
        update.follow_up(&mut pki, &mut report);
        // Running an unfinished rollback again must finish it, and not go one further back. So it keeps its backup,
        // and the journal stands in for that from just before it is deleted.
        if let Some(backup) = backup.filter(|_| report.error.is_none()) {
            let noted = Journal::of_restored(from, self.clock.now()).save(&pki.workspace);
            update.warn_if_not_deleted(noted.and_then(|()| backup.delete(&pki.workspace)));
        }
        Ok(RollbackReport { from: Some(from), change: update.finish(&pki, report)? })
    }

    pub(crate) fn certificate_backups(&self, location: &PkiLocation) -> Result<BackupList> {
        let tree = self.pki_target(location)?.observe(Depth::Public)?;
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

/// The backup to restore, and the changes that put its files back.
struct Restoration {
    from: u32,
    /// `None` when a killed rollback had restored and deleted it.
    backup: Option<Backup>,
    changes: Vec<Change>,
}

impl Restoration {
    fn find(folders: &Folders, id: Option<u32>, now: Timestamp) -> Result<Self> {
        let restored = Journal::read(folders).and_then(|journal| journal.restored_backup(now));
        if let Some(from) = restored.filter(|restored| id.is_none_or(|id| id == *restored))
            && Backup::list(folders)?.iter().all(|backup| backup.id != from)
        {
            return Ok(Self { from, backup: None, changes: Vec::new() });
        }
        let backup = choose(folders, id)?;
        if id.is_none() && RotationRecord::outdates(folders, &backup)? {
            return Err(Error::refused(format!("backup {} is from before a step of a CA rotation, so the cluster may refuse its certificates", backup.id))
                .with_hint(format!("a rotation is undone by its `abort`; to restore this all the same, run `daytwo certs rollback --backup {}`", backup.id)));
        }
        Ok(Self { from: backup.id, changes: backup.changes(folders)?, backup: Some(backup) })
    }
}

fn update_plan(mut changes: Vec<Change>) -> UpdatePlan {
    changes.retain(|change| change.files.iter().any(FileChange::alters));
    let end = |change: &Change| {
        let mut restored = change.files.iter().filter_map(|file| sync::certificate_in(&file.new.as_ref()?.bytes));
        // A CA's own file is its last, after the kubeconfigs that trust it.
        if change.of.leaf().is_some() { restored.next() } else { restored.next_back() }
            .map(|certificate| certificate.not_after)
    };
    let user = |file: &Option<File>| sync::certificate_in(&file.as_ref()?.bytes).filter(|it| it.issuer != it.subject);
    let of_cas = changes.iter().filter(|change| change.of.leaf().is_none()).flat_map(|change| &change.files);
    let renewed_since = list(of_cas.filter(|file| user(&file.old) != user(&file.new)).map(|file| file.path.display()));
    let warning =
        (!renewed_since.is_empty()).then(|| format!("this also restores the older credentials in {renewed_since}"));
    UpdatePlan {
        warnings: Vec::from_iter(warning),
        leaves: changes.iter().map(|change| (change.of, end(change))).collect(),
        changes,
        ..UpdatePlan::default()
    }
}

pub(super) fn choose(folders: &Folders, id: Option<u32>) -> Result<Backup> {
    for backup in Backup::list(folders)? {
        if id.map_or_else(|| backup.index().map(|index| index.command != Cause::Rollback), |id| Ok(id == backup.id))? {
            return Ok(backup);
        }
    }
    let wanted = id.map_or("of a renewal or an import".into(), |id| id.to_string());
    Err(Error::not_found(format!("there is no backup {wanted} in {}", folders.kubeconfigs.display()))
        .with_hint("list the backups with `daytwo certs rollback --list`"))
}
