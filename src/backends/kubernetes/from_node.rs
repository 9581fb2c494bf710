//! The cluster as a control-plane node sees it, with its own `admin.conf`. The operator's kubeconfig may have expired.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use futures_util::FutureExt;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::client::{Api, Change, Query, absent_if_not_found};
use super::lease::{self, LEASES, LeaseObject, Spec};
use super::objects::node::{NODES, NodeObject, path_of};
use super::{control_plane, etcd_location, roster};
use crate::backends::pki::pod::StaticPod;
use crate::certs::layout::{Folders, Leaf};
use crate::certs::manifest::Address;
use crate::certs::pod::Component;
use crate::nodes::control_plane::{Lease, Readiness};
use crate::nodes::selection::Host;
use crate::nodes::{Fleet, Node, NodeStatus};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// The Lease in `kube-system` that a node holds while it restarts a static pod.
const TURN: &str = "daytwo-restart";
/// It outlasts a kill for as long as a kubelet may take to stop a pod. From then on the health guards see the restart.
pub(crate) const TURN_DURATION: Duration = Duration::from_secs(90);
const KUBELET_LEASES: &str = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases";

#[derive(Clone)]
pub(crate) struct NodeApi {
    pub(crate) admin_conf: PathBuf,
    /// This node's own API server. It is asked first, since the load balancer may be what awaits a restart.
    pub(crate) own: Option<Address>,
}

/// What the cluster has heard from a kubelet.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Heartbeat {
    pub(crate) is_ready: bool,
    /// By that node's own clock.
    pub(crate) time: Option<Timestamp>,
}

impl NodeApi {
    pub(crate) fn of(folders: &Folders) -> Self {
        let api_server = StaticPod::find(folders, &Component::ApiServer.into()).ok().flatten();
        let own = api_server.and_then(|pod| pod.manifest.address());
        Self { admin_conf: folders.kubeconfigs.join(Leaf::Admin.name()), own }
    }

    pub(crate) fn turn_holder(&self) -> Result<Option<String>> {
        self.with(|api| read_turn(api).map(|(lease, now)| lease.and_then(|it| it.spec.holder_at(now))))
    }

    /// Takes or prolongs the turn. A conflict when another node has it.
    pub(crate) fn take_turn(&self, node: &str) -> Result<()> {
        self.with(|api| {
            let (lease, now) = read_turn(api)?;
            let spec = Spec::held_by(node, now, TURN_DURATION);
            let (path, change) = match lease {
                None => (LEASES.into(), Change::Create(json!({"metadata": {"name": TURN}, "spec": spec}))),
                Some(lease) => match lease.spec.holder_at(now).filter(|holder| holder != node) {
                    Some(holder) => return Err(Error::conflict(format!("another daytwo run is restarting {holder}"))),
                    None => {
                        (format!("{LEASES}/{TURN}"), Change::Merge(json!({"metadata": lease.version(), "spec": spec})))
                    }
                },
            };
            api.write::<IgnoredAny>(&path, change).map(drop)
        })
    }

    pub(crate) fn give_turn_back(&self, node: &str) -> Result<()> {
        self.with(|api| match read_turn(api)? {
            (Some(lease), now) if lease.spec.holder_at(now).is_some_and(|holder| holder == node) => {
                let options = json!({"preconditions": lease.version()});
                api.write::<IgnoredAny>(&format!("{LEASES}/{TURN}"), Change::Delete(options)).map(drop)
            }
            _ => Ok(()),
        })
    }

    /// As etcd has them now, so that one which has just joined is among them.
    pub(crate) fn hosts(&self) -> Result<Vec<Host>> {
        let objects: Vec<NodeObject> = self.with(|api| api.run(api.list(&Query::all(NODES))))?;
        Ok(objects.into_iter().map(|object| Host::of(&object.into_node())).collect())
    }

    pub(crate) fn in_maintenance(&self) -> Result<Vec<Node>> {
        self.with(roster::in_maintenance)
    }

    /// By node, whether its API server says that it is ready. One in maintenance is not, whatever it says.
    pub(crate) fn api_servers(&self) -> Result<BTreeMap<String, bool>> {
        self.with(|api| {
            let objects: Vec<NodeObject> = api.run(api.list(&Query::all(NODES).cached()))?;
            let fleet = Fleet { nodes: objects.into_iter().map(NodeObject::into_node).collect(), ..Fleet::default() };
            let servers = control_plane::observe(api, &fleet)?.api_servers.into_iter();
            let is_resting = |name: &str| fleet.nodes.iter().any(|it| it.hostname == name && it.maintenance.is_some());
            Ok(servers.map(|(node, it)| (node.clone(), it.answer == Readiness::Ready && !is_resting(&node))).collect())
        })
    }

    /// Those of `nodes` that the cluster has.
    pub(crate) fn heartbeats(&self, nodes: &[String]) -> Result<BTreeMap<String, Heartbeat>> {
        let query = |path| match nodes {
            [only] => Query::all(path).whose("metadata.name", only).cached(),
            _ => Query::all(path).cached(),
        };
        self.with(|api| {
            let leases: Vec<LeaseObject> = api.run(api.list(&query(KUBELET_LEASES)))?;
            let times: BTreeMap<_, _> = leases.into_iter().map(|it| (it.metadata.name, it.spec.renew_time)).collect();
            let objects: Vec<NodeObject> = api.run(api.list(&query(NODES)))?;
            let heartbeat = |object: NodeObject| {
                let time = times.get(&object.metadata.name).copied().flatten();
                (object.metadata.name.clone(), Heartbeat { is_ready: object.status() == NodeStatus::Ready, time })
            };
            Ok(objects.into_iter().map(heartbeat).collect())
        })
    }

    /// The components whose Lease has no live holder. One that has no Lease at all elects no leader.
    pub(crate) fn without_a_leader(&self) -> Result<Vec<String>> {
        self.with(|api| {
            let mut lapsed = Vec::new();
            for name in [Component::Scheduler, Component::ControllerManager].map(Component::name) {
                match api.run(lease::read(api, name).map(Ok))? {
                    Lease::HeldOn(_) | Lease::Absent => {}
                    Lease::Lapsed { .. } => lapsed.push(name.to_owned()),
                    Lease::Forbidden(cause) | Lease::Unreadable(cause) => return Err(Error::failed(cause)),
                }
            }
            Ok(lapsed)
        })
    }

    pub(crate) fn cluster_configuration(&self) -> Result<Option<String>> {
        self.with(|api| api.run(etcd_location::cluster_configuration(api)))
    }

    /// One that is gone already is no error.
    pub(crate) fn delete_node(&self, name: &str) -> Result<()> {
        self.with(|api| {
            absent_if_not_found(api.write::<IgnoredAny>(&path_of(name), Change::Delete(json!({})))).map(drop)
        })
    }

    /// Every write in `work` carries a version or can be repeated, so it can be tried on a second server.
    pub(super) fn with<T>(&self, work: impl Fn(&Api) -> Result<T>) -> Result<T> {
        let at = |server| work(&Api::of_kubeconfig(vec![self.admin_conf.clone()], server)?);
        match self.own.as_ref().map(|own| at(Some(own))) {
            Some(Ok(result)) => Ok(result),
            Some(Err(error)) if error.kind() == crate::ErrorKind::Conflict => Err(error),
            _ => at(None),
        }
    }
}

/// With the server's time, by which it is written too.
pub(super) fn read_turn(api: &Api) -> Result<(Option<LeaseObject>, Timestamp)> {
    let lease = api.run(api.get(&format!("{LEASES}/{TURN}")))?;
    Ok((lease, api.date().ok_or_else(|| Error::failed("the API server does not tell the time"))?))
}
