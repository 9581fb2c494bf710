//! How a Kubernetes cluster is reached.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct KubernetesConnection {
    pub(crate) api: ApiConnection,
    pub(crate) etcd: EtcdConnection,
}

/// Fixed at `connect`, so that neither the environment nor `kubectl config use-context` can redirect a command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct ApiConnection {
    /// Merged as kubectl merges `KUBECONFIG`: the first to define a name wins.
    pub(crate) kubeconfigs: Vec<PathBuf>,
    pub(crate) context: String,
    /// The UID of the `kube-system` namespace, which lasts as long as the cluster.
    pub(crate) cluster_id: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct EtcdConnection {
    /// The PKI directory that holds etcd's CA and a client certificate.
    pub(crate) cert_dir: PathBuf,
    /// With none, the etcd pods name them.
    pub(crate) endpoints: Vec<String>,
    /// In hexadecimal. `None` when etcd did not answer at `connect`.
    pub(crate) cluster_id: Option<String>,
    /// Where the members listened at `connect`. Kept for finding etcd while the API server is down.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) member_urls: BTreeSet<String>,
}
