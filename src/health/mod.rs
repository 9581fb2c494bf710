//! The whole cluster at a glance, and its history.

pub(crate) mod api;
pub(crate) mod components;
pub(crate) mod etcd;
pub(crate) mod finding;
pub(crate) mod fleet;
pub(crate) mod record;
