//! The kind of cluster, and its words.

use serde::{Deserialize, Serialize};

use super::Role;

/// The kind of cluster. A snapshot keeps it, so that the same guards and the same words apply there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum System {
    /// Nodes that are only listed in a state file.
    #[default]
    HandRun,
    Swarm,
    Kubernetes,
}

/// Messages use the words of the system that they are about.
impl System {
    /// A node that runs the control plane.
    pub(crate) fn manager(self) -> &'static str {
        if self == Self::Kubernetes { "control-plane node" } else { "manager" }
    }

    /// One vote in the quorum.
    pub(crate) fn member(self) -> &'static str {
        if self == Self::Kubernetes { "etcd member" } else { "manager" }
    }

    /// What `ha enable` needs besides a number. A Kubernetes worker cannot be promoted.
    pub(crate) fn ha_enable_flags(self) -> &'static str {
        if self == Self::Kubernetes { " --to host=NAME --join" } else { "" }
    }

    /// What has the quorum, as the subject of a sentence.
    pub(crate) fn group(self) -> &'static str {
        if self == Self::Kubernetes { "etcd" } else { "the raft group" }
    }

    /// Nothing else works without one, not even removing a member.
    pub(crate) fn how_to_regain_majority(self) -> String {
        let advice = format!("bring the unreachable {}s back", self.member());
        match self {
            Self::HandRun => advice,
            _ => format!("{advice}; if they are lost for good, run `daytwo ha recover --lost NODE`"),
        }
    }

    /// What to call a node that has this role.
    pub(crate) fn role(self, role: Role) -> &'static str {
        if role == Role::Manager { self.manager() } else { "worker" }
    }
}
