//! What renew, import and rollback share: lock, back up, install, and see that users get the result.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::site::{Site, TreeFlags, read_input};
use crate::backends::pki::backup::{Backup, Cause};
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::install;
use crate::backends::pki::pod::StaticPod;
use crate::backends::pki::workspace::Workspace;
use crate::certs::kubeconfig::Kubeconfig;
use crate::certs::layout::Leaf;
use crate::certs::owed::{Owed, Sighting};
use crate::certs::renewal::SkippedCertificate;
use crate::certs::sync::sync;
use crate::certs::tree::{Change, Depth, Disk, Tree};
use crate::ops::Cluster;
use crate::state::history::Outcome;
use crate::support::duration::DEFAULT_TIMEOUT;
use crate::support::files;
use crate::support::hook::Hook;
use crate::support::text::{list, shell_word};
use crate::support::timestamp::Timestamp;
use crate::{Error, ErrorKind, Result};

/// How new certificates reach their users. What an earlier run still owes is done too.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RenewFollowUp {
    /// Restart the static pods that read their certificate only when they start.
    pub restart: bool,
    /// A shell command to run last, with `DAYTWO_RENEWED` and `DAYTWO_RESTART` set.
    pub post_hook: Option<String>,
    /// Other kubeconfigs, whose copies of the tree's users get the new credentials.
    pub sync_kubeconfigs: Vec<PathBuf>,
    /// How long each restart and the hook may take. 10 minutes by default.
    pub timeout: Duration,
}

impl Default for RenewFollowUp {
    fn default() -> Self {
        Self { restart: false, post_hook: None, sync_kubeconfigs: Vec::new(), timeout: DEFAULT_TIMEOUT }
    }
}

/// What a renewal did, or would do.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[must_use = "`error` says whether the renewal is complete"]
pub struct RenewReport {
    /// The directory that was worked on.
    #[serde(serialize_with = "super::lossy")]
    pub cert_dir: PathBuf,
    /// Nothing was changed.
    pub dry_run: bool,
    /// The names of the certificates that were replaced.
    pub renewed: Vec<String>,
    /// When each of those now expires.
    pub expiration_dates: BTreeMap<String, Timestamp>,
    /// The rest of those asked for.
    pub skipped: Vec<SkippedCertificate>,
    /// The components that need a restart to use their new certificates.
    #[serde(rename = "restart")]
    pub needs_restart: Vec<String>,
    /// Those of them that this run saw restarted and healthy.
    pub restarted: Vec<String>,
    /// The other kubeconfigs that got new credentials.
    pub synced: Vec<String>,
    /// The number of the backup that holds the replaced files.
    pub backup: Option<u32>,
    /// What is left to do, when the run is incomplete.
    #[serde(skip)]
    pub error: Option<Error>,
    /// The components that `certs restart` cannot reach.
    #[serde(skip)]
    pub(crate) without_pod: Vec<String>,
    #[serde(skip)]
    pub(crate) flags: TreeFlags,
}

impl RenewReport {
    /// Keeps every cause, and the first hint.
    fn add_error(&mut self, error: Error) {
        let error = error.with_kind(ErrorKind::Incomplete);
        self.error = Some(match self.error.take() {
            None => error,
            Some(first) => {
                let both = Error::incomplete(format!("{first}; {error}"));
                first.hint().or(error.hint()).into_iter().fold(both, Error::with_hint)
            }
        });
    }
}

/// What a command decided, from the tree as it is.
#[derive(Default)]
pub(super) struct Decision {
    /// The leaves that change, and their new ends where those are known.
    pub(super) leaves: BTreeMap<Leaf, Option<Timestamp>>,
    /// Empty in a rehearsal, which makes no keys.
    pub(super) changes: Vec<Change>,
    pub(super) skipped: Vec<SkippedCertificate>,
    pub(super) warnings: Vec<String>,
    pub(super) incomplete: Option<Error>,
    /// The backup that the changes come from, which has no use once they are made.
    pub(super) spent: Option<Backup>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    Rehearsal,
    Real,
}

pub(super) struct Run<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) site: &'a Site,
    pub(super) cause: Cause,
    pub(super) follow_up: &'a RenewFollowUp,
    pub(super) dry_run: bool,
    /// Whether files outside the tree that this leaf refers to are ours to touch.
    pub(super) is_named: &'a dyn Fn(Leaf) -> bool,
}

impl Run<'_> {
    pub(super) fn apply(&self, decide: impl Fn(&Tree, Pass) -> Result<Decision>) -> Result<RenewReport> {
        let complete = |error| self.site.flags.complete(error);
        let mut report = self.carry_out(decide).map_err(complete)?;
        report.error = report.error.map(complete);
        Ok(report)
    }

    fn carry_out(&self, decide: impl Fn(&Tree, Pass) -> Result<Decision>) -> Result<RenewReport> {
        let folders = &self.site.folders;
        self.follow_up.sync_kubeconfigs.iter().try_for_each(|path| read_kubeconfig(path).map(drop))?;
        self.cluster.refuse_linked_copy(self.site)?;
        if self.dry_run {
            let decision = decide(&self.site.observe(Depth::Full)?, Pass::Rehearsal)?;
            Workspace::check_access(folders)?;
            let mut report = self.report(&decision);
            report.needs_restart = self.restarts_needed(&self.owed(), &report.renewed);
            return Ok(report);
        }
        // A run that is refused leaves nothing behind, not even the lock's folder.
        if !Workspace::exists(folders) {
            decide(&self.site.observe(Depth::Full)?, Pass::Rehearsal)?;
        }
        let workspace = Workspace::lock(folders)?;
        let tree = self.site.observe(Depth::Full)?;
        self.tidy(&tree)?;
        let decision = decide(&tree, Pass::Real)?;
        let (mut report, mut owed) = (self.report(&decision), self.owed());
        if !decision.changes.is_empty() {
            self.install(&workspace, &decision, &mut owed, &mut report)?;
        }
        report.needs_restart = self.restarts_needed(&owed, &report.renewed);
        self.deliver(&workspace, &mut owed, &mut report);
        let pruned = match &decision.spent {
            // Running an unfinished rollback again must finish it, and not go one further back.
            Some(_) if report.error.is_some() => Ok(()),
            Some(backup) => backup.delete(&workspace).and_then(|()| Backup::prune(&workspace)),
            None => Backup::prune(&workspace),
        };
        if let Err(error) = pruned {
            self.cluster.operator.warn(&format!("an old backup stays: {error}"));
        }
        self.record(&report);
        Ok(report)
    }

    fn report(&self, decision: &Decision) -> RenewReport {
        decision.warnings.iter().for_each(|warning| self.cluster.operator.warn(warning));
        for file in decision.changes.iter().flat_map(|change| &change.files).filter(|file| file.exposes_key()) {
            let path = shell_word(&file.path.to_string_lossy());
            self.cluster.operator.warn(&format!("every user may read the key in {path}; run `chmod o-r {path}`"));
        }
        let ends = decision.leaves.iter().filter_map(|(leaf, end)| Some((leaf.to_string(), (*end)?)));
        let has_no_pod = |component: &_| matches!(StaticPod::find(&self.site.folders, *component), Ok(None));
        let without_pod = decision.leaves.keys().filter_map(|leaf| leaf.read_once_by()).filter(has_no_pod);
        RenewReport {
            flags: self.site.flags.clone(),
            without_pod: without_pod.map(|component| component.to_string()).collect(),
            cert_dir: self.site.folders.certificates.clone(),
            dry_run: self.dry_run,
            renewed: decision.leaves.keys().map(Leaf::to_string).collect(),
            expiration_dates: ends.collect(),
            skipped: decision.skipped.clone(),
            needs_restart: Vec::new(),
            restarted: Vec::new(),
            synced: Vec::new(),
            backup: None,
            error: decision.incomplete.clone(),
        }
    }

    /// A damaged note of debts must not let certificates expire.
    fn owed(&self) -> Owed {
        Workspace::owed(&self.site.folders).unwrap_or_else(|error| {
            self.cluster.operator.warn(&format!("restarts owed by earlier runs are not known: {error}"));
            Owed::default()
        })
    }

    fn tidy(&self, tree: &Tree) -> Result<()> {
        let folders = &self.site.folders;
        let real_folders = folders.resolved(&LocalDisk);
        // A file elsewhere may be one of our links, and lead back into the tree.
        let ends_inside = |path: &Path| path.canonicalize().is_ok_and(|real| real_folders.holds(&real));
        let mut paths = Vec::new();
        for leaf in Leaf::ALL {
            paths.extend(leaf.home(folders).files());
            let references = tree.credential(leaf).into_iter().flat_map(|credential| credential.references());
            paths.extend(references.filter(|path| (self.is_named)(leaf) || ends_inside(path)).map(Path::to_owned));
        }
        install::tidy(paths.iter().map(PathBuf::as_path))
    }

    /// An error means that no certificate changed. A failure after that goes in the report.
    fn install(
        &self,
        workspace: &Workspace,
        decision: &Decision,
        owed: &mut Owed,
        report: &mut RenewReport,
    ) -> Result<()> {
        let (now, owed_before) = (self.cluster.clock.now(), owed.clone());
        for &leaf in decision.leaves.keys() {
            owed.hook.insert(leaf.to_string());
            if let Some(component) = leaf.read_once_by() {
                let pod = StaticPod::find(&self.site.folders, component).ok().flatten();
                let unseen = Sighting { time: now, process: None, certificate: None };
                owed.without_pod.remove(&component);
                owed.restarts.insert(component, pod.map_or(unseen, |pod| pod.sight(now)));
            }
        }
        let backup = Backup::save(workspace, &decision.changes, owed, self.cause, now)
            .inspect_err(|_| drop(workspace.save_owed(&owed_before)))?;
        report.backup = Some(backup.id);
        let Err(error) = install::install(&decision.changes) else { return Ok(()) };
        let failed: Vec<_> = decision.changes.iter().filter(|change| !install::is_installed(change)).collect();
        if failed.len() == decision.changes.len() {
            // Neither does harm if it stays, and the first error is the one to tell.
            let _ = (backup.delete(workspace), workspace.save_owed(&owed_before));
            return Err(error.about("no certificate was changed"));
        }
        for change in failed {
            report.renewed.retain(|name| name != change.leaf.name());
            report.expiration_dates.remove(change.leaf.name());
        }
        report.add_error(error.about("the run did not finish, but every certificate matches its key"));
        Ok(())
    }

    /// A component with no static pod is named once, by the run that changes its certificate.
    fn restarts_needed(&self, owed: &Owed, changed: &[String]) -> Vec<String> {
        let needed = |leaf: Leaf| {
            let component = leaf.read_once_by()?;
            let waits = |then| self.cluster.awaits_restart(&self.site.folders, component, then);
            let is_needed =
                changed.iter().any(|name| name == leaf.name()) || owed.restarts.get(&component).is_some_and(waits);
            is_needed.then(|| component.to_string())
        };
        Leaf::ALL.into_iter().filter_map(needed).collect()
    }

    /// One step's failure does not keep the others from being tried.
    fn deliver(&self, workspace: &Workspace, owed: &mut Owed, report: &mut RenewReport) {
        let (cluster, follow_up) = (self.cluster, self.follow_up);
        for path in &follow_up.sync_kubeconfigs {
            match self.sync(path, &report.renewed) {
                Ok(true) => report.synced.push(path.display().to_string()),
                Ok(false) => {}
                Err(error) => report.add_error(error),
            }
        }
        if follow_up.restart {
            let (restarted, error) = cluster.pay_restarts(workspace, &self.site.folders, owed, follow_up.timeout);
            report.restarted = restarted.iter().map(ToString::to_string).collect();
            error.into_iter().for_each(|error| report.add_error(error));
        }
        if let Some(script) = follow_up.post_hook.as_deref().filter(|_| !owed.hook.is_empty())
            && let Err(error) = self.pay_hook(workspace, owed, script)
        {
            report.add_error(error);
        }
        if report.renewed.iter().any(|name| name == Leaf::Kubelet.name()) {
            cluster.operator.warn("the kubelet uses its new certificate only after `systemctl restart kubelet`");
        }
    }

    fn sync(&self, path: &Path, changed: &[String]) -> Result<bool> {
        let changed: Vec<_> = changed.iter().filter_map(|name| Leaf::named(name).ok()).collect();
        let synced = sync(&read_kubeconfig(path)?, &self.site.observe(Depth::Full)?, &changed);
        let synced = synced.map_err(|error| error.about(path.display()))?;
        if !synced.has_copy {
            self.cluster
                .operator
                .warn(&format!("no user in {} embeds one of this tree's certificates", path.display()));
        }
        if synced.updated.is_empty() {
            return Ok(false);
        }
        let access = LocalDisk.read(path).map_err(|fault| fault.error())?.access;
        files::replace(&LocalDisk.resolve(path), &synced.bytes, access)
            .map_err(|cause| Error::io("write", path, cause))?;
        self.cluster.operator.step(&format!("Updated {} in {}", list(&synced.updated), path.display()));
        Ok(true)
    }

    fn pay_hook(&self, workspace: &Workspace, owed: &mut Owed, script: &str) -> Result<()> {
        if self.cluster.is_known_snapshot() {
            self.cluster.operator.warn("the --post-hook command was not run: this cluster is a snapshot");
            return Ok(());
        }
        let renewed: Vec<_> = owed.hook.iter().map(String::as_str).collect();
        let restart: Vec<_> = owed.hook_components().into_iter().map(|component| component.name()).collect();
        let (renewed, restart) = (renewed.join(" "), restart.join(" "));
        Hook { flag: "--post-hook", script, timeout: self.follow_up.timeout }
            .run(&[("DAYTWO_RENEWED", &renewed), ("DAYTWO_RESTART", &restart)], self.cluster.waiter())
            .map_err(|error| {
                error.with_hint("the new certificates are in place; the next run with --post-hook tries it again")
            })?;
        owed.hook.clear();
        workspace.save_owed(owed)
    }

    fn record(&self, report: &RenewReport) {
        let verb = match self.cause {
            Cause::Renew => "renewed",
            Cause::Import => "imported",
            Cause::Rollback => "restored",
        };
        let done = [(verb, &report.renewed), ("restarted", &report.restarted)];
        let done: Vec<_> = done
            .iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(verb, names)| format!("{verb} {}", list(*names)))
            .collect();
        if !done.is_empty() {
            let summary = format!("{} in {}", done.join("; "), report.cert_dir.display());
            self.cluster.record(&format!("certs {}", self.cause.name()), summary, Outcome::of(report.error.as_ref()));
        }
    }
}

fn read_kubeconfig(path: &Path) -> Result<Kubeconfig> {
    Kubeconfig::parse(&read_input(path)?).map_err(|error| error.about(path.display()))
}
