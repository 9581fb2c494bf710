//! A Kubernetes cluster: its nodes and pods, the etcd behind it, and Rook inside it.

mod checkup;
mod client;
mod control_plane;
mod demand;
mod discovery;
mod disruption;
mod drain;
mod etcd_location;
mod from_node;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod lease;
mod membership;
mod objects;
mod observe;
pub(crate) mod rook;
mod roster;
mod source;
mod trust;
mod volumes;

use std::path::PathBuf;

pub(crate) use self::checkup::{Checkup, EtcdCheck};
use self::client::Api;
pub(crate) use self::client::{find_kubeconfigs, is_forbidden};
pub(crate) use self::from_node::{Heartbeat, NodeApi, TURN_DURATION};
pub(crate) use self::objects::node::parse_nodes;
pub(crate) use self::roster::{Roster, known_maintenance};
use self::source::Kubernetes;
use crate::Result;
use crate::nodes::NodeSource;
use crate::nodes::connection::kubernetes::{ApiConnection, EtcdConnection, KubernetesConnection};
use crate::support::environment::Environment;

pub(crate) fn open(connection: &KubernetesConnection) -> Result<Box<dyn NodeSource>> {
    Ok(Box::new(Kubernetes::open(connection)?))
}

/// Finds which context is meant, and which cluster answers there.
pub(crate) fn identify_api(
    kubeconfigs: Vec<PathBuf>,
    context: Option<&str>,
    environment: &Environment,
) -> Result<ApiConnection> {
    Api::identify(kubeconfigs, context, environment)
}

/// Adds the ID and the members of the etcd that holds this cluster's data, if it answers.
pub(crate) fn identify_etcd(connection: &KubernetesConnection) -> Result<EtcdConnection> {
    let kubernetes = Kubernetes::open(connection)?;
    Ok(kubernetes.etcd_group().map_or_else(|_| connection.etcd.clone(), |group| kubernetes.etcd.connection_to(&group)))
}
