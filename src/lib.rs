//! Day-two operations for self-hosted clusters: the library behind the `daytwo` program.
//!
//! Everything starts from a [`Cluster`], which is known by its state file. The program makes that file and connects
//! it to a real cluster. The library then reads the cluster afresh for each call, under the same guards.
//!
//! | To | Call |
//! | --- | --- |
//! | check and renew certificates | [`Cluster::check_certificates`], [`Cluster::renew_certificates`] |
//! | list nodes | [`Cluster::list_nodes`], [`Cluster::find_nodes`] |
//! | change nodes | [`Cluster::update_node`], [`Cluster::set_role`], [`Cluster::retire_node`], [`Cluster::remove_nodes`] |
//! | plan or grow the control plane | [`Cluster::enable_ha`] |
//! | plan an OSD upgrade | [`Cluster::plan_osd_upgrade`] |
//! | read the status | [`Cluster::status`] |
//!
//! An [`Error`] means that nothing was changed. Work that stops halfway gives its report, with `error` set.
//!
//! ```
//! use daytwo::{Cluster, ErrorKind, NodeChangeOptions, NodeRemoval, Role, Severity};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # daytwo::run(["daytwo".into(), "--quiet".into(), "demo".into(), folder.path().into()]);
//! # let state_file = folder.path().join("demo.json");
//! // The state file that `daytwo demo` makes.
//! let cluster = Cluster::at(state_file);
//! let workers = cluster.list_nodes(&["role=worker".parse()?])?;
//! assert_eq!(workers.nodes.len(), 4);
//!
//! let options = NodeChangeOptions::default();
//! let refusal = cluster.set_role(&["cp1"], Role::Worker, options).unwrap_err();
//! assert_eq!(refusal.kind(), ErrorKind::Refused);
//!
//! let retired = cluster.retire_node("w4", NodeRemoval::default(), options)?;
//! assert!(retired.error.is_none());
//! assert_eq!(cluster.status()?.status, Severity::Ok);
//! # Ok::<(), daytwo::Error>(())
//! ```

mod backends;
mod certs;
mod cli;
mod error;
mod etcd;
#[cfg(any(fuzzing, test))]
pub mod fuzz;
mod ha;
mod health;
mod maintenance;
mod nodes;
mod ops;
mod state;
mod storage;
mod support;

pub use crate::certs::api::*;
#[doc(hidden)]
pub use crate::cli::run;
pub use crate::error::{Error, ErrorKind, Result};
pub use crate::health::api::*;
pub use crate::nodes::api::*;
pub use crate::ops::api::*;
pub use crate::storage::api::*;
pub use crate::support::operator::Operator;
pub use crate::support::severity::Severity;
pub use crate::support::timestamp::Timestamp;
