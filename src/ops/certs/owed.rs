//! The restarts and the hook that a change to certificates leaves owed.

use std::collections::BTreeSet;
use std::time::Duration;

use super::loopback::{self, Restarts};
use super::report::RenewReport;
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::pod::StaticPod;
use crate::certs::check::ExpiryPolicy;
use crate::certs::layout::{Ca, Folders, Leaf};
use crate::certs::manifest_folder::ManifestFolder;
use crate::certs::pending::{PendingActions, ProcessIdentity};
use crate::certs::pod::Pod;
use crate::certs::readers::Readers;
use crate::ops::Operation;
use crate::support::timestamp::Timestamp;

pub(super) struct Owed<'a> {
    pub(super) op: &'a Operation<'a>,
    pub(super) folders: &'a Folders,
    /// The CAs that did not issue the leaves which are replaced.
    pub(super) new_cas: &'a BTreeSet<Ca>,
}

impl Owed<'_> {
    /// Called before the leaves in `report` are installed, while each pod still runs on the old ones.
    pub(super) fn add_to(&self, pending: &mut PendingActions, report: &RenewReport, now: Timestamp) {
        // A restart from before these certificates does not count for them.
        pending.interrupted = None;
        pending.hook.extend(report.renewed.iter().cloned());
        for name in self.readers_of(&renewed(report)) {
            let unknown = ProcessIdentity { time: now, process: None, certificate: None };
            let pod = StaticPod::find(self.folders, &name).ok().flatten();
            pending.owe(name, pod.map_or(unknown, |pod| pod.identify(now)));
        }
    }

    pub(super) fn add_due_loopback(
        &self,
        pending: &mut PendingActions,
        within: Option<Duration>,
        restart: bool,
    ) -> bool {
        let restarts = if restart { Restarts::Now } else { Restarts::Later };
        loopback::owe_restart_if_due(self.op, self.folders, pending, within.unwrap_or(ExpiryPolicy::WARN), restarts)
    }

    /// One with no static pod is named once, by the run that changes its certificate.
    pub(super) fn list_in(&self, report: &mut RenewReport, pending: &PendingActions) {
        let leaves = renewed(report);
        let mut pods = self.readers_of(&leaves);
        pods.extend(self.op.cluster.restarts_owed(self.folders, pending));
        report.needs_restart = pods.iter().map(Pod::to_string).collect();
        pods.retain(|pod| !StaticPod::exists(self.folders, pod));
        report.without_pod = pods.iter().map(Pod::to_string).collect();
        if self.new_cas.contains(&Ca::Kubernetes) && leaves.iter().any(|leaf| leaf.ca() == Ca::Kubernetes) {
            self.op.warn("the CA has changed: every kubelet needs it in its kubelet.conf, and then a restart");
        }
    }

    fn readers_of(&self, leaves: &[Leaf]) -> BTreeSet<Pod> {
        if leaves.is_empty() {
            return BTreeSet::new();
        }
        Readers::new(self.folders, &ManifestFolder::read(&LocalDisk, self.folders)).owed_after(leaves, self.new_cas)
    }
}

fn renewed(report: &RenewReport) -> Vec<Leaf> {
    report.renewed.iter().filter_map(|name| name.parse().ok()).collect()
}
