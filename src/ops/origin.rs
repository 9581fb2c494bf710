//! Where a report's facts came from.

use std::fmt;

use serde::Serialize;

use crate::nodes::connection::NodeConnection;

/// The cluster that a report is about, and where its facts came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Origin {
    /// The cluster's name: that of its state file, without the extension.
    pub cluster: String,
    /// The system that was queried.
    pub source: Source,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cluster {} ({})", self.cluster, self.source)
    }
}

/// A source of truth for nodes or for storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// The state file itself. Changing it touches no machine.
    State,
    /// A Docker Swarm.
    Swarm,
    /// A Kubernetes cluster and its etcd.
    Kubernetes,
    /// A Ceph cluster.
    Ceph,
    /// A Ceph cluster whose OSDs are Rook's Deployments.
    Rook,
}

impl Source {
    pub(crate) fn of_nodes(connection: &NodeConnection) -> Self {
        match connection {
            NodeConnection::Swarm(_) => Self::Swarm,
            NodeConnection::Kubernetes(_) => Self::Kubernetes,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::State => "state file",
            Self::Swarm => "Swarm",
            Self::Kubernetes => "Kubernetes",
            Self::Ceph => "Ceph",
            Self::Rook => "Rook",
        })
    }
}
