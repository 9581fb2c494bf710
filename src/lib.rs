//! Day-two operations for self-hosted clusters.

#![allow(dead_code, unused_imports)]

mod backends;
mod certs;
mod cli;
mod error;
#[cfg(any(fuzzing, test))]
pub mod fuzz;
mod ha;
mod health;
mod nodes;
mod ops;
mod state;
mod storage;
mod support;

pub use crate::certs::api::*;
pub use crate::cli::run;
pub use crate::error::{Error, ErrorKind, Result};
pub use crate::health::api::*;
pub use crate::nodes::api::*;
pub use crate::ops::api::*;
pub use crate::storage::api::*;
pub use crate::support::operator::Operator;
pub use crate::support::severity::Severity;
pub use crate::support::timestamp::Timestamp;
