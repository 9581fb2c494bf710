//! The last guard before a manager is demoted or taken away, which needs the cluster itself.

use std::time::Duration;

use super::NodeSession;
use crate::nodes::stability::StabilityCheck;
use crate::nodes::{Fleet, Node, guard};
use crate::ops::Operation;
use crate::support::wait::Poll;
use crate::{Error, Result};

const POLL: Duration = Duration::from_millis(500);

/// Gives a fleet in which `node` may be demoted. Where reachability lags, that has held for some seconds.
pub(super) fn check_demotion(op: &Operation<'_>, nodes: &mut NodeSession, fleet: Fleet, node: &Node) -> Result<Fleet> {
    let check = |fleet: &Fleet| {
        guard::demotion(fleet, fleet.still_has(&node.id)?).map_err(|refusal| refusal.to("demote", node.name()))
    };
    await_stable(op, nodes, fleet, node, "demote", &check)
}

/// Gives a fleet that passes `check`, before what `verb` says is done to `node`.
pub(super) fn await_stable(
    op: &Operation<'_>,
    nodes: &mut NodeSession,
    fleet: Fleet,
    node: &Node,
    verb: &str,
    check: &dyn Fn(&Fleet) -> Result<()>,
) -> Result<Fleet> {
    let unstable = |stability: &StabilityCheck| {
        Error::refused(format!("cannot {verb} {}: {}", node.name(), stability.reason()))
            .with_hint("see `daytwo status`, and try again when the managers are stable")
    };
    check(&fleet)?;
    if !nodes.source().reachability_lags() {
        return Ok(fleet);
    }
    let (clock, mut stability) = (&*op.cluster.clock, StabilityCheck::default());
    let what = format!("the managers to stay reachable, in order to {verb} {}", node.name());
    let wait = op.waiter().wait(what, op.timeout.max(StabilityCheck::SHORTEST_WAIT)).every(POLL);
    let stable = wait.until(|| {
        let asked = clock.elapsed();
        let read = nodes.observe();
        let is_stable = stability.see(read.as_ref(), asked, clock.elapsed());
        read.iter().try_for_each(check)?;
        if stability.is_hopeless() {
            return Err(unstable(&stability));
        }
        Ok(Poll::tolerating(read.map(|fleet| is_stable.then_some(fleet))))
    });
    stable.map_err(|stop| stop.on_timeout(|_| unstable(&stability)))
}
