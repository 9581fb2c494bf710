//! What may be done to a node. Each refusal carries the numbers behind it.

use super::{Fleet, Node, NodeStatus, Quorum, Raft, Role, System};
use crate::support::text::{list, shell_word};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    LastManager,
    NotAMember,
    MembersUnknown(String),
    NoMajority(Quorum),
    WouldLoseMajority { after: Quorum, unreachable: Vec<String> },
    NotReady(NodeStatus),
    NoPromotionInPlace,
    ServesUs,
    StillAManager,
    MayBeAlive(NodeStatus),
}

/// A join needs a majority now. The newcomer answers, so the larger group then has one too.
pub(crate) fn join(fleet: &Fleet) -> Result<(), Refusal> {
    majority_now(fleet)
}

pub(crate) fn promotion(fleet: &Fleet, node: &Node) -> Result<(), Refusal> {
    if fleet.system == System::Kubernetes {
        return Err(Refusal::NoPromotionInPlace);
    }
    if node.status != NodeStatus::Ready {
        return Err(Refusal::NotReady(node.status));
    }
    join(fleet)
}

pub(crate) fn demotion(fleet: &Fleet, node: &Node) -> Result<(), Refusal> {
    let others = || fleet.nodes.iter().filter(|other| other.id != node.id);
    let stays = |other: &&Node| other.desired_role == Role::Manager;
    // An etcd member with no node serves no API, so it does not make up for the last control-plane node.
    let managers = || others().filter(stays).filter(|other| other.role == Role::Manager && !other.member_only);
    if managers().next().is_none() {
        return Err(Refusal::LastManager);
    }
    // A demotion that was cut short after the member left has only to be finished.
    if fleet.raft == Raft::Known && node.manager.is_none() && node.desired_role == Role::Manager {
        return Err(Refusal::NotAMember);
    }
    majority_now(fleet)?;
    if fleet.system == System::Kubernetes && !managers().any(|other| other.status == NodeStatus::Ready) {
        return Err(Refusal::LastManager);
    }
    if !node.is_voter() {
        return Ok(());
    }
    if fleet.system == System::Kubernetes && fleet.is_local(node) {
        return Err(Refusal::ServesUs);
    }
    // Others may be on their way out already: the majority must hold before they have left, and after.
    let voters = || others().filter(|other| other.is_voter());
    match [Quorum::among(voters()), Quorum::among(voters().filter(stays))].into_iter().find(|after| !after.holds()) {
        None => Ok(()),
        Some(after) => {
            let unreachable = voters().filter(|other| !other.is_reachable_voter()).map(|other| other.name().into());
            Err(Refusal::WouldLoseMajority { after, unreachable: unreachable.collect() })
        }
    }
}

pub(crate) fn removal(fleet: &Fleet, node: &Node, force: bool) -> Result<(), Refusal> {
    match &fleet.raft {
        Raft::Unreadable(cause) if node.is_controller() => return Err(Refusal::MembersUnknown(cause.clone())),
        Raft::External if node.is_controller() => return Err(Refusal::StillAManager),
        _ if node.manager.is_some() => return Err(Refusal::StillAManager),
        _ => {}
    }
    // It may be outside the raft group and still be all that serves the API.
    let serves = |other: &Node| other.role == Role::Manager && !other.member_only;
    let is_last = serves(node) && !fleet.nodes.iter().any(|other| other.id != node.id && serves(other));
    if is_last && fleet.system != System::HandRun {
        return Err(Refusal::LastManager);
    }
    if node.status != NodeStatus::Down && !force {
        return Err(Refusal::MayBeAlive(node.status));
    }
    Ok(())
}

/// A group with no members yet is about to be founded, and has no majority to lose.
fn majority_now(fleet: &Fleet) -> Result<(), Refusal> {
    match (&fleet.raft, fleet.quorum()) {
        (Raft::Unreadable(cause), _) => Err(Refusal::MembersUnknown(cause.clone())),
        (_, Some(now)) if !now.holds() && (now.members() > 0 || fleet.system != System::HandRun) => {
            Err(Refusal::NoMajority(now))
        }
        _ => Ok(()),
    }
}

impl Refusal {
    /// The error for trying to `verb` the node called `name`.
    pub(crate) fn to(self, verb: &str, name: &str) -> Error {
        let word = shell_word(name);
        let (cause, hint) = match &self {
            Self::LastManager => (
                "it is the last manager that can serve the cluster".into(),
                "add another first, with `daytwo ha enable`".into(),
            ),
            Self::NotAMember => (
                "it is a manager, but no member of the raft group".into(),
                format!("start the machine so that it joins, or drop it with `daytwo node retire {word}`"),
            ),
            Self::MembersUnknown(cause) => (
                format!("the raft group's members cannot be read: {cause}"),
                "mend that first; workers can still be changed".into(),
            ),
            Self::NoMajority(now) => (
                format!("the raft group has no majority ({now})"),
                "bring managers back first; `daytwo node ls` shows which are unreachable".into(),
            ),
            Self::WouldLoseMajority { after, unreachable } => (
                format!("the raft group would lose its majority ({after})"),
                match unreachable.is_empty() {
                    true => "let the demotions under way finish, and add a manager first".into(),
                    false => format!("first bring back or demote the unreachable: {}", list(unreachable)),
                },
            ),
            Self::NotReady(status) => (
                format!("it is not ready (its status is {status}), so it could not join the raft group"),
                "bring it back, or choose another node".into(),
            ),
            Self::NoPromotionInPlace => (
                "a Kubernetes worker cannot become a control-plane node in place".into(),
                "join a new one with `daytwo ha enable --provision-with CMD`".into(),
            ),
            Self::ServesUs => (
                "daytwo talks to its API server, which would stop with its etcd member".into(),
                "connect through the load balancer, or to another control-plane node".into(),
            ),
            Self::StillAManager => (
                "it is a member of the control plane, which --force does not override".into(),
                format!("run `daytwo node demote {word}` first, or `daytwo node retire {word}` for every step"),
            ),
            Self::MayBeAlive(status) => (
                format!("it is not down (its status is {status})"),
                format!("`daytwo node retire {word}` moves its tasks first; --force removes it as it is"),
            ),
        };
        let message = format!("cannot {verb} {name}: {cause}");
        if self == Self::NotAMember { Error::not_found(message) } else { Error::refused(message) }.with_hint(hint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nodes::update::NodeUpdate;
    use crate::nodes::{Manager, Reachability};

    /// A Kubernetes cluster whose nodes are all ready, reachable managers.
    fn managers(count: usize) -> Fleet {
        let manager = Some(Manager { reachability: Reachability::Reachable, ..Manager::default() });
        let node = Node { role: Role::Manager, desired_role: Role::Manager, manager, ..Node::default() };
        let nodes = (0..count).map(|n| Node { id: n.to_string(), ..node.clone() }).collect();
        Fleet { nodes, system: System::Kubernetes, ..Fleet::default() }
    }

    #[test]
    fn a_kubernetes_worker_is_neither_promoted_nor_labelled_into_the_control_plane() {
        let (fleet, worker) = (managers(1), Node::default());
        assert_eq!(promotion(&fleet, &worker), Err(Refusal::NoPromotionInPlace));
        let add_labels = vec![("node-role.kubernetes.io/control-plane".into(), String::new())];
        assert!(NodeUpdate { add_labels, ..NodeUpdate::default() }.plan(&fleet, &worker).is_err());
    }

    #[test]
    fn the_api_server_that_answers_or_the_last_one_that_is_ready_keeps_its_member() {
        let mut fleet = Fleet { local: Some("0".into()), ..managers(2) };
        assert_eq!(
            (demotion(&fleet, &fleet.nodes[0]), demotion(&fleet, &fleet.nodes[1])),
            (Err(Refusal::ServesUs), Ok(()))
        );
        fleet.nodes[0].status = NodeStatus::Down;
        assert_eq!(demotion(&fleet, &fleet.nodes[1]), Err(Refusal::LastManager));
    }

    #[test]
    fn a_manager_with_no_member_is_not_removed_while_it_may_serve_the_cluster() {
        let mut fleet = managers(2);
        fleet.nodes[0].manager = None;
        assert_eq!(removal(&fleet, &fleet.nodes[0], true), Ok(()));
        assert_eq!(
            removal(&Fleet { raft: Raft::External, ..fleet.clone() }, &fleet.nodes[0], true),
            Err(Refusal::StillAManager)
        );
        fleet.nodes[1].member_only = true;
        assert_eq!(removal(&fleet, &fleet.nodes[0], true), Err(Refusal::LastManager));
    }

    #[test]
    fn a_dead_manager_that_has_yet_to_leave_still_counts_against_the_majority() {
        let mut fleet = managers(3);
        fleet.nodes[2] =
            Node { desired_role: Role::Worker, manager: Some(Manager::default()), ..fleet.nodes[2].clone() };
        assert!(matches!(demotion(&fleet, &fleet.nodes[1]), Err(Refusal::WouldLoseMajority { .. })));
    }
}
