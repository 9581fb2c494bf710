//! The upgrade from its first look at the cluster to its report.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use super::guards;
use super::outcome::{OsdNote, Outcome, Stop};
use super::request::Request;
use super::round::Hitch;
use super::watch::{Unfinished, Watch};
use super::work::{self, Work};
use crate::storage::journal::Journal;
use crate::storage::layout::Layout;
use crate::storage::osd::{Osd, OsdId, OsdMap, names};
use crate::storage::placement::Placement;
use crate::storage::runner::{self, OsdRunner};
use crate::storage::source::{Storage, Survey};
use crate::support::clock::{Clock, Deadline};
use crate::support::duration;
use crate::support::interrupt::Interrupt;
use crate::support::operator::Operator;
use crate::{Error, ErrorKind, Result};

const POLL: Duration = Duration::from_secs(2);
/// A restart command outlives the run that started it. It gets this long to finish before it is repeated.
const ORPHAN_GRACE: Duration = Duration::from_secs(30);

/// Readies the host of an OSD.
pub(super) type Prepare<'a> = &'a dyn Fn(&Osd) -> Result<()>;

pub(crate) struct Upgrade<'a> {
    pub(crate) request: &'a Request,
    pub(crate) storage: &'a dyn Storage,
    pub(crate) runner: &'a dyn OsdRunner,
    pub(crate) prepare: Option<Prepare<'a>>,
    /// Asked before each round and before finalizing, so that a block that is set meanwhile stops the run.
    pub(crate) allow_round: &'a dyn Fn() -> Result<()>,
    pub(crate) operator: &'a dyn Operator,
    pub(crate) clock: &'a dyn Clock,
    pub(crate) interrupt: &'a Interrupt,
}

/// The PGs as they were read last, and when.
pub(super) type Recent = Option<(Duration, Rc<Placement>)>;

/// A run that has passed its guards and changed nothing yet.
pub(crate) struct Start {
    pub(crate) plan: Outcome,
    /// False when the plan is already the whole result.
    pub(crate) has_work: bool,
    work: Work,
    journal: Journal,
    recent: Recent,
}

impl<'a> Upgrade<'a> {
    pub(crate) fn start(&self) -> Result<Start> {
        let (request, is_live) = (self.request, self.storage.is_live());
        if request.key_generation.is_some() {
            self.runner.check_rotation()?;
        }
        let survey = self.survey()?;
        guards::check(request, &survey, is_live)?;
        let work = Work::new(request, &survey, self.clock.now())?;
        let placement = if work.queue.members().is_empty() { Ok(Default::default()) } else { self.storage.placement() };
        let plan = match &placement {
            Ok(placement) => work.clone().plan(request, &Layout::swept(&survey.map, placement)),
            Err(error) => work.unplanned(error),
        };
        let must_tidy = survey.journal.flight.is_some() || !survey.journal.flags.is_empty();
        let must_finalize = plan.finalized && survey.map.required_release < request.version.map(|to| to.release());
        let has_work = !plan.rounds.is_empty() || (is_live && plan.would_wait) || must_tidy || must_finalize;
        let recent = placement.ok().filter(|_| !work.queue.members().is_empty()).map(|pgs| (self.clock.elapsed(), pgs));
        Ok(Start { plan, has_work, work, journal: survey.journal, recent })
    }

    /// The caller keeps other runs out while this lasts. `current` is the journal since it began to.
    pub(crate) fn run(&'a self, start: Start, current: &Journal) -> Outcome {
        let Start { plan, work, journal, recent, .. } = start;
        let mut run = Run {
            upgrade: self,
            total: work.queue.members().len().min(self.request.limit.unwrap_or(usize::MAX)),
            work,
            journal,
            recent,
            planned_rounds: plan.rounds.len(),
            began: self.clock.elapsed(),
            prepared: BTreeSet::new(),
            before_preparing: None,
            rotations: BTreeMap::new(),
            halted: false,
        };
        if let Err(error) = run.take_over(current) {
            return run.work.outcome.conclude(run.work.queue.members(), Some(Stop::Error(error)), &[]);
        }
        let stop = run.all_rounds().err();
        run.finish(stop)
    }

    pub(super) fn survey(&self) -> Result<Survey> {
        let mut survey = self.storage.survey()?;
        self.runner.preflight()?;
        runner::add_facts(self.runner, &mut survey.map.osds)?;
        Ok(survey)
    }
}

pub(super) struct Run<'a> {
    pub(super) upgrade: &'a Upgrade<'a>,
    pub(super) work: Work,
    /// As it was last saved, or is about to be.
    pub(super) journal: Journal,
    pub(super) recent: Recent,
    pub(super) prepared: BTreeSet<String>,
    /// The map from before the latest `--prepare-with`, until a round follows it.
    pub(super) before_preparing: Option<OsdMap>,
    /// For each key that was due: its new generation, or why it has none.
    pub(super) rotations: BTreeMap<OsdId, Result<u32>>,
    /// An OSD has failed, and the run is not to keep going.
    halted: bool,
    total: usize,
    planned_rounds: usize,
    began: Duration,
}

impl Run<'_> {
    /// Sees out the round of a run that was killed. What did not restart stays in the queue.
    fn take_over(&mut self, current: &Journal) -> Result<()> {
        let Upgrade { request, storage, clock, operator, .. } = *self.upgrade;
        if *current != self.journal {
            return Err(
                Error::conflict("another upgrade ran since this plan was made").with_hint("run the command again")
            );
        }
        if let Some(roll) = &self.work.roll {
            self.journal.put(roll.clone());
        }
        let Some(flight) = self.journal.flight.clone() else { return Ok(()) };
        operator.step(&format!("watching {} from an earlier run", names(flight.osds.iter().map(|osd| &osd.id))));
        let since = Duration::from_secs(clock.now().seconds_since(flight.started).try_into().unwrap_or_default());
        let patience = ORPHAN_GRACE.saturating_sub(since).min(request.timeout);
        let is_ours = flight.roll == self.work.outcome.roll && flight.version == request.version;
        let watch = Watch { storage, clock, request, flight: &flight, before: None, recent: &mut self.recent };
        for (id, verdict) in watch.until_decided(patience) {
            match verdict {
                Ok(()) => {
                    self.strike_off(flight.roll.as_deref(), id);
                    if is_ours {
                        self.total += usize::from(!self.work.queue.members().contains(&id));
                        self.work.queue.remove(id);
                        self.work.outcome.upgraded.push(id);
                    }
                }
                Err(Unfinished::Away(_) | Unfinished::WrongVersion(_)) if self.work.queue.members().contains(&id) => {}
                Err(unfinished) => self.fail(id, unfinished.into_reason()),
            }
        }
        Ok(())
    }

    fn all_rounds(&mut self) -> Result<(), Stop> {
        while !self.work.queue.members().is_empty() {
            if self.halted {
                return Err(Stop::Failure);
            }
            let room = self.work.room(self.upgrade.request)?;
            self.show_progress();
            self.rest()?;
            self.next_round(room)?;
        }
        Ok(())
    }

    /// Tries for a round until one has run, or none is needed, or the wait is over.
    fn next_round(&mut self, room: usize) -> Result<(), Stop> {
        let Upgrade { request, storage, clock, operator, .. } = *self.upgrade;
        let mut deadline = Deadline::after(clock, request.timeout);
        let mut told = String::new();
        loop {
            self.check_time(Duration::ZERO)?;
            let blocked = match self.try_round(room) {
                Ok(()) => return Ok(()),
                Err(Hitch::Stop(stop)) => return Err(stop),
                Err(Hitch::Prepared) => {
                    deadline = Deadline::after(clock, request.timeout);
                    continue;
                }
                Err(Hitch::Wait(blocked)) => blocked,
            };
            if blocked.permanent || !storage.is_live() {
                return Err(Stop::Blocked(blocked));
            }
            // A failure here is tried again, at the end if not before, and reported then.
            let _ = self.tidy();
            if told != blocked.summary {
                operator.step(&format!("waiting: {}", blocked.summary));
                told.clone_from(&blocked.summary);
            }
            if !deadline.pause(POLL) {
                return Err(Stop::TimedOut(blocked, request.timeout));
            }
        }
    }

    fn rest(&mut self) -> Result<(), Stop> {
        let Upgrade { request, storage, clock, operator, interrupt, .. } = *self.upgrade;
        if request.pause.is_zero() || self.work.outcome.rounds.is_empty() {
            return Ok(());
        }
        self.check_time(request.pause)?;
        self.tidy().and_then(|()| storage.checkpoint()).map_err(Stop::Error)?;
        operator.step(&format!("pausing for {}", duration::exact(request.pause)));
        let deadline = Deadline::after(clock, request.pause);
        while !interrupt.is_raised() && deadline.pause(Duration::from_millis(100)) {}
        storage.checkpoint().map_err(Stop::Error)
    }

    /// Whether a round may still start after `delay`. `--stop-after` always allows the first.
    pub(super) fn check_time(&self, delay: Duration) -> Result<(), Stop> {
        let Upgrade { request, clock, interrupt, .. } = *self.upgrade;
        if interrupt.is_raised() {
            return Err(Stop::Interrupted);
        }
        let spent = clock.elapsed().saturating_sub(self.began).saturating_add(delay);
        let is_over = !self.work.outcome.rounds.is_empty() && request.stop_after.is_some_and(|limit| spent >= limit);
        if is_over { Err(Stop::Planned("--stop-after")) } else { Ok(()) }
    }

    pub(super) fn strike_off(&mut self, roll: Option<&str>, id: OsdId) {
        if let Some(roll) = roll.and_then(|name| self.journal.roll_mut(name)) {
            roll.pending.remove(&id);
        }
    }

    pub(super) fn fail(&mut self, id: OsdId, reason: String) {
        self.upgrade.operator.warn(&format!("osd.{id} failed: {reason}"));
        self.work.queue.remove(id);
        self.work.outcome.failed.push(OsdNote::new(id, reason));
        self.halted |= !self.upgrade.request.keep_going;
    }

    pub(super) fn clear_flags(&mut self) -> Result<()> {
        if !self.journal.flags.is_empty() {
            self.upgrade.storage.set_noout(&Vec::from_iter(self.journal.flags.iter().copied()), false)?;
            self.journal.flags.clear();
        }
        Ok(())
    }

    /// Removes our flags, and then the record of them and of their round. When another round follows at
    /// once, its own record does the latter.
    pub(super) fn tidy(&mut self) -> Result<()> {
        if self.journal.flight.is_none() && self.journal.flags.is_empty() {
            return Ok(());
        }
        self.clear_flags()?;
        self.upgrade.storage.save(&Journal { flight: None, ..self.journal.clone() })?;
        self.journal.flight = None;
        Ok(())
    }

    pub(super) fn progress(&self) -> String {
        format!("{} of {} OSDs done", self.work.outcome.upgraded.len(), self.total)
    }

    fn show_progress(&self) {
        let rounds = self.work.outcome.rounds.len();
        let planned = self.planned_rounds.max(rounds + 1);
        let mut label = format!("round {} of {planned}", rounds + 1);
        if rounds > 0 {
            let spent = self.upgrade.clock.elapsed().saturating_sub(self.began).as_secs();
            let left = Duration::from_secs(spent * (planned - rounds) as u64 / rounds as u64);
            label += &format!(", about {} left", duration::rough(left));
        }
        self.upgrade.operator.advance(self.work.outcome.upgraded.len() as u64, self.total as u64, &label);
    }

    fn finish(mut self, mut stop: Option<Stop>) -> Outcome {
        self.upgrade.operator.advance(self.total as u64, self.total as u64, "");
        // Once another run has the lease, the journal is not ours to write.
        let is_ousted = matches!(&stop, Some(Stop::Error(error)) if error.kind() == ErrorKind::Conflict);
        if !is_ousted && let Err(cause) = self.tidy() {
            let what = match self.journal.flags.is_empty() {
                true => "the end of the round is not recorded".into(),
                false => format!("noout may still be set on {}", names(&self.journal.flags)),
            };
            let hint = "run the same command again to clear up";
            stop = Some(Stop::Error(Error::incomplete(format!("{what}: {cause}")).with_hint(hint)));
        }
        let mut went_well = matches!(stop, None | Some(Stop::Planned(_))) && self.work.outcome.failed.is_empty();
        // Finalizing cannot be undone, so a Ctrl-C in the last round must keep it from happening.
        if went_well && self.upgrade.request.finalize && self.upgrade.interrupt.is_raised() {
            (stop, went_well) = (Some(Stop::Interrupted), false);
        }
        let behind = if went_well { self.finalize() } else { Ok(Vec::new()) };
        let behind = behind.unwrap_or_else(|cause| {
            stop = Some(Stop::Error(cause.about("cannot raise the required release")));
            Vec::new()
        });
        self.work.outcome.conclude(self.work.queue.members(), stop, &behind)
    }

    /// Gives the OSDs that stand in its way.
    fn finalize(&mut self) -> Result<Vec<OsdId>> {
        let Upgrade { request, storage, operator, .. } = *self.upgrade;
        let Some(version) = request.version.filter(|_| request.finalize) else { return Ok(Vec::new()) };
        let map = storage.map()?;
        let behind: Vec<_> = work::behind(request, &map).collect();
        if behind.is_empty() && map.required_release < Some(version.release()) {
            (self.upgrade.allow_round)()?;
            operator.step(&format!("raising require-osd-release to {}", version.release()));
            storage.require_release(version.release())?;
        }
        self.work.outcome.finalized = behind.is_empty();
        Ok(behind)
    }
}
