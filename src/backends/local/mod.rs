//! The state file as the source of truth.

pub(crate) mod nodes;
pub(crate) mod storage;
