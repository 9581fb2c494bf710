//! When a restarted OSD counts as done. Only Ceph is believed, and only its figures from after the restart.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::request::{PgPattern, Request};
use super::run::Recent;
use crate::Result;
use crate::storage::journal::{Departure, Flight};
use crate::storage::layout::Layout;
use crate::storage::osd::{Osd, OsdId, OsdMap};
use crate::storage::placement::{Pg, Placement};
use crate::storage::source::Storage;
use crate::storage::version::CephVersion;
use crate::support::clock::{Clock, Deadline};
use crate::support::text::count;

/// The PGs report seconds after an OSD is back, so to see that late costs nothing.
const POLL_FOR_OSDS: Duration = Duration::from_millis(1500);
const POLL_FOR_PGS: Duration = Duration::from_millis(500);
const LONGEST_POLL: Duration = Duration::from_secs(10);

/// Why an OSD is not done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Unfinished {
    Away(String),
    /// Waiting cannot mend this one.
    WrongVersion(String),
    Unsettled(String),
}

impl Unfinished {
    pub(super) fn into_reason(self) -> String {
        let (Self::Away(reason) | Self::WrongVersion(reason) | Self::Unsettled(reason)) = self;
        reason
    }
}

pub(super) type Verdicts = BTreeMap<OsdId, Result<(), Unfinished>>;

pub(super) struct Watch<'a> {
    pub(super) storage: &'a dyn Storage,
    pub(super) clock: &'a dyn Clock,
    pub(super) request: &'a Request,
    pub(super) flight: &'a Flight,
    /// `None` for a round that an earlier run began.
    pub(super) before: Option<&'a Layout<'a>>,
    /// Gets the PGs that were seen last, for the next round.
    pub(super) recent: &'a mut Recent,
}

impl Watch<'_> {
    /// Gives the OSDs `patience` to come back, and then the request's timeout for their PGs.
    pub(super) fn until_decided(mut self, patience: Duration) -> Verdicts {
        let is_live = self.storage.is_live();
        let return_by = Deadline::after(self.clock, patience);
        let mut settle_by = return_by;
        let mut seen_back = BTreeSet::new();
        let away = |departure: &Departure| (departure.id, Err(Unfinished::Away("it was not seen again".into())));
        let mut verdicts: Verdicts = self.flight.osds.iter().map(away).collect();
        let mut open: Vec<_> = self.flight.osds.iter().collect();
        let mut map = None;
        while !open.is_empty() {
            let is_back =
                |departure: &&Departure| matches!(verdicts.get(&departure.id), Some(Err(Unfinished::Unsettled(_))));
            let wants_pgs = !is_live || open.iter().any(is_back);
            let (too_late_to_return, too_late_to_settle) =
                (return_by.remaining().is_zero(), settle_by.remaining().is_zero());
            if !open.iter().all(is_back) || too_late_to_settle {
                map = None;
            }
            let asked = self.clock.elapsed();
            let failure = self.look(&open, wants_pgs, &mut map).map(|seen| verdicts.extend(seen)).err();
            open.retain(|departure| {
                let Some(Err(unfinished)) = verdicts.get_mut(&departure.id) else { return false };
                let (reason, too_late) = match unfinished {
                    Unfinished::WrongVersion(_) => return false,
                    Unfinished::Away(reason) => (reason, too_late_to_return),
                    Unfinished::Unsettled(_) if is_live && seen_back.insert(departure.id) => {
                        settle_by = Deadline::after(self.clock, self.request.timeout);
                        return true;
                    }
                    Unfinished::Unsettled(reason) => (reason, too_late_to_settle),
                };
                if let Some(failure) = failure.as_ref().filter(|_| too_late) {
                    *reason = format!("its outcome is unknown: {failure}");
                }
                is_live && !too_late
            });
            if !open.is_empty() {
                // Listing a large cluster's PGs takes the mgr seconds, so it gets time to rest.
                let rest = self.clock.elapsed().saturating_sub(asked) / 2;
                self.clock.sleep(rest.clamp(if wants_pgs { POLL_FOR_PGS } else { POLL_FOR_OSDS }, LONGEST_POLL));
            }
        }
        verdicts
    }

    /// While the PGs are unsettled, the `known` map will do. It is read again before any OSD counts as done.
    fn look(&mut self, open: &[&Departure], wants_pgs: bool, known: &mut Option<OsdMap>) -> Result<Verdicts> {
        let placement = wants_pgs.then(|| self.storage.placement()).transpose()?;
        *self.recent = placement.clone().map(|placement| (self.clock.elapsed(), placement));
        let judge = |map: &OsdMap| self.judge(open, map, placement.as_deref());
        match known.as_ref().map(judge) {
            Some(verdicts) if verdicts.values().all(Result::is_err) => Ok(verdicts),
            _ => Ok(judge(known.insert(self.storage.map()?))),
        }
    }

    fn judge(&self, open: &[&Departure], map: &OsdMap, placement: Option<&Placement>) -> Verdicts {
        let now = placement.map(|placement| Layout::new(map, placement));
        let judge = |departure: &Departure| {
            let osd = map.osd(departure.id).ok_or_else(|| Unfinished::Away("it no longer exists".into()))?;
            returned(departure, osd, self.flight.version)?;
            let unread = || Unfinished::Unsettled("its PGs have not been seen".into());
            settled(departure, osd, now.as_ref().ok_or_else(unread)?, self.before, &self.request.healthy)
        };
        open.iter().map(|departure| (departure.id, judge(departure))).collect()
    }
}

/// Whether a new process is up, on the right version.
pub(super) fn returned(was: &Departure, osd: &Osd, target: Option<CephVersion>) -> Result<(), Unfinished> {
    if !osd.up {
        return Err(Unfinished::Away("it is down and did not come back".into()));
    }
    // A container can repeat its nonce, but no process changes its version.
    let is_new = osd.process.nonce != was.process.nonce || osd.version != was.version;
    if osd.process.up_from <= was.process.up_from || !is_new {
        return Err(Unfinished::Away("it did not restart: Ceph still shows the same process".into()));
    }
    let version = osd.version.map_or("an unknown version".into(), |version| version.to_string());
    match target {
        Some(target) if osd.version != Some(target) => {
            Err(Unfinished::WrongVersion(format!("it came back on {version}, not {target}")))
        }
        None if osd.version < was.version => {
            Err(Unfinished::WrongVersion(format!("it came back downgraded to {version}")))
        }
        _ => Ok(()),
    }
}

fn settled(
    was: &Departure,
    osd: &Osd,
    now: &Layout<'_>,
    before: Option<&Layout<'_>>,
    healthy: &PgPattern,
) -> Result<(), Unfinished> {
    let is_stale = |pg: &Pg| !pg.reported_since(osd.process.up_from);
    let former = || before.into_iter().flat_map(|before| before.placement.on(osd.id));
    // Figures from while it was down do not list it at all. They show its PGs a copy short.
    let still_misses_it =
        |old: &Pg| now.placement.counterpart(old).is_some_and(|pg| is_stale(pg) && pg.acting.len() < old.acting.len());
    let stale = now.placement.on(osd.id).any(is_stale) || former().any(still_misses_it);
    let unlisted = was.had_pgs && before.is_none() && now.placement.on(osd.id).next().is_none();
    if stale || unlisted {
        return Err(Unfinished::Unsettled("its PGs have not reported since the restart".into()));
    }
    let is_healthy = |layout: &Layout<'_>, pg: &Pg| healthy.matches(layout.state(pg));
    let no_worse = |pg: &Pg| {
        let is_recovering = pg.is("recovering") || pg.is("recovery_wait");
        match before.and_then(|before| Some((before, before.placement.counterpart(pg)?))) {
            Some((before, old)) => {
                now.good_copies(pg) >= before.good_copies(old)
                    && (pg.is("active") || !old.is("active"))
                    && !(is_recovering && is_healthy(before, old))
            }
            None => pg.is("active") && !is_recovering && !pg.recovering.contains(&osd.id),
        }
    };
    let dropped =
        former().filter_map(|old| now.placement.counterpart(old)).filter(|pg| pg.osds().all(|id| id != osd.id));
    let mut worse = now.placement.on(osd.id).chain(dropped).filter(|pg| !no_worse(pg) && !is_healthy(now, pg));
    let Some(first) = worse.next() else { return Ok(()) };
    Err(Unfinished::Unsettled(format!("{} did not recover ({})", count(1 + worse.count(), "PG"), now.state(first))))
}
