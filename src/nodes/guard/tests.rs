use super::*;
use crate::nodes::control_plane::ApiServer;
use crate::nodes::update::NodeUpdate;
use crate::nodes::{Manager, Reachability};

/// A Kubernetes cluster whose nodes are all ready, reachable managers.
fn managers(count: usize) -> Fleet {
    let manager = Some(Manager { reachability: Reachability::Reachable, ..Manager::default() });
    let node = Node { role: Role::Manager, desired_role: Role::Manager, manager, ..Node::default() };
    let nodes = (0..count).map(|n| Node { id: n.to_string(), hostname: format!("cp{n}"), ..node.clone() }).collect();
    Fleet { nodes, system: System::Kubernetes, ..Fleet::default() }
}

#[test]
fn a_kubernetes_worker_is_neither_promoted_nor_labelled_into_the_control_plane() {
    let (fleet, worker) = (managers(1), Node::default());
    assert_eq!(promotion(&fleet, &worker), refuse(&fleet, Reason::NoPromotionInPlace));
    let add_labels = vec![("node-role.kubernetes.io/control-plane".into(), String::new())];
    assert!(NodeUpdate { add_labels, ..NodeUpdate::default() }.plan(&fleet, &worker).is_err());
}

#[test]
fn the_api_server_that_answers_or_the_last_one_that_is_ready_keeps_its_member() {
    let mut fleet = Fleet { local: Some("0".into()), ..managers(2) };
    assert_eq!(
        (demotion(&fleet, &fleet.nodes[0]), demotion(&fleet, &fleet.nodes[1])),
        (refuse(&fleet, Reason::ServesUs), Ok(()))
    );
    fleet.nodes[0].status = NodeStatus::Down;
    assert_eq!(demotion(&fleet, &fleet.nodes[1]), refuse(&fleet, Reason::LastManager));
}

#[test]
fn a_member_is_not_removed_even_by_force() {
    let fleet = managers(3);
    assert_eq!(reason(removal(&fleet, &fleet.nodes[0], true)), Some(Reason::StillAManager { word: "cp0".into() }));
}

#[test]
fn a_manager_with_no_member_is_not_removed_while_it_may_serve_the_cluster() {
    let mut fleet = managers(2);
    fleet.nodes[0].manager = None;
    assert_eq!(removal(&fleet, &fleet.nodes[0], true), Ok(()));
    assert_eq!(
        removal(&Fleet { raft: Raft::External, ..fleet.clone() }, &fleet.nodes[0], true),
        refuse(&fleet, Reason::StillAManager { word: "cp0".into() })
    );
    fleet.nodes[1].member_only = true;
    assert_eq!(removal(&fleet, &fleet.nodes[0], true), refuse(&fleet, Reason::LastManager));
}

#[test]
fn a_dead_manager_that_has_yet_to_leave_still_counts_against_the_majority() {
    let mut fleet = managers(3);
    fleet.nodes[2] = Node { desired_role: Role::Worker, manager: Some(Manager::default()), ..fleet.nodes[2].clone() };
    assert!(matches!(demotion(&fleet, &fleet.nodes[1]), Err(Refusal { reason: Reason::WouldLoseMajority { .. }, .. })));
}

fn reason(verdict: Result<(), Refusal>) -> Option<Reason> {
    verdict.err().map(|refusal| refusal.reason)
}

#[test]
fn the_members_that_cost_the_majority_are_named() {
    let mut fleet = managers(3);
    fleet.nodes[2].manager = Some(Manager::default());
    let expected = Reason::WouldLoseMajority { after: Quorum::of([true, false]), unreachable: vec!["cp2".into()] };
    assert_eq!(reason(demotion(&fleet, &fleet.nodes[1])), Some(expected));
}

#[test]
fn a_manager_with_no_member_can_only_finish_a_demotion_that_was_begun() {
    let mut fleet = managers(2);
    fleet.nodes[1].manager = None;
    assert_eq!(reason(demotion(&fleet, &fleet.nodes[1])), Some(Reason::NotAMember { word: "cp1".into() }));
    fleet.nodes[1].desired_role = Role::Worker;
    assert_eq!(demotion(&fleet, &fleet.nodes[1]), Ok(()));
}

#[test]
fn only_a_group_that_is_run_by_hand_can_be_founded() {
    let empty = |system| join(&Fleet { system, ..Fleet::default() }).is_ok();
    assert_eq!([System::HandRun, System::Swarm, System::Kubernetes].map(empty), [true, false, false]);
}

#[test]
fn a_member_that_the_api_servers_use_must_remain_and_be_reachable() {
    let mut fleet = Fleet { raft: Raft::OnHosts, ..managers(5) };
    fleet.nodes[2..].iter_mut().for_each(|node| node.manager.as_mut().unwrap().unused = true);
    assert_eq!(demotion(&fleet, &fleet.nodes[0]), Ok(()));
    fleet.nodes[1].manager = Some(Manager::default());
    assert_eq!(reason(demotion(&fleet, &fleet.nodes[0])), Some(Reason::LastMemberInUse));
    fleet.nodes[0].manager.as_mut().unwrap().unused = true;
    // A dead member serves nobody.
    assert_eq!(demotion(&fleet, &fleet.nodes[1]), Ok(()));
}

#[test]
fn beside_an_external_etcd_a_worker_is_removed_unless_it_has_a_member() {
    let mut fleet = Fleet { raft: Raft::OnHosts, ..managers(2) };
    (fleet.nodes[1].role, fleet.nodes[1].desired_role) = (Role::Worker, Role::Worker);
    assert_eq!(reason(removal(&fleet, &fleet.nodes[1], true)), Some(Reason::HasMember { word: "cp1".into() }));
    fleet.nodes[1].manager = None;
    assert_eq!(removal(&fleet, &fleet.nodes[1], true), Ok(()));
}

/// With an API server that is ready on each of these nodes.
fn serving(nodes: &[&str]) -> ControlPlane {
    let ready = ApiServer { answer: Readiness::Ready, is_said_to_be_ready: true };
    let api_servers = nodes.iter().map(|node| (node.to_string(), ready.clone())).collect();
    ControlPlane { api_servers, ..ControlPlane::default() }
}

#[test]
fn only_an_api_server_that_stays_makes_up_for_one_that_goes() {
    let mut fleet = managers(3);
    assert_eq!(api_service(&fleet, &serving(&["cp1"]), &fleet.nodes[0]), Ok(()));
    fleet.nodes[1].desired_role = Role::Worker;
    let verdict = api_service(&fleet, &serving(&["cp0", "cp1"]), &fleet.nodes[0]);
    assert_eq!(reason(verdict), Some(Reason::LastApiServer(vec!["cp2: none runs there".into()])));
    fleet.nodes[0].member_only = true;
    assert_eq!(api_service(&fleet, &serving(&[]), &fleet.nodes[0]), Ok(()));
}

#[test]
fn what_only_one_node_provides_keeps_that_node_and_no_other() {
    let (fleet, all) = (managers(2), serving(&["cp0", "cp1"]));
    let mut lone_scheduler = all.clone();
    lone_scheduler.scheduler.pods = [("cp0".into(), true), ("cp1".into(), false)].into();
    for (fleet, control_plane, expected) in [
        (Fleet { local: Some("0".into()), ..fleet.clone() }, all.clone(), Reason::ServesUs),
        (fleet.clone(), ControlPlane { route: Some(Route::OwnHost("cp0".into())), ..all.clone() }, Reason::ServesUs),
        (fleet.clone(), lone_scheduler, Reason::LastCopy(Component::Scheduler)),
        (fleet, ControlPlane { virtual_address: Lease::HeldOn("cp0".into()), ..all }, Reason::HoldsVirtualAddress),
    ] {
        let verdicts = [0, 1].map(|node| reason(api_service(&fleet, &control_plane, &fleet.nodes[node])));
        assert_eq!(verdicts, [Some(expected), None]);
    }
}
