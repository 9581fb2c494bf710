//! What is still to do after a renewal: restarts, and the post-hook.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::layout::Leaf;
use super::pod::{Component, Pod};
use crate::support::timestamp::Timestamp;

/// Stored as `owed.json` beside the backups. Later releases must read it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PendingActions {
    /// For each pod, the process that had the old certificate.
    pub(crate) restarts: BTreeMap<Pod, ProcessIdentity>,
    /// Those found to have no static pod, which is said once. They stay pending: a manifest may come back.
    #[serde(rename = "withoutPod", skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) without_pod: BTreeSet<Pod>,
    /// `--nodes` has given the kubelet a new certificate, and has not restarted it yet.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) kubelet: bool,
    /// `ca` has changed here, and the ConfigMap `cluster-info` has not.
    #[serde(rename = "clusterInfo", skip_serializing_if = "std::ops::Not::not")]
    pub(crate) cluster_info: bool,
    /// When the etcd CA ends that etcd and the API server have loaded, while they are owed a restart for a new one.
    #[serde(rename = "loadedEtcdCaEnds", skip_serializing_if = "Option::is_none")]
    pub(crate) loaded_etcd_ca_ends: Option<Timestamp>,
    /// The leaves that changed since a hook last succeeded.
    pub(crate) hook: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) interrupted: Option<InterruptedRestarts>,
}

impl PendingActions {
    pub(crate) fn owe(&mut self, pod: Pod, running: ProcessIdentity) {
        self.without_pod.remove(&pod);
        self.restarts.insert(pod, running);
    }

    /// False if none was owed.
    pub(crate) fn settle(&mut self, pod: &Pod) -> bool {
        self.without_pod.remove(pod);
        let was_owed = self.restarts.remove(pod).is_some();
        let is_owed = |server: Component| self.restarts.contains_key(&server.into());
        self.loaded_etcd_ca_ends =
            self.loaded_etcd_ca_ends.filter(|_| is_owed(Component::Etcd) || is_owed(Component::ApiServer));
        was_owed
    }

    /// Until they restart, etcd and the API server can make no new connection, however healthy they say they are.
    pub(crate) fn has_lapsed(&self, now: Timestamp) -> bool {
        self.loaded_etcd_ca_ends.is_some_and(|end| end < now)
    }

    /// The components that read the leaves in `hook` only when they start.
    pub(crate) fn hook_components(&self) -> Vec<Component> {
        Leaf::ALL.into_iter().filter(|leaf| self.hook.contains(leaf.name())).filter_map(Leaf::read_once_by).collect()
    }
}

/// The restarts that a run had requested when Ctrl-C stopped it, so that the same command does not repeat them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct InterruptedRestarts {
    pub(crate) time: Timestamp,
    /// The pods on its command line. Empty for a run of the pending restarts.
    pub(crate) named: Vec<Pod>,
    /// For each manifest that it changed, the process that ran before.
    pub(crate) requested: BTreeMap<Pod, ProcessIdentity>,
}

impl InterruptedRestarts {
    /// Later than this, the same command is more likely a new request than a second try.
    const RESUME_WITHIN: Duration = Duration::from_secs(15 * 60);

    pub(crate) fn is_resumed_by(&self, named: &[Pod], now: Timestamp) -> bool {
        self.named == named && (self.time..=self.time.after(Self::RESUME_WITHIN)).contains(&now)
    }
}

/// What tells one process of a pod from the next, as seen at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ProcessIdentity {
    pub(crate) time: Timestamp,
    /// Its process, where that can be seen from here.
    pub(crate) process: Option<Instance>,
    /// The self-signed serving certificate that it made when it started.
    pub(crate) certificate: Option<Instance>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Instance {
    pub(crate) id: String,
    /// When it started, to within a second or two.
    pub(crate) started: Timestamp,
}

impl ProcessIdentity {
    /// True only on evidence that the pod has started since `earlier`.
    pub(crate) fn shows_restart_since(&self, earlier: &Self) -> bool {
        let is_new = |now: &Option<Instance>, then: &Option<Instance>| match (now, then) {
            (Some(now), Some(then)) => now.id != then.id,
            // It may have been running then, and only not visible.
            (Some(now), None) => now.started.seconds_since(earlier.time) >= -1,
            (None, _) => false,
        };
        is_new(&self.process, &earlier.process) || is_new(&self.certificate, &earlier.certificate)
    }
}
