//! Ceph OSDs and their rolling upgrade.

pub(crate) mod api;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct StorageRecord {}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct CephConnection {}
