//! This domain's part of the public API.

pub use super::finding::{Area, Finding};
pub use super::record::{CephCapacity, CephCondition, CephDetail, CephHealth};
