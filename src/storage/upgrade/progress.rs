//! How far an upgrade has come: in memory, in the journal and on the screen.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::outcome::Stop;
use super::plan::{Plan, Upgrade};
use super::work::Work;
use crate::storage::journal::Journal;
use crate::storage::osd::{OsdId, OsdMap};
use crate::support::duration;
use crate::{Error, Result};

pub(super) struct RunningUpgrade<'a> {
    pub(super) upgrade: &'a Upgrade<'a>,
    pub(super) work: Work,
    /// As it was last saved, or is about to be.
    pub(super) journal: Journal,
    pub(super) prepared_hosts: BTreeSet<String>,
    /// The map from before the latest `--prepare-with`, until a round follows it.
    pub(super) before_preparing: Option<OsdMap>,
    /// For each key that was due: its new generation, or why it has none.
    pub(super) rotations: BTreeMap<OsdId, Result<u32>>,
    /// An OSD has failed, and `--keep-going` was not given.
    pub(super) must_stop: bool,
    /// How many OSDs this run is for.
    pub(super) total: usize,
    /// An earlier run left a round or flags. To clean those up is a change, and to undo our own is none.
    found_leftovers: bool,
    planned_rounds: usize,
    began: Duration,
}

impl<'a> RunningUpgrade<'a> {
    pub(super) fn new(upgrade: &'a Upgrade<'a>, plan: Plan) -> Self {
        let limit = upgrade.request.limit.unwrap_or(usize::MAX).max(plan.work.queue.stopped().len());
        Self {
            upgrade,
            total: plan.work.queue.members().len().min(limit),
            work: plan.work,
            found_leftovers: plan.journal.needs_cleanup(),
            journal: plan.journal,
            prepared_hosts: BTreeSet::new(),
            before_preparing: None,
            rotations: BTreeMap::new(),
            must_stop: false,
            planned_rounds: plan.expected.rounds.len(),
            began: upgrade.waiter.clock.elapsed(),
        }
    }

    /// Whether a round may still start after `delay`. `--stop-after` always allows the first.
    pub(super) fn check_may_start_round(&self, delay: Duration) -> Result<(), Stop> {
        if self.upgrade.waiter.interrupt.is_raised() {
            return Err(Stop::Interrupted);
        }
        let spent = self.spent().saturating_add(delay);
        let is_over = self.upgrade.request.stop_after.is_some_and(|limit| spent >= limit);
        if is_over && !self.work.outcome.rounds.is_empty() { Err(Stop::Planned("--stop-after")) } else { Ok(()) }
    }

    /// A failure ends the run, but not before the OSDs that an earlier run left down were tried.
    pub(super) fn check_no_failure(&self) -> Result<(), Stop> {
        if self.must_stop && self.work.queue.stopped().is_empty() { Err(Stop::Failure) } else { Ok(()) }
    }

    pub(super) fn mark_done(&mut self, roll: Option<&str>, id: OsdId) {
        if let Some(roll) = roll.and_then(|name| self.journal.roll_mut(name)) {
            roll.pending.remove(&id);
        }
    }

    pub(super) fn mark_failed(&mut self, id: OsdId, cause: Error) {
        self.warn(&format!("osd.{id} failed: {cause}"));
        self.work.queue.remove(id);
        self.work.outcome.add_failure(id, cause);
        self.must_stop |= !self.upgrade.request.keep_going;
    }

    /// Only where daytwo set it, and not on an OSD that it has yet to start again.
    pub(super) fn unset_noout(&mut self) -> Result<()> {
        let stopped = self.work.queue.stopped();
        let unneeded: Vec<_> = self.journal.flags.difference(stopped).copied().collect();
        if !unneeded.is_empty() {
            self.upgrade.storage.set_noout(&unneeded, false)?;
            self.journal.flags.retain(|id| stopped.contains(id));
            self.work.outcome.has_side_effects |= self.found_leftovers;
        }
        Ok(())
    }

    /// Unsets `noout`, and then takes the last round out of the journal. When another round follows at once,
    /// saving that one does the latter. An OSD that has yet to be started again stays, or no later run would do it.
    pub(super) fn clean_up(&mut self) -> Result<()> {
        let stopped = self.work.queue.stopped();
        let rest = self.journal.active_round.as_ref().and_then(|round| round.cut_to(stopped));
        if rest == self.journal.active_round && self.journal.flags.is_subset(stopped) {
            return Ok(());
        }
        self.unset_noout()?;
        self.upgrade.storage.save(&Journal { active_round: rest.clone(), ..self.journal.clone() })?;
        self.journal.active_round = rest;
        self.work.outcome.has_side_effects |= self.found_leftovers;
        Ok(())
    }

    pub(super) fn show_progress(&self) {
        let rounds = self.work.outcome.rounds.len();
        let planned = self.planned_rounds.max(rounds + 1);
        let mut label = format!("round {} of {planned}", rounds + 1);
        if rounds > 0 {
            let left = Duration::from_secs(self.spent().as_secs() * (planned - rounds) as u64 / rounds as u64);
            label += &format!(", about {} left", duration::rough(left));
        }
        self.upgrade.waiter.operator.advance(self.work.outcome.upgraded.len() as u64, self.total as u64, &label);
    }

    pub(super) fn hide_progress(&self) {
        self.upgrade.waiter.operator.advance(self.total as u64, self.total as u64, "");
    }

    pub(super) fn say(&self, message: &str) {
        self.upgrade.waiter.operator.step(message);
    }

    pub(super) fn warn(&self, message: &str) {
        self.upgrade.waiter.operator.warn(message);
    }

    fn spent(&self) -> Duration {
        self.upgrade.waiter.clock.elapsed().saturating_sub(self.began)
    }
}
