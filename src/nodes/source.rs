//! What the node and HA operations need of a backend. A backend decides nothing: the guards ran before.

use super::{Fleet, Node, Spec, Task, Workload};
use crate::Result;
use crate::support::timestamp::Timestamp;

/// Every call has a deadline. A write that may or may not have applied fails as `Incomplete`.
///
/// Writes give back lines for the operator, such as what is left to do on the host.
pub(crate) trait NodeSource {
    /// Reads every node afresh.
    fn observe(&mut self) -> Result<Fleet>;

    /// The tasks of one node, finished ones included.
    fn tasks_on(&mut self, node: &Node) -> Result<Vec<Task>>;

    fn workload(&mut self, fleet: &Fleet) -> Result<Workload>;

    /// Sets the node's spec. `Conflict` when the node is no longer at `node.version`, and nothing changed.
    ///
    /// A demotion that was cut short is asked for again, with a spec that the node has already.
    fn update(&mut self, node: &Node, spec: &Spec) -> Result<Vec<String>>;

    /// Removes a node that is no member of the raft group, ready or not.
    fn remove(&mut self, node: &Node, now: Timestamp) -> Result<Vec<String>>;

    /// Whether a member may read as reachable for some seconds after it went silent.
    fn reachability_lags(&self) -> bool {
        false
    }

    /// Whether anything moves the tasks of a drained node.
    fn has_scheduler(&self) -> bool {
        true
    }

    /// Asks a drained node's tasks to leave, where the cluster does not by itself. It is called until it
    /// gives no more lines, each of which names a task that is held back, and by what.
    fn evict(&mut self, _node: &Node) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Like `observe`, but the node that was demoted may be the one that answers.
    fn observe_after_demotion(&mut self, _node: &Node) -> Result<AfterDemotion> {
        self.observe().map(AfterDemotion::Seen)
    }

    /// Fails unless we have the right to grow the control plane, and it is the operator's own.
    fn check_control_plane(&mut self, _fleet: &Fleet) -> Result<()> {
        Ok(())
    }

    /// Does our part of a join that is being waited for, such as promoting a learner that has caught up.
    fn advance_join(&mut self, _fleet: &Fleet) -> Result<()> {
        Ok(())
    }

    /// Clears what a failed join left in the raft group: members that `before` lacks and that are not healthy voters.
    fn abandon_join(&mut self, _before: &Fleet) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

pub(crate) enum AfterDemotion {
    Seen(Fleet),
    /// The endpoint says that it is a worker now, which proves the demotion, and no other is known.
    SteppedDown {
        /// The command that connects to another manager.
        reconnect: String,
    },
}
