//! Where a Kubernetes cluster's etcd is, as the API server tells it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Deserialize;

use super::client::{Api, Query};
use super::objects::Object;
use super::objects::pod::pods_in;
use crate::Result;
use crate::etcd::parse_endpoint;
use crate::nodes::Labels;
use crate::nodes::connection::kubernetes::EtcdFiles;
use crate::support::document;

const CLIENT_URLS: &str = "kubeadm.kubernetes.io/etcd.advertise-client-urls";

pub(super) enum EtcdLocation {
    Stacked(BTreeSet<String>),
    /// kubeadm's configuration names an external etcd: these are the API servers' endpoints and files.
    External(BTreeSet<String>, Option<EtcdFiles>),
    /// Only `--etcd-endpoints` says, and not whether it is stacked.
    Given(BTreeSet<String>),
    /// Nothing in the cluster says.
    Unknown,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ExternalEtcd {
    endpoints: Option<Vec<String>>,
    ca_file: Option<PathBuf>,
    cert_file: Option<PathBuf>,
    key_file: Option<PathBuf>,
}

/// `endpoints` are the configured ones. With none, the etcd pods or kubeadm's configuration name them.
pub(super) async fn locate(api: &Api, endpoints: BTreeSet<String>) -> Result<EtcdLocation> {
    if endpoints.is_empty() {
        let advertised = advertised_by_pods(api).await?;
        if !advertised.is_empty() {
            return Ok(EtcdLocation::Stacked(advertised));
        }
    }
    Ok(match external_etcd(api).await? {
        Some(ExternalEtcd { endpoints: named, ca_file, cert_file, key_file }) => {
            let files = || Some(EtcdFiles { ca: ca_file?, certificate: cert_file?, key: key_file? });
            EtcdLocation::External(named.iter().flatten().filter_map(|url| parse_endpoint(url).ok()).collect(), files())
        }
        None if endpoints.is_empty() => EtcdLocation::Unknown,
        None => match advertised_by_pods(api).await {
            Ok(advertised) if !advertised.is_empty() => EtcdLocation::Stacked(endpoints),
            _ => EtcdLocation::Given(endpoints),
        },
    })
}

/// kubeadm writes this annotation only on a stacked etcd.
async fn advertised_by_pods(api: &Api) -> Result<BTreeSet<String>> {
    let query = Query::all(pods_in("kube-system")).labelled("component=etcd").cached().metadata_only();
    let pods: Vec<Object> = api.list(&query).await?;
    let urls = pods.iter().filter_map(|pod| pod.metadata.annotation(CLIENT_URLS));
    Ok(urls.flat_map(|urls| urls.split(',')).filter_map(|url| parse_endpoint(url).ok()).collect())
}

/// kubeadm's own, as text.
pub(super) async fn cluster_configuration(api: &Api) -> Result<Option<String>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct ConfigMap {
        data: Labels,
    }
    let map: Option<ConfigMap> = api.get_cached("/api/v1/namespaces/kube-system/configmaps/kubeadm-config").await?;
    Ok(map.and_then(|mut map| map.data.remove("ClusterConfiguration")))
}

async fn external_etcd(api: &Api) -> Result<Option<ExternalEtcd>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct ClusterConfiguration {
        etcd: EtcdSettings,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct EtcdSettings {
        external: Option<ExternalEtcd>,
    }
    let Some(text) = cluster_configuration(api).await? else { return Ok(None) };
    let configuration: ClusterConfiguration =
        document::from_yaml(&text).map_err(|error| error.about("the ConfigMap kubeadm-config"))?;
    Ok(configuration.etcd.external)
}
