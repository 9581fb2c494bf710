//! The nodes of the control plane, and the state of each.

use crate::Error;
use crate::nodes::{Fleet, Membership, Node, NodeStatus, Raft, Role};
use crate::support::text::{count, list, natural_order};

/// Every node that is meant to have a vote, whatever its health. The first is the reference for new machines.
pub(crate) fn controllers(fleet: &Fleet) -> Vec<&Node> {
    let seniority = |node: &Node| {
        let number = node.id.parse::<u64>().ok();
        (node.member_only, number.is_none(), number, node.created.is_none(), node.created)
    };
    let mut controllers: Vec<_> = fleet.nodes.iter().filter(|node| node.desired_role == Role::Manager).collect();
    controllers.sort_by(|a, b| seniority(a).cmp(&seniority(b)).then_with(|| natural_order(a.name(), b.name())));
    controllers
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MemberState {
    Serving,
    /// It has not started yet, or has no vote yet.
    Joining,
    Dead,
}

impl MemberState {
    pub(crate) fn of(controller: &Node, fleet: &Fleet) -> Self {
        let serves = match fleet.raft {
            Raft::Known => controller.is_reachable_voter(),
            Raft::OnHosts | Raft::External | Raft::Unreadable(_) => controller.status == NodeStatus::Ready,
        };
        let is_learner = controller.manager.as_ref().is_some_and(|manager| manager.learner);
        match serves {
            // An etcd member runs before its node is registered, and long before that is ready. A kubelet that has
            // fallen silent is not on its way in.
            true if controller.member_only
                || controller.trouble.is_some()
                || controller.status == NodeStatus::Unknown =>
            {
                Self::Joining
            }
            true => Self::Serving,
            false if controller.is_voter() => Self::Dead,
            false if is_learner || controller.membership == Membership::Pending => Self::Joining,
            false if controller.status == NodeStatus::Down => Self::Dead,
            false => Self::Joining,
        }
    }
}

/// Names the control-plane nodes that are unreachable, with the commands that replace them.
pub(crate) fn dead_controllers(fleet: &Fleet, target: usize) -> Option<Error> {
    let mut dead = controllers(fleet);
    dead.retain(|node| MemberState::of(node, fleet) == MemberState::Dead);
    let (verb, them) = match dead.len() {
        0 => return None,
        1 => ("is unreachable: it counts", "it"),
        _ => ("are unreachable: they count", "them"),
    };
    let (names, wanted) = (list(dead.iter().map(|node| node.name())), count(target, fleet.system.manager()));
    let error = Error::incomplete(format!("{names} {verb} toward the {wanted}, but not toward quorum"));
    if fleet.quorum().is_some_and(|quorum| !quorum.holds()) {
        let group = fleet.system.group();
        return Some(error.with_hint(format!("{group} has no majority: {}", fleet.system.how_to_regain_majority())));
    }
    let retire = list(dead.iter().map(|node| format!("`daytwo node retire {}`", fleet.argument_for(node))));
    Some(error.with_hint(format!(
        "bring {them} back, or replace {them}: {retire}, then `daytwo ha enable -n {target}{}`",
        fleet.system.ha_enable_flags()
    )))
}
