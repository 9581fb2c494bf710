//! `certs ... --nodes`: the side that logs in to the nodes, and decides who goes when.

mod change;
mod check;
mod extension;
mod kubeconfigs;
mod node;
mod plan;
mod report;
mod resume;
mod roll;
mod rollout;

pub(crate) use self::change::Consent;
pub(crate) use self::check::{ClusterBackups, ClusterCheck};
pub(super) use self::node::Node;
pub(crate) use self::report::{ClusterChange, on_nodes};
pub(super) use self::rollout::Rollout;
