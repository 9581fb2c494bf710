//! How a Kubernetes cluster is reached.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::ssh::SshSettings;
use crate::nodes::selection::Host;
use crate::support::text::{path_flag, shell_word};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct KubernetesConnection {
    pub(crate) api: ApiConnection,
    pub(crate) etcd: EtcdConnection,
}

impl KubernetesConnection {
    /// The command that makes this connection anew. Without its flags it would take whatever kubectl now uses.
    pub(crate) fn reconnect_command(&self) -> String {
        self.reconnect_command_with(&match &self.etcd.via_ssh {
            None => path_flag("--cert-dir", &self.etcd.cert_dir),
            Some(ViaSsh { cert_dir: None, .. }) => " --via-ssh".into(),
            Some(ViaSsh { cert_dir: Some(path), .. }) => format!("{} --via-ssh", path_flag("--cert-dir", path)),
        })
    }

    /// For a machine that has none of etcd's files. An external etcd has its own.
    pub(crate) fn how_to_get_etcd_files(&self, external: Option<EtcdFiles>) -> String {
        const WANTED: &str = "etcd/ca.crt, etcd/healthcheck-client.crt and etcd/healthcheck-client.key";
        let what = match external {
            None => format!("{WANTED} from a control-plane node's PKI directory into a directory DIR"),
            Some(EtcdFiles { ca, certificate, key }) => {
                let [ca, certificate, key] = [&ca, &certificate, &key].map(|path| path.display());
                format!("{ca}, {certificate} and {key} from a control-plane node into a directory DIR, as {WANTED}")
            }
        };
        let [by_copy, by_ssh] = [" --cert-dir DIR", " --via-ssh"].map(|flags| self.reconnect_command_with(flags));
        format!("copy {what}, and run `{by_copy}`; or, to leave the keys there, run `{by_ssh}`")
    }

    fn reconnect_command_with(&self, etcd_files: &str) -> String {
        let (variable, kubeconfig) = match &self.api.kubeconfigs[..] {
            [only] => (String::new(), path_flag("--kubeconfig", only)),
            several => {
                let paths: Vec<_> = several.iter().map(|path| path.to_string_lossy()).collect();
                (format!("KUBECONFIG={} ", shell_word(&paths.join(":"))), String::new())
            }
        };
        let context = shell_word(&self.api.context);
        let endpoints = match &self.etcd.endpoints[..] {
            [] => String::new(),
            urls => format!(" --etcd-endpoints {}", shell_word(&urls.join(","))),
        };
        format!("{variable}daytwo connect kubernetes --replace{kubeconfig} --context {context}{etcd_files}{endpoints}")
    }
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
    /// What `HTTPS_PROXY` was, if the server answered through it. Never with a password.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) proxy: Option<String>,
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
    /// Where the members listened at `connect` or the last `status`, for finding etcd while the API server is down.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) member_urls: BTreeSet<String>,
    /// Those that kubeadm's configuration named for an external etcd, kept for the same reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) external_files: Option<EtcdFiles>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) via_ssh: Option<ViaSsh>,
}

/// etcd is asked by daytwo on a control-plane node, with that node's files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct ViaSsh {
    /// The PKI directory on the nodes, if it is not their usual one.
    pub(crate) cert_dir: Option<PathBuf>,
    /// The control-plane nodes at `connect` or the last `status`, for when the API server cannot list them.
    pub(crate) hosts: Vec<Host>,
    #[serde(skip)]
    pub(crate) settings: SshSettings,
}

/// What a client of etcd needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct EtcdFiles {
    pub(crate) ca: PathBuf,
    pub(crate) certificate: PathBuf,
    pub(crate) key: PathBuf,
}
