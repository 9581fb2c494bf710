//! A whole change to nodes, tried in memory. Every guard of every step passes here before a cluster sees a write.

use std::collections::HashSet;

use super::report::{NodeAction, NodeChangeReport};
use super::{NodeChangeOptions, NodeSession, stability};
use crate::nodes::drain::Drain;
use crate::nodes::record::NodeRecord;
use crate::nodes::update::NodeUpdate;
use crate::nodes::{Fleet, Node, NodeSource, NodeStatus, Role, Workload, guard, warning};
use crate::ops::Operation;
use crate::state::history::Outcome;
use crate::support::text::list;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

pub(super) struct Plan {
    /// The nodes as they were seen.
    before: Fleet,
    /// The nodes as the steps so far leave them.
    after: NodeRecord,
    now: Timestamp,
    pub(super) report: NodeChangeReport,
}

/// Whether a plan drains a node, and so has to know what runs where.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tasks {
    Needed,
    Ignored,
}

impl NodeSession {
    pub(super) fn plan(
        &mut self,
        op: &Operation<'_>,
        fleet: Fleet,
        tasks: Tasks,
        options: NodeChangeOptions,
    ) -> Result<Plan> {
        self.source().check_takes_writes()?;
        let after = match (self.is_connected(), tasks) {
            (true, Tasks::Needed) => NodeRecord {
                drains: self.state().fleet.drains.clone(),
                ..NodeRecord::copy_of(fleet.clone(), self.source().workload(&fleet)?)
            },
            (true, Tasks::Ignored) => NodeRecord::copy_of(fleet.clone(), Workload::default()),
            // They are in memory already, and go back only in `Plan::save`.
            (false, _) => std::mem::take(self.record("planning")?),
        };
        let report = NodeChangeReport::new(self.origin.clone(), fleet.system, options.dry_run);
        Ok(Plan { before: fleet, after, now: op.cluster.clock.now(), report })
    }
}

impl Plan {
    /// The nodes as the steps so far leave them.
    pub(super) fn fleet(&self) -> Fleet {
        self.after.fleet()
    }

    pub(super) fn forecast_drain(&mut self, fleet: &Fleet, node: &Node) -> Result<Drain> {
        let workload = self.after.workload(fleet)?;
        let mut drain = Drain::forecast(fleet, &workload, node);
        drain.resume(&self.after.drains, fleet, &workload, node);
        for warning in drain.check(node)? {
            self.report.add_warning(warning);
        }
        self.report.stranded.clone_from(&drain.stranded);
        Ok(drain)
    }

    pub(super) fn add(&mut self, node: Node) -> Result<()> {
        let id = self.after.add(node.clone())?;
        if node.role == Role::Manager {
            self.report.saw_quorum(self.before.quorum(), self.fleet().quorum());
        }
        let role = self.before.system.role(node.role);
        self.report.did(NodeAction::Add, &Node { id: id.clone(), ..node }, format!("{role} with ID {id}"));
        Ok(())
    }

    pub(super) fn update(&mut self, id: &str, update: &NodeUpdate) -> Result<()> {
        let update = &self.set_facts(id, update)?;
        let fleet = self.fleet();
        let node = fleet.still_has(id)?;
        let change = update.plan(&fleet, node)?;
        let drain = update.drains(&change).then(|| self.forecast_drain(&fleet, node)).transpose()?;
        if change.role.is_some() || change.spec != node.spec() {
            self.after.set_spec(node, &change.spec)?;
        }
        if change.role.is_some() && fleet.is_worker_with_member(node) {
            self.after.remove_member(id);
        }
        self.report.did_update(node, &change, drain.as_ref());
        if let Some(role) = change.role {
            self.report.did_set_role(node, role, fleet.quorum(), self.fleet().quorum());
        } else if update.role == Some(Role::Manager) && fleet.unfinished_role(node).is_some() {
            self.report.add_warning(never_joined(&fleet, node));
        }
        if let Some(drain) = drain.filter(|_| update.wait) {
            self.report.error = drain.check_none_stranded().err();
        }
        Ok(())
    }

    pub(super) fn remove(&mut self, id: &str, force: bool) -> Result<()> {
        self.remove_all(&[id], force)
    }

    pub(super) fn remove_all(&mut self, ids: &[impl AsRef<str>], force: bool) -> Result<()> {
        let (fleet, mut left) = (self.fleet(), self.fleet());
        let leaving = fleet.still_has_all(ids)?;
        for node in &leaving {
            guard::removal(&left, node, force).map_err(|refusal| refusal.to("remove", node.name()))?;
            // The guard counts only managers, and dropping each worker would take a pass over all nodes.
            if node.is_controller() {
                left.nodes.retain(|other| other.id != node.id);
            }
            self.report.did(NodeAction::Remove, node, "");
        }
        self.after.remove_nodes(&leaving, self.now);
        Ok(())
    }

    /// Applies what only a state file can take, and gives the rest of the update.
    fn set_facts(&mut self, id: &str, update: &NodeUpdate) -> Result<NodeUpdate> {
        if !update.sets_facts() {
            return Ok(update.clone());
        }
        let fleet = self.fleet();
        let before = fleet.still_has(id)?;
        update.check_version(before)?;
        let joins = before.desired_role == Role::Manager && before.manager.is_none();
        if joins && update.status == Some(NodeStatus::Ready) {
            guard::join(&fleet).map_err(|refusal| refusal.to("admit", before.name()))?;
        }
        if let Some(after) = self.after.set_facts(before, update.status, update.addresses.as_deref())? {
            let status = (after.status != before.status).then(|| format!("status {}", after.status));
            let addresses =
                (after.addresses != before.addresses).then(|| format!("addresses {}", list(&after.addresses)));
            let joined = (joins && after.manager.is_some()).then(|| format!("now in {}", fleet.system.group()));
            self.report.did(NodeAction::Update, before, list([status, addresses, joined].into_iter().flatten()));
            let quorum = self.fleet().quorum();
            if quorum != fleet.quorum() {
                self.report.saw_quorum(fleet.quorum(), quorum);
            }
        }
        Ok(NodeUpdate { if_version: None, ..update.clone() })
    }

    /// Passes the guards and adds the warnings that only the whole plan shows, and gives all warnings to the operator.
    pub(super) fn review(&mut self, op: &Operation<'_>, nodes: &mut NodeSession) -> Result<()> {
        let (before, after) = (&self.before, &Fleet { local: self.before.local.clone(), ..self.fleet() });
        let demoted: Vec<_> = self.subjects_of(NodeAction::Demote).collect();
        let mut warnings = nodes.check_api_service(before, after, &demoted)?;
        warnings.extend(self.report.quorum.and_then(|it| warning::even_group(before.system, it.before, it.after)));
        for node in &demoted {
            warnings.extend(warning::connection_lost(before, node));
            warnings.extend(after.with_id(&node.id).and_then(|_| warning::kubelet_left_behind(before, node)));
        }
        for node in self.subjects_of(NodeAction::Drain).filter_map(|node| after.with_id(&node.id)) {
            warnings.extend(warning::drain(after, node));
            // A drain needs no right to see the API servers.
            let control_plane = nodes.control_plane_for(after, &[node]).ok().flatten();
            warnings.extend(control_plane.and_then(|seen| warning::drain_of_api_server(after, &seen, node)));
        }
        let updated = self.subjects_of(NodeAction::Update).filter_map(|node| after.with_id(&node.id));
        warnings.extend(updated.filter_map(|node| warning::still_in_maintenance(after, node)));
        let leaving = demoted.iter().copied().chain(self.subjects_of(NodeAction::Remove));
        warnings.extend(leaving.filter_map(warning::cluster_api));
        let stopping = self.subjects_of(NodeAction::Drain).chain(self.subjects_of(NodeAction::Remove));
        warnings.extend(stopping.filter_map(|node| warning::unplaced_member(before, node)));
        for warning in warnings {
            self.report.add_warning(warning);
        }
        self.report.warnings.iter().for_each(|warning| op.warn(warning));
        Ok(())
    }

    /// The end of a dry run. One guard needs the cluster itself: whether the managers stay reachable.
    pub(super) fn preview(self, op: &Operation<'_>, mut nodes: NodeSession) -> Result<NodeChangeReport> {
        let first = self.report.changes.iter().find(|change| change.action == NodeAction::Demote);
        if let Some(node) = first.and_then(|change| self.before.with_id(&change.id)).filter(|_| nodes.is_connected()) {
            stability::check_demotion(op, &mut nodes, self.before.clone(), node)?;
        }
        Ok(self.report)
    }

    /// The end of a change to nodes in a state file, where the plan is the result.
    pub(super) fn save(self, op: &Operation<'_>, mut nodes: NodeSession) -> Result<NodeChangeReport> {
        let Self { after, report, .. } = self;
        let summary: Vec<_> = report.steps_done().chain(report.error.iter().map(Error::to_string)).collect();
        if !summary.is_empty() {
            *nodes.record("saving")? = after;
            nodes.commit(op, summary.join("; "), Outcome::of(report.error.as_ref()))?;
        }
        Ok(report)
    }

    /// The nodes that the plan takes this step on, as they were before.
    fn subjects_of(&self, action: NodeAction) -> impl Iterator<Item = &Node> {
        let steps = self.report.changes.iter().filter(|change| change.action == action);
        let ids: HashSet<_> = steps.map(|change| &change.id).collect();
        self.before.nodes.iter().filter(move |node| ids.contains(&node.id))
    }
}

fn never_joined(fleet: &Fleet, node: &Node) -> String {
    let (name, word) = (node.name(), fleet.argument_for(node));
    let (manager, group) = (fleet.system.manager(), fleet.system.group());
    format!("{name} was made a {manager}, but has not joined {group}: start it, or run `daytwo node retire {word}`")
}
