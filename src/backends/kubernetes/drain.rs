//! Pods as the cluster's workload, and their eviction.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use http::StatusCode;
use serde_json::json;

use super::client::{Api, Change, Query, Status};
use super::objects::cordon::CordonedNode;
use super::objects::node::{Taint, path_of};
use super::objects::pod::{PODS, Pod};
use super::volumes::Claims;
use crate::nodes::{Availability, Eviction, Fleet, Node, Placement, Workload};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

pub(super) fn pods_on(api: &Api, node: &Node) -> Result<Vec<Pod>> {
    // It may have the name of a Node, whose pods are not its own.
    if node.member_only {
        return Ok(Vec::new());
    }
    api.run(api.list(&Query::all(PODS).whose("spec.nodeName", &node.hostname)))
}

pub(super) fn workload(api: &Api, fleet: &Fleet, taints: &HashMap<String, Vec<Taint>>) -> Result<(Workload, Claims)> {
    let pods: Vec<Pod> = api.run(api.list(&Query::all(PODS)))?;
    let claims = Claims::of(&pods);
    let nodes = fleet.nodes.iter().filter(|node| !node.member_only);
    let ids: HashMap<_, _> = nodes.map(|node| (node.hostname.as_str(), node.id.as_str())).collect();
    let mut workload = Workload::default();
    for pod in pods {
        let name = Some(pod.spec.node_name.as_str()).filter(|name| !name.is_empty());
        let task = pod.task(name.map(|name| *ids.get(name).unwrap_or(&name)));
        if !task.state.is_finished() {
            let fits = |node: &Node| pod.spec.allows(node, taints.get(&node.id).map_or(&[], Vec::as_slice));
            let placement = || pod.fixed_placement().unwrap_or_else(|| Placement::among(&fleet.nodes, fits));
            workload.placements.entry(task.service.clone()).or_insert_with(placement);
        }
        workload.tasks.push(task);
    }
    Ok((workload, claims))
}

#[derive(Default)]
pub(super) struct Evictor {
    /// By node ID, the UIDs of the pods that were there before its drain.
    original: HashMap<String, HashSet<String>>,
    /// The services that it has asked to give up a pod.
    asked: HashSet<String>,
}

impl Evictor {
    pub(super) fn has_asked(&self, service: &str) -> bool {
        self.asked.contains(service)
    }

    /// Asks once for each pod that can move.
    pub(super) fn evict(&mut self, api: &Api, node: &Node) -> Result<Eviction> {
        let (pods, mut eviction) = (pods_on(api, node)?, Eviction::default());
        let original = match self.original.entry(node.id.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(older_than_drain(api, node, &pods)?),
        };
        for pod in pods.iter().filter(|pod| !pod.state().is_finished() && !pod.is_terminating()) {
            // Its own replacement could come back as well, without end.
            if pod.caveats().tolerates_cordon && !original.contains(&pod.metadata.uid) {
                eviction.returned.push(pod.name());
                continue;
            }
            let obstacle = match pod.fixed_placement() {
                None => {
                    self.asked.insert(pod.service());
                    evict_one(api, pod)?
                }
                Some(Placement::Unmanaged) => Some("nothing would recreate it".into()),
                Some(_) => None,
            };
            eviction.held.extend(obstacle.map(|obstacle| format!("cannot evict pod {}: {obstacle}", pod.name())));
        }
        Ok(eviction)
    }
}

/// The UIDs of those `pods`, and of any whose age cannot be told. `node` is as it was before this run changed it.
fn older_than_drain(api: &Api, node: &Node, pods: &[Pod]) -> Result<HashSet<String>> {
    let began = match node.availability {
        Availability::Drain => {
            api.run(api.get(&path_of(&node.hostname)))?.as_ref().and_then(CordonedNode::draining_since)
        }
        _ => None,
    };
    let is_older = |pod: &&Pod| {
        let created = pod.metadata.creation_timestamp.as_ref().and_then(|time| time.parse::<Timestamp>().ok());
        // Times are in whole seconds, and a replacement is often made within the cordon's.
        created.zip(began).is_none_or(|(created, began)| created < began)
    };
    Ok(pods.iter().filter(is_older).map(|pod| pod.metadata.uid.clone()).collect())
}

/// `None` when the pod is on its way out.
fn evict_one(api: &Api, pod: &Pod) -> Result<Option<String>> {
    let eviction = json!({
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"namespace": pod.metadata.namespace, "name": pod.metadata.name},
        // A StatefulSet's replacement has the same name, on another node.
        "deleteOptions": {"preconditions": {"uid": pod.metadata.uid}},
    });
    let reply = api.attempt(&format!("{}/eviction", pod.path()), Change::Create(eviction))?;
    if reply.status.is_success() || reply.status == StatusCode::NOT_FOUND {
        return Ok(None);
    }
    let refusal: Status = reply.parse().unwrap_or_default();
    if refusal.details.causes.iter().any(|cause| cause.reason == "NamespaceTerminating") {
        return Ok(Some("its namespace is being deleted, and it will go with that".into()));
    }
    let cause = refusal.details.causes.into_iter().map(|cause| cause.message).find(|cause| !cause.is_empty());
    match reply.status {
        StatusCode::TOO_MANY_REQUESTS | StatusCode::CONFLICT => Ok(Some(cause.unwrap_or(refusal.message))),
        // Such as a pod under two budgets, which no waiting fixes.
        _ => {
            let error = api.refusal(&reply);
            Err(Error::incomplete(format!("cannot evict pod {}: {error}", pod.name()))
                .with_hint("the node stays cordoned; fix that and run the command again"))
        }
    }
}
