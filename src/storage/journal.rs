//! What an upgrade writes down before it acts, so that another run can resume from any point.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize, Serializer};

use super::osd::{OsdId, Process};
use super::version::CephVersion;
use crate::support::duration::{self, DAY};
use crate::support::text::shell_word;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

const ROLLS_KEPT: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub(crate) struct Journal {
    /// The one worked on last comes last.
    pub(crate) rolls: Vec<Roll>,
    /// The round that was started and is not known to have ended.
    #[serde(rename = "flight")]
    pub(crate) active_round: Option<ActiveRound>,
    /// The OSDs whose `noout` is ours to remove.
    pub(crate) flags: BTreeSet<OsdId>,
}

impl Journal {
    /// The roll that a run resumes. Without a name, only a recent restart is taken to be the same work.
    /// It is unfinished while one of its pending OSDs `is_due`.
    pub(crate) fn resume(
        &self,
        name: Option<&str>,
        now: Timestamp,
        is_due: impl Fn(&OsdId) -> bool,
    ) -> Result<Option<&Roll>> {
        if let Some(name) = name {
            return Ok(self.rolls.iter().find(|roll| roll.name == name));
        }
        let latest = self.rolls.iter().rfind(|roll| roll.version.is_none());
        let Some(roll) = latest.filter(|roll| roll.pending.iter().any(is_due)) else { return Ok(None) };
        if now < roll.started.after(DAY) {
            return Ok(Some(roll));
        }
        let age = duration::rough(std::time::Duration::from_secs(now.seconds_since(roll.started).unsigned_abs()));
        Err(Error::refused(format!("the rolling restart named {} began {age} ago and is unfinished", roll.name))
            .with_hint(format!(
                "add `--roll {}` to resume it, or --roll with a new name to start over",
                shell_word(&roll.name)
            )))
    }

    pub(crate) fn needs_cleanup(&self) -> bool {
        self.active_round.is_some() || !self.flags.is_empty()
    }

    pub(crate) fn put(&mut self, roll: Roll) {
        self.rolls.retain(|other| other.name != roll.name);
        self.rolls.push(roll);
        self.rolls.drain(..self.rolls.len().saturating_sub(ROLLS_KEPT));
    }

    pub(crate) fn roll_mut(&mut self, name: &str) -> Option<&mut Roll> {
        self.rolls.iter_mut().find(|roll| roll.name == name)
    }
}

/// One pass over the OSDs. A restart leaves no mark in Ceph, so only this tells what is left of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Roll {
    pub(crate) name: String,
    pub(crate) started: Timestamp,
    /// `None` for a plain restart.
    #[serde(serialize_with = "without_build")]
    pub(crate) version: Option<CephVersion>,
    pub(crate) pending: BTreeSet<OsdId>,
}

impl Roll {
    pub(crate) fn is_for(&self, target: Option<CephVersion>) -> bool {
        as_stored(self.version) == as_stored(target)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct ActiveRound {
    pub(crate) roll: Option<String>,
    pub(crate) started: Timestamp,
    #[serde(serialize_with = "without_build")]
    pub(crate) version: Option<CephVersion>,
    pub(crate) osds: Vec<OsdBeforeRestart>,
}

impl ActiveRound {
    pub(crate) fn is_part_of(&self, roll: Option<&str>, target: Option<CephVersion>) -> bool {
        self.roll.as_deref() == roll && as_stored(self.version) == as_stored(target)
    }

    /// `None` when it has none of `ids`.
    pub(crate) fn cut_to(&self, ids: &BTreeSet<OsdId>) -> Option<Self> {
        let osds: Vec<_> = self.osds.iter().filter(|osd| ids.contains(&osd.id)).cloned().collect();
        (!osds.is_empty()).then(|| Self { osds, ..self.clone() })
    }
}

/// An OSD as it was just before its restart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct OsdBeforeRestart {
    pub(crate) id: OsdId,
    pub(crate) process: Process,
    #[serde(serialize_with = "without_build")]
    pub(crate) version: Option<CephVersion>,
    pub(crate) had_pgs: bool,
}

/// Every machine's daytwo shares the journal, and an earlier one can read neither a build nor a new key.
fn as_stored(version: Option<CephVersion>) -> Option<CephVersion> {
    version.map(CephVersion::without_build)
}

fn without_build<S: Serializer>(version: &Option<CephVersion>, serializer: S) -> Result<S::Ok, S::Error> {
    as_stored(*version).serialize(serializer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_form_is_the_released_one() {
        let stored = concat!(
            r#"{"rolls":[{"name":"kernel","started":"2027-01-15T08:00:00Z","version":null,"pending":[0,1]}],"#,
            r#""flight":{"roll":"kernel","started":"2027-01-15T08:00:01Z","version":null,"#,
            r#""osds":[{"id":0,"process":{"upFrom":8,"nonce":77},"version":"18.2.4","hadPgs":true}]},"flags":[0]}"#,
        );
        let journal: Journal = serde_json::from_str(stored).unwrap();
        assert_eq!(serde_json::to_string(&journal).unwrap(), stored);
    }

    #[test]
    fn no_version_is_stored_with_its_build() {
        let stored = concat!(
            r#"{"rolls":[{"name":"r","started":"2027-01-15T08:00:00Z","version":"16.2.10","pending":[0]}],"#,
            r#""flight":{"roll":"r","started":"2027-01-15T08:00:01Z","version":"16.2.10","#,
            r#""osds":[{"id":0,"process":{"upFrom":8,"nonce":77},"version":"16.2.10","hadPgs":true}]},"flags":[0]}"#,
        );
        let journal: Journal = serde_json::from_str(&stored.replace("16.2.10", "16.2.10-266.el8cp")).unwrap();
        assert_eq!(serde_json::to_string(&journal).unwrap(), stored);
    }
}
