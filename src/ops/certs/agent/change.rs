//! What a node remembers of a change from one call to the next.

use std::time::Duration;

use super::calls::{Job, NodeResult};
use crate::backends::pki::run::MarkOf;
use crate::certs::config::usable_validity;
use crate::certs::key::PrivateKey;
use crate::certs::pod::Pod;
use crate::certs::renewal::DEFAULT_VALIDITY;
use crate::ops::Cluster;
use crate::ops::certs::ca::extend::ExtendReport;
use crate::ops::certs::follow_up::RenewFollowUp;
use crate::ops::certs::report::RenewReport;
use crate::ops::certs::restart::RestartReport;
use crate::ops::certs::rollback::RollbackReport;
use crate::ops::certs::target::PkiTarget;
use crate::support::timestamp::Timestamp;
use crate::support::verbatim::OrderedJson;
use crate::{Error, Result};

pub(super) struct NodeChange<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) target: PkiTarget,
    /// Once planned, with only the names that this node has.
    pub(super) job: Job,
    /// Only what earlier runs left pending is to be done.
    pub(super) only_pending: bool,
    pub(super) report: RenewReport,
    pub(super) from_backup: Option<u32>,
    pub(super) kubelet_key: Option<PrivateKey>,
    pub(super) kubelet_started: Option<Timestamp>,
}

impl<'a> NodeChange<'a> {
    pub(super) fn new(cluster: &'a Cluster, target: PkiTarget, job: &Job) -> Self {
        let job = job.with(RenewFollowUp { is_one_of_many: true, ..job.follow_up() }, job.is_dry_run());
        let report = RenewReport { cert_dir: target.folders.certificates.clone(), ..RenewReport::empty() };
        let (from_backup, kubelet_key, kubelet_started) = Default::default();
        Self { cluster, target, job, only_pending: false, report, from_backup, kubelet_key, kubelet_started }
    }

    pub(super) fn mark_of(&self) -> MarkOf {
        if matches!(self.job, Job::Restart(_)) { MarkOf::Restarts } else { MarkOf::Files }
    }

    pub(super) fn check_is_no_dry_run(&self) -> Result<()> {
        if self.job.is_dry_run() { Err(Error::usage("a dry run takes no step")) } else { Ok(()) }
    }

    /// Of the leaves that it signs.
    pub(super) fn validity(&self) -> Result<Duration> {
        let given = match &self.job {
            Job::Renew(options) => options.validity,
            Job::Rotate(_) => None,
            _ => return Err(Error::refused("only a renewal or a rotation signs certificates")),
        };
        usable_validity(given.or(self.target.config.validity).unwrap_or(DEFAULT_VALIDITY))
    }

    pub(super) fn result(&self) -> Result<NodeResult> {
        let report = self.report.clone();
        let pods = |names: &[String]| names.iter().filter_map(|name| name.parse().ok()).collect::<Vec<Pod>>();
        let document = match &self.job {
            Job::Renew(_) | Job::Rotate(_) => OrderedJson::of(&report),
            Job::Extend(_) => OrderedJson::of(&ExtendReport { change: report.clone(), expired: Vec::new() }),
            Job::Rollback(_) => OrderedJson::of(&RollbackReport { from: self.from_backup, change: report.clone() }),
            Job::Restart(_) => OrderedJson::of(&RestartReport {
                dry_run: report.dry_run,
                restart: pods(&report.needs_restart),
                restarted: pods(&report.restarted),
                error: None,
            }),
        };
        Ok(NodeResult {
            document: document.map_err(|cause| Error::failed(format!("cannot format the result: {cause}")))?,
            error: report.error.clone(),
            without_pod: report.without_pod.clone(),
            from_backup: self.from_backup,
            kubelet_started: self.kubelet_started,
            report,
        })
    }
}
