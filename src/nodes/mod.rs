//! Nodes.

pub(crate) mod api;
pub(crate) mod connection;
pub(crate) mod record;
