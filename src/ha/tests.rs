use std::collections::BTreeMap;

use proptest::prelude::*;

use super::network::best_addresses;
use super::request::Placement;
use super::*;
use crate::nodes::record::NodeRecord;
use crate::nodes::{Address, Availability, Fleet, Manager, Membership, Node, NodeStatus, Raft, Role, System};
use crate::support::seeded;
use crate::support::text::list;
use crate::support::timestamp::Timestamp;
use crate::{ErrorKind, Result};

/// Nodes `n0`, `n1` and so on at `10.0.0.N`, one for each letter: `M`anager, `D`ead manager, or a worker's zone.
fn fleet(letters: &str) -> Fleet {
    let mut record = NodeRecord::default();
    for (number, letter) in letters.chars().enumerate() {
        let role = if letter.is_uppercase() { Role::Manager } else { Role::Worker };
        let zone = if letter.is_uppercase() { 'a' } else { letter };
        let node = Node {
            hostname: format!("n{number}"),
            role,
            desired_role: role,
            addresses: addresses(&format!("10.0.0.{number}")),
            labels: (zone != '-').then(|| ("zone".into(), zone.into())).into_iter().collect(),
            ..Node::default()
        };
        record.add(node).unwrap();
        if letter == 'D' {
            record.set_status(&record.nodes[number].clone(), NodeStatus::Down).unwrap();
        }
    }
    record.fleet()
}

fn addresses(text: &str) -> Vec<Address> {
    text.split_whitespace().map(|address| address.parse().unwrap()).collect()
}

#[derive(Default)]
struct Ask {
    count: usize,
    to: &'static str,
    constraints: &'static str,
    new: bool,
    ha: Option<&'static str>,
    management: Option<&'static str>,
}

impl Ask {
    fn of(&self, fleet: &Fleet) -> Result<Plan> {
        let networks = [("low", "10.0.0.0/30"), ("all", "10.0.0.0/24"), ("dmz", "192.168.0.0/24")];
        let networks: BTreeMap<_, _> = networks.map(|(name, cidr)| (name.into(), vec![cidr.parse().unwrap()])).into();
        let to: Vec<_> = self.to.split_whitespace().map(String::from).collect();
        let request = Request::parse(self.count, &to, &[self.constraints.into()], self.new)?;
        Plan::new(fleet, &request, Spaces { networks: &networks, ha: self.ha, management: self.management })
    }

    /// The IDs converted, then `+` and the placement of each new machine.
    fn joins(&self, fleet: &Fleet) -> String {
        let plan = self.of(fleet).unwrap();
        let placement = |machine: &NewMachine| machine.placement.iter().map(ToString::to_string).collect::<String>();
        let added = plan.added.iter().map(|machine| format!("+{}", placement(machine)));
        list(plan.converted.iter().map(|node| node.id.clone()).chain(added))
    }

    #[track_caller]
    fn fails(&self, fleet: &Fleet, kind: ErrorKind, text: &str) {
        let error = self.of(fleet).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(text), "{error:?}");
    }
}

fn count(count: usize) -> Ask {
    Ask { count, ..Ask::default() }
}

fn to(to: &'static str) -> Ask {
    Ask { to, ..Ask::default() }
}

fn needing(constraints: &'static str) -> Ask {
    Ask { constraints, ..Ask::default() }
}

#[test]
fn the_count_is_odd_at_most_seven_and_never_lower() {
    for bad in [2, 4, 8, 9] {
        count(bad).fails(&fleet("M"), ErrorKind::Usage, "odd and at most 7");
    }
    count(1).fails(&fleet("MMM"), ErrorKind::Refused, "cannot reduce");
    assert_eq!(count(1).joins(&fleet("Mb")), "");
    assert_eq!(count(7).of(&fleet("M")).unwrap().added.len(), 6);
}

#[test]
fn no_count_rounds_the_present_number_up_to_odd() {
    let targets: Vec<_> = (1..=7).map(|present| count(0).of(&fleet(&"M".repeat(present))).unwrap().target).collect();
    assert_eq!(targets, [3, 3, 3, 5, 5, 7, 7]);
    count(0).fails(&fleet("MMMMMMMM"), ErrorKind::Refused, "cannot reduce");
}

#[test]
fn a_cluster_with_no_manager_has_nothing_to_grow() {
    count(3).fails(&fleet("abc"), ErrorKind::Refused, "has no manager");
}

#[test]
fn the_reference_has_the_lowest_number_or_else_is_the_oldest() {
    let mut fleet = fleet("MMM");
    for (node, (id, age)) in fleet.nodes.iter_mut().zip([("10", 2), ("9", 1), ("x", 3)]) {
        (node.id, node.base, node.created) = (id.into(), Some(format!("os@{id}")), Some(Timestamp::from_unix(-age)));
    }
    let base = |fleet: &Fleet| count(5).of(fleet).unwrap().added.remove(0).base.unwrap();
    assert_eq!(base(&fleet), "os@9");
    fleet.nodes.iter_mut().for_each(|node| node.id.push('z'));
    assert_eq!(base(&fleet), "os@x");
}

#[test]
fn given_constraints_replace_those_of_the_reference() {
    let mut fleet = fleet("M");
    fleet.nodes[0].constraints = Some("cores=4 mem=8G".parse().unwrap());
    let taken = |given| needing(given).of(&fleet).unwrap().added[0].constraints.to_string();
    assert_eq!([taken(""), taken("cores=2"), taken("mem=")], ["cores=4 mem=8192M", "cores=2", "mem="]);
}

#[test]
fn named_nodes_come_first_then_workers_then_new_machines() {
    assert_eq!(Ask { count: 5, ..to("n2") }.joins(&fleet("Mbb")), "2, 1, +, +");
    assert_eq!(Ask { new: true, ..to("#:2") }.joins(&fleet("Mbb")), "2, +");
    assert_eq!(to("zone=b").joins(&fleet("Mbc")), "2, +zone=b");
}

#[test]
fn repeats_controllers_and_a_surplus_in_the_list_are_skipped() {
    assert_eq!(to("0,3,n3,1,2,zone=x").joins(&fleet("Mbbb")), "3, 1");
    assert!(to("3,1,2,zone=x").of(&fleet("Mbbb")).unwrap().warnings[0].ends_with("not used: n2, zone=x"));
    assert_eq!(to("1,2").of(&fleet("MMMb")).map(|plan| (plan.joins(), plan.warnings.len())), Ok((0, 0)));
}

#[test]
fn a_resumed_run_skips_the_placements_that_were_carried_out() {
    let mut fleet = fleet("MM");
    fleet.nodes[1].labels.insert("zone".into(), "b".into());
    assert_eq!(to("zone=b,zone=c").joins(&fleet), "+zone=c");
    assert_eq!(to("zone=b,zone=a").joins(&fleet), "+zone=a");
    assert_eq!(to("zone=b").joins(&fleet), "+zone=b");
}

#[test]
fn a_placement_is_known_by_any_label_and_a_zone_by_any_of_its_names() {
    let mut fleet = fleet("MM");
    fleet.nodes[1].labels = [("rack".into(), "r1".into()), ("topology.kubernetes.io/zone".into(), "b".into())].into();
    assert_eq!(to("rack=r1,rack=r2").joins(&fleet), "+rack=r2");
    assert_eq!(to("zone=b,zone=c").joins(&fleet), "+zone=c");
    assert_eq!(to("rack=b,rack=c").joins(&fleet), "+rack=b");
}

#[test]
fn only_an_etcd_learner_with_no_name_is_taken_for_the_next_placement() {
    let planned = |system, hostname: &str, learner| {
        let mut fleet = Fleet { system, ..fleet("MM") };
        fleet.nodes[1].hostname = hostname.into();
        fleet.nodes[1].manager.as_mut().unwrap().learner = learner;
        let ask = to("host=x,host=y");
        (ask.joins(&fleet), ask.of(&fleet).unwrap().is_provisional(system))
    };
    assert_eq!(planned(System::Kubernetes, "", true), ("+host=y".into(), true));
    for (system, hostname, learner) in
        [(System::Kubernetes, "n1", true), (System::Kubernetes, "", false), (System::Swarm, "", true)]
    {
        assert_eq!(planned(system, hostname, learner), ("+host=x".into(), false));
    }
}

#[test]
fn a_number_is_never_the_start_of_an_id() {
    let mut fleet = fleet("Mb");
    for id in ["1x", "10"] {
        fleet.nodes[1].id = id.into();
        to("1").fails(&fleet, ErrorKind::NotFound, "there is no node 1");
    }
    assert_eq!(to("10").joins(&fleet), "10, +");
    fleet.nodes[1].hostname = "7".into();
    assert_eq!(to("7").joins(&fleet), "10, +");
}

#[test]
fn a_machine_that_is_still_to_start_is_recorded_as_a_manager() {
    let node = count(3).of(&fleet("M")).unwrap().added[0].pending_as("7".into(), "n7".into());
    assert_eq!((node.id.as_str(), node.role), ("7", Role::Manager));
}

#[test]
fn a_host_that_has_joined_is_never_asked_for_again() {
    assert_eq!(to("host=n1").joins(&fleet("MM")), "+");
    assert_eq!(to("host=n1,host=n2").joins(&fleet("MM")), "+host=n2");
}

#[test]
fn an_unknown_name_provisions_nothing() {
    let mut fleet = fleet("Mb");
    fleet.nodes[1].id = "10".into();
    for name in ["n7", "1", "010", ":x"] {
        to(name).fails(&fleet, ErrorKind::NotFound, "there is no node");
    }
}

#[test]
fn containers_and_other_scopes_are_bad_usage() {
    for bad in ["3/lxd/0", "#:3/kvm/1", "lxd", "lxd:3", "kvm:x", "#:x", "#:03", "maas:zone=a", "1,,2", "zone=", "=b"] {
        to(bad).fails(&fleet("Mbb"), ErrorKind::Usage, "bad placement");
    }
    assert_eq!(to("subnet=fd00::/64,host=rack2-7").joins(&fleet("M")), "+subnet=fd00::/64, +host=rack2-7");
}

#[test]
fn workers_are_spread_over_zones() {
    assert_eq!(count(3).joins(&fleet("Ma-bbc")), "3, 5");
    assert_eq!(count(7).joins(&fleet("Maabb-cc")), "3, 6, 1, 4, 7, 5");
    let mut fleet = fleet("MMa-");
    fleet.nodes[3].labels.insert("topology.kubernetes.io/zone".into(), "b".into());
    assert_eq!(count(3).joins(&fleet), "3");
    fleet.nodes[3].engine_labels = std::mem::take(&mut fleet.nodes[3].labels);
    assert_eq!(count(3).joins(&fleet), "3");
}

#[test]
fn only_ready_active_workers_that_meet_the_constraints_are_chosen() {
    let mut fleet = fleet("Mbbbbb");
    fleet.nodes.iter_mut().for_each(|node| node.hardware = Some("cores=4".parse().unwrap()));
    fleet.nodes[1].status = NodeStatus::Unknown;
    fleet.nodes[2].availability = Availability::Drain;
    fleet.nodes[3].hardware = None;
    fleet.nodes[4].addresses = addresses("10.0.0.4 10.1.0.4");
    assert_eq!(needing("cores=4").joins(&fleet), "5, +");
    assert_eq!(
        list(needing("cores=4").of(&fleet).unwrap().skipped),
        "n1 is not ready, n2 is set to drain, n3 is not known to meet cores=4, \
         n4 has 2 addresses that its peers could use (10.0.0.4, 10.1.0.4)"
    );
    assert_eq!(Ask { constraints: "cores=4", ..to("2,3") }.joins(&fleet), "2, 3");
    to("1").fails(&fleet, ErrorKind::Refused, "not ready");
}

#[test]
fn the_hint_of_a_shortfall_fits_its_cause() {
    let hint = |ask: Ask| ask.of(&fleet("Mb")).unwrap().shortfall(System::Swarm, ask.new).hint().unwrap().to_owned();
    assert!(hint(count(3)).starts_with("join more workers"));
    assert!(hint(Ask { new: true, ..count(3) }).ends_with("leave out --new"));
    assert!(hint(to("zone=b")).starts_with("KEY=VALUE in --to"));
}

#[test]
fn a_kubernetes_worker_is_never_converted() {
    let fleet = Fleet { system: System::Kubernetes, ..fleet("Mbc") };
    assert_eq!(count(3).joins(&fleet), "+, +");
    to("1").fails(&fleet, ErrorKind::Refused, "in place");
}

#[test]
fn only_the_best_tier_of_addresses_counts() {
    let tiers = ["172.16.0.1", "fd00::1", "240.0.0.1", "100.64.0.1", "2001:db8::1"];
    for best in 0..tiers.len() {
        let all = addresses(&format!("127.0.0.1 ::1 169.254.0.1 fe80::1 ff02::1 {0} {0}", tiers[best..].join(" ")));
        assert_eq!(list(best_addresses(&all)), tiers[best]);
    }
    assert_eq!(best_addresses(&addresses("cp.example 2001:db8::1")).len(), 2);
}

#[test]
fn one_error_lists_every_node_without_exactly_one_best_address() {
    let mut fleet = fleet("MMMbb");
    fleet.nodes[0].addresses = addresses("10.0.0.1 192.168.0.1 203.0.113.1");
    fleet.nodes[1].addresses = addresses("127.0.0.1");
    fleet.nodes[2].addresses.clear();
    fleet.nodes[3].addresses = addresses("10.0.0.3 10.0.0.33");
    let faults = "but n0 has 2 addresses that its peers could use (10.0.0.1, 192.168.0.1); \
                  n1 has no address that its peers could use (127.0.0.1); n3 has 2";
    Ask { count: 5, ..to("3") }.fails(&fleet, ErrorKind::Refused, faults);
    let plan = Ask { count: 5, ha: Some("all"), ..to("3") }.of(&fleet).unwrap();
    assert_eq!(plan.warnings, ["the manager n1 has no address in the ha-space, all"]);
}

#[test]
fn the_two_settings_join_the_constraints_spaces() {
    let ask = Ask { count: 5, ha: Some("low"), management: Some("all"), ..needing("spaces=^dmz,all") };
    let mut fleet = fleet("Mbbbb");
    fleet.nodes[2].addresses = addresses("10.0.0.2 192.168.0.2");
    assert_eq!(ask.joins(&fleet), "1, 3, +, +");
    assert_eq!(ask.of(&fleet).unwrap().added[0].constraints.to_string(), "spaces=^dmz,all,low");
    Ask { to: "4", ..ask }.fails(&fleet, ErrorKind::Refused, "no address in space low");
    Ask { to: "2", ..ask }.fails(&fleet, ErrorKind::Refused, "excluded space dmz");
    Ask { ha: Some("dmz"), ..ask }.fails(&fleet, ErrorKind::Refused, "both required and excluded");
    Ask { management: Some("nope"), ..ask }.fails(&fleet, ErrorKind::NotFound, "no space nope");
    needing("spaces=^nope").fails(&fleet, ErrorKind::NotFound, "no space nope");
}

#[test]
fn a_join_needs_a_majority_that_can_be_seen() {
    count(5).fails(&fleet("MDDbb"), ErrorKind::Refused, "no majority");
    let unreadable = Fleet { raft: Raft::Unreadable("etcd is silent".into()), ..fleet("MMM") };
    count(3).fails(&unreadable, ErrorKind::Refused, "etcd is silent");
}

#[test]
fn a_dead_controller_counts_and_is_named_with_its_replacement() {
    assert_eq!(count(3).joins(&fleet("MMDb")), "");
    let error = dead_controllers(&fleet("MMDb"), 3).unwrap();
    assert_eq!(error.kind(), ErrorKind::Incomplete);
    assert!(error.hint().unwrap().ends_with("`daytwo node retire n2`, then `daytwo ha enable -n 3`"), "{error:?}");
    assert_eq!(dead_controllers(&fleet("MMM"), 3), None);
}

#[test]
fn a_controller_is_dead_once_it_has_lost_its_vote_or_is_down_and_never_while_it_joins() {
    use MemberState::{Dead, Joining};
    use NodeStatus::{Down, Ready};
    let state = |raft, manager, membership, status| {
        let node = Node { manager, membership, status, ..Node::default() };
        MemberState::of(&node, &Fleet { raft, ..Fleet::default() })
    };
    let (voter, learner) = (Manager::default(), Manager { learner: true, ..Manager::default() });
    assert_eq!(state(Raft::Known, Some(voter), Membership::Accepted, Ready), Dead);
    assert_eq!(state(Raft::Known, Some(learner), Membership::Accepted, Down), Joining);
    assert_eq!(state(Raft::Known, None, Membership::Pending, Down), Joining);
    assert_eq!([Ready, Down].map(|status| state(Raft::Known, None, Membership::Accepted, status)), [Joining, Dead]);
    let beside_external_etcd = |status| state(Raft::External, None, Membership::Accepted, status);
    assert_eq!([Ready, Down].map(beside_external_etcd), [MemberState::Serving, Dead]);
}

#[test]
fn a_voter_whose_node_is_down_is_only_a_warning() {
    let mut fleet = fleet("MMM");
    fleet.nodes[1].status = NodeStatus::Down;
    assert_eq!(count(3).of(&fleet).unwrap().warnings, ["n1 is not ready, but has a vote in the raft group"]);
    assert_eq!(dead_controllers(&fleet, 3), None);
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_placement_that_parses_reads_back(text in "[0-3a-z#:=/ é]{0,8}|\\PC{0,8}") {
        if let Ok(placement) = text.parse::<Placement>() {
            let written = match &placement {
                Placement::Node(name) => name.clone(),
                Placement::NewMachine(directive) => directive.to_string(),
            };
            prop_assert_eq!(written.parse(), Ok(placement));
        }
    }

    #[test]
    fn a_plan_reaches_its_target_with_distinct_workers(
        letters in "M[MDabc-]{0,9}",
        count in 0..8usize,
        to in prop::sample::select(vec!["", "1,2,1", "zone=a,3", "zone=b,zone=b,0,n4,x=y"]),
    ) {
        if let Ok(plan) = (Ask { count, to, ..Ask::default() }).of(&fleet(&letters)) {
            let ids: std::collections::BTreeSet<_> = plan.maintained.iter().chain(&plan.converted).map(|node| &node.id).collect();
            prop_assert_eq!(ids.len() + plan.added.len(), plan.target);
            prop_assert!(plan.target % 2 == 1 && plan.target <= 7);
        }
    }
}
