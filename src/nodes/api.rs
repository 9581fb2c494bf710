//! This domain's part of the public API.

pub use super::availability::Availability;
pub use super::filter::NodeFilter;
pub use super::node::{Address, Manager, Membership, Node, NodeStatus, Reachability, Role};
pub use super::quorum::Quorum;
pub use super::update::NodeUpdate;
pub use super::upkeep::Maintenance;
