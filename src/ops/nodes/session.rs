//! One command's hold on the nodes' source, be that a cluster or the record.

use crate::backends::{kubernetes, swarm};
use crate::nodes::connection::NodeConnection;
use crate::nodes::record::NodeRecord;
use crate::nodes::{Fleet, NodeSource, Workload};
use crate::ops::{Cluster, Origin, Source};
use crate::state::State;
use crate::state::file::Edit;
use crate::state::history::Outcome;
use crate::{Error, Result};

pub(crate) struct NodeSession<'a> {
    pub(super) cluster: &'a Cluster,
    pub(crate) origin: Origin,
    held: Held,
    remote: Option<Box<dyn NodeSource>>,
}

enum Held {
    Read(State),
    /// The record is locked from the first guard to the write, so that no other change comes between.
    Locked(Edit),
}

impl Cluster {
    pub(crate) fn node_source(state: &State) -> Source {
        state.connections.nodes.as_ref().map_or(Source::State, Source::of_nodes)
    }

    pub(crate) fn observe_nodes(state: &State) -> Result<Fleet> {
        state.connections.nodes.as_ref().map_or_else(|| Ok(state.fleet.fleet()), |nodes| open(nodes)?.observe())
    }

    /// For listings and dry runs. Changes to the record stay in memory.
    pub(crate) fn read_nodes(&self) -> Result<NodeSession<'_>> {
        NodeSession::on(self, self.state.read()?)
    }

    /// On the record this holds the state lock until `finish` or the drop, so no hook may run meanwhile.
    /// The caller checks the blocks.
    pub(crate) fn change_nodes(&self, dry_run: bool) -> Result<NodeSession<'_>> {
        if dry_run {
            return self.read_nodes();
        }
        let edit = self.state.edit()?;
        if edit.state.connections.nodes.is_some() {
            return NodeSession::on(self, edit.unlock());
        }
        Ok(NodeSession { cluster: self, origin: self.origin(Source::State), held: Held::Locked(edit), remote: None })
    }
}

impl<'a> NodeSession<'a> {
    pub(crate) fn on(cluster: &'a Cluster, state: State) -> Result<Self> {
        let connection = state.connections.nodes.as_ref();
        let origin = cluster.origin(Cluster::node_source(&state));
        Ok(Self { cluster, origin, remote: connection.map(open).transpose()?, held: Held::Read(state) })
    }

    /// A session on a source that injects faults.
    #[cfg(test)]
    pub(crate) fn faked(cluster: &'a Cluster, source: impl NodeSource + 'static) -> Self {
        let origin = cluster.origin(Source::Swarm);
        let state = cluster.state.read_if_present().unwrap().unwrap_or_default();
        Self { cluster, origin, remote: Some(Box::new(source)), held: Held::Read(state) }
    }

    /// A session on a copy in memory, where a whole command can be tried before any of it is done.
    pub(super) fn rehearsal(&self, fleet: Fleet, workload: Workload) -> Self {
        let mut state = State::default();
        state.fleet = NodeRecord::copy_of(fleet, workload);
        Self { cluster: self.cluster, origin: self.origin.clone(), remote: None, held: Held::Read(state) }
    }

    /// Runs something slow without the state lock. What was observed before is stale afterwards.
    pub(super) fn unlocked(self, work: impl FnOnce(&State) -> Result<()>) -> Result<Self> {
        let Held::Locked(edit) = self.held else { return work(self.state()).map(|()| self) };
        work(&edit.unlock())?;
        let session = self.cluster.change_nodes(false)?;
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

    pub(crate) fn observe(&mut self) -> Result<Fleet> {
        self.source().observe()
    }

    /// The record, for `what` only it can do.
    pub(crate) fn record(&mut self, what: &str) -> Result<&mut NodeRecord> {
        match (&self.remote, &mut self.held) {
            (None, Held::Read(state) | Held::Locked(Edit { state, .. })) => Ok(&mut state.fleet),
            (Some(_), _) => Err(Error::usage(format!(
                "{what} is only for nodes that are recorded in a state file, and {} reports its own",
                self.origin
            ))
            .with_hint("rehearse on a copy made by `daytwo snapshot FILE`")),
        }
    }

    /// Adds the history entry. On the record, the same write holds the change. Not for dry runs.
    pub(crate) fn finish(self, command: &str, summary: impl Into<String>, outcome: Outcome) -> Result<()> {
        match self.held {
            Held::Locked(mut edit) => {
                self.cluster.note(&mut edit.state, command, summary, outcome);
                edit.commit()
            }
            Held::Read(_) => {
                self.cluster.record(command, summary, outcome);
                Ok(())
            }
        }
    }
}

pub(super) fn open(connection: &NodeConnection) -> Result<Box<dyn NodeSource>> {
    match connection {
        NodeConnection::Swarm(connection) => swarm::open(connection),
        NodeConnection::Kubernetes(connection) => kubernetes::open(connection),
    }
}
