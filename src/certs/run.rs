//! One change to many nodes, as each node records it, so that the same command goes on from any machine.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::ca::extend::Extended;
use super::layout::CertName;
use super::pod::Pod;
use crate::support::timestamp::Timestamp;

/// Backups that were made on each node by itself belong together if each follows another within this time.
/// The package's timer spreads the nodes over a day.
const LONGEST_GAP: Duration = Duration::from_secs(25 * 3600);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Run {
    /// The same for all its tries. Its backups carry it.
    pub(crate) id: String,
    /// A digest of what it was asked to do, and where.
    pub(crate) command: String,
    pub(crate) started: Timestamp,
    /// It began with expired certificates, so it ends only when every node is ready.
    pub(crate) is_recovery: bool,
    /// What a rollback undoes.
    pub(crate) restores: Option<BackupSet>,
    /// What an extension installs. It is made once, so that every try gives every node the same.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) extended: Extended,
    /// That extension found certificates expired, so it leaves the restarts to their renewal.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) needs_renewal: bool,
}

/// A node's part in a run. It is written before that part begins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RunMark {
    pub(crate) run: Run,
    pub(crate) stage: Stage,
    /// The fingerprints of the certificates that it set out to replace here.
    pub(crate) before: BTreeMap<CertName, String>,
    /// The components that were unhealthy already.
    pub(crate) was_down: BTreeSet<Pod>,
    /// By this node's clock.
    pub(crate) began: Timestamp,
    /// Later than this, the same command is a new run.
    pub(crate) until: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Stage {
    Begun,
    /// This node was seen to be healthy afterwards.
    Verified,
    /// So were all the others.
    Over,
}

/// What made a backup.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BackupOrigin {
    pub(crate) time: Timestamp,
    /// `None` without `--nodes`.
    pub(crate) run: Option<String>,
}

/// The backups of one run, or those that the nodes made by themselves at about the same time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BackupSet {
    run: Option<String>,
    first: Timestamp,
    last: Timestamp,
}

impl Run {
    /// The latest try of `command` that has not ended well. `backups` are each node's newest: once something has been
    /// renewed since, a rollback means that.
    pub(crate) fn unfinished<'a>(
        marks: impl IntoIterator<Item = &'a RunMark>,
        backups: &[&BackupOrigin],
        command: &str,
        now: Timestamp,
    ) -> Option<Self> {
        let is_open = |mark: &&RunMark| mark.run.command == command && mark.stage < Stage::Over && now <= mark.until;
        let run = marks.into_iter().filter(is_open).map(|mark| &mark.run).max_by_key(|run| run.started)?;
        let is_later = |set: &BackupSet| backups.iter().any(|backup| !set.holds(backup) && backup.time > set.last);
        (!run.restores.as_ref().is_some_and(is_later)).then(|| run.clone())
    }
}

impl BackupSet {
    /// A node that the latest change passed over has an older backup, whose certificates may have expired long ago.
    pub(crate) fn latest(backups: &[&BackupOrigin]) -> Option<Self> {
        let newest = backups.iter().max_by_key(|backup| backup.time)?;
        let mut times: Vec<_> = backups.iter().filter(|it| it.run == newest.run).map(|it| it.time).collect();
        times.sort();
        let together = times.chunk_by(|earlier, later| *later <= earlier.after(LONGEST_GAP)).last()?;
        Some(Self { run: newest.run.clone(), first: *together.first()?, last: newest.time })
    }

    pub(crate) fn holds(&self, backup: &BackupOrigin) -> bool {
        self.run == backup.run && (self.run.is_some() || (self.first..=self.last).contains(&backup.time))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn backup(minute: i64, run: Option<&str>) -> BackupOrigin {
        BackupOrigin { time: Timestamp::from_unix(minute * 60), run: run.map(Into::into) }
    }

    fn in_latest<const N: usize>(backups: [BackupOrigin; N]) -> [bool; N] {
        let set = BackupSet::latest(&backups.each_ref()).unwrap();
        backups.each_ref().map(|backup| set.holds(backup))
    }

    #[test]
    fn a_run_s_backups_belong_together_however_long_it_took() {
        let backups = [backup(0, Some("b")), backup(900, Some("b")), backup(899, Some("a")), backup(899, None)];
        assert_eq!(in_latest(backups), [true, true, false, false]);
    }

    #[test]
    fn other_backups_belong_together_if_each_follows_another_within_a_day() {
        assert_eq!(in_latest([3100, 9, 1600, 4600].map(|minute| backup(minute, None))), [true, false, true, true]);
        assert_eq!(BackupSet::latest(&[]), None);
    }
}
