//! The restarts and the hook that a change to certificates leaves owed.

use std::collections::BTreeSet;
use std::time::Duration;

use super::loopback::{self, Restarts};
use super::report::RenewReport;
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::pod::StaticPod;
use crate::certs::certificate::Certificate;
use crate::certs::check::ExpiryPolicy;
use crate::certs::disk::Disk;
use crate::certs::layout::{Ca, CertName, Folders, Leaf};
use crate::certs::manifest_folder::ManifestFolder;
use crate::certs::pending::PendingActions;
use crate::certs::pod::Pod;
use crate::certs::readers::Readers;
use crate::ops::Operation;

pub(super) struct Owed<'a> {
    pub(super) op: &'a Operation<'a>,
    pub(super) folders: &'a Folders,
    /// The CAs that did not issue the leaves which are replaced.
    pub(super) new_cas: &'a BTreeSet<Ca>,
}

impl Owed<'_> {
    /// Called before the leaves in `report` are installed, while each pod still runs on the old ones.
    pub(super) fn add_to(&self, pending: &mut PendingActions, report: &RenewReport) {
        // A restart from before these certificates does not count for them.
        pending.interrupted = None;
        pending.hook.extend(report.renewed.iter().cloned());
        let changed = renewed(report);
        if changed.contains(&Ca::Etcd.into()) {
            let file = LocalDisk.read(&Ca::Etcd.files(self.folders).certificate).ok();
            let loaded = file.and_then(|file| Certificate::read(&file.bytes).ok()).map(|ca| ca.not_after);
            pending.loaded_etcd_ca_ends = self.op.cluster.end_of_loaded_etcd_ca(self.folders, pending).or(loaded);
        }
        for name in self.readers_of(&changed) {
            let running = self.op.cluster.identify(self.folders, &name);
            pending.owe(name, running);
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
        if self.new_cas.contains(&Ca::Kubernetes)
            && leaves.iter().filter_map(|name| name.leaf()).any(|leaf| leaf.ca() == Ca::Kubernetes)
        {
            self.op.warn("the CA has changed: every kubelet needs it in its kubelet.conf, and then a restart");
        }
    }

    fn readers_of(&self, changed: &[CertName]) -> BTreeSet<Pod> {
        if changed.is_empty() {
            return BTreeSet::new();
        }
        let manifests = ManifestFolder::read(&LocalDisk, self.folders);
        let readers = Readers::new(self.folders, &manifests);
        let is_held = |leaf: &Leaf| leaf.location(self.folders).files().iter().any(|file| LocalDisk.exists(file));
        let of_one = |name: &CertName| match *name {
            CertName::Leaf(leaf) => readers.owed_after(&[leaf], self.new_cas),
            CertName::Ca(ca) => readers.of_trust_in(ca, Leaf::ALL.into_iter().filter(is_held)),
        };
        changed.iter().flat_map(of_one).collect()
    }
}

fn renewed(report: &RenewReport) -> Vec<CertName> {
    report.renewed.iter().filter_map(|name| name.parse().ok()).collect()
}
