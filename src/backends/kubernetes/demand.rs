//! Asks a workload's controller how many pods it wants.

use serde::Deserialize;

use super::client::{Api, Query};
use super::discovery::Discovery;
use super::objects::Metadata;
use super::objects::controller::{Custom, Job, Replicated, Scale};
use super::objects::pod::deployment_of;
use crate::nodes::Demand;
use crate::support::url::escape;
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Controllers {
    /// Read only for a workload that is not found among Kubernetes's own kinds, and kept if it is whole.
    discovery: Option<Discovery>,
}

/// The parts of a service's name, such as `shop/deployment/web`.
#[derive(Clone, Copy)]
struct Name<'a> {
    namespace: &'a str,
    kind: &'a str,
    name: &'a str,
}

impl Controllers {
    /// `was_evicted` says that this run has sent one of its pods away.
    pub(super) fn demand(&mut self, api: &Api, service: &str, was_evicted: bool) -> Result<Demand> {
        let [namespace, kind, name] = service.splitn(3, '/').collect::<Vec<_>>()[..] else {
            return Err(Error::failed("it names no controller"));
        };
        let name = Name { namespace, kind, name };
        let found = api.run(async {
            match built_in(api, name).await? {
                None => self.custom(api, name).await,
                found => Ok(found),
            }
        })?;
        Ok(found.unwrap_or_else(|| match kind {
            // With `ttlSecondsAfterFinished`, one that the eviction has failed is gone at once.
            "job" if was_evicted => {
                Demand::NoMore { wanted: 1, reason: "it is gone, and was not seen to complete".into() }
            }
            _ => Demand::of(0),
        }))
    }

    /// Operators also reuse the names of built-in kinds, so a workload is gone only if no group has it.
    async fn custom(&mut self, api: &Api, name: Name<'_>) -> Result<Option<Demand>> {
        let discovery = match self.discovery.take().filter(|known| known.silent_group.is_none()) {
            Some(known) => self.discovery.insert(known),
            None => self.discovery.insert(Discovery::read(api).await?),
        };
        let serving: Vec<_> = discovery.resources.iter().filter(|resource| resource.kind == name.kind).collect();
        if serving.is_empty() && name.collection().is_none() {
            return Err(Error::failed(format!("no API serves the kind {}", name.kind)));
        }
        let mut found = Vec::new();
        for resource in serving {
            let path = resource.path_of(name.namespace, name.name);
            found.extend(api.get::<Custom>(&path).await?.map(|object| (resource, path, object)));
        }
        match &found[..] {
            [] => match &discovery.silent_group {
                Some(group) => Err(Error::failed(format!("the API {group}, which may have it, does not answer"))),
                None => Ok(None),
            },
            [(resource, path, object)] if resource.has_scale && !object.metadata.is_being_deleted() => {
                let scale: Option<Scale> = api.get(&format!("{path}/scale")).await?;
                let scale = scale.ok_or_else(|| Error::failed("its scale was not found"))?;
                Ok(Some(explained(api, scale.demand(), &object.metadata).await))
            }
            [(_, _, object)] if object.is_over() => Ok(Some(Demand::of(0))),
            [_] => Err(Error::failed("its kind has no scale subresource")),
            _ => Err(Error::failed("several API groups have an object of that kind and name")),
        }
    }
}

impl Name<'_> {
    /// Where objects of a built-in kind are.
    fn collection(self) -> Option<String> {
        let api = match self.kind {
            "deployment" | "replicaset" | "statefulset" => "apis/apps/v1",
            "job" => "apis/batch/v1",
            "replicationcontroller" => "api/v1",
            _ => return None,
        };
        Some(format!("/{api}/namespaces/{}/{}s", escape(self.namespace), self.kind))
    }
}

/// `None` when Kubernetes's own groups have no such object.
async fn built_in(api: &Api, name: Name<'_>) -> Result<Option<Demand>> {
    let Some(collection) = name.collection() else { return Ok(None) };
    let path = format!("{collection}/{}", escape(name.name));
    let found = match name.kind {
        "job" => api.get::<Job>(&path).await?.map(|job| (job.demand(), job.metadata)),
        _ => api.get::<Replicated>(&path).await?.map(|object| (object.demand(), object.metadata)),
    };
    match found {
        Some((demand, metadata)) if !metadata.is_being_deleted() => Ok(Some(explained(api, demand, &metadata).await)),
        _ if name.kind == "deployment" => replica_sets_of(api, name).await.map(Some),
        found => Ok(found.map(|(demand, _)| demand)),
    }
}

/// They outlive a Deployment that is deleted with `--cascade=orphan`, and go on replacing pods.
async fn replica_sets_of(api: &Api, deployment: Name<'_>) -> Result<Demand> {
    let collection = format!("/apis/apps/v1/namespaces/{}/replicasets", escape(deployment.namespace));
    let mut sets: Vec<Replicated> = api.list(&Query::all(collection)).await?;
    sets.retain(|set| deployment_of(&set.metadata.name, &set.metadata) == Some(deployment.name));
    Ok(Demand::of(sets.iter().map(Replicated::wanted).fold(0, usize::saturating_add)))
}

/// StatefulSets and Jobs say only in an event why they cannot make a pod. The wait goes on as well without it.
async fn explained(api: &Api, demand: Demand, controller: &Metadata) -> Demand {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Event {
        reason: String,
        message: String,
        last_timestamp: Option<String>,
    }
    let Demand::Replicas { wanted: wanted @ 1.., obstacle: None } = demand else { return demand };
    let events = Query::all(format!("/api/v1/namespaces/{}/events", escape(&controller.namespace)));
    let events: Vec<Event> = api.list(&events.whose("involvedObject.uid", &controller.uid)).await.unwrap_or_default();
    let creations = events.into_iter().filter(|event| ["FailedCreate", "SuccessfulCreate"].contains(&&*event.reason));
    let last = creations.max_by_key(|event| (event.last_timestamp.clone(), event.reason == "FailedCreate"));
    Demand::Replicas {
        wanted,
        obstacle: last.filter(|event| event.reason == "FailedCreate").map(|event| event.message),
    }
}
