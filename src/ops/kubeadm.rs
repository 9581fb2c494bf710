//! `kubeadm join` and `kubeadm reset` on another host: what it is asked, and its part.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Cluster;
use super::certs::Peers;
use super::hosts::{Hosts, Remote};
use crate::backends::kubeadm::{self, Invitation};
use crate::backends::kubernetes::NodeApi;
use crate::backends::pki::disk::LocalDisk;
use crate::backends::ssh::call;
use crate::backends::ssh::serve::Request;
use crate::certs::compare::SharedKeys;
use crate::certs::layout::Leaf;
use crate::nodes::connection::NodeConnection;
use crate::nodes::selection::Host;
use crate::state::State;
use crate::{Error, Result};

/// For the node's own work around a run of kubeadm.
const MARGIN: Duration = Duration::from_secs(180);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Inspect {
    cert_dir: Option<PathBuf>,
}
call!(Inspect, "kubeadm.inspect" => KubeadmHost);

/// A host on which kubeadm runs.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct KubeadmHost {
    /// The name in its kubelet's certificate, or else its hostname.
    pub(super) node: String,
    /// It has a kubelet's kubeconfig or a CA.
    pub(super) is_in_a_cluster: bool,
    keys: SharedKeys,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Run {
    cert_dir: Option<PathBuf>,
    timeout: Duration,
    task: Task,
}
call!(Run, "kubeadm.run" => Option<Invitation>);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Task {
    /// On a control-plane node: whether another could join.
    CheckEndpoint,
    /// On a control-plane node. It alone has an answer.
    Invite,
    /// With the token's ID.
    DeleteToken(String),
    Join(Invitation),
    Reset,
}

/// kubeadm on one host, through daytwo there.
pub(super) struct Kubeadm<'a> {
    pub(super) host: KubeadmHost,
    remote: Remote<'a>,
    cert_dir: Option<PathBuf>,
}

impl<'a> Kubeadm<'a> {
    /// Fails unless kubeadm runs there.
    pub(super) fn on(hosts: &Hosts<'a>, host: &Host, state: &State) -> Result<Self> {
        let cert_dir = match &state.connections.nodes {
            Some(NodeConnection::Kubernetes(it)) => it.etcd.via_ssh.as_ref().and_then(|via| via.cert_dir.clone()),
            _ => None,
        };
        let inspected = hosts.connect(host).and_then(|it| Ok((it.ask(&Inspect { cert_dir: cert_dir.clone() })?, it)));
        let (host, remote) = inspected.map_err(|error| error.about(&host.name))?;
        Ok(Self { host, remote, cert_dir })
    }

    /// Clusters share names such as `cp1`, and ssh may lead to another's.
    pub(super) fn check_is_in_no_other_cluster(&self, hosts: &mut Hosts<'_>) -> Result<()> {
        if self.host.is_in_a_cluster && !(self.host.keys.has_cluster_ca() && hosts.cluster_cas().is_some()) {
            return Err(Error::refused(format!("nothing shows that ssh to {} leads into this cluster", self.name()))
                .with_hint("its ca.crt must be readable, and the connection's kubeconfig must have that CA"));
        }
        hosts.check_one_cluster(&[(self.name(), &self.host.keys)])
    }

    pub(super) fn name(&self) -> &str {
        &self.remote.name
    }

    pub(super) fn run(&self, task: Task, timeout: Duration) -> Result<Option<Invitation>> {
        let call = Run { cert_dir: self.cert_dir.clone(), timeout, task };
        self.remote.ask_within(&call, timeout.saturating_add(MARGIN)).map_err(|error| error.about(self.name()))
    }
}

impl Cluster {
    /// False for a request that is not for kubeadm.
    pub(super) fn serve_kubeadm(&self, request: &Request) -> bool {
        request.serve(|Inspect { cert_dir }| {
            kubeadm::minor_version().map_err(|error| error.with_hint("install kubeadm and the kubelet there"))?;
            let folders = self.own_folders(cert_dir)?;
            let traces = [folders.kubeconfigs.join(Leaf::Kubelet.name()), folders.certificates.join("ca.crt")];
            Ok(KubeadmHost {
                node: Peers::of(self, &folders).node,
                keys: SharedKeys::read(&LocalDisk, &folders),
                is_in_a_cluster: traces.iter().any(|it| it.exists()),
            })
        }) || request.serve(|run| self.run_kubeadm(run))
    }

    fn run_kubeadm(&self, Run { cert_dir, timeout, task }: Run) -> Result<Option<Invitation>> {
        let folders = self.own_folders(cert_dir)?;
        let api = NodeApi::of(&folders);
        let configuration = || {
            let text = api.cluster_configuration()?.unwrap_or_default();
            let has_endpoint = text.lines().filter_map(|line| line.strip_prefix("controlPlaneEndpoint:"));
            match has_endpoint.map(|value| value.trim_matches([' ', '"', '\''])).any(|value| !value.is_empty()) {
                true => Ok(text),
                false => Err(Error::refused(
                    "kubeadm-config has no controlPlaneEndpoint, which a second control-plane node needs",
                )
                .with_hint("put a load balancer or a DNS name before the API server, and set it there")),
            }
        };
        match task {
            Task::CheckEndpoint => drop(configuration()?),
            Task::Invite => {
                return Invitation::make(&api.admin_conf, &configuration()?, timeout.saturating_add(MARGIN)).map(Some);
            }
            Task::DeleteToken(id) => kubeadm::delete_token(&api.admin_conf, &id)?,
            Task::Join(invitation) => invitation.join(timeout)?,
            Task::Reset => kubeadm::reset(&folders.certificates, timeout)?,
        }
        Ok(None)
    }
}
