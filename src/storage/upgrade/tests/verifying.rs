//! What must hold before an OSD counts as done.

use super::simulator::{Event, Fault, Sim};
use super::*;
use crate::Error;
use crate::storage::journal::OsdBeforeRestart;
use crate::storage::osd::{Osd, Process};
use crate::storage::runner::OsdFacts;
use crate::storage::upgrade::verify::check_restarted;

#[test]
fn each_way_to_fail_stops_the_run_after_its_round() {
    for (fault, request, reason) in [
        (Fault::CommandFails, to_reef(), "the command failed"),
        (Fault::DoesNothing, to_reef(), "did not restart"),
        (Fault::OnlyRejoins, Request::new(None), "did not restart"),
        (Fault::KeepsItsVersion, to_reef(), "came back on 16.2.15, not 18.2.7"),
        (Fault::StaysDown, to_reef(), "did not come back"),
        (Fault::CrashesAgain, to_reef(), "did not come back"),
        (Fault::NeverRecovers, to_reef(), "4 PGs did not recover"),
    ] {
        let sim = Sim::new().with_fault(1, fault);
        let outcome = sim.run(&Request { finalize: request.version.is_some(), ..request });
        assert_ends(&outcome, ErrorKind::Incomplete, reason);
        assert_eq!(
            (&outcome.upgraded, ids(&outcome.failed), ids(&outcome.pending)),
            (&vec![0], vec![1], vec![2, 3, 4, 5]),
            "{fault:?}"
        );
        assert_eq!((sim.restarted(), sim.flagged(), sim.count("require")), (vec![0, 1], vec![], 0));
    }
}

#[test]
fn keeping_going_reports_every_failure_and_retries_none() {
    let sim = Sim::new().with_fault(1, Fault::CommandFails).with_fault(4, Fault::KeepsItsVersion);
    let outcome = sim.run(&Request { keep_going: true, ..to_reef() });
    assert_ends(&outcome, ErrorKind::Incomplete, "osd.1, osd.4 failed");
    assert_eq!((outcome.upgraded, sim.restarted()), (vec![0, 2, 3, 5], vec![0, 1, 2, 3, 4, 5]));
}

#[test]
fn keeping_going_never_stops_a_second_copy() {
    for fault in [Fault::StaysDown, Fault::NeverRecovers] {
        let sim = Sim::new().with_fault(1, fault);
        assert_ends(&sim.run(&Request { keep_going: true, ..to_reef() }), ErrorKind::Incomplete, "osd.1");
        assert_eq!(sim.restarted(), [0, 1]);
    }
}

#[test]
fn pgs_that_were_degraded_before_need_only_be_no_worse() {
    let sim = Sim::new();
    sim.osds.borrow_mut()[2].up = false;
    let forced = Request { only: vec![0], force: crate::storage::upgrade::Force::Any, ..to_reef() };
    let outcome = sim.run(&forced);
    assert_eq!((outcome.upgraded, outcome.error), (vec![0], None));
}

#[test]
fn statistics_from_before_the_restart_prove_nothing_even_to_a_lax_pattern() {
    use crate::support::clock::Clock;

    let sim = Sim::new();
    sim.run(&Request { only: vec![0], healthy: ".*".parse().unwrap(), ..to_reef() });
    let restart = sim.calls.borrow().iter().position(|call| call == "restart").unwrap() as f64 * 0.3;
    assert!(sim.clock.elapsed().as_secs_f64() > restart + 11.0, "it boots for 4 s, and the statistics lag by 7 s");
}

#[test]
fn an_outcome_that_cannot_be_seen_is_a_failure() {
    let is_blind = |sim: &Sim, call: &str| call == "placement" && sim.count("restart") > 0;
    let sim = Sim::new()
        .before_each_call(move |sim, call| if is_blind(sim, call) { Err(Error::failed("no mgr")) } else { Ok(()) });
    assert_ends(&sim.run(&to_reef()), ErrorKind::Incomplete, "its outcome is unknown: no mgr");
    assert_eq!(sim.restarted(), [0, 1]);
}

#[test]
fn finalizing_waits_for_an_osd_that_is_down() {
    let sim = Sim::new();
    sim.run(&Request { limit: Some(5), ..to_reef() });
    sim.schedule(0, 5, Event::Down);
    sim.osds.borrow_mut()[5].held = true;
    sim.osds.borrow_mut()[4].held = true;
    assert_ends(&sim.run(&Request { finalize: true, ..to_reef() }), ErrorKind::Incomplete, "not upgraded: osd.5");
    assert_eq!(sim.count("require"), 0);
}

fn under_rook(facts: impl Fn(OsdId) -> Option<OsdFacts>) -> Sim {
    let mut sim = Sim::new();
    sim.facts = Some((0..6).filter_map(|id| Some((id, facts(id)?))).collect());
    sim
}

#[test]
fn a_failed_rotation_keeps_the_generation_and_the_update_goes_on() {
    let sim = under_rook(|id| Some(OsdFacts { key_generation: id % 3 + 1, ..OsdFacts::default() }))
        .before_each_call(|_, call| if call == "rotate 0" { Err(Error::failed("denied")) } else { Ok(()) });
    let outcome = sim.run(&Request { key_generation: Some(2), ..to_reef() });
    assert_ends(&outcome, ErrorKind::Incomplete, "key was not rotated: denied");
    let generations: Vec<_> = sim.restarts.take().into_iter().map(|(_, generation, _)| generation).collect();
    assert_eq!(generations, [None, None, None, Some(2), None, None]);
    assert_eq!((outcome.upgraded.len(), ids(&outcome.failed), sim.count("rotate")), (6, vec![0], 2));
}

#[test]
fn the_runners_facts_decide_skips_and_ceph_fills_in_a_missing_class() {
    let class = |name: &str| OsdFacts { device_class: Some(name.into()), ..OsdFacts::default() };
    let sim = under_rook(|id| match id {
        0 => Some(OsdFacts { skip: true, ..OsdFacts::default() }),
        1 => Some(OsdFacts { host_left: true, ..OsdFacts::default() }),
        2 => Some(OsdFacts { host_left: true, on_pvc: true, ..class("nvme") }),
        3 => None,
        4 => Some(class("None")),
        _ => Some(class("")),
    });
    let outcome = sim.run(&to_reef());
    let classes: Vec<_> =
        sim.restarts.take().into_iter().map(|(id, _, class)| format!("{id} {}", class.unwrap())).collect();
    assert_eq!(classes, ["2 nvme", "4 hdd", "5 hdd"]);
    assert_eq!((ids(&outcome.skipped), outcome.error), (vec![0, 1, 3], None));
}

#[test]
fn a_plain_restart_that_brings_back_an_older_version_stops_the_run() {
    let sim = Sim::new().before_each_call(|sim, call| {
        if call == "restart" {
            sim.schedule(1, 1, Event::Up { version: "16.2.9".parse().ok(), is_new: true });
        }
        Ok(())
    });
    assert_ends(&sim.run(&Request::new(None)), ErrorKind::Incomplete, "came back downgraded to 16.2.9");
    assert_eq!(sim.restarted(), [0, 1]);
}

#[test]
fn an_osd_that_comes_back_on_its_old_build_has_failed_and_no_other_restarts_twice() {
    let mut sim = Sim::new().with_fault(5, Fault::KeepsItsVersion);
    sim.mon = Some("16.2.10-266.el8cp");
    sim.osds.borrow_mut().iter_mut().for_each(|osd| osd.version = "16.2.10-208.el8cp".parse().ok());
    let request = Request::new(sim.mon.map(|mon| mon.parse().unwrap()));
    assert_ends(&sim.run(&request), ErrorKind::Incomplete, "came back on 16.2.10-208.el8cp, not 16.2.10-266.el8cp");
    sim.faults.clear();
    assert_eq!(sim.run(&request).upgraded, [5]);
    assert_eq!((sim.run(&request).rounds.len(), sim.restarted()), (0, vec![0, 1, 2, 3, 4, 5, 5]));
}

#[test]
fn a_version_that_was_recorded_without_its_build_is_no_sign_of_a_restart() {
    let was = OsdBeforeRestart { id: 0, process: Process::default(), version: "16.2.10".parse().ok(), had_pgs: true };
    let process = Process { up_from: 1, ..was.process };
    let rejoined = Osd { up: true, process, version: "16.2.10-208.el8cp".parse().ok(), ..Osd::default() };
    assert!(check_restarted(&was, &rejoined, None).is_err());
}

const OLD_BUILD: &str = "16.2.10-208.el8cp";
const NEW_BUILD: &str = "16.2.10-266.el8cp";

/// With the mons on `NEW_BUILD`.
fn vendor_s(osds: &str, installed: &'static str) -> Sim {
    let mut sim = Sim::new();
    (sim.mon, sim.installed) = (Some(NEW_BUILD), Some(installed));
    sim.osds.borrow_mut().iter_mut().for_each(|osd| osd.version = osds.parse().ok());
    sim
}

fn roll_to(target: &str) -> Request {
    Request { roll: Some("r".into()), ..Request::new(target.parse().ok()) }
}

#[test]
fn an_older_build_than_the_mons_fails_and_the_roll_resumes_with_the_build_named() {
    let mut sim = vendor_s("16.2.7-100.el8cp", OLD_BUILD);
    let outcome = sim.run(&roll_to("16.2.10"));
    assert_ends(&outcome, ErrorKind::Incomplete, "16.2.10-208.el8cp, an older build than the mons' 16.2.10-266.el8cp");
    assert_eq!((ids(&outcome.failed), sim.restarted()), (vec![0, 1], vec![0, 1]));

    // An earlier daytwo would have counted it as done.
    sim.journal.borrow_mut().rolls[0].pending.remove(&0);
    sim.installed = Some(NEW_BUILD);
    let outcome = sim.run(&roll_to(NEW_BUILD));
    assert_eq!((outcome.upgraded, outcome.error), (vec![0, 1, 2, 3, 4, 5], None));
    assert_eq!(sim.try_run(&roll_to("16.2.11"), None).unwrap_err().kind(), ErrorKind::Refused);
}

#[test]
fn a_killed_round_is_held_to_the_build_that_the_journal_leaves_out() {
    let is_killed = |sim: &Sim| sim.count("restart") == 1 && sim.count("lease") == 1;
    let mut sim = vendor_s("16.2.7-100.el8cp", OLD_BUILD).before_each_call(move |sim, call| {
        if call == "noout" && is_killed(sim) { Err(Error::conflict("killed")) } else { Ok(()) }
    });
    sim.run(&roll_to(NEW_BUILD));
    assert!(sim.journal.borrow().active_round.is_some());
    sim.installed = Some(NEW_BUILD);
    assert_eq!((sim.run(&roll_to(NEW_BUILD)).error, sim.restarted()), (None, vec![0, 1, 0, 1, 2, 3, 4, 5]));
}

#[test]
fn a_rotation_stops_when_the_mons_learn_a_new_key_type_in_mid_run() {
    let sim = under_rook(|_| Some(OsdFacts::default())).before_each_call(|sim, call| {
        if call == "restart" {
            sim.upgraded_mon.set(Some("19.2.6"));
        }
        Ok(())
    });
    assert_ends(&sim.run(&Request { key_generation: Some(2), ..to_reef() }), ErrorKind::Incomplete, "aes256k");
    assert_eq!((sim.restarted(), sim.count("rotate")), (vec![0, 1], 2));
}
