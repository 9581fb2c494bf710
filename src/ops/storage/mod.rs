//! The storage commands.

mod observe;
mod rook;

/// Their part of the public API.
pub(crate) mod api {}
