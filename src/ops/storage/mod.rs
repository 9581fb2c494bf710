//! The storage commands.

pub(crate) mod connect;
mod observe;
pub(crate) mod osds;
mod rook;
pub(crate) mod upgrade;

/// Their part of the public API.
pub(crate) mod api {
    pub use super::upgrade::{OsdUpgradeOptions, OsdUpgradeReport};
}
