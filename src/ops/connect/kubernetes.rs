//! `connect kubernetes`: finds the cluster and its etcd once, and stores what it found.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::backends::kubernetes;
use crate::nodes::connection::NodeConnection;
use crate::nodes::connection::kubernetes::{ApiConnection, EtcdConnection, KubernetesConnection, ViaSsh};
use crate::ops::Cluster;
use crate::ops::nodes::Connected;
use crate::state::State;
use crate::state::settings::Key;
use crate::support::files::absolute;
use crate::support::text::shell_word;

/// What the operator named. The rest comes from the environment and the settings.
#[derive(Default)]
pub(crate) struct KubernetesTarget {
    pub(crate) kubeconfig: Option<PathBuf>,
    pub(crate) context: Option<String>,
    pub(crate) etcd_endpoints: Vec<String>,
    pub(crate) cert_dir: Option<PathBuf>,
    pub(crate) via_ssh: bool,
}

impl Cluster {
    pub(crate) fn connect_kubernetes(
        &self,
        mut target: KubernetesTarget,
        replace: bool,
        dry_run: bool,
    ) -> Result<Connected> {
        let state = self.state.read_if_present()?.unwrap_or_default();
        let settings = state.settings.ssh.clone();
        // The directory is then the nodes', and means nothing here.
        let via_ssh = target.via_ssh.then(|| ViaSsh { cert_dir: target.cert_dir.take(), hosts: Vec::new(), settings });
        let named_dir = target.cert_dir.as_deref().map(absolute).transpose()?;
        let cert_dir = self.pki_dir(target.cert_dir, &state)?;
        let kubeconfigs = match target.kubeconfig {
            Some(path) => vec![absolute(&path)?],
            None => kubernetes::find_kubeconfigs(&self.environment, &cert_dir)?,
        };
        let mut connection = KubernetesConnection {
            api: kubernetes::identify_api(kubeconfigs, target.context.as_deref(), &self.environment)?,
            etcd: EtcdConnection { cert_dir, endpoints: target.etcd_endpoints, via_ssh, ..EtcdConnection::default() },
        };
        connection.etcd = kubernetes::identify_etcd(&connection)?;
        let connected = self.connect_nodes(NodeConnection::Kubernetes(connection.into()), replace, dry_run)?;
        if let Some(directory) = named_dir {
            self.adopt_cert_dir(&directory, &state, dry_run)?;
        }
        Ok(connected)
    }

    /// Otherwise `status` and `certs` would take this machine's own certificates for the cluster's.
    fn adopt_cert_dir(&self, directory: &Path, state: &State, dry_run: bool) -> Result<()> {
        // A copy of etcd's files alone is not a PKI that they could check.
        let Some(text) = directory.to_str().filter(|_| directory.join("ca.crt").exists()) else { return Ok(()) };
        match &state.settings.cert_dir {
            Some(present) if present == directory => {}
            Some(present) => self.operator.warn(&format!(
                "the cert-dir setting, which `status` and `certs` use, is still {}; \
                 `daytwo config set cert-dir {}` changes it",
                present.display(),
                shell_word(text)
            )),
            None if dry_run => self.operator.step(&format!("Would set cert-dir to {text}, for `status` and `certs`")),
            None => {
                self.configure(&Key::CertDir, Some(text), false)?;
                self.operator.step(&format!("Set cert-dir to {text}, for `status` and `certs`"));
            }
        }
        Ok(())
    }

    /// The cluster that holds the nodes, or else the one that kubectl would use.
    pub(crate) fn usual_kubernetes(&self, state: &State) -> Result<ApiConnection> {
        match &state.connections.nodes {
            Some(NodeConnection::Kubernetes(connection)) => Ok(connection.api.clone()),
            _ => {
                let kubeconfigs = kubernetes::find_kubeconfigs(&self.environment, &self.pki_dir(None, state)?)?;
                kubernetes::identify_api(kubeconfigs, None, &self.environment)
            }
        }
    }
}
