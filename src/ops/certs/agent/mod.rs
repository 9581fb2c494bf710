//! A node's part in `certs ... --nodes`. The work itself is that of the single-node commands.

pub(super) mod calls;
mod change;
mod plan;
pub(super) mod rotation;
mod steps;
mod survey;

use self::calls::{
    Check, Checked, Health, Heartbeats, Identify, IssueExtensions, Job, ListBackups, Plan, RequestKubelet, Sign, Step,
};
use self::change::NodeChange;
use super::check::CertificateCheckOptions;
use super::peers::Peers;
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::run;
use crate::backends::ssh::serve::{Caller, Request};
use crate::certs::compare::SharedKeys;
use crate::certs::disk::Depth;
use crate::certs::rollout::NodeSurvey;
use crate::certs::run::RunMark;
use crate::ops::Cluster;
use crate::{Error, Result};

pub(in crate::ops) struct CertsAgent<'a> {
    cluster: &'a Cluster,
    caller: &'a Caller,
    change: Option<NodeChange<'a>>,
}

impl<'a> CertsAgent<'a> {
    pub(in crate::ops) fn new(cluster: &'a Cluster, caller: &'a Caller) -> Self {
        Self { cluster, caller, change: None }
    }

    /// False for a request that is not about certificates.
    pub(in crate::ops) fn serve(&mut self, request: &Request) -> bool {
        let cluster = self.cluster;
        request.serve(|Check(options)| self.check(&options))
            || request.serve(|ListBackups(location)| cluster.certificate_backups(&location).map(Into::into))
            || request.serve(|Identify(location)| Ok(run::tree_id(&cluster.pki_target(&location)?.folders)))
            || request.serve(|job: Job| self.begin(job))
            || request.serve(|plan: Plan| self.change()?.plan(plan))
            || request.serve(|mark: RunMark| {
                let change = self.change()?;
                run::save_mark(&change.target.folders, change.mark_of(), &mark)
            })
            || request.serve(|step: Step| self.change()?.take(step))
            || request.serve(|RequestKubelet| self.change()?.request_kubelet())
            || request.serve(|Sign { holder, request }| {
                let change = self.change()?;
                holder.sign(&request, &change.target.observe(Depth::Full)?, cluster.clock.now(), change.validity()?)
            })
            || request.serve(|IssueExtensions| {
                let NodeChange { target, job: Job::Extend(options), .. } = self.change()? else {
                    return Err(Error::usage("no extension was begun"));
                };
                Ok(cluster.issue_extensions(target, &target.observe(Depth::Full)?, options))
            })
            || self.change.as_mut().is_some_and(|change| change.serve_rotation(request))
            || request.serve(|Health| survey::health(cluster, &self.change()?.target.observe(Depth::Full)?))
            || request
                .serve(|Heartbeats(nodes)| Peers::of(cluster, &self.change()?.target.folders).api.heartbeats(&nodes))
    }

    fn check(&self, options: &CertificateCheckOptions) -> Result<Checked> {
        let target = self.cluster.pki_target(&options.location)?;
        let report = self.cluster.check_target(&target, options, true)?;
        let (advice, keys) = (report.advice.clone(), SharedKeys::read(&LocalDisk, &target.folders));
        Ok(Checked { report: report.into(), advice, keys, time: self.cluster.clock.now() })
    }

    fn begin(&mut self, job: Job) -> Result<NodeSurvey> {
        let target = self.cluster.pki_target(job.location())?;
        // A mistyped directory must be left without a trace.
        target.observe(Depth::Public)?;
        if !job.is_dry_run() {
            self.caller.hold(run::lock(&target.folders)?);
        }
        let change = self.change.insert(NodeChange::new(self.cluster, target, &job));
        survey::survey(self.cluster, &change.target.observe(Depth::Full)?, change.mark_of())
    }

    fn change(&mut self) -> Result<&mut NodeChange<'a>> {
        self.change.as_mut().ok_or_else(|| Error::usage("no change was begun"))
    }
}
