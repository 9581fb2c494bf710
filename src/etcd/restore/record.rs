//! What every node that takes part in a restore keeps of it, so that any machine can finish it.

use serde::{Deserialize, Serialize};

use crate::etcd::snapshot::Peer;
use crate::support::timestamp::Timestamp;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Restore {
    /// The new cluster's token. Its IDs derive from that, so no old member can be taken for a new one.
    pub(crate) token: String,
    pub(crate) began: Timestamp,
    pub(crate) source: Source,
    /// The revision of the source's data.
    pub(crate) revision: u64,
    /// By how much that is raised.
    pub(crate) bump: u64,
    /// The UID of `kube-system` in the source's data.
    pub(crate) kubernetes_id: Option<String>,
    pub(crate) members: Vec<HostedMember>,
    /// The old members that have no part in the new cluster.
    pub(crate) dropped: Vec<HostedMember>,
    /// An earlier restore was left half way, so the data that this one finds is not the old cluster's everywhere.
    #[serde(default)]
    pub(crate) replaces_unfinished: bool,
    /// The Nodes that were ready beforehand. `None` if no API server could say.
    pub(crate) ready_nodes: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Source {
    /// With its SHA-256.
    Backup(String),
    /// With the name of its member.
    Survivor(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HostedMember {
    /// As ssh knows it.
    pub(crate) host: String,
    pub(crate) name: String,
    pub(crate) peer_urls: Vec<String>,
}

/// `restore.json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Progress {
    pub(crate) format_version: u32,
    pub(crate) restore: Restore,
    pub(crate) stage: Stage,
    /// When the restore last got on here.
    pub(crate) time: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Stage {
    /// The old data is in place.
    Entered,
    /// No node gets here before every node has stopped and has its new data at hand.
    Swapping,
    Swapped,
    /// It is kept, since a node with no record could not be told from one that has yet to begin.
    Done,
}

impl Progress {
    pub(crate) const FORMAT_VERSION: u32 = 1;

    /// There is no way back from here but through to the end.
    pub(super) fn is_committed(&self) -> bool {
        self.stage != Stage::Done && (self.stage > Stage::Entered || self.restore.replaces_unfinished)
    }
}

impl HostedMember {
    pub(super) fn new(host: &str, peer: &Peer) -> Self {
        Self { host: host.into(), name: peer.name.clone(), peer_urls: peer.peer_urls.clone() }
    }

    /// What else than its host `--lost` and `--from` may call it.
    pub(super) fn aliases(&self) -> Vec<String> {
        self.as_peer().address().into_iter().chain([self.name.clone()]).filter(|it| !it.is_empty()).collect()
    }

    pub(crate) fn as_peer(&self) -> Peer {
        Peer { name: self.name.clone(), peer_urls: self.peer_urls.clone(), ..Peer::default() }
    }
}

impl Restore {
    pub(crate) fn hosts(&self) -> Vec<String> {
        self.members.iter().map(|member| member.host.clone()).collect()
    }

    pub(crate) fn dropped_hosts(&self) -> Vec<String> {
        self.dropped.iter().map(|member| member.host.clone()).collect()
    }

    /// The value of `--initial-cluster`.
    pub(crate) fn initial_cluster(&self) -> String {
        let pairs = self.members.iter().flat_map(|it| it.peer_urls.iter().map(|url| format!("{}={url}", it.name)));
        pairs.collect::<Vec<_>>().join(",")
    }

    pub(crate) fn raised_revision(&self) -> u64 {
        self.revision.saturating_add(self.bump)
    }
}
