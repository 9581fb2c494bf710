//! The runbook: finish an earlier run's round, restart round after round, clean up, finalize.

use std::time::Duration;

use super::outcome::{Outcome, Stop};
use super::plan::{Plan, Upgrade};
use super::progress::RunningUpgrade;
use super::verify::NotDone;
use super::watch::Watch;
use super::work;
use crate::storage::journal::Journal;
use crate::storage::osd::{OsdId, names};
use crate::support::duration;
use crate::{Error, ErrorKind, Result};

/// A restart command outlives the run that started it. It gets this long to finish before it is repeated.
const EARLIER_RESTART_TIMEOUT: Duration = Duration::from_secs(30);

impl<'a> Upgrade<'a> {
    /// The caller keeps other runs out while this lasts. `journal` was read after it began to do so.
    pub(crate) fn run(&'a self, plan: Plan, journal: &Journal) -> Outcome {
        if *journal != plan.journal {
            let error = Error::conflict("another upgrade ran since this plan was made");
            return plan.work.conclude(Some(Stop::Error(error.with_hint("run the same command again"))), &[]);
        }
        let mut run = RunningUpgrade::new(self, plan);
        if let Some(roll) = &run.work.roll {
            run.journal.put(roll.clone());
        }
        run.finish_earlier_round();
        let stop = run.run_rounds().err();
        run.hide_progress();
        run.warn_of_stopped();
        match run.clean_up_after(stop) {
            stop @ (None | Some(Stop::Planned(_))) if run.work.outcome.failed.is_empty() => match run.finalize() {
                Ok(not_upgraded) => run.work.conclude(stop, &not_upgraded),
                Err(stop) => run.work.conclude(Some(stop), &[]),
            },
            stop => run.work.conclude(stop, &[]),
        }
    }
}

impl RunningUpgrade<'_> {
    /// Waits for the round of a run that was killed. What did not restart stays in the queue.
    fn finish_earlier_round(&mut self) {
        let Upgrade { request, storage, waiter, .. } = *self.upgrade;
        let Some(mut round) = self.journal.active_round.clone() else { return };
        let osds = names(round.osds.iter().map(|osd| &osd.id));
        self.say(&format!("Checking {osds}, which an earlier run was restarting"));
        let age = waiter.clock.now().since(round.started);
        let restart_timeout = EARLIER_RESTART_TIMEOUT.saturating_sub(age).min(request.timeout);
        let is_same_upgrade = round.is_part_of(self.work.outcome.roll.as_deref(), request.version);
        if is_same_upgrade {
            // The journal does not keep the build.
            round.version = request.version;
        }
        let meant = self.work.meant.filter(|_| is_same_upgrade);
        let watch = Watch { storage, waiter, request, round: &round, meant, before: None };
        for (id, verdict) in watch.until_decided(restart_timeout) {
            let is_queued = self.work.queue.members().contains(&id);
            match verdict {
                Ok(()) => {
                    self.mark_done(round.roll.as_deref(), id);
                    if is_same_upgrade {
                        self.total += usize::from(!is_queued);
                        self.work.queue.remove(id);
                        self.work.outcome.upgraded.push(id);
                    }
                }
                Err(NotDone::NotBack(_) | NotDone::WrongVersion(_)) if is_queued => {}
                Err(not_done) => self.mark_failed(id, not_done.into()),
            }
        }
        // Without an answer, the plan's map is the latest word.
        if let Ok(map) = storage.map() {
            self.work.queue.note_stopped(&map);
        }
    }

    fn warn_of_stopped(&self) {
        let stopped = self.work.queue.stopped();
        if !stopped.is_empty() {
            self.warn(&format!("an earlier run left {} down; noout stays until a run restarts them", names(stopped)));
        }
    }

    fn run_rounds(&mut self) -> Result<(), Stop> {
        while !self.work.queue.members().is_empty() {
            self.check_no_failure()?;
            let max_osds = self.work.max_osds(self.upgrade.request)?;
            self.show_progress();
            self.pause()?;
            if self.upgrade.storage.is_live() { self.run_round(max_osds) } else { self.rehearse_rounds() }?;
        }
        Ok(())
    }

    /// `--pause`, between two rounds.
    fn pause(&mut self) -> Result<(), Stop> {
        let Upgrade { request, storage, waiter, .. } = *self.upgrade;
        if request.pause.is_zero() || self.work.outcome.rounds.is_empty() {
            return Ok(());
        }
        self.check_may_start_round(request.pause)?;
        self.clean_up().and_then(|()| storage.checkpoint()).map_err(Stop::Error)?;
        self.say(&format!("Pausing for {} before the next round", duration::exact(request.pause)));
        if !waiter.sleep(request.pause) {
            return Err(Stop::Interrupted);
        }
        storage.checkpoint().map_err(Stop::Error)
    }

    /// A failure here matters more than why the run stopped, and takes its place.
    fn clean_up_after(&mut self, stop: Option<Stop>) -> Option<Stop> {
        // Once another run has the lease, the journal is not ours to write.
        if matches!(&stop, Some(Stop::Error(error)) if error.kind() == ErrorKind::Conflict) {
            return stop;
        }
        let Err(cause) = self.clean_up() else { return stop };
        let what = match self.journal.flags.is_empty() {
            true => "cannot record in Ceph that the round has ended".into(),
            false => format!("noout may still be set on {}", names(&self.journal.flags)),
        };
        let error = cause.about(what).with_kind(ErrorKind::Incomplete);
        Some(Stop::Error(error.with_hint("run the same command again to clean up")))
    }

    /// `--finalize`. Gives the OSDs that are not upgraded, and so prevent it.
    fn finalize(&mut self) -> Result<Vec<OsdId>, Stop> {
        let Upgrade { request, storage, waiter, check_blocks, .. } = *self.upgrade;
        let Some(version) = request.version.filter(|_| request.finalize) else { return Ok(Vec::new()) };
        let failed = |cause: Error| Stop::Error(cause.about("cannot raise require_osd_release"));
        let map = storage.map().map_err(failed)?;
        // It cannot be undone, so a Ctrl-C in the last round must keep it from happening.
        if waiter.interrupt.is_raised() {
            return Err(Stop::Interrupted);
        }
        let not_upgraded: Vec<_> = work::not_upgraded(request, &map).collect();
        if not_upgraded.is_empty() && map.required_release < Some(version.release()) {
            check_blocks().map_err(failed)?;
            self.say(&format!("Raising require_osd_release to {}", version.release()));
            storage.require_release(version.release()).map_err(failed)?;
        }
        self.work.outcome.finalized = not_upgraded.is_empty();
        Ok(not_upgraded)
    }
}
