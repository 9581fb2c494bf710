//! What is wrong with the nodes and their quorum. Advice is given only where it can work.

use super::finding::{Area, Finding, some_of};
use crate::nodes::{Availability, Fleet, Membership, Node, NodeStatus, Quorum, Raft, Reachability, Role, System};
use crate::support::duration::DAY;
use crate::support::severity::Severity;
use crate::support::text::{count, shell_word};
use crate::support::timestamp::Timestamp;

/// `is_frozen` says that etcd takes no writes, as under an alarm.
pub(crate) fn in_fleet(fleet: &Fleet, is_frozen: bool) -> Vec<Finding> {
    let expects_quorum = fleet.system != System::HandRun || fleet.nodes.iter().any(Node::is_voter);
    let quorum = fleet.quorum().filter(|_| expects_quorum);
    let can_change = !is_frozen && quorum.is_none_or(Quorum::holds);
    // A join or a removal that is left half done comes first, and has its own advice.
    let can_grow = fleet.raft == Raft::Known && fleet.nodes.iter().all(|node| in_member(fleet, node).is_none());
    let mut findings = Vec::from_iter(quorum.and_then(|quorum| in_quorum(quorum, fleet.system, can_grow)));
    findings.extend(fleet.nodes.iter().filter_map(|node| in_member(fleet, node)));
    let joined = || fleet.nodes.iter().filter(|node| !node.member_only && node.membership == Membership::Accepted);
    for (status, word) in [(NodeStatus::Down, "down"), (NodeStatus::Unknown, "with unknown status")] {
        let names: Vec<_> = joined().filter(|node| node.status == status).map(Node::name).collect();
        if !names.is_empty() {
            let message = format!("{} {word}: {}", count(names.len(), "node"), some_of(&names));
            findings.push(Finding::new(Severity::Warning, Area::Nodes, message));
        }
    }
    let paused = if fleet.system == System::Kubernetes { "cordoned" } else { "paused" };
    for (availability, word) in [(Availability::Drain, "drained"), (Availability::Pause, paused)] {
        let idle: Vec<_> =
            joined().filter(|node| node.availability == availability && node.maintenance.is_none()).collect();
        let names: Vec<_> = idle.iter().map(|node| node.name()).collect();
        let message = format!("{} left {word}: {}", count(names.len(), "node"), some_of(&names));
        let hint = idle.iter().find(|node| node.status == NodeStatus::Ready).map(|node| {
            format!("when it is due back, run `daytwo node update {} --availability active`", fleet.argument_for(node))
        });
        findings
            .extend((!idle.is_empty()).then(|| Finding { hint, ..Finding::new(Severity::Ok, Area::Nodes, message) }));
    }
    if !can_change {
        let unworkable = findings.iter_mut().filter(|finding| finding.status < Severity::Critical);
        unworkable.for_each(|finding| finding.hint = None);
    }
    findings
}

/// A maintenance is meant, and so only worth knowing, unless a reboot has long been stuck in it.
pub(crate) fn in_maintenance(fleet: &Fleet, now: Timestamp) -> Vec<Finding> {
    let finding = |node: &Node| {
        let record = node.maintenance.as_ref()?;
        let is_stuck = record.reboot.is_some() && record.since.after(DAY) < now;
        let message = format!("{} has been in maintenance for {}", node.name(), record.describe(now));
        let hint = match record.reboot {
            Some(_) => "if that command has stopped, run it again".into(),
            None => format!("when it is due back, run `daytwo node maintenance end {}`", fleet.argument_for(node)),
        };
        Some(
            Finding::new(if is_stuck { Severity::Warning } else { Severity::Ok }, Area::Nodes, message).with_hint(hint),
        )
    };
    fleet.nodes.iter().filter_map(finding).collect()
}

pub(crate) fn unreadable(system: System, cause: &str) -> Finding {
    Finding::new(Severity::Critical, Area::Quorum, format!("cannot list the {}s: {cause}", system.member()))
}

pub(super) fn in_quorum(quorum: Quorum, system: System, can_grow: bool) -> Option<Finding> {
    if !quorum.holds() {
        let message = format!("{} has no majority: {}", system.group(), quorum.describe(system));
        return Some(
            Finding::new(Severity::Critical, Area::Quorum, message).with_hint(system.how_to_regain_majority()),
        );
    }
    (quorum.members() == 2).then(|| {
        let message = format!("there are two {}s, so losing either stops the cluster", system.member());
        let hint = format!("add a third with `daytwo ha enable{}`", system.ha_enable_flags());
        Finding { hint: can_grow.then_some(hint), ..Finding::new(Severity::Warning, Area::Quorum, message) }
    })
}

fn in_member(fleet: &Fleet, node: &Node) -> Option<Finding> {
    let (name, is_kubernetes) = (node.name(), fleet.system == System::Kubernetes);
    let is_ours_to_grow = fleet.raft == Raft::Known;
    let word = || if node.member_only { shell_word(&node.id) } else { fleet.argument_for(node) };
    let (retire, demote) =
        (|| format!("`daytwo node retire {}`", word()), || format!("`daytwo node demote {}`", word()));
    let enable = || format!("`daytwo ha enable{}`", fleet.system.ha_enable_flags());
    let unless_joining = || format!("unless it is joining, remove it with {}", retire());
    let (problem, hint) = match fleet.unfinished_role(node) {
        _ if node.member_only && is_ours_to_grow => ("is an etcd member with no Kubernetes node", unless_joining()),
        Some(Role::Worker) => ("is only partly demoted", format!("finish the demotion with {}", demote())),
        Some(Role::Manager) if node.is_voter() && is_kubernetes => {
            ("has a voting etcd member, but no control-plane label", format!("restore the label, or run {}", demote()))
        }
        Some(Role::Manager) if node.is_voter() => (
            "votes in the raft group, but its role is still worker",
            format!("wait for its promotion to finish, or run {}", demote()),
        ),
        Some(Role::Manager) if node.manager.is_some() => (
            if is_kubernetes { "is an etcd learner, so it has no vote" } else { "is a learner, so it has no vote" },
            format!("finish the join with `daytwo ha enable`, or undo it with {}", retire()),
        ),
        Some(Role::Manager) if is_kubernetes => ("is a control-plane node with no etcd member", unless_joining()),
        Some(Role::Manager) => {
            ("is a manager, but has not joined the raft group", format!("start it, or run {}", retire()))
        }
        None if node.is_voter() && !node.is_reachable_voter() && fleet.quorum().is_some() => (
            match node.manager.as_ref().filter(|_| is_kubernetes && !node.member_only).map(|it| it.reachability) {
                Some(Reachability::Unknown) => "has an etcd member without a leader",
                Some(_) => "has an unreachable etcd member",
                None => "is unreachable",
            },
            match is_ours_to_grow {
                true => format!("bring it back, or run {} and then {}", retire(), enable()),
                false => "bring it back, or replace it with the tool that installed etcd".into(),
            },
        ),
        None => return None,
    };
    Some(Finding::new(Severity::Warning, Area::Quorum, format!("{name} {problem}")).with_hint(hint))
}
