//! A Kubernetes cluster: its nodes and pods, the etcd behind it, and Rook inside it.

mod client;
mod drain;
mod etcd;
mod membership;
mod objects;
mod observe;
pub(crate) mod rook;
mod source;

use std::path::PathBuf;

use self::client::Api;
pub(crate) use self::etcd::parse_endpoint;
pub(crate) use self::objects::node::parse_nodes;
use self::source::Kubernetes;
use crate::Result;
use crate::nodes::NodeSource;
use crate::nodes::connection::kubernetes::{ApiConnection, KubernetesConnection};

pub(crate) fn open(connection: &KubernetesConnection) -> Result<Box<dyn NodeSource>> {
    Ok(Box::new(Kubernetes::open(connection)?))
}

/// Settles which context is meant, and which cluster answers there.
pub(crate) fn identify_api(kubeconfigs: Vec<PathBuf>, context: Option<&str>) -> Result<ApiConnection> {
    Api::identify(kubeconfigs, context)
}

/// The ID of the etcd that holds this cluster's data, if it answers.
pub(crate) fn identify_etcd(connection: &KubernetesConnection) -> Result<Option<String>> {
    Ok(Kubernetes::open(connection)?.etcd_group().ok().map(|group| group.cluster_id.to_string()))
}
