//! This domain's part of the public API.
