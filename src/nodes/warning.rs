//! What the operator should know of a change that the guards let through.

use super::control_plane::{ControlPlane, Lease, Readiness, Route};
use super::{Availability, Fleet, Node, Quorum, Raft, System};

pub(crate) fn even_group(system: System, before: Quorum, after: Quorum) -> Option<String> {
    let members = after.members();
    (members != before.members() && members > 0 && members.is_multiple_of(2)).then(|| {
        format!("{members} {}s are no safer than {}: use an odd number, not an even one", system.member(), members - 1)
    })
}

/// Whether one more loss would end its majority. Of a group of one, nobody expects otherwise.
fn has_none_to_spare(quorum: &Quorum) -> bool {
    quorum.members() > 1 && quorum.holds() && quorum.failures_tolerated() == 0
}

/// A drain is mostly followed by a reboot.
pub(crate) fn drain(fleet: &Fleet, node: &Node) -> Option<String> {
    if matches!(fleet.raft, Raft::Unreadable(_)) && node.is_controller() {
        return Some(format!("cannot tell whether {} can spare {} for a reboot", fleet.system.group(), node.name()));
    }
    let quorum = fleet.quorum().map(|_| Quorum::to_depend_on(&fleet.nodes)).filter(has_none_to_spare)?;
    node.is_dependable_voter().then(|| {
        let (name, group) = (node.name(), fleet.system.group());
        format!("do not reboot {name}: {group} would lose its majority ({})", quorum.describe(fleet.system))
    })
}

/// Of a node that is given work again by hand.
pub(crate) fn still_in_maintenance(fleet: &Fleet, node: &Node) -> Option<String> {
    (node.maintenance.is_some() && node.availability == Availability::Active).then(|| {
        format!(
            "{} is still in maintenance: run `daytwo node maintenance end {}`",
            node.name(),
            fleet.argument_for(node)
        )
    })
}

/// Of a node that is drained or removed. It may run a member at an address that its Node does not list.
pub(crate) fn unplaced_member(fleet: &Fleet, node: &Node) -> Option<String> {
    let quorum = fleet.unplaced.filter(has_none_to_spare)?;
    node.manager.is_none().then(|| {
        format!(
            "before {} is switched off, make sure that it runs no etcd member: daytwo cannot tell where each is ({})",
            node.name(),
            quorum.describe(fleet.system)
        )
    })
}

pub(crate) fn drain_of_api_server(fleet: &Fleet, control_plane: &ControlPlane, node: &Node) -> Option<String> {
    let others: Vec<_> = fleet.nodes.iter().filter(|it| it.id != node.id && it.keeps_control_plane()).collect();
    let is_ready = |node: &Node| node.maintenance.is_none() && control_plane.readiness_of(node) == Readiness::Ready;
    (is_ready(node) && !others.is_empty() && !others.into_iter().any(is_ready))
        .then(|| format!("do not reboot {}: no other API server is ready", node.name()))
}

/// Of a node that is demoted, and stays in the cluster.
pub(crate) fn kubelet_left_behind(fleet: &Fleet, node: &Node) -> Option<String> {
    (fleet.has_stacked_etcd() && !node.member_only).then(|| {
        format!(
            "{} is left cordoned: if its kubelet uses its own API server, as kubeadm sets it up from 1.33, it goes \
             NotReady and loses its pods undrained. To keep the host, run `daytwo node retire {}`, then `kubeadm \
             reset` and `kubeadm join` there",
            node.name(),
            fleet.argument_for(node)
        )
    })
}

pub(crate) fn connection_lost(fleet: &Fleet, node: &Node) -> Option<String> {
    fleet.is_local(node).then(|| {
        let (name, manager) = (node.name(), fleet.system.manager());
        format!("{name} is the {manager} that daytwo talks to, and will stop answering for the cluster")
    })
}

/// What `guard::api_service` cannot rule out.
pub(crate) fn api_service(control_plane: &ControlPlane, node: &Node) -> Vec<String> {
    let name = &node.hostname;
    let tunnel = (control_plane.route == Some(Route::Relayed(name.clone()))).then(|| {
        format!(
            "{name} answers through a loopback port or a proxy; if that leads to no other node, daytwo cannot finish"
        )
    });
    let unseen = match &control_plane.virtual_address {
        Lease::Forbidden(cause) => Some(format!("cannot tell whether {name} holds kube-vip's address: {cause}")),
        _ => None,
    };
    tunnel.into_iter().chain(unseen).collect()
}

/// Of a node that is demoted or removed.
pub(crate) fn cluster_api(node: &Node) -> Option<String> {
    let (name, machine) = (node.name(), node.machine.as_ref()?);
    Some(format!(
        "Cluster API manages {name}, and will keep its host; to have it replaced, delete the Machine {machine} on the \
         management cluster"
    ))
}
