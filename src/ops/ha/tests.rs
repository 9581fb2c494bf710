//! Faults that a real cluster will not produce on demand.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use super::*;
use crate::nodes::{Manager, Node, NodeSource, NodeStatus, Reachability, Role, Spec, System, Task, Workload};
use crate::state::State;
use crate::state::block::BlockKind;
use crate::support::clock::FakeClock;
use crate::support::timestamp::Timestamp;
use crate::{Error, ErrorKind};

type Calls = Rc<RefCell<Vec<String>>>;

/// Answers each read with the next fleet, and then with the last for ever. It notes every other call.
struct Script(VecDeque<Fleet>, Calls);

impl Script {
    fn note(&self, call: &str) {
        let mut calls = self.1.borrow_mut();
        calls.push(call.into());
        calls.dedup();
    }
}

impl NodeSource for Script {
    fn observe(&mut self) -> Result<Fleet> {
        Ok(if self.0.len() > 1 { self.0.pop_front().unwrap() } else { self.0[0].clone() })
    }

    fn tasks_on(&mut self, _: &Node) -> Result<Vec<Task>> {
        unreachable!()
    }

    fn workload(&mut self, _: &Fleet) -> Result<Workload> {
        unreachable!()
    }

    fn update(&mut self, node: &Node, spec: &Spec) -> Result<Vec<String>> {
        self.note(&format!("{} {}", spec.role, node.id));
        Ok(Vec::new())
    }

    fn remove(&mut self, _: &Node, _: Timestamp) -> Result<Vec<String>> {
        unreachable!()
    }

    fn advance_join(&mut self, _: &Fleet) -> Result<()> {
        self.note("advance");
        Ok(())
    }

    fn abandon_join(&mut self, _: &Fleet) -> Result<Vec<String>> {
        self.note("abandon");
        Ok(Vec::new())
    }
}

/// A node for each letter: `M`anager, `D`ead manager, `P`romoted with no vote yet, `L`earner, `w`orker, `x` down.
fn fleet(system: System, letters: &str) -> Fleet {
    let node = |(number, letter): (usize, char)| {
        let role = if letter.is_uppercase() { Role::Manager } else { Role::Worker };
        let reachability = if letter == 'D' { Reachability::Unreachable } else { Reachability::Reachable };
        let manager =
            "MDL".contains(letter).then(|| Manager { reachability, learner: letter == 'L', ..Manager::default() });
        let status = if letter == 'x' { NodeStatus::Down } else { NodeStatus::Ready };
        Node { id: format!("n{number}"), role, desired_role: role, status, manager, ..Node::default() }
    };
    Fleet { nodes: letters.chars().enumerate().map(node).collect(), system, ..Fleet::default() }
}

fn grow(system: System, reads: &str, hook: Option<&str>) -> (Result<HaReport>, Vec<String>) {
    grow_with(|_| {}, system, reads, hook)
}

/// The hook finds the state file in `$STATE`, and a copy of it with a block in `$STATE.blocked`.
fn grow_with(
    prepare: impl Fn(&mut State),
    system: System,
    reads: &str,
    hook: Option<&str>,
) -> (Result<HaReport>, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.json");
    let cluster = Cluster { clock: Box::new(FakeClock::default()), ..Cluster::at(&path) };
    for (file, block) in [(path.clone(), None), (path.with_extension("json.blocked"), Some(BlockKind::All))] {
        let copy = Cluster::at(file);
        let mut edit = copy.state.edit_or_create().unwrap();
        prepare(&mut edit.state);
        edit.state.blocks.0.extend(block.map(|kind| (kind, "halt".into())));
        edit.commit().unwrap();
    }
    let hook = hook.map(|script| format!("STATE='{}'; {script}", path.display()));
    let calls = Calls::default();
    let script = Script(reads.split(' ').map(|letters| fleet(system, letters)).collect(), calls.clone());
    let mut session = NodeSession::faked(&cluster, script);
    let options = HaOptions { provision_with: hook, yes: true, ..HaOptions::default() };
    let (fleet, plan) = cluster.plan_ha(&mut session, &Request::default()).unwrap();
    (connected::grow(&cluster, session, fleet, &plan, &options), calls.take())
}

fn failure(report: Result<HaReport>) -> Error {
    let error = report.unwrap().error.unwrap();
    assert_eq!(error.kind(), ErrorKind::Incomplete);
    error
}

#[test]
fn the_next_member_waits_for_one_that_never_gets_its_vote() {
    let (report, calls) = grow(System::Swarm, "Mww Mww Mww MPw", None);
    assert!(failure(report).message().contains("n1 was not seen to become a reachable manager"));
    assert_eq!(calls, ["manager n1"]);
}

#[test]
fn a_join_left_by_a_killed_run_is_finished_before_the_next() {
    let (report, calls) = grow(System::Swarm, "MPw MPw MMw MMw MMw MMM", None);
    assert_eq!(report.map(|report| (report.converted, report.error)), Ok((vec!["n2".into()], None)));
    assert_eq!(calls, ["advance", "manager n2"]);
}

#[test]
fn a_majority_lost_on_the_way_stops_the_next_join() {
    let (report, calls) = grow(System::Swarm, "Mww Mww Mww MMw MDw", None);
    assert!(failure(report).message().contains("no majority"));
    assert_eq!(calls, ["manager n1"]);
}

#[test]
fn a_worker_that_dies_before_the_first_change_is_a_plain_refusal() {
    let (report, calls) = grow(System::Swarm, "Mww Mxw", None);
    assert_eq!((report.unwrap_err().kind(), calls.len()), (ErrorKind::Refused, 0));
}

#[test]
fn managers_that_someone_else_adds_count() {
    let (report, calls) = grow(System::Swarm, "Mwwww MwwMM", None);
    assert_eq!((report.unwrap().error, calls.len()), (None, 0));
}

#[test]
fn a_shortfall_is_refused_before_anything_is_converted() {
    let (report, calls) = grow(System::Swarm, "Mwx", None);
    assert_eq!(report.unwrap_err().message(), "reaching 3 managers needs 1 new machine (n2 is not ready)");
    assert!(calls.is_empty());
}

#[test]
fn a_machine_that_joins_a_swarm_as_a_worker_is_promoted() {
    let (report, calls) = grow(System::Swarm, "MM MM MMx MMw MMw MMM", Some("true"));
    assert_eq!(report.unwrap().added, ["n2"]);
    assert_eq!(calls, ["advance", "manager n2"]);
}

#[test]
fn a_learner_is_helped_along_until_it_votes() {
    let (report, calls) = grow(System::Kubernetes, "MM MM MMw MML MMM", Some("true"));
    assert_eq!(report.unwrap().added, ["n2"]);
    assert_eq!(calls, ["advance"]);
}

#[test]
fn a_join_that_fails_or_stalls_is_abandoned() {
    let (report, calls) = grow(System::Kubernetes, "M", Some("exit 3"));
    assert!(failure(report).message().ends_with("exited with status 3"));
    assert_eq!(calls, ["abandon"]);
    let (report, calls) = grow(System::Kubernetes, "M M ML", Some("true"));
    assert!(failure(report).message().contains("did not become a reachable manager within 10m"));
    assert_eq!(calls, ["advance", "abandon"]);
}

#[test]
fn a_new_worker_outside_the_ha_space_is_not_promoted() {
    let with_space = |state: &mut State| {
        state.settings.spaces.insert("raft".into(), vec!["10.0.0.0/24".parse().unwrap()]);
        state.settings.ha_space = Some("raft".into());
    };
    let (report, calls) = grow_with(with_space, System::Swarm, "MM MM MMw MMw MMM", Some("true"));
    assert_eq!(failure(report).message(), "n2 stays a worker: it has no address in space raft");
    assert!(calls.is_empty());
}

#[test]
fn a_block_set_during_a_hook_stops_the_next_change() {
    let block = Some(r#"cp "$STATE.blocked" "$STATE""#);
    for reads in ["MM MM MMw MMw MMM", "M M MM MM MMM"] {
        let (report, calls) = grow(System::Swarm, reads, block);
        assert_eq!(failure(report).message(), "changes are blocked: halt", "{reads}");
        assert!(calls.is_empty());
    }
}

#[test]
fn no_hook_runs_once_the_majority_is_lost() {
    let (report, calls) = grow(System::Swarm, "MM MD", Some("exit 3"));
    assert_eq!((report.unwrap_err().kind(), calls.len()), (ErrorKind::Refused, 0));
}
