//! `certs ... --nodes`: the side that logs in to the nodes, and decides who goes when.

mod change;
mod check;
mod kubeconfigs;
mod node;
mod plan;
mod report;
mod resume;
mod roll;
mod rollout;

pub(crate) use self::change::Consent;
pub(crate) use self::check::{ClusterBackups, ClusterCheck};
pub(crate) use self::report::{ClusterChange, on_nodes};
