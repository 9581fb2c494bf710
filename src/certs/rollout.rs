//! The decisions of a change to many nodes: who goes when, what an earlier try has done, and when a node is well.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::certificate::{Certificate, Chain};
use super::compare::SharedKeys;
use super::layout::Leaf;
use super::pod::{Component, Pod};
use super::signing;
use crate::support::text::list;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// Backups that are further apart than this are from different runs.
const LONGEST_GAP_IN_A_RUN: Duration = Duration::from_secs(3600);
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
    /// It has more than a kubelet's certificate.
    pub(crate) is_control_plane: bool,
    /// It has the key of `ca`.
    pub(crate) can_sign: bool,
    pub(crate) health: NodeHealth,
    /// The node that has the cluster's turn to restart, if one has.
    pub(crate) restarting: Option<String>,
    pub(crate) mark: Option<RunMark>,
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

/// What a change to many nodes leaves on each, as `run.json`, so that the same command goes on from any machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RunMark {
    pub(crate) run: Run,
    /// The fingerprints of the leaves that it set out to replace here.
    pub(crate) before: BTreeMap<Leaf, String>,
    /// Later than this, the same command is a new run.
    pub(crate) until: Timestamp,
    /// It has ended well on every node.
    pub(crate) is_over: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Run {
    /// A digest of what it was asked to do.
    pub(crate) command: String,
    pub(crate) started: Timestamp,
    /// It began with expired certificates, so it ends only when every node is ready.
    pub(crate) is_recovery: bool,
    /// A rollback restores no backup that is older.
    pub(crate) backups_since: Option<Timestamp>,
}

impl NodeSurvey {
    /// Its name in the cluster, which ssh's name for it need not be.
    pub(crate) fn node_name(&self) -> Option<String> {
        signing::node_name(&self.leaves.get(&Leaf::Kubelet)?.subject)
    }

    pub(crate) fn has_expired(&self, leaf: Leaf) -> bool {
        self.leaves.get(&leaf).is_some_and(|certificate| certificate.not_after < self.time)
    }

    /// Whether `run` has replaced all that it set out to replace here.
    pub(crate) fn is_done_in(&self, run: &Run) -> bool {
        let is_replaced =
            |(leaf, old): (&Leaf, &String)| self.leaves.get(leaf).is_some_and(|it| it.fingerprint() != *old);
        let is_whole = |mark: &RunMark| mark.before.is_empty() || !self.is_unfinished;
        self.mark.as_ref().is_some_and(|mark| mark.run == *run && is_whole(mark) && mark.before.iter().all(is_replaced))
    }

    /// Lower goes first. An unhealthy node goes last, so that its failure keeps no other from being renewed, unless
    /// the change is a restart, which may be its cure.
    pub(crate) fn rank(&self, restarting: Option<&str>, restarts_only: bool) -> impl Ord + use<> {
        let has_the_turn = restarting.is_some() && restarting == self.node_name().as_deref();
        (!has_the_turn, !self.is_control_plane, !self.has_lapsed(), self.health.is_well() == restarts_only)
    }

    pub(crate) fn has_lapsed(&self) -> bool {
        SERVING.into_iter().any(|leaf| self.has_expired(leaf))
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

/// The latest try of this `command` that has not ended well.
pub(crate) fn unfinished_run<'a>(
    nodes: impl IntoIterator<Item = &'a NodeSurvey>,
    command: &str,
    now: Timestamp,
) -> Option<Run> {
    let marks = nodes.into_iter().filter_map(|node| node.mark.as_ref());
    let open = marks.filter(|mark| mark.run.command == command && !mark.is_over && now <= mark.until);
    open.map(|mark| mark.run.clone()).max_by_key(|run| run.started)
}

/// Of each node's newest backup, the time of the first that the latest run made. A node that this run passed over
/// would otherwise go back to certificates that may have expired long ago.
pub(crate) fn start_of_latest_run(mut backups: Vec<Timestamp>) -> Option<Timestamp> {
    backups.sort();
    let runs = backups.chunk_by(|earlier, later| *later <= earlier.after(LONGEST_GAP_IN_A_RUN));
    runs.last()?.first().copied()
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
    fn is_well(&self) -> bool {
        self.components.values().all(Option::is_none)
    }

    /// Why the next node must still wait. With no `before`, every component has to be healthy.
    pub(crate) fn lack(&self, before: Option<&Self>, etcd_voters: Option<usize>) -> Option<String> {
        let was_down = |pod| before.is_some_and(|before| before.components.get(pod).is_some_and(Option::is_some));
        let mut down = self.components.iter().filter(|(pod, _)| !was_down(*pod));
        let down = down.find_map(|(pod, fault)| Some(format!("{pod} is not healthy: {}", fault.as_ref()?)));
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
        assert_eq!(health(None, Some(3)).lack(None, Some(2)), None);
        assert_eq!(health(None, Some(2)).lack(None, Some(3)).unwrap(), "etcd has 2 healthy members, and had 3");
        assert!(health(None, None).lack(None, Some(3)).is_some());
        assert_eq!(health(None, None).lack(None, None), None);
        let outdated = NodeHealth { outdated: vec![Component::Etcd.into()], ..health(None, None) };
        assert_eq!(outdated.lack(None, None).unwrap(), "etcd still serves its old certificate");

        let down = health(Some("500"), None);
        assert_eq!(down.lack(None, None).unwrap(), "kube-apiserver is not healthy: 500");
        assert!(down.lack(Some(&health(None, None)), None).is_some());
        assert_eq!(down.lack(Some(&down), None), None);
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

    #[test]
    fn a_run_s_backups_follow_each_other_within_an_hour() {
        let start = |minutes: &[i64]| {
            start_of_latest_run(minutes.iter().map(|it| Timestamp::from_unix(it * 60)).collect())
                .map(|it| it.unix() / 60)
        };
        assert_eq!([start(&[]), start(&[130, 9, 70, 190]), start(&[0, 61])], [None, Some(70), Some(61)]);
    }
}
