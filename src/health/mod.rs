//! The whole cluster at a glance, and its history.

pub(crate) mod api;
pub(crate) mod finding;
pub(crate) mod record;
