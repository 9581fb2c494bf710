//! Promotion: guard, write, and wait until the node votes.

use super::NodeSession;
use crate::Result;
use crate::nodes::{Fleet, Node, Role, Spec, guard};
use crate::ops::Operation;
use crate::support::retry::retry_on_conflict;
use crate::support::wait::Poll;

/// Promotes one node of a connected cluster, and gives the fleet once it is a reachable voter.
pub(crate) fn promote(op: &Operation<'_>, nodes: &mut NodeSession, id: &str) -> Result<Fleet> {
    let node = retry_on_conflict(|| {
        let fleet = nodes.observe()?;
        let node = fleet.still_has(id)?;
        if node.desired_role != Role::Manager {
            guard::promotion(&fleet, node).map_err(|refusal| refusal.to("promote", node.name()))?;
            let spec = Spec { role: Role::Manager, ..node.spec() };
            op.step(&format!("promoting {}", node.name()), || nodes.source().update(node, &spec))?;
        }
        Ok(node.clone())
    })?;
    wait_for_voter(op, nodes, &node)
}

pub(super) fn wait_for_voter(op: &Operation<'_>, nodes: &mut NodeSession, node: &Node) -> Result<Fleet> {
    let votes = |fleet: &Fleet| fleet.with_id(&node.id).is_some_and(Node::is_reachable_voter);
    // Reads may fail while a leader is elected.
    let wait = op.wait(format!("{} to become a reachable manager", node.name()));
    wait.until(|| Ok(Poll::tolerating(nodes.observe().map(|fleet| Some(fleet).filter(votes)))))
        .map_err(|stop| stop.with_timeout_hint(super::MAY_STILL_FINISH))
}
