//! The storage commands.

pub(crate) mod connect;
pub(crate) mod daemons;
mod hosts;
mod include;
mod observe;
pub(crate) mod osds;
mod rook;
pub(crate) mod upgrade;

pub(super) use self::hosts::HostStorage;

/// Their part of the public API.
pub(crate) mod api {
    pub use super::upgrade::{OsdUpgradeOptions, OsdUpgradeReport};
}
