//! The commands about the state file itself: `init`, `config`, `block`, `disconnect` and `snapshot`.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use super::nodes::NodeSession;
use super::operation::{BlockedBy, Operation};
use super::{Cluster, Origin, Source};
use crate::nodes::record::NodeRecord;
use crate::state::block::BlockKind;
use crate::state::file::StateFile;
use crate::state::history::Outcome;
use crate::state::settings::{Key, Settings};
use crate::state::{Snapshot, State};
use crate::storage::StorageRecord;
use crate::support::text::{count, display_as_serialized};
use crate::{Error, Result};

/// A change to a state file and to nothing else.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StateChange {
    #[serde(flatten)]
    pub(crate) origin: Origin,
    pub(crate) dry_run: bool,
    pub(crate) changed: bool,
    pub(crate) summary: String,
}

/// A part of the cluster that has a source of its own.
#[derive(Clone, Copy, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Part {
    /// The Swarm or Kubernetes cluster
    Nodes,
    /// The Ceph cluster
    Storage,
}

display_as_serialized!(Part);

enum Effect {
    Changed(String),
    Unchanged(String),
}

impl Cluster {
    pub(crate) fn init(&self, dry_run: bool) -> Result<StateChange> {
        let op = self.begin_state_change("init");
        let path = self.state.path().display();
        let exists = || self.state_change(Effect::Unchanged(format!("{path} already exists")), dry_run);
        let summary = format!("created {path}");
        if self.state.read_if_present()?.is_some() {
            return Ok(exists());
        }
        if !dry_run {
            let edit = self.state.edit_or_create()?;
            if !edit.is_new {
                return Ok(exists());
            }
            op.commit(edit, &summary, Outcome::Done)?;
        }
        Ok(self.state_change(Effect::Changed(summary), dry_run))
    }

    /// `None` unsets it.
    pub(crate) fn configure(&self, key: &Key, value: Option<&str>, dry_run: bool) -> Result<StateChange> {
        // A relative path would mean another directory under cron.
        let absolute = value
            .filter(|_| matches!(key, Key::CertDir | Key::EtcdBackupDir))
            .and_then(|path| std::path::absolute(path).ok());
        let value = absolute.as_deref().and_then(Path::to_str).or(value);
        self.change_state(if value.is_some() { "config set" } else { "config unset" }, dry_run, |state| {
            let before = state.settings.clone();
            match value {
                Some(value) => state.settings.set(key, value)?,
                None => state.settings.unset(key),
            }
            let summary =
                state.settings.get(key).map_or(format!("{key} is unset"), |value| format!("{key} is {value}"));
            Ok(if state.settings == before { Effect::Unchanged(summary) } else { Effect::Changed(summary) })
        })
    }

    /// A message sets the block, and `None` removes it.
    pub(crate) fn block(&self, kind: BlockKind, message: Option<&str>, dry_run: bool) -> Result<StateChange> {
        self.change_state(if message.is_some() { "block set" } else { "block unset" }, dry_run, |state| {
            let (before, summary) = match message {
                Some("") => (state.blocks.0.insert(kind, String::new()), format!("the block `{kind}` is set")),
                Some(text) => (state.blocks.0.insert(kind, text.into()), format!("the block `{kind}` is set: {text}")),
                None => (state.blocks.0.remove(&kind), format!("the block `{kind}` is unset")),
            };
            Ok(if before.as_deref() == message { Effect::Unchanged(summary) } else { Effect::Changed(summary) })
        })
    }

    pub(crate) fn disconnect(&self, part: Part, dry_run: bool) -> Result<StateChange> {
        self.change_state("disconnect", dry_run, |state| {
            let source = match part {
                Part::Nodes => state.connections.nodes.take().map(|connection| {
                    state.fleet = NodeRecord::default();
                    Source::of_nodes(&connection)
                }),
                Part::Storage => {
                    let source = Self::storage_source(state);
                    state.connections.storage.take().map(|_| {
                        state.storage = StorageRecord::default();
                        source
                    })
                }
            };
            Ok(match source {
                Some(source) => Effect::Changed(format!("disconnected from {source}")),
                None => Effect::Unchanged(format!("there is no connection for {part}")),
            })
        })
    }

    /// Copies the cluster into a state file that has no connection to any machine.
    pub(crate) fn snapshot(&self, path: &Path, replace: bool, dry_run: bool) -> Result<StateChange> {
        let op = self.begin_state_change("snapshot");
        if path == "-" {
            return Err(Error::usage("a snapshot is a file, and cannot go to standard output").with_hint("name a file"));
        }
        let target = StateFile::at(path);
        let state = op.read_state()?;
        if target.real_path() == self.state.real_path() {
            return Err(
                Error::usage("a snapshot cannot replace its own cluster's state file").with_hint("name another file")
            );
        }
        let may_write = |present: Option<&State>| match present {
            Some(present) if present.snapshot.is_none() && !replace => {
                Err(Error::refused(format!("{} is a cluster's state file, not a snapshot", path.display()))
                    .with_hint("name another file, or add --replace"))
            }
            _ => Ok(()),
        };
        may_write(target.read_if_present()?.as_ref())?;
        let mut copy = State::default();
        copy.snapshot = Some(Snapshot { of: self.state.cluster_name(), taken: self.clock.now() });
        copy.settings = Settings { cert_dir: None, etcd_backup_dir: None, ..state.settings.clone() };
        copy.blocks = state.blocks.clone();
        copy.storage = self.capture_storage(&state)?;
        let mut session = NodeSession::on(self, state)?;
        copy.fleet = if session.is_connected() {
            let fleet = session.observe()?;
            let workload = session.source().workload(&fleet)?;
            NodeRecord::copy_of(fleet, workload)
        } else {
            session.state().fleet.clone()
        };
        let (nodes, osds) = (count(copy.fleet.nodes.len(), "node"), count(copy.storage.osds.len(), "OSD"));
        let summary = format!("copied {nodes} and {osds} of cluster {} to {}", session.origin.cluster, path.display());
        if !dry_run {
            let mut edit = target.edit_or_create()?;
            may_write((!edit.is_new).then_some(&edit.state))?;
            edit.state = copy;
            op.commit(edit, &summary, Outcome::Done)?;
        }
        Ok(StateChange { origin: session.origin, dry_run, changed: true, summary })
    }

    /// No block stops these commands, or a block could never be removed. None of them waits.
    fn begin_state_change(&self, command: &'static str) -> Operation<'_> {
        self.begin(command, BlockedBy::Nothing, Duration::ZERO)
    }

    fn change_state(
        &self,
        command: &'static str,
        dry_run: bool,
        change: impl FnOnce(&mut State) -> Result<Effect>,
    ) -> Result<StateChange> {
        let op = self.begin_state_change(command);
        if dry_run {
            return Ok(self.state_change(change(&mut op.read_state()?)?, dry_run));
        }
        let mut edit = op.edit_state()?;
        let effect = change(&mut edit.state)?;
        if let Effect::Changed(summary) = &effect {
            op.commit(edit, summary, Outcome::Done)?;
        }
        Ok(self.state_change(effect, dry_run))
    }

    fn state_change(&self, effect: Effect, dry_run: bool) -> StateChange {
        let (changed, summary) = match effect {
            Effect::Changed(summary) => (true, summary),
            Effect::Unchanged(summary) => (false, summary),
        };
        StateChange { origin: self.origin(Source::State), dry_run, changed, summary }
    }
}
