//! One round: look, choose, ask Ceph, write it down, look again, restart, verify.

use std::collections::BTreeMap;
use std::time::Duration;

use super::guards;
use super::outcome::{OsdNote, Stop};
use super::queue::{Basis, Blocked, Round};
use super::run::{Run, Upgrade};
use super::watch::Watch;
use crate::storage::journal::{Departure, Flight};
use crate::storage::layout::Layout;
use crate::storage::osd::{Osd, OsdId, OsdMap, names};
use crate::storage::runner::Restart;
use crate::{Error, ErrorKind};

/// How many heads are put to Ceph before the cluster is read again.
const TRIES: usize = 8;
/// PGs that were read this lately are not read again: their figures lag by more, and a newer map judges them.
const RECENT: Duration = Duration::from_secs(3);

/// Why an attempt at a round restarted nothing.
pub(super) enum Hitch {
    Wait(Blocked),
    /// A host was prepared. That takes long, so what was seen before it is out of date.
    Prepared,
    Stop(Stop),
}

impl From<Error> for Hitch {
    /// No answer is not a refusal, so nothing overrides it. It means wait.
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::Refused | ErrorKind::Conflict => Self::Stop(Stop::Error(error)),
            _ => Self::Wait(Blocked::unanswered(&error)),
        }
    }
}

impl Run<'_> {
    pub(super) fn try_round(&mut self, room: usize) -> Result<(), Hitch> {
        let Upgrade { request, storage, operator, clock, .. } = *self.upgrade;
        self.clear_flags()?;
        (self.upgrade.allow_round)()?;
        let recent = self.recent.take().filter(|(read, _)| clock.elapsed().saturating_sub(*read) < RECENT);
        let placement = recent.map_or_else(|| storage.placement(), |(_, placement)| Ok(placement))?;
        let survey = self.upgrade.survey()?;
        self.check_preparation(&survey.map)?;
        // A prompt or a pause can last hours, in which somebody may take an OSD past our target.
        request.version.map_or(Ok(()), |target| guards::check_target(target, &survey, storage.is_live()))?;
        for OsdNote { id, reason } in self.work.refresh(request, &survey.map) {
            operator.warn(&format!("osd.{id} is skipped: {reason}"));
        }
        if self.work.queue.members().is_empty() {
            return Ok(());
        }
        if let Some(errors) = survey.errors.as_ref().filter(|_| !request.skip_checks) {
            return Err(Hitch::Wait(Blocked::by(format!("the storage is HEALTH_ERR ({errors})"))));
        }
        let layout = Layout::new(&survey.map, &placement);
        let round = self.agreed_round(&layout, room)?;
        let osds: Vec<_> = round.osds.iter().filter_map(|id| survey.map.osd(*id)).collect();
        self.prepare(&osds, &survey.map)?;
        let flight = self.announce(&osds, &layout)?;
        self.rotate_keys(&osds);
        // All of the above took seconds, in which an OSD can stop. Ceph's own check would not know yet.
        let newest = storage.map()?;
        self.check_preparation(&newest)?;
        let changed = disturbed(&survey.map, &newest);
        if !changed.is_empty() {
            return Err(Hitch::Wait(Blocked::by(format!("{} stopped or started just now", names(&changed)))));
        }
        self.before_preparing = None;
        self.restart(round, &osds, flight, &layout);
        Ok(())
    }

    /// Our choice, once Ceph's `ok-to-stop` agrees with it.
    fn agreed_round(&mut self, layout: &Layout<'_>, room: usize) -> Result<Round, Hitch> {
        let Upgrade { request, storage, .. } = *self.upgrade;
        let mut blocked = Blocked::default();
        for _ in 0..TRIES {
            let round = self.work.queue.choose(layout, request, room).map_err(Hitch::Wait)?;
            let Some(&head) = round.osds.first().filter(|_| round.basis == Basis::Safe) else { return Ok(round) };
            if blocked.reasons.contains_key(&head) {
                break;
            }
            let Some(mut objection) = storage.objection(&round.osds)? else { return Ok(round) };
            if round.osds.len() > 1 {
                match storage.objection(&[head])? {
                    Some(to_the_head) => objection = to_the_head,
                    // Ceph may merely have caught up since the first question.
                    None if storage.objection(&round.osds)?.is_none() => return Ok(round),
                    None => return Ok(Round { osds: vec![head], ..round }),
                }
            }
            let objection = format!("Ceph's ok-to-stop says: {objection}");
            if request.force.covers(head) {
                return Ok(Round { osds: vec![head], basis: Basis::Forced(objection), ..round });
            }
            blocked.refuse(head, objection, false);
            self.work.queue.send_head_back();
        }
        Err(Hitch::Wait(blocked))
    }

    fn prepare(&mut self, osds: &[&Osd], before: &OsdMap) -> Result<(), Hitch> {
        let Upgrade { operator, prepare, .. } = *self.upgrade;
        let (Some(prepare), Some(osd)) = (prepare, osds.first()) else { return Ok(()) };
        let host = &osd.host;
        if self.prepared.contains(host) {
            return Ok(());
        }
        self.tidy()?;
        self.prepared.insert(host.clone());
        operator.step(&format!("preparing {host}"));
        self.before_preparing = Some(before.clone());
        prepare(osd).map_err(|error| {
            let error =
                error.about(format_args!("host {host}")).with_hint("mend that, then run the same command again");
            Hitch::Stop(Stop::Error(error))
        })?;
        Err(Hitch::Prepared)
    }

    /// Packages that restart their daemons would go on doing so unguarded, host after host. The map can take
    /// a second to show it, so every map up to the restart is checked.
    fn check_preparation(&self, now: &OsdMap) -> Result<(), Hitch> {
        let Some(before) = &self.before_preparing else { return Ok(()) };
        let mut restarted = disturbed(before, now);
        restarted.retain(|id| before.osd(*id).is_some_and(|was| was.up));
        if restarted.is_empty() {
            return Ok(());
        }
        let error = Error::incomplete(format!("{} stopped or restarted once --prepare-with ran", names(&restarted)));
        Err(Hitch::Stop(Stop::Error(error.with_hint(
            "it must only install packages; keep them from restarting OSDs (CEPH_AUTO_RESTART_ON_UPGRADE, needrestart)",
        ))))
    }

    /// Records the round and then sets its flags, so that no flag is ever ours without a record.
    fn announce(&mut self, osds: &[&Osd], layout: &Layout<'_>) -> Result<Flight, Hitch> {
        let Upgrade { request, storage, clock, .. } = *self.upgrade;
        self.check_time(Duration::ZERO).map_err(Hitch::Stop)?;
        let departure = |osd: &&Osd| Departure {
            id: osd.id,
            process: osd.process,
            version: osd.version,
            had_pgs: layout.placement.on(osd.id).next().is_some(),
        };
        let flight = Flight {
            roll: self.work.outcome.roll.clone(),
            started: clock.now(),
            version: request.version,
            osds: osds.iter().map(departure).collect(),
        };
        let unflagged: Vec<_> = osds.iter().filter(|osd| !osd.noout).map(|osd| osd.id).collect();
        self.journal.flight = Some(flight.clone());
        self.journal.flags.extend(&unflagged);
        storage.save(&self.journal)?;
        if !unflagged.is_empty() {
            storage.set_noout(&unflagged, true)?;
        }
        Ok(flight)
    }

    fn rotate_keys(&mut self, osds: &[&Osd]) {
        let Upgrade { request, storage, .. } = *self.upgrade;
        for osd in osds {
            if let Some(generation) = request.rotation(osd) {
                self.rotations.entry(osd.id).or_insert_with(|| storage.rotate_key(osd).map(|()| generation));
            }
        }
    }

    fn restart(&mut self, round: Round, osds: &[&Osd], mut flight: Flight, before: &Layout<'_>) {
        let Upgrade { request, storage, runner, operator, clock, .. } = *self.upgrade;
        let label = format!("round {}", self.work.outcome.rounds.len() + 1);
        let line = format!("{label}: {}: restarting {}", round.host, round.describe());
        if matches!(round.basis, Basis::Forced(_)) {
            operator.warn(&line)
        } else {
            operator.step(&line)
        }
        round.osds.iter().for_each(|id| self.work.queue.remove(*id));
        self.work.outcome.add_round(round);

        let restarts = osds.iter().map(|osd| Restart {
            osd,
            version: request.version,
            image: request.image.as_deref(),
            key_generation: self.rotations.get(&osd.id).and_then(|rotation| rotation.clone().ok()),
        });
        let failures = runner.restart(&restarts.collect::<Vec<_>>(), request.timeout);
        flight.osds.retain(|departure| !failures.contains_key(&departure.id));
        let watch = Watch { storage, clock, request, flight: &flight, before: Some(before), recent: &mut self.recent };
        let seen = watch.until_decided(request.timeout).into_iter();
        let mut verdicts: BTreeMap<_, _> = seen.map(|(id, seen)| (id, seen.map_err(|why| why.into_reason()))).collect();
        verdicts.extend(failures.into_iter().map(|(id, error)| (id, Err(error.to_string()))));
        for (id, verdict) in verdicts {
            match verdict {
                Ok(()) => self.succeed(id, flight.roll.as_deref()),
                Err(reason) => self.fail(id, reason),
            }
        }
        operator.step(&format!("{label}: {}", self.progress()));
    }

    fn succeed(&mut self, id: OsdId, roll: Option<&str>) {
        self.work.outcome.upgraded.push(id);
        let Some(Err(cause)) = self.rotations.get(&id) else { return self.strike_off(roll, id) };
        let reason = format!("it restarted, but its key was not rotated: {cause}");
        self.upgrade.operator.warn(&format!("osd.{id}: {reason}"));
        self.work.outcome.failed.push(OsdNote::new(id, reason));
    }
}

/// The OSDs that have stopped, started or rejoined between two maps.
fn disturbed(before: &OsdMap, after: &OsdMap) -> Vec<OsdId> {
    let is_same = |was: &Osd| after.osd(was.id).is_some_and(|osd| (osd.up, osd.process) == (was.up, was.process));
    before.osds.iter().filter(|was| !is_same(was)).map(|was| was.id).collect()
}
