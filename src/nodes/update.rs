//! What `node update` asks for, and the plan for one node.

use super::{Address, Availability, Fleet, Node, NodeStatus, Role, Spec, System, guard};
use crate::support::text::{list, shell_word};
use crate::{Error, Result};

/// On Kubernetes these labels are the role, so changing them would bypass its guards.
const ROLE_LABELS: [&str; 2] = ["node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"];

/// A change to one node. Whatever is not set stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeUpdate {
    /// Promotes or demotes it.
    pub role: Option<Role>,
    /// Uncordons, cordons or drains it.
    pub availability: Option<Availability>,
    /// Labels to set, as keys and values.
    pub add_labels: Vec<(String, String)>,
    /// Keys of labels to remove, after those are set. Each must exist.
    pub remove_labels: Vec<String>,
    /// Fails with a conflict if the node is at any other version.
    pub if_version: Option<String>,
    /// After a drain, waits until the replacements of its tasks run.
    pub wait: bool,
    /// Marks it as ready or down. Only for nodes in a state file.
    pub status: Option<NodeStatus>,
    /// Replaces its addresses. Only for nodes in a state file.
    pub addresses: Option<Vec<Address>>,
    /// Its host goes for good, so not even a worker keeps a member of an external etcd.
    pub(crate) retires: bool,
}

/// An update that has passed the guards.
#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) spec: Spec,
    /// The role that the node moves to, if it moves.
    pub(crate) role: Option<Role>,
}

impl NodeUpdate {
    pub(crate) fn to_role(role: Role) -> Self {
        Self { role: Some(role), ..Self::default() }
    }

    pub(crate) fn plan(&self, fleet: &Fleet, node: &Node) -> Result<Plan> {
        let role = match self.role {
            Some(Role::Manager) if node.desired_role != Role::Manager => {
                guard::promotion(fleet, node).map_err(|refusal| refusal.to("promote", node.name()))?;
                self.role
            }
            Some(Role::Worker) if node.is_controller() && (self.retires || !fleet.is_worker_with_member(node)) => {
                guard::demotion(fleet, node).map_err(|refusal| refusal.to("demote", node.name()))?;
                self.role
            }
            _ => None,
        };
        self.check_version(node)?;
        let mut named = self.add_labels.iter().map(|(key, _)| key).chain(&self.remove_labels);
        if let Some(key) = named.find(|key| fleet.system == System::Kubernetes && ROLE_LABELS.contains(&key.as_str())) {
            let command = match node.is_controller() {
                true => format!("`daytwo node demote {}`", fleet.argument_for(node)),
                false => format!("`daytwo ha enable{}`", fleet.system.ha_enable_flags()),
            };
            return Err(Error::refused(format!("cannot change the label {key}: it sets the node's role"))
                .with_hint(format!("use {command}, which also changes etcd's membership")));
        }
        let mut labels = node.labels.clone();
        labels.extend(self.add_labels.iter().cloned());
        if let Some(key) = self.remove_labels.iter().find(|key| !labels.contains_key(*key)) {
            let known = if labels.is_empty() { "none".into() } else { list(labels.keys()) };
            return Err(Error::not_found(format!("{} has no label {key}", node.name()))
                .with_hint(format!("its labels are: {known}")));
        }
        labels.retain(|key, _| !self.remove_labels.contains(key));
        let availability = self.availability.unwrap_or(node.availability);
        Ok(Plan { spec: Spec { role: role.unwrap_or(node.desired_role), availability, labels, ..node.spec() }, role })
    }

    /// Whether it sets what only a state file can be told.
    pub(crate) fn sets_facts(&self) -> bool {
        self.status.is_some() || self.addresses.is_some()
    }

    /// A new label on a node that is drained already is no request to drain it.
    pub(crate) fn drains(&self, plan: &Plan) -> bool {
        plan.spec.availability == Availability::Drain && (self.availability.is_some() || self.wait)
    }

    pub(crate) fn check_version(&self, node: &Node) -> Result<()> {
        match &self.if_version {
            Some(expected) if *expected != node.version => {
                Err(Error::conflict(format!("{} is at version {}, not {expected}", node.name(), node.version))
                    .with_hint(format!(
                        "see what changed with `daytwo node inspect {}`, then try again",
                        shell_word(&node.id)
                    )))
            }
            _ => Ok(()),
        }
    }
}

impl Plan {
    /// The labels that change, as `+key=value` and `-key`.
    pub(crate) fn label_changes(&self, node: &Node) -> Vec<String> {
        let set = self.spec.labels.iter().filter(|(key, value)| node.labels.get(*key) != Some(value));
        let removed = node.labels.keys().filter(|key| !self.spec.labels.contains_key(*key));
        set.map(|(key, value)| format!("+{key}={value}")).chain(removed.map(|key| format!("-{key}"))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_is_drained_only_when_that_is_asked_for() {
        let drains = |present, availability, wait| {
            let update = NodeUpdate { availability, wait, ..NodeUpdate::default() };
            update.drains(&update.plan(&Fleet::default(), &Node { availability: present, ..Node::default() }).unwrap())
        };
        assert!(drains(Availability::Active, Some(Availability::Drain), false));
        assert!(drains(Availability::Drain, None, true));
        assert!(!drains(Availability::Drain, None, false));
        assert!(!drains(Availability::Drain, Some(Availability::Active), false));
    }
}
