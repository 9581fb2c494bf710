//! The steps that renew, import, rollback and extend share, except for the follow-up: lock, back up, install and record.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::follow_up::{FollowUp, RenewFollowUp};
use super::kubeconfigs::{OtherKubeconfig, OtherKubeconfigs};
use super::owed::Owed;
use super::pods::LockedPki;
use super::report::RenewReport;
use super::target::PkiTarget;
use crate::backends::pki::backup::{Backup, Cause};
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::journal::Journal;
use crate::backends::pki::workspace::Workspace;
use crate::backends::pki::{fresh, install};
use crate::certs::disk::{Depth, Disk};
use crate::certs::layout::{Ca, CertName, Leaf};
use crate::certs::pending::PendingActions;
use crate::certs::renewal::SkippedCertificate;
use crate::certs::run::BackupOrigin;
use crate::certs::tree::{Change, Tree};
use crate::ops::Cluster;
use crate::ops::{BlockedBy, Operation};
use crate::support::obstacle::Obstacle;
use crate::support::text::{count, list, shell_word};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// What a command will change, and what it will not.
#[derive(Default)]
pub(super) struct UpdatePlan {
    /// The certificates that change, and their new expiry dates where those are known.
    pub(super) leaves: BTreeMap<CertName, Option<Timestamp>>,
    /// A renewal has none until it has made its keys.
    pub(super) changes: Vec<Change>,
    /// The CAs that did not issue the leaves which are replaced.
    pub(super) new_cas: BTreeSet<Ca>,
    /// What the command counts as due, if it says.
    pub(super) due_within: Option<Duration>,
    /// No key would be written, which a dry run cannot tell from the changes that it lacks.
    pub(super) keeps_keys: bool,
    pub(super) skipped: Vec<SkippedCertificate>,
    pub(super) warnings: Vec<String>,
    pub(super) incomplete: Option<Error>,
}

/// One run that replaces certificates.
pub(super) struct PkiUpdate<'a> {
    op: Operation<'a>,
    target: &'a PkiTarget,
    cause: Cause,
    follow_up: &'a RenewFollowUp,
    to_sync: Vec<OtherKubeconfig>,
}

impl<'a> PkiUpdate<'a> {
    pub(super) fn begin(
        cluster: &'a Cluster,
        target: &'a PkiTarget,
        cause: Cause,
        follow_up: &'a RenewFollowUp,
    ) -> Result<Self> {
        let command = match cause {
            Cause::Renew => "certs renew",
            Cause::Import => "certs import",
            Cause::Rollback => "certs rollback",
            Cause::Extend => "certs ca extend",
        };
        let op = cluster.begin(command, BlockedBy::Nothing, follow_up.timeout);
        let to_sync = follow_up.read_kubeconfigs()?;
        cluster.refuse_linked_copy(target)?;
        Ok(Self { op, target, cause, follow_up, to_sync })
    }

    pub(super) fn dry_run_report(&self, plan: &UpdatePlan) -> Result<RenewReport> {
        Workspace::check_access(&self.target.folders)?;
        let (mut report, mut pending) = (RenewReport { dry_run: true, ..self.report(plan) }, self.read_pending());
        let mut obstacles = self.obstacles(plan)?;
        // A tree is often mounted read-only for the very purpose of a dry run.
        if matches!(Obstacle::to_writing_in(&self.target.folders.kubeconfigs), Some(Obstacle::ReadOnlyMount(_))) {
            obstacles.clear();
        }
        report.skip(obstacles);
        let owed = self.owed(plan);
        owed.add_due_loopback(&mut pending, plan.due_within, self.follow_up.restart);
        owed.list_in(&mut report, &pending);
        self.following().foresee(&pending, &plan.changes, &mut report);
        Ok(self.with_full_hint(report))
    }

    /// A run whose `first_plan` was refused leaves nothing behind, not even the lock's folder. Where that folder
    /// exists, the plan may have seen another run's work half done, so only the one made under the lock counts.
    pub(super) fn lock<T>(&self, first_plan: Result<T>) -> Result<LockedPki> {
        if !Workspace::exists(&self.target.folders) {
            first_plan?;
        }
        let workspace = Workspace::lock(&self.target.folders)?;
        Ok(LockedPki { workspace, pending: self.read_pending() })
    }

    /// Turns the links that a killed install left back into files. Files outside the tree are touched only if one
    /// of the `named` leaves refers to them.
    pub(super) fn clean_up_killed_run(&self, tree: &Tree, named: &[Leaf]) -> Result<()> {
        let folders = &self.target.folders;
        if let Err(error) = fresh::clean_up(&folders.certificates) {
            self.op.warn(&format!("what a killed `certs init` left was not removed: {error}"));
        }
        let real_folders = folders.resolved(&LocalDisk);
        let mut paths = Vec::new();
        for leaf in Leaf::ALL {
            paths.extend(leaf.location(folders).files());
            let references = tree.credential(leaf).into_iter().flat_map(|credential| credential.references());
            // A file elsewhere may be one of our links, and lead back into the tree.
            let ours = references.filter(|path| named.contains(&leaf) || LocalDisk.leads_into(path, &real_folders));
            paths.extend(ours.map(Path::to_owned));
        }
        paths.extend(Ca::ALL.map(|ca| ca.files(folders).certificate));
        install::clean_up(paths.iter().map(PathBuf::as_path))
    }

    /// Backs up and replaces the files as one step, which Ctrl-C does not cut short.
    ///
    /// An error means that no certificate changed. A file that cannot be replaced goes in the report.
    pub(super) fn install(&self, pki: &mut LockedPki, plan: &UpdatePlan) -> Result<RenewReport> {
        let mut report = self.report(plan);
        report.skip(self.obstacles(plan)?);
        let is_writable = |change: &&Change| report.renewed.iter().any(|name| name == change.of.name());
        let writable: Vec<_> = plan.changes.iter().filter(is_writable).collect();
        if !writable.is_empty() {
            let what = format!("installing {}", count(writable.len(), "certificate"));
            self.op.step(&what, || self.replace_files(pki, plan, &writable, &mut report))?;
        }
        let owed = self.owed(plan);
        if owed.add_due_loopback(&mut pki.pending, plan.due_within, self.follow_up.restart) {
            pki.save_pending().unwrap_or_else(|error| report.add_error(error));
        }
        owed.list_in(&mut report, &pki.pending);
        Ok(report)
    }

    pub(super) fn follow_up(&self, pki: &mut LockedPki, report: &mut RenewReport) {
        self.following().run(pki, report);
    }

    /// Prunes the backups, and adds the run to the history. One that is incomplete stays in the journal, and deletes
    /// no backup: it may be tried many times, and the old ones are the way out.
    pub(super) fn finish(self, pki: &LockedPki, report: RenewReport) -> Result<RenewReport> {
        let (cluster, workspace, is_complete) = (self.op.cluster, &pki.workspace, report.error.is_none());
        self.warn_if_not_deleted(Backup::delete_partial(workspace));
        if is_complete {
            self.warn_if_not_deleted(Backup::prune(workspace));
        }
        let (summary, report) = (self.summary(&report), self.with_full_hint(report));
        // A daily run that can do nothing must not crowd out the history.
        let error = report.error.clone().filter(|_| !summary.is_empty());
        self.op.finish(summary, error.map_or(Ok(()), Err))?;
        // Last of all, so that a run which is killed before it reports is still the same run to the next.
        if is_complete
            && Journal::read(&workspace.folders).is_some_and(|journal| journal.command == self.cause)
            && let Err(error) = Journal::remove(workspace)
        {
            cluster.operator.warn(&format!("the next run will take this one for unfinished: {error}"));
        }
        Ok(report)
    }

    pub(super) fn warn_if_not_deleted(&self, deletion: Result<()>) {
        if let Err(error) = deletion {
            self.op.warn(&format!("an old backup was not deleted: {error}"));
        }
    }

    fn following(&self) -> FollowUp<'_> {
        let is_remote = self.follow_up.is_one_of_many;
        let kubeconfigs = OtherKubeconfigs { op: &self.op, target: self.target, to_sync: &self.to_sync, is_remote };
        FollowUp { op: &self.op, kubeconfigs, options: self.follow_up }
    }

    /// The leaves whose files can be seen not to be replaceable, each with the cause.
    fn obstacles(&self, plan: &UpdatePlan) -> Result<Vec<(CertName, Error)>> {
        if plan.changes.is_empty() && !plan.leaves.is_empty() {
            let tree = self.target.observe(Depth::Full)?;
            let obstacle = |&name: &CertName| {
                let [certificate, key] = tree.credential(name.leaf()?).ok()?.paths();
                let paths = (!plan.keeps_keys).then_some(key).into_iter().chain([certificate]);
                Some((name, install::obstacle(paths)?.into()))
            };
            return Ok(plan.leaves.keys().filter_map(obstacle).collect());
        }
        let obstacle = |change| Some((change, install::obstacle(install::altered_paths(change))?.into()));
        Ok(self.by_leaf(plan, plan.changes.iter().filter_map(obstacle).collect()))
    }

    /// A leaf with no change of its own lives in another's files, and fails with it.
    fn by_leaf(&self, plan: &UpdatePlan, failures: Vec<(&Change, Error)>) -> Vec<(CertName, Error)> {
        let tree = (!failures.is_empty()).then(|| self.target.observe(Depth::Full).ok()).flatten();
        let failure_of = |&name: &CertName| {
            let has_change = plan.changes.iter().any(|change| change.of == name);
            let credential = tree.as_ref().filter(|_| !has_change).and_then(|tree| tree.credential(name.leaf()?).ok());
            let shared = credential.map(|credential| LocalDisk.resolve(credential.paths()[0]));
            let holds_it = |change: &Change| {
                change.of == name || change.files.iter().any(|file| Some(LocalDisk.resolve(&file.path)) == shared)
            };
            failures.iter().find(|(change, _)| holds_it(change)).map(|(_, error)| (name, error.clone()))
        };
        plan.leaves.keys().filter_map(failure_of).collect()
    }

    fn replace_files(
        &self,
        pki: &mut LockedPki,
        plan: &UpdatePlan,
        writable: &[&Change],
        report: &mut RenewReport,
    ) -> Result<()> {
        let LockedPki { workspace, pending } = pki;
        let (now, pending_before) = (self.op.cluster.clock.now(), pending.clone());
        self.owed(plan).add_to(pending, report);
        let has_changed = |name: CertName| writable.iter().any(|change| change.of == name);
        let has_new_ca = has_changed(Ca::Kubernetes.into());
        let runs_kubelet = LocalDisk.exists(&workspace.folders.kubeconfigs.join(Leaf::Kubelet.name()));
        pending.kubelet |=
            (has_new_ca && runs_kubelet) || (self.follow_up.is_one_of_many && has_changed(Leaf::Kubelet.into()));
        pending.cluster_info |= has_new_ca && self.target.observe(Depth::Public)?.is_served(&LocalDisk);
        let earlier = self.go_on_with_unfinished_run(workspace, &plan.changes, now)?;
        let is_first_try = earlier.is_none();
        let backup = match earlier {
            Some(backup) => workspace.save_pending(pending).map(|()| backup),
            None => Backup::save(
                workspace,
                &plan.changes,
                pending,
                self.cause,
                BackupOrigin { time: now, run: self.follow_up.run.clone() },
            ),
        };
        let backup = backup.inspect_err(|_| drop(workspace.save_pending(&pending_before)))?;
        report.backup = Some(backup.id);
        let install::Failures { not_installed, unfinished } = install::install(writable);
        if let Some((_, error)) = not_installed.first().filter(|_| not_installed.len() == writable.len()) {
            // Neither does harm if it stays, and the first error is the one to tell.
            let _ = (is_first_try.then(|| backup.delete(workspace)), workspace.save_pending(&pending_before));
            return Err(error.clone().about("no certificate was changed"));
        }
        let unfinished = unfinished.filter(|error| not_installed.iter().all(|(_, told)| told != error));
        report.skip(self.by_leaf(plan, not_installed));
        if let Some(error) = unfinished {
            report.add_error(error.about("the run did not finish, but every certificate matches its key"));
        }
        Ok(())
    }

    /// The backup of the killed or failed run that this one tries again, so that one rollback undoes both.
    fn go_on_with_unfinished_run(
        &self,
        workspace: &Workspace,
        changes: &[Change],
        now: Timestamp,
    ) -> Result<Option<Backup>> {
        let journal = Journal::read(&workspace.folders).filter(|it| it.is_continued_by(self.cause, changes, now));
        let Some(journal) = journal else { return Ok(None) };
        let Some(backup) = Backup::of_unfinished_run(&workspace.folders, &journal) else { return Ok(None) };
        tracing::info!("going on with the run of {}, whose backup {} has the old files", journal.time, backup.id);
        journal.with_try(changes).save(workspace).map(|()| Some(backup))
    }

    fn owed<'b>(&'b self, plan: &'b UpdatePlan) -> Owed<'b> {
        Owed { op: &self.op, folders: &self.target.folders, new_cas: &plan.new_cas }
    }

    /// A damaged file must not let certificates expire.
    fn read_pending(&self) -> PendingActions {
        Workspace::pending(&self.target.folders).unwrap_or_else(|error| {
            self.op.warn(&format!("cannot tell which restarts earlier runs left pending: {error}"));
            PendingActions::default()
        })
    }

    /// Gives the plan's warnings, and its report as if all of it were installed.
    fn report(&self, plan: &UpdatePlan) -> RenewReport {
        plan.warnings.iter().for_each(|warning| self.op.warn(warning));
        for file in plan.changes.iter().flat_map(|change| &change.files).filter(|file| file.exposes_key()) {
            let path = shell_word(&file.path.to_string_lossy());
            self.op.warn(&format!("every user may read the key in {path}; run `chmod o-r {path}`"));
        }
        let dates = plan.leaves.iter().filter_map(|(leaf, expiry)| Some((leaf.to_string(), (*expiry)?)));
        RenewReport {
            flags: self.target.flags.clone(),
            cert_dir: self.target.folders.certificates.clone(),
            renewed: plan.leaves.keys().map(CertName::to_string).collect(),
            expiration_dates: dates.collect(),
            skipped: plan.skipped.clone(),
            error: plan.incomplete.clone(),
            ..RenewReport::empty()
        }
    }

    fn with_full_hint(&self, report: RenewReport) -> RenewReport {
        RenewReport { error: report.error.map(|error| self.target.flags.add_to_hint(error)), ..report }
    }

    fn summary(&self, report: &RenewReport) -> String {
        let verb = match self.cause {
            Cause::Renew => "renewed",
            Cause::Import => "imported",
            Cause::Rollback => "restored",
            Cause::Extend => "extended",
        };
        let done = [(verb, &report.renewed), ("restarted", &report.restarted)].into_iter();
        let done: Vec<_> = done
            .filter(|(_, names)| !names.is_empty())
            .map(|(verb, names)| format!("{verb} {}", list(names)))
            .collect();
        if done.is_empty() { String::new() } else { format!("{} in {}", done.join("; "), report.cert_dir.display()) }
    }
}
