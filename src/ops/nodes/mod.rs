//! The nodes commands.

/// Their part of the public API.
pub(crate) mod api {}
