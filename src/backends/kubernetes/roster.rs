//! Which hosts a cluster has, for logging in to them.

use std::path::PathBuf;

use super::client::{Api, Query};
use super::objects::node::{NODES, NodeObject};
use crate::Result;
use crate::certs::certificate::Certificate;
use crate::nodes::connection::kubernetes::{ApiConnection, KubernetesConnection};
use crate::nodes::selection::Host;
use crate::nodes::{Node, NodeStatus};

pub(crate) struct Roster {
    api: Api,
    /// For a stored connection, what to do if another cluster answers.
    reconnect: Option<String>,
}

impl Roster {
    pub(crate) fn of_connection(connection: &KubernetesConnection) -> Result<Self> {
        Ok(Self {
            api: Api::open(&connection.api)?,
            reconnect: Some(format!("run `{}`", connection.reconnect_command())),
        })
    }

    pub(crate) fn of_kubeconfig(paths: Vec<PathBuf>) -> Result<Self> {
        Ok(Self { api: Api::of_kubeconfig(paths, None)?, reconnect: None })
    }

    pub(crate) fn server(&self) -> &str {
        self.api.server()
    }

    pub(crate) fn connection(&self) -> &ApiConnection {
        self.api.connection()
    }

    /// The kubeconfig's CAs, if they are the cluster's own and not those of a proxy before it.
    pub(crate) fn cluster_cas(&self) -> Option<Vec<Certificate>> {
        let (cas, client) = (self.api.trusted_cas(), self.api.client_certificate());
        let is_kubeadm_s = |ca: &Certificate| ca.subject.common_name().as_deref() == Some("kubernetes");
        let signed_the_client = |ca: &Certificate| client.as_ref().is_some_and(|client| client.issuer == ca.subject);
        cas.iter().any(|ca| is_kubeadm_s(ca) || signed_the_client(ca)).then_some(cas)
    }

    pub(crate) fn in_maintenance(&self) -> Result<Vec<Node>> {
        in_maintenance(&self.api)
    }

    pub(crate) fn hosts(&self) -> Result<Vec<Host>> {
        self.api.run(async {
            if let Some(reconnect) = &self.reconnect {
                self.api.check_identity(reconnect).await?;
            }
            let objects: Vec<NodeObject> = self.api.list(&Query::all(NODES).cached()).await?;
            Ok(objects.into_iter().map(|object| Host::of(&object.into_node())).collect())
        })
    }
}

/// As the API server remembers them, which it does even without etcd.
pub(super) fn in_maintenance(api: &Api) -> Result<Vec<Node>> {
    let objects: Vec<NodeObject> = api.run(api.list(&Query::all(NODES).cached()))?;
    Ok(objects.into_iter().map(NodeObject::into_node).filter(|node| node.maintenance.is_some()).collect())
}

/// For work on etcd, which has to go on when no API server answers.
pub(crate) fn known_maintenance(asked: Result<Vec<Node>>) -> Vec<Node> {
    asked
        .inspect_err(|error| tracing::info!("not checked whether a node is in maintenance: {error}"))
        .unwrap_or_default()
}

/// Those that are ready, and not in maintenance, come first.
pub(super) async fn control_plane_hosts(api: &Api) -> Result<Vec<Host>> {
    let query = Query::all(NODES).labelled("node-role.kubernetes.io/control-plane").cached();
    let mut nodes: Vec<_> = api.list(&query).await?.into_iter().map(NodeObject::into_node).collect();
    nodes.sort_by_key(|node| (node.status != NodeStatus::Ready, node.maintenance.is_some()));
    Ok(nodes.iter().map(Host::of).collect())
}
