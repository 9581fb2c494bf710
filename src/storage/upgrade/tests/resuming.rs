//! Stopping, being killed, and resuming.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use super::simulator::{Event, Fault, Sim};
use super::*;
use crate::Error;
use crate::storage::journal::{ActiveRound, Journal, OsdBeforeRestart};
use crate::storage::osd::Osd;
use crate::support::clock::Clock;
use crate::support::duration::DAY;

/// From its `fatal` call on, nothing that a run does has any effect, until the cell is cleared.
fn killed_at(fatal: usize) -> (Sim, Rc<Cell<bool>>) {
    let is_killed = Rc::new(Cell::new(true));
    let killed = is_killed.clone();
    let is_dead = move |sim: &Sim| killed.get() && sim.calls.borrow().len() >= fatal;
    (
        Sim::new().before_each_call(move |sim, _| if is_dead(sim) { Err(Error::conflict("killed")) } else { Ok(()) }),
        is_killed,
    )
}

#[test]
fn killed_at_any_call_the_same_command_restarts_each_osd_once_and_keeps_the_operators_flag() {
    for request in [to_reef(), Request { roll: Some("kernel".into()), ..Request::new(None) }] {
        let whole = Sim::new();
        whole.run(&request);
        for fatal in 1..=whole.count("") {
            let (sim, is_killed) = killed_at(fatal);
            sim.osds.borrow_mut()[3].noout = true;
            let _ = sim.try_run(&Request { timeout: Duration::from_secs(20), ..request.clone() }, None);
            is_killed.set(false);
            assert_eq!(sim.run(&request).error, None, "killed at call {fatal}");
            assert_eq!((sim.restarted(), sim.flagged()), (vec![0, 1, 2, 3, 4, 5], vec![3]), "killed at call {fatal}");
            assert_eq!(sim.journal.borrow().active_round, None);
        }
    }
}

#[test]
fn an_osd_that_a_killed_run_left_stopped_is_started_before_anything_else() {
    let (sim, is_killed) = killed_at(14);
    let mut sim = sim.with_fault(1, Fault::StaysDown);
    sim.run(&Request { timeout: Duration::from_secs(5), ..to_reef() });
    assert_eq!(sim.restarted(), [0, 1]);
    is_killed.set(false);
    sim.faults.clear();
    let outcome = sim.run(&Request { require_healthy_pgs: true, ..to_reef() });
    assert_eq!((rounds(&outcome), outcome.error), (vec![vec![1], vec![2, 3], vec![4, 5]], None));
}

/// Three racks of two hosts. A run was killed in its round on the first, with the OSDs in `down` stopped.
fn killed_in_a_rack(down: &[OsdId]) -> Sim {
    let sim = Sim::new();
    for osd in sim.osds.borrow_mut().iter_mut() {
        (osd.host, osd.location) = (format!("host{}", osd.id), [("rack".into(), format!("r{}", osd.id / 2))].into());
        (osd.up, osd.noout) = (!down.contains(&osd.id), osd.id < 2);
    }
    let was = |osd: &Osd| OsdBeforeRestart { id: osd.id, process: osd.process, version: osd.version, had_pgs: true };
    let osds = sim.osds.borrow()[..2].iter().map(was).collect();
    let round = ActiveRound { roll: None, started: sim.clock.now(), version: to_reef().version, osds };
    sim.journal.replace(Journal { active_round: Some(round), flags: [0, 1].into(), rolls: Vec::new() });
    sim
}

#[test]
fn every_osd_that_a_killed_round_left_down_is_started_at_once_whatever_the_scope() {
    let one = || Request { limit: Some(1), ..to_reef() };
    for request in [
        one(),
        Request { max_parallel: 1, ..one() },
        Request { only: vec![0], ..to_reef() },
        Request { hosts: vec!["host1".into()], ..to_reef() },
        Request::new("16.2.15".parse().ok()),
    ] {
        let sim = killed_in_a_rack(&[0, 1]);
        let outcome = sim.run(&request);
        assert_eq!((rounds(&outcome), &outcome.upgraded, &outcome.error), (vec![vec![0, 1]], &vec![0, 1], &None));
        assert_eq!((outcome.rounds[0].place(), sim.count("noout")), ("rack r0", 1));
        assert_eq!((sim.flagged(), sim.journal.take()), (vec![], Journal::default()));
    }
}

#[test]
fn one_failure_in_a_killed_round_keeps_no_other_osd_of_it_down() {
    let sim = killed_in_a_rack(&[0, 1]).with_fault(0, Fault::CommandFails);
    let outcome = sim.run(&to_reef());
    assert_eq!((ids(&outcome.failed), outcome.upgraded, sim.restarted()), (vec![0], vec![1], vec![0, 1]));

    let sim = killed_in_a_rack(&[0, 1]);
    sim.osds.borrow_mut()[0].held = true;
    let outcome = sim.run(&to_reef());
    assert_eq!((ids(&outcome.failed), outcome.upgraded, sim.restarted()), (vec![0], vec![1], vec![1]));
}

#[test]
fn an_osd_that_a_killed_round_left_down_keeps_its_noout_and_its_record_until_it_is_tried() {
    let sim = killed_in_a_rack(&[]);
    // The killed run's command is still at work.
    sim.schedule(10, 1, Event::Down);
    let outcome = sim.try_run(&to_reef(), Some(&|_| Err(Error::failed("no such package")))).unwrap();
    assert_ends(&outcome, ErrorKind::Incomplete, "no such package");
    let recorded = sim.journal.borrow().active_round.clone().unwrap().osds;
    assert_eq!((Vec::from_iter(recorded.iter().map(|osd| osd.id)), sim.flagged()), (vec![1], vec![1]));

    let outcome = sim.run(&to_reef());
    assert_eq!((sim.restarted(), outcome.error, sim.flagged()), (vec![1, 0, 2, 3, 4, 5], None, vec![]));
}

#[test]
fn a_refusal_after_cleaning_up_a_killed_run_does_not_say_that_nothing_changed() {
    let mut sim = killed_in_a_rack(&[]);
    sim.min_size = Some(3);
    assert_ends(&sim.run(&to_reef()), ErrorKind::Incomplete, "no copy to spare");
    assert_eq!((sim.flagged(), sim.restarted()), (vec![], vec![]));
    assert_ends(&sim.run(&to_reef()), ErrorKind::Refused, "no copy to spare");
}

#[test]
fn an_interrupt_finishes_the_round_and_clears_our_flags() {
    let sim = Sim::new().before_each_call(|sim, call| {
        if call == "restart" {
            sim.interrupt.raise();
        }
        Ok(())
    });
    let outcome = sim.run(&to_reef());
    assert_ends(&outcome, ErrorKind::Incomplete, "interrupted with 4 OSDs left");
    assert_eq!((outcome.upgraded, sim.flagged()), (vec![0, 1], vec![]));
}

#[test]
fn an_interrupt_while_noout_is_set_restarts_nothing() {
    let sim = Sim::new().before_each_call(|sim, call| {
        if call == "noout" {
            sim.interrupt.raise();
        }
        Ok(())
    });
    assert_ends(&sim.run(&to_reef()), ErrorKind::Incomplete, "interrupted with 6 OSDs left");
    assert_eq!((sim.restarted(), sim.flagged()), (vec![], vec![]));
}

#[test]
fn stop_after_finishes_its_round_and_is_no_error() {
    for (seconds, done) in [(0, 2), (25, 4)] {
        let outcome = Sim::new().run(&Request { stop_after: Some(Duration::from_secs(seconds)), ..to_reef() });
        assert_eq!((outcome.upgraded.len(), outcome.pending.len(), outcome.error), (done, 6 - done, None));
    }
}

#[test]
fn a_pause_comes_between_rounds_only() {
    let sim = Sim::new();
    sim.run(&Request { pause: Duration::from_secs(1000), ..to_reef() });
    assert_eq!(sim.clock.elapsed().as_secs() / 1000, 2);
}

#[test]
fn an_unnamed_roll_resumes_for_a_day_and_then_only_by_name() {
    let (sim, two_more) = (Sim::new(), Request { limit: Some(2), ..Request::new(None) });
    let name = sim.run(&two_more).roll;
    sim.clock.sleep(DAY - Duration::from_secs(100));
    assert_eq!(sim.run(&two_more).upgraded, [2, 3]);
    sim.clock.sleep(Duration::from_secs(100));
    let error = sim.try_run(&two_more, None).unwrap_err();
    assert!(error.kind() == ErrorKind::Refused && error.hint().unwrap().contains(name.as_ref().unwrap()), "{error:?}");
    assert_eq!(sim.run(&Request { roll: name, ..Request::new(None) }).upgraded, [4, 5]);
    assert_eq!(sim.run(&two_more).upgraded, [0, 1], "a finished roll is followed by a new one");
}

#[test]
fn a_resumed_roll_to_a_version_leaves_alone_an_osd_that_it_never_had() {
    let (sim, roll) = (Sim::new(), Request { roll: Some("r".into()), ..to_reef() });
    sim.run(&Request { limit: Some(2), ..roll.clone() });
    sim.journal.borrow_mut().rolls[0].pending.remove(&5);
    assert_eq!(sim.run(&roll).upgraded, [2, 3, 4]);
}

#[test]
fn a_plan_is_void_once_another_run_has_worked() {
    let sim = Sim::new().before_each_call(|sim, call| {
        if call == "lease" {
            sim.journal.borrow_mut().flags.insert(5);
        }
        Ok(())
    });
    assert_ends(&sim.run(&Request::new(None)), ErrorKind::Conflict, "another upgrade ran");
    assert!(sim.restarted().is_empty());
}

#[test]
fn an_interrupt_or_a_block_in_the_last_round_keeps_the_release_from_being_raised() {
    let request = Request { finalize: true, ..to_reef() };
    let interrupted = Sim::new().before_each_call(|sim, _| {
        if sim.count("restart") == 3 {
            sim.interrupt.raise();
        }
        Ok(())
    });
    let is_blocked = |sim: &Sim, call: &str| call == "allow" && sim.count("restart") == 3;
    let blocked = Sim::new()
        .before_each_call(move |sim, call| if is_blocked(sim, call) { Err(Error::refused("audit")) } else { Ok(()) });
    for (sim, reason) in [(interrupted, "before require_osd_release was raised"), (blocked, "audit")] {
        let outcome = sim.run(&request);
        assert_ends(&outcome, ErrorKind::Incomplete, reason);
        assert_eq!((outcome.upgraded.len(), outcome.finalized, sim.count("require")), (6, false, 0));
    }
}

#[test]
fn a_flag_that_cannot_be_removed_is_named_and_the_next_run_removes_it() {
    let is_stuck = |sim: &Sim, call: &str| call == "noout" && sim.count("restart") == 1 && sim.count("lease") == 1;
    let sim = Sim::new()
        .before_each_call(move |sim, call| if is_stuck(sim, call) { Err(Error::failed("no mon")) } else { Ok(()) });
    let request = Request { only: vec![0], ..to_reef() };
    assert_ends(&sim.run(&request), ErrorKind::Incomplete, "noout may still be set on osd.0");
    assert_eq!(sim.flagged(), [0]);
    assert_eq!((sim.run(&request).error, sim.flagged(), sim.restarted()), (None, vec![], vec![0]));
}
