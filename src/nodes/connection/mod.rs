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
