//! The real systems, and the state file standing in for them. All I/O against a cluster is here.

pub(crate) mod boot;
pub(crate) mod ceph;
pub(crate) mod demo;
mod dial;
pub(crate) mod etcd;
mod http;
pub(crate) mod kubeadm;
pub(crate) mod kubelet;
pub(crate) mod kubernetes;
pub(crate) mod local;
pub(crate) mod pki;
mod proxy;
pub(crate) mod runtime;
pub(crate) mod ssh;
pub(crate) mod swarm;
mod tls;

use crate::Result;
use crate::nodes::NodeSource;
use crate::nodes::connection::NodeConnection;

pub(crate) fn open_nodes(connection: &NodeConnection) -> Result<Box<dyn NodeSource>> {
    match connection {
        NodeConnection::Swarm(connection) => swarm::open(connection),
        NodeConnection::Kubernetes(connection) => kubernetes::open(connection),
    }
}
