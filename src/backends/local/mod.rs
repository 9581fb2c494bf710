//! The state file as the source of truth.

mod nodes;
pub(crate) mod storage;
