//! One round: read the cluster, choose OSDs, ask Ceph, record the round, read again, restart, verify.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use super::guards;
use super::outcome::{OsdNote, Stop};
use super::plan::{Prepare, Upgrade};
use super::progress::RunningUpgrade;
use super::queue::{Blocked, Round, Safety};
use super::reason::SteadyReason;
use super::watch::Watch;
use crate::storage::journal::{ActiveRound, OsdBeforeRestart};
use crate::storage::layout::Layout;
use crate::storage::osd::{Osd, OsdId, OsdMap, names};
use crate::storage::placement::Placement;
use crate::support::wait::{Poll, WaitError};
use crate::{Error, ErrorKind, Result};

const POLL: Duration = Duration::from_secs(2);
/// How many rounds are put to Ceph's `ok-to-stop` before the cluster is read again.
const MAX_PROPOSALS: usize = 8;

enum NextStep<'a> {
    /// Every OSD that was left has been skipped.
    Nothing,
    /// Run this for the OSD's host. The map is from just before.
    PrepareHost(Prepare<'a>, Osd, OsdMap),
    Restart(ReadyRound),
}

/// A round that is recorded and has `noout` set, with the cluster as it was when the round was chosen.
struct ReadyRound {
    round: Round,
    active: ActiveRound,
    map: OsdMap,
    placement: Rc<Placement>,
}

pub(super) enum RoundNotStarted {
    Blocked(Blocked),
    Stop(Stop),
}

impl From<Error> for RoundNotStarted {
    /// No answer is not a refusal, so nothing overrides it. It means wait.
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::Refused | ErrorKind::Conflict => Self::Stop(Stop::Error(error)),
            _ => Self::Blocked(Blocked::unanswered(error)),
        }
    }
}

impl<'a> RunningUpgrade<'a> {
    pub(super) fn run_round(&mut self, max_osds: usize) -> Result<(), Stop> {
        loop {
            match self.wait_until_safe(max_osds)? {
                NextStep::Nothing => return Ok(()),
                // That takes long, so the round is chosen again afterwards.
                NextStep::PrepareHost(prepare, osd, map) => self.prepare_host(prepare, &osd, map)?,
                NextStep::Restart(ready) => {
                    self.restart_and_verify(ready);
                    return Ok(());
                }
            }
        }
    }

    fn wait_until_safe(&mut self, max_osds: usize) -> Result<NextStep<'a>, Stop> {
        let Upgrade { request, storage, waiter, .. } = *self.upgrade;
        let (mut last, mut reason) = (Blocked::default(), SteadyReason::new(waiter.clock));
        let wait = waiter.wait("the next round to be safe", request.timeout).every(POLL);
        let waited = wait.until(|| {
            Ok(match self.start_round(max_osds) {
                Ok(next) => Poll::Ready(Ok(next)),
                Err(RoundNotStarted::Stop(stop)) => Poll::Ready(Err(stop)),
                Err(RoundNotStarted::Blocked(blocked)) if blocked.permanent || !storage.is_live() => {
                    Poll::Ready(Err(Stop::Blocked(blocked)))
                }
                Err(RoundNotStarted::Blocked(blocked)) => {
                    // A failure here is tried again, at the end if not before, and reported then.
                    let _ = self.clean_up();
                    last = blocked;
                    Poll::Pending(reason.update(&last.summary))
                }
            })
        });
        waited.unwrap_or_else(|error| {
            Err(match error {
                WaitError::TimedOut { timeout, .. } => Stop::TimedOut(last, timeout),
                WaitError::Interrupted { .. } => Stop::Interrupted,
                WaitError::Failed(error) => Stop::Error(error),
            })
        })
    }

    /// Reads the cluster, and checks again all that the plan did. `None` when no OSD is left to restart.
    pub(super) fn observe(&mut self) -> Result<Option<(OsdMap, Rc<Placement>)>, RoundNotStarted> {
        let Upgrade { request, storage, check_blocks, .. } = *self.upgrade;
        self.check_may_start_round(Duration::ZERO).map_err(RoundNotStarted::Stop)?;
        self.unset_noout()?;
        check_blocks()?;
        let placement = storage.placement()?;
        let survey = self.upgrade.survey()?;
        self.check_prepare_restarted_nothing(&survey.map)?;
        // A prompt or a pause can last hours, in which somebody may take an OSD past our target.
        guards::check_versions(request, &survey, storage.is_live())?;
        for OsdNote { id, reason } in self.work.refresh(request, &survey.map) {
            self.warn(&format!("osd.{id} is skipped: {reason}"));
        }
        if self.work.queue.members().is_empty() {
            return Ok(None);
        }
        self.check_no_failure().map_err(RoundNotStarted::Stop)?;
        match guards::health_errors(request, &survey) {
            Some(errors) => Err(RoundNotStarted::Blocked(Blocked::by(errors))),
            None => Ok(Some((survey.map, placement))),
        }
    }

    /// Everything up to the restart itself.
    fn start_round(&mut self, max_osds: usize) -> Result<NextStep<'a>, RoundNotStarted> {
        let Upgrade { storage, prepare, .. } = *self.upgrade;
        let Some((map, placement)) = self.observe()? else { return Ok(NextStep::Nothing) };
        let round = self.choose_round(&Layout::new(&map, &placement), max_osds)?;
        let osds = round.osds_in(&map);
        if let Some((prepare, &osd)) = prepare.zip(osds.iter().find(|osd| !self.prepared_hosts.contains(&osd.host))) {
            self.clean_up()?;
            return Ok(NextStep::PrepareHost(prepare, osd.clone(), map));
        }
        self.check_may_start_round(Duration::ZERO).map_err(RoundNotStarted::Stop)?;
        let active = self.record_and_set_noout(&osds, &placement)?;
        self.rotate_keys(&osds);

        // All of the above took seconds, in which an OSD can stop. Ceph's own check would not know yet.
        let newest = storage.map()?;
        self.check_prepare_restarted_nothing(&newest)?;
        let changed = stopped_or_started(&map, &newest);
        if !changed.is_empty() {
            let reason = format!("{} stopped or started just now", names(&changed));
            return Err(RoundNotStarted::Blocked(Blocked::by(reason)));
        }
        // No OSD has been touched yet, unless it has a new key, which it can fetch only by restarting.
        if self.upgrade.waiter.interrupt.is_raised() && !osds.iter().any(|osd| self.rotations.contains_key(&osd.id)) {
            return Err(RoundNotStarted::Stop(Stop::Interrupted));
        }
        self.before_preparing = None;
        Ok(NextStep::Restart(ReadyRound { round, active, map, placement }))
    }

    /// Our choice, once Ceph's `ok-to-stop` agrees with it.
    fn choose_round(&mut self, layout: &Layout<'_>, max_osds: usize) -> Result<Round, RoundNotStarted> {
        let Upgrade { request, storage, .. } = *self.upgrade;
        let mut blocked = Blocked::default();
        for _ in 0..MAX_PROPOSALS {
            let round = self.work.queue.choose(layout, request, max_osds).map_err(RoundNotStarted::Blocked)?;
            let Some(&first) = round.osds.first().filter(|_| round.safety == Safety::Safe) else { return Ok(round) };
            if blocked.reasons.contains_key(&first) {
                break;
            }
            tracing::info!("asking Ceph whether it is ok to stop {}", names(&round.osds));
            let Some(mut objection) = storage.objection(&round.osds)? else { return Ok(round) };
            if round.osds.len() > 1 {
                match storage.objection(&[first])? {
                    Some(to_the_first) => objection = to_the_first,
                    // Ceph may merely have caught up since the first question.
                    None if storage.objection(&round.osds)?.is_none() => return Ok(round),
                    None => return Ok(round.cut_to_first(Safety::Safe)),
                }
            }
            let objection = format!("`ceph osd ok-to-stop` says: {objection}");
            if request.force.covers(first) {
                return Ok(round.cut_to_first(Safety::Forced(objection)));
            }
            blocked.refuse(first, objection, false);
            self.work.queue.move_first_to_back();
        }
        Err(RoundNotStarted::Blocked(blocked))
    }

    fn prepare_host(&mut self, prepare: Prepare<'_>, osd: &Osd, before: OsdMap) -> Result<(), Stop> {
        let host = &osd.host;
        self.check_may_start_round(Duration::ZERO)?;
        self.prepared_hosts.insert(host.clone());
        self.before_preparing = Some(before);
        self.work.outcome.has_side_effects = true;
        self.say(&format!("Preparing {host}"));
        prepare(osd).map_err(|error| {
            Stop::Error(error.about(format_args!("host {host}")).with_hint("fix that, then run the same command again"))
        })
    }

    /// Packages that restart their daemons would go on doing so unguarded, host after host. The map can take
    /// a second to show it, so every map up to the restart is checked.
    fn check_prepare_restarted_nothing(&self, now: &OsdMap) -> Result<(), RoundNotStarted> {
        let Some(before) = &self.before_preparing else { return Ok(()) };
        let mut restarted = stopped_or_started(before, now);
        restarted.retain(|id| before.osd(*id).is_some_and(|was| was.up));
        if restarted.is_empty() {
            return Ok(());
        }
        let error = Error::incomplete(format!("{} stopped or restarted after --prepare-with ran", names(&restarted)));
        Err(RoundNotStarted::Stop(Stop::Error(error.with_hint(
            "--prepare-with must only install packages; check CEPH_AUTO_RESTART_ON_UPGRADE and needrestart on that host",
        ))))
    }

    /// In that order, so that the journal knows of every `noout` that is ours.
    fn record_and_set_noout(&mut self, osds: &[&Osd], placement: &Placement) -> Result<ActiveRound> {
        let Upgrade { request, storage, waiter, .. } = *self.upgrade;
        let before_restart = |osd: &&Osd| OsdBeforeRestart {
            id: osd.id,
            process: osd.process,
            version: osd.version,
            had_pgs: placement.on(osd.id).next().is_some(),
        };
        let active = ActiveRound {
            roll: self.work.outcome.roll.clone(),
            started: waiter.clock.now(),
            version: request.version,
            osds: osds.iter().map(before_restart).collect(),
        };
        tracing::info!("recording the round of {}", names(osds.iter().map(|osd| &osd.id)));
        let without_noout: Vec<_> = osds.iter().filter(|osd| !osd.noout).map(|osd| osd.id).collect();
        self.journal.active_round = Some(active.clone());
        self.journal.flags.extend(&without_noout);
        storage.save(&self.journal)?;
        if !without_noout.is_empty() {
            storage.set_noout(&without_noout, true)?;
        }
        Ok(active)
    }

    /// Ctrl-C does not cut this short.
    fn restart_and_verify(&mut self, ReadyRound { round, mut active, map, placement }: ReadyRound) {
        let Upgrade { request, storage, waiter, .. } = *self.upgrade;
        let failures = self.restart(round, &map);
        active.osds.retain(|osd| !failures.contains_key(&osd.id));
        let before = Layout::new(&map, &placement);
        let watch = Watch { storage, waiter, request, round: &active, meant: self.work.meant, before: Some(&before) };
        let verdicts = watch.until_decided(request.timeout).into_iter();
        let mut results: BTreeMap<_, _> = verdicts.map(|(id, verdict)| (id, verdict.map_err(Error::from))).collect();
        results.extend(failures.into_iter().map(|(id, error)| (id, Err(error))));
        self.end_round(results);
    }
}

/// The OSDs that have stopped, started or rejoined between two maps.
fn stopped_or_started(before: &OsdMap, after: &OsdMap) -> Vec<OsdId> {
    let is_same = |was: &Osd| after.osd(was.id).is_some_and(|osd| (osd.up, osd.process) == (was.up, was.process));
    before.osds.iter().filter(|was| !is_same(was)).map(|was| was.id).collect()
}
