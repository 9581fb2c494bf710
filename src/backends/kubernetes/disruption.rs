//! The locks of others who take a node or a component down: kured, and daytwo's own restarts.

use std::time::Duration;

use serde::Deserialize;

use super::client::{Api, is_forbidden};
use super::from_node::read_turn;
use super::objects::Object;
use crate::Result;
use crate::support::text::list;
use crate::support::timestamp::Timestamp;

const KURED: &str = "/apis/apps/v1/namespaces/kube-system/daemonsets/kured";
const KURED_LOCK: &str = "weave.works/kured-node-lock";

/// One node's, or the list of them where several may reboot.
#[derive(Default, Deserialize)]
#[serde(default)]
struct KuredLock {
    #[serde(rename = "nodeID")]
    node: Option<String>,
    created: Option<Timestamp>,
    /// In nanoseconds. With 0 it never expires.
    #[serde(rename = "TTL")]
    lifetime: u64,
    locks: Option<Vec<KuredLock>>,
}

pub(super) fn under_way(api: &Api) -> Result<Option<String>> {
    let kured = || {
        let daemon_set: Option<Object> = api.run(api.get(KURED))?;
        Ok(daemon_set.and_then(|it| kured_holders(it.metadata.annotation(KURED_LOCK)?, api.date())))
    };
    let restart = || {
        let (lease, now) = read_turn(api)?;
        Ok(lease.and_then(|it| it.spec.holder_at(now)).map(|node| format!("another daytwo run is restarting {node}")))
    };
    Ok(unless_forbidden("kured's lock", kured())?.or(unless_forbidden("restarts", restart())?))
}

/// The role that a drain needs covers neither.
fn unless_forbidden(what: &str, read: Result<Option<String>>) -> Result<Option<String>> {
    read.or_else(
        |error| if is_forbidden(&error) { Ok(None) } else { Err(error.about(format_args!("cannot check {what}"))) },
    )
}

fn kured_holders(lock: &str, now: Option<Timestamp>) -> Option<String> {
    let Ok(lock) = serde_json::from_str::<KuredLock>(lock) else { return Some("kured holds its lock".into()) };
    let has_expired = |it: &KuredLock| {
        let end =
            it.created.filter(|_| it.lifetime > 0).map(|created| created.after(Duration::from_nanos(it.lifetime)));
        end.zip(now).is_some_and(|(end, now)| end < now)
    };
    let held = lock.locks.iter().flatten().chain([&lock]).filter(|it| !has_expired(it));
    let nodes = list(held.filter_map(|it| it.node.as_ref()));
    (!nodes.is_empty()).then(|| format!("kured holds its lock for {nodes}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kured_s_lock_is_held_until_it_is_released_or_expires() {
        let holders = |lock: &str| kured_holders(lock, "2027-01-01T00:02:00Z".parse().ok());
        let one = |ttl: u64| format!(r#"{{"nodeID":"w1","created":"2027-01-01T00:00:00.5Z","TTL":{ttl}000000000}}"#);
        assert_eq!(holders(r#"{"nodeID":"manual"}"#).unwrap(), "kured holds its lock for manual");
        assert_eq!([holders(&one(60)).is_some(), holders(&one(600)).is_some()], [false, true]);
        assert!(holders(&format!(r#"{{"maxOwners":2,"locks":[{}]}}"#, one(600))).is_some());
        assert_eq!([holders(r#"{"maxOwners":2,"locks":[]}"#), holders(r#"{"locks":null}"#)], [None, None]);
        assert!(holders("{").is_some());
    }
}
