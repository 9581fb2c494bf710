//! `node retire`: drain, demote, reset, remove.

use super::demote::Endpoint;
use super::live::LiveChange;
use super::plan::{Plan, Tasks};
use super::report::{NodeAction, Tense};
use super::{NodeChangeOptions, NodeChangeReport, NodeRemoval, reset};
use crate::nodes::drain::Drain;
use crate::nodes::update::NodeUpdate;
use crate::nodes::{Availability, Fleet, Node, NodeStatus, Raft, Role, guard};
use crate::ops::kubeadm::Kubeadm;
use crate::ops::{BlockedBy, Cluster};
use crate::support::text::{list, shell_word};
use crate::{Error, Result};

impl Cluster {
    /// Checks every guard, then drains the node, waits for its tasks to move, demotes it and removes it.
    pub fn retire_node(
        &self,
        name: &str,
        removal: NodeRemoval,
        options: NodeChangeOptions,
    ) -> Result<NodeChangeReport> {
        let op = self.begin("node retire", BlockedBy::Removals, options.timeout);
        let mut nodes = op.open_nodes(options.dry_run)?;
        let fleet = nodes.observe()?;
        let node = fleet.find(name)?.clone();
        let mut nodes = nodes.check_storage(&op, &[&node], removal)?;
        let kubeadm = removal.reset.then(|| reset::prepare(&op, nodes.state(), &fleet, &node)).transpose()?.flatten();

        let mut plan = nodes.plan(&op, fleet, Tasks::Needed, options)?;
        plan.retire(&node.id, kubeadm.is_some())?;
        plan.review(&op, &mut nodes)?;
        if options.dry_run {
            return plan.preview(&op, nodes);
        }
        if !nodes.is_connected() {
            return plan.save(&op, nodes);
        }
        let steps = plan.report.lines(Tense::Plan).into_iter().map(|line| format!("  {line}"));
        op.confirm(&Vec::from_iter([format!("Plan for {}:", nodes.origin)].into_iter().chain(steps)), options.yes)?;

        let mut change = LiveChange::start(op, nodes, plan);
        let result = change.retire(&node.id, removal, kubeadm.as_ref());
        change.finish(result)
    }
}

/// The steps that a node needs.
struct Retirement {
    /// A node that is down is not drained, so it may go only while it stays down.
    drain: bool,
    demote: bool,
    /// An etcd member with no Node is gone once it is demoted.
    remove: bool,
}

impl Retirement {
    /// Refuses before the drain what could not be finished after it.
    fn of(fleet: &Fleet, node: &Node, forecast: impl FnOnce() -> Result<Drain>) -> Result<Self> {
        // A manager that never joined has no vote to give up.
        let demote = node.manager.is_some() || (node.is_controller() && fleet.raft != Raft::Known);
        if demote {
            guard::demotion(fleet, node).map_err(|refusal| refusal.to("retire", node.name()))?;
        }
        if node.member_only {
            return Ok(Self { drain: false, demote, remove: false });
        }
        let (stranded, drain) = (forecast()?.stranded, node.status != NodeStatus::Down);
        if drain && !stranded.is_empty() {
            return Err(Error::refused(format!(
                "cannot retire {}: nowhere else to run {}",
                node.name(),
                list(stranded)
            ))
            .with_hint("make a node that fits them active, or change or remove them"));
        }
        Ok(Self { drain, demote, remove: true })
    }
}

fn drain_and_wait() -> NodeUpdate {
    NodeUpdate { availability: Some(Availability::Drain), wait: true, ..NodeUpdate::default() }
}

fn demote() -> NodeUpdate {
    NodeUpdate { retires: true, ..NodeUpdate::to_role(Role::Worker) }
}

impl Plan {
    fn retire(&mut self, id: &str, resets: bool) -> Result<()> {
        let fleet = self.fleet();
        let node = fleet.still_has(id)?;
        let steps = Retirement::of(&fleet, node, || self.forecast_drain(&fleet, node))?;
        if steps.drain {
            self.update(id, &drain_and_wait())?;
        }
        if steps.demote {
            self.update(id, &demote())?;
        }
        if resets {
            self.report.did(NodeAction::Reset, node, reset::DETAIL);
        }
        if steps.remove { self.remove(id, steps.drain) } else { Ok(()) }
    }
}

impl LiveChange<'_> {
    fn retire(&mut self, id: &str, removal: NodeRemoval, kubeadm: Option<&Kubeadm<'_>>) -> Result<()> {
        let fleet = self.nodes.observe()?;
        let node = fleet.still_has(id)?;
        let steps = Retirement::of(&fleet, node, || self.forecast_drain(&fleet, node))?;
        if steps.drain && steps.demote {
            self.nodes.check_api_service(&fleet, &fleet, &[node])?;
        }
        if steps.drain {
            self.update(id, &drain_and_wait())?;
        }
        if steps.demote {
            self.check_storage_again(node, removal)?;
            self.nodes.check_api_service(&fleet, &fleet, &[node])?;
            if let Endpoint::SteppedDown { reconnect } = self.update(id, &demote())? {
                self.report.notes.retain(|note| !note.contains(&reconnect));
                return Err(Error::incomplete(format!("{} is a worker now, and cannot remove itself", node.name()))
                    .with_hint(format!("run `{reconnect}`, then `daytwo node retire {}`", shell_word(id))));
            }
        }
        // While its Node is left, the same command can still finish it.
        if let Some(kubeadm) = kubeadm {
            self.check_storage_again(node, removal)?;
            self.reset(kubeadm, node)?;
        }
        if steps.remove {
            self.check_storage_again(node, removal)?;
            self.remove(id, steps.drain)?;
        }
        self.report.notes.retain(|note| kubeadm.is_none() || !note.contains("`kubeadm reset`"));
        Ok(())
    }

    /// A prompt or a drain may have lasted long enough for Ceph to place data there.
    fn check_storage_again(&self, node: &Node, removal: NodeRemoval) -> Result<()> {
        if removal.ignore_storage || node.member_only {
            return Ok(());
        }
        self.op.cluster.check_storage_can_lose(&self.op.read_state()?, &[&node.hostname])
    }
}
