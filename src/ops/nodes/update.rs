//! `node update`, `promote` and `demote`.

use super::demote::Endpoint;
use super::live::LiveChange;
use super::plan::Tasks;
use super::promote::wait_for_voter;
use super::stability::check_demotion;
use super::{NodeChangeOptions, NodeChangeReport};
use crate::nodes::drain::Drain;
use crate::nodes::update::{NodeUpdate, Plan};
use crate::nodes::{Availability, Fleet, Node, Role, Spec};
use crate::ops::{BlockedBy, Cluster};
use crate::support::retry::retry_on_conflict;
use crate::{Error, Result};

impl Cluster {
    /// Changes one node, named by ID, hostname or the start of its ID.
    ///
    /// A change of role passes the quorum guards, and has taken effect when this returns.
    pub fn update_node(&self, name: &str, update: &NodeUpdate, options: NodeChangeOptions) -> Result<NodeChangeReport> {
        self.update_nodes("node update", &[name], update, options)
    }

    /// Gives `role` to each node, one at a time. If a guard refuses any of them, none is changed.
    pub fn set_role(
        &self,
        names: &[impl AsRef<str>],
        role: Role,
        options: NodeChangeOptions,
    ) -> Result<NodeChangeReport> {
        let command = if role == Role::Manager { "node promote" } else { "node demote" };
        self.update_nodes(command, names, &NodeUpdate::to_role(role), options)
    }

    fn update_nodes(
        &self,
        command: &'static str,
        names: &[impl AsRef<str>],
        update: &NodeUpdate,
        options: NodeChangeOptions,
    ) -> Result<NodeChangeReport> {
        let op = self.begin(command, BlockedBy::Changes, options.timeout);
        let mut nodes = op.open_nodes(options.dry_run)?;
        if update.sets_facts() {
            nodes.record("setting a status or an address")?;
        }
        let fleet = nodes.observe()?;
        let mut ids = fleet.ids_of(names)?;
        // The node that answers goes last, since demoting it may end the conversation.
        ids.sort_by_key(|id| fleet.local.as_ref() == Some(id));

        let may_drain = update.availability == Some(Availability::Drain) || update.wait;
        let mut plan = nodes.plan(&op, fleet, if may_drain { Tasks::Needed } else { Tasks::Ignored }, options)?;
        ids.iter().try_for_each(|id| plan.update(id, update))?;
        plan.review(&op, &mut nodes)?;
        if options.dry_run {
            return plan.preview(&op, nodes);
        }
        if !nodes.is_connected() {
            return plan.save(&op, nodes);
        }

        let mut change = LiveChange::start(op, nodes, plan);
        let result = ids.iter().try_for_each(|id| change.update(id, update).map(drop));
        change.finish(result)
    }
}

/// An update that has passed the guards on the cluster as it is now.
struct Checked {
    fleet: Fleet,
    node: Node,
    change: Plan,
    drain: Option<Drain>,
}

impl LiveChange<'_> {
    pub(super) fn update(&mut self, id: &str, update: &NodeUpdate) -> Result<Endpoint> {
        let Checked { fleet, node, change, drain } = retry_on_conflict(|| {
            let checked = self.check_update(id, update)?;
            self.write_spec(&checked.node, &checked.change).map(|()| checked)
        })?;
        self.report.did_update(&node, &change, drain.as_ref());

        let endpoint = match change.role {
            None => Endpoint::Answers,
            Some(Role::Worker) => self.finish_demotion(&fleet, &node, sets_more_than_role(&node, &change))?,
            Some(Role::Manager) => {
                let after = wait_for_voter(&self.op, &mut self.nodes, &node)?;
                self.report.did_set_role(&node, Role::Manager, fleet.quorum(), after.quorum());
                Endpoint::Answers
            }
        };
        match (drain, &endpoint) {
            (Some(drain), Endpoint::Answers) => self.drain(&node, &drain, update.wait)?,
            (Some(_), Endpoint::SteppedDown { reconnect }) if update.wait => {
                return Err(Error::incomplete(format!("the drain of {} cannot be watched from here", node.name()))
                    .with_hint(format!("run `{reconnect}`, then this command again")));
            }
            _ => {}
        }
        Ok(endpoint)
    }

    fn check_update(&mut self, id: &str, update: &NodeUpdate) -> Result<Checked> {
        let mut fleet = self.nodes.observe()?;
        let mut node = fleet.still_has(id)?.clone();
        let mut change = update.plan(&fleet, &node)?;
        let drain = update.drains(&change).then(|| self.forecast_drain(&fleet, &node)).transpose()?;
        // Last of all, so that the write follows the final read at once.
        if change.role == Some(Role::Worker) {
            fleet = check_demotion(&self.op, &mut self.nodes, fleet, &node)?;
            node = fleet.still_has(id)?.clone();
            change = update.plan(&fleet, &node)?;
        }
        Ok(Checked { fleet, node, change, drain })
    }

    fn write_spec(&mut self, node: &Node, change: &Plan) -> Result<()> {
        let needs_no_mark = self.nodes.has_etcd() && (node.member_only || node.desired_role == Role::Worker);
        if sets_more_than_role(node, change) || (change.role.is_some() && !needs_no_mark) {
            let what = format!("{} {}", doing(node, change), node.name());
            self.report.notes.extend(self.op.step(&what, || self.nodes.source().update(node, &change.spec))?);
        }
        Ok(())
    }
}

fn sets_more_than_role(node: &Node, change: &Plan) -> bool {
    Spec { role: node.desired_role, ..change.spec.clone() } != node.spec()
}

fn doing(node: &Node, change: &Plan) -> &'static str {
    match change.role {
        Some(Role::Manager) => "promoting",
        Some(Role::Worker) => "demoting",
        None if change.spec.availability == Availability::Drain && node.availability != Availability::Drain => {
            "draining"
        }
        None => "updating",
    }
}
