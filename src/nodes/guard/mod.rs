//! What may be done to a node. Each refusal carries the numbers behind it.

use super::control_plane::{ControlPlane, Lease, Readiness, Route};
use super::{Fleet, Node, NodeStatus, Quorum, Raft, Role, System};
use crate::certs::pod::Component;
use crate::support::text::list;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Refusal {
    reason: Reason,
    system: System,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Reason {
    LastManager,
    /// `word` is what a suggested command calls the node.
    NotAMember {
        word: String,
    },
    MembersUnknown(String),
    NoMajority(Quorum),
    WouldLoseMajority {
        after: Quorum,
        unreachable: Vec<String>,
    },
    /// The nodes in maintenance that the change would depend on.
    InMaintenance(Vec<String>),
    LastMemberInUse,
    NotReady(NodeStatus),
    NoPromotionInPlace,
    ServesUs,
    /// How each of the others is.
    LastApiServer(Vec<String>),
    LastCopy(Component),
    HoldsVirtualAddress,
    VirtualAddressUnknown(String),
    HasMember {
        word: String,
    },
    StillAManager {
        word: String,
    },
    MayBeAlive {
        status: NodeStatus,
        word: String,
    },
}

/// A join needs a majority now. The newcomer answers, so the larger group then has one too.
pub(crate) fn join(fleet: &Fleet) -> Result<(), Refusal> {
    majority_now(fleet)?;
    let is_frail = fleet.quorum().is_some_and(Quorum::holds) && !Quorum::to_depend_on(&fleet.nodes).holds();
    if is_frail { in_maintenance(fleet, fleet.nodes.iter().filter(|node| node.is_voter())) } else { Ok(()) }
}

pub(crate) fn promotion(fleet: &Fleet, node: &Node) -> Result<(), Refusal> {
    if fleet.system == System::Kubernetes {
        return refuse(fleet, Reason::NoPromotionInPlace);
    }
    if node.status != NodeStatus::Ready {
        return refuse(fleet, Reason::NotReady(node.status));
    }
    in_maintenance(fleet, [node])?;
    join(fleet)
}

pub(crate) fn demotion(fleet: &Fleet, node: &Node) -> Result<(), Refusal> {
    let others = || fleet.nodes.iter().filter(|other| other.id != node.id);
    let stays = |other: &&Node| fleet.keeps_member_of(other);
    // An etcd member with no node serves no API, so it does not make up for the last control-plane node.
    let managers = || others().filter(|other| other.keeps_control_plane());
    if managers().next().is_none() {
        return refuse(fleet, Reason::LastManager);
    }
    // A demotion that was cut short after the member left has only to be finished.
    if fleet.raft == Raft::Known && node.manager.is_none() && node.desired_role == Role::Manager {
        return refuse(fleet, Reason::NotAMember { word: fleet.argument_for(node) });
    }
    majority_now(fleet)?;
    if fleet.system == System::Kubernetes && !managers().any(|other| other.status == NodeStatus::Ready) {
        return refuse(fleet, Reason::LastManager);
    }
    if managers().all(|other| other.maintenance.is_some() || other.status != NodeStatus::Ready) {
        in_maintenance(fleet, managers())?;
    }
    if !node.is_voter() {
        return Ok(());
    }
    if fleet.system == System::Kubernetes && fleet.is_local(node) {
        return refuse(fleet, Reason::ServesUs);
    }
    // Others may be on their way out already: the majority must hold before they have left, and after.
    let voters = || others().filter(|other| other.is_voter());
    let is_used = |other: &Node| other.is_dependable_voter() && other.manager.as_ref().is_some_and(|it| !it.unused);
    match [Quorum::to_depend_on(voters()), Quorum::to_depend_on(voters().filter(stays))]
        .into_iter()
        .find(|after| !after.holds())
    {
        None if node.is_reachable_voter() && !voters().filter(stays).any(is_used) => {
            refuse(fleet, Reason::LastMemberInUse)
        }
        None => Ok(()),
        Some(after) => {
            in_maintenance(fleet, voters().filter(|other| other.is_reachable_voter()))?;
            let unreachable = voters().filter(|other| !other.is_reachable_voter()).map(|other| other.name().into());
            refuse(fleet, Reason::WouldLoseMajority { after, unreachable: unreachable.collect() })
        }
    }
}

/// Whether the Kubernetes API goes on without the API server of `node`, for daytwo and for everyone else.
pub(crate) fn api_service(fleet: &Fleet, control_plane: &ControlPlane, node: &Node) -> Result<(), Refusal> {
    if !fleet.may_serve_the_api(node) {
        return Ok(());
    }
    let name = &node.hostname;
    let is_ours = fleet.is_local(node) || control_plane.route == Some(Route::OwnHost(name.clone()));
    if is_ours && node.manager.is_some() {
        return refuse(fleet, Reason::ServesUs);
    }
    let managers = || fleet.nodes.iter().filter(|other| other.id != node.id && other.keeps_control_plane());
    let others = || managers().filter(|other| other.maintenance.is_none());
    if others().all(|other| control_plane.readiness_of(other) != Readiness::Ready) {
        in_maintenance(fleet, managers())?;
        let states = others().map(|other| format!("{}: {}", other.name(), control_plane.readiness_of(other)));
        return refuse(fleet, Reason::LastApiServer(states.collect()));
    }
    // They work through their own node's API server.
    for (component, elected) in control_plane.elected() {
        if elected.may_work_on(node) && !others().any(|other| elected.works_on(other)) {
            return refuse(fleet, Reason::LastCopy(component));
        }
    }
    match &control_plane.virtual_address {
        Lease::HeldOn(holder) if holder == name => refuse(fleet, Reason::HoldsVirtualAddress),
        Lease::Unreadable(cause) => refuse(fleet, Reason::VirtualAddressUnknown(cause.clone())),
        _ => Ok(()),
    }
}

pub(crate) fn removal(fleet: &Fleet, node: &Node, force: bool) -> Result<(), Refusal> {
    let word = || fleet.argument_for(node);
    match &fleet.raft {
        Raft::Unreadable(cause) if node.is_controller() => return refuse(fleet, Reason::MembersUnknown(cause.clone())),
        _ if fleet.is_worker_with_member(node) => return refuse(fleet, Reason::HasMember { word: word() }),
        Raft::External | Raft::OnHosts if node.is_controller() => {
            return refuse(fleet, Reason::StillAManager { word: word() });
        }
        _ if node.manager.is_some() => return refuse(fleet, Reason::StillAManager { word: word() }),
        _ => {}
    }
    // It may be outside the raft group and still be all that serves the API.
    let serves = |other: &Node| other.role == Role::Manager && !other.member_only;
    let is_last = serves(node) && !fleet.nodes.iter().any(|other| other.id != node.id && serves(other));
    if is_last && fleet.system != System::HandRun {
        return refuse(fleet, Reason::LastManager);
    }
    if node.status != NodeStatus::Down && !force {
        return refuse(fleet, Reason::MayBeAlive { status: node.status, word: word() });
    }
    Ok(())
}

/// A group with no members yet is about to be founded, and has no majority to lose.
fn majority_now(fleet: &Fleet) -> Result<(), Refusal> {
    match (&fleet.raft, fleet.quorum()) {
        (Raft::Unreadable(cause), _) => refuse(fleet, Reason::MembersUnknown(cause.clone())),
        (_, Some(now)) if !now.holds() && (now.members() > 0 || fleet.system != System::HandRun) => {
            refuse(fleet, Reason::NoMajority(now))
        }
        _ => Ok(()),
    }
}

/// Refuses if any of `needed` is in maintenance.
fn in_maintenance<'a>(fleet: &Fleet, needed: impl IntoIterator<Item = &'a Node>) -> Result<(), Refusal> {
    let words: Vec<_> =
        needed.into_iter().filter(|node| node.maintenance.is_some()).map(|node| fleet.argument_for(node)).collect();
    if words.is_empty() { Ok(()) } else { refuse(fleet, Reason::InMaintenance(words)) }
}

fn refuse(fleet: &Fleet, reason: Reason) -> Result<(), Refusal> {
    Err(Refusal { reason, system: fleet.system })
}

impl Refusal {
    /// The error for trying to `verb` the node called `name`.
    pub(crate) fn to(self, verb: &str, name: &str) -> Error {
        let system = self.system;
        let (manager, group) = (system.manager(), system.group());
        let (cause, hint) = match &self.reason {
            Reason::LastManager => (
                format!("it is the last {manager} that can serve the cluster"),
                format!("add another first, with `daytwo ha enable{}`", system.ha_enable_flags()),
            ),
            Reason::NotAMember { word } => (
                format!("it is a {manager}, but not a member of {group}"),
                format!("start the machine so that it joins, or drop it with `daytwo node retire {word}`"),
            ),
            Reason::MembersUnknown(cause) => (
                format!("the members of {group} cannot be read: {cause}"),
                "until then, only workers that had no member at the last `daytwo status` can be changed".into(),
            ),
            Reason::NoMajority(now) => (now.describe_loss(system), system.how_to_regain_majority()),
            Reason::WouldLoseMajority { after, unreachable } => (
                format!("{group} would lose its majority ({})", after.describe(system)),
                match unreachable.is_empty() {
                    true => format!("let the demotions under way finish, and add a {manager} first"),
                    false => format!("first bring back or demote {}, which cannot be reached", list(unreachable)),
                },
            ),
            Reason::InMaintenance(words) => (
                format!("the control plane would depend on {}, and a node in maintenance counts as down", list(words)),
                format!("first run {}", list(words.iter().map(|word| format!("`daytwo node maintenance end {word}`")))),
            ),
            Reason::LastMemberInUse => (
                "the API servers' endpoints lead to no other etcd member that is reachable".into(),
                "list the others in each API server's --etcd-servers, and in etcd.external.endpoints of kubeadm-config"
                    .into(),
            ),
            Reason::NotReady(status) => (
                format!("it is not ready (its status is {status}), so it could not join {group}"),
                "bring it back, or choose another node".into(),
            ),
            Reason::NoPromotionInPlace => (
                "a Kubernetes worker cannot become a control-plane node in place".into(),
                format!("join a new one with `daytwo ha enable{}`", system.ha_enable_flags()),
            ),
            Reason::ServesUs => (
                "daytwo talks to its API server, which would stop with its etcd member".into(),
                "connect through the load balancer, or to another control-plane node".into(),
            ),
            Reason::LastApiServer(others) => (
                format!("no other API server is ready ({})", others.join("; ")),
                "bring one back first; daytwo asks each at its own address, so it needs a route there".into(),
            ),
            Reason::LastCopy(component) => (
                format!("it runs the only {component} that is ready"),
                "bring another back first; `daytwo status` says where it is missing".into(),
            ),
            Reason::HoldsVirtualAddress => (
                "its kube-vip holds the cluster's virtual address, and could keep it after its API server stops".into(),
                format!("stop kube-vip on {name} first, so that the address moves"),
            ),
            Reason::VirtualAddressUnknown(cause) => {
                (format!("cannot tell whether it holds kube-vip's address: {cause}"), "run the command again".into())
            }
            Reason::HasMember { word } => (
                "it runs an etcd member, and not even --force removes one".into(),
                format!("run `daytwo node retire {word}`"),
            ),
            Reason::StillAManager { word } => (
                format!("it is a {manager}, and not even --force removes one"),
                format!("run `daytwo node demote {word}` first, or `daytwo node retire {word}` for every step"),
            ),
            Reason::MayBeAlive { status, word } => (
                format!("it is not down (its status is {status})"),
                format!("`daytwo node retire {word}` drains it first; --force removes it as it is"),
            ),
        };
        let message = format!("cannot {verb} {name}: {cause}");
        if matches!(self.reason, Reason::NotAMember { .. }) {
            Error::not_found(message)
        } else {
            Error::refused(message)
        }
        .with_hint(hint)
    }
}

#[cfg(test)]
mod tests;
