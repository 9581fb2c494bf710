//! `node update`, `promote` and `demote`.

use super::NodeSession;
use super::change::{Course, NodeChangeOptions, Run, ids_of};
use super::report::{NodeAction, NodeChangeReport};
use super::role::{ATTEMPTS, gone};
use crate::nodes::drain::Drain;
use crate::nodes::update::{NodeUpdate, Plan};
use crate::nodes::{AfterDemotion, Availability, Fleet, Node, NodeStatus, Quorum, Role, guard};
use crate::ops::Cluster;
use crate::support::text::{list, shell_word};
use crate::{Error, ErrorKind, Result};

impl Cluster {
    /// Changes one node, named by ID, hostname or the start of its ID.
    ///
    /// A change of role passes the quorum guards, and has taken effect when this returns.
    pub fn update_node(&self, name: &str, update: &NodeUpdate, options: NodeChangeOptions) -> Result<NodeChangeReport> {
        self.change_nodes(options.dry_run)?.update("node update", &[name], update, options)
    }

    /// Gives `role` to each node, one at a time. If a guard refuses any of them, none is changed.
    pub fn set_role(
        &self,
        names: &[impl AsRef<str>],
        role: Role,
        options: NodeChangeOptions,
    ) -> Result<NodeChangeReport> {
        let command = if role == Role::Manager { "node promote" } else { "node demote" };
        self.change_nodes(options.dry_run)?.update(command, names, &NodeUpdate::to_role(role), options)
    }
}

impl NodeSession<'_> {
    pub(super) fn update(
        mut self,
        command: &'static str,
        names: &[impl AsRef<str>],
        update: &NodeUpdate,
        options: NodeChangeOptions,
    ) -> Result<NodeChangeReport> {
        if update.status.is_some() || update.addresses.is_some() {
            self.record("setting a status or an address")?;
        }
        self.state().blocks.allow_change()?;
        let fleet = self.observe()?;
        let mut ids = ids_of(&fleet, names)?;
        // The node that answers goes last, since demoting it may end the conversation.
        ids.sort_by_key(|id| fleet.local.as_ref() == Some(id));
        let drains = update.availability == Some(Availability::Drain) || update.wait;
        let course = Course { command, options, drains, asks: false };
        self.carry_out(fleet, &course, |run| ids.iter().try_for_each(|id| run.update(id, update).map(drop)))
    }
}

/// How an update ended for the connection.
pub(super) enum Endpoint {
    Answers,
    SteppedDown { reconnect: String },
}

impl Run<'_, '_> {
    pub(super) fn update(&mut self, id: &str, update: &NodeUpdate) -> Result<Endpoint> {
        let update = &self.record_facts(id, update)?;
        let mut attempts = 1..ATTEMPTS;
        let (fleet, node, plan, drain) = loop {
            let (fleet, node, plan, drain) = self.prepare(id, update)?;
            if plan.role.is_none() && plan.spec == node.spec() {
                break (fleet, node, plan, drain);
            }
            match self.session.source().update(&node, &plan.spec) {
                Ok(notes) => self.report.notes.extend(notes),
                Err(error) if error.kind() == ErrorKind::Conflict && attempts.next().is_some() => continue,
                Err(error) => return Err(error),
            }
            break (fleet, node, plan, drain);
        };
        self.describe(&node, &plan, drain.as_ref());
        let endpoint = self.see_role_through(&fleet, &node, update, &plan)?;
        match (drain, &endpoint) {
            (Some(drain), Endpoint::Answers) => self.see_drain_through(&node, &drain, update.wait)?,
            (Some(_), Endpoint::SteppedDown { reconnect }) if update.wait => {
                return Err(Error::incomplete(format!("the drain of {} cannot be watched from here", node.name()))
                    .with_hint(format!("run `{reconnect}`, then this command again")));
            }
            _ => {}
        }
        Ok(endpoint)
    }

    /// Observes and runs the guards.
    fn prepare(&mut self, id: &str, update: &NodeUpdate) -> Result<(Fleet, Node, Plan, Option<Drain>)> {
        let find = |fleet: &Fleet| fleet.with_id(id).cloned().ok_or_else(|| gone(id));
        let mut fleet = self.session.observe()?;
        let mut node = find(&fleet)?;
        let mut plan = update.plan(&fleet, &node)?;
        let drains = plan.spec.availability == Availability::Drain && (update.availability.is_some() || update.wait);
        let drain = drains.then(|| self.forecast(&fleet, &node)).transpose()?;
        // Last of all, so that the write follows the final read at once.
        if plan.role == Some(Role::Worker) {
            fleet = self.session.clear_to_demote(fleet, &node, self.timeout)?;
            node = find(&fleet)?;
            plan = update.plan(&fleet, &node)?;
        }
        Ok((fleet, node, plan, drain))
    }

    /// Applies what only a record can take, and gives the rest of the update.
    fn record_facts(&mut self, id: &str, update: &NodeUpdate) -> Result<NodeUpdate> {
        if update.status.is_none() && update.addresses.is_none() {
            return Ok(update.clone());
        }
        let record = self.session.record("setting a status or an address")?;
        let fleet = record.fleet();
        let before = fleet.with_id(id).ok_or_else(|| gone(id))?;
        update.check_version(before)?;
        let joins = before.desired_role == Role::Manager && before.manager.is_none();
        if joins && update.status == Some(NodeStatus::Ready) {
            guard::join(&fleet).map_err(|refusal| refusal.to("admit", before.name()))?;
        }
        if let Some(after) = record.set_facts(before, update.status, update.addresses.as_deref())? {
            let status = (after.status != before.status).then(|| format!("status {}", after.status));
            let addresses =
                (after.addresses != before.addresses).then(|| format!("addresses {}", list(&after.addresses)));
            let joined = (joins && after.manager.is_some()).then(|| "now in the raft group".into());
            let quorum = record.fleet().quorum();
            self.report.did(NodeAction::Update, before, list([status, addresses, joined].into_iter().flatten()));
            if quorum != fleet.quorum() {
                self.report.saw_quorum(fleet.quorum(), quorum);
            }
        }
        Ok(NodeUpdate { if_version: None, ..update.clone() })
    }

    fn describe(&mut self, node: &Node, plan: &Plan, drain: Option<&Drain>) {
        let labels = plan.label_changes(node);
        if !labels.is_empty() {
            self.report.did(NodeAction::Update, node, format!("labels {}", list(labels)));
        }
        match (plan.spec.availability, drain) {
            (same, _) if same == node.availability => {}
            (Availability::Drain, Some(drain)) if !drain.moving.is_empty() => {
                self.report.did(NodeAction::Drain, node, format!("services to move: {}", list(drain.moving.keys())));
            }
            (Availability::Drain, _) => self.report.did(NodeAction::Drain, node, ""),
            (other, _) => self.report.did(NodeAction::Update, node, format!("availability {other}")),
        }
    }

    /// Waits for a change of role, and reports it only once it is seen.
    fn see_role_through(&mut self, fleet: &Fleet, node: &Node, update: &NodeUpdate, plan: &Plan) -> Result<Endpoint> {
        let (action, after, endpoint) = match plan.role {
            None => {
                if update.role == Some(Role::Manager) && fleet.unfinished_role(node).is_some() {
                    let (name, word) = (node.name(), shell_word(node.name()));
                    self.report.warnings.push(format!(
                        "{name} was made a manager, but has not joined the raft group: start it, or run \
                         `daytwo node retire {word}`"
                    ));
                }
                return Ok(Endpoint::Answers);
            }
            Some(Role::Manager) => {
                (NodeAction::Promote, self.session.await_voter(node, self.timeout)?.quorum(), Endpoint::Answers)
            }
            Some(Role::Worker) => match self.session.await_worker(node, self.timeout)? {
                AfterDemotion::Seen(after) => (NodeAction::Demote, after.quorum(), Endpoint::Answers),
                AfterDemotion::SteppedDown { reconnect } => {
                    let rest = fleet.nodes.iter().filter(|other| other.id != node.id);
                    self.report.notes.push(format!(
                        "{} no longer answers for the cluster, so the quorum after was worked out, not seen. \
                         To go on, run: {reconnect}",
                        node.name()
                    ));
                    let expected = Quorum::among(rest);
                    (NodeAction::Demote, Some(expected), Endpoint::SteppedDown { reconnect })
                }
            },
        };
        self.report.did(action, node, "");
        self.report.saw_quorum(fleet.quorum(), after);
        Ok(endpoint)
    }
}
