//! Where a Kubernetes cluster's etcd is, as the API server tells it.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::client::{Api, Query};
use super::objects::Object;
use super::objects::pod::pods_in;
use crate::Result;
use crate::etcd::parse_endpoint;
use crate::nodes::Labels;
use crate::support::document;

const CLIENT_URLS: &str = "kubeadm.kubernetes.io/etcd.advertise-client-urls";

pub(super) enum EtcdLocation {
    At(BTreeSet<String>),
    /// kubeadm's configuration names an external etcd.
    External,
    /// Nothing in the cluster says.
    Unknown,
}

/// `endpoints` are the configured ones. With none, the etcd pods name them.
pub(super) async fn locate(api: &Api, mut endpoints: BTreeSet<String>) -> Result<EtcdLocation> {
    if endpoints.is_empty() {
        let query = Query::all(pods_in("kube-system")).labelled("component=etcd").cached().metadata_only();
        let pods: Vec<Object> = api.list(&query).await?;
        let urls = pods.iter().filter_map(|pod| pod.metadata.annotation(CLIENT_URLS));
        endpoints.extend(urls.flat_map(|urls| urls.split(',')).filter_map(|url| parse_endpoint(url).ok()));
        // kubeadm writes that annotation only on a stacked etcd.
        if !endpoints.is_empty() {
            return Ok(EtcdLocation::At(endpoints));
        }
    }
    Ok(match is_external(api).await? {
        true => EtcdLocation::External,
        false if endpoints.is_empty() => EtcdLocation::Unknown,
        false => EtcdLocation::At(endpoints),
    })
}

async fn is_external(api: &Api) -> Result<bool> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct ConfigMap {
        data: Labels,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct ClusterConfiguration {
        etcd: EtcdSettings,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct EtcdSettings {
        external: Option<serde::de::IgnoredAny>,
    }
    let map: Option<ConfigMap> = api.get_cached("/api/v1/namespaces/kube-system/configmaps/kubeadm-config").await?;
    let Some(text) = map.and_then(|mut map| map.data.remove("ClusterConfiguration")) else { return Ok(false) };
    let configuration: ClusterConfiguration =
        document::from_yaml(&text).map_err(|error| error.about("the ConfigMap kubeadm-config"))?;
    Ok(configuration.etcd.external.is_some())
}
