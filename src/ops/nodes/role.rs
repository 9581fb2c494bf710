//! Promotion and demotion: guard, write, and wait until the raft group shows it.

use std::time::Duration;

use super::NodeSession;
use crate::nodes::steady::Steadiness;
use crate::nodes::{AfterDemotion, Fleet, Node, Role, Spec, guard};
use crate::support::clock::Deadline;
use crate::support::duration;
use crate::{Error, ErrorKind, Result};

pub(super) const POLL: Duration = Duration::from_millis(500);
/// How often a write that lost a race is planned again.
pub(super) const ATTEMPTS: usize = 10;

impl NodeSession<'_> {
    /// Promotes one node under the guards, and gives the fleet once it is a reachable voter.
    pub(crate) fn promote(&mut self, id: &str, timeout: Duration) -> Result<Fleet> {
        let mut attempts = 1..ATTEMPTS;
        let node = loop {
            let fleet = self.observe()?;
            let node = fleet.with_id(id).ok_or_else(|| gone(id))?.clone();
            if node.desired_role == Role::Manager {
                break node;
            }
            guard::promotion(&fleet, &node).map_err(|refusal| refusal.to("promote", node.name()))?;
            match self.source().update(&node, &Spec { role: Role::Manager, ..node.spec() }) {
                Err(error) if error.kind() == ErrorKind::Conflict && attempts.next().is_some() => {}
                written => break written.map(|_| node)?,
            }
        };
        self.await_voter(&node, timeout)
    }

    pub(crate) fn await_voter(&mut self, node: &Node, timeout: Duration) -> Result<Fleet> {
        let joined = |fleet: &Fleet| fleet.with_id(&node.id).is_some_and(Node::is_reachable_voter);
        self.await_role(node, "a reachable manager", timeout, |session| Ok(Some(session.observe()?).filter(joined)))
    }

    pub(super) fn await_worker(&mut self, node: &Node, timeout: Duration) -> Result<AfterDemotion> {
        self.await_role(node, "a worker", timeout, |session| {
            Ok(Some(session.source().observe_after_demotion(node)?).filter(|after| match after {
                AfterDemotion::Seen(fleet) => !fleet.with_id(&node.id).is_some_and(Node::is_controller),
                AfterDemotion::SteppedDown { .. } => true,
            }))
        })
    }

    /// Reads may fail while the group elects a leader, so a failure counts only at the end.
    fn await_role<T>(
        &mut self,
        node: &Node,
        goal: &str,
        timeout: Duration,
        mut reached: impl FnMut(&mut Self) -> Result<Option<T>>,
    ) -> Result<T> {
        let deadline = Deadline::after(&*self.cluster.clock, timeout);
        loop {
            let cause = match reached(self) {
                Ok(Some(result)) => return Ok(result),
                Ok(None) => String::new(),
                Err(error) => format!(": {error}"),
            };
            if !self.is_connected() || !deadline.pause(POLL / 2) {
                let (name, waited) = (node.name(), duration::exact(timeout));
                return Err(Error::incomplete(format!("{name} was not seen to become {goal} within {waited}{cause}"))
                    .with_hint("the change may still finish: see `daytwo node ls`, or run the command again"));
            }
        }
    }

    /// Gives a fleet in which `node` may be demoted. Where reachability lags, that has held for some seconds.
    pub(super) fn clear_to_demote(&mut self, fleet: Fleet, node: &Node, timeout: Duration) -> Result<Fleet> {
        let check = |fleet: &Fleet| {
            let node = fleet.with_id(&node.id).ok_or_else(|| gone(node.name()))?;
            guard::demotion(fleet, node).map_err(|refusal| refusal.to("demote", node.name()))
        };
        check(&fleet)?;
        if !self.source().reachability_lags() {
            return Ok(fleet);
        }
        let (cluster, mut steadiness) = (self.cluster, Steadiness::default());
        cluster.operator.step(&format!("Checking that the managers stay reachable before demoting {}", node.name()));
        let deadline = Deadline::after(&*cluster.clock, timeout.max(Steadiness::SHORTEST_WAIT));
        loop {
            let asked = cluster.clock.elapsed();
            let read = self.observe();
            let steady = steadiness.see(read.as_ref(), asked, cluster.clock.elapsed());
            if let Ok(fleet) = read {
                check(&fleet)?;
                if steady {
                    return Ok(fleet);
                }
            }
            if !deadline.pause(POLL) || steadiness.is_hopeless() {
                return Err(Error::refused(format!("cannot demote {}: {}", node.name(), steadiness.doubt()))
                    .with_hint(
                        "nothing was changed; see `daytwo status`, and try again when the managers are steady",
                    ));
            }
        }
    }
}

pub(super) fn gone(name: &str) -> Error {
    Error::not_found(format!("node {name} is no longer in the cluster"))
}
