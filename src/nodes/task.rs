//! What runs on the nodes: Swarm's tasks and Kubernetes's pods.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Node;
use crate::support::text::display_as_serialized;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Task {
    pub(crate) id: String,
    /// The ID of its node, once it has one. It outlives the node.
    pub(crate) node: Option<String>,
    pub(crate) service: String,
    pub(crate) state: TaskState,
    /// It has been told to stop. On a node that is down it still shows as `running`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) stopping: bool,
    /// Why it failed, or cannot start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) error: Option<Box<str>>,
    #[serde(default, skip_serializing_if = "Caveats::are_none")]
    pub(crate) caveats: Caveats,
}

impl Task {
    pub(crate) fn is_on(&self, node: &Node) -> bool {
        self.node.as_ref() == Some(&node.id)
    }
}

/// What an operator should know before a task is moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub(crate) struct Caveats {
    /// It has an `emptyDir` volume, whose data goes with it.
    pub(crate) empty_dir: bool,
    /// Its replacement may be scheduled on the same node.
    pub(crate) tolerates_cordon: bool,
    /// Its restart policy may be used up, and then nothing replaces it.
    pub(crate) limited_restarts: bool,
}

impl Caveats {
    fn are_none(&self) -> bool {
        *self == Self::default()
    }
}

/// SwarmKit's states, in the order that a task goes through them. A pod is `Running` once it is ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TaskState {
    /// One that is newer than daytwo. It counts as neither running nor finished.
    Unknown,
    New,
    Allocated,
    Pending,
    Assigned,
    Accepted,
    Preparing,
    Ready,
    Starting,
    Running,
    Complete,
    Shutdown,
    Failed,
    Rejected,
    Remove,
    Orphaned,
}

impl TaskState {
    pub(crate) fn is_finished(self) -> bool {
        self > Self::Running
    }
}

display_as_serialized!(TaskState);

/// Every task of the cluster, and where each service may run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Workload {
    pub(crate) tasks: Vec<Task>,
    /// By service name. A service that is not here may run anywhere.
    pub(crate) placements: BTreeMap<String, Placement>,
}

/// What a service's controller wants now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Demand {
    /// It tries to keep this many tasks running: none, once the service has finished or is deleted.
    Replicas {
        wanted: usize,
        /// Why it cannot, in its own words.
        obstacle: Option<String>,
    },
    /// Should it have fewer tasks than that, it starts no more, for this reason.
    NoMore { wanted: usize, reason: String },
    /// Why that cannot be told.
    Unknown(String),
}

impl Demand {
    pub(crate) fn of(wanted: usize) -> Self {
        Self::Replicas { wanted, obstacle: None }
    }
}

/// Where a service's tasks may go, whatever those nodes' status and availability.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Placement {
    /// Only the nodes with these IDs.
    Only(BTreeSet<String>),
    /// Any node but these.
    Except(BTreeSet<String>),
    /// Its tasks belong to their node and never move: a global service, a DaemonSet, a static pod.
    PerNode,
    /// Nothing would recreate its task: a pod with no controller.
    Unmanaged,
}

impl Placement {
    /// Lists whichever side is shorter, so that a snapshot of a large cluster stays small.
    pub(crate) fn among(nodes: &[Node], fits: impl Fn(&Node) -> bool) -> Self {
        let (fitting, others): (Vec<_>, Vec<_>) = nodes.iter().partition(|node| fits(node));
        let ids = |nodes: Vec<&Node>| nodes.into_iter().map(|node| node.id.clone()).collect();
        if fitting.len() <= others.len() { Self::Only(ids(fitting)) } else { Self::Except(ids(others)) }
    }

    pub(crate) fn allows(&self, node: &Node) -> bool {
        match self {
            Self::Only(ids) => ids.contains(&node.id),
            Self::Except(ids) => !ids.contains(&node.id),
            Self::PerNode | Self::Unmanaged => false,
        }
    }
}
