//! A function for each command, joining the state file, the backends and the domains.

mod agent;
pub(crate) mod certs;
mod cluster;
pub(crate) mod clusters;
pub(crate) mod connect;
pub(crate) mod demo;
pub(crate) mod etcd;
pub(crate) mod ha;
mod heal;
pub(crate) mod hosts;
pub(crate) mod import;
mod kubeadm;
pub(crate) mod nodes;
mod operation;
mod origin;
pub(crate) mod state_file;
pub(crate) mod status;
pub(crate) mod storage;

pub(crate) use self::cluster::Cluster;
pub(crate) use self::operation::{BlockedBy, Operation};
pub(crate) use self::origin::{Origin, Source};

/// This layer's part of the public API.
pub(crate) mod api {
    pub use super::certs::api::*;
    pub use super::cluster::Cluster;
    pub use super::ha::api::*;
    pub use super::nodes::api::*;
    pub use super::origin::{Origin, Source};
    pub use super::status::{CephStatus, NodeCounts, NotChecked, StatusReport};
    pub use super::storage::api::*;
}
