//! How the nodes' source is reached: paths and endpoints, never secrets.

pub(crate) mod kubernetes;
pub(crate) mod swarm;

use serde::{Deserialize, Serialize};

use self::kubernetes::KubernetesConnection;
use self::swarm::SwarmConnection;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum NodeConnection {
    Swarm(SwarmConnection),
    Kubernetes(KubernetesConnection),
}

impl NodeConnection {
    /// Whether both reach the same cluster in the same way. Its members may have changed in between.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let lasting = |connection: &Self| {
            let mut connection = connection.clone();
            if let Self::Kubernetes(kubernetes) = &mut connection {
                kubernetes.etcd.member_urls.clear();
            }
            connection
        };
        lasting(self) == lasting(other)
    }
}
