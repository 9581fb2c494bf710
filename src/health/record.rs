//! Ceph's health from one check to the next, in the shape of Rook's `status.ceph`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::storage::health::{HealthLevel, StorageHealth};
use crate::support::timestamp::Timestamp;

/// What the last check saw.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub(crate) struct HealthRecord {
    /// The Ceph cluster that was checked, or none for the OSDs in the state file. Another cluster resets the history.
    pub(crate) fsid: Option<String>,
    pub(crate) ceph: Option<CephHealth>,
}

/// Ceph's health, and when it last changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct CephHealth {
    /// Ceph's health status. A failed query counts as `HEALTH_ERR`.
    pub health: HealthLevel,
    /// Each of Ceph's health checks, by name. A failed query is one detail, `error`.
    pub details: BTreeMap<String, CephDetail>,
    /// The last capacity that Ceph reported.
    pub capacity: Option<CephCapacity>,
    /// The time of this check.
    pub last_checked: Timestamp,
    /// The first check that saw `health` after `previous_health`.
    pub last_changed: Option<Timestamp>,
    /// The health before the last change.
    pub previous_health: Option<HealthLevel>,
    /// Whether Ceph answered.
    pub condition: CephCondition,
}

/// One of Ceph's health checks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CephDetail {
    /// `HEALTH_WARN` or `HEALTH_ERR`, or `Urgent` for a failed query.
    pub severity: String,
    /// Ceph's summary.
    pub message: String,
    /// It does not count toward the health.
    pub muted: bool,
}

/// Raw capacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct CephCapacity {
    /// All of it.
    pub total_bytes: u64,
    /// What is in use.
    pub used_bytes: u64,
    /// What is free.
    pub available_bytes: u64,
    /// The check that saw these figures.
    pub last_updated: Timestamp,
}

/// Whether Ceph answered, written as a Kubernetes condition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CephCondition {
    r#type: ConditionType,
    status: ConditionStatus,
    /// What happened.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum ConditionType {
    Ready,
    Connected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum ConditionStatus {
    True,
    False,
}

impl CephCondition {
    /// Whether Ceph answered.
    pub fn holds(&self) -> bool {
        self.status == ConditionStatus::True
    }
}

impl HealthRecord {
    /// Stores one check of the cluster `fsid`, and returns what was stored.
    pub(crate) fn update(
        &mut self,
        fsid: Option<&str>,
        external: bool,
        answer: Result<&StorageHealth, &Error>,
        now: Timestamp,
    ) -> CephHealth {
        let before = self.ceph.take().filter(|_| self.fsid.as_deref() == fsid);
        let health = answer.map_or(HealthLevel::Err, |seen| seen.level);
        let (last_changed, previous_health) = match &before {
            Some(before) if before.health != health => (Some(now), Some(before.health)),
            Some(before) => (before.last_changed, before.previous_health),
            None => (None, None),
        };
        // Ceph reports a total of zero while its mgr starts.
        let capacity =
            answer.ok().map(|seen| seen.capacity).filter(|seen| seen.total_bytes > 0).map(|seen| CephCapacity {
                total_bytes: seen.total_bytes,
                used_bytes: seen.used_bytes,
                available_bytes: seen.available_bytes,
                last_updated: now,
            });
        let (status, message) = match answer {
            Ok(_) => (ConditionStatus::True, "the status was read".into()),
            Err(error) => (ConditionStatus::False, format!("the status could not be read: {error}")),
        };
        let r#type = if external { ConditionType::Connected } else { ConditionType::Ready };
        let checked = CephHealth {
            health,
            details: details(answer),
            capacity: capacity.or(before.and_then(|before| before.capacity)),
            last_checked: now,
            last_changed,
            previous_health,
            condition: CephCondition { r#type, status, message },
        };
        *self = Self { fsid: fsid.map(Into::into), ceph: Some(checked.clone()) };
        checked
    }
}

fn details(answer: Result<&StorageHealth, &Error>) -> BTreeMap<String, CephDetail> {
    let detail = |severity: &dyn ToString, message: &str, muted| CephDetail {
        severity: severity.to_string(),
        message: message.into(),
        muted,
    };
    match answer {
        Ok(seen) => {
            let checks = seen.checks.iter();
            checks.map(|(name, check)| (name.clone(), detail(&check.severity, &check.message, check.muted))).collect()
        }
        Err(error) => [("error".into(), detail(&"Urgent", error.message(), false))].into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::storage::health::Capacity;

    fn seen(level: HealthLevel, total_bytes: u64) -> StorageHealth {
        let (checks, osds, pgs, flags, versions) = Default::default();
        let capacity = Capacity { total_bytes, ..Capacity::default() };
        StorageHealth { level, capacity, checks, osds, pgs, flags, versions, builds: Default::default() }
    }

    fn at(second: i64) -> Timestamp {
        Timestamp::from_unix(second)
    }

    #[test]
    fn only_a_change_of_health_moves_the_time_of_the_last_change() {
        let mut record = HealthRecord::default();
        let mut check = |level, second| {
            let checked = record.update(None, false, Ok(&seen(level, 1)), at(second));
            (checked.last_checked, checked.last_changed, checked.previous_health)
        };
        assert_eq!(check(HealthLevel::Ok, 1), (at(1), None, None));
        assert_eq!(check(HealthLevel::Warn, 2), (at(2), Some(at(2)), Some(HealthLevel::Ok)));
        assert_eq!(check(HealthLevel::Warn, 3), (at(3), Some(at(2)), Some(HealthLevel::Ok)));
    }

    #[test]
    fn a_total_of_zero_keeps_the_earlier_capacity_of_the_same_cluster() {
        let mut record = HealthRecord::default();
        record.update(Some("a"), false, Ok(&seen(HealthLevel::Ok, 100)), at(1));
        let kept = record.update(Some("a"), false, Ok(&seen(HealthLevel::Ok, 0)), at(2)).capacity.unwrap();
        assert_eq!((kept.total_bytes, kept.last_updated), (100, at(1)));
        assert_eq!(record.update(Some("b"), false, Ok(&seen(HealthLevel::Ok, 0)), at(3)).capacity, None);
    }

    #[test]
    fn a_failed_query_is_an_urgent_error_with_a_false_condition() {
        let checked = json!(HealthRecord::default().update(None, true, Err(&Error::failed("no mon")), at(1)));
        assert_eq!(checked["health"], "HEALTH_ERR");
        assert_eq!(checked["details"], json!({"error": {"severity": "Urgent", "message": "no mon", "muted": false}}));
        assert_eq!([&checked["condition"]["type"], &checked["condition"]["status"]], ["Connected", "False"]);
    }
}
