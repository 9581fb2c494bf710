//! The nodes and tasks that `import` reads, and how they are merged into the state file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Deserializer};

use super::machine::{Constraints, Hardware};
use super::record::{self, NodeRecord};
use super::upkeep::{Maintenance, Reboots};
use super::{
    Address, Availability, Caveats, Labels, Manager, Membership, Node, NodeCertificate, NodeStatus, Quorum, Role, Task,
    TaskState,
};
use crate::support::document::any_case;
use crate::support::text::list;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// A key that is absent leaves a known node's value as it is.
///
/// `S` is text that may be written as a number. YAML's reader hands that over as typed, and JSON's does not.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct NodeEntry<S = String> {
    id: Option<S>,
    hostname: S,
    #[serde(default, deserialize_with = "any_case")]
    role: Option<Role>,
    #[serde(default, deserialize_with = "any_case")]
    desired_role: Option<Role>,
    #[serde(default, deserialize_with = "any_case")]
    availability: Option<Availability>,
    #[serde(default, deserialize_with = "any_case")]
    status: Option<NodeStatus>,
    #[serde(default, deserialize_with = "any_case")]
    membership: Option<Membership>,
    labels: Option<BTreeMap<String, Option<S>>>,
    engine_labels: Option<BTreeMap<String, Option<S>>>,
    addresses: Option<Vec<Address>>,
    version: Option<S>,
    /// Null says that the node is outside the raft group; absent, that this follows from its role.
    #[serde(default, deserialize_with = "present")]
    manager: Option<Option<Manager>>,
    /// Null leaves a maintenance as it is, since only its end can undo what it did.
    maintenance: Option<Maintenance>,
    reboots: Option<Reboots>,
    engine_version: Option<S>,
    created: Option<Timestamp>,
    base: Option<String>,
    member_only: Option<bool>,
    constraints: Option<Constraints>,
    hardware: Option<Hardware>,
    pub(crate) certificate: Option<CertificateEntry>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "the path of a PEM file")]
pub(crate) enum CertificateEntry {
    /// The caller reads it before the merge.
    File(PathBuf),
    Known(NodeCertificate),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TaskEntry<S = String> {
    id: S,
    /// An ID or a hostname.
    node: Option<S>,
    service: S,
    #[serde(default, deserialize_with = "any_case")]
    state: Option<TaskState>,
    stopping: Option<bool>,
    error: Option<Box<str>>,
    caveats: Option<Caveats>,
}

fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

impl<S: Into<String>> NodeEntry<S> {
    pub(crate) fn into_text(self) -> NodeEntry {
        let labels = |labels: BTreeMap<_, Option<S>>| labels.into_iter().map(|(k, v)| (k, v.map(S::into))).collect();
        NodeEntry {
            id: self.id.map(S::into),
            hostname: self.hostname.into(),
            labels: self.labels.map(labels),
            engine_labels: self.engine_labels.map(labels),
            version: self.version.map(S::into),
            engine_version: self.engine_version.map(S::into),
            role: self.role,
            desired_role: self.desired_role,
            availability: self.availability,
            status: self.status,
            membership: self.membership,
            addresses: self.addresses,
            manager: self.manager,
            maintenance: self.maintenance,
            reboots: self.reboots,
            created: self.created,
            base: self.base,
            member_only: self.member_only,
            constraints: self.constraints,
            hardware: self.hardware,
            certificate: self.certificate,
        }
    }
}

impl NodeEntry {
    /// A node as a cluster reported it. Without `shows_raft`, its membership follows from its role.
    pub(crate) fn describing(node: Node, shows_raft: bool) -> Self {
        let labels = |labels: Labels| Some(labels.into_iter().map(|(key, value)| (key, Some(value))).collect());
        Self {
            id: Some(node.id),
            hostname: node.hostname,
            role: Some(node.role),
            desired_role: Some(node.desired_role),
            availability: Some(node.availability),
            status: Some(node.status),
            membership: Some(node.membership),
            labels: labels(node.labels),
            engine_labels: labels(node.engine_labels),
            addresses: Some(node.addresses),
            version: Some(node.version),
            manager: shows_raft.then_some(node.manager),
            maintenance: node.maintenance,
            engine_version: node.engine_version,
            created: node.created,
            base: node.base,
            hardware: node.hardware,
            ..Self::default()
        }
    }

    fn apply_to(self, node: &mut Node, record: &NodeRecord) -> Result<()> {
        let labels = |labels: BTreeMap<String, Option<String>>| -> Labels {
            labels.into_iter().map(|(key, value)| (key, value.unwrap_or_default())).collect()
        };
        let status_changes = self.status.is_some_and(|status| status != node.status);
        if !node.hostname.is_empty() || !self.hostname.is_empty() {
            check_name("hostname", &self.hostname)?;
        }
        node.hostname = self.hostname;
        node.role = self.role.unwrap_or(node.role);
        node.desired_role = self.desired_role.or(self.role).unwrap_or(node.desired_role);
        node.availability = self.availability.unwrap_or(node.availability);
        node.status = self.status.unwrap_or(node.status);
        node.membership = self.membership.unwrap_or(node.membership);
        node.member_only = self.member_only.unwrap_or(node.member_only);
        replace(&mut node.labels, self.labels.map(labels));
        replace(&mut node.engine_labels, self.engine_labels.map(labels));
        replace(&mut node.addresses, self.addresses);
        replace(&mut node.engine_version, self.engine_version.map(Some));
        replace(&mut node.maintenance, self.maintenance.map(Some));
        replace(&mut node.reboots, self.reboots);
        replace(&mut node.created, self.created.map(Some));
        replace(&mut node.base, self.base.map(Some));
        replace(&mut node.constraints, self.constraints.map(Some));
        replace(&mut node.hardware, self.hardware.map(Some));
        if let Some(CertificateEntry::Known(certificate)) = self.certificate {
            node.certificate = Some(certificate);
        }
        match (self.manager, &mut node.manager) {
            (Some(Some(_)), _) if node.role != Role::Manager && node.desired_role != Role::Manager => {
                return Err(Error::failed("a worker cannot have the key `manager`").with_hint("add `role: manager`"));
            }
            (Some(given), manager) => *manager = given,
            (None, manager) if node.role != Role::Manager => *manager = None,
            (None, Some(manager)) if status_changes => manager.reachability = record::reachability_of(node.status),
            (None, None) if self.role.is_some() && node.membership == Membership::Accepted => {
                record::join(node, &record.raft);
            }
            (None, _) => {}
        }
        if node.labels.keys().chain(node.engine_labels.keys()).any(|key| key.trim().is_empty()) {
            return Err(Error::failed("a label's key is empty"));
        }
        Ok(())
    }
}

fn replace<T>(slot: &mut T, given: Option<T>) {
    if let Some(value) = given {
        *slot = value;
    }
}

impl<S: Into<String>> TaskEntry<S> {
    pub(crate) fn into_text(self) -> TaskEntry {
        let Self { id, node, service, state, stopping, error, caveats } = self;
        TaskEntry { id: id.into(), node: node.map(S::into), service: service.into(), state, stopping, error, caveats }
    }
}

impl TaskEntry {
    pub(crate) fn describing(task: Task) -> Self {
        let Task { id, node, service, state, stopping, error, caveats } = task;
        Self { id, node, service, state: Some(state), stopping: Some(stopping), error, caveats: Some(caveats) }
    }

    /// `stopping` and `error` belong to a state, and go with it.
    fn over(self, known: Option<&Task>) -> Task {
        let same_state = known.filter(|_| self.state.is_none());
        Task {
            id: self.id,
            node: self.node.or_else(|| known?.node.clone()),
            service: self.service,
            state: self.state.or(known.map(|task| task.state)).unwrap_or(TaskState::Running),
            stopping: self.stopping.or(same_state.map(|task| task.stopping)).unwrap_or(false),
            error: self.error.or_else(|| same_state?.error.clone()),
            caveats: self.caveats.or(known.map(|task| task.caveats)).unwrap_or_default(),
        }
    }
}

/// An ID or a hostname must be something that can be typed as an argument.
pub(crate) fn check_name(what: &str, name: &str) -> Result<()> {
    match name {
        _ if name.trim().is_empty() => Err(Error::failed(format!("the {what} is empty"))),
        _ if name.trim() != name => Err(Error::failed(format!("the {what} {name:?} starts or ends with a space"))),
        _ => Ok(()),
    }
}

/// The index of each node in a list, by hostname. `None` marks one that several share.
fn by_hostname(nodes: &[Node]) -> HashMap<String, Option<usize>> {
    let mut places = HashMap::new();
    for (place, node) in nodes.iter().enumerate() {
        places.entry(node.hostname.clone()).and_modify(|shared| *shared = None).or_insert(Some(place));
    }
    places
}

fn shared_hostname(hostname: &str) -> Error {
    Error::failed(format!("several nodes are called {hostname}")).with_hint("give the node's ID")
}

impl NodeRecord {
    /// Adds and updates the nodes of one file. After an error `self` is half merged, and must not be saved.
    pub(crate) fn merge_nodes(&mut self, entries: Vec<NodeEntry>) -> Result<()> {
        self.reserve_ids(entries.iter().filter_map(|entry| entry.id.as_deref()));
        let hostnames = by_hostname(&self.nodes);
        let ids: HashMap<_, _> = self.nodes.iter().enumerate().map(|(place, node)| (node.id.clone(), place)).collect();
        let (mut seen_ids, mut seen_hostnames) = (HashSet::new(), HashMap::new());
        for (index, entry) in entries.into_iter().enumerate() {
            let label = format!("nodes[{index}] ({})", entry.hostname);
            let merge = || {
                match &entry.id {
                    Some(id) => check_name("id", id)?,
                    None => check_name("hostname", &entry.hostname)?,
                }
                // Two machines may share a hostname only when both say which they are.
                let twin_has_id = seen_hostnames.insert(entry.hostname.clone(), entry.id.is_some());
                if twin_has_id.is_some_and(|twin_has_id| !twin_has_id || entry.id.is_none()) {
                    return Err(Error::failed("an earlier entry has the same hostname"));
                }
                let place = match (&entry.id, hostnames.get(&entry.hostname)) {
                    (Some(id), _) => ids.get(id).copied(),
                    (None, Some(None)) => return Err(shared_hostname(&entry.hostname)),
                    (None, place) => place.copied().flatten(),
                };
                let mut node = match place.and_then(|place| self.nodes.get(place)) {
                    Some(known) => known.clone(),
                    None => Node {
                        id: entry.id.clone().map_or_else(|| self.take_id(), Ok)?,
                        version: entry.version.clone().unwrap_or_else(|| "1".into()),
                        ..Node::default()
                    },
                };
                if !seen_ids.insert(node.id.clone()) {
                    return Err(Error::failed(format!("an earlier entry is also about node {}", node.id)));
                }
                entry.apply_to(&mut node, self)?;
                self.admit(&node)?;
                match place.and_then(|place| self.nodes.get_mut(place)) {
                    Some(known) => *known = node,
                    None => self.nodes.push(node),
                }
                Ok(())
            };
            merge().map_err(|error: Error| error.about(label))?;
        }
        Ok(())
    }

    /// Finishes a merge that began with the nodes `before`, and returns how many were added and how many changed.
    pub(crate) fn finish_merge(&mut self, before: &[Node]) -> Result<(usize, usize)> {
        self.elect();
        let (was, is) = (Quorum::among(before), Quorum::among(&self.nodes));
        let demotes = before.iter().zip(&self.nodes).any(|(old, new)| old.is_voter() && !new.is_voter());
        if demotes && (is.members() == 0 || (was.holds() && !is.holds())) {
            let (manager, left) = (self.system.manager(), is.describe(self.system));
            return Err(Error::refused(format!("this import demotes {manager}s and would leave no majority ({left})"))
                .with_hint("keep their role, or import into a new state file with --cluster NAME"));
        }
        let mut changed = 0;
        for (old, new) in before.iter().zip(&mut self.nodes).filter(|(old, new)| **old != **new) {
            new.version = record::next_version(&old.version);
            changed += 1;
        }
        Ok((self.nodes.len().saturating_sub(before.len()), changed))
    }

    /// What a merge did that its author may not have meant.
    pub(crate) fn merge_warnings(&self, before: &[Node]) -> Vec<String> {
        let mut warnings = Vec::new();
        for (old, new) in before.iter().zip(&self.nodes) {
            if old.hostname != new.hostname && !old.hostname.is_empty() {
                warnings.push(format!("node {} was {}, and is now called {}", old.id, old.hostname, new.hostname));
            }
            if old.desired_role != new.desired_role {
                let (was, is) = (self.system.role(old.desired_role), self.system.role(new.desired_role));
                warnings.push(format!("{} was a {was}, and is now a {is}", new.name()));
            }
            let lost = list(old.labels.keys().filter(|key| !new.labels.contains_key(*key)));
            if !lost.is_empty() {
                warnings.push(format!("{} loses the labels {lost}", new.name()));
            }
        }
        let hostnames = by_hostname(&self.nodes);
        for new in self.nodes.iter().skip(before.len()).filter(|node| !node.hostname.is_empty()) {
            if hostnames.get(&new.hostname) == Some(&None) {
                warnings.push(format!("node {} is not the only one called {}", new.id, new.hostname));
            } else if self.blacklist.iter().any(|entry| entry.hostname == new.hostname) {
                warnings.push(format!("{} was removed, and is added again as node {}", new.hostname, new.id));
            }
        }
        let (was, is) = (Quorum::among(before), Quorum::among(&self.nodes));
        if was.holds() && !is.holds() {
            warnings.push(format!("{} has no majority now: {}", self.system.group(), is.describe(self.system)));
        }
        warnings
    }

    /// Adds and updates the tasks of one file, and returns how many were added and how many changed.
    pub(crate) fn merge_tasks(&mut self, entries: Vec<TaskEntry>) -> Result<(usize, usize)> {
        let hostnames = by_hostname(&self.nodes);
        let ids: HashSet<_> = self.nodes.iter().map(|node| node.id.as_str()).collect();
        let node_id = |name: String, state: TaskState| match hostnames.get(&name) {
            _ if ids.contains(name.as_str()) => Ok(name),
            Some(place) => place
                .and_then(|place| self.nodes.get(place))
                .map(|n| n.id.clone())
                .ok_or_else(|| shared_hostname(&name)),
            // A finished task outlives its node.
            None if state.is_finished() => Ok(name),
            None => Err(Error::failed(format!("there is no node {name}")).with_hint("import the nodes as well")),
        };
        let places: HashMap<_, _> =
            self.tasks.iter().enumerate().map(|(place, task)| (task.id.clone(), place)).collect();
        let (mut seen, mut added, mut changed) = (HashSet::new(), 0, 0);
        for (index, entry) in entries.into_iter().enumerate() {
            let place = places.get(&entry.id).copied();
            let mut task = entry.over(place.and_then(|place| self.tasks.get(place)));
            let mut check = || {
                check_name("id", &task.id)?;
                check_name("service", &task.service)?;
                if !seen.insert(task.id.clone()) {
                    return Err(Error::failed("an earlier entry has the same id"));
                }
                task.node.take().map(|name| node_id(name, task.state)).transpose()
            };
            task.node = check().map_err(|error| error.about(format_args!("tasks[{index}] ({})", task.id)))?;
            match place.and_then(|place| self.tasks.get_mut(place)) {
                Some(known) if *known == task => {}
                Some(known) => (*known, changed) = (task, changed + 1),
                None => {
                    self.tasks.push(task);
                    added += 1;
                }
            }
        }
        Ok((added, changed))
    }
}
