//! The two waits after a restart: for the OSDs to come back, and then for their PGs to recover.
//!
//! Ctrl-C ends neither. A read that fails is tried again, and counts only if it is the last.

use std::collections::BTreeMap;
use std::time::Duration;

use super::reason::SteadyReason;
use super::request::Request;
use super::verify::{self, NotDone};
use crate::Result;
use crate::storage::journal::{ActiveRound, OsdBeforeRestart};
use crate::storage::layout::Layout;
use crate::storage::osd::{OsdId, OsdMap, names};
use crate::storage::placement::Placement;
use crate::storage::source::Storage;
use crate::storage::version::CephVersion;
use crate::support::clock::Deadline;
use crate::support::text::count;
use crate::support::wait::{Poll, Wait, Waiter};

/// The PGs report seconds after an OSD is back, so to see that late costs nothing.
const POLL_FOR_OSDS: Duration = Duration::from_millis(1500);
const POLL_FOR_PGS: Duration = Duration::from_millis(250);

pub(super) type Verdicts = BTreeMap<OsdId, Result<(), NotDone>>;

pub(super) struct Watch<'a> {
    pub(super) storage: &'a dyn Storage,
    pub(super) waiter: Waiter<'a>,
    pub(super) request: &'a Request,
    pub(super) round: &'a ActiveRound,
    /// The mons' version, if the round's target stands for it.
    pub(super) meant: Option<CephVersion>,
    /// `None` for a round that an earlier run began.
    pub(super) before: Option<&'a Layout<'a>>,
}

impl Watch<'_> {
    /// Gives the OSDs `restart_timeout` to come back, and then the request's timeout for their PGs.
    pub(super) fn until_decided(&self, restart_timeout: Duration) -> Verdicts {
        let back_by = Deadline::after(self.waiter.clock, restart_timeout);
        let not_seen = |osd: &OsdBeforeRestart| (osd.id, Err(NotDone::NotBack("it did not come back".into())));
        let mut verdicts = self.round.osds.iter().map(not_seen).collect();
        let map = self.wait_for_osds(&mut verdicts, restart_timeout);
        self.wait_for_pgs(&mut verdicts, map, back_by);
        verdicts
    }

    /// Gives the map that was read last.
    fn wait_for_osds(&self, verdicts: &mut Verdicts, timeout: Duration) -> Option<OsdMap> {
        let all: Vec<_> = verdicts.keys().copied().collect();
        if all.is_empty() {
            return None;
        }
        let mut last_map = None;
        // After a timeout the verdicts say what is missing.
        let _ = self.wait(format!("{} to come back", names(&all)), timeout).every(POLL_FOR_OSDS).until(|| {
            match self.storage.map() {
                Ok(map) => verdicts.extend(self.check(&all, last_map.insert(map), None)),
                Err(cause) => {
                    for verdict in verdicts.values_mut().filter(|verdict| is_not_back(verdict)) {
                        *verdict = Err(NotDone::NotBack(format!("its outcome is unknown: {cause}")));
                    }
                    return Ok(Poll::Pending(cause.to_string()));
                }
            }
            let missing: Vec<_> = all.iter().filter(|id| verdicts.get(id).is_some_and(is_not_back)).collect();
            Ok(match missing.len() {
                0 => Poll::Ready(()),
                number if number == all.len() => Poll::Pending(String::new()),
                _ => Poll::Pending(format!("{} to go", names(missing))),
            })
        });
        last_map
    }

    /// An OSD that goes down again may still return until `back_by`.
    fn wait_for_pgs(&self, verdicts: &mut Verdicts, mut map: Option<OsdMap>, back_by: Deadline<'_>) {
        let is_back = |verdict: &Result<(), NotDone>| *verdict == Err(NotDone::PgsNotReported);
        let mut open: Vec<_> = verdicts.iter().filter(|(_, verdict)| is_back(verdict)).map(|(id, _)| *id).collect();
        if open.is_empty() {
            return;
        }
        let (clock, timeout) = (self.waiter.clock, self.request.timeout);
        let (recovered_by, mut reason) = (Deadline::after(clock, timeout), SteadyReason::new(clock));
        let _ = self.wait(format!("the PGs of {} to recover", names(&open)), timeout).every(POLL_FOR_PGS).until(|| {
            if recovered_by.remaining().is_zero() || open.iter().filter_map(|id| verdicts.get(id)).any(is_not_back) {
                map = None;
            }
            match self.read_pgs(&open, &mut map) {
                Ok(seen) => verdicts.extend(seen),
                Err(cause) => verdicts.extend(open.iter().map(|id| (*id, Err(NotDone::PgsUnreadable(cause.clone()))))),
            }
            open.retain(|id| match verdicts.get(id) {
                None | Some(Ok(()) | Err(NotDone::WrongVersion(_))) => false,
                Some(Err(NotDone::NotBack(_))) => !back_by.remaining().is_zero(),
                Some(Err(_)) => true,
            });
            let first = open.iter().find_map(|id| Some((*id, verdicts.get(id)?.as_ref().err()?)));
            Ok(first.map_or(Poll::Ready(()), |(id, not_done)| Poll::Pending(reason.update(&awaited(id, not_done)))))
        });
    }

    fn wait(&self, what: String, timeout: Duration) -> Wait<'_> {
        // Nothing changes by itself in a rehearsal, so one look is enough.
        self.waiter.wait(what, if self.storage.is_live() { timeout } else { Duration::ZERO }).uninterruptible()
    }

    /// While the PGs have not recovered, the `known` map will do. It is read again before any OSD counts as done.
    fn read_pgs(&self, ids: &[OsdId], known: &mut Option<OsdMap>) -> Result<Verdicts> {
        let placement = self.storage.placement()?;
        let check = |map: &OsdMap| self.check(ids, map, Some(&placement));
        match known.as_ref().map(check) {
            Some(verdicts) if verdicts.values().all(Result::is_err) => Ok(verdicts),
            _ => Ok(check(known.insert(self.storage.map()?))),
        }
    }

    fn check(&self, ids: &[OsdId], map: &OsdMap, placement: Option<&Placement>) -> Verdicts {
        let now = placement.map(|placement| Layout::new(map, placement));
        let check = |was: &OsdBeforeRestart| {
            let osd = map.osd(was.id).ok_or_else(|| NotDone::NotBack("it no longer exists".into()))?;
            verify::check_restarted(was, osd, self.round.version)?;
            verify::check_build(osd, self.meant)?;
            let now = now.as_ref().ok_or(NotDone::PgsNotReported)?;
            verify::check_recovered(was, osd, now, self.before, &self.request.healthy)
        };
        self.round.osds.iter().filter(|was| ids.contains(&was.id)).map(|was| (was.id, check(was))).collect()
    }
}

fn is_not_back(verdict: &Result<(), NotDone>) -> bool {
    matches!(verdict, Err(NotDone::NotBack(_)))
}

/// The reason that the wait for the PGs gives.
fn awaited(id: OsdId, not_done: &NotDone) -> String {
    match not_done {
        NotDone::NotBack(_) | NotDone::WrongVersion(_) => format!("osd.{id} is down again"),
        NotDone::PgsNotReported => "they have not reported since the restart".into(),
        NotDone::PgsNotRecovered { pgs, .. } => format!("{} of osd.{id} to go", count(*pgs, "PG")),
        NotDone::PgsUnreadable(cause) => cause.to_string(),
    }
}
