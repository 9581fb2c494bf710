//! An etcd cluster: its members, which of them are healthy, and which node each runs on.

mod alarm;
mod endpoint;
mod group;
mod hosts;
mod id;
mod restart;

pub(crate) use self::alarm::AlarmKind;
pub(crate) use self::endpoint::parse_endpoint;
pub(crate) use self::group::{Group, Member, MemberStatus};
pub(crate) use self::hosts::{mark_hosts_of, mark_workers_at};
pub(crate) use self::id::Id;
pub(crate) use self::restart::Restart;
