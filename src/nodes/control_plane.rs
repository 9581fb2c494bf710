//! A Kubernetes control plane beside its etcd: the API servers, and the components that elect a leader.

use std::collections::BTreeMap;
use std::fmt;

use super::{Node, NodeStatus, Role};
use crate::certs::pod::Component;
use crate::support::timestamp::Timestamp;

/// Nodes are named by hostname, as pods and leases name them.
#[derive(Clone, Debug, Default)]
pub(crate) struct ControlPlane {
    pub(crate) api_servers: BTreeMap<String, ApiServer>,
    /// Whether kubeadm set the API servers up, so that the other components would be static pods too.
    pub(crate) has_static_pods: bool,
    pub(crate) scheduler: Elected,
    pub(crate) controller_manager: Elected,
    /// kube-vip's, whose holder has the cluster's virtual address.
    pub(crate) virtual_address: Lease,
    /// Set when the kubeconfig's server is on loopback or behind a proxy, and one of the nodes answered there.
    pub(crate) route: Option<Route>,
}

#[derive(Clone, Debug)]
pub(crate) struct ApiServer {
    pub(crate) answer: Readiness,
    /// What its kubelet, or the `kubernetes` Service, last said. That lags.
    pub(crate) is_said_to_be_ready: bool,
}

/// What an API server says when it is asked itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Readiness {
    Ready,
    NotReady(String),
    NoAnswer(String),
}

/// A component of which one copy works at a time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Elected {
    pub(crate) lease: Lease,
    /// By node, whether its pod is ready.
    pub(crate) pods: BTreeMap<String, bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Lease {
    HeldOn(String),
    Lapsed {
        renewed: Option<Timestamp>,
    },
    #[default]
    Absent,
    /// The user's role does not cover it.
    Forbidden(String),
    Unreadable(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// daytwo runs on this node, and talks to its API server.
    OwnHost(String),
    /// A tunnel or a proxy that leads to this node, or to a load balancer that chose it.
    Relayed(String),
}

impl ControlPlane {
    /// What the API server of `node` says itself.
    pub(crate) fn readiness_of(&self, node: &Node) -> Readiness {
        match self.api_servers.get(&node.hostname) {
            Some(server) => server.answer.clone(),
            None => Readiness::NotReady("none runs there".into()),
        }
    }

    pub(crate) fn elected(&self) -> [(Component, &Elected); 2] {
        [(Component::Scheduler, &self.scheduler), (Component::ControllerManager, &self.controller_manager)]
    }

    /// False where there is no route to them but the load balancer, as from many a workstation.
    pub(crate) fn can_ask_api_servers(&self) -> bool {
        self.api_servers.values().any(|server| !matches!(server.answer, Readiness::NoAnswer(_)))
    }
}

impl Elected {
    /// The last word of a node that is down counts for nothing.
    pub(crate) fn is_ready_on(&self, node: &Node) -> bool {
        node.status == NodeStatus::Ready && self.pods.get(&node.hostname) == Some(&true)
    }

    /// Its pod may go on leading while the node's kubelet is silent.
    pub(crate) fn works_on(&self, node: &Node) -> bool {
        let name = &node.hostname;
        self.is_ready_on(node) || (self.pods.contains_key(name) && self.lease == Lease::HeldOn(name.clone()))
    }

    pub(crate) fn may_work_on(&self, node: &Node) -> bool {
        self.works_on(node) || (self.pods.contains_key(&node.hostname) && matches!(self.lease, Lease::Unreadable(_)))
    }
}

impl Node {
    /// Whether it is a control-plane node, and is meant to stay one.
    pub(crate) fn keeps_control_plane(&self) -> bool {
        self.role == Role::Manager && self.desired_role == Role::Manager && !self.member_only
    }
}

impl fmt::Display for Readiness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ready => f.write_str("ready"),
            Self::NotReady(cause) | Self::NoAnswer(cause) => f.write_str(cause),
        }
    }
}
