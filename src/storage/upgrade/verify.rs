//! When a restarted OSD counts as done. Only Ceph is believed, and only its statistics from after the restart.

use super::request::PgPattern;
use crate::Error;
use crate::storage::journal::OsdBeforeRestart;
use crate::storage::layout::Layout;
use crate::storage::osd::Osd;
use crate::storage::placement::Pg;
use crate::storage::version::CephVersion;
use crate::support::text::count;

/// Why an OSD is not done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum NotDone {
    NotBack(String),
    /// Waiting cannot fix this one.
    WrongVersion(String),
    PgsNotReported,
    /// `state` is that of the first.
    PgsNotRecovered {
        pgs: usize,
        state: String,
    },
    /// It is back, but Ceph gives no answer about its PGs.
    PgsUnreadable(Error),
}

impl From<NotDone> for Error {
    fn from(not_done: NotDone) -> Self {
        match not_done {
            NotDone::NotBack(reason) | NotDone::WrongVersion(reason) => Self::incomplete(reason),
            NotDone::PgsNotReported => Self::incomplete("its PGs have not reported since the restart"),
            NotDone::PgsNotRecovered { pgs, state } => {
                Self::incomplete(format!("{} did not recover ({state})", count(pgs, "PG")))
            }
            NotDone::PgsUnreadable(cause) => cause.about("its outcome is unknown"),
        }
    }
}

/// Whether a new process is up, on the right version.
pub(super) fn check_restarted(was: &OsdBeforeRestart, osd: &Osd, target: Option<CephVersion>) -> Result<(), NotDone> {
    if !osd.up {
        return Err(NotDone::NotBack("it is down and did not come back".into()));
    }
    // A container can repeat its nonce, but no process changes its version.
    let is_new =
        osd.process.nonce != was.process.nonce || !was.version.map_or(osd.version.is_none(), |old| osd.runs(old));
    if osd.process.up_from <= was.process.up_from || !is_new {
        return Err(NotDone::NotBack("it did not restart: Ceph still shows the same process".into()));
    }
    let version = osd.version.map_or("an unknown version".into(), |version| version.to_string());
    match target {
        Some(target) if !osd.runs(target) => {
            Err(NotDone::WrongVersion(format!("it came back on {version}, not {target}")))
        }
        _ if was.version.is_some_and(|old| osd.version.is_none_or(|new| new.is_older_than(old))) => {
            Err(NotDone::WrongVersion(format!("it came back downgraded to {version}")))
        }
        _ => Ok(()),
    }
}

/// Whether it has the mons' build or a later one, where the target leaves that open.
pub(super) fn check_build(osd: &Osd, meant: Option<CephVersion>) -> Result<(), NotDone> {
    match osd.version.zip(meant) {
        Some((version, mon)) if version.is_older_than(mon) => {
            Err(NotDone::WrongVersion(format!("it came back on {version}, an older build than the mons' {mon}")))
        }
        _ => Ok(()),
    }
}

/// Whether its PGs, in statistics from after the restart, are healthy or no worse than `before`.
pub(super) fn check_recovered(
    was: &OsdBeforeRestart,
    osd: &Osd,
    now: &Layout<'_>,
    before: Option<&Layout<'_>>,
    healthy: &PgPattern,
) -> Result<(), NotDone> {
    let is_stale = |pg: &Pg| !pg.reported_since(osd.process.up_from);
    let former = || before.into_iter().flat_map(|before| before.placement.on(osd.id));
    // Statistics from while it was down do not list it at all. They show its PGs a copy short.
    let still_misses_it =
        |old: &Pg| now.placement.counterpart(old).is_some_and(|pg| is_stale(pg) && pg.acting.len() < old.acting.len());
    let stale = now.placement.on(osd.id).any(is_stale) || former().any(still_misses_it);
    let unlisted = was.had_pgs && before.is_none() && now.placement.on(osd.id).next().is_none();
    if stale || unlisted {
        return Err(NotDone::PgsNotReported);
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
    Err(NotDone::PgsNotRecovered { pgs: 1 + worse.count(), state: now.state(first).into() })
}
