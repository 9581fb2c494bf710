//! Which OSDs a run is for, and the plan that it starts from.

use std::collections::BTreeSet;

use super::outcome::{OsdNote, Outcome, Stop};
use super::queue::{Blocked, Queue};
use super::request::Request;
use super::verify;
use crate::storage::journal::Roll;
use crate::storage::layout::Layout;
use crate::storage::osd::{Osd, OsdId, OsdMap};
use crate::storage::source::Survey;
use crate::storage::version::CephVersion;
use crate::support::timestamp::Timestamp;
use crate::{Error, ErrorKind, Result};

#[derive(Clone)]
pub(super) struct Work {
    /// `None` when the OSDs' own versions tell what is left.
    pub(super) roll: Option<Roll>,
    /// The mons' version, if the target stands for it.
    pub(super) meant: Option<CephVersion>,
    pub(super) queue: Queue,
    pub(super) outcome: Outcome,
}

impl Work {
    pub(super) fn new(request: &Request, survey: &Survey, now: Timestamp) -> Result<Self> {
        let roll = choose_roll(request, survey, now)?;
        let name = roll.as_ref().map(|roll| roll.name.clone());
        let meant = request.version.and_then(|target| survey.meant_by(target));
        let mut work = Self { roll, meant, queue: Queue::default(), outcome: Outcome::of(name) };
        let active = survey.journal.active_round.as_ref();
        let is_same_upgrade =
            active.is_some_and(|round| round.is_part_of(work.outcome.roll.as_deref(), request.version));
        for osd in &survey.map.osds {
            let before_restart = active.and_then(|round| round.osds.iter().find(|was| was.id == osd.id));
            let is_back = before_restart.is_some_and(|was| verify::check_restarted(was, osd, request.version).is_ok());
            let in_roll = work.roll.as_ref().is_none_or(|roll| roll.pending.contains(&osd.id));
            let is_done = request.is_met_by(osd) || (is_same_upgrade && is_back && request.rotation(osd).is_none());
            // Ours to start, whatever this run is for.
            let is_left_down = before_restart.is_some() && !osd.up;
            if (is_done || !in_roll) && !is_left_down {
                continue;
            }
            if let Some(flag) = request.excluding_flag(osd).filter(|_| !is_left_down) {
                work.outcome.pending.push(OsdNote::new(osd.id, format!("left out by {flag}")));
            } else if let Some(reason) = skip_reason(osd) {
                work.outcome.skipped.push(OsdNote::new(osd.id, reason));
            } else if !osd.up && before_restart.is_none() {
                work.outcome.skip_as_down(osd.id);
            } else {
                work.queue.push(osd.id, before_restart.is_some());
            }
        }
        work.queue.note_stopped(&survey.map);
        Ok(work)
    }

    /// Skips what has been held, removed or upgraded by others since the start, and gives the new skips.
    pub(super) fn refresh(&mut self, request: &Request, map: &OsdMap) -> Vec<OsdNote> {
        self.queue.note_stopped(map);
        let skips = self.queue.members().iter().filter_map(|id| {
            let reason = match map.osd(*id) {
                None => "it no longer exists",
                Some(osd) if request.is_met_by(osd) && !self.queue.stopped().contains(id) => {
                    "something else has upgraded it"
                }
                Some(osd) => skip_reason(osd)?,
            };
            Some(OsdNote::new(*id, reason))
        });
        let skips: Vec<_> = skips.collect();
        skips.iter().for_each(|skip| self.queue.remove(skip.id));
        self.outcome.skipped.extend(skips.iter().cloned());
        skips
    }

    /// How many OSDs the next round may have, or the stop that `--limit` makes.
    pub(super) fn max_osds(&self, request: &Request) -> Result<usize, Stop> {
        match request.limit.map(|limit| limit.saturating_sub(self.outcome.started)) {
            Some(0) => Err(Stop::Planned("--limit")),
            left => Ok(left.unwrap_or(usize::MAX).min(request.max_parallel)),
        }
    }

    /// What a run would do if nothing changed and every restart worked.
    pub(super) fn plan(mut self, request: &Request, layout: &Layout<'_>) -> Outcome {
        let stop = loop {
            if self.queue.members().is_empty() {
                break None;
            }
            let choice =
                self.max_osds(request).and_then(|max| self.queue.choose(layout, request, max).map_err(Stop::Blocked));
            match choice {
                Ok(round) => {
                    round.osds.iter().for_each(|id| self.queue.remove(*id));
                    self.outcome.upgraded.extend(&round.osds);
                    self.outcome.add_round(round);
                }
                Err(stop) => break Some(stop),
            }
        };
        let upgraded: BTreeSet<_> = self.outcome.upgraded.iter().collect();
        let not_upgraded: Vec<_> = not_upgraded(request, layout.map).filter(|id| !upgraded.contains(id)).collect();
        self.outcome.finalized = request.finalize && not_upgraded.is_empty();
        self.conclude(stop, &not_upgraded)
    }

    /// `not_upgraded` are the OSDs that prevented `--finalize`.
    pub(super) fn conclude(self, stop: Option<Stop>, not_upgraded: &[OsdId]) -> Outcome {
        self.outcome.conclude(self.queue.members(), stop, not_upgraded)
    }

    /// The plan when the PGs cannot be read: to wait until they can.
    pub(super) fn plan_without_pgs(&self, cause: &Error) -> Outcome {
        let stop = Stop::Blocked(Blocked::unanswered(cause.clone()));
        let mut plan = self.clone().conclude(Some(stop), &[]);
        plan.error = Some(cause.clone().with_kind(ErrorKind::Incomplete));
        plan
    }
}

/// The OSDs, down ones included, that keep `--finalize` from raising `require_osd_release`.
pub(super) fn not_upgraded(request: &Request, map: &OsdMap) -> impl Iterator<Item = OsdId> {
    map.osds
        .iter()
        .filter(|osd| request.finalize && !request.version.is_some_and(|target| osd.runs(target)))
        .map(|osd| osd.id)
}

/// Why an OSD is left alone on purpose.
fn skip_reason(osd: &Osd) -> Option<&'static str> {
    if osd.held {
        Some("it is held")
    } else if osd.in_maintenance {
        Some("its host is in maintenance")
    } else if osd.host_left && !osd.on_pvc {
        Some("its host is no longer in the cluster or in Rook's storage spec")
    } else {
        osd.unmanaged.then_some("Rook has no Deployment for it")
    }
}

fn choose_roll(request: &Request, survey: &Survey, now: Timestamp) -> Result<Option<Roll>> {
    if request.version.is_some() && request.roll.is_none() {
        return Ok(None);
    }
    let is_due = |id: &OsdId| survey.map.osd(*id).is_some_and(|osd| skip_reason(osd).is_none());
    match survey.journal.resume(request.roll.as_deref(), now, is_due)? {
        Some(roll) if roll.is_for(request.version) => {
            // What passed for done under a less exact target is not done under this one.
            let is_on_another_build =
                |osd: &&Osd| request.version.is_some_and(|to| osd.runs(to.without_build()) && !osd.runs(to));
            let mut roll = roll.clone();
            roll.pending.extend(survey.map.osds.iter().filter(is_on_another_build).map(|osd| osd.id));
            Ok(Some(roll))
        }
        Some(roll) => {
            let goal = roll.version.map_or("--restart".into(), |version| format!("--to {version}"));
            Err(Error::refused(format!("roll {} was started with {goal}", roll.name))
                .with_hint("give this run another name with --roll"))
        }
        None => Ok(Some(Roll {
            name: request.roll.clone().unwrap_or_else(|| now.to_string()),
            started: now,
            version: request.version,
            pending: survey.map.osds.iter().filter(|osd| !request.is_met_by(osd)).map(|osd| osd.id).collect(),
        })),
    }
}
