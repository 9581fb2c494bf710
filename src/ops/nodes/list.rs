//! `node ls`, `inspect`, `ps` and `blacklist`.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::Result;
use crate::nodes::filter::NodeFilter;
use crate::nodes::record::Blacklisted;
use crate::nodes::{Fleet, Node, Quorum, Raft, Role, System, Task};
use crate::ops::{Cluster, Origin, Source};
use crate::support::text::natural_order;
use crate::support::timestamp::Timestamp;

/// Some or all of a cluster's nodes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NodeList {
    /// The cluster and its source.
    #[serde(flatten)]
    pub origin: Origin,
    /// The nodes.
    #[serde(serialize_with = "with_null_for_no_maintenance")]
    pub nodes: Vec<Node>,
    /// Of the whole cluster. `None` when etcd is external, or its members cannot be listed.
    pub quorum: Option<Quorum>,
    #[serde(skip)]
    pub(crate) system: System,
    #[serde(skip)]
    pub(crate) raft: Raft,
    #[serde(skip)]
    pub(crate) local: Option<String>,
    /// By node ID, the role that it was asked to take and has not reached.
    #[serde(skip)]
    pub(crate) unfinished: BTreeMap<String, Role>,
    /// When they were read.
    #[serde(skip)]
    pub(crate) time: Timestamp,
}

/// A state file leaves the key out, so that release 0.1 still reads it.
fn with_null_for_no_maintenance<S: Serializer>(nodes: &[Node], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Listed<'a> {
        #[serde(flatten)]
        node: &'a Node,
        #[serde(skip_serializing_if = "Option::is_none")]
        maintenance: Option<()>,
    }
    serializer
        .collect_seq(nodes.iter().map(|node| Listed { node, maintenance: node.maintenance.is_none().then_some(()) }))
}

#[derive(Serialize)]
pub(crate) struct TaskList {
    #[serde(flatten)]
    pub(crate) origin: Origin,
    pub(crate) tasks: Vec<Task>,
    #[serde(skip)]
    pub(crate) system: System,
    /// By node ID.
    #[serde(skip)]
    pub(crate) hostnames: BTreeMap<String, String>,
}

#[derive(Serialize)]
pub(crate) struct Blacklist {
    #[serde(flatten)]
    pub(crate) origin: Origin,
    pub(crate) blacklist: Vec<Blacklisted>,
    /// Why a connected cluster has none to show.
    pub(crate) note: Option<&'static str>,
}

impl Cluster {
    /// The nodes that match `filters`, sorted by hostname with numbers in order.
    pub fn list_nodes(&self, filters: &[NodeFilter]) -> Result<NodeList> {
        self.select_nodes(|fleet| {
            fleet.nodes.retain(|node| NodeFilter::all_match(filters, node));
            fleet.sort();
            Ok(())
        })
    }

    /// The named nodes, in the order given. A name is an ID, a hostname or the start of an ID.
    pub fn find_nodes(&self, names: &[impl AsRef<str>]) -> Result<NodeList> {
        self.select_nodes(|fleet| {
            fleet.nodes = fleet.ids_of(names)?.iter().filter_map(|id| fleet.with_id(id).cloned()).collect();
            Ok(())
        })
    }

    fn select_nodes(&self, select: impl FnOnce(&mut Fleet) -> Result<()>) -> Result<NodeList> {
        let mut session = self.read_nodes()?;
        let mut fleet = session.observe()?;
        if let Raft::Unreadable(cause) = &fleet.raft {
            self.operator
                .warn(&format!("cannot list the {}s, so their status is not shown: {cause}", fleet.system.member()));
        }
        let quorum = fleet.quorum();
        if let Some(lost) = quorum.filter(|quorum| quorum.members() > 0 && !quorum.holds()) {
            let stale = if session.is_connected() { ", so the nodes are shown as they last were" } else { "" };
            self.operator.warn(&format!("{}{stale}", lost.describe_loss(fleet.system)));
        }
        select(&mut fleet)?;
        let unfinished = |node: &Node| fleet.unfinished_role(node).map(|role| (node.id.clone(), role));
        let unfinished = fleet.nodes.iter().filter_map(unfinished).collect();
        let Fleet { nodes, system, raft, local, .. } = fleet;
        Ok(NodeList { origin: session.origin, nodes, quorum, system, raft, local, unfinished, time: self.clock.now() })
    }

    pub(crate) fn list_tasks(&self, names: &[String]) -> Result<TaskList> {
        let mut session = self.read_nodes()?;
        let fleet = session.observe()?;
        let (mut tasks, mut hostnames) = (Vec::new(), BTreeMap::new());
        for name in names {
            let node = match fleet.find(name) {
                Ok(node) => node.clone(),
                // The orphaned tasks of a removed node can still be listed.
                Err(error) => {
                    let mut removed = session.state().fleet.blacklist.iter().rev();
                    let entry = removed.find(|entry| [&entry.id, &entry.hostname].contains(&name));
                    let entry = entry.filter(|_| error.kind() == crate::ErrorKind::NotFound).ok_or(error)?;
                    Node { id: entry.id.clone(), hostname: entry.hostname.clone(), ..Node::default() }
                }
            };
            if hostnames.insert(node.id.clone(), node.name().to_owned()).is_none() {
                tasks.extend(session.source().tasks_on(&node)?);
            }
        }
        tasks.sort_by(|a, b| natural_order(&a.service, &b.service).then_with(|| natural_order(&a.id, &b.id)));
        Ok(TaskList { origin: session.origin, tasks, system: fleet.system, hostnames })
    }

    pub(crate) fn blacklist(&self) -> Result<Blacklist> {
        let state = self.state.read()?;
        let source = Self::node_source(&state);
        let note = match source {
            Source::Swarm => Some("Swarm keeps its own blacklist of removed nodes, and does not show it."),
            Source::Kubernetes => Some(
                "Kubernetes has no blacklist: a removed node can register again until its kubelet certificate expires.",
            ),
            _ => None,
        };
        Ok(Blacklist { origin: self.origin(source), blacklist: state.fleet.blacklist, note })
    }
}
