//! `osd upgrade --include`: the mons and mgrs before the OSDs, and the MDS daemons after them.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;

use crate::backends::ceph::{Ceph, hooks};
use crate::ops::Operation;
use crate::storage::daemons::{Daemon, DaemonName, DaemonType, Daemons, Duty};
use crate::storage::source::Survey;
use crate::storage::upgrade::Outcome;
use crate::storage::upgrade::daemons::{DaemonJournal, DaemonWork, Next};
use crate::storage::version::CephVersion;
use crate::support::clock::Deadline;
use crate::support::text::{display_as_serialized, list};
use crate::support::wait::{Poll, WaitError};
use crate::{Error, ErrorKind, Result};

const POLL: Duration = Duration::from_millis(500);
/// A restart command outlives the run that started it. It gets this long to finish before it is repeated.
const EARLIER_RESTART_TIMEOUT: Duration = Duration::from_secs(30);
/// Ceph shows a process that has ended for up to half of this.
const WRONG_VERSION_AFTER: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Serialize)]
pub(crate) struct DaemonResult {
    #[serde(flatten)]
    pub(crate) name: DaemonName,
    pub(crate) result: DaemonOutcome,
    #[serde(skip)]
    pub(crate) hostname: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DaemonOutcome {
    Upgraded,
    Failed,
    Pending,
}

display_as_serialized!(DaemonOutcome);

/// The daemons that are due, in order, once the guards have let them pass.
#[derive(Default)]
pub(super) struct DaemonPlan {
    pub(super) due: Vec<Daemon>,
    /// An earlier run left something to finish.
    pub(super) journal: DaemonJournal,
}

impl DaemonPlan {
    /// Warns of what will pause.
    pub(super) fn new(op: &Operation<'_>, work: &DaemonWork<'_>, kinds: &BTreeSet<DaemonType>) -> Result<Self> {
        let pauses = kinds.iter().map(|kind| work.check(*kind)).collect::<Result<Vec<_>>>()?;
        pauses.iter().flatten().for_each(|pause| op.warn(pause));
        Ok(Self { due: kinds.iter().flat_map(|kind| work.due(*kind)).collect(), journal: work.journal.clone() })
    }

    /// A refusal of the OSDs that no waiting can lift holds back the mons too.
    pub(super) fn may_start(&self, osds: &Outcome) -> bool {
        (!self.due.is_empty() || self.journal != DaemonJournal::default()) && !is_refused_for_good(osds)
    }

    /// What the OSDs will find when their turn comes.
    pub(super) fn foresee(&self, survey: &mut Survey, target: Option<CephVersion>) {
        if self.due.iter().any(|daemon| daemon.name.kind == DaemonType::Mon) {
            survey.mons = target.iter().map(CephVersion::to_string).collect();
        }
        // The MDS that a killed run left down is this run's to start.
        if self.journal.restarting.as_ref().is_some_and(|(name, _)| name.kind == DaemonType::Mds) {
            survey.errors.0.remove("MDS_ALL_DOWN");
        }
    }

    /// The results, if every restart worked.
    pub(super) fn expected_beside(&self, osds: &Outcome) -> Vec<DaemonResult> {
        let goes = |kind| if kind == DaemonType::Mds { osds.is_whole() } else { !is_refused_for_good(osds) };
        self.results(Vec::new(), |kind| if goes(kind) { DaemonOutcome::Upgraded } else { DaemonOutcome::Pending })
    }

    pub(super) fn names_of(&self, kind: DaemonType) -> String {
        list(self.due.iter().filter(|daemon| daemon.name.kind == kind).map(|daemon| &daemon.name))
    }

    /// `done`, and after it the others that were due, with the result that `rest` gives for their type.
    pub(super) fn results(
        &self,
        mut done: Vec<DaemonResult>,
        rest: impl Fn(DaemonType) -> DaemonOutcome,
    ) -> Vec<DaemonResult> {
        let others: Vec<_> = self.due.iter().filter(|daemon| done.iter().all(|it| it.name != daemon.name)).collect();
        done.extend(others.into_iter().map(|daemon| DaemonResult::of(daemon, rest(daemon.name.kind))));
        done
    }
}

fn is_refused_for_good(osds: &Outcome) -> bool {
    !osds.would_wait && osds.error.as_ref().is_some_and(|error| error.kind() == ErrorKind::Refused)
}

impl DaemonResult {
    fn of(daemon: &Daemon, result: DaemonOutcome) -> Self {
        Self { name: daemon.name.clone(), result, hostname: daemon.hostname.clone() }
    }
}

/// The caller holds the upgrade lease while this lasts.
pub(super) struct DaemonUpgrade<'a> {
    pub(super) op: &'a Operation<'a>,
    pub(super) ceph: &'a Ceph<'a>,
    pub(super) target: CephVersion,
    /// `--restart-daemon-with`.
    pub(super) script: &'a str,
    pub(super) hosts_in_maintenance: &'a dyn Fn() -> Result<Vec<String>>,
    pub(super) journal: DaemonJournal,
    pub(super) done: Vec<DaemonResult>,
}

impl DaemonUpgrade<'_> {
    /// All daemons of one type, one at a time.
    pub(super) fn upgrade(&mut self, kind: DaemonType) -> Result<()> {
        self.finish_earlier_restart(kind)?;
        let seen = self.ceph.daemons(kind)?;
        let due = self.work(&seen, &[]).due(kind);
        let has_settings = kind == DaemonType::Mds && !self.journal.settings.is_empty();
        if due.is_empty() && !has_settings && self.journal.due.iter().all(|it| it.name.kind != kind) {
            return Ok(());
        }
        self.journal.due.retain(|daemon| daemon.name.kind != kind);
        self.journal.due.extend(due.iter().cloned());
        let mut result = self.save("recording the daemons that are due");
        if kind == DaemonType::Mds && !due.is_empty() {
            result = result.and_then(|()| self.reduce_file_systems(&seen));
        }
        result = result.and_then(|()| self.restart_each(kind));
        // Once another run has the lease, nothing is ours to write.
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Conflict) {
            return result;
        }
        let cleaned = self.clean_up(kind, result.is_ok());
        match (result, cleaned) {
            (Err(error), Err(more)) => Err(error.and(more)),
            (result, cleaned) => result.and(cleaned),
        }
    }

    fn finish_earlier_restart(&mut self, kind: DaemonType) -> Result<()> {
        let Some((name, asked)) = self.journal.restarting.clone().filter(|(name, _)| name.kind == kind) else {
            return Ok(());
        };
        self.op.say(&format!("Checking {name}, which an earlier run was restarting"));
        let age = self.op.cluster.clock.now().since(asked);
        match self.await_upgraded(&name, EARLIER_RESTART_TIMEOUT.saturating_sub(age)) {
            Ok(daemon) => self.mark_upgraded(&daemon),
            Err(_) => Ok(()),
        }
    }

    /// The settings are recorded first. Those that an earlier run recorded are the ones from before.
    fn reduce_file_systems(&mut self, seen: &Daemons) -> Result<()> {
        let changing: Vec<_> = seen.file_systems.iter().filter(|it| it.settings != it.settings_for_upgrade()).collect();
        for file_system in &changing {
            self.journal.settings.entry(file_system.name.clone()).or_insert(file_system.settings);
        }
        self.save("recording the file systems' settings")?;
        changing.into_iter().try_for_each(|it| {
            self.op.step(&format!("changing file system {}", it.name), || {
                self.op.say(&format!("Bringing file system {} to one active MDS, without standby-replay", it.name));
                self.ceph.set_file_system(&it.name, it.settings_for_upgrade())
            })
        })
    }

    fn restart_each(&mut self, kind: DaemonType) -> Result<()> {
        while let Some((daemon, has_standby)) = self.await_turn(kind)? {
            match self.restart(&daemon, has_standby) {
                Ok(()) => self.mark_upgraded(&daemon)?,
                Err(error) if !self.journal.is_restarting(&daemon) => return Err(error),
                Err(error) => {
                    self.done.push(DaemonResult::of(&daemon, DaemonOutcome::Failed));
                    let hint = format!("fix that, see that {} is up, then run the same command again", daemon.name);
                    return Err(error.about(format_args!("{} failed", daemon.name)).with_hint(hint));
                }
            }
        }
        Ok(())
    }

    /// The next daemon, once it may stop, and whether another could take over from it.
    fn await_turn(&self, kind: DaemonType) -> Result<Option<(Daemon, bool)>> {
        let turn = self.op.wait(format!("the next {kind} to be safe to restart")).every(POLL).until(|| {
            let (hosts, seen) = match (self.hosts_in_maintenance)()
                .and_then(|hosts| Ok((hosts, self.ceph.daemons(kind)?)))
            {
                Err(error) if matches!(error.kind(), ErrorKind::Refused | ErrorKind::Conflict) => return Err(error),
                Err(error) => return Ok(Poll::Pending(error.to_string())),
                Ok(read) => read,
            };
            Ok(match self.work(&seen, &hosts).next(kind) {
                Next::Restart(daemon) => Poll::Ready(Some((daemon, seen.of(kind).any(|it| it.duty == Duty::Standby)))),
                Next::Wait(reason) => Poll::Pending(reason),
                Next::Done => Poll::Ready(None),
            })
        });
        turn.map_err(|stop| stop.with_timeout_hint("fix that, then run the same command again"))
    }

    /// Ctrl-C does not cut this short once it is recorded.
    fn restart(&mut self, daemon: &Daemon, has_standby: bool) -> Result<()> {
        let (op, name) = (self.op, &daemon.name);
        op.check_may_go_on(&format!("restarting {name}"))?;
        self.journal.restarting = Some((name.clone(), op.cluster.clock.now()));
        op.uninterrupted(|| {
            self.save(&format!("recording the restart of {name}"))?;
            if name.kind == DaemonType::Mgr && daemon.duty == Duty::Active && has_standby {
                op.step(&format!("handing over from {name}"), || self.ceph.fail_mgr(&name.id))?;
            }
            op.step(&format!("restarting {name}"), || {
                op.say(&format!("Restarting {name}"));
                hooks::restart_daemon(self.script, daemon, self.target, op.timeout, op.waiter())
            })
        })?;
        Ok(self.await_upgraded(name, op.timeout).map(drop)?)
    }

    /// Until it is up, or in quorum, on the target version.
    fn await_upgraded(&self, name: &DaemonName, timeout: Duration) -> Result<Daemon, WaitError> {
        let (clock, mut wrong_since) = (&*self.op.cluster.clock, None);
        self.op.waiter().wait(format!("{name} to come back"), timeout).every(POLL).uninterruptible().until(|| {
            let seen = match self.ceph.daemons(name.kind) {
                Ok(seen) => seen,
                Err(error) => return Ok(Poll::Pending(error.to_string())),
            };
            let Some(daemon) = seen.called(name).filter(|daemon| daemon.is_up()) else {
                wrong_since = None;
                return Ok(Poll::Pending(String::new()));
            };
            if daemon.runs(self.target) {
                return Ok(Poll::Ready(daemon.clone()));
            }
            let version = daemon.version.map_or("an unknown version".into(), |version| version.to_string());
            let reason = format!("it is on {version}, not {}", self.target);
            match wrong_since.get_or_insert_with(|| Deadline::after(clock, WRONG_VERSION_AFTER)).remaining().is_zero() {
                true => Err(Error::incomplete(reason)),
                false => Ok(Poll::Pending(reason)),
            }
        })
    }

    fn mark_upgraded(&mut self, daemon: &Daemon) -> Result<()> {
        self.done.push(DaemonResult::of(daemon, DaemonOutcome::Upgraded));
        self.journal.due.retain(|due| due.name != daemon.name);
        self.journal.restarting = None;
        self.op.uninterrupted(|| self.save(&format!("recording that {} is upgraded", daemon.name)))
    }

    /// Neither Ctrl-C nor a block stands in the way of this. One that failed stays due, since Ceph may forget it.
    fn clean_up(&mut self, kind: DaemonType, is_done: bool) -> Result<()> {
        let DaemonJournal { due, restarting, .. } = &mut self.journal;
        restarting.take_if(|(name, _)| name.kind == kind && is_done);
        due.retain(|daemon| {
            daemon.name.kind != kind || restarting.as_ref().is_some_and(|(name, _)| *name == daemon.name)
        });
        let restored = if kind == DaemonType::Mds { self.restore_file_systems(is_done) } else { Ok(()) };
        restored.and(self.ceph.save_daemon_journal(&self.journal))
    }

    /// Only while one version runs, or two would meet in one file system.
    fn restore_file_systems(&mut self, is_done: bool) -> Result<()> {
        let seen = match is_done {
            true => self.op.wait("every file system to be active").every(POLL).uninterruptible().until(|| {
                let is_whole = |seen: &Daemons| !seen.file_systems.iter().any(|it| it.is_degraded());
                Ok(Poll::tolerating(self.ceph.daemons(DaemonType::Mds).map(|seen| Some(seen).filter(is_whole))))
            })?,
            false => self.ceph.daemons(DaemonType::Mds)?,
        };
        let has_begun = self.journal.restarting.as_ref().is_some_and(|(name, _)| name.kind == DaemonType::Mds);
        let is_untouched = !has_begun && seen.all.iter().all(|mds| !mds.runs(self.target));
        if !self.journal.settings.is_empty() && !is_done && !is_untouched {
            let names = list(self.journal.settings.keys());
            return Err(Error::incomplete(format!(
                "file system {names} keeps one active MDS until the same command finishes, so that two versions do not meet"
            )));
        }
        for file_system in &seen.file_systems {
            if let Some(settings) = self.journal.settings.get(&file_system.name) {
                self.op.say(&format!("Putting back the settings of file system {}", file_system.name));
                self.ceph.set_file_system(&file_system.name, *settings)?;
            }
        }
        self.journal.settings.clear();
        Ok(())
    }

    fn save(&self, what: &str) -> Result<()> {
        self.op.step(what, || self.ceph.save_daemon_journal(&self.journal))
    }

    fn work<'w>(&'w self, seen: &'w Daemons, hosts_in_maintenance: &'w [String]) -> DaemonWork<'w> {
        DaemonWork { seen, journal: &self.journal, target: self.target, hosts_in_maintenance }
    }
}
