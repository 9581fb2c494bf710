//! Where the cluster hands its CAs to others, and who in it may still hold old keys.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::client::{Api, Change, Query};
use super::from_node::NodeApi;
use super::objects::Metadata;
use crate::Result;
use crate::certs::ca::rotation::blockers::{ApiClient, StoredToken};
use crate::certs::ca::trust::{Swap, swap_in_bundle, swap_in_kubeconfig};
use crate::certs::kubeconfig::Kubeconfig;
use crate::certs::pem;

/// What `kubeadm join` trusts. Nothing else keeps it up to date.
const CLUSTER_INFO: &str = "/api/v1/namespaces/kube-public/configmaps/cluster-info";
/// What aggregated APIs trust. The API servers only ever add to it.
const AUTHENTICATION: &str = "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication";
/// What pods trust, in every namespace.
const ROOT_CA: &str = "kube-root-ca.crt";
/// On `cluster-info`, for commands that log in to no node.
const ROTATION: &str = "daytwo/ca-rotation";

#[derive(Default, Deserialize)]
#[serde(default)]
struct WithData {
    metadata: Metadata,
    data: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PodObject {
    metadata: Metadata,
    spec: PodSpec,
    status: PodStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PodSpec {
    volumes: Vec<Mounted>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PodStatus {
    phase: String,
}

/// A volume, or one source of a projected volume.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Mounted {
    service_account_token: Option<IgnoredAny>,
    config_map: Option<Metadata>,
    projected: Option<Projected>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Projected {
    sources: Option<Vec<Mounted>>,
}

impl NodeApi {
    pub(crate) fn swap_in_cluster_info(&self, swaps: &[Swap]) -> Result<()> {
        self.edit(CLUSTER_INFO, |key, text| {
            let Some(kubeconfig) = (key == "kubeconfig").then(|| Kubeconfig::parse(text)).transpose()? else {
                return Ok(None);
            };
            let values = Some(swap_in_kubeconfig(&kubeconfig, swaps)).filter(|values| !values.is_empty());
            values.map(|values| kubeconfig.with(&values)).transpose()
        })
    }

    pub(crate) fn swap_for_aggregated_apis(&self, swaps: &[Swap]) -> Result<()> {
        self.edit(AUTHENTICATION, |_, text| Ok(swap_in_bundle(text, swaps)))
    }

    /// The namespaces whose pods are not yet given the CAs that `swaps` ask for.
    pub(crate) fn namespaces_without(&self, swaps: &[Swap]) -> Result<Vec<String>> {
        let query = Query::all("/api/v1/configmaps").whose("metadata.name", ROOT_CA);
        let published: Vec<WithData> = self.with(|api| api.run(api.list(&query)))?;
        let lags = |map: &WithData| map.data.values().any(|text| swap_in_bundle(text.as_bytes(), swaps).is_some());
        Ok(published.into_iter().filter(lags).map(|map| map.metadata.namespace).collect())
    }

    /// `None` takes the note away.
    pub(crate) fn note_rotation(&self, description: Option<&str>) -> Result<()> {
        self.with(|api| match api.run(api.get::<WithData>(CLUSTER_INFO))? {
            Some(map) if map.metadata.annotation(ROTATION) != description => {
                let patch = json!({"metadata": {"annotations": {ROTATION: description}}});
                api.write::<IgnoredAny>(CLUSTER_INFO, Change::Merge(patch)).map(drop)
            }
            _ => Ok(()),
        })
    }

    pub(crate) fn api_clients(&self) -> Result<Vec<ApiClient>> {
        let pods: Vec<PodObject> = self.with(|api| api.run(api.list(&Query::all("/api/v1/pods"))))?;
        let is_one = |pod: &PodObject| {
            !["Succeeded", "Failed"].contains(&pod.status.phase.as_str())
                && pod.spec.volumes.iter().any(Mounted::is_from_the_cluster)
        };
        let client = |PodObject { metadata, .. }| ApiClient {
            created: metadata.creation_timestamp.and_then(|text| text.parse().ok()),
            namespace: metadata.namespace,
            name: metadata.name,
        };
        Ok(pods.into_iter().filter(is_one).map(client).collect())
    }

    pub(crate) fn stored_tokens(&self) -> Result<Vec<StoredToken>> {
        let query = Query::all("/api/v1/secrets").whose("type", "kubernetes.io/service-account-token");
        let secrets: Vec<WithData> = self.with(|api| api.run(api.list(&query)))?;
        let stored = |WithData { metadata, data }| StoredToken {
            token: data.get("token").and_then(|text| pem::decode_base64(text)).unwrap_or_default(),
            namespace: metadata.namespace,
            name: metadata.name,
        };
        Ok(secrets.into_iter().map(stored).collect())
    }

    /// Writes the values of a ConfigMap for which `edit` gives new ones.
    fn edit(&self, path: &str, edit: impl Fn(&str, &[u8]) -> Result<Option<Vec<u8>>>) -> Result<()> {
        self.with(|api| {
            let Some(map) = api.run(api.get::<WithData>(path))? else { return Ok(()) };
            let mut data = BTreeMap::new();
            for (key, text) in &map.data {
                data.extend(edit(key, text.as_bytes())?.map(|new| (key, String::from_utf8_lossy(&new).into_owned())));
            }
            if data.is_empty() {
                return Ok(());
            }
            let patch = json!({"metadata": {"resourceVersion": map.metadata.resource_version}, "data": data});
            api.write::<IgnoredAny>(path, Change::Merge(patch)).map(drop)
        })
    }
}

impl Mounted {
    fn is_from_the_cluster(&self) -> bool {
        self.service_account_token.is_some()
            || self.config_map.as_ref().is_some_and(|map| map.name == ROOT_CA)
            || self
                .projected
                .iter()
                .flat_map(|projected| projected.sources.iter().flatten())
                .any(Self::is_from_the_cluster)
    }
}

/// The note of a rotation that is under way.
pub(super) fn rotation_under_way(api: &Api) -> Result<Option<String>> {
    let map: Option<WithData> = api.run(api.get_cached(CLUSTER_INFO))?;
    Ok(map.and_then(|map| map.metadata.annotation(ROTATION).map(Into::into)))
}
