//! Making a real cluster the source of nodes.

use serde::Serialize;

use crate::backends;
use crate::nodes::connection::NodeConnection;
use crate::nodes::record::NodeRecord;
use crate::nodes::{Quorum, Raft, System};
use crate::ops::{BlockedBy, Cluster, Origin, Source};
use crate::state::State;
use crate::state::history::Outcome;
use crate::support::duration::DEFAULT_TIMEOUT;
use crate::support::text::count;
use crate::{Error, Result};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Connected {
    #[serde(flatten)]
    pub(crate) origin: Origin,
    pub(crate) dry_run: bool,
    pub(crate) nodes: usize,
    pub(crate) quorum: Option<Quorum>,
    #[serde(skip)]
    pub(crate) system: System,
}

impl Cluster {
    /// Reads the cluster through `connection`, and stores that only if it works.
    pub(crate) fn connect_nodes(&self, connection: NodeConnection, replace: bool, dry_run: bool) -> Result<Connected> {
        let op = self.begin("connect", BlockedBy::Nothing, DEFAULT_TIMEOUT);
        let may_replace =
            |state: &State| if replace { Ok(()) } else { self.check_nothing_is_replaced(state, &connection) };
        self.state.read_if_present()?.as_ref().map_or(Ok(()), may_replace)?;
        let fleet = backends::open_nodes(&connection)?.observe()?;
        if let Raft::Unreadable(cause) = &fleet.raft {
            op.warn(&format!("control-plane nodes cannot be added or removed until etcd can be read: {cause}"));
        }
        let origin = self.origin(Source::of_nodes(&connection));
        if !dry_run {
            let mut edit = self.state.edit_or_create()?;
            may_replace(&edit.state)?;
            // What a drain still owes is known nowhere else.
            let mut drains = std::mem::take(&mut edit.state.fleet.drains);
            drains.retain(|id, _| fleet.with_id(id).is_some());
            edit.state.fleet = NodeRecord { drains, ..NodeRecord::default() };
            self.remember_fleet(&connection, &fleet);
            edit.state.connections.nodes = Some(connection);
            edit.state.snapshot = None;
            let summary = format!("connected to {}, with {}", origin.source, count(fleet.nodes.len(), "node"));
            op.commit(edit, summary, Outcome::Done)?;
        }
        Ok(Connected { origin, dry_run, nodes: fleet.nodes.len(), quorum: fleet.quorum(), system: fleet.system })
    }

    fn check_nothing_is_replaced(&self, state: &State, connection: &NodeConnection) -> Result<()> {
        let holds = match &state.connections.nodes {
            Some(present) if present.is_like(connection) => return Ok(()),
            Some(present) => format!("is connected to {} already", Source::of_nodes(present)),
            None if state.snapshot.is_some() => "is a snapshot for rehearsals".into(),
            None if !state.fleet.is_empty() => {
                format!("has {} in its state file", count(state.fleet.nodes.len(), "node"))
            }
            None if !state.fleet.blacklist.is_empty() => "has a blacklist of removed nodes".into(),
            None => return Ok(()),
        };
        Err(Error::refused(format!("cluster {} {holds}", self.state.cluster_name()))
            .with_hint("add --replace to overwrite that, or use another name with --cluster"))
    }
}
