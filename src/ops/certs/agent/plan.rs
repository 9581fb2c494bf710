//! A node's plan: the single-node command's dry run, for those of the names that this node has.

use super::calls::{Job, NodePlan, Plan};
use super::change::NodeChange;
use crate::backends::pki::backup::Cause;
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::pod::StaticPod;
use crate::backends::pki::workspace::Workspace;
use crate::certs::disk::{Depth, Fault};
use crate::certs::layout::{Ca, CertName, Leaf};
use crate::certs::pod::Pod;
use crate::certs::renewal::{SkipCode, SkippedCertificate};
use crate::certs::tree::Tree;
use crate::ops::certs::follow_up::RenewFollowUp;
use crate::ops::certs::kubelet::KUBELET;
use crate::ops::certs::renew::RenewOptions;
use crate::ops::certs::report::RenewReport;
use crate::ops::certs::restart::RestartOptions;
use crate::ops::certs::rollback::RollbackOptions;
use crate::ops::certs::update::{PkiUpdate, UpdatePlan};
use crate::{Error, ErrorKind, Result};

impl NodeChange<'_> {
    pub(super) fn plan(&mut self, Plan { run, only_pending, extended, defers_restarts }: Plan) -> Result<NodePlan> {
        let tree = self.target.observe(Depth::Full)?;
        let (matched, mut needs_signature) = (self.narrow_names(&tree), false);
        self.only_pending |= only_pending;
        let restart = self.job.follow_up().restart && !defers_restarts;
        self.job =
            self.job.with(RenewFollowUp { run: Some(run), restart, ..self.job.follow_up() }, self.job.is_dry_run());
        if let Job::Extend(options) = &mut self.job {
            options.given = Some(extended);
        }
        let mut report = match self.job.with(self.job.follow_up(), true) {
            Job::Restart(options) => self.plan_restart(&options)?,
            Job::Rotate(_) => self.report.clone(),
            Job::Extend(options) => self.cluster.extend_cas(&options)?.change,
            _ if self.only_pending => self.plan_follow_up(&UpdatePlan::default())?,
            Job::Renew(options) if tree.needs_a_signer() => {
                let report = self.plan_follow_up(&self.plan_kubelet(&tree, &options)?)?;
                needs_signature = !report.renewed.is_empty();
                report
            }
            Job::Renew(options) => self.cluster.renew_certificates(&options)?,
            Job::Rollback(options) => self.plan_rollback(&options)?,
        };
        self.add_kubelet(&mut report);
        self.report = report.clone();
        let has_new_ca = report.renewed.iter().any(|name| name == Ca::Kubernetes.name());
        let is_owed = has_new_ca || Workspace::pending(&tree.folders).is_ok_and(|pending| pending.cluster_info);
        let replaces_files = matches!(self.job, Job::Renew(_) | Job::Rollback(_) | Job::Extend(_));
        let updates_cluster_info = is_owed && replaces_files && !defers_restarts && tree.is_served(&LocalDisk);
        let mut plan = NodePlan {
            matched,
            leaves: report.renewed.iter().filter_map(|name| name.parse().ok()).collect(),
            needs_signature,
            restarts: report.would_restart,
            runs_hook: report.would_run_hook,
            updates_cluster_info,
            valid_until: report.expiration_dates.values().min().copied(),
            result: self.result()?,
        };
        if !self.job.is_dry_run() {
            // The steps will meet the errors that were foreseen, and tell them.
            let error = report.error.filter(|_| !plan.has_work());
            let RenewReport { cert_dir, skipped, needs_restart, without_pod, .. } = report;
            let needs_restart = if plan.leaves.is_empty() { needs_restart } else { Vec::new() };
            self.report = RenewReport { cert_dir, skipped, needs_restart, without_pod, error, ..RenewReport::empty() };
            plan.result = self.result()?;
        }
        Ok(plan)
    }

    /// A name that only other nodes have is no error here.
    fn narrow_names(&mut self, tree: &Tree) -> Vec<String> {
        let has_leaf = |name: &String| {
            let found = name.parse().map(|leaf| (leaf, tree.leaves.get(&leaf)));
            !matches!(found, Ok((_, None) | (Leaf::SuperAdmin, Some(Err(Fault::Absent(_))))))
        };
        let has_pod = |name: &String| Pod::typed(name).is_ok_and(|pod| StaticPod::exists(&tree.folders, &pod));
        if self.job.names().is_empty() {
            return Vec::new();
        }
        match &mut self.job {
            Job::Renew(options) => options.names.retain(has_leaf),
            Job::Restart(options) => options.names.retain(has_pod),
            _ => {}
        }
        self.only_pending = self.job.names().is_empty();
        self.job.names().into()
    }

    fn plan_follow_up(&self, plan: &UpdatePlan) -> Result<RenewReport> {
        PkiUpdate::begin(self.cluster, &self.target, Cause::Renew, &self.job.follow_up())?.dry_run_report(plan)
    }

    /// `all` leaves a kubelet's certificate to the kubelet, for as long as that can still renew it.
    fn plan_kubelet(&self, tree: &Tree, options: &RenewOptions) -> Result<UpdatePlan> {
        let (now, is_named) = (self.cluster.clock.now(), !self.job.names().is_empty());
        let end = match tree.credential(Leaf::Kubelet) {
            Ok(credential) => credential.certificate().not_after,
            Err(Fault::Absent(_)) if !is_named => return Ok(UpdatePlan::default()),
            Err(fault) => return Err(fault.error().about("cannot renew kubelet.conf")),
        };
        if is_named && !(options.add_sans.is_empty() && options.remove_sans.is_empty()) {
            return Err(Error::refused("a worker's kubelet.conf is signed for client use alone, with no SAN"));
        }
        let is_due = options.if_expires_within.is_none_or(|window| end <= now.after(window));
        let mut plan = UpdatePlan { keeps_keys: options.reuse_key, ..UpdatePlan::default() };
        if end < now || (is_named && is_due) {
            plan.leaves.insert(Leaf::Kubelet.into(), Some(now.after(self.validity()?)));
        } else if is_named {
            plan.skipped.push(SkippedCertificate::new(
                Leaf::Kubelet,
                SkipCode::NotDue,
                format!("not due yet: expires on {end}"),
            ));
        }
        Ok(plan)
    }

    /// A worker seldom has a backup.
    fn plan_rollback(&mut self, options: &RollbackOptions) -> Result<RenewReport> {
        match self.cluster.roll_back_certificates(options) {
            Ok(rollback) => {
                self.from_backup = rollback.from;
                Ok(rollback.change)
            }
            Err(error) if error.kind() == ErrorKind::NotFound && options.backup.is_none() => {
                self.only_pending = true;
                self.plan_follow_up(&UpdatePlan::default())
            }
            Err(error) => Err(error),
        }
    }

    fn plan_restart(&self, options: &RestartOptions) -> Result<RenewReport> {
        let empty = RenewReport { dry_run: true, cert_dir: self.report.cert_dir.clone(), ..RenewReport::empty() };
        if self.only_pending {
            return Ok(empty);
        }
        let planned = self.cluster.restart_pods(&RestartOptions { is_one_of_many: true, ..options.clone() })?;
        let pods: Vec<_> = planned.restart.iter().map(ToString::to_string).collect();
        Ok(RenewReport { needs_restart: pods.clone(), would_restart: pods, error: planned.error, ..empty })
    }

    fn add_kubelet(&self, report: &mut RenewReport) {
        if self.covers_kubelet()
            && (self.is_kubelet_pending()
                || report.renewed.iter().any(|name| name.parse().is_ok_and(CertName::is_read_by_kubelet)))
        {
            report.needs_restart.insert(0, KUBELET.into());
            if self.job.follow_up().restart {
                report.would_restart.insert(0, KUBELET.into());
            }
        }
    }

    pub(super) fn is_kubelet_pending(&self) -> bool {
        Workspace::pending(&self.target.folders).is_ok_and(|pending| pending.kubelet)
    }

    /// A restart of named pods restarts nothing else.
    pub(super) fn covers_kubelet(&self) -> bool {
        !matches!(&self.job, Job::Restart(options) if self.only_pending || !options.names.is_empty())
    }
}
