//! The pods that a local volume ties to their node.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::client::{Api, Query};
use super::objects::Metadata;
use super::objects::pod::Pod;
use super::objects::scheduling::NodeSelector;
use crate::Result;
use crate::nodes::Fleet;

/// By a claim's namespace and name, the pods that use it.
#[derive(Default)]
pub(super) struct Claims(HashMap<(String, String), Vec<String>>);

#[derive(Default, Deserialize)]
#[serde(default)]
struct PersistentVolume {
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    claim_ref: Metadata,
    node_affinity: Affinity,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Affinity {
    required: Option<NodeSelector>,
}

impl Claims {
    pub(super) fn of(pods: &[Pod]) -> Self {
        let mut users = HashMap::<_, Vec<_>>::new();
        for pod in pods {
            for claim in pod.spec.claims() {
                users.entry((pod.metadata.namespace.clone(), claim.into())).or_default().push(pod.name());
            }
        }
        Self(users)
    }

    pub(super) fn tied_to_one_node(&self, api: &Api, fleet: &Fleet) -> Result<HashSet<String>> {
        if self.0.is_empty() {
            return Ok(HashSet::new());
        }
        let volumes: Vec<PersistentVolume> = api.run(api.list(&Query::all("/api/v1/persistentvolumes").cached()))?;
        let users = volumes.into_iter().filter_map(|PersistentVolume { spec }| {
            let (users, nodes) =
                (self.0.get(&(spec.claim_ref.namespace, spec.claim_ref.name))?, spec.node_affinity.required?);
            fleet.nodes.iter().filter(|node| nodes.allows(node)).nth(1).is_none().then_some(users)
        });
        Ok(users.flatten().cloned().collect())
    }
}
