//! `node rm` and `node retire`.

use super::NodeSession;
use super::change::{Course, NodeChangeOptions, Run, ids_of};
use super::report::{NodeAction, NodeChangeReport};
use super::role::{ATTEMPTS, gone};
use super::update::Endpoint;
use crate::nodes::update::NodeUpdate;
use crate::nodes::{Availability, Fleet, Node, NodeStatus, Raft, Role, guard};
use crate::ops::Cluster;
use crate::support::text::{list, shell_word};
use crate::{Error, ErrorKind, Result};

/// The guards that a removal may pass over. The quorum guards are not among them.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct NodeRemoval {
    /// Removes a node that is not down. Retiring implies it.
    pub force: bool,
    /// Removes a node although Ceph needs its OSDs, or does not answer.
    pub ignore_storage: bool,
}

impl Cluster {
    /// Removes workers as they are. If a guard refuses any of them, none is removed.
    pub fn remove_nodes(
        &self,
        names: &[impl AsRef<str>],
        removal: NodeRemoval,
        options: NodeChangeOptions,
    ) -> Result<NodeChangeReport> {
        self.change_nodes(options.dry_run)?.remove(names, removal, options)
    }

    /// Checks every guard, then drains the node, waits for its tasks to move, demotes it and removes it.
    pub fn retire_node(
        &self,
        name: &str,
        removal: NodeRemoval,
        options: NodeChangeOptions,
    ) -> Result<NodeChangeReport> {
        self.change_nodes(options.dry_run)?.retire(name, removal, options)
    }
}

impl NodeSession<'_> {
    pub(super) fn remove(
        mut self,
        names: &[impl AsRef<str>],
        removal: NodeRemoval,
        options: NodeChangeOptions,
    ) -> Result<NodeChangeReport> {
        self.state().blocks.allow_removal()?;
        let fleet = self.observe()?;
        let ids = ids_of(&fleet, names)?;
        // A node's own refusal says more than the storage's, and needs no call to Ceph.
        for node in ids.iter().filter_map(|id| fleet.with_id(id)) {
            guard::removal(&fleet, node, removal.force).map_err(|refusal| refusal.to("remove", node.name()))?;
        }
        let course = Course { command: "node rm", options, drains: false, asks: false };
        self.clear_of_storage(&fleet, &ids, removal)?
            .carry_out(fleet, &course, |run| ids.iter().try_for_each(|id| run.remove(id, removal.force)))
    }

    pub(super) fn retire(
        mut self,
        name: &str,
        removal: NodeRemoval,
        options: NodeChangeOptions,
    ) -> Result<NodeChangeReport> {
        self.state().blocks.allow_removal()?;
        let fleet = self.observe()?;
        let ids = ids_of(&fleet, &[name])?;
        let course = Course { command: "node retire", options, drains: true, asks: true };
        self.clear_of_storage(&fleet, &ids, removal)?
            .carry_out(fleet, &course, |run| ids.iter().try_for_each(|id| run.retire(id, removal)))
    }

    fn clear_of_storage(self, fleet: &Fleet, ids: &[String], removal: NodeRemoval) -> Result<Self> {
        if removal.ignore_storage {
            return Ok(self);
        }
        let nodes = ids.iter().filter_map(|id| fleet.with_id(id)).filter(|node| !node.member_only);
        let (cluster, hosts): (_, Vec<_>) = (self.cluster, nodes.map(|node| node.hostname.as_str()).collect());
        if self.state().connections.storage.is_none() {
            return cluster.check_storage_can_lose(self.state(), &hosts).map(|()| self);
        }
        let session = self.unlocked(|state| cluster.check_storage_can_lose(state, &hosts))?;
        session.state().blocks.allow_removal().map(|()| session)
    }
}

impl Run<'_, '_> {
    fn remove(&mut self, id: &str, force: bool) -> Result<()> {
        let mut attempts = 1..ATTEMPTS;
        loop {
            let fleet = self.session.observe()?;
            let node = fleet.with_id(id).ok_or_else(|| gone(id))?;
            guard::removal(&fleet, node, force).map_err(|refusal| refusal.to("remove", node.name()))?;
            let now = self.session.cluster.clock.now();
            match self.session.source().remove(node, now) {
                Err(error) if error.kind() == ErrorKind::Conflict && attempts.next().is_some() => continue,
                removed => self.report.notes.extend(removed?),
            }
            self.report.did(NodeAction::Remove, node, "");
            return Ok(());
        }
    }

    fn retire(&mut self, id: &str, removal: NodeRemoval) -> Result<()> {
        let fleet = self.session.observe()?;
        let node = fleet.with_id(id).ok_or_else(|| gone(id))?;
        // A manager that never joined the raft group has nothing to leave.
        let demotes = node.manager.is_some() || (node.is_controller() && fleet.raft != Raft::Known);
        if demotes {
            guard::demotion(&fleet, node).map_err(|refusal| refusal.to("retire", node.name()))?;
        }
        if !node.member_only {
            let drain = self.forecast(&fleet, node)?;
            if node.status != NodeStatus::Down {
                if !drain.stranded.is_empty() {
                    let (name, services) = (node.name(), list(&drain.stranded));
                    return Err(Error::refused(format!("cannot retire {name}: nowhere else to run {services}"))
                        .with_hint("make a node that fits them active, or change or remove those services"));
                }
                let drain = NodeUpdate { availability: Some(Availability::Drain), wait: true, ..NodeUpdate::default() };
                self.update(id, &drain)?;
                if let Some(stranded) = self.report.error.take() {
                    return Err(stranded);
                }
            }
        }
        if demotes {
            self.check_again(node, removal)?;
        }
        if demotes && let Endpoint::SteppedDown { reconnect } = self.update(id, &NodeUpdate::to_role(Role::Worker))? {
            self.report.notes.retain(|note| !note.contains(&reconnect));
            return Err(Error::incomplete(format!("{} is a worker now, and cannot remove itself", node.name()))
                .with_hint(format!("run `{reconnect}`, then `daytwo node retire {}`", shell_word(id))));
        }
        if node.member_only {
            return Ok(());
        }
        self.check_again(node, removal)?;
        // A node that was down has not been drained, so it may go only while it stays down.
        self.remove(id, node.status != NodeStatus::Down)
    }

    /// A prompt or a drain may have lasted long enough for a block to be set, or for Ceph to place data.
    fn check_again(&mut self, node: &Node, removal: NodeRemoval) -> Result<()> {
        if !self.session.is_connected() {
            return Ok(());
        }
        let Some(state) = self.session.cluster.state.read_if_present()? else { return Ok(()) };
        state.blocks.allow_removal()?;
        if removal.ignore_storage || node.member_only {
            return Ok(());
        }
        self.session.cluster.check_storage_can_lose(&state, &[&node.hostname])
    }
}
