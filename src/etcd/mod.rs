//! An etcd cluster: its members, which of them are healthy, which node each runs on, and its backups.

mod alarm;
pub(crate) mod backup;
pub(crate) mod defrag;
mod endpoint;
mod group;
mod hosts;
mod id;
mod restart;
pub(crate) mod restore;
#[cfg(test)]
pub(crate) mod samples;
pub(crate) mod snapshot;
pub(crate) mod stored;

pub(crate) use self::alarm::{Alarm, AlarmKind};
pub(crate) use self::endpoint::parse_endpoint;
pub(crate) use self::group::{Group, Member, MemberStatus};
pub(crate) use self::hosts::{mark_hosts_of, mark_workers_at};
pub(crate) use self::id::Id;
pub(crate) use self::restart::Restart;
