//! What the node and HA operations need of a backend. A backend decides nothing: the guards ran before.

use std::collections::HashSet;

use super::control_plane::ControlPlane;
use super::{Demand, Fleet, Node, Spec, Task, Workload};
use crate::Result;
use crate::support::timestamp::Timestamp;

/// Every call has a deadline. A write that may or may not have applied fails as `Incomplete`.
///
/// Writes give back lines for the operator, such as what is left to do on the host.
pub(crate) trait NodeSource {
    /// Reads every node afresh.
    fn observe(&mut self) -> Result<Fleet>;

    /// What serves the API and schedules, where that is not the members themselves.
    fn control_plane(&mut self, _fleet: &Fleet) -> Result<Option<ControlPlane>> {
        Ok(None)
    }

    /// Refuses when the last `observe` showed that no write can succeed.
    fn check_takes_writes(&self) -> Result<()> {
        Ok(())
    }

    /// The tasks of one node, finished ones included.
    fn tasks_on(&mut self, node: &Node) -> Result<Vec<Task>>;

    fn workload(&mut self, fleet: &Fleet) -> Result<Workload>;

    /// The IDs of those tasks of the last `workload` whose volumes tie them to their node.
    fn tied_by_volume(&mut self, _fleet: &Fleet) -> Result<HashSet<String>> {
        Ok(HashSet::new())
    }

    /// Who else is taking a node or a component down just now, going by their lock.
    fn other_disruption(&mut self) -> Result<Option<String>> {
        Ok(None)
    }

    /// What the controller of a service wants. It is no older than the last `workload`.
    fn demand(&mut self, _service: &str) -> Result<Demand> {
        Ok(Demand::Unknown("it has no controller".into()))
    }

    /// Sets the node's spec. `Conflict` when the node is no longer at `node.version`, and nothing changed.
    ///
    /// Where there is an `etcd`, a new role only marks the node as being demoted. Elsewhere, a demotion that was cut
    /// short is asked for again, with a spec that the node has already.
    fn update(&mut self, node: &Node, spec: &Spec) -> Result<Vec<String>>;

    /// Removes a node that has no part in the quorum, ready or not.
    fn remove(&mut self, node: &Node, now: Timestamp) -> Result<Vec<String>>;

    /// Whether a member may read as reachable for some seconds after it went silent.
    fn reachability_lags(&self) -> bool {
        false
    }

    /// Whether a drained node's tasks stay until they are evicted.
    fn needs_eviction(&self) -> bool {
        false
    }

    /// Asks a drained node's tasks to leave. It is called until none is held back.
    fn evict(&mut self, _node: &Node) -> Result<Eviction> {
        Ok(Eviction::default())
    }

    /// Like `observe`, but the node that was demoted may be the one that answers.
    fn observe_after_demotion(&mut self, _node: &Node) -> Result<AfterDemotion> {
        self.observe().map(AfterDemotion::Seen)
    }

    /// Fails unless we have the right to grow the control plane, and it is the operator's own.
    fn check_control_plane(&mut self, _fleet: &Fleet) -> Result<()> {
        Ok(())
    }

    /// Where members do not follow their nodes' roles by themselves.
    fn etcd(&mut self) -> Option<&mut dyn EtcdControlPlane> {
        None
    }
}

/// The tasks that one round of evictions left on their node.
#[derive(Default)]
pub(crate) struct Eviction {
    /// Each line names a task that is held back, and by what.
    pub(crate) held: Vec<String>,
    /// Those that came after the cordon and tolerate it. They are left alone.
    pub(crate) returned: Vec<String>,
}

pub(crate) enum AfterDemotion {
    Seen(Fleet),
    /// The endpoint says that it is a worker now, which proves the demotion, and no other is known.
    SteppedDown {
        /// The command that connects to another manager.
        reconnect: String,
    },
}

/// Each method is one call, made to the members as they were last read. `Conflict` means that nothing changed, and
/// that the same call may pass later.
pub(crate) trait EtcdControlPlane {
    /// The members alone, each as a node. This needs no API server.
    fn members(&mut self) -> Result<Vec<Node>>;

    fn move_leader(&mut self, to: &Node) -> Result<()>;

    fn promote_learner(&mut self, node: &Node) -> Result<()>;

    /// Gives the member's ID and address, for the report.
    fn remove_member(&mut self, node: &Node) -> Result<String>;

    /// Takes off the control-plane labels and taints, and the mark of the demotion.
    fn remove_role_labels(&mut self, node: &Node) -> Result<()>;

    /// Takes off the mark alone.
    fn cancel_demotion(&mut self, node: &Node) -> Result<()>;
}
