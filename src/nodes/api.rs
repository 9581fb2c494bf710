//! This domain's part of the public API.

pub use super::filter::NodeFilter;
pub use super::node::{Address, Availability, Manager, Membership, Node, NodeStatus, Reachability, Role};
pub use super::quorum::Quorum;
pub use super::update::NodeUpdate;
