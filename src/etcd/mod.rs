//! An etcd cluster: its members, which of them are healthy, and which node each runs on.

mod endpoint;
mod group;
mod id;
mod restart;

pub(crate) use self::endpoint::parse_endpoint;
pub(crate) use self::group::{Group, Member, MemberStatus};
pub(crate) use self::id::Id;
pub(crate) use self::restart::Restart;
