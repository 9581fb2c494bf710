//! This domain's part of the public API.

pub use super::upgrade::OsdNote;
pub use super::version::CephVersion;
