//! The steps of a change on a node. Each takes the tree's lock for itself, and each can be taken again.

use std::time::Duration;

use super::calls::{Job, Step, Stepped};
use super::change::NodeChange;
use crate::backends::pki::pod::StaticPod;
use crate::backends::pki::probe;
use crate::backends::pki::workspace::Workspace;
use crate::certs::certificate::Chain;
use crate::certs::disk::Depth;
use crate::certs::import::SignedCertificate;
use crate::certs::issue::Identity;
use crate::certs::layout::Leaf;
use crate::certs::pod::{Component, Pod};
use crate::certs::renewal::new_key;
use crate::ops::certs::follow_up::run_post_hook;
use crate::ops::certs::import::{ImportOptions, Signed};
use crate::ops::certs::kubelet::KUBELET;
use crate::ops::certs::pods::{LockedPki, Wanted};
use crate::ops::certs::renew::key_choice;
use crate::ops::certs::report::RenewReport;
use crate::ops::certs::restart::RestartOptions;
use crate::ops::certs::rollback::RollbackOptions;
use crate::ops::{BlockedBy, Operation};
use crate::support::text::list;
use crate::support::wait::{Poll, WaitError};
use crate::{Error, Result};

/// For a server to come back by itself, before it is restarted.
const GRACE: Duration = Duration::from_secs(30);

impl<'a> NodeChange<'a> {
    pub(super) fn take(&mut self, step: Step) -> Result<Stepped> {
        let outcome = match step {
            _ if self.job.is_dry_run() => self.check_is_no_dry_run(),
            Step::ReplaceFiles => self.replace_files(),
            Step::InstallKubelet(chain) => self.install_kubelet(chain),
            Step::RestartKubelet => self.with_lock(Self::restart_kubelet),
            Step::Revive => self.with_lock(Self::revive),
            Step::RestartPods => self.restart_pods(),
            Step::UpdateClusterInfo => self.with_lock(|_, op, pki| pki.update_cluster_info(op)),
            Step::RunHook => self.with_lock(Self::run_hook),
        };
        Ok(Stepped { result: self.result()?, failure: outcome.err() })
    }

    pub(super) fn request_kubelet(&mut self) -> Result<String> {
        let (reuse_key, algorithm) = match &self.job {
            Job::Renew(options) => (options.reuse_key, options.key_algorithm),
            Job::Rotate(_) => (false, None),
            _ => return Err(Error::usage("only a renewal or a rotation makes keys")),
        };
        let tree = self.target.observe(Depth::Full)?;
        let credential = tree.credential(Leaf::Kubelet).map_err(|fault| fault.error())?;
        let choice = key_choice(reuse_key, algorithm, self.target.config.algorithm)?;
        self.kubelet_key = new_key(credential, choice.for_credential(credential)?)?;
        let key = self.kubelet_key.as_ref().or(credential.key.matching());
        Identity::of(credential.certificate())?
            .request(key.ok_or_else(|| Error::failed("there is no key to sign with"))?)
    }

    fn replace_files(&mut self) -> Result<()> {
        let report = match self.job.clone() {
            _ if self.only_pending => return Ok(()),
            Job::Renew(_) if self.target.observe(Depth::Full)?.needs_a_signer() => return Ok(()),
            Job::Renew(options) => self.cluster.renew_certificates(&options)?,
            // The backup that the plan showed, and no other.
            Job::Rollback(options) => {
                self.cluster.roll_back_certificates(&RollbackOptions { backup: self.from_backup, ..options })?.change
            }
            Job::Extend(options) => self.cluster.extend_cas(&options)?.change,
            Job::Restart(_) | Job::Rotate(_) => return Ok(()),
        };
        self.adopt(report);
        Ok(())
    }

    fn install_kubelet(&mut self, chain: Chain) -> Result<()> {
        let certificate = SignedCertificate { leaf: Leaf::Kubelet, chain, key: self.kubelet_key.take() };
        // As in a renewal, a copy of a tree reaches the kubelet's own files only by name.
        let is_named = !self.job.names().is_empty() || !self.target.folders.is_a_copy();
        let report = self.cluster.import_certificates(&ImportOptions {
            location: self.job.location().clone(),
            signed: Signed::Given { certificate: certificate.into(), is_named },
            follow_up: self.job.follow_up(),
            dry_run: false,
        })?;
        self.adopt(report);
        Ok(())
    }

    fn adopt(&mut self, mut report: RenewReport) {
        if self.is_kubelet_pending() {
            report.needs_restart.insert(0, KUBELET.into());
        }
        self.report = report;
    }

    fn with_lock(&mut self, work: fn(&mut Self, &Operation<'a>, &mut LockedPki) -> Result<()>) -> Result<()> {
        let op = self.cluster.begin(self.job.command(), BlockedBy::Nothing, self.job.follow_up().timeout);
        let (workspace, before) = (Workspace::lock(&self.target.folders)?, self.report.restarted.len());
        let result = work(self, &op, &mut LockedPki { pending: Workspace::pending(&workspace.folders)?, workspace });
        let restarted = list(self.report.restarted.iter().skip(before));
        let summary = if restarted.is_empty() { restarted } else { format!("restarted {restarted}") };
        op.finish(summary, result)?.map_or(Ok(()), Err)
    }

    fn restart_kubelet(&mut self, op: &Operation<'a>, pki: &mut LockedPki) -> Result<()> {
        if !(pki.pending.kubelet && self.covers_kubelet()) {
            return Ok(());
        }
        self.kubelet_started = Some(pki.restart_kubelet(op)?);
        self.report.restarted.push(KUBELET.into());
        Ok(())
    }

    /// A pod that has failed again and again is started only every five minutes, unless its manifest changes.
    fn revive(&mut self, op: &Operation<'a>, pki: &mut LockedPki) -> Result<()> {
        for component in [Component::Etcd, Component::ApiServer] {
            let Some(pod) = StaticPod::find(&self.target.folders, &component.into())? else { continue };
            if self.cluster.runs_on_expired_ca(&pod, &pki.pending) {
                // It is healthy again only once the other nodes' have restarted too, so it waits for no turn.
                self.restart(op, pki, &Wanted { is_one_of_many: false, ..Wanted::reviving(component) })?;
                continue;
            }
            // An etcd that runs rereads its files, and its health is the whole group's.
            let check = || match pod.manifest.address().filter(|_| component == Component::Etcd) {
                Some(address) if probe::is_closed(&address) => Err(Error::failed("it does not run")),
                Some(_) => Ok(()),
                None => pod.check_health(self.cluster.clock.now()),
            };
            let grace = op.waiter().wait(format!("{component} to come back by itself"), GRACE.min(op.timeout));
            match grace.until(|| Ok(Poll::tolerating(check().map(Some)))) {
                Err(WaitError::TimedOut { .. }) => self.restart(op, pki, &Wanted::reviving(component))?,
                result => result?,
            }
        }
        Ok(())
    }

    fn restart_pods(&mut self) -> Result<()> {
        let Job::Restart(options) = &self.job else {
            return self.with_lock(|change, op, pki| change.restart(op, pki, &Wanted::pending(true)));
        };
        if self.only_pending {
            return Ok(());
        }
        let report = self.cluster.restart_pods(&RestartOptions { is_one_of_many: true, ..options.clone() })?;
        self.report.restarted.extend(report.restarted.iter().map(Pod::to_string));
        report.error.map_or(Ok(()), Err)
    }

    fn restart(&mut self, op: &Operation<'a>, pki: &mut LockedPki, wanted: &Wanted) -> Result<()> {
        let (restarted, result) = pki.restart(op, wanted);
        self.report.restarted.extend(restarted.iter().map(Pod::to_string));
        result
    }

    fn run_hook(&mut self, op: &Operation<'a>, pki: &mut LockedPki) -> Result<()> {
        let script = self.job.follow_up().post_hook.filter(|_| !pki.pending.hook.is_empty());
        script.map_or(Ok(()), |script| run_post_hook(op, pki, &script, &self.report.needs_restart))
    }
}
