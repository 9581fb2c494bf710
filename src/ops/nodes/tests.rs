//! Node changes under faults that a real cluster cannot be made to show on cue.

use std::time::Duration;

use proptest::prelude::*;

use super::fake::{FakeCluster, When, World};
use crate::nodes::record::NodeRecord;
use crate::nodes::{
    Availability, Caveats, Demand, Fleet, Node, NodeCertificate, NodeStatus, Placement, Raft, Role, System, Task,
    TaskState,
};
use crate::state::block::BlockKind;
use crate::support::duration::DAY;
use crate::support::timestamp::Timestamp;
use crate::{Error, ErrorKind, NodeChangeOptions, NodeChangeReport, NodeRemoval, NodeUpdate, Result};

const OPTIONS: NodeChangeOptions = NodeChangeOptions { yes: true, timeout: Duration::from_secs(60), dry_run: false };
const FORCE: NodeRemoval = NodeRemoval { force: true, ignore_storage: true, reset: false };

fn swarm(letters: &str) -> FakeCluster {
    FakeCluster::of(System::Swarm, letters)
}

fn kubernetes(letters: &str) -> FakeCluster {
    FakeCluster::of(System::Kubernetes, letters)
}

impl FakeCluster {
    fn update(&self, name: &str, update: &NodeUpdate) -> Result<NodeChangeReport> {
        self.cluster.update_node(name, update, OPTIONS)
    }

    fn demote(&self, name: &str) -> Result<NodeChangeReport> {
        self.cluster.set_role(&[name], Role::Worker, OPTIONS)
    }

    fn retire(&self, name: &str) -> Result<NodeChangeReport> {
        self.cluster.retire_node(name, NodeRemoval::default(), OPTIONS)
    }
}

fn failure(result: Result<NodeChangeReport>) -> Option<Error> {
    result.map_or_else(Some, |report| report.error)
}

fn kind(result: Result<NodeChangeReport>) -> Option<ErrorKind> {
    failure(result).map(|error| error.kind())
}

fn label(key: &str) -> NodeUpdate {
    NodeUpdate { add_labels: vec![(key.into(), "1".into())], ..NodeUpdate::default() }
}

#[test]
fn a_demotion_waits_until_the_managers_have_been_stable_for_five_seconds() {
    let fake = swarm("MMM");
    assert_eq!((fake.demote("n2").unwrap().quorum.unwrap().after.members(), fake.seconds()), (2, 5));
    assert!(fake.said.lines().contains(&"Waiting for the managers to stay reachable, in order to demote n2".into()));
}

#[test]
fn a_failure_that_shows_late_refuses_the_demotion() {
    let fake = swarm("MMM").on(When::Second(4), |world| world.set(1, 'D'));
    assert_eq!((kind(fake.demote("n2")), fake.writes().len()), (Some(ErrorKind::Refused), 0));
}

#[test]
fn a_failed_read_a_new_leader_or_an_unknown_status_restarts_the_count() {
    type Upset = fn(&mut World);
    let upsets: [(Upset, u64); 3] = [
        (|world| world.read_error = Some(Error::failed("timed out")), 9),
        (|world| world.record.nodes[1].status = NodeStatus::Unknown, 9),
        (
            |world| {
                for (place, node) in world.record.nodes.iter_mut().enumerate() {
                    node.manager.as_mut().unwrap().leader = place == 1;
                }
            },
            8,
        ),
    ];
    for (upset, seconds) in upsets {
        let calm = |world: &mut World| (world.read_error, world.record.nodes[1].status) = (None, NodeStatus::Ready);
        let fake = swarm("MMM").on(When::Second(3), upset).on(When::Second(4), calm);
        assert_eq!((fake.demote("n2").unwrap().changes.len(), fake.seconds()), (1, seconds));
    }
}

#[test]
fn a_group_that_stops_answering_is_refused_well_before_the_timeout() {
    let fake = swarm("MMM").on(When::Second(1), |world| world.read_error = Some(Error::failed("no leader")));
    assert!(fake.demote("n2").unwrap_err().message().contains("no leader") && fake.seconds() < 60);
}

#[test]
fn a_lost_race_is_planned_again_unless_a_version_was_given() {
    let racing = || {
        swarm("Mw").on(When::Before("label n1"), |world| {
            let node = world.record.nodes[1].clone();
            world.record.change(&node, |node| drop(node.labels.insert("theirs".into(), "1".into()))).unwrap();
        })
    };
    let fake = racing();
    assert_eq!(kind(fake.update("n1", &label("ours"))), None);
    assert_eq!(fake.fleet().nodes[1].labels.len(), 2);
    let pinned = NodeUpdate { if_version: Some("1".into()), ..label("ours") };
    assert_eq!(kind(racing().update("n1", &pinned)), Some(ErrorKind::Conflict));
}

#[test]
fn a_write_of_unknown_outcome_is_incomplete_and_not_reported_as_done() {
    let fake = swarm("Mw");
    fake.world().write_error = Some(Error::incomplete("timed out"));
    let report = fake.update("n1", &NodeUpdate::to_role(Role::Manager)).unwrap();
    assert_eq!((report.changes.len(), report.error.unwrap().kind()), (0, ErrorKind::Incomplete));
}

#[test]
fn managers_stay_as_they_are_while_the_member_list_cannot_be_read() {
    let fake = swarm("PPPw");
    fake.world().record.raft = Raft::Unreadable("etcd is away".into());
    let remove = |name| fake.cluster.remove_nodes(&[name], FORCE, OPTIONS);
    assert_eq!([kind(fake.demote("n2")), kind(remove("n2"))], [Some(ErrorKind::Refused); 2]);
    assert_eq!(kind(remove("n3")), None);
}

#[test]
fn managers_that_could_each_be_removed_are_not_all_removed_together() {
    let fake = kubernetes("PPw");
    let remove = |names: &[&str]| kind(fake.cluster.remove_nodes(names, FORCE, OPTIONS));
    assert_eq!((remove(&["n0", "n2", "n1"]), fake.writes().len()), (Some(ErrorKind::Refused), 0));
    assert_eq!((remove(&["n2", "n1"]), fake.fleet().nodes.len()), (None, 1));
}

#[test]
fn retiring_on_a_connected_cluster_needs_consent() {
    let fake = swarm("Mw");
    let unasked = fake.cluster.retire_node("n1", NodeRemoval::default(), NodeChangeOptions { yes: false, ..OPTIONS });
    assert_eq!((kind(unasked), fake.writes().len()), (Some(ErrorKind::Usage), 0));
}

#[test]
fn a_dead_node_that_comes_back_while_it_is_retired_is_not_removed_undrained() {
    let fake = swarm("MMD").on(When::Second(1), |world| world.set_status(2, NodeStatus::Ready));
    assert_eq!((kind(fake.retire("n2")), fake.writes()), (Some(ErrorKind::Incomplete), vec!["demote n2".into()]));
}

#[test]
fn a_demotion_that_is_refused_after_its_mark_is_incomplete_only_if_more_was_written() {
    let losing_a_member = || kubernetes("MMM").on(When::After("demote n2"), |world| world.set(1, 'D'));
    let fake = losing_a_member();
    assert_eq!(kind(fake.demote("n2")), Some(ErrorKind::Refused));
    assert_eq!(fake.writes(), ["demote n2", "unmark n2"]);

    let report = losing_a_member().update("n2", &NodeUpdate { role: Some(Role::Worker), ..label("zone") }).unwrap();
    assert_eq!(report.changes[0].detail, "labels +zone=1");
    assert_eq!(report.error.unwrap().kind(), ErrorKind::Incomplete);
}

#[test]
fn a_leadership_that_was_moved_is_reported_although_the_demotion_fails() {
    let fake = kubernetes("MMM").on(When::After("lead n1"), |world| world.set(2, 'D'));
    let report = fake.demote("n0").unwrap();
    assert_eq!(fake.writes(), ["demote n0", "lead n1", "unmark n0"]);
    assert_eq!(
        (report.notes, report.error.unwrap().kind()),
        (vec!["Moved etcd's leadership to n1.".into()], ErrorKind::Incomplete)
    );
}

#[test]
fn a_block_or_ctrl_c_after_any_write_stops_the_next_and_the_same_command_finishes() {
    const WRITES: [&str; 6] = ["drain n0", "demote n0", "lead n1", "remove member n0", "unlabel n0", "remove n0"];
    // A mark is taken back while the member is there, and the labels follow once it has gone.
    let wind_up = [None, Some("unmark n0"), Some("unmark n0"), Some("unlabel n0"), None];
    for (done, write) in WRITES[..5].iter().enumerate() {
        let fake = kubernetes("MMM").on(When::After(write), |world| world.press_ctrl_c(true));
        let error = failure(fake.retire("n0")).unwrap();
        assert!(error.message().starts_with("interrupted ") && error.message().ends_with("remove n0"), "{error}");
        assert_eq!(error.kind(), ErrorKind::Incomplete);
        assert_eq!(fake.writes(), WRITES[..=done].iter().copied().chain(wind_up[done]).collect::<Vec<_>>());
        fake.world().press_ctrl_c(false);
        assert_eq!(kind(fake.retire("n0")), None);
        assert_eq!((fake.fleet().nodes.len(), fake.fleet().quorum().unwrap().members()), (2, 2));

        let fake = kubernetes("MMM").on(When::After(write), |world| world.block(BlockKind::Remove));
        assert!(fake.retire("n0").unwrap().error.unwrap().message().contains("blocked"));
        assert!(!fake.writes().contains(&WRITES[done + 1].into()), "{:?}", fake.writes());
        let history = fake.cluster.state.read().unwrap().history.into_entries();
        assert_eq!(history[0].summary.contains("Removed etcd member"), done >= 3);
    }
}

#[test]
fn a_block_that_is_set_at_the_prompt_stops_the_drain() {
    struct Blocker(std::path::PathBuf);
    impl crate::Operator for Blocker {
        fn confirm(&self, _: &[String], _: &str) -> Option<bool> {
            Some(crate::Cluster::at(&self.0).block(BlockKind::Remove, Some(""), false).is_ok())
        }
    }
    let mut fake = swarm("Mw");
    fake.cluster.operator = Box::new(Blocker(fake.cluster.state.path().into()));
    let retired = fake.cluster.retire_node("n1", NodeRemoval::default(), NodeChangeOptions { yes: false, ..OPTIONS });
    assert_eq!((retired.unwrap_err().message(), fake.writes().len()), ("removals are blocked", 0));
}

fn task_of_web(node: &str, state: TaskState) -> Task {
    Task {
        id: "web".into(),
        node: Some(node.into()),
        service: "web".into(),
        state,
        stopping: false,
        error: None,
        caveats: Caveats::default(),
    }
}

/// A node with one task of `web`, which vanishes once the node is drained, as an evicted pod does.
fn evicting(replacement: Option<TaskState>) -> FakeCluster {
    let fake = swarm("Mw").on(When::After("drain n1"), move |world| {
        world.record.tasks = replacement.map(|state| task_of_web("n0", state)).into_iter().collect();
    });
    fake.world().record.tasks.push(task_of_web("n1", TaskState::Running));
    fake
}

#[test]
fn a_retirement_that_is_run_again_still_waits_for_what_the_first_run_evicted() {
    let fake = evicting(Some(TaskState::Pending));
    for _ in 0..2 {
        assert!(fake.retire("n1").unwrap().error.unwrap().message().contains("web runs 0 of 1"));
    }
}

#[test]
fn ctrl_c_during_a_drain_says_what_was_done_and_what_is_left() {
    let fake = evicting(Some(TaskState::Pending)).on(When::Second(5), |world| world.press_ctrl_c(true));
    let report = fake.retire("n1").unwrap();
    let expected = "interrupted while waiting for the drain of n1: web runs 0 of 1 replicas on other nodes; \
                    still to do: finish draining n1, remove n1";
    assert_eq!((report.changes.len(), report.error.unwrap().message(), fake.seconds()), (1, expected, 5));
}

#[test]
fn a_service_that_was_scaled_down_ends_the_wait_at_once() {
    let fake = evicting(None).on(When::Second(3), |world| world.demand = Ok(Demand::of(0)));
    let report = fake.retire("n1").unwrap();
    assert!(report.error.is_none() && report.warnings[0].contains("scaled down") && fake.seconds() == 3);
    assert!(report.notes.is_empty(), "{:?}", report.notes);
}

#[test]
fn a_replacement_that_never_comes_keeps_the_node_however_often_it_is_retired() {
    for (demand, cause, seconds) in [
        (Ok(Demand::of(1)), "web runs 0 of 1", 60),
        (Ok(Demand::Replicas { wanted: 1, obstacle: Some("exceeded quota".into()) }), "(exceeded quota)", 60),
        (Ok(Demand::NoMore { wanted: 1, reason: "used up".into() }), "no more will start (used up)", 0),
        (Err(Error::failed("forbidden")), "cannot be read: forbidden", 60),
    ] {
        let fake = evicting(None);
        fake.world().demand = demand;
        for run in 1..=2 {
            let error = failure(fake.retire("n1")).unwrap();
            assert!(error.kind() == ErrorKind::Incomplete && error.message().contains(cause), "{error}");
            assert_eq!((fake.writes(), fake.seconds()), (vec!["drain n1".into()], run * seconds));
        }
    }
}

#[test]
fn a_controller_that_cannot_be_read_does_not_hold_a_replacement_that_runs() {
    let fake =
        evicting(None).on(When::Second(2), |world| world.record.tasks = vec![task_of_web("n0", TaskState::Running)]);
    fake.world().demand = Err(Error::failed("forbidden"));
    assert_eq!((kind(fake.retire("n1")), fake.seconds()), (None, 2));
}

#[test]
fn a_service_that_an_earlier_drain_stranded_still_keeps_the_node() {
    let fake = evicting(Some(TaskState::Pending));
    fake.world().record.placements.insert("web".into(), Placement::Only(["n1".into()].into()));
    let drain = NodeUpdate { availability: Some(Availability::Drain), wait: true, ..NodeUpdate::default() };
    assert_eq!([kind(fake.update("n1", &drain)), kind(fake.update("n1", &drain))], [Some(ErrorKind::Incomplete); 2]);
    let preview = fake.cluster.retire_node("n1", FORCE, NodeChangeOptions { dry_run: true, ..OPTIONS });
    assert_eq!([kind(preview), kind(fake.retire("n1"))], [Some(ErrorKind::Refused); 2]);

    fake.world().record.tasks.clear();
    fake.world().demand = Ok(Demand::of(0));
    assert_eq!(kind(fake.retire("n1")), None);
}

#[test]
fn a_drain_that_begins_anew_forgets_what_an_earlier_one_waited_for() {
    let fake = evicting(None);
    assert_eq!(kind(fake.retire("n1")), Some(ErrorKind::Incomplete));
    let pause = NodeUpdate { availability: Some(Availability::Pause), ..NodeUpdate::default() };
    assert_eq!([kind(fake.update("n1", &pause)), kind(fake.retire("n1"))], [None; 2]);
}

#[test]
fn a_task_that_nothing_would_recreate_refuses_the_drain() {
    let fake = evicting(None);
    fake.world().record.placements.insert("web".into(), Placement::Unmanaged);
    let drain = NodeUpdate { availability: Some(Availability::Drain), ..NodeUpdate::default() };
    assert_eq!(kind(fake.update("n1", &drain)), Some(ErrorKind::Refused));
}

#[test]
fn a_removal_drops_blacklist_entries_more_than_a_week_past_their_expiry() {
    let (mut record, now) = (NodeRecord::default(), Timestamp::from_unix(1_000_000_000));
    let week_ago = now.before(DAY * 7);
    for (id, end) in [("old", Some(week_ago.before(Duration::from_secs(1)))), ("week", Some(week_ago)), ("ever", None)]
    {
        let certificate = end.map(|expiry| NodeCertificate { fingerprint: id.into(), expiry });
        record.remove_nodes(&[&Node { id: id.into(), certificate, ..Node::default() }], now);
    }
    assert_eq!(record.blacklist.iter().map(|entry| entry.id.as_str()).collect::<Vec<_>>(), ["week", "ever"]);
}

proptest! {
    #![proptest_config(crate::support::seeded(300))]

    #[test]
    fn no_accepted_command_takes_away_the_last_manager_or_the_majority(
        system in prop::sample::select(vec![System::Swarm, System::Kubernetes]),
        managers in 1..6usize,
        steps in prop::collection::vec((0..8u8, 0..7usize, 0..7usize), 1..40),
    ) {
        let fake = FakeCluster::of(system, &format!("{:w<7}", "M".repeat(managers)));
        for (action, first, second) in steps {
            let before = fake.fleet();
            let place = first % before.nodes.len();
            let names = [&*before.nodes[place].id, &*before.nodes[second % before.nodes.len()].id];
            let result = match action {
                0 | 1 => {
                    fake.world().set_status(place, if action == 0 { NodeStatus::Down } else { NodeStatus::Ready });
                    continue;
                }
                2 => fake.cluster.set_role(&names, Role::Manager, OPTIONS),
                3 => fake.cluster.set_role(&names[..1], Role::Manager, OPTIONS),
                4 => fake.cluster.set_role(&names, Role::Worker, OPTIONS),
                5 => fake.demote(names[0]),
                6 => fake.cluster.remove_nodes(&names, FORCE, OPTIONS),
                _ => fake.cluster.retire_node(names[0], FORCE, OPTIONS),
            };
            let after = fake.fleet();
            let count = |fleet: &Fleet| {
                let members = fleet.nodes.iter().filter(|node| node.manager.is_some());
                (members.clone().filter(|node| node.status == NodeStatus::Ready).count(), members.count())
            };
            let ((was_alive, was_members), (alive, members)) = (count(&before), count(&after));
            prop_assert!(members >= 1);
            let safe = if 2 * was_alive > was_members { 2 * alive > members } else { members == was_members };
            prop_assert!(safe);
            prop_assert!(result.is_ok() || after == before, "a refusal changed something");
        }
    }
}
