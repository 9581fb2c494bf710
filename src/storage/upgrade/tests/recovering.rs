//! When the PGs of a restarted OSD are well enough for the next round.

use super::super::verify::{NotDone, check_recovered};
use super::*;
use crate::storage::journal::OsdBeforeRestart;
use crate::storage::layout::Layout;
use crate::storage::osd::Process;
use crate::storage::placement::{CLEAN, Pg, Placement};
use crate::storage::samples;

const DEGRADED: &str = "active+undersized+degraded";
const BACK_AT: u32 = 9;

fn pg(acting: &[OsdId], state: &str) -> Pg {
    Pg { epoch: Some(BACK_AT), ..samples::pg(acting, state) }
}

/// For osd.0 and its one PG. A resumed run does not know how that was before.
fn verdict(before: Option<Pg>, now: Pg) -> Result<(), NotDone> {
    let mut map = samples::cluster(4, &[]);
    map.osds[0].process.up_from = BACK_AT;
    let was = OsdBeforeRestart { id: 0, process: Process::default(), version: None, had_pgs: true };
    let (before, now) = (before.map(|pg| Placement::new(vec![pg])), Placement::new(vec![now]));
    let before = before.as_ref().map(|placement| Layout::new(&map, placement));
    check_recovered(&was, &map.osds[0], &Layout::new(&map, &now), before.as_ref(), &to_reef().healthy)
}

#[test]
fn a_pg_that_is_not_healthy_must_be_no_worse_than_it_was() {
    for (before, now, is_done) in [
        (CLEAN, "active+remapped+backfilling", true),
        (CLEAN, "active+recovering", false),
        (CLEAN, "active+recovery_wait", false),
        (CLEAN, "peering", false),
        ("active+recovering", "active+recovery_wait", true),
        ("peering", "peering", true),
    ] {
        assert_eq!(verdict(Some(pg(&[0, 1, 2], before)), pg(&[0, 1, 2], now)).is_ok(), is_done, "{before} to {now}");
    }
}

#[test]
fn with_nothing_to_compare_a_pg_must_be_active_and_done_with_recovery() {
    assert_eq!(verdict(None, pg(&[0, 1], DEGRADED)), Ok(()));
    let is_behind = Pg { recovering: vec![0], ..pg(&[0, 1, 2], "active+degraded") };
    for now in [pg(&[0, 1, 2], "peering"), pg(&[0, 1, 2], "active+recovering"), is_behind] {
        assert!(matches!(verdict(None, now.clone()), Err(NotDone::PgsNotRecovered { pgs: 1, .. })), "{now:?}");
    }
}

#[test]
fn a_pg_that_no_longer_lists_the_osd_must_have_made_up_for_it() {
    let after_clean = |now| verdict(Some(pg(&[0, 1, 2], CLEAN)), now);
    let stale = |pg| Pg { epoch: Some(BACK_AT - 1), ..pg };
    assert_eq!(after_clean(stale(pg(&[1, 2], DEGRADED))), Err(NotDone::PgsNotReported));
    assert_eq!(after_clean(pg(&[1, 2], DEGRADED)), Err(NotDone::PgsNotRecovered { pgs: 1, state: DEGRADED.into() }));
    assert_eq!(after_clean(stale(pg(&[1, 2, 3], CLEAN))), Ok(()));
}
