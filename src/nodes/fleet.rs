//! Every node at one moment: what guards and planners decide on.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Node, Quorum, Role, System};
use crate::support::text::{list, natural_order, shell_word};
use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Fleet {
    pub(crate) nodes: Vec<Node>,
    /// The ID of the node that daytwo is connected to, if known.
    pub(crate) local: Option<String>,
    pub(crate) system: System,
    pub(crate) raft: Raft,
    /// The quorum of an external etcd that has a reachable member on no node that daytwo can name.
    pub(crate) unplaced: Option<Quorum>,
    /// The IDs and hostnames of removed nodes, where the source keeps them.
    pub(crate) removed: Vec<String>,
}

/// What is known of the raft group.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Raft {
    /// Its members are the nodes that have a `manager`.
    #[default]
    Known,
    /// Its member list could not be read, for this reason.
    Unreadable(String),
    /// It runs outside the cluster, but on its hosts, as Kubespray's etcd does. Its members are the nodes that have a
    /// `manager`, whatever their roles.
    OnHosts,
    /// It runs on other hosts, and daytwo never changes it.
    External,
}

impl Fleet {
    /// Finds a node by ID, then by hostname, then by the start of its ID. `self` is the connected node.
    pub(crate) fn find(&self, name: &str) -> Result<&Node> {
        self.find_among(self.nodes.iter(), name)
    }

    /// The named nodes, each once, in the order given.
    pub(crate) fn find_all(&self, names: &[impl AsRef<str>]) -> Result<Vec<&Node>> {
        if let [name] = names {
            return Ok(vec![self.find(name.as_ref())?]);
        }
        // Each word that a name can be the start of, in order, so that no name has to look at every node.
        let mut index = Vec::new();
        for (place, node) in self.nodes.iter().enumerate() {
            index.extend([(node.id.as_str(), place), (node.hostname.as_str(), place)]);
            index.extend(self.is_local(node).then_some(("self", place)));
        }
        index.sort_unstable();
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for name in names.iter().map(AsRef::as_ref) {
            let onward = index.iter().skip(index.partition_point(|(word, _)| *word < name));
            let places: BTreeSet<_> = onward.take_while(|(word, _)| word.starts_with(name)).map(|it| it.1).collect();
            let node = self.find_among(places.iter().filter_map(|place| self.nodes.get(*place)), name)?;
            found.extend(seen.insert(&node.id).then_some(node));
        }
        Ok(found)
    }

    fn find_among<'a>(&self, nodes: impl Iterator<Item = &'a Node> + Clone, name: &str) -> Result<&'a Node> {
        if name.trim().is_empty() {
            return Err(Error::usage("the node's name is empty").with_hint("`daytwo node ls` lists the nodes"));
        }
        let tests: [&dyn Fn(&Node) -> bool; 4] = [
            &|node| node.id == name,
            &|node| node.hostname == name,
            &|node| name == "self" && self.is_local(node),
            // A name that was removed must not come to mean another node.
            &|node| node.id.starts_with(name) && !self.removed.iter().any(|removed| removed == name),
        ];
        for test in tests {
            match nodes.clone().filter(|node| test(node)).collect::<Vec<_>>()[..] {
                [] => {}
                // Numbers are not abbreviated: `node rm 1` must never remove node 17.
                [node] if node.id != name && node.hostname != name && is_number(name) && is_number(&node.id) => {}
                [node] => return Ok(node),
                ref several => return Err(ambiguous(name, several)),
            }
        }
        Err(Error::not_found(format!("there is no node {name}")).with_hint("`daytwo node ls` lists the nodes"))
    }

    /// What a suggested command calls `node`: its name, unless that would find another, or pass for a flag.
    pub(crate) fn argument_for(&self, node: &Node) -> String {
        let name = node.name();
        let finds_it = !name.starts_with('-') && self.find(name).is_ok_and(|found| found.id == node.id);
        shell_word(if finds_it { name } else { &node.id })
    }

    pub(crate) fn with_id(&self, id: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.id == id)
    }

    /// For a node that an earlier read showed.
    pub(crate) fn still_has(&self, id: &str) -> Result<&Node> {
        self.with_id(id).ok_or_else(|| gone(id))
    }

    pub(crate) fn still_has_all(&self, ids: &[impl AsRef<str>]) -> Result<Vec<&Node>> {
        let by_id: HashMap<_, _> = self.nodes.iter().map(|node| (node.id.as_str(), node)).collect();
        ids.iter().map(AsRef::as_ref).map(|id| by_id.get(id).copied().ok_or_else(|| gone(id))).collect()
    }

    /// The IDs of the named nodes, each once, in the order given.
    pub(crate) fn ids_of(&self, names: &[impl AsRef<str>]) -> Result<Vec<String>> {
        Ok(self.find_all(names)?.into_iter().map(|node| node.id.clone()).collect())
    }

    pub(crate) fn hosts_in_maintenance(&self) -> impl Iterator<Item = String> {
        self.nodes.iter().filter(|node| node.maintenance.is_some()).map(|node| node.hostname.clone())
    }

    pub(crate) fn is_local(&self, node: &Node) -> bool {
        self.local.as_ref() == Some(&node.id)
    }

    /// `None` when the group cannot be read, or is external.
    pub(crate) fn quorum(&self) -> Option<Quorum> {
        matches!(self.raft, Raft::Known | Raft::OnHosts).then(|| Quorum::among(&self.nodes))
    }

    /// The role that a node was asked to take and has not reached, if any.
    pub(crate) fn unfinished_role(&self, node: &Node) -> Option<Role> {
        let reached = match node.desired_role {
            Role::Manager => node.role == Role::Manager && (node.is_voter() || self.raft != Raft::Known),
            Role::Worker => !node.is_controller() || self.is_worker_with_member(node),
        };
        (!reached).then_some(node.desired_role)
    }

    /// Whether a node's member, if it has one, is meant to stay.
    pub(crate) fn keeps_member_of(&self, node: &Node) -> bool {
        node.desired_role == Role::Manager || self.is_worker_with_member(node)
    }

    /// Only an external etcd has members there by design.
    pub(crate) fn is_worker_with_member(&self, node: &Node) -> bool {
        node.role == Role::Worker && node.manager.is_some() && self.raft != Raft::Known
    }

    /// kubeadm's own etcd, where each API server uses only its own node's member.
    pub(crate) fn has_stacked_etcd(&self) -> bool {
        self.system == System::Kubernetes && self.raft == Raft::Known
    }

    /// A node with a member may only have lost its label. On a stacked etcd an API server dies with its member.
    pub(crate) fn may_serve_the_api(&self, node: &Node) -> bool {
        !node.member_only && (node.manager.is_some() || (node.role == Role::Manager && !self.has_stacked_etcd()))
    }

    pub(crate) fn sort(&mut self) {
        self.nodes.sort_by(|a, b| natural_order(&a.hostname, &b.hostname).then_with(|| natural_order(&a.id, &b.id)));
    }
}

fn gone(id: &str) -> Error {
    Error::not_found(format!("node {id} is no longer in the cluster"))
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn ambiguous(name: &str, candidates: &[&Node]) -> Error {
    const SHOWN: usize = 10;
    let shown = candidates.iter().take(SHOWN).map(|node| format!("{} ({}, {})", node.id, node.name(), node.status));
    let more = if candidates.len() > SHOWN { ", ..." } else { "" };
    Error::usage(format!("{name} could be any of {} nodes: {}{more}", candidates.len(), list(shown)))
        .with_hint("give the full ID")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::support::seeded(1000))]

        #[test]
        fn a_name_means_the_same_node_alone_and_among_others(
            nodes in prop::collection::btree_map("[a1]{1,3}", "[a1]{0,2}", 1..6),
            name in "[a1]{0,3}|self",
        ) {
            let nodes: Vec<_> = nodes.into_iter().map(|(id, hostname)| Node { id, hostname, ..Node::default() }).collect();
            let fleet = Fleet { local: Some(nodes[0].id.clone()), nodes, removed: vec!["a".into()], ..Fleet::default() };
            let alone = fleet.find(&name).map(|node| vec![node]).map_err(|error| error.to_string());
            prop_assert_eq!(fleet.find_all(&[&name, &name]).map_err(|error| error.to_string()), alone);
        }
    }
}
