//! One machine of the cluster, in the same terms for every source.

use std::collections::BTreeMap;
use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::availability::Availability;
use super::machine::{Constraints, Hardware};
use super::upkeep::{Maintenance, Reboot, Reboots};
use crate::support::document;
use crate::support::text::display_as_serialized;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

pub(crate) type Labels = BTreeMap<String, String>;

/// One machine of the cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Node {
    /// Unique in its cluster, and never given to another node.
    pub id: String,
    /// Empty for a node that has not reported one yet.
    pub hostname: String,
    /// The role that it has now.
    pub role: Role,
    /// The role that was asked for. It differs from `role` while a change is under way, or stuck.
    pub desired_role: Role,
    /// Whether new tasks or pods are scheduled on it.
    pub availability: Availability,
    /// Whether it is up.
    pub status: NodeStatus,
    /// Whether the cluster has accepted it.
    pub membership: Membership,
    /// The labels that operators set.
    pub labels: BTreeMap<String, String>,
    /// The labels that its container engine reports.
    pub engine_labels: BTreeMap<String, String>,
    /// Where it can be reached.
    pub addresses: Vec<Address>,
    /// Changes whenever the node does.
    pub version: String,
    /// Its etcd member, or its membership of a Swarm's raft group, if it has one.
    pub manager: Option<Manager>,
    /// Set while it is in maintenance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub maintenance: Option<Maintenance>,
    #[serde(default, skip_serializing_if = "Reboots::is_empty")]
    pub(crate) reboots: Reboots,
    /// The version of its container engine or its kubelet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub engine_version: Option<String>,
    /// When it joined.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub created: Option<Timestamp>,
    /// Its operating system, such as `debian@12`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// An etcd member that has no Kubernetes node. It is listed so that it counts, and can be retired.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub member_only: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) constraints: Option<Constraints>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) hardware: Option<Hardware>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) certificate: Option<NodeCertificate>,
    /// The Cluster API Machine that owns it, as `NAME` or `NAME in NAMESPACE`.
    #[serde(skip)]
    pub(crate) machine: Option<String>,
    /// What its kubelet says of why it is not ready. A silent one says nothing.
    #[serde(skip)]
    pub(crate) trouble: Option<String>,
    /// As its kubelet last reported it.
    #[serde(skip)]
    pub(crate) boot_id: Option<String>,
}

impl Node {
    /// What messages call it.
    pub(crate) fn name(&self) -> &str {
        if self.hostname.is_empty() { &self.id } else { &self.hostname }
    }

    pub(crate) fn spec(&self) -> Spec {
        let (labels, maintenance, reboots) = (self.labels.clone(), self.maintenance.clone(), self.reboots.clone());
        Spec { role: self.desired_role, availability: self.availability, labels, maintenance, reboots }
    }

    /// A manager in any sense: in fact, by request, or as a member of the raft group.
    pub(crate) fn is_controller(&self) -> bool {
        self.role == Role::Manager || self.desired_role == Role::Manager || self.manager.is_some()
    }

    pub(crate) fn is_voter(&self) -> bool {
        self.manager.as_ref().is_some_and(|manager| !manager.learner)
    }

    pub(crate) fn is_reachable_voter(&self) -> bool {
        self.manager.as_ref().is_some_and(|manager| !manager.learner && manager.reachability == Reachability::Reachable)
    }

    /// One in maintenance may go down at any moment.
    pub(crate) fn is_dependable_voter(&self) -> bool {
        self.is_reachable_voter() && self.maintenance.is_none()
    }

    pub(crate) fn is_leader(&self) -> bool {
        self.manager.as_ref().is_some_and(|manager| manager.leader)
    }

    pub(crate) fn takes_tasks(&self) -> bool {
        let is_open = self.availability == Availability::Active && self.maintenance.is_none();
        self.status == NodeStatus::Ready && is_open && !self.member_only
    }

    /// The reboots that were asked for since its maintenance began.
    pub(crate) fn reboots_in_maintenance(&self) -> impl Iterator<Item = &Reboot> {
        self.reboots.values().filter(|reboot| self.maintenance.as_ref().is_some_and(|it| it.since <= reboot.asked))
    }

    pub(crate) fn has_reboot_in_maintenance(&self) -> bool {
        self.reboots_in_maintenance().next().is_some()
    }

    /// Whether a later look at its records shows a request that is new.
    pub(crate) fn lacks_a_reboot_of(&self, later: &Reboots) -> bool {
        later.iter().any(|(command, reboot)| self.reboots.get(command).is_none_or(|known| known.asked != reboot.asked))
    }

    /// Its maintenance is that of a `node reboot`, and not an operator's.
    pub(crate) fn is_held_by_a_reboot(&self) -> bool {
        self.maintenance.as_ref().is_some_and(|it| it.reboot.is_some())
    }

    pub(crate) fn is_held_by_an_operator(&self) -> bool {
        self.maintenance.as_ref().is_some_and(|it| it.reboot.is_none())
    }
}

/// The part of a node that an update sets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spec {
    pub(crate) role: Role,
    pub(crate) availability: Availability,
    pub(crate) labels: Labels,
    pub(crate) maintenance: Option<Maintenance>,
    pub(crate) reboots: Reboots,
}

/// A node's etcd member, or its membership of a Swarm's raft group.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Manager {
    /// Whether it is the leader.
    pub leader: bool,
    /// Whether it is reachable.
    pub reachability: Reachability,
    /// Where its peers reach it. Empty when that is not known.
    pub address: String,
    /// It receives the log, but has no vote yet.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub learner: bool,
    /// A member of an external etcd to which none of the API servers' endpoints is seen to lead.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unused: bool,
}

/// What the blacklist needs to know of a node's certificate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NodeCertificate {
    /// SHA-256, in hexadecimal.
    pub(crate) fingerprint: String,
    pub(crate) expiry: Timestamp,
}

/// Whether a node is part of the control plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// It only runs workloads.
    #[default]
    Worker,
    /// A Swarm manager or a Kubernetes control-plane node.
    Manager,
}

/// Whether a node is up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum NodeStatus {
    /// It reports that it is healthy.
    #[default]
    Ready,
    /// It has stopped reporting, or reports that it is unhealthy. Kubernetes calls this `NotReady`.
    Down,
    /// Nothing is known yet.
    Unknown,
}

/// Whether the cluster has accepted a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Membership {
    /// It has joined.
    #[default]
    Accepted,
    /// It has not joined yet.
    Pending,
}

/// Whether an etcd member or a Swarm manager is reachable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Reachability {
    /// It responds.
    Reachable,
    /// It does not respond.
    Unreachable,
    /// Nothing is known, which counts as unreachable.
    #[default]
    Unknown,
}

display_as_serialized!(Role, NodeStatus, Membership, Reachability);

/// Where a node can be reached.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Address {
    /// An IPv4 or IPv6 address.
    Ip(IpAddr),
    /// A DNS name.
    Name(String),
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Ok(ip) = text.parse() {
            return Ok(Self::Ip(ip));
        }
        let is_label =
            |label: &str| !label.is_empty() && label.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
        let name = text.strip_suffix('.').unwrap_or(text);
        // `10.0.0.256` is a mistyped address, not a name.
        let ends_in_number = name.rsplit('.').next().is_some_and(|last| last.bytes().all(|b| b.is_ascii_digit()));
        if name.split('.').all(is_label) && !ends_in_number {
            return Ok(Self::Name(text.into()));
        }
        Err(Error::usage(format!("{text:?} is neither an IP address nor a DNS name")))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ip(ip) => ip.fmt(f),
            Self::Name(name) => f.write_str(name),
        }
    }
}

document::serialized_as_text!(Address);
