//! What a run did, or what a plan would do, and how that ends.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::Serialize;

use super::queue::{Blocked, Round};
use crate::storage::osd::{OsdId, names};
use crate::support::duration;
use crate::support::text::count;
use crate::{Error, ErrorKind};

const RESUME: &str = "run the same command again to resume";

/// An OSD that an upgrade did not finish, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct OsdNote {
    /// The N of `osd.N`.
    pub id: u32,
    /// The reason in words, which may change between versions.
    pub reason: String,
}

impl OsdNote {
    pub(super) fn new(id: OsdId, reason: impl Into<String>) -> Self {
        Self { id, reason: reason.into() }
    }
}

/// Why a run ends with OSDs still in its queue.
pub(super) enum Stop {
    /// By this flag.
    Planned(&'static str),
    Interrupted,
    /// An OSD of the last round failed.
    Failure,
    /// With no wait, since none could help.
    Blocked(Blocked),
    TimedOut(Blocked, Duration),
    Error(Error),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub(crate) roll: Option<String>,
    pub(crate) rounds: Vec<Round>,
    pub(crate) upgraded: Vec<OsdId>,
    pub(crate) skipped: Vec<OsdNote>,
    pub(crate) failed: Vec<OsdNote>,
    pub(crate) pending: Vec<OsdNote>,
    /// `require_osd_release` is the target's release.
    pub(crate) finalized: bool,
    pub(crate) error: Option<Error>,
    /// How many OSDs the rounds hold.
    pub(super) started: usize,
    /// It stopped at something that may pass, so a real run would wait.
    pub(crate) would_wait: bool,
    /// A host was prepared, a key rotated or an earlier run cleaned up after, which stays so even if no round follows.
    pub(super) has_side_effects: bool,
    down: Vec<OsdId>,
    /// The error behind each entry of `failed`.
    causes: BTreeMap<OsdId, Error>,
}

impl Outcome {
    pub(super) fn of(roll: Option<String>) -> Self {
        Self { roll, ..Self::default() }
    }

    /// No OSD is left, but for those that are skipped on purpose.
    pub(crate) fn is_whole(&self) -> bool {
        self.error.is_none() && self.pending.is_empty()
    }

    pub(super) fn skip_as_down(&mut self, id: OsdId) {
        self.skipped.push(OsdNote::new(id, "down at the start"));
        self.down.push(id);
    }

    pub(super) fn add_failure(&mut self, id: OsdId, cause: Error) {
        self.failed.push(OsdNote::new(id, cause.message()));
        self.causes.insert(id, cause);
    }

    pub(super) fn add_round(&mut self, round: Round) {
        self.started += round.osds.len();
        self.rounds.push(round);
    }

    /// `left` is the rest of the queue, and `not_upgraded` the OSDs that prevented `--finalize`.
    pub(super) fn conclude(mut self, left: &BTreeSet<OsdId>, stop: Option<Stop>, not_upgraded: &[OsdId]) -> Self {
        let is_partial = !self.pending.is_empty() || stop.is_some();
        for id in left {
            let reason = match &stop {
                Some(Stop::Planned(flag)) => format!("stopped by {flag}"),
                Some(Stop::Interrupted) => "the run was interrupted".into(),
                Some(Stop::Blocked(blocked) | Stop::TimedOut(blocked, _)) => {
                    blocked.reasons.get(id).unwrap_or(&blocked.summary).clone()
                }
                _ => "the run stopped after a failure".into(),
            };
            self.pending.push(OsdNote::new(*id, reason));
        }
        for notes in [&mut self.skipped, &mut self.failed, &mut self.pending] {
            notes.sort_by_key(|note| note.id);
        }
        self.would_wait = matches!(&stop, Some(Stop::Blocked(blocked)) if !blocked.permanent);
        let unfinalized = (!not_upgraded.is_empty() && !is_partial).then(|| {
            Error::incomplete(format!(
                "require_osd_release was not raised, because these are not upgraded: {}",
                names(not_upgraded)
            ))
            .with_hint("upgrade or remove those, then run the same command again")
        });
        self.error = self.stop_error(stop, left.len()).or_else(|| self.failure()).or(unfinalized);
        self
    }

    fn stop_error(&self, stop: Option<Stop>, left: usize) -> Option<Error> {
        let error = match stop? {
            Stop::Planned(_) | Stop::Failure => return None,
            Stop::Interrupted if left == 0 => {
                Error::incomplete("interrupted before require_osd_release was raised").with_hint(RESUME)
            }
            Stop::Interrupted => {
                Error::incomplete(format!("interrupted with {} left", count(left, "OSD"))).with_hint(RESUME)
            }
            Stop::Blocked(blocked) if blocked.permanent => Error::refused(blocked.summary).with_hint(
                "make the pool's size greater than its min_size (if it is stretched, with two copies of each PG in every site that it needs), or add --continue-if-unsafe to accept a pause in its I/O",
            ),
            Stop::Blocked(blocked) => {
                Error::refused(blocked.summary).with_hint(format!("fix that, check with `daytwo status`, then {RESUME}"))
            }
            Stop::TimedOut(blocked, timeout) => {
                let message = format!("gave up after waiting {} for a safe round: {}", duration::exact(timeout), blocked.summary);
                with_cause(Error::incomplete(message), blocked.cause.as_deref(), &format!("fix that, then {RESUME}"))
            }
            Stop::Error(error) => error,
        };
        let untouched = self.rounds.is_empty() && self.upgraded.is_empty() && !self.has_side_effects;
        Some(if untouched { error } else { error.with_kind(ErrorKind::Incomplete) })
    }

    fn failure(&self) -> Option<Error> {
        if let Some(OsdNote { id, reason }) = self.failed.first() {
            let ids: Vec<_> = self.failed.iter().map(|note| note.id).collect();
            let which = if ids.len() > 1 { format!("; osd.{id}") } else { String::new() };
            let error = Error::incomplete(format!("{} failed{which}: {reason}", names(&ids)));
            let hint = format!("fix that, check with `daytwo osd ls` that the OSD is up, then {RESUME}");
            return Some(with_cause(error, self.causes.get(id), &hint));
        }
        (!self.down.is_empty()).then(|| {
            Error::incomplete(format!("skipped because they were down at the start: {}", names(&self.down)))
                .with_hint(format!("start them, then {RESUME}; to leave one out, run `daytwo osd hold ID`"))
        })
    }
}

/// The cause's own hint comes before `next_step`.
fn with_cause(error: Error, cause: Option<&Error>, next_step: &str) -> Error {
    let Some(cause) = cause else { return error.with_hint(next_step) };
    let hint = cause.hint().map_or_else(|| next_step.into(), |first| format!("{first}; {next_step}"));
    error.with_hint(hint).caused_by(cause.clone())
}
