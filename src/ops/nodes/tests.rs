//! Node changes under faults that a real cluster cannot be made to show on cue.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use proptest::prelude::*;

use super::NodeSession;
use crate::nodes::record::NodeRecord;
use crate::nodes::{
    Availability, Fleet, Node, NodeCertificate, NodeSource, NodeStatus, Placement, Raft, Role, Spec, System, Task,
    TaskState, Workload,
};
use crate::state::block::BlockKind;
use crate::support::clock::FakeClock;
use crate::support::duration::DAY;
use crate::support::timestamp::Timestamp;
use crate::{Cluster, Error, ErrorKind, NodeChangeOptions, NodeChangeReport, NodeRemoval, NodeUpdate, Result};

/// Runs before each read, with the read's number, and may fail it.
type Meddler = Rc<dyn Fn(usize, &mut NodeRecord) -> Result<()>>;

/// A record that is reached like a cluster whose reachability lags.
#[derive(Clone)]
struct Remote {
    record: Rc<RefCell<NodeRecord>>,
    reads: usize,
    meddle: Meddler,
    write_error: Option<Error>,
}

impl NodeSource for Remote {
    fn observe(&mut self) -> Result<Fleet> {
        self.reads += 1;
        let seen = self.record.borrow().fleet();
        (self.meddle)(self.reads, &mut self.record.borrow_mut()).map(|()| seen)
    }

    fn tasks_on(&mut self, node: &Node) -> Result<Vec<Task>> {
        self.record.borrow_mut().tasks_on(node)
    }

    fn workload(&mut self, fleet: &Fleet) -> Result<Workload> {
        self.record.borrow_mut().workload(fleet)
    }

    fn update(&mut self, node: &Node, spec: &Spec) -> Result<Vec<String>> {
        self.write_error.clone().map_or_else(|| self.record.borrow_mut().update(node, spec), Err)
    }

    fn remove(&mut self, node: &Node, now: Timestamp) -> Result<Vec<String>> {
        self.record.borrow_mut().remove(node, now)
    }

    fn reachability_lags(&self) -> bool {
        true
    }
}

impl Remote {
    /// Nodes `0`, `1` and so on, of which the first are managers.
    fn of(managers: usize, workers: usize) -> Self {
        let mut record = NodeRecord { system: System::Swarm, ..NodeRecord::default() };
        for n in 0..managers + workers {
            let role = if n < managers { Role::Manager } else { Role::Worker };
            record.add(Node { hostname: format!("n{n}"), role, desired_role: role, ..Node::default() }).unwrap();
        }
        Self { record: Rc::new(RefCell::new(record)), reads: 0, meddle: Rc::new(|_, _| Ok(())), write_error: None }
    }

    fn meddled(self, meddle: impl Fn(usize, &mut NodeRecord) -> Result<()> + 'static) -> Self {
        Self { meddle: Rc::new(meddle), ..self }
    }

    fn fleet(&self) -> Fleet {
        self.record.borrow().fleet()
    }

    /// Gives the command's result, and how long it took.
    fn run(
        &self,
        command: impl FnOnce(NodeSession<'_>) -> Result<NodeChangeReport>,
    ) -> (Result<NodeChangeReport>, u64) {
        let cluster = Cluster { clock: Box::new(FakeClock::default()), ..Cluster::at("/nonexistent/state.json") };
        let result = command(NodeSession::faked(&cluster, self.clone()));
        (result, cluster.clock.elapsed().as_secs())
    }

    fn update(&self, names: &[&str], update: &NodeUpdate) -> (Result<NodeChangeReport>, u64) {
        self.run(|session| session.update("test", names, update, options()))
    }

    fn demote(&self, name: &str) -> (Result<NodeChangeReport>, u64) {
        self.update(&[name], &NodeUpdate::to_role(Role::Worker))
    }
}

fn options() -> NodeChangeOptions {
    NodeChangeOptions { yes: true, timeout: Duration::from_secs(60), dry_run: false }
}

fn set_status(record: &mut NodeRecord, place: usize, status: NodeStatus) {
    let node = record.nodes[place].clone();
    record.set_status(&node, status).unwrap();
}

fn kind(result: (Result<NodeChangeReport>, u64)) -> Option<ErrorKind> {
    result.0.map_or_else(Some, |report| report.error).map(|error| error.kind())
}

#[test]
fn a_demotion_waits_until_the_managers_have_been_steady_for_five_seconds() {
    let remote = Remote::of(3, 0);
    let (report, seconds) = remote.demote("n2");
    assert_eq!((report.unwrap().quorum.unwrap().after.members(), seconds), (2, 5));
}

#[test]
fn a_failure_that_shows_late_refuses_the_demotion() {
    let remote = Remote::of(3, 0).meddled(|read, record| {
        if read == 9 {
            set_status(record, 1, NodeStatus::Down);
        }
        Ok(())
    });
    assert_eq!(kind(remote.demote("n2")), Some(ErrorKind::Refused));
    assert_eq!(remote.fleet().quorum().unwrap().members(), 3);
}

#[test]
fn a_failed_read_a_new_leader_or_an_unknown_status_restarts_the_count() {
    let upsets: [fn(usize, &mut NodeRecord) -> Result<()>; 3] = [
        |read, _| if read == 11 { Err(Error::failed("timed out")) } else { Ok(()) },
        |read, record| {
            for (place, node) in record.nodes.iter_mut().enumerate().filter(|_| read == 10) {
                node.manager.as_mut().unwrap().leader = place == 1;
            }
            Ok(())
        },
        |read, record| {
            record.nodes[1].status = if read == 10 { NodeStatus::Unknown } else { NodeStatus::Ready };
            Ok(())
        },
    ];
    for upset in upsets {
        let (report, seconds) = Remote::of(3, 0).meddled(upset).demote("n2");
        assert_eq!((report.unwrap().changes.len(), seconds), (1, 9));
    }
}

#[test]
fn a_group_that_stops_answering_is_refused_well_before_the_timeout() {
    let remote = Remote::of(3, 0).meddled(|read, _| if read > 2 { Err(Error::failed("no leader")) } else { Ok(()) });
    let (result, seconds) = remote.demote("n2");
    assert!(result.unwrap_err().message().contains("no leader") && seconds < 60);
}

#[test]
fn a_lost_race_is_planned_again_unless_a_version_was_given() {
    let racing = || {
        Remote::of(1, 1).meddled(|read, record| match record.nodes[1].clone() {
            node if read == 2 => record.change(&node, |node| drop(node.labels.insert("theirs".into(), "1".into()))),
            _ => Ok(()),
        })
    };
    let update = NodeUpdate { add_labels: vec![("ours".into(), "1".into())], ..NodeUpdate::default() };
    let remote = racing();
    assert_eq!(kind(remote.update(&["n1"], &update)), None);
    assert_eq!(remote.fleet().nodes[1].labels.len(), 2);
    let pinned = NodeUpdate { if_version: Some("1".into()), ..update };
    assert_eq!(kind(racing().update(&["n1"], &pinned)), Some(ErrorKind::Conflict));
}

#[test]
fn a_write_of_unknown_outcome_is_incomplete_and_not_reported_as_done() {
    let remote = Remote { write_error: Some(Error::incomplete("timed out")), ..Remote::of(1, 1) };
    let report = remote.update(&["n1"], &NodeUpdate::to_role(Role::Manager)).0.unwrap();
    assert_eq!((report.changes.len(), report.error.unwrap().kind()), (0, ErrorKind::Incomplete));
}

#[test]
fn managers_stay_as_they_are_while_the_member_list_cannot_be_read() {
    let remote = Remote::of(3, 1);
    remote.record.borrow_mut().raft = Raft::Unreadable("etcd is away".into());
    remote.record.borrow_mut().nodes.iter_mut().for_each(|node| node.manager = None);
    let remove =
        |name| remote.run(|s| s.remove(&[name], NodeRemoval { force: true, ignore_storage: false }, options()));
    assert_eq!([kind(remote.demote("n2")), kind(remove("n2"))], [Some(ErrorKind::Refused); 2]);
    assert_eq!(kind(remove("n3")), None);
}

#[test]
fn retiring_on_a_connected_cluster_needs_consent() {
    let remote = Remote::of(1, 1);
    let unasked = NodeChangeOptions { yes: false, ..options() };
    assert_eq!(
        kind(remote.run(|session| session.retire("n1", NodeRemoval::default(), unasked))),
        Some(ErrorKind::Usage)
    );
    assert_eq!(remote.fleet(), Remote::of(1, 1).fleet());
}

#[test]
fn a_dead_node_that_comes_back_while_it_is_retired_is_not_removed_undrained() {
    let remote = Remote::of(3, 0).meddled(|read, record| {
        if read == 5 {
            set_status(record, 2, NodeStatus::Ready);
        }
        Ok(())
    });
    set_status(&mut remote.record.borrow_mut(), 2, NodeStatus::Down);
    let retired = remote.run(|session| session.retire("n2", NodeRemoval::default(), options()));
    assert_eq!((kind(retired), remote.fleet().nodes.len()), (Some(ErrorKind::Incomplete), 3));
}

/// A node with one task of `web`, which vanishes once the node is drained, as an evicted pod does.
fn evicting(replacement: Option<TaskState>) -> Remote {
    let task = |node: &str, state| Task {
        id: "web".into(),
        node: Some(node.into()),
        service: "web".into(),
        state,
        stopping: false,
        error: None,
    };
    let remote = Remote::of(1, 1).meddled(move |_, record| {
        if record.nodes.get(1).is_some_and(|node| node.availability == Availability::Drain) {
            record.tasks = replacement.map(|state| task("0", state)).into_iter().collect();
        }
        Ok(())
    });
    remote.record.borrow_mut().tasks.push(task("1", TaskState::Running));
    remote
}

#[test]
fn a_retirement_that_is_run_again_still_waits_for_what_the_first_run_evicted() {
    let (remote, folder) = (evicting(Some(TaskState::Pending)), tempfile::tempdir().unwrap());
    let cluster = Cluster { clock: Box::new(FakeClock::default()), ..Cluster::at(folder.path().join("s.json")) };
    cluster.init(false).unwrap();
    for _ in 0..2 {
        let report = NodeSession::faked(&cluster, remote.clone()).retire("n1", NodeRemoval::default(), options());
        assert!(report.unwrap().error.unwrap().message().contains("web runs 0 of 1"));
    }
}

#[test]
fn a_service_that_was_scaled_down_does_not_hold_a_drain_to_its_timeout() {
    let (report, seconds) = evicting(None).run(|session| session.retire("n1", NodeRemoval::default(), options()));
    let report = report.unwrap();
    assert!(report.error.is_none() && report.warnings[0].contains("scaled down") && seconds == 30);
}

#[test]
fn a_task_that_nothing_would_recreate_refuses_the_drain() {
    let remote = evicting(None);
    remote.record.borrow_mut().placements.insert("web".into(), Placement::Unmanaged);
    let drain = NodeUpdate { availability: Some(Availability::Drain), ..NodeUpdate::default() };
    assert_eq!(kind(remote.update(&["n1"], &drain)), Some(ErrorKind::Refused));
}

#[test]
fn a_block_that_is_set_during_the_drain_stops_the_removal() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.json");
    let cluster = Cluster { clock: Box::new(FakeClock::default()), ..Cluster::at(&path) };
    cluster.init(false).unwrap();
    let remote =
        Remote::of(1, 1).meddled(move |_, _| Cluster::at(&path).block(BlockKind::Remove, Some(""), false).map(drop));
    let report = NodeSession::faked(&cluster, remote.clone()).retire("n1", NodeRemoval::default(), options());
    assert!(report.unwrap().error.unwrap().message().contains("blocked") && remote.fleet().nodes.len() == 2);
}

#[test]
fn a_removal_drops_blacklist_entries_more_than_a_week_past_their_end() {
    let (mut record, now) = (NodeRecord::default(), Timestamp::from_unix(1_000_000_000));
    let week_ago = now.before(DAY * 7);
    for (id, end) in [("old", Some(week_ago.before(Duration::from_secs(1)))), ("week", Some(week_ago)), ("ever", None)]
    {
        let certificate = end.map(|expiry| NodeCertificate { fingerprint: id.into(), expiry });
        record.remove_node(&Node { id: id.into(), certificate, ..Node::default() }, now);
    }
    assert_eq!(record.blacklist.iter().map(|entry| entry.id.as_str()).collect::<Vec<_>>(), ["week", "ever"]);
}

proptest! {
    #![proptest_config(crate::support::seeded(300))]

    #[test]
    fn no_accepted_command_takes_away_the_last_manager_or_the_majority(
        managers in 1..6usize,
        steps in prop::collection::vec((0..8u8, 0..7usize, 0..7usize), 1..40),
    ) {
        let remote = Remote::of(managers, 7 - managers);
        for (action, first, second) in steps {
            let before = remote.fleet();
            let place = first % before.nodes.len();
            let names = [&*before.nodes[place].id, &*before.nodes[second % before.nodes.len()].id];
            let force = NodeRemoval { force: true, ignore_storage: true };
            let (result, _) = match action {
                0 | 1 => {
                    let status = if action == 0 { NodeStatus::Down } else { NodeStatus::Ready };
                    set_status(&mut remote.record.borrow_mut(), place, status);
                    continue;
                }
                2 => remote.update(&names, &NodeUpdate::to_role(Role::Manager)),
                3 => remote.update(&names[..1], &NodeUpdate::to_role(Role::Manager)),
                4 => remote.update(&names, &NodeUpdate::to_role(Role::Worker)),
                5 => remote.demote(names[0]),
                6 => remote.run(|session| session.remove(&names, force, options())),
                _ => remote.run(|session| session.retire(names[0], force, options())),
            };
            let after = remote.fleet();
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
