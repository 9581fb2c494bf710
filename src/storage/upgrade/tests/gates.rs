//! What must hold before a round starts.

use std::time::Duration;

use super::simulator::{Event, Sim};
use super::*;
use crate::Error;
use crate::storage::upgrade::Force;
use crate::support::clock::Clock;

const BACK: Event = Event::Up { version: None, is_new: true };

#[test]
fn a_healthy_cluster_takes_a_round_for_each_host_and_keeps_no_flag() {
    let sim = Sim::new();
    let outcome = sim.run(&Request { finalize: true, ..to_reef() });
    assert_eq!((rounds(&outcome), &outcome.error), (vec![vec![0, 1], vec![2, 3], vec![4, 5]], &None));
    assert_eq!((sim.flagged(), sim.required.get().unwrap().name()), (vec![], Some("reef")));
    assert_eq!(sim.journal.take(), Default::default());
    assert_eq!((sim.count("ok-to-stop"), sim.count("survey"), sim.count("save")), (3, 4, 4));
}

#[test]
fn an_osd_that_stops_at_any_moment_before_the_last_look_is_noticed() {
    for moment in 1..=9 {
        let sim = Sim::new().before_each_call(move |sim, call| {
            if sim.calls.borrow().len() == moment {
                assert_ne!(call, "restart");
                sim.schedule(0, 2, Event::Down);
            }
            Ok(())
        });
        let outcome = sim.run(&Request { hosts: vec!["host0".into()], ..to_reef() });
        assert_ends(
            &outcome,
            ErrorKind::Incomplete,
            "pool rbd would have 2 PGs below min_size 2 (copies left: 1); down: osd.2",
        );
        assert_eq!((sim.restarted(), sim.flagged()), (vec![], vec![]));
    }
}

#[test]
fn an_osd_that_has_only_just_come_back_does_not_count_yet() {
    let sim = Sim::new().before_each_call(|sim, call| {
        assert!(call != "restart" || sim.clock.elapsed() > Duration::from_secs(8), "the statistics were stale");
        Ok(())
    });
    sim.schedule(0, 2, Event::Down);
    sim.schedule(1, 2, BACK);
    sim.clock.sleep(Duration::from_secs(1));
    assert_eq!(sim.run(&Request { only: vec![0], ..to_reef() }).upgraded, [0]);
}

#[test]
fn a_refused_osd_goes_to_the_back_and_is_waited_for() {
    let sim = Sim::new();
    sim.schedule(0, 2, Event::Down);
    sim.schedule(120, 2, BACK);
    let outcome = sim.run(&to_reef());
    assert_eq!((rounds(&outcome), ids(&outcome.skipped)), (vec![vec![3], vec![4, 5], vec![0, 1]], vec![2]));
    assert_ends(&outcome, ErrorKind::Incomplete, "down at the start");
}

#[test]
fn cephs_own_check_must_agree() {
    let sim = Sim::new();
    sim.objects_to.borrow_mut().insert(1);
    let outcome = sim.run(&to_reef());
    assert_eq!((rounds(&outcome), ids(&outcome.pending)), (vec![vec![0], vec![2, 3], vec![4, 5]], vec![1]));
    assert_ends(&outcome, ErrorKind::Incomplete, "gave up after waiting 10m");
    let forced = sim.run(&Request { force: Force::Only(vec![1]), ..to_reef() });
    assert_eq!(rounds(&forced), [[1]]);
    assert_eq!(forced.rounds[0].describe(), "osd.1 (UNSAFE: `ceph osd ok-to-stop` says: unsafe)");
}

#[test]
fn an_osd_that_goes_down_before_its_turn_is_not_restarted() {
    let sim = Sim::new().before_each_call(|sim, call| {
        if call == "lease" {
            sim.schedule(0, 0, Event::Down);
        }
        Ok(())
    });
    assert_ends(&sim.run(&to_reef()), ErrorKind::Incomplete, "gave up");
    assert_eq!(sim.restarted(), [1]);
}

#[test]
fn no_answer_is_not_a_refusal_that_a_flag_can_override() {
    let forced = Request { force: Force::Any, ..to_reef() };
    for silent in ["ok-to-stop", "placement", "save", "noout"] {
        let sim = Sim::new()
            .before_each_call(move |_, call| if call == silent { Err(Error::failed("no answer")) } else { Ok(()) });
        assert_ends(&sim.run(&forced), ErrorKind::Incomplete, "no answer");
        assert!(sim.restarted().is_empty(), "{silent}");
    }
    let mut sim = Sim::new();
    sim.unknown_pgs = true;
    assert_ends(&sim.run(&forced), ErrorKind::Incomplete, "unknown state");
    assert!(sim.restarted().is_empty());
}

#[test]
fn skipping_the_checks_asks_nothing_and_goes_one_at_a_time() {
    let sim = Sim::new();
    sim.raise_error("OSD_FULL");
    let outcome = sim.run(&Request { skip_checks: true, ..to_reef() });
    assert_eq!((outcome.rounds.len(), outcome.error, sim.count("ok-to-stop")), (6, None, 0));
}

#[test]
fn required_healthy_pgs_are_waited_for() {
    let sim = Sim::new().before_each_call(|sim, call| {
        assert!(call != "restart" || sim.clock.elapsed() > Duration::from_secs(60), "osd.2 was still down");
        Ok(())
    });
    sim.schedule(0, 2, Event::Down);
    sim.schedule(60, 2, BACK);
    assert_eq!(sim.run(&Request { require_healthy_pgs: true, only: vec![3], ..to_reef() }).upgraded, [3]);
}

#[test]
fn health_err_refuses_at_the_start_and_holds_later_rounds_back() {
    let sim = Sim::new().before_each_call(|sim, call| {
        if call == "restart" {
            sim.raise_error("OSD_FULL");
        }
        Ok(())
    });
    assert_ends(&sim.run(&to_reef()), ErrorKind::Incomplete, "HEALTH_ERR (OSD_FULL: it is bad)");
    assert_eq!(sim.try_run(&to_reef(), None).unwrap_err().kind(), ErrorKind::Refused);
    assert_eq!(sim.restarted(), [0, 1]);
}

#[test]
fn errors_that_need_the_upgrade_hold_no_round_back() {
    let sim = Sim::new();
    sim.raise_error("AUTH_INSECURE_SERVICE_TICKETS");
    assert_eq!(sim.run(&to_reef()).upgraded.len(), 6);
}

#[test]
fn a_block_or_a_runners_refusal_stops_the_run_between_rounds() {
    for guard in ["allow", "preflight"] {
        let refuses = move |sim: &Sim, call: &str| call == guard && sim.count("restart") > 0;
        let sim = Sim::new().before_each_call(
            move |sim, call| if refuses(sim, call) { Err(Error::refused("not now")) } else { Ok(()) },
        );
        assert_ends(&sim.run(&to_reef()), ErrorKind::Incomplete, "not now");
        assert_eq!((sim.restarted(), sim.flagged()), (vec![0, 1], vec![]));
    }
}

#[test]
fn a_hold_placed_during_the_run_is_honoured_and_a_new_osd_is_left_alone() {
    let sim = Sim::new().before_each_call(|sim, call| {
        let mut osds = sim.osds.borrow_mut();
        if call == "restart" && osds.len() == 6 {
            osds[4].held = true;
            let new = crate::storage::osd::Osd { id: 6, ..osds[5].clone() };
            osds.push(new);
        }
        Ok(())
    });
    let outcome = sim.run(&to_reef());
    assert_eq!((sim.restarted(), ids(&outcome.skipped), outcome.error), (vec![0, 1, 2, 3, 5], vec![4], None));
}

#[test]
fn a_finished_round_is_recorded_before_any_wait() {
    let sim = Sim::new().before_each_call(|sim, call| {
        assert!(call != "survey" || sim.clock.elapsed().as_secs() < 60 || sim.journal.borrow().flags.is_empty());
        Ok(())
    });
    sim.objects_to.borrow_mut().extend([2, 3, 4, 5]);
    assert_eq!(sim.run(&to_reef()).upgraded, [0, 1]);
}

#[test]
fn each_host_is_prepared_once_just_before_its_first_round() {
    let sim = Sim::new();
    let prepared = std::cell::RefCell::new(Vec::new());
    let prepare = |osd: &crate::storage::osd::Osd| {
        prepared.borrow_mut().push(format!("{} after {}", osd.host, sim.restarted().len()));
        Ok(())
    };
    sim.try_run(&Request { max_parallel: 1, ..to_reef() }, Some(&prepare)).unwrap();
    assert_eq!(prepared.take(), ["host0 after 0", "host1 after 2", "host2 after 4"]);
}

#[test]
fn a_preparation_that_fails_or_restarts_osds_stops_even_a_run_that_keeps_going() {
    let request = Request { keep_going: true, ..to_reef() };
    let sim = Sim::new();
    let outcome = sim.try_run(&request, Some(&|_| Err(Error::incomplete("apt failed")))).unwrap();
    assert_ends(&outcome, ErrorKind::Incomplete, "host host0: apt failed");
    // The map shows the stop only after the command has returned.
    for delay in [0, 2] {
        let sim = Sim::new();
        let restarts_by_itself = |osd: &crate::storage::osd::Osd| {
            sim.schedule(delay, osd.id, Event::Down);
            sim.schedule(delay + 3, osd.id, BACK);
            Ok(())
        };
        let outcome = sim.try_run(&request, Some(&restarts_by_itself)).unwrap();
        assert_ends(&outcome, ErrorKind::Incomplete, "osd.0 stopped or restarted");
        assert_eq!((sim.restarted(), sim.flagged()), (vec![], vec![]));
    }
}

#[test]
fn an_osd_that_something_else_upgrades_meanwhile_is_not_restarted() {
    let sim = Sim::new().before_each_call(|sim, call| {
        if call == "restart" {
            sim.osds.borrow_mut()[5].version = to_reef().version;
        }
        Ok(())
    });
    assert_eq!((ids(&sim.run(&to_reef()).skipped), sim.restarted()), (vec![5], vec![0, 1, 2, 3, 4]));
}

#[test]
fn a_round_stays_whole_when_ceph_objects_only_until_it_has_caught_up() {
    let sim = Sim::new().before_each_call(|sim, _| {
        *sim.objects_to.borrow_mut() = (sim.count("ok-to-stop") == 1).then_some(1).into_iter().collect();
        Ok(())
    });
    assert_eq!(rounds(&sim.run(&to_reef())), [[0, 1], [2, 3], [4, 5]]);
}

#[test]
fn a_refusal_that_cannot_pass_is_not_waited_out() {
    let mut sim = Sim::new();
    sim.min_size = Some(3);
    let request = Request { force: Force::Only(vec![0]), ..to_reef() };
    assert_ends(&sim.run(&request), ErrorKind::Incomplete, "no copy to spare");
    assert!(sim.restarted() == [0] && sim.clock.elapsed() < request.timeout);
}

#[test]
fn an_osd_that_passed_the_target_while_the_prompt_was_open_is_not_downgraded() {
    let sim = Sim::new().before_each_call(|sim, call| {
        if call == "lease" {
            sim.osds.borrow_mut()[0].version = "18.2.8".parse().ok();
        }
        Ok(())
    });
    assert_ends(&sim.run(&to_reef()), ErrorKind::Refused, "would be a downgrade");
    assert!(sim.restarted().is_empty());
}

#[test]
fn a_refusal_after_a_host_was_prepared_or_a_key_rotated_is_incomplete() {
    let refusing = |call: &'static str, nth| {
        Sim::new()
            .before_each_call(move |sim, _| if sim.count(call) >= nth { Err(Error::refused("no")) } else { Ok(()) })
    };
    assert_ends(&refusing("allow", 1).try_run(&to_reef(), Some(&|_| Ok(()))).unwrap(), ErrorKind::Refused, "no");
    assert_ends(&refusing("allow", 2).try_run(&to_reef(), Some(&|_| Ok(()))).unwrap(), ErrorKind::Incomplete, "no");

    let sim = Sim::new().before_each_call(|_, call| if call == "map" { Err(Error::refused("no")) } else { Ok(()) });
    assert_ends(&sim.run(&to_reef()), ErrorKind::Refused, "no");
    assert_ends(&sim.run(&Request { key_generation: Some(1), ..to_reef() }), ErrorKind::Incomplete, "no");
    assert!(sim.restarted().is_empty());
}
