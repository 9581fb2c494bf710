//! etcd's members as their own answers show them, and which node each belongs to.

use serde::Deserialize;

use super::id::Id;
use crate::nodes::{Address, Manager, Node, NodeStatus, Quorum, Reachability, Role};
use crate::support::url::host_of;

#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub(crate) cluster_id: Id,
    pub(crate) members: Vec<Member>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Member {
    #[serde(rename = "ID")]
    pub(crate) id: Id,
    /// Empty until it has started.
    pub(crate) name: String,
    #[serde(rename = "peerURLs")]
    peer_urls: Vec<String>,
    #[serde(rename = "clientURLs")]
    pub(crate) client_urls: Vec<String>,
    #[serde(rename = "isLearner")]
    pub(crate) learner: bool,
    #[serde(skip)]
    pub(crate) leader: bool,
    #[serde(skip)]
    reachability: Reachability,
    /// Where it answered.
    #[serde(skip)]
    pub(crate) endpoint: Option<String>,
}

/// What one member reports about itself.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct MemberStatus {
    pub(crate) header: Header,
    /// Zero when it knows of none.
    pub(crate) leader: Id,
    pub(crate) raft_term: Id,
    pub(crate) raft_index: Id,
    pub(crate) is_learner: bool,
    #[serde(skip)]
    pub(crate) endpoint: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Header {
    pub(crate) cluster_id: Id,
    pub(crate) member_id: Id,
}

impl MemberStatus {
    fn has_leader(&self) -> bool {
        self.leader != Id(0)
    }

    /// Larger for a member whose view is newer.
    pub(crate) fn freshness(&self) -> impl Ord + use<> {
        (self.has_leader(), self.raft_term, self.leader == self.header.member_id, self.raft_index)
    }
}

impl Group {
    pub(crate) fn new(cluster_id: Id, mut members: Vec<Member>, answers: &[MemberStatus]) -> Self {
        let answers = || answers.iter().filter(|answer| answer.header.cluster_id == cluster_id);
        let answer_of = |member: &Member| answers().find(|answer| answer.header.member_id == member.id);
        let leader = answers().max_by_key(|answer| answer.freshness()).filter(|it| it.has_leader()).map(|it| it.leader);
        let answering = Quorum::of(members.iter().filter(|member| !member.learner).map(|it| answer_of(it).is_some()));
        for member in &mut members {
            let answer = answer_of(member);
            member.reachability = match answer {
                None => Reachability::Unreachable,
                Some(answer) if answer.has_leader() => Reachability::Reachable,
                // It answers us, but is cut off from the others.
                Some(_) if leader.is_some() => Reachability::Unreachable,
                // Enough of them answer, yet they have elected nobody.
                Some(_) if answering.holds() => Reachability::Unknown,
                Some(_) => Reachability::Reachable,
            };
            member.leader = leader == Some(member.id) && member.is_reachable();
            member.endpoint = answer.map(|answer| answer.endpoint.clone());
        }
        Self { cluster_id, members }
    }

    pub(crate) fn has_majority(&self) -> bool {
        Quorum::of(self.members.iter().filter(|member| !member.learner).map(Member::is_reachable)).holds()
    }

    pub(crate) fn leader(&self) -> Option<&Member> {
        self.members.iter().find(|member| member.leader)
    }

    /// No two members share a peer URL, so its address names a node's member.
    pub(crate) fn member_of(&self, node: &Node) -> Option<&Member> {
        let address = &node.manager.as_ref()?.address;
        self.members.iter().find(|member| member.address() == *address)
    }

    /// Gives each node its member, and adds a node for each member that is left over.
    pub(crate) fn assign_to(&self, nodes: &mut Vec<Node>) {
        let tests: [fn(&Member, &Node) -> bool; 3] = [
            |member, node| member.name == node.hostname && member.is_at(node),
            // A member keeps its name when its host is renamed, so the address says more.
            // A worker may have been given the address of a member that is long dead.
            |member, node| node.role == Role::Manager && member.is_at(node),
            |member, node| member.name == node.hostname,
        ];
        // Of two members with one name, the one that answers is the node's present one.
        let mut unassigned: Vec<_> = self.members.iter().collect();
        unassigned.sort_by_key(|member| !member.is_reachable());
        for belongs in tests {
            unassigned.retain(|member| {
                let mut fitting = nodes.iter_mut().filter(|node| belongs(member, node));
                match (fitting.next(), fitting.next()) {
                    (Some(node), None) if node.manager.is_none() => node.manager = Some(member.as_manager()),
                    _ => return true,
                }
                false
            });
        }
        nodes.extend(unassigned.into_iter().map(Member::as_node));
    }
}

impl Member {
    pub(crate) fn is_reachable(&self) -> bool {
        self.reachability == Reachability::Reachable
    }

    pub(crate) fn name_or_id(&self) -> String {
        if self.name.is_empty() { self.id.to_string() } else { self.name.clone() }
    }

    /// Where its peers reach it, as `HOST:PORT`.
    pub(crate) fn address(&self) -> String {
        let url = self.peer_urls.first().map_or("", String::as_str);
        url.split_once("://").map_or(url, |(_, address)| address).into()
    }

    fn is_at(&self, node: &Node) -> bool {
        self.hosts().any(|host| node.addresses.contains(&host))
    }

    fn hosts(&self) -> impl Iterator<Item = Address> {
        self.peer_urls.iter().filter_map(|url| host_of(url)?.parse().ok())
    }

    fn as_manager(&self) -> Manager {
        Manager { leader: self.leader, reachability: self.reachability, address: self.address(), learner: self.learner }
    }

    fn as_node(&self) -> Node {
        Node {
            id: self.id.to_string(),
            hostname: self.name.clone(),
            role: Role::Manager,
            desired_role: Role::Manager,
            status: if self.endpoint.is_some() { NodeStatus::Ready } else { NodeStatus::Down },
            addresses: self.hosts().collect(),
            // etcd keeps no versions, and nothing of a member changes that an update could overwrite.
            version: "0".into(),
            manager: Some(self.as_manager()),
            member_only: true,
            ..Node::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use Reachability::{Reachable, Unknown, Unreachable};

    use super::*;

    fn member(id: u64, name: &str, host: &str) -> Member {
        Member { id: Id(id), name: name.into(), peer_urls: vec![format!("https://{host}:2380")], ..Member::default() }
    }

    fn answer(id: u64, leader: u64, term: u64) -> MemberStatus {
        let header = Header { cluster_id: Id(7), member_id: Id(id) };
        MemberStatus { header, leader: Id(leader), raft_term: Id(term), ..MemberStatus::default() }
    }

    fn three(answers: &[MemberStatus]) -> Group {
        Group::new(Id(7), (1..=3).map(|n| member(n, &format!("cp{n}"), &format!("10.0.0.{n}"))).collect(), answers)
    }

    fn reachability(group: &Group) -> Vec<Reachability> {
        group.members.iter().map(|member| member.reachability).collect()
    }

    fn node(name: &str, role: Role, address: &str) -> Node {
        Node { hostname: name.into(), role, addresses: vec![address.parse().unwrap()], ..Node::default() }
    }

    fn assigned(members: Vec<Member>, mut nodes: Vec<Node>) -> Vec<(String, Option<String>)> {
        Group::new(Id(7), members, &[]).assign_to(&mut nodes);
        nodes.into_iter().map(|node| (node.name().into(), node.manager.map(|manager| manager.address))).collect()
    }

    #[test]
    fn the_gateway_s_answers_are_read_with_all_64_bits() {
        let listing = include_str!("../../tests/fixtures/kubernetes/etcd-member-list.gateway.json");
        let status = include_str!("../../tests/fixtures/kubernetes/etcd-status.gateway.json");
        let members =
            Vec::deserialize(&serde_json::from_str::<serde_json::Value>(listing).unwrap()["members"]).unwrap();
        let answer: MemberStatus = serde_json::from_str(status).unwrap();
        let group = Group::new(answer.header.cluster_id, members, &[answer]);
        assert_eq!(group.cluster_id, Id(14_537_075_681_467_705_206));
        assert_eq!(group.leader().unwrap().name, "cp1");
        assert!(group.members[1].learner && !group.members[1].is_reachable() && group.has_majority());
    }

    #[test]
    fn a_member_that_answers_but_is_cut_off_from_the_leader_is_unreachable() {
        let group = three(&[answer(1, 2, 4), answer(2, 2, 4), answer(3, 0, 9)]);
        assert_eq!(reachability(&group), [Reachable, Reachable, Unreachable]);
        assert_eq!(group.leader().unwrap().name, "cp2");
    }

    #[test]
    fn there_is_no_majority_without_a_leader() {
        assert_eq!(reachability(&three(&[answer(1, 0, 4), answer(2, 0, 4)])), [Unknown, Unknown, Unreachable]);
        assert_eq!(reachability(&three(&[answer(1, 0, 4)])), [Reachable, Unreachable, Unreachable]);
    }

    #[test]
    fn an_answer_from_another_etcd_does_not_count() {
        let stranger = MemberStatus { header: Header { cluster_id: Id(8), member_id: Id(2) }, ..answer(2, 2, 9) };
        assert!(!three(&[answer(1, 1, 4), stranger]).has_majority());
    }

    #[test]
    fn a_member_belongs_to_the_node_with_its_name_or_to_the_control_plane_node_at_its_address() {
        let members = vec![member(1, "cp1", "10.9.0.1"), member(2, "etcd-b", "10.0.0.2")];
        let nodes = vec![node("cp1", Role::Manager, "10.0.0.1"), node("cp2", Role::Manager, "10.0.0.2")];
        let expected = [("cp1".into(), Some("10.9.0.1:2380".into())), ("cp2".into(), Some("10.0.0.2:2380".into()))];
        assert_eq!(assigned(members, nodes), expected);
    }

    #[test]
    fn a_renamed_host_s_member_is_not_given_to_the_node_that_took_its_name() {
        let nodes = vec![node("cp1", Role::Worker, "10.0.0.7"), node("renamed", Role::Manager, "10.0.0.1")];
        let expected = [("cp1".into(), None), ("renamed".into(), Some("10.0.0.1:2380".into()))];
        assert_eq!(assigned(vec![member(1, "cp1", "10.0.0.1")], nodes), expected);
    }

    #[test]
    fn a_member_with_no_node_is_listed_by_itself() {
        let members = vec![member(0xa1, "cp1", "10.0.0.8"), member(2, "cp1", "10.0.0.1"), member(0xb2, "", "10.0.0.5")];
        let nodes = vec![node("cp1", Role::Manager, "10.0.0.1"), node("w1", Role::Worker, "10.0.0.5")];
        let expected = [("cp1", Some("10.0.0.1")), ("w1", None), ("cp1", Some("10.0.0.8")), ("b2", Some("10.0.0.5"))];
        assert_eq!(
            assigned(members, nodes),
            expected.map(|(name, host)| (name.into(), host.map(|it| format!("{it}:2380"))))
        );
    }
}
