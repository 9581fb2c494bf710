//! Which change to etcd's members comes next.

use super::{Fleet, Node, NodeStatus, Role};

/// The voter that should lead once `leaving` has gone. One whose node is ready comes first.
pub(crate) fn next_leader<'a>(fleet: &'a Fleet, leaving: &Node) -> Option<&'a Node> {
    let staying = fleet.nodes.iter().filter(|node| node.id != leaving.id && fleet.keeps_member_of(node));
    staying
        .filter(|node| node.is_reachable_voter())
        .min_by_key(|node| (node.maintenance.is_some(), node.member_only, node.status != NodeStatus::Ready))
}

/// A learner can be removed at no risk, so it gets its vote only when the rest of its node is in place.
pub(crate) fn learners_to_promote(fleet: &Fleet) -> impl Iterator<Item = &Node> {
    fleet.nodes.iter().filter(|node| {
        let is_wanted = node.role == Role::Manager && node.desired_role == Role::Manager;
        is_wanted && node.status == NodeStatus::Ready && !node.member_only && node.is_reachable_learner()
    })
}

/// What a failed join left: the `members` that are new since `before`, and are not healthy voters.
pub(crate) fn left_by_failed_join<'a>(before: &Fleet, members: &'a [Node]) -> Vec<&'a Node> {
    let is_new = |member: &Node| before.nodes.iter().all(|node| node.peer_address() != member.peer_address());
    members.iter().filter(|member| is_new(member) && !member.is_reachable_voter()).collect()
}

impl Node {
    /// No two members share it, so it names a node's member.
    fn peer_address(&self) -> Option<&str> {
        self.manager.as_ref().map(|manager| manager.address.as_str())
    }

    fn is_reachable_learner(&self) -> bool {
        self.manager.as_ref().is_some_and(|it| it.learner && it.reachability == super::Reachability::Reachable)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nodes::{Manager, Reachability};

    fn member(id: &str, learner: bool) -> Node {
        let manager =
            Manager { reachability: Reachability::Reachable, address: id.into(), learner, ..Manager::default() };
        Node {
            id: id.into(),
            role: Role::Manager,
            desired_role: Role::Manager,
            manager: Some(manager),
            ..Node::default()
        }
    }

    fn fleet(nodes: impl Into<Vec<Node>>) -> Fleet {
        Fleet { nodes: nodes.into(), ..Fleet::default() }
    }

    #[test]
    fn leadership_goes_to_a_voter_that_stays_and_whose_node_is_ready() {
        let fleet = fleet([
            member("leaving", false),
            member("learner", true),
            Node { desired_role: Role::Worker, ..member("leaving too", false) },
            Node { member_only: true, ..member("no node", false) },
            Node { status: NodeStatus::Down, ..member("not ready", false) },
            member("ready", false),
        ]);
        assert_eq!(next_leader(&fleet, &fleet.nodes[0]).map(Node::name), Some("ready"));
    }

    #[test]
    fn a_learner_is_promoted_only_once_its_node_is_ready_and_labelled() {
        let silent = Manager { reachability: Reachability::Unreachable, learner: true, ..Manager::default() };
        let fleet = fleet([
            member("voter", false),
            Node { status: NodeStatus::Down, ..member("not ready", true) },
            Node { role: Role::Worker, ..member("no label", true) },
            Node { desired_role: Role::Worker, ..member("leaving", true) },
            Node { member_only: true, ..member("no node", true) },
            Node { manager: Some(silent), ..member("silent", true) },
            member("ready", true),
        ]);
        assert_eq!(learners_to_promote(&fleet).map(Node::name).collect::<Vec<_>>(), ["ready"]);
    }

    #[test]
    fn neither_an_older_member_nor_a_healthy_voter_is_left_by_a_failed_join() {
        let members = [member("old", true), member("voter", false), member("new", true)];
        assert_eq!(left_by_failed_join(&fleet([member("old", true)]), &members), [&members[2]]);
    }
}
