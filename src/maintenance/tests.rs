//! The guards and the order, on small made-up clusters.

use std::iter;
use std::rc::Rc;

use proptest::prelude::*;

use super::reboot::{HostFacts, Requirement, Run, Selection, Skip};
use super::*;
use crate::Error;
use crate::nodes::upkeep::{Maintenance, Reboot};
use crate::nodes::{Fleet, Manager, Node, NodeStatus, Placement, Reachability, Role, System, Task, TaskState};
use crate::storage::daemons::{DaemonType, Daemons, FileSystem, Rank};
use crate::storage::placement::{CLEAN, Placement as Pgs};
use crate::storage::samples::{cluster, daemons, file_system, pg};
use crate::support::duration::DAY;
use crate::support::timestamp::Timestamp;

/// The nodes `w0` and up: `L`eader, `M`anager, `D`ead manager, `R`esting manager, `w`orker, `x` down, `r`esting.
fn survey(letters: &str) -> Survey {
    let node = |(number, letter): (usize, char)| {
        let reachability = if letter == 'D' { Reachability::Unreachable } else { Reachability::Reachable };
        let role = if letter.is_uppercase() { Role::Manager } else { Role::Worker };
        Node {
            id: format!("w{number}"),
            hostname: format!("w{number}"),
            role,
            desired_role: role,
            status: if "Dx".contains(letter) { NodeStatus::Down } else { NodeStatus::Ready },
            manager: letter.is_uppercase().then(|| Manager {
                leader: letter == 'L',
                reachability,
                ..Manager::default()
            }),
            maintenance: "Rr".contains(letter).then(|| Maintenance::decode("")),
            ..Node::default()
        }
    };
    let fleet = Fleet {
        nodes: letters.chars().enumerate().map(node).collect(),
        system: System::Kubernetes,
        ..Fleet::default()
    };
    Survey { fleet, ..Survey::default() }
}

/// An OSD on each node, and the PGs of a pool that needs two of its three copies.
fn with_storage(mut survey: Survey, down: &[u32], pgs: &[[u32; 3]], daemons: Daemons) -> Survey {
    let (mut map, in_maintenance) =
        (cluster(survey.fleet.nodes.len() as u32, down), Vec::from_iter(survey.fleet.hosts_in_maintenance()));
    map.mark_in_maintenance(&in_maintenance);
    let placement = Rc::new(Pgs::new(pgs.iter().map(|acting| pg(acting, CLEAN)).collect()));
    survey.storage = Some(Ok(StorageSurvey { map, placement, daemons, in_maintenance, ..StorageSurvey::default() }));
    survey
}

fn run_on(survey: &mut Survey, node: &str, service: &str, placement: Option<Placement>) {
    let (id, state) = (format!("{service}.{node}"), TaskState::Running);
    let (node, service) = (Some(node.into()), String::from(service));
    survey.workload.placements.extend(placement.map(|it| (service.clone(), it)));
    survey.workload.tasks.push(Task {
        id,
        node,
        service,
        state,
        stopping: false,
        error: None,
        caveats: Default::default(),
    });
}

fn only(ids: &[&str]) -> Option<Placement> {
    Some(Placement::Only(ids.iter().map(|id| id.to_string()).collect()))
}

/// Of the first node.
fn judge(survey: &Survey) -> Verdict {
    Guard::new(survey, false).judge(&[&survey.fleet.nodes[0]])
}

/// Whether it is refused, and whether something pauses.
fn outcome(survey: &Survey) -> (bool, bool) {
    let verdict = judge(survey);
    (!verdict.refusals.is_empty(), !verdict.pauses.is_empty())
}

fn order(survey: &Survey, max_parallel: usize) -> String {
    let (guard, mut queue) = (Guard::new(survey, false), Queue::new(survey.fleet.nodes.iter().collect()));
    let names = |round: Round<'_>| round.nodes.iter().map(|node| node.name()).collect::<Vec<_>>().join("+");
    iter::from_fn(|| queue.take_round(&guard, max_parallel)).map(names).collect::<Vec<_>>().join(" ")
}

proptest! {
    #![proptest_config(crate::support::seeded(256))]

    #[test]
    fn of_three_or_more_a_member_goes_exactly_when_the_others_that_serve_are_a_majority(others in "[MDR]{2,6}") {
        let serving = others.matches('M').count();
        prop_assert_eq!(outcome(&survey(&format!("M{others}w"))), (serving * 2 <= others.len() + 1, false));
    }
}

#[test]
fn one_or_two_members_pause_unless_the_other_is_away_already() {
    assert_eq!(
        ["L", "ML", "MR", "wLDD"].map(|letters| outcome(&survey(letters))),
        [(false, true), (false, true), (true, false), (false, false)]
    );
}

#[test]
fn a_demotion_under_way_counts() {
    let mut survey = survey("MLM");
    survey.fleet.nodes[2].desired_role = Role::Worker;
    assert!(judge(&survey).reasons().contains("w2 is being demoted"));
}

#[test]
fn a_refusal_has_every_system_s_reason() {
    let mut survey = with_storage(survey("MLR"), &[], &[[0, 1, 2]], daemons(DaemonType::Mon, "ass"));
    run_on(&mut survey, "w0", "web", only(&["w0", "w2"]));
    let reasons = judge(&survey).reasons();
    for reason in
        ["etcd would lose its majority", "the host of mon.2 is in maintenance", "below min_size", "nowhere to run: web"]
    {
        assert!(reasons.contains(reason), "{reasons}");
    }
    assert_eq!(Guard::new(&survey, true).judge(&[&survey.fleet.nodes[0]]).refusals.len(), 2);
}

#[test]
fn a_pool_on_two_osds_pauses_for_one_host_also_at_the_second_look_and_ceph_is_not_asked() {
    let judged = |letters| {
        let mut survey = with_storage(survey(letters), &[], &[], Daemons::default());
        let seen = survey.storage.as_mut().unwrap().as_mut().unwrap();
        (seen.map.pools[0].size, seen.placement) = (2, Rc::new(Pgs::new(vec![pg(&[0, 1], CLEAN)])));
        (outcome(&survey), Guard::new(&survey, false).osds_to_ask_about(&[&survey.fleet.nodes[0]]))
    };
    assert_eq!(["ww", "rw"].map(judged), [((false, true), vec![]), ((false, true), vec![])]);
    assert_eq!(judged("wr"), ((true, false), vec![0]));
}

#[test]
fn missing_evidence_is_a_refusal() {
    let silent = || Error::failed("no answer");
    assert_eq!(outcome(&Survey { storage: Some(Err(silent())), ..survey("wL") }), (true, false));
    assert_eq!(outcome(&Survey { control_plane: Some(Err(silent())), ..survey("MLM") }), (true, false));
    let without_pgs = StorageSurvey { obstacle: Some(silent()), ..StorageSurvey::default() };
    assert_eq!(outcome(&Survey { storage: Some(Ok(without_pgs)), ..survey("wL") }), (true, false));
    let mut unreadable = survey("MLM");
    unreadable.fleet.raft = crate::nodes::Raft::Unreadable("no files".into());
    assert_eq!(outcome(&unreadable), (true, false));
}

#[test]
fn a_pinned_service_pauses_and_one_whose_other_node_is_away_is_refused() {
    for (letters, placement, expected) in [
        ("wwL", only(&["w0"]), (false, true)),
        ("wwL", only(&["w0", "w1"]), (false, false)),
        ("wxL", only(&["w0", "w1"]), (true, false)),
        ("wrL", Some(Placement::Except(["w2".into()].into())), (true, false)),
        ("wL", Some(Placement::Except(["w1".into()].into())), (false, true)),
        ("w", None, (false, true)),
        ("wL", Some(Placement::PerNode), (false, false)),
        ("wL", Some(Placement::Unmanaged), (true, false)),
    ] {
        let mut survey = survey(letters);
        run_on(&mut survey, "w0", "web", placement.clone());
        assert_eq!(outcome(&survey), expected, "{letters} {placement:?}");
    }
}

#[test]
fn a_file_system_keeps_an_mds_unless_it_never_had_a_standby() {
    for (nodes, mds, standbys_wanted, expected) in [
        ("www", "as", 1, (false, false)),
        ("www", "a", 0, (false, true)),
        ("www", "a", 1, (true, false)),
        ("wrw", "as", 1, (true, false)),
        ("wrw", "sa", 1, (true, false)),
    ] {
        let daemons = Daemons {
            file_systems: vec![FileSystem { standbys_wanted, ..file_system() }],
            ..daemons(DaemonType::Mds, mds)
        };
        assert_eq!(outcome(&with_storage(survey(nodes), &[], &[[2, 3, 4]], daemons)), expected, "{nodes} {mds}");
    }
}

#[test]
fn an_mds_in_standby_replay_covers_only_the_rank_that_it_follows() {
    for (followed, pauses) in [(0, false), (1, true)] {
        let file_systems = vec![FileSystem { ranks: 2, active_ranks: 2, ..file_system() }];
        let mut daemons = Daemons { file_systems, ..daemons(DaemonType::Mds, "aas") };
        for (mds, number) in daemons.all.iter_mut().zip([0, 1, followed]) {
            mds.rank = Some(Rank { file_system: "fs".into(), number });
        }
        assert_eq!(outcome(&with_storage(survey("www"), &[], &[[2, 3, 4]], daemons)), (false, pauses));
    }
}

#[test]
fn a_service_on_local_volumes_pauses_on_one_host_at_a_time() {
    let mut survey = survey("wrL");
    run_on(&mut survey, "w0", "db", None);
    survey.tied_by_volume = ["db.w0".into()].into();
    assert_eq!(outcome(&survey), (false, true));
    survey.fleet.nodes[1].maintenance.as_mut().unwrap().paused.insert("db".into(), 1);
    assert_eq!(judge(&survey).reasons(), "db would pause on w1 as well");

    survey.fleet.nodes[1].maintenance = None;
    run_on(&mut survey, "w1", "db", None);
    survey.workload.tasks[1].node = None;
    assert_eq!(judge(&survey).reasons(), "db would pause, and has a replica that no node takes");
}

#[test]
fn workers_go_first_and_the_leader_last() {
    assert_eq!(order(&survey("LMwMw"), 1), "w2 w4 w1 w3 w0");
    assert_eq!(order(&survey("LMwMwwr"), 2), "w6 w2+w4 w5 w1 w3 w0");
}

#[test]
fn only_workers_that_are_safe_to_lose_together_share_a_round() {
    let pgs = [[0, 1, 2], [3, 4, 5]];
    assert_eq!(order(&with_storage(survey("wwwwww"), &[], &pgs, Daemons::default()), 6), "w0+w3 w1+w4 w2+w5");

    let mut survey = survey("wwwwL");
    run_on(&mut survey, "w0", "web", only(&["w0", "w1"]));
    ["w0", "w2"].iter().for_each(|node| run_on(&mut survey, node, "db", None));
    survey.tied_by_volume = ["db.w0".into(), "db.w2".into()].into();
    assert_eq!(order(&survey, 6), "w0+w3 w1+w2 w4");
}

fn selection(names: &[&str]) -> Selection {
    Selection { names: names.iter().map(|name| name.to_string()).collect(), filters: Vec::new(), if_required: false }
}

fn facts(hostname: &str, boot_id: &str, requirement: Option<Requirement>) -> HostFacts {
    HostFacts { hostname: hostname.into(), boot_id: boot_id.into(), requirement }
}

#[test]
fn a_run_is_resumed_by_the_same_command_for_five_days() {
    let (mut fleet, all, start) = (survey("ww").fleet, selection(&[]), Timestamp::from_unix(0));
    let reboot = Reboot { run_started: start, asked: start.after(DAY), boot_id: "old".into(), is_run_over: false };
    let command = Run::of(&all, &fleet, start).command;
    fleet.nodes[0].reboots.insert(command, reboot);
    fleet.nodes.iter_mut().for_each(|node| node.boot_id = Some("new".into()));
    let skips = |fleet: &Fleet, selection: &Selection, days| {
        let run = Run::of(selection, fleet, start.after(DAY * days));
        [0, 1].map(|place| run.skip(selection, &fleet.nodes[place], None, None))
    };
    assert_eq!(skips(&fleet, &all, 6), [Some(Skip::Rebooted), None]);
    assert_eq!([skips(&fleet, &all, 7), skips(&fleet, &selection(&["w0", "w1"]), 1)], [[None, None], [None, None]]);
    fleet.nodes[0].reboots.values_mut().for_each(|reboot| reboot.is_run_over = true);
    assert_eq!(skips(&fleet, &all, 1), [Some(Skip::Rebooted), Some(Skip::Rebooted)]);
}

#[test]
fn a_node_is_left_out_with_its_reason() {
    let (fleet, own) = (survey("wxr").fleet, facts("admin", "own", None));
    let skip = |names: &[&str], place: usize, told| {
        let run = Run::of(&selection(names), &fleet, Timestamp::from_unix(0));
        match run.skip(&selection(names), &fleet.nodes[place], Some(&told), Some(&own)) {
            Some(Skip::Left(error)) => error.to_string(),
            other => format!("{other:?}"),
        }
    };
    assert_eq!(skip(&[], 0, Ok(facts("W0.example", "b", Some(Requirement::Required)))), "None");
    assert_eq!(skip(&[], 0, Ok(facts("w0", "own", Some(Requirement::NotRequired)))), "Some(NotRequired)");
    assert_eq!(skip(&[], 0, Ok(facts("w0", "own", None))), "daytwo runs on it");
    assert_eq!(skip(&[], 0, Ok(facts("db7", "b", Some(Requirement::NotRequired)))), "ssh leads to a host called db7");
    assert_eq!(skip(&[], 0, Err(Error::failed("no route"))), "no route");
    for (place, name, reason) in [(1, "w1", "it is not ready"), (2, "w2", "it is in maintenance")] {
        assert_eq!([&[][..], &[name]].map(|names| skip(names, place, Ok(facts(name, "b", None)))), [reason, "None"]);
    }
    let node = Node { boot_id: Some("a".into()), ..fleet.nodes[0].clone() };
    assert!(facts("w0", "b", None).check_is(&node).is_err() && facts("other", "a", None).check_is(&node).is_ok());
}
