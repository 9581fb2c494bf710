//! This domain's part of the public API.

pub use super::version::CephVersion;
