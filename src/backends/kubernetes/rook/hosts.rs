//! The hosts that Rook still keeps OSDs on.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::backends::kubernetes::objects::Object;

pub(super) const HOSTNAME: &str = "kubernetes.io/hostname";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct CephCluster {
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    storage: Option<Storage>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Storage {
    use_all_nodes: bool,
    nodes: Option<Vec<StorageNode>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StorageNode {
    name: String,
}

/// The names and hostname labels of the nodes that are both in the cluster and in its storage spec.
#[derive(Default)]
pub(super) struct Hosts(BTreeSet<String>);

impl Hosts {
    /// With no CephCluster there is no spec to have left.
    pub(super) fn new(nodes: &[Object], clusters: &[CephCluster]) -> Self {
        let wanted = |name: &str| {
            clusters.is_empty() || clusters.iter().flat_map(|cluster| &cluster.spec.storage).any(|it| it.covers(name))
        };
        let names = nodes
            .iter()
            .map(|node| [&node.metadata.name, node.metadata.label(HOSTNAME).unwrap_or(&node.metadata.name)]);
        Self(names.filter(|names| names.iter().any(|name| wanted(name))).flatten().map(Into::into).collect())
    }

    pub(super) fn contains(&self, host: &str) -> bool {
        self.0.contains(host)
    }
}

impl Storage {
    fn covers(&self, name: &str) -> bool {
        self.use_all_nodes || self.nodes.iter().flatten().any(|node| node.name == name)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn kept(storage: Value) -> Vec<&'static str> {
        let nodes =
            json!([{"metadata": {"name": "w1.example", "labels": {HOSTNAME: "w1"}}}, {"metadata": {"name": "w2"}}]);
        let cluster = CephCluster::deserialize(json!({"spec": {"storage": storage}})).unwrap();
        let hosts = Hosts::new(&Vec::deserialize(nodes).unwrap(), &[cluster]);
        ["w1", "w2", "w3"].into_iter().filter(|host| hosts.contains(host)).collect()
    }

    #[test]
    fn a_host_must_be_in_the_cluster_and_in_the_storage_spec() {
        assert_eq!(kept(json!({"useAllNodes": true})), ["w1", "w2"]);
        assert_eq!(kept(json!({"nodes": [{"name": "w1.example"}, {"name": "w3"}]})), ["w1"]);
        assert!(kept(json!({"nodes": null})).is_empty() && kept(Value::Null).is_empty());
    }
}
