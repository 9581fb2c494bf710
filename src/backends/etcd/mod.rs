//! An etcd cluster, reached directly, and its files. Nothing here needs the Kubernetes API.

pub(crate) mod backups;
mod bolt;
mod client;
pub(crate) mod data_dir;
mod database;
mod gateway;
mod maintenance;
mod relay;
mod restore_program;
mod stream;
pub(crate) mod verify;

pub(crate) use self::client::{Etcd, UnseenMajority};
pub(crate) use self::gateway::Proposal;
pub(crate) use self::maintenance::{NextChunk, OpenSnapshot, ReadSigningFiles};
pub(crate) use self::relay::{NodeFiles, RelayedCall, RelayedReply};
pub(crate) use self::restore_program::RestoreProgram;
pub(crate) use self::stream::SnapshotStream;
