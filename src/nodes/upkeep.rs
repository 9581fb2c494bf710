//! What daytwo records on a node about its maintenance and its reboots, where every machine sees it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::availability::Availability;
use crate::support::duration;
use crate::support::timestamp::Timestamp;

/// A node's maintenance. While it lasts, every guard counts the node as down.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Maintenance {
    /// When it began.
    pub since: Timestamp,
    /// Why, in the operator's words. It may be empty.
    #[serde(default)]
    pub message: String,
    /// What its end goes back to.
    #[serde(default)]
    pub(crate) availability_before: Availability,
    /// By service, how many of its running tasks could not move, and come back with the node.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) paused: BTreeMap<String, usize>,
    /// The storage has a record of it too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_storage: bool,
    /// The `node reboot` that began it, and is to end it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reboot: Option<CommandId>,
}

impl Maintenance {
    /// A record that cannot be read still counts, and its end leaves the node as it is.
    pub(crate) fn decode(text: &str) -> Self {
        serde_json::from_str(text).unwrap_or_else(|_| Self {
            since: Timestamp::from_unix(0),
            message: "its record cannot be read".into(),
            availability_before: Availability::Drain,
            paused: BTreeMap::new(),
            has_storage: false,
            reboot: None,
        })
    }

    /// `2h: new disk`.
    pub(crate) fn describe(&self, now: Timestamp) -> String {
        let age = duration::rough(now.since(self.since));
        if self.message.is_empty() { age } else { format!("{age}: {}", self.message) }
    }
}

/// A digest of which nodes a `node reboot` is for. It tells the same command from another.
pub(crate) type CommandId = String;

/// The reboots of a node by runs that have not ended.
pub(crate) type Reboots = BTreeMap<CommandId, Reboot>;

/// Written before a reboot is asked for. The node has been rebooted once its boot ID is another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Reboot {
    pub(crate) run_started: Timestamp,
    pub(crate) asked: Timestamp,
    pub(crate) boot_id: String,
    /// The run has dealt with every node, and has begun to take these records away.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_run_over: bool,
}

/// The names under which a cluster keeps the two records as text.
pub(crate) struct UpkeepKeys {
    pub(crate) maintenance: &'static str,
    pub(crate) reboots: &'static str,
}

impl UpkeepKeys {
    pub(crate) fn read(&self, entries: &BTreeMap<String, String>) -> (Option<Maintenance>, Reboots) {
        let reboots = entries.get(self.reboots).and_then(|text| serde_json::from_str(text).ok());
        (entries.get(self.maintenance).map(|text| Maintenance::decode(text)), reboots.unwrap_or_default())
    }

    /// Each key with its text, or `None` where it is to be absent.
    pub(crate) fn entries(&self, maintenance: &Option<Maintenance>, reboots: &Reboots) -> [(&str, Option<String>); 2] {
        [
            (self.maintenance, maintenance.as_ref().map(|it| serde_json::json!(it).to_string())),
            (self.reboots, (!reboots.is_empty()).then(|| serde_json::json!(reboots).to_string())),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEYS: UpkeepKeys = UpkeepKeys { maintenance: "m", reboots: "r" };

    #[test]
    fn the_stored_forms_are_the_released_ones() {
        let maintenance = r#"{"since":"2027-01-15T08:00:00Z","message":"disk","availabilityBefore":"pause",
            "paused":{"db":1},"hasStorage":true,"reboot":"0a"}"#;
        let reboots = r#"{"0a":{"runStarted":"2027-01-15T08:00:00Z","asked":"2027-01-15T08:01:00Z","bootId":"b",
            "isRunOver":true}}"#;
        let read = KEYS.read(&[("m".into(), maintenance.into()), ("r".into(), reboots.into())].into());
        let value = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
        let written = KEYS.entries(&read.0, &read.1).map(|(_, text)| value(&text.unwrap()));
        assert_eq!(written, [maintenance, reboots].map(value));
    }

    #[test]
    fn a_damaged_record_is_still_a_maintenance_and_uncordons_nothing() {
        let (maintenance, reboots) = KEYS.read(&[("m".into(), "true".into()), ("r".into(), "{".into())].into());
        assert_eq!((maintenance.unwrap().availability_before, reboots.len()), (Availability::Drain, 0));
    }
}
