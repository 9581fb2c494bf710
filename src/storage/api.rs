//! This domain's part of the public API.

pub use super::health::HealthLevel;
pub use super::upgrade::OsdNote;
pub use super::version::CephVersion;
