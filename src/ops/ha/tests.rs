//! Faults that a real cluster will not produce on demand.

use super::*;
use crate::nodes::System;
use crate::ops::nodes::fake::{FakeCluster, When, World};
use crate::state::block::BlockKind;
use crate::{Error, ErrorKind};

const JOIN: Option<&str> = Some("true");

fn swarm(letters: &str) -> FakeCluster {
    FakeCluster::of(System::Swarm, letters)
}

fn kubernetes(letters: &str) -> FakeCluster {
    FakeCluster::of(System::Kubernetes, letters)
}

impl FakeCluster {
    fn grow(&self, hook: Option<&str>) -> Result<HaReport> {
        let state = self.cluster.state.path().display();
        let provision_with = hook.map(|script| format!(r#"touch '{state}'."$DAYTWO_NODE"; {script}"#));
        self.cluster.enable_ha(&HaOptions { provision_with, yes: true, ..HaOptions::default() })
    }

    /// `event` happens while the operator reads the plan.
    fn grow_after_prompt(self, hook: Option<&str>, event: fn(&mut World)) -> (Result<HaReport>, Vec<String>) {
        struct Reader(Box<dyn Fn() + Send + Sync>);
        impl crate::Operator for Reader {
            fn confirm(&self, _: &[String], _: &str) -> Option<bool> {
                self.0();
                Some(true)
            }
        }
        let mut fake = self.on(When::Second(1), event);
        fake.cluster.operator = Box::new(Reader(fake.second_passing()));
        let options = HaOptions { provision_with: hook.map(Into::into), ..HaOptions::default() };
        (fake.cluster.enable_ha(&options), fake.writes())
    }
}

fn failure(report: Result<HaReport>) -> Error {
    let error = report.unwrap().error.unwrap();
    assert_eq!(error.kind(), ErrorKind::Incomplete);
    error
}

#[test]
fn the_next_member_waits_for_one_that_never_gets_its_vote() {
    let fake = swarm("Mww").on(When::After("promote n1"), |world| world.set(1, 'P'));
    assert!(
        failure(fake.grow(None)).message().contains("timed out after 10m waiting for n1 to become a reachable manager")
    );
    assert_eq!(fake.writes(), ["promote n1"]);
}

#[test]
fn a_join_left_by_a_killed_run_is_finished_before_the_next() {
    let fake = swarm("MPw").on(When::Second(9), |world| {
        assert!(world.writes.is_empty());
        world.set(1, 'M');
    });
    assert_eq!(fake.grow(None).map(|report| (report.converted, report.error)), Ok((vec!["n2".into()], None)));
    assert_eq!((fake.writes(), fake.seconds()), (vec!["promote n2".into()], 9));
}

#[test]
fn a_majority_lost_on_the_way_stops_the_next_join() {
    let fake = swarm("Mww").on(When::After("promote n1"), |world| world.set(0, 'D'));
    assert!(failure(fake.grow(None)).message().contains("no majority"));
    assert_eq!(fake.writes(), ["promote n1"]);
}

#[test]
fn a_worker_that_dies_before_the_first_change_is_a_plain_refusal() {
    let (report, writes) = swarm("Mww").grow_after_prompt(None, |world| world.set(1, 'x'));
    assert_eq!((report.unwrap_err().kind(), writes.len()), (ErrorKind::Refused, 0));
}

#[test]
fn managers_that_someone_else_adds_count() {
    let (report, writes) = swarm("Mwwww").grow_after_prompt(None, |world| (3..5).for_each(|n| world.set(n, 'M')));
    assert_eq!((report.unwrap().error, writes.len()), (None, 0));
}

#[test]
fn a_shortfall_is_refused_before_anything_is_converted() {
    let fake = swarm("Mwx");
    assert_eq!(fake.grow(None).unwrap_err().message(), "reaching 3 managers needs 1 new machine (n2 is not ready)");
    assert!(fake.writes().is_empty());
}

#[test]
fn a_machine_that_joins_a_swarm_as_a_worker_is_promoted_once_it_is_ready() {
    let fake = swarm("MM").on(When::Provisioned("manager-3"), |world| world.set(2, 'x'));
    let fake = fake.on(When::Second(5), |world| world.set(2, 'w'));
    assert_eq!(fake.grow(JOIN).unwrap().added, ["n2"]);
    assert_eq!(fake.writes(), ["promote n2"]);
}

#[test]
fn a_learner_is_helped_along_until_it_votes() {
    let fake = kubernetes("MM").on(When::Provisioned("manager-3"), |world| world.set(2, 'w'));
    let fake = fake.on(When::Second(5), |world| world.set(2, 'L'));
    assert_eq!(fake.grow(JOIN).unwrap().added, ["n2"]);
    assert_eq!(fake.writes(), ["promote learner n2"]);
}

/// A learner whose node never gets ready.
fn stalling() -> FakeCluster {
    kubernetes("M").on(When::Provisioned("manager-2"), |world| {
        world.set(1, 'L');
        world.record.nodes[1].status = crate::NodeStatus::Unknown;
    })
}

#[test]
fn a_join_that_fails_or_stalls_is_cleaned_up() {
    for (hook, cause) in [("exit 3", "exited with status 3"), ("true", "timed out after 10m waiting for a new machine")]
    {
        let fake = stalling();
        assert!(failure(fake.grow(Some(hook))).message().contains(cause));
        assert_eq!(fake.writes(), ["remove member n1"]);
    }
}

#[test]
fn ctrl_c_leaves_a_join_for_the_same_command_to_finish() {
    let fake = stalling().on(When::Second(5), |world| world.press_ctrl_c(true));
    let expected = "interrupted while waiting for a new machine to join as a control-plane node; \
                    still to do: finish the join of n1, add 1 control-plane node";
    assert_eq!((failure(fake.grow(JOIN)).message(), fake.writes().len()), (expected, 0));

    fake.world().press_ctrl_c(false);
    fake.world().set(1, 'L');
    let fake = fake.on(When::Provisioned("manager-3"), |world| world.set(2, 'M'));
    assert_eq!(fake.grow(JOIN).map(|report| (report.added, report.error)), Ok((vec!["n2".into()], None)));
    assert_eq!(fake.writes(), ["promote learner n1"]);
}

#[test]
fn a_rerun_learns_which_host_a_nameless_learner_is_before_it_joins_the_other() {
    for (joining, other) in [("cp2", "host=cp3"), ("cp3", "host=cp2")] {
        let fake = kubernetes("ML").on(When::Provisioned("manager-3"), |world| world.set(2, 'M'));
        fake.world().record.nodes[1].status = crate::NodeStatus::Unknown;
        let fake = fake.on(When::Second(5), move |world| {
            world.set(1, 'M');
            world.record.nodes[1].hostname = joining.into();
        });
        let state = fake.cluster.state.path().display();
        let options = HaOptions {
            to: vec!["host=cp2,host=cp3".into()],
            provision_with: Some(format!(r#"printf %s "$DAYTWO_PLACEMENT" >> '{state}'."$DAYTWO_NODE""#)),
            yes: true,
            ..HaOptions::default()
        };
        assert_eq!(fake.cluster.enable_ha(&options).unwrap().error, None);
        assert_eq!(std::fs::read_to_string(format!("{state}.manager-3")).unwrap(), other);
        assert!(!fake.said.lines().concat().contains("not used"));
    }
}

#[test]
fn ctrl_c_in_a_hook_waits_until_its_machine_counts_for_the_next_run() {
    let fake = swarm("M").on(When::Provisioned("manager-2"), |world| world.press_ctrl_c(true));
    let fake = fake.on(When::Second(9), |world| world.set(1, 'w'));
    let report = fake.grow(JOIN).unwrap();
    let expected = "interrupted before provisioning machine manager-3; still to do: add 1 manager";
    assert_eq!((report.added, report.error.unwrap().message()), (vec!["n1".into()], expected));
    assert_eq!(fake.writes(), ["promote n1"]);
}

#[test]
fn a_new_worker_outside_the_ha_space_is_not_promoted() {
    let fake = swarm("MM").on(When::Provisioned("manager-3"), |world| world.set(2, 'w'));
    let mut edit = fake.cluster.state.edit().unwrap();
    edit.state.settings.spaces.insert("raft".into(), vec!["10.0.0.0/24".parse().unwrap()]);
    edit.state.settings.ha_space = Some("raft".into());
    edit.commit().unwrap();
    assert!(failure(fake.grow(JOIN)).message().starts_with("n2 stays a worker: it has no address in space raft"));
    assert!(fake.writes().is_empty());
}

#[test]
fn a_block_set_during_a_hook_stops_the_next_change() {
    for (fake, name, place, letter) in
        [(swarm("MM"), "manager-3", 2, 'w'), (swarm("M"), "manager-2", 1, 'M'), (kubernetes("MM"), "manager-3", 2, 'L')]
    {
        let fake = fake.on(When::Provisioned(name), move |world| {
            world.set(place, letter);
            world.block(BlockKind::All);
        });
        assert!(failure(fake.grow(JOIN)).message().starts_with("changes are blocked: halt"), "{letter}");
        assert!(fake.writes().is_empty() && fake.fleet().nodes.len() == place + 1);
    }
}

#[test]
fn no_hook_runs_once_the_majority_is_lost() {
    let (report, writes) = swarm("MM").grow_after_prompt(Some("exit 3"), |world| world.set(1, 'D'));
    assert_eq!((report.unwrap_err().kind(), writes.len()), (ErrorKind::Refused, 0));
}
