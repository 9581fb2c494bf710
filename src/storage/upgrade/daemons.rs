//! `--include`: which mon, mgr or MDS goes next, and when it may.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::nodes::quorum::FEWEST_TO_SPARE_ONE;
use crate::storage::daemons::{Daemon, DaemonName, DaemonType, Daemons, Duty, FileSystem, MdsSettings};
use crate::storage::version::CephVersion;
use crate::support::text::{count, list};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// What a run writes down before it acts. It is apart from the OSDs' journal, which earlier releases read too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct DaemonJournal {
    /// The daemons whose turn it is. Ceph forgets a mgr or an MDS while it restarts.
    pub(crate) due: Vec<Daemon>,
    /// The one whose restart was asked for, and when.
    pub(crate) restarting: Option<(DaemonName, Timestamp)>,
    /// By file system, the settings to put back.
    pub(crate) settings: BTreeMap<String, MdsSettings>,
}

impl DaemonJournal {
    pub(crate) fn is_restarting(&self, daemon: &Daemon) -> bool {
        self.restarting.as_ref().is_some_and(|(name, _)| *name == daemon.name)
    }
}

/// The daemons as they are now, and what is to become of them.
pub(crate) struct DaemonWork<'a> {
    pub(crate) seen: &'a Daemons,
    pub(crate) journal: &'a DaemonJournal,
    pub(crate) target: CephVersion,
    pub(crate) hosts_in_maintenance: &'a [String],
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Next {
    Restart(Daemon),
    /// For this reason.
    Wait(String),
    Done,
}

impl DaemonWork<'_> {
    /// In order: the one that an earlier run began with, the standbys, and the active ones.
    pub(crate) fn due(&self, kind: DaemonType) -> Vec<Daemon> {
        let is_forgotten = |daemon: &&Daemon| daemon.name.kind == kind && self.seen.called(&daemon.name).is_none();
        let forgotten =
            self.journal.due.iter().filter(is_forgotten).map(|it| Daemon { duty: Duty::Down, ..it.clone() });
        let is_due =
            |daemon: &&Daemon| !daemon.runs(self.target) || (!daemon.is_up() && self.journal.is_restarting(daemon));
        let mut due: Vec<_> = self.seen.of(kind).filter(is_due).cloned().chain(forgotten).collect();
        due.sort_by_key(|daemon| (!self.journal.is_restarting(daemon), daemon.duty, daemon.name.clone()));
        due
    }

    /// Refuses what no waiting is likely to mend. Gives what will pause.
    pub(crate) fn check(&self, kind: DaemonType) -> Result<Option<String>> {
        let is_newer = |daemon: &&Daemon| {
            !daemon.runs(self.target) && daemon.version.is_some_and(|it| self.target.is_older_than(it))
        };
        if let Some(Daemon { name, version: Some(version), .. }) = self.seen.of(kind).find(is_newer) {
            return Err(Error::refused(format!("{name} is on {version}, so {} would be a downgrade", self.target))
                .with_hint(format!("choose {version} or later")));
        }
        let due = self.due(kind);
        let is_expected = |daemon: &Daemon| self.journal.due.iter().any(|it| it.name == daemon.name);
        if let Some(daemon) = due.iter().find(|it| self.is_in_maintenance(it) || !(it.is_up() || is_expected(it))) {
            return Err(Error::refused(format!("{}, and every {kind} has to be upgraded", self.why_away(daemon)))
                .with_hint("bring it back first, or remove it from Ceph"));
        }
        if let Some(reason) = due.iter().find_map(|mon| self.lack_of_mons(mon)).filter(|_| self.journal.due.is_empty())
        {
            return Err(Error::refused(reason).with_hint("bring the other mons back first"));
        }
        Ok(self.pause(kind).filter(|_| !due.is_empty()))
    }

    pub(crate) fn next(&self, kind: DaemonType) -> Next {
        let due = self.due(kind);
        let Some(first) = due.first() else { return Next::Done };
        // Starting it takes nothing away.
        if !first.is_up() && self.journal.is_restarting(first) {
            return Next::Restart(first.clone());
        }
        let away = due.iter().find(|it| !it.is_up() || self.is_in_maintenance(it)).map(|it| self.why_away(it));
        let obstacle = away.or_else(|| match kind {
            DaemonType::Mon => self.lack_of_mons(first),
            DaemonType::Mgr => None,
            DaemonType::Mds => self.seen.file_systems.iter().find_map(FileSystem::why_not_ready),
        });
        obstacle.map_or_else(|| Next::Restart(first.clone()), Next::Wait)
    }

    fn lack_of_mons(&self, mon: &Daemon) -> Option<String> {
        let is_away = |other: &Daemon| other.name != mon.name && (!other.is_up() || self.is_in_maintenance(other));
        let left = self.seen.mons_without(|other| other.name == mon.name || is_away(other));
        let away = list(self.seen.of(DaemonType::Mon).filter(|it| is_away(it)).map(|it| self.why_away(it)));
        (mon.name.kind == DaemonType::Mon && !left.holds() && !away.is_empty()).then(|| {
            let (name, mons) = (&mon.name, count(left.members(), "mon"));
            format!("without {name}, {} of {mons} would be in quorum: {away}", left.reachable())
        })
    }

    fn pause(&self, kind: DaemonType) -> Option<String> {
        let (all, serving) =
            (self.seen.of(kind).count(), self.seen.file_systems.iter().filter(|it| it.ranks > 0).count());
        match kind {
            DaemonType::Mon if all < FEWEST_TO_SPARE_ONE => {
                Some(format!("with {}, Ceph has no quorum during a restart, and new clients wait", count(all, "mon")))
            }
            DaemonType::Mds if all <= serving => {
                Some("there is no standby MDS, so a file system pauses while its MDS restarts".into())
            }
            _ => None,
        }
    }

    fn is_in_maintenance(&self, daemon: &Daemon) -> bool {
        self.hosts_in_maintenance.iter().any(|host| daemon.is_on(host))
    }

    fn why_away(&self, daemon: &Daemon) -> String {
        match daemon.name.kind {
            _ if self.is_in_maintenance(daemon) => format!("the host of {} is in maintenance", daemon.name),
            DaemonType::Mon => format!("{} is out of quorum", daemon.name),
            DaemonType::Mgr | DaemonType::Mds => format!("{} is down", daemon.name),
        }
    }
}

impl FileSystem {
    /// Two versions must not meet in one file system. One that was taken down stays so.
    pub(crate) fn settings_for_upgrade(&self) -> MdsSettings {
        MdsSettings { max_mds: self.settings.max_mds.min(1), allow_standby_replay: false }
    }

    fn why_not_ready(&self) -> Option<String> {
        let name = &self.name;
        if self.ranks > 1 {
            Some(format!("file system {name} still has {} ranks", self.ranks))
        } else if self.replaying_standbys > 0 {
            Some(format!("file system {name} still has a standby-replay MDS"))
        } else if self.settings != self.settings_for_upgrade() {
            Some(format!("the settings of file system {name} were changed meanwhile"))
        } else {
            self.is_degraded().then(|| format!("file system {name} has no active MDS"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::samples::{NEW, daemons, file_system};

    fn work<'a>(seen: &'a Daemons, journal: &'a DaemonJournal, hosts: &'a [String]) -> DaemonWork<'a> {
        DaemonWork { seen, journal, target: NEW.parse().unwrap(), hosts_in_maintenance: hosts }
    }

    fn next(seen: &Daemons, journal: &DaemonJournal, kind: DaemonType) -> String {
        match work(seen, journal, &[]).next(kind) {
            Next::Restart(daemon) => daemon.name.to_string(),
            Next::Wait(reason) => reason,
            Next::Done => "done".into(),
        }
    }

    #[test]
    fn the_stored_form_is_the_released_one() {
        let stored = concat!(
            r#"{"due":[{"type":"mds","id":"a","hostname":"h","version":"16.2.15","duty":"active"}],"#,
            r#""restarting":[{"type":"mds","id":"a"},"2027-01-15T08:00:00Z"],"#,
            r#""settings":{"fs":{"maxMds":2,"allowStandbyReplay":true}}}"#,
        );
        assert_eq!(serde_json::to_string(&serde_json::from_str::<DaemonJournal>(stored).unwrap()).unwrap(), stored);
    }

    #[test]
    fn the_leader_and_the_active_ones_go_last() {
        let none = DaemonJournal::default();
        for kind in [DaemonType::Mon, DaemonType::Mgr, DaemonType::Mds] {
            let due = work(&daemons(kind, "asS"), &none, &[]).due(kind);
            assert_eq!(list(due.iter().map(|it| &it.name.id)), "1, 0");
            assert_eq!(next(&daemons(kind, "ASS"), &none, kind), "done");
        }
    }

    #[test]
    fn a_mon_goes_only_while_the_others_are_a_majority_unless_they_never_are() {
        let (none, mon) = (DaemonJournal::default(), DaemonType::Mon);
        let check = |states, hosts: &[String]| work(&daemons(mon, states), &none, hosts).check(mon);
        assert_eq!(
            next(&daemons(mon, "asD"), &none, mon),
            "without mon.1, 1 of 3 mons would be in quorum: mon.2 is out of quorum"
        );
        assert_eq!(next(&daemons(mon, "asSSD"), &none, mon), "mon.1");
        assert_eq!(next(&daemons(mon, "as"), &none, mon), "mon.1");
        assert!(check("as", &[]).unwrap().unwrap().contains("no quorum"));
        assert_eq!(check("ass", &[]), Ok(None));
        assert!(check("asd", &[]).unwrap_err().message().starts_with("mon.2 is out of quorum"));
        assert!(check("asS", &["w2".into()]).unwrap_err().message().ends_with("the host of mon.2 is in maintenance"));
    }

    #[test]
    fn a_daemon_that_a_killed_run_left_down_goes_first_and_one_that_is_only_respawning_is_awaited() {
        let kind = DaemonType::Mds;
        let (before, now) = (daemons(kind, "ass"), daemons(kind, "as"));
        let mut journal = DaemonJournal { due: before.all.clone(), ..DaemonJournal::default() };
        assert_eq!(
            (next(&now, &journal, kind), work(&now, &journal, &[]).check(kind)),
            ("mds.2 is down".into(), Ok(None))
        );
        journal.restarting = Some((before.all[2].name.clone(), Timestamp::from_unix(0)));
        assert_eq!(next(&now, &journal, kind), "mds.2");
    }

    #[test]
    fn no_mds_restarts_before_its_file_system_has_one_rank_and_serves() {
        for (ranks, active_ranks, replaying_standbys, expected) in [
            (2, 2, 0, "file system fs still has 2 ranks"),
            (1, 1, 1, "file system fs still has a standby-replay MDS"),
            (1, 0, 0, "file system fs has no active MDS"),
            (1, 1, 0, "mds.1"),
        ] {
            let file_systems = vec![FileSystem { ranks, active_ranks, replaying_standbys, ..file_system() }];
            let seen = Daemons { file_systems, ..daemons(DaemonType::Mds, "as") };
            assert_eq!(next(&seen, &DaemonJournal::default(), DaemonType::Mds), expected);
        }
    }

    #[test]
    fn a_downgrade_is_refused() {
        let (seen, journal) = (daemons(DaemonType::Mgr, "As"), DaemonJournal::default());
        let work = DaemonWork { target: "17.2.8".parse().unwrap(), ..work(&seen, &journal, &[]) };
        assert!(work.check(DaemonType::Mgr).unwrap_err().message().contains("downgrade"));
    }
}
