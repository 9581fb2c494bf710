//! How the nodes' source is reached: paths and endpoints, never secrets.

pub(crate) mod kubernetes;
pub(crate) mod ssh;
pub(crate) mod swarm;

use serde::{Deserialize, Serialize};

use self::kubernetes::{ApiConnection, KubernetesConnection};
use self::swarm::SwarmConnection;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum NodeConnection {
    Swarm(SwarmConnection),
    Kubernetes(Box<KubernetesConnection>),
}

impl NodeConnection {
    pub(crate) fn cluster_id(&self) -> &str {
        match self {
            Self::Swarm(swarm) => &swarm.cluster_id,
            Self::Kubernetes(kubernetes) => &kubernetes.api.cluster_id,
        }
    }

    /// Whether `newer` reaches the same cluster in the same way. Its members may have changed in between, and its etcd
    /// may not have answered before.
    pub(crate) fn is_like(&self, newer: &Self) -> bool {
        let (this, newer) = match (self, newer) {
            (Self::Kubernetes(this), Self::Kubernetes(newer)) => (this, newer),
            (Self::Swarm(this), Self::Swarm(newer)) => {
                return (&this.cluster_id, &this.endpoints) == (&newer.cluster_id, &newer.endpoints);
            }
            _ => return false,
        };
        let (etcd, newer_etcd) = (&this.etcd, &newer.etcd);
        ApiConnection { proxy: newer.api.proxy.clone(), ..this.api.clone() } == newer.api
            && (&etcd.cert_dir, &etcd.endpoints) == (&newer_etcd.cert_dir, &newer_etcd.endpoints)
            && etcd.via_ssh.is_some() == newer_etcd.via_ssh.is_some()
            && (etcd.cluster_id.is_none() || etcd.cluster_id == newer_etcd.cluster_id)
    }
}
