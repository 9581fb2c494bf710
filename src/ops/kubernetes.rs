//! Settles, once, which Kubernetes cluster is meant and how it is reached.

use std::path::{Path, PathBuf};

use super::Cluster;
use super::nodes::Connected;
use crate::backends::kubernetes;
use crate::nodes::connection::NodeConnection;
use crate::nodes::connection::kubernetes::{ApiConnection, EtcdConnection, KubernetesConnection};
use crate::state::State;
use crate::state::settings::Key;
use crate::support::files;
use crate::support::text::{list, shell_word};
use crate::{Error, Result};

pub(crate) use crate::backends::kubernetes::parse_endpoint as parse_etcd_endpoint;

/// What the operator named. The rest comes from the environment and the settings.
#[derive(Default)]
pub(crate) struct KubernetesTarget {
    pub(crate) kubeconfig: Option<PathBuf>,
    pub(crate) context: Option<String>,
    pub(crate) etcd_endpoints: Vec<String>,
    pub(crate) cert_dir: Option<PathBuf>,
}

impl Cluster {
    pub(crate) fn connect_kubernetes(
        &self,
        target: KubernetesTarget,
        replace: bool,
        dry_run: bool,
    ) -> Result<Connected> {
        let named_dir = target.cert_dir.as_deref().map(absolute).transpose()?;
        let state = self.state.read_if_present()?.unwrap_or_default();
        let cert_dir = self.pki_dir(target.cert_dir, &state)?;
        let kubeconfigs = self.kubeconfigs(target.kubeconfig, &cert_dir)?;
        let mut connection = KubernetesConnection {
            api: kubernetes::identify_api(kubeconfigs, target.context.as_deref())?,
            etcd: EtcdConnection { cert_dir, endpoints: target.etcd_endpoints, ..EtcdConnection::default() },
        };
        connection.etcd = kubernetes::identify_etcd(&connection)?;
        let connected = self.connect_nodes(NodeConnection::Kubernetes(connection), replace, dry_run)?;
        if let Some(directory) = named_dir {
            self.adopt_cert_dir(&directory, &state, dry_run)?;
        }
        Ok(connected)
    }

    /// Otherwise `status` and `certs` would take this machine's own tree for the cluster's.
    fn adopt_cert_dir(&self, directory: &Path, state: &State, dry_run: bool) -> Result<()> {
        // A copy of etcd's files alone is no tree to check.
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
    pub(super) fn usual_kubernetes(&self, state: &State) -> Result<ApiConnection> {
        match &state.connections.nodes {
            Some(NodeConnection::Kubernetes(connection)) => Ok(connection.api.clone()),
            _ => kubernetes::identify_api(self.kubeconfigs(None, &self.pki_dir(None, state)?)?, None),
        }
    }

    /// kubectl's choice, and failing that kubeadm's `admin.conf`.
    fn kubeconfigs(&self, named: Option<PathBuf>, cert_dir: &Path) -> Result<Vec<PathBuf>> {
        if let Some(path) = named {
            return Ok(vec![absolute(&path)?]);
        }
        let (candidates, wanted): (Vec<_>, _) = match self.environment.path("KUBECONFIG") {
            Some(paths) => (std::env::split_paths(&paths).collect(), usize::MAX),
            None => {
                let own = self.environment.path("HOME").map(|home| home.join(".kube/config"));
                (own.into_iter().chain([files::parent(cert_dir).join("admin.conf")]).collect(), 1)
            }
        };
        let present = candidates.iter().filter(|path| path.exists()).take(wanted);
        let present: Vec<_> = present.map(|path| absolute(path)).collect::<Result<_>>()?;
        if present.is_empty() {
            let tried = list(candidates.iter().map(|path| path.display()));
            return Err(Error::failed(format!("there is no kubeconfig at {tried}"))
                .with_hint("name one with `daytwo connect kubernetes --kubeconfig FILE`"));
        }
        Ok(present)
    }
}

fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(|cause| Error::io("find", path, cause))
}
