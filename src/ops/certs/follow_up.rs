//! What follows an install: other kubeconfigs, restarts, `cluster-info` and the post-hook.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::kubeconfigs::{OtherKubeconfig, OtherKubeconfigs};
use super::kubelet::KUBELET;
use super::peers::Peers;
use super::pods::{LockedPki, Wanted, foresee_restarts};
use super::report::RenewReport;
use crate::certs::disk::Depth;
use crate::certs::layout::{Ca, CertName, Leaf};
use crate::certs::pending::PendingActions;
use crate::certs::pod::Pod;
use crate::certs::tree::{Change, Tree};
use crate::ops::Operation;
use crate::support::duration::DEFAULT_TIMEOUT;
use crate::support::hook::Hook;
use crate::{Error, Result};

/// What to do once new certificates are in place. Restarts and a hook that an earlier run left pending are done too.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct RenewFollowUp {
    /// Restart the static pods that read a replaced file only when they start, and the API server if the
    /// certificate that it made for itself is due.
    pub restart: bool,
    /// A shell command to run last, with `DAYTWO_RENEWED` and `DAYTWO_RESTART` set.
    pub post_hook: Option<String>,
    /// Other kubeconfigs that hold copies of these credentials, to be updated too.
    pub sync_kubeconfigs: Vec<PathBuf>,
    /// How long each restart and the hook may take. 10 minutes by default.
    pub timeout: Duration,
    /// This is one node of `--nodes`, whose caller asks for the restarts and the hook as steps of their own.
    #[serde(skip)]
    pub(crate) is_one_of_many: bool,
    /// The ID of that caller's run.
    #[serde(skip)]
    pub(crate) run: Option<String>,
}

impl Default for RenewFollowUp {
    fn default() -> Self {
        Self {
            restart: false,
            post_hook: None,
            sync_kubeconfigs: Vec::new(),
            timeout: DEFAULT_TIMEOUT,
            is_one_of_many: false,
            run: None,
        }
    }
}

impl RenewFollowUp {
    /// A mistyped path stops the run before anything changes.
    pub(super) fn read_kubeconfigs(&self) -> Result<Vec<OtherKubeconfig>> {
        self.sync_kubeconfigs.iter().map(|path| OtherKubeconfig::read(path)).collect()
    }
}

pub(super) struct FollowUp<'a> {
    pub(super) op: &'a Operation<'a>,
    pub(super) kubeconfigs: OtherKubeconfigs<'a>,
    pub(super) options: &'a RenewFollowUp,
}

impl FollowUp<'_> {
    /// One step's failure does not keep the others from being tried. After Ctrl-C no restart or hook starts, and
    /// the report's error names each.
    pub(super) fn run(&self, pki: &mut LockedPki, report: &mut RenewReport) {
        let mut errors = self.kubeconfigs.follow(report, &[]);
        if self.options.is_one_of_many {
            return errors.into_iter().for_each(|error| report.add_error(error));
        }
        if self.options.restart {
            if pki.pending.kubelet && self.can_restart_kubelet() {
                errors.extend(pki.restart_kubelet(self.op).map(|_| report.restarted.push(KUBELET.into())).err());
            }
            let (restarted, result) = pki.restart(self.op, &Wanted::pending(false));
            report.restarted.extend(restarted.iter().map(ToString::to_string));
            errors.extend(result.err());
        }
        match pki.pending.cluster_info.then(|| self.can_reach_the_api()) {
            Some(true) => errors.extend(pki.update_cluster_info(self.op).err()),
            Some(false) => {
                self.op.warn("the API cannot be used now, so the ConfigMap cluster-info is left to the next renewal")
            }
            None => {}
        }
        if let Some(script) = self.options.post_hook.as_deref().filter(|_| !pki.pending.hook.is_empty()) {
            if self.op.cluster.interrupt.is_raised() && !errors.is_empty() {
                errors.push(Error::incomplete("the --post-hook command was not run"));
            } else {
                errors.extend(run_post_hook(self.op, pki, script, &report.needs_restart).err());
            }
        }
        errors.into_iter().for_each(|error| report.add_error(error));
        self.warn_of_kubelet(report);
    }

    /// Adds to a dry run's report what `run` would do once the `planned` changes are made.
    pub(super) fn foresee(&self, pending: &PendingActions, planned: &[Change], report: &mut RenewReport) {
        let is_one_of_many = self.options.is_one_of_many;
        // Its advice, to add --sync-kubeconfig, would name a file on the wrong machine.
        if !is_one_of_many {
            self.kubeconfigs.follow(report, planned).into_iter().for_each(|error| report.add_error(error));
        }
        if self.options.restart {
            let pods = report.needs_restart.iter().filter(|component| !report.without_pod.contains(component));
            let pods = pods.filter_map(|name| name.parse().ok()).collect();
            let (pods, error) =
                foresee_restarts(self.op, &self.kubeconfigs.target.folders, &Wanted::pending(is_one_of_many), pods);
            let is_owed = pending.kubelet || report.renewed.iter().any(|name| name == Ca::Kubernetes.name());
            report
                .would_restart
                .extend((is_owed && !is_one_of_many && self.can_restart_kubelet()).then(|| KUBELET.into()));
            report.would_restart.extend(pods.iter().map(Pod::to_string));
            error.into_iter().for_each(|error| report.add_error(error));
        }
        let is_hook_owed = !(report.renewed.is_empty() && pending.hook.is_empty());
        report.would_run_hook =
            self.options.post_hook.is_some() && is_hook_owed && !self.op.cluster.is_known_snapshot();
        self.warn_of_kubelet(report);
    }

    /// Only the node's own, and not on an expired certificate, with which it would not start again.
    fn can_restart_kubelet(&self) -> bool {
        let (target, now) = (self.kubeconfigs.target, self.op.cluster.clock.now());
        let is_valid = |tree: Tree| tree.credential(Leaf::Kubelet).is_ok_and(|it| it.certificate().is_valid_at(now));
        !target.folders.is_a_copy() && target.observe(Depth::Full).is_ok_and(is_valid)
    }

    fn can_reach_the_api(&self) -> bool {
        let (cluster, target) = (self.op.cluster, self.kubeconfigs.target);
        let expired =
            target.observe(Depth::Full).map(|tree| tree.expired_leaves(cluster.clock.now())).unwrap_or_default();
        let is_locked_out = expired.contains(&Leaf::Admin) || expired.contains(&Leaf::ApiServer);
        !is_locked_out && Peers::of(cluster, &target.folders).own_api_server_is_ready()
    }

    fn warn_of_kubelet(&self, report: &RenewReport) {
        let is_seen_to = report.restarted.iter().chain(&report.would_restart).any(|name| name == KUBELET);
        let changed = report
            .renewed
            .iter()
            .filter_map(|name| name.parse().ok())
            .find(|name: &CertName| name.is_read_by_kubelet());
        if let Some(name) = changed.filter(|_| !self.options.is_one_of_many && !is_seen_to) {
            let what = if name.leaf().is_some() { "certificate" } else { "CA" };
            self.op.warn(&format!("the kubelet uses its new {what} only after `systemctl restart kubelet`"));
        }
    }
}

pub(super) fn run_post_hook(
    op: &Operation<'_>,
    pki: &mut LockedPki,
    script: &str,
    needs_restart: &[String],
) -> Result<()> {
    if op.cluster.is_known_snapshot() {
        op.warn("the --post-hook command was not run: this cluster is a snapshot");
        return Ok(());
    }
    let renewed: Vec<_> = pki.pending.hook.iter().map(String::as_str).collect();
    let mut restart: BTreeSet<_> = needs_restart.iter().filter_map(|name| name.parse().ok()).collect();
    restart.extend(pki.pending.hook_components().into_iter().map(Pod::from));
    let restart: Vec<_> = restart.iter().map(Pod::name).collect();
    let (renewed, restart) = (renewed.join(" "), restart.join(" "));
    let hook = Hook { flag: "--post-hook", script, timeout: op.timeout };
    op.step("starting the --post-hook command", || {
        hook.run(&[("DAYTWO_RENEWED", &renewed), ("DAYTWO_RESTART", &restart)], op.waiter()).map_err(|error| {
            error.with_hint("the new certificates are in place; the next run with --post-hook runs the hook again")
        })
    })?;
    pki.pending.hook.clear();
    pki.save_pending()
}
