//! What a run says while it waits, and what Ctrl-C does to each wait.

use std::error::Error as _;
use std::time::Duration;

use super::simulator::{Event, Fault, Sim};
use super::*;
use crate::Error;
use crate::support::clock::Clock;

fn first_host() -> Request {
    Request { hosts: vec!["host0".into()], ..to_reef() }
}

#[test]
fn a_round_names_each_of_its_waits_once() {
    let sim = Sim::new();
    sim.run(&first_host());
    let expected = [
        "Round 1 on host0: restarting osd.0, osd.1",
        "Waiting for osd.0, osd.1 to come back",
        "Waiting for the PGs of osd.0, osd.1 to recover: they have not reported since the restart",
        "Round 1 ended: 2 of 2 OSDs done",
    ];
    assert_eq!(sim.said.lines(), expected);
}

#[test]
fn a_long_recovery_takes_a_line_a_minute() {
    let sim = Sim::new().with_fault(1, Fault::NeverRecovers);
    sim.run(&first_host());
    let lines = sim.said.lines();
    let recovering = lines.iter().filter(|line| line.ends_with("to recover: 4 PGs of osd.1 to go"));
    assert_eq!(recovering.count(), 10, "{lines:#?}");
}

#[test]
fn ctrl_c_in_a_round_is_acknowledged_once() {
    let sim = Sim::new().before_each_call(|sim, call| {
        if call == "restart" {
            sim.interrupt.raise();
        }
        Ok(())
    });
    sim.run(&to_reef());
    assert_eq!(sim.said.lines().iter().filter(|line| line.contains("Ctrl-C")).count(), 1);
}

#[test]
fn ctrl_c_ends_the_wait_for_a_safe_round_and_the_same_command_finishes() {
    let sim = Sim::new().before_each_call(|sim, _| {
        if sim.clock.elapsed() > Duration::from_secs(20) {
            sim.interrupt.raise();
        }
        Ok(())
    });
    sim.schedule(0, 2, Event::Down);
    sim.schedule(100, 2, Event::Up { version: None, is_new: true });
    let outcome = sim.run(&first_host());
    assert_ends(&outcome, ErrorKind::Incomplete, "interrupted with 2 OSDs left");
    let lines = sim.said.lines();
    assert!(lines[0].starts_with("Waiting for the next round to be safe: osd.0 cannot be stopped"), "{lines:#?}");
    assert!(sim.restarted().is_empty() && sim.clock.elapsed() < Duration::from_secs(30));

    let mut sim = sim;
    (sim.interrupt, sim.before_call) = Default::default();
    assert_eq!(sim.run(&first_host()).upgraded, [0, 1]);
}

#[test]
fn a_read_that_never_works_is_the_cause_of_the_error_and_lends_its_hint() {
    for restarts_first in [0, 1] {
        let sim = Sim::new().before_each_call(move |sim, call| match call {
            "placement" if sim.count("restart") >= restarts_first => {
                Err(Error::failed("no mgr").with_hint("start one"))
            }
            _ => Ok(()),
        });
        let error = sim.run(&to_reef()).error.unwrap();
        assert!(error.source().unwrap().to_string().ends_with("no mgr"), "{error:?}");
        assert!(error.hint().unwrap().starts_with("start one; "), "{error:?}");
    }
}
