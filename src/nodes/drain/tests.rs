use super::*;

fn fleet() -> Fleet {
    let node = |id: &str| Node { id: id.into(), hostname: id.into(), ..Node::default() };
    Fleet { nodes: vec![node("a"), node("b")], ..Fleet::default() }
}

/// Tasks of `web`, each as its node, its state and whether it is stopping.
fn web(tasks: &[(&str, TaskState, bool)]) -> Workload {
    let task = |&(node, state, stopping): &(&str, _, _)| Task {
        id: format!("web-{node}"),
        node: Some(node.into()),
        service: "web".into(),
        state,
        stopping,
        error: None,
        caveats: Caveats::default(),
    };
    Workload { tasks: tasks.iter().map(task).collect(), ..Workload::default() }
}

#[test]
fn a_drain_is_over_when_the_replacement_runs_and_the_old_task_has_stopped() {
    use TaskState::{Ready, Running, Shutdown};
    let (fleet, node) = (fleet(), &fleet().nodes[0]);
    let drain = Drain::forecast(&fleet, &web(&[("a", Running, false), ("b", Running, false)]), node);
    let left = |tasks: &[_]| drain.progress(&web(tasks), node, |_| Demand::of(2)).awaited;
    assert_eq!(
        left(&[("a", Shutdown, true), ("b", Running, false), ("b", Ready, false)]),
        ["web runs 1 of 2 replicas on other nodes"]
    );
    assert_eq!(left(&[("a", Running, true), ("b", Running, false), ("b", Running, false)]), ["web still runs on a"]);
    assert!(left(&[("a", Shutdown, true), ("b", Running, false), ("b", Running, false)]).is_empty());
}

#[test]
fn a_drain_that_is_run_again_still_waits_for_the_first_runs_replacements() {
    let mut fleet = fleet();
    fleet.nodes[0].availability = Availability::Drain;
    let workload = web(&[("a", TaskState::Shutdown, true), ("b", TaskState::Starting, false)]);
    let drain = Drain::forecast(&fleet, &workload, &fleet.nodes[0]);
    let progress = drain.progress(&workload, &fleet.nodes[0], |_| Demand::of(1));
    assert_eq!(progress.awaited, ["web runs 0 of 1 replicas on other nodes"]);
}

#[test]
fn a_drain_waits_for_no_more_than_ran_before_and_no_more_than_is_wanted() {
    let (fleet, node) = (fleet(), &fleet().nodes[0]);
    let [here, there] = ["a", "b"].map(|node| (node, TaskState::Running, false));
    let drain = Drain::forecast(&fleet, &web(&[here, there, there]), node);
    let awaited = |running, wanted| drain.progress(&web(&vec![there; running]), node, |_| Demand::of(wanted)).awaited;
    // A rollout's extra pod, a scale-down that leaves one still to come, and a scale-up.
    assert!(awaited(2, 2).is_empty());
    assert_eq!(awaited(1, 2), ["web runs 1 of 2 replicas on other nodes"]);
    assert_eq!(awaited(2, 9), ["web runs 2 of 3 replicas on other nodes"]);
}

#[test]
fn a_service_that_starts_no_more_is_given_up_only_when_it_has_too_few_on_their_way() {
    let (fleet, node) = (fleet(), &fleet().nodes[0]);
    let drain = Drain::forecast(&fleet, &web(&[("a", TaskState::Running, false)]), node);
    let standing = |task| {
        let progress = drain.progress(&web(&[task]), node, |_| Demand::NoMore { wanted: 2, reason: "why".into() });
        (progress.awaited.len(), progress.abandoned.len())
    };
    assert_eq!(standing(("a", TaskState::Running, false)), (1, 0));
    assert_eq!(standing(("b", TaskState::Ready, false)), (1, 0));
    assert_eq!(standing(("a", TaskState::Shutdown, true)), (0, 1));
}

#[test]
fn a_replacement_that_came_back_counts_once_it_runs() {
    let (fleet, node) = (fleet(), &fleet().nodes[0]);
    let drain = Drain::forecast(&fleet, &web(&[("a", TaskState::Running, false)]), node);
    let standing = |state| {
        let mut workload = web(&[("a", state, false)]);
        workload.tasks[0].caveats.tolerates_cordon = true;
        let progress = drain.progress(&workload, node, |_| Demand::of(1));
        (progress.awaited.len(), progress.moved.len(), progress.returned.len())
    };
    assert_eq!([TaskState::Starting, TaskState::Running].map(standing), [(1, 0, 1), (0, 0, 1)]);
}

#[test]
fn placement_decides_what_moves() {
    let fleet = fleet();
    let forecast = |placement| {
        let mut workload = web(&[("a", TaskState::Running, false)]);
        workload.placements.insert("web".into(), placement);
        let drain = Drain::forecast(&fleet, &workload, &fleet.nodes[0]);
        (drain.moving.len(), drain.stranded.len(), drain.unmanaged.len())
    };
    assert_eq!(forecast(Placement::among(&fleet.nodes, |_| true)), (1, 0, 0));
    assert_eq!(forecast(Placement::among(&fleet.nodes, |node| node.id == "a")), (0, 1, 0));
    assert_eq!(forecast(Placement::Unmanaged), (0, 0, 1));
    assert_eq!(forecast(Placement::PerNode), (0, 0, 0));
}

#[test]
fn the_tasks_that_a_dead_node_has_lost_are_waited_for_and_a_live_one_s_finished_tasks_are_not() {
    let workload = web(&[("a", TaskState::Shutdown, true), ("b", TaskState::Starting, false)]);
    let goals = |status| {
        let node = Node { status, ..fleet().nodes.remove(0) };
        Drain::forecast(&fleet(), &workload, &node).moving.into_values().collect::<Vec<_>>()
    };
    assert_eq!([NodeStatus::Down, NodeStatus::Ready].map(goals), [vec![1], vec![]]);
}

#[test]
fn a_task_that_is_stopping_already_is_waited_for_and_needs_no_other_node() {
    let fleet = Fleet { nodes: vec![fleet().nodes.remove(0)], ..fleet() };
    let workload = web(&[("a", TaskState::Running, true)]);
    let drain = Drain::forecast(&fleet, &workload, &fleet.nodes[0]);
    assert_eq!(drain.progress(&workload, &fleet.nodes[0], |_| Demand::of(0)).awaited, ["web still runs on a"]);
}

#[test]
fn only_the_tasks_that_a_drain_sends_away_are_warned_of() {
    let fleet = fleet();
    let warnings = |task| {
        let mut workload = web(&[task, ("a", TaskState::Running, false)]);
        workload.tasks[0].caveats.empty_dir = true;
        Drain::forecast(&fleet, &workload, &fleet.nodes[0]).check(&fleet.nodes[0]).unwrap()
    };
    assert_eq!(
        warnings(("a", TaskState::Running, false)),
        ["the data in the emptyDir volumes of these pods will be lost: web-a"]
    );
    for task in [("b", TaskState::Running, false), ("a", TaskState::Running, true), ("a", TaskState::Complete, false)] {
        assert!(warnings(task).is_empty(), "{task:?}");
    }
}

#[test]
fn a_service_that_met_its_goal_is_not_stranded_by_a_task_that_starts_later() {
    let mut fleet = fleet();
    fleet.nodes.iter_mut().for_each(|node| node.availability = Availability::Drain);
    let workload = web(&[("b", TaskState::Running, false), ("b", TaskState::Pending, false)]);
    let stranded = |goal| {
        let mut drain = Drain::default();
        drain.resume(&[("a".into(), [("web".into(), goal)].into())].into(), &fleet, &workload, &fleet.nodes[0]);
        drain.stranded.len()
    };
    assert_eq!([1, 2].map(stranded), [0, 1]);
}

#[test]
fn a_service_has_moved_once_nothing_of_it_is_left_and_its_controller_is_not_asked() {
    let (fleet, node) = (fleet(), &fleet().nodes[0]);
    let [here, there] = ["a", "b"].map(|node| (node, TaskState::Running, false));
    let drain = Drain::forecast(&fleet, &web(&[here]), node);
    let progress = |tasks: &[_]| drain.progress(&web(tasks), node, |_| panic!("the goal is met"));
    let waiting = progress(&[here, there]);
    assert!(waiting.awaited == ["web still runs on a"] && waiting.returned.is_empty(), "{waiting:?}");
    let done = progress(&[there]);
    assert!(done.moved == ["web"] && done.reduced.is_empty() && done.returned.is_empty(), "{done:?}");
}

#[test]
fn a_replacement_s_own_error_is_the_cause_and_the_controller_s_only_while_there_is_none() {
    use TaskState::{Failed, Pending, Running};
    let (fleet, node) = (fleet(), &fleet().nodes[0]);
    let drain = Drain::forecast(&fleet, &web(&[("a", Running, false), ("b", Running, false)]), node);
    let tasks = [("b", Running, false), ("b", Failed, false), ("b", Pending, true), ("b", Pending, false)];
    let awaited = |tasks: &[_], demand: &Demand| {
        let mut workload = web(tasks);
        workload
            .tasks
            .iter_mut()
            .zip(1..)
            .for_each(|(task, number)| task.error = Some(format!("error {number}").into()));
        let other = Task { service: "db".into(), state: Pending, ..workload.tasks[0].clone() };
        workload.tasks.insert(0, other);
        drain.progress(&workload, node, |_| demand.clone()).awaited.concat()
    };
    let quota = Demand::Replicas { wanted: 2, obstacle: Some("exceeded quota".into()) };
    for (demand, cause) in [(quota, "(exceeded quota)"), (Demand::Unknown("forbidden".into()), "read: forbidden)")] {
        assert_eq!(awaited(&tasks, &demand), "web runs 1 of 2 replicas on other nodes (error 4)");
        assert!(awaited(&tasks[..3], &demand).ends_with(cause));
    }
}
