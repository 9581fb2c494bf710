//! `node rm`.

use super::live::LiveChange;
use super::plan::Tasks;
use super::report::NodeAction;
use super::{NodeChangeOptions, NodeChangeReport, NodeRemoval, NodeSession};
use crate::Result;
use crate::nodes::{Node, guard};
use crate::ops::{BlockedBy, Cluster, Operation};
use crate::support::retry::retry_on_conflict;

impl Cluster {
    /// Removes workers as they are. If a guard refuses any of them, none is removed.
    pub fn remove_nodes(
        &self,
        names: &[impl AsRef<str>],
        removal: NodeRemoval,
        options: NodeChangeOptions,
    ) -> Result<NodeChangeReport> {
        let op = self.begin("node rm", BlockedBy::Removals, options.timeout);
        let mut nodes = op.open_nodes(options.dry_run)?;
        let fleet = nodes.observe()?;
        let leaving = fleet.find_all(names)?;
        let ids: Vec<_> = leaving.iter().map(|node| node.id.clone()).collect();
        // A node's own refusal says more than the storage's, and needs no call to Ceph.
        for node in &leaving {
            guard::removal(&fleet, node, removal.force).map_err(|refusal| refusal.to("remove", node.name()))?;
        }
        let mut nodes = nodes.check_storage(&op, &leaving, removal)?;

        let mut plan = nodes.plan(&op, fleet, Tasks::Ignored, options)?;
        plan.remove_all(&ids, removal.force)?;
        plan.review(&op, &mut nodes)?;
        if options.dry_run {
            return plan.preview(&op, nodes);
        }
        if !nodes.is_connected() {
            return plan.save(&op, nodes);
        }

        let mut change = LiveChange::start(op, nodes, plan);
        let result = ids.iter().try_for_each(|id| change.remove(id, removal.force));
        change.finish(result)
    }
}

impl NodeSession {
    /// Refuses to lose hosts whose OSDs Ceph needs.
    pub(super) fn check_storage(self, op: &Operation<'_>, leaving: &[&Node], removal: NodeRemoval) -> Result<Self> {
        if removal.ignore_storage {
            return Ok(self);
        }
        let hosts: Vec<_> =
            leaving.iter().filter(|node| !node.member_only).map(|node| node.hostname.as_str()).collect();
        match self.state().connections.storage {
            None => op.cluster.check_storage_can_lose(self.state(), &hosts).map(|()| self),
            Some(_) => self.unlocked(op, |state| op.cluster.check_storage_can_lose(state, &hosts)),
        }
    }
}

impl LiveChange<'_> {
    pub(super) fn remove(&mut self, id: &str, force: bool) -> Result<()> {
        retry_on_conflict(|| {
            let fleet = self.nodes.observe()?;
            let node = fleet.still_has(id)?;
            guard::removal(&fleet, node, force).map_err(|refusal| refusal.to("remove", node.name()))?;
            let now = self.op.cluster.clock.now();
            let notes = self.op.step(&format!("removing {}", node.name()), || self.nodes.source().remove(node, now))?;
            self.report.notes.extend(notes);
            self.report.did(NodeAction::Remove, node, "");
            Ok(())
        })
    }
}
