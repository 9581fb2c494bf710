//! One command's hold on the nodes' source, be that a cluster or the state file.

use crate::backends;
use crate::backends::kubernetes::Roster;
use crate::backends::local::nodes::StoredNodes;
use crate::nodes::connection::NodeConnection;
use crate::nodes::record::NodeRecord;
use crate::nodes::{EtcdControlPlane, Fleet, NodeSource, Spec};
use crate::ops::{Cluster, Operation, Origin, Source};
use crate::state::State;
use crate::state::file::Edit;
use crate::state::history::Outcome;
use crate::support::retry::retry_on_conflict;
use crate::{Error, Result};

pub(crate) struct NodeSession {
    pub(crate) origin: Origin,
    held: Held,
    remote: Option<Box<dyn NodeSource>>,
}

enum Held {
    Read(State),
    /// Recorded nodes are locked from the first guard to the write, so that no other change comes between.
    Locked(Edit),
}

impl Cluster {
    pub(crate) fn node_source(state: &State) -> Source {
        state.connections.nodes.as_ref().map_or(Source::State, Source::of_nodes)
    }

    pub(crate) fn observe_nodes(state: &State) -> Result<Fleet> {
        state
            .connections
            .nodes
            .as_ref()
            .map_or_else(|| Ok(state.fleet.fleet()), |nodes| backends::open_nodes(nodes)?.observe())
    }

    /// The hostnames of the nodes in maintenance, by the cheapest read.
    pub(crate) fn hosts_in_maintenance(&self, state: &State) -> Result<Vec<String>> {
        Ok(match &state.connections.nodes {
            Some(NodeConnection::Kubernetes(connection)) => {
                Roster::of_connection(connection)?.in_maintenance()?.into_iter().map(|node| node.hostname).collect()
            }
            Some(connection) => (self.node_backend)(connection)?.observe()?.hosts_in_maintenance().collect(),
            None => self.state.read()?.fleet.fleet().hosts_in_maintenance().collect(),
        })
    }

    /// For listings.
    pub(crate) fn read_nodes(&self) -> Result<NodeSession> {
        NodeSession::on(self, self.state.read()?)
    }
}

impl Operation<'_> {
    /// The nodes, unless a block is set. Recorded ones stay locked until `commit` or the drop, so no hook may run
    /// meanwhile. A dry run takes no lock, and so needs no right to write.
    pub(crate) fn open_nodes(&self, dry_run: bool) -> Result<NodeSession> {
        match dry_run {
            true => NodeSession::on(self.cluster, self.read_state()?),
            false => NodeSession::editing(self.cluster, self.edit_state()?),
        }
    }
}

impl NodeSession {
    pub(crate) fn on(cluster: &Cluster, state: State) -> Result<Self> {
        let remote = state.connections.nodes.as_ref().map(&cluster.node_backend).transpose()?;
        Ok(Self { origin: cluster.origin(Cluster::node_source(&state)), remote, held: Held::Read(state) })
    }

    /// For work that calls other systems between its writes. Recorded nodes are then locked for each write alone.
    pub(super) fn step_by_step(cluster: &Cluster, state: State) -> Result<Self> {
        let mut session = Self::on(cluster, state)?;
        session.remote.get_or_insert_with(|| Box::new(StoredNodes(cluster.state.clone())));
        Ok(session)
    }

    /// Drops the open connections, and makes new ones when they are needed.
    pub(super) fn reconnect(&mut self, cluster: &Cluster) -> Result<()> {
        if let Some(connection) = &self.state().connections.nodes {
            self.remote = Some((cluster.node_backend)(connection)?);
        }
        Ok(())
    }

    /// The lock is kept only for recorded nodes.
    pub(crate) fn editing(cluster: &Cluster, edit: Edit) -> Result<Self> {
        match edit.state.connections.nodes {
            Some(_) => Self::on(cluster, edit.unlock()),
            None => Ok(Self { origin: cluster.origin(Source::State), held: Held::Locked(edit), remote: None }),
        }
    }

    /// Runs something slow without the state lock. What was observed before is stale afterwards.
    pub(super) fn unlocked(self, op: &Operation<'_>, work: impl FnOnce(&State) -> Result<()>) -> Result<Self> {
        let Held::Locked(edit) = self.held else { return work(self.state()).map(|()| self) };
        work(&edit.unlock())?;
        let session = op.open_nodes(false)?;
        if session.origin != self.origin {
            return Err(Error::conflict("the cluster was connected meanwhile").with_hint("run the command again"));
        }
        Ok(session)
    }

    pub(crate) fn state(&self) -> &State {
        match &self.held {
            Held::Read(state) | Held::Locked(Edit { state, .. }) => state,
        }
    }

    pub(crate) fn is_connected(&self) -> bool {
        self.remote.is_some()
    }

    pub(crate) fn source(&mut self) -> &mut dyn NodeSource {
        match (&mut self.remote, &mut self.held) {
            (Some(remote), _) => remote.as_mut(),
            (None, Held::Read(state) | Held::Locked(Edit { state, .. })) => &mut state.fleet,
        }
    }

    pub(crate) fn has_etcd(&mut self) -> bool {
        self.source().etcd().is_some()
    }

    pub(crate) fn etcd(&mut self) -> Result<&mut dyn EtcdControlPlane> {
        self.source().etcd().ok_or_else(|| Error::failed("this cluster has no etcd"))
    }

    pub(crate) fn observe(&mut self) -> Result<Fleet> {
        self.source().observe()
    }

    /// Applies `edit` to the node as it is now, and again if another write came between. It is no step of an operation.
    pub(super) fn rewrite(&mut self, id: &str, edit: impl Fn(&mut Spec)) -> Result<()> {
        retry_on_conflict(|| {
            let node = self.observe()?.still_has(id)?.clone();
            let mut spec = node.spec();
            edit(&mut spec);
            self.source().update(&node, &spec).map(drop)
        })
    }

    /// The nodes in the state file, for `what` only they can take.
    pub(crate) fn record(&mut self, what: &str) -> Result<&mut NodeRecord> {
        match (&self.remote, &mut self.held) {
            (None, Held::Read(state) | Held::Locked(Edit { state, .. })) => Ok(&mut state.fleet),
            (Some(_), _) => Err(Error::usage(format!(
                "{what} is only for nodes that are recorded in a state file, and {} reports its own",
                self.origin
            ))
            .with_hint("to try it out, make a copy with `daytwo snapshot FILE`")),
        }
    }

    /// Writes the recorded nodes back, with their history entry.
    pub(crate) fn commit(self, op: &Operation<'_>, summary: impl Into<String>, outcome: Outcome) -> Result<()> {
        match self.held {
            Held::Locked(edit) => op.commit(edit, summary, outcome),
            Held::Read(_) => Err(Error::failed("the state file was opened only for reading")),
        }
    }
}
