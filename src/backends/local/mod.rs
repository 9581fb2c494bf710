//! The state file as the source of truth.

pub(crate) mod storage;
