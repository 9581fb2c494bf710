//! Nodes, their quorum, and the guards that every change must pass. Nothing here does I/O.

pub(crate) mod api;
mod availability;
pub(crate) mod connection;
pub(crate) mod control_plane;
pub(crate) mod drain;
pub(crate) mod filter;
mod fleet;
pub(crate) mod guard;
pub(crate) mod inventory;
pub(crate) mod machine;
pub(crate) mod membership;
mod node;
pub(crate) mod quorum;
pub(crate) mod record;
pub(crate) mod recovery;
pub(crate) mod selection;
mod source;
pub(crate) mod stability;
mod system;
mod task;
pub(crate) mod update;
pub(crate) mod upkeep;
pub(crate) mod warning;

pub(crate) use self::availability::Availability;
pub(crate) use self::fleet::{Fleet, Raft};
pub(crate) use self::node::{
    Address, Labels, Manager, Membership, Node, NodeCertificate, NodeStatus, Reachability, Role, Spec,
};
pub(crate) use self::quorum::Quorum;
pub(crate) use self::source::{AfterDemotion, EtcdControlPlane, Eviction, NodeSource};
pub(crate) use self::system::System;
pub(crate) use self::task::{Caveats, Demand, Placement, Task, TaskState, Workload};
