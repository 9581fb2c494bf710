//! The etcd commands. They ask etcd itself, and need no API server.

mod agent;
mod backup;
mod defrag;
mod restore;
mod session;
mod status;
mod verify;

pub(super) use self::agent::EtcdAgent;
pub(crate) use self::backup::{BackupOptions, BackupReport};
pub(crate) use self::defrag::{DefragOptions, DefragReport};
pub(super) use self::restore::RestoreAgent;
pub(crate) use self::restore::{RestoreOptions, RestoreReport};
pub(crate) use self::status::{EtcdReport, EtcdStatus};
pub(crate) use self::verify::{SnapshotFigures, VerifyReport};
