//! Ceph OSDs and their rolling upgrade.

pub(crate) mod api;
pub(crate) mod build;
mod connection;
pub(crate) mod daemons;
pub(crate) mod domains;
pub(crate) mod health;
pub(crate) mod inventory;
pub(crate) mod journal;
pub(crate) mod layout;
pub(crate) mod maintenance;
pub(crate) mod osd;
pub(crate) mod placement;
pub(crate) mod record;
pub(crate) mod refusal;
pub(crate) mod removal;
pub(crate) mod rook;
pub(crate) mod runner;
#[cfg(test)]
pub(crate) mod samples;
pub(crate) mod source;
mod topology;
pub(crate) mod upgrade;
pub(crate) mod version;

pub(crate) use self::connection::CephConnection;
pub(crate) use self::record::StorageRecord;
