//! The decisions of a change to many nodes: who goes when, and when a node is well.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::ca::rotation::Rotation;
use super::certificate::{Certificate, Chain};
use super::compare::SharedKeys;
use super::layout::{Ca, CertName, Leaf};
use super::pod::{Component, Pod};
use super::run::{BackupOrigin, Run, RunMark, Stage};
use super::signing;
use crate::support::text::list;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// While one of these has expired, no client can use the node's API server, whatever its health check says.
const SERVING: [Leaf; 4] = [Leaf::ApiServer, Leaf::ApiServerEtcdClient, Leaf::EtcdPeer, Leaf::EtcdServer];

/// A node as it is before a change. Nothing in it is secret.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct NodeSurvey {
    pub(crate) time: Timestamp,
    pub(crate) keys: SharedKeys,
    pub(crate) ca: Option<Chain>,
    pub(crate) leaves: BTreeMap<Leaf, Certificate>,
    /// Each CA's own certificate.
    #[serde(default)]
    pub(crate) roots: BTreeMap<Ca, Certificate>,
    /// Its etcd or its API server still runs on a CA that has expired, though the file has a new one.
    #[serde(default)]
    pub(crate) runs_on_expired_ca: bool,
    #[serde(default)]
    pub(crate) rotation: Option<Rotation>,
    /// It has more than a kubelet's certificate.
    pub(crate) is_control_plane: bool,
    /// It has the key of `ca`.
    pub(crate) can_sign: bool,
    /// It runs an API server, which it can ask about other nodes.
    pub(crate) can_observe: bool,
    pub(crate) health: NodeHealth,
    /// The node that has the cluster's turn to restart, if one has.
    pub(crate) restarting: Option<String>,
    pub(crate) mark: Option<RunMark>,
    /// Of the backup that a rollback would restore.
    pub(crate) backup: Option<BackupOrigin>,
    /// A change to its files was killed, or failed.
    pub(crate) is_unfinished: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct NodeHealth {
    /// Each component that has a static pod, and why it is not healthy.
    pub(crate) components: BTreeMap<Pod, Option<String>>,
    /// The servers that present another certificate than the one on disk.
    pub(crate) outdated: Vec<Pod>,
    /// How many of etcd's voters are healthy, if this node's member says.
    pub(crate) etcd_voters: Option<usize>,
}

/// A node's place in the order. The fields count from the first, and `false` goes before `true`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    /// A killed run may have left it in the middle of a restart.
    lacks_the_turn: bool,
    is_worker: bool,
    is_unexpired: bool,
    /// One that was unhealthy before the run goes last, so that its failure holds up no other control-plane node.
    /// For a restart, which may be its cure, it goes first.
    can_wait: bool,
    /// An earlier try may have broken it, and must then not break another.
    is_settled: bool,
}

impl NodeSurvey {
    /// What the cluster lists as a worker has no say in others' affairs, whatever it claims to be.
    pub(crate) fn of_a_worker(self) -> Self {
        Self { can_sign: false, can_observe: false, restarting: None, ..self }
    }

    /// Its name in the cluster, which ssh's name for it need not be.
    pub(crate) fn node_name(&self) -> Option<String> {
        signing::node_name(&self.leaves.get(&Leaf::Kubelet)?.subject)
    }

    pub(crate) fn has_expired(&self, leaf: Leaf) -> bool {
        self.leaves.get(&leaf).is_some_and(|certificate| certificate.not_after < self.time)
    }

    pub(crate) fn certificate(&self, name: CertName) -> Option<&Certificate> {
        match name {
            CertName::Leaf(leaf) => self.leaves.get(&leaf),
            CertName::Ca(ca) => self.roots.get(&ca),
        }
    }

    /// No restart can end well here before a renewal.
    pub(crate) fn needs_renewal(&self) -> bool {
        self.has_lapsed() || self.leaves.keys().any(|leaf| self.has_expired(*leaf))
    }

    pub(crate) fn mark_of(&self, run: &Run) -> Option<&RunMark> {
        self.mark.as_ref().filter(|mark| mark.run.id == run.id)
    }

    /// Whether `run` has replaced all that it set out to replace here.
    pub(crate) fn has_files_of(&self, run: &Run) -> bool {
        let is_replaced =
            |(name, old): (&CertName, &String)| self.certificate(*name).is_some_and(|it| it.fingerprint() != *old);
        let is_whole = |mark: &RunMark| mark.before.is_empty() || !self.is_unfinished;
        self.mark_of(run).is_some_and(|mark| is_whole(mark) && mark.before.iter().all(is_replaced))
    }

    /// The components that were unhealthy before the first try of `run`.
    pub(crate) fn down_before(&self, run: &Run) -> BTreeSet<Pod> {
        self.mark_of(run)
            .map_or_else(|| self.health.down().map(|(pod, _)| pod.clone()).collect(), |it| it.was_down.clone())
    }

    pub(crate) fn rank(&self, run: &Run, restarting: Option<&str>, restarts_only: bool) -> Rank {
        Rank {
            lacks_the_turn: restarting.is_none() || restarting != self.node_name().as_deref(),
            is_worker: !self.is_control_plane,
            is_unexpired: !self.has_lapsed(),
            can_wait: self.down_before(run).is_empty() == restarts_only,
            is_settled: self.mark_of(run).is_none_or(|mark| mark.stage > Stage::Begun),
        }
    }

    pub(crate) fn has_lapsed(&self) -> bool {
        let has_expired_ca = |leaf: Leaf| self.roots.get(&leaf.ca()).is_some_and(|root| root.not_after < self.time);
        let has_lapsed = |leaf| self.has_expired(leaf) || (self.leaves.contains_key(&leaf) && has_expired_ca(leaf));
        self.runs_on_expired_ca || SERVING.into_iter().any(has_lapsed)
    }

    /// `None` where none runs.
    fn api_server_works(&self) -> Option<bool> {
        Some(self.health.components.get(&Component::ApiServer.into())?.is_none() && !self.has_lapsed())
    }
}

/// No API server among these nodes works, so there is no health left to keep.
pub(crate) fn is_outage<'a>(nodes: impl IntoIterator<Item = &'a NodeSurvey>) -> bool {
    let api_servers: Vec<_> = nodes.into_iter().filter_map(NodeSurvey::api_server_works).collect();
    !api_servers.is_empty() && !api_servers.contains(&true)
}

/// Refuses a restart of `pod` that would stop the last API server that is ready. With no other at all, it only warns.
pub(crate) fn check_api_server_is_spare(
    pod: &Pod,
    node: &str,
    servers: &BTreeMap<String, bool>,
) -> Result<Option<String>> {
    let others: Vec<_> = servers.iter().filter(|(name, _)| *name != node).collect();
    // Under a name that the cluster does not know, this node's own is among the others.
    let own = usize::from(!servers.contains_key(node));
    if others.iter().filter(|(_, is_ready)| **is_ready).count() > own {
        return Ok(None);
    }
    if servers.len() == 1 {
        return Ok(Some(format!("this is the only API server, so the Kubernetes API is down while {pod} restarts")));
    }
    let down = list(others.iter().filter(|(_, is_ready)| !**is_ready).map(|(name, _)| name));
    Err(Error::refused(format!("restarting {pod} here would stop the last API server that is ready (not {down})"))
        .with_hint("bring another back first"))
}

impl NodeHealth {
    /// Each with the reason.
    pub(crate) fn down(&self) -> impl Iterator<Item = (&Pod, &str)> {
        self.components.iter().filter_map(|(pod, fault)| Some((pod, fault.as_deref()?)))
    }

    /// Why the next node must still wait. The `excused` components need not be healthy.
    pub(crate) fn lack(&self, excused: &BTreeSet<Pod>, etcd_voters: Option<usize>) -> Option<String> {
        let down = self.down().find(|(pod, _)| !excused.contains(pod));
        let down = down.map(|(pod, fault)| format!("{pod} is not healthy: {fault}"));
        let outdated = || self.outdated.first().map(|pod| format!("{pod} still serves its old certificate"));
        let etcd = || match (etcd_voters?, self.etcd_voters) {
            (_, None) => Some("its etcd member does not answer".into()),
            (had, Some(has)) => (has < had).then(|| format!("etcd has {has} healthy members, and had {had}")),
        };
        down.or_else(outdated).or_else(etcd)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn health(api_server: Option<&str>, etcd_voters: Option<usize>) -> NodeHealth {
        let components = [(Component::ApiServer.into(), api_server.map(Into::into))].into();
        NodeHealth { components, outdated: Vec::new(), etcd_voters }
    }

    #[test]
    fn the_next_node_waits_for_health_for_new_certificates_and_for_etcd() {
        let none = &BTreeSet::new();
        assert_eq!(health(None, Some(3)).lack(none, Some(2)), None);
        assert_eq!(health(None, Some(2)).lack(none, Some(3)).unwrap(), "etcd has 2 healthy members, and had 3");
        assert!(health(None, None).lack(none, Some(3)).is_some());
        assert_eq!(health(None, None).lack(none, None), None);
        let outdated = NodeHealth { outdated: vec![Component::Etcd.into()], ..health(None, None) };
        assert_eq!(outdated.lack(none, None).unwrap(), "etcd still serves its old certificate");

        let down = health(Some("500"), None);
        assert_eq!(down.lack(none, None).unwrap(), "kube-apiserver is not healthy: 500");
        assert_eq!(down.lack(&[Component::ApiServer.into()].into(), None), None);
    }

    #[test]
    fn the_last_api_server_of_several_is_kept() {
        let judge = |node, ready: &[bool]| {
            let servers = (1..).map(|number| format!("cp{number}")).zip(ready.iter().copied()).collect();
            check_api_server_is_spare(&Component::Etcd.into(), node, &servers).map(|warning| warning.is_some())
        };
        assert_eq!([judge("cp1", &[true, false, true]), judge("cp1", &[true])], [Ok(false), Ok(true)]);
        assert!(judge("cp1", &[true, false, false]).unwrap_err().message().ends_with("that is ready (not cp2, cp3)"));
        assert!(judge("alias", &[true, false]).is_err() && judge("cp1", &[]).is_err());
        assert_eq!(judge("alias", &[true, true]), Ok(false));
    }
}
