//! The node commands.

mod connect;
mod role;
mod session;

pub(crate) use self::connect::Connected;
pub(crate) use self::session::NodeSession;

/// Their part of the public API.
pub(crate) mod api {}
