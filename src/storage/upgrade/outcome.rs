//! What a run did, or what a plan would do, and how that ends.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;

use super::queue::{Blocked, Round};
use crate::storage::osd::{OsdId, names};
use crate::support::duration;
use crate::support::text::count;
use crate::{Error, ErrorKind};

const GO_ON: &str = "run the same command again to go on";

/// An OSD that an upgrade did not finish, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct OsdNote {
    /// The N of `osd.N`.
    pub id: u32,
    /// Words for people, which may change between versions.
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
    /// The required release is the target's.
    pub(crate) finalized: bool,
    pub(crate) error: Option<Error>,
    /// How many OSDs the rounds hold.
    pub(super) started: usize,
    /// It stopped at something that may pass, so a real run would wait.
    pub(crate) would_wait: bool,
    pub(super) down: Vec<OsdId>,
}

impl Outcome {
    pub(super) fn of(roll: Option<String>) -> Self {
        Self { roll, ..Self::default() }
    }

    pub(super) fn skip_as_down(&mut self, id: OsdId) {
        self.skipped.push(OsdNote::new(id, "it was down at the start"));
        self.down.push(id);
    }

    pub(super) fn add_round(&mut self, round: Round) {
        self.started += round.osds.len();
        self.rounds.push(round);
    }

    /// `left` is the rest of the queue, and `behind` the OSDs that stood in the way of `--finalize`.
    pub(super) fn conclude(mut self, left: &BTreeSet<OsdId>, stop: Option<Stop>, behind: &[OsdId]) -> Self {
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
        let unfinalized = (!behind.is_empty() && !is_partial).then(|| {
            Error::incomplete(format!("the required release stays as it is: not upgraded: {}", names(behind)))
                .with_hint("upgrade or remove those, then run the same command again")
        });
        self.error = self.stop_error(stop, left.len()).or_else(|| self.failure()).or(unfinalized);
        self
    }

    fn stop_error(&self, stop: Option<Stop>, left: usize) -> Option<Error> {
        let error = match stop? {
            Stop::Planned(_) | Stop::Failure => return None,
            Stop::Interrupted if left == 0 => {
                Error::incomplete("interrupted before the required release was raised").with_hint(GO_ON)
            }
            Stop::Interrupted => {
                Error::incomplete(format!("interrupted with {} left", count(left, "OSD"))).with_hint(GO_ON)
            }
            Stop::Blocked(blocked) if blocked.permanent => Error::refused(blocked.summary).with_hint(
                "give the pool more copies than its min_size, or accept a pause in its I/O with --continue-if-unsafe",
            ),
            Stop::Blocked(blocked) => {
                Error::refused(blocked.summary).with_hint(format!("once `daytwo status` shows that mended, {GO_ON}"))
            }
            Stop::TimedOut(blocked, timeout) => {
                Error::incomplete(format!("gave up after waiting {}: {}", duration::exact(timeout), blocked.summary))
                    .with_hint(blocked.hint.unwrap_or_else(|| format!("once that is mended, {GO_ON}")))
            }
            Stop::Error(error) => error,
        };
        let untouched = self.rounds.is_empty() && self.upgraded.is_empty();
        Some(if untouched { error } else { error.with_kind(ErrorKind::Incomplete) })
    }

    fn failure(&self) -> Option<Error> {
        if let Some(OsdNote { id, reason }) = self.failed.first() {
            let ids: Vec<_> = self.failed.iter().map(|note| note.id).collect();
            let which = if ids.len() > 1 { format!("; osd.{id}") } else { String::new() };
            let hint = format!("mend that and see that it is up (`daytwo osd ls`), then {GO_ON}");
            return Some(Error::incomplete(format!("{} failed{which}: {reason}", names(&ids))).with_hint(hint));
        }
        (!self.down.is_empty()).then(|| {
            Error::incomplete(format!("down at the start, and so left as they were: {}", names(&self.down)))
                .with_hint(format!("bring them up, then {GO_ON}; `daytwo osd hold` leaves one out for good"))
        })
    }
}
