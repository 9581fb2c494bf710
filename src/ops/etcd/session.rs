//! One command's way to etcd: the cluster's connection, or else this node's manifests.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use crate::backends::etcd::Etcd;
use crate::backends::etcd::data_dir::DataDir;
use crate::backends::kubernetes::{self, NodeApi, Roster, known_maintenance};
use crate::backends::pki::pod::StaticPod;
use crate::backends::pki::stoppable::StoppablePod;
use crate::backends::runtime::Runtime;
use crate::certs::layout::Folders;
use crate::certs::manifest::{ETCD_CLIENT_URLS, Manifest};
use crate::certs::pod::Component;
use crate::etcd::backup::ClusterIds;
use crate::etcd::snapshot::Peer;
use crate::etcd::{Group, parse_endpoint};
use crate::nodes::connection::NodeConnection;
use crate::nodes::connection::kubernetes::{EtcdConnection, EtcdFiles, KubernetesConnection};
use crate::ops::Cluster;
use crate::state::State;
use crate::{Error, ErrorKind, Result};

pub(super) struct EtcdSession {
    pub(super) etcd: Etcd,
    endpoints: BTreeSet<String>,
    /// This node's own. Its members' addresses serve when its own member does not answer.
    data_dir: Option<DataDir>,
    connection: Option<KubernetesConnection>,
    /// This node's way to the cluster, where there is no connection.
    node_api: Option<NodeApi>,
    /// A restore has stopped a pod on this node.
    pub(super) is_mid_restore: bool,
    runtime: Runtime,
}

impl Cluster {
    /// Nothing is asked of etcd yet. A PKI directory that is `given` takes the place of the connection.
    pub(super) fn open_etcd(&self, given: Option<PathBuf>, state: &State) -> Result<EtcdSession> {
        if given.is_none()
            && let Some(connection) = self.kubernetes_connection(state)?
        {
            return EtcdSession::connected(connection);
        }
        let folders = self.node_folders(given, state)?;
        let stopped = |component| StoppablePod::find(&folders, component).ok()?.filter(StoppablePod::is_stopped);
        let first_stopped = Component::ALL.into_iter().find(|component| stopped(*component).is_some());
        if let Some(pod) = first_stopped {
            self.operator.warn(&format!("a restore or a recovery has stopped {pod} here"));
        }
        let own = StaticPod::find(&folders, &Component::Etcd.into())?.or_else(|| Some(stopped(Component::Etcd)?.pod));
        if let Some(etcd) = own {
            let session = EtcdSession::of_member(&folders, &etcd.manifest)?;
            return Ok(EtcdSession { is_mid_restore: first_stopped.is_some(), ..session });
        }
        match StaticPod::find(&folders, &Component::ApiServer.into()) {
            Ok(Some(api_server)) => EtcdSession::of_api_server(&folders, &api_server.manifest),
            _ => Err(Error::not_found(format!(
                "no cluster is connected, and {} has no manifest of etcd or of an API server",
                folders.manifest_folder().display()
            ))
            .with_hint("run it as root on a control-plane node, or first run `daytwo connect kubernetes --via-ssh`")),
        }
    }

    pub(super) fn kubernetes_connection<'a>(&self, state: &'a State) -> Result<Option<&'a KubernetesConnection>> {
        match &state.connections.nodes {
            Some(NodeConnection::Kubernetes(connection)) => Ok(Some(connection)),
            Some(NodeConnection::Swarm(_)) => {
                Err(Error::usage(format!("cluster {} is a Swarm, which has no etcd", self.state.cluster_name())))
            }
            None => Ok(None),
        }
    }
}

impl EtcdSession {
    fn connected(connection: &KubernetesConnection) -> Result<Self> {
        let mut etcd = Etcd::new(connection.etcd.clone());
        if etcd.never_had_files() {
            let hint = connection.how_to_get_etcd_files(etcd.external_files());
            return Err(Error::failed("this machine has none of etcd's files to ask it with").with_hint(hint));
        }
        if etcd.remembered_endpoints().is_empty() {
            etcd = Etcd::new(kubernetes::identify_etcd(connection)?);
        }
        let (endpoints, connection) = (etcd.remembered_endpoints(), Some(connection.clone()));
        Ok(Self {
            etcd,
            endpoints,
            data_dir: None,
            connection,
            node_api: None,
            is_mid_restore: false,
            runtime: Runtime::start()?,
        })
    }

    pub(super) fn of_member(folders: &Folders, manifest: &Manifest) -> Result<Self> {
        let etcd = EtcdConnection { cert_dir: folders.certificates.clone(), ..EtcdConnection::default() };
        // It may listen on every address, which is none to connect to.
        let listening =
            manifest.urls(ETCD_CLIENT_URLS).filter(|url| !url.contains("//0.0.0.0") && !url.contains("//[::]"));
        let own = listening.take(1).chain(manifest.urls("--advertise-client-urls"));
        Ok(Self { data_dir: data_dir_of(manifest), ..Self::at(folders, etcd, own.take(1))? })
    }

    /// For an external etcd.
    fn of_api_server(folders: &Folders, manifest: &Manifest) -> Result<Self> {
        let file = |flag| Some(folders.locate(manifest.on_host(manifest.flag(flag)?)));
        let files = || {
            Some(EtcdFiles {
                ca: file("--etcd-cafile")?,
                certificate: file("--etcd-certfile")?,
                key: file("--etcd-keyfile")?,
            })
        };
        let etcd =
            EtcdConnection { cert_dir: folders.certificates.clone(), external_files: files(), ..Default::default() };
        Self::at(folders, etcd, manifest.urls("--etcd-servers"))
    }

    fn at<'a>(folders: &Folders, etcd: EtcdConnection, urls: impl Iterator<Item = &'a str>) -> Result<Self> {
        let endpoints = urls.filter_map(|url| parse_endpoint(url).ok()).collect();
        Ok(Self {
            etcd: Etcd::new(etcd),
            endpoints,
            data_dir: None,
            connection: None,
            node_api: Some(NodeApi::of(folders)),
            is_mid_restore: false,
            runtime: Runtime::start()?,
        })
    }

    /// The first survey of a command, which goes further afield than the later ones.
    pub(super) fn find(&mut self, cluster: &Cluster) -> Result<Group> {
        let failure = match self.survey() {
            Ok(group) => return Ok(group),
            Err(failure) => failure,
        };
        match (self.connection.clone(), &self.data_dir) {
            // A restore from another machine has given etcd a new ID.
            (Some(connection), _) if failure.kind() == ErrorKind::Refused => {
                let reconnect = format!("run `{}`", connection.reconnect_command());
                self.etcd = Etcd::new(EtcdConnection { cluster_id: None, ..connection.etcd });
                let is_ours = |group: &Group| self.kubernetes_id(group) == Some(connection.api.cluster_id.clone());
                let Some(group) = self.survey().ok().filter(is_ours) else {
                    return Err(Error::refused("another cluster's etcd answers than when daytwo was connected")
                        .with_hint(format!("if that is intended, {reconnect}")));
                };
                cluster.operator.warn(&format!("etcd has been restored since daytwo was connected; {reconnect}"));
                Ok(group)
            }
            (_, Some(data_dir)) => {
                let members = data_dir.read().map(|(contents, _)| contents.members).unwrap_or_default();
                self.endpoints.extend(members.into_iter().flat_map(Peer::likely_client_urls));
                self.survey()
            }
            _ => Err(failure),
        }
    }

    pub(super) fn survey(&self) -> Result<Group> {
        let id = self.connection.as_ref().map(|connection| connection.api.cluster_id.as_str());
        self.call(self.etcd.survey_with_quotas(self.endpoints.clone(), id))
    }

    /// For a guard. A full etcd serves nobody, so nothing may stand in the way of its defragmentation.
    pub(super) fn with_maintenance(&self, mut group: Group) -> Group {
        if group.takes_writes() {
            let by_connection = self.connection.as_ref().map(|it| Roster::of_connection(it)?.in_maintenance());
            let asked = by_connection.or_else(|| self.node_api.as_ref().map(NodeApi::in_maintenance));
            group.mark_in_maintenance(&asked.map(known_maintenance).unwrap_or_default());
        }
        group
    }

    pub(super) fn kubernetes_id(&self, group: &Group) -> Option<String> {
        self.call(async { Ok(self.etcd.kubernetes_id(group).await) }).ok()?
    }

    /// What etcd holds comes first, since that is what a backup would be of.
    pub(super) fn cluster_ids(&self, group: Option<&Group>) -> ClusterIds {
        let connected = || Some(self.connection.as_ref()?.api.cluster_id.clone());
        let stored = || self.data_dir.as_ref()?.read().ok()?.0.kubernetes_id;
        ClusterIds {
            cluster_id: group.map_or_else(stored, |group| self.kubernetes_id(group)).or_else(connected),
            etcd_cluster_id: group.map(|group| group.cluster_id.to_string()),
        }
    }

    /// Each call within has a deadline of its own.
    pub(super) fn call<T>(&self, calls: impl Future<Output = Result<T>>) -> Result<T> {
        self.runtime.within("etcd", Duration::MAX, calls).unwrap_or_else(|| Err(Error::failed("etcd does not answer")))
    }
}

pub(super) fn data_dir_of(manifest: &Manifest) -> Option<DataDir> {
    Some(DataDir(manifest.on_host(manifest.flag("--data-dir")?))).filter(|dir| dir.0.is_absolute())
}
