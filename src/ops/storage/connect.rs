//! `connect ceph`.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use crate::backends::ceph::paths;
use crate::ops::{BlockedBy, Cluster, Origin, Source};
use crate::state::State;
use crate::state::history::Outcome;
use crate::storage::{CephConnection, StorageRecord};
use crate::support::text::count;
use crate::{Error, Result};

/// Each field is the flag of `connect ceph` with the same name.
pub(crate) struct ConnectCeph {
    pub(crate) conf: Option<PathBuf>,
    pub(crate) id: Option<String>,
    pub(crate) keyring: Option<PathBuf>,
    pub(crate) command: Option<String>,
    pub(crate) rook: Option<String>,
    pub(crate) external: bool,
    pub(crate) replace: bool,
    pub(crate) dry_run: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ConnectedStorage {
    #[serde(flatten)]
    pub(crate) origin: Origin,
    pub(crate) dry_run: bool,
    pub(crate) fsid: String,
    pub(crate) osds: usize,
}

impl Cluster {
    /// Asks the cluster who it is, and stores the connection only if that works.
    pub(crate) fn connect_ceph(&self, options: &ConnectCeph) -> Result<ConnectedStorage> {
        let op = self.begin("connect", BlockedBy::Nothing, Duration::ZERO);
        let mut connection = paths::make_absolute(self.ceph_connection(options)?)?;
        let state = self.state.read_if_present()?.unwrap_or_default();
        let identity = self.ceph(&connection).identify()?;
        connection.fsid.clone_from(&identity.fsid);
        connection.rook = options.rook.as_deref().map(|namespace| self.find_rook(&state, namespace)).transpose()?;
        let check_replace = |state: &State| match would_replace(state, &connection).filter(|_| !options.replace) {
            None => Ok(()),
            Some(present) => Err(Error::refused(format!("cluster {} {present}", self.state.cluster_name()))
                .with_hint("add --replace to overwrite that, or choose another name with --cluster")),
        };
        check_replace(&state)?;
        if !identity.has_mgr {
            op.warn(
                "Ceph has no active mgr: its PG statistics are stale, and no OSD can be restarted until it has one",
            );
        }
        let report = ConnectedStorage {
            origin: self.origin(Source::of_storage(&connection)),
            dry_run: options.dry_run,
            fsid: identity.fsid,
            osds: usize::try_from(identity.osds).unwrap_or(usize::MAX),
        };
        if options.dry_run {
            return Ok(report);
        }

        let mut edit = self.state.edit_or_create()?;
        check_replace(&edit.state)?;
        if edit.state.connections.storage.as_ref().is_none_or(|present| present.fsid != connection.fsid) {
            edit.state.storage = StorageRecord::default();
        }
        edit.state.connections.storage = Some(connection);
        edit.state.snapshot = None;
        let summary = format!("connected to {}, with {}", report.origin.source, count(report.osds, "OSD"));
        op.commit(edit, summary, Outcome::Done).map(|()| report)
    }

    /// Later commands may run under cron, so Ceph's variables are read now and stored.
    fn ceph_connection(&self, options: &ConnectCeph) -> Result<CephConnection> {
        let command = options.command.as_deref().map(wrapper_words).transpose()?.unwrap_or_default();
        let inherited = |name| self.environment.path(name).filter(|_| options.command.is_none());
        let id = options.id.as_deref().map(|id| id.strip_prefix("client.").unwrap_or(id));
        if let Some(id) = id.filter(|id| id.is_empty() || id.starts_with('-')) {
            return Err(Error::usage(format!("{id:?} is not a Ceph user")).with_hint("give one such as `--id admin`"));
        }
        Ok(CephConnection {
            command,
            conf: options.conf.clone().or_else(|| inherited("CEPH_CONF")),
            id: id.map(Into::into),
            keyring: options.keyring.clone().or_else(|| inherited("CEPH_KEYRING")),
            external: options.external,
            ..CephConnection::default()
        })
    }
}

fn wrapper_words(command: &str) -> Result<Vec<String>> {
    let words = shlex::split(command).filter(|words| !words.is_empty()).ok_or_else(|| {
        Error::usage("--command is empty or has an unclosed quote")
            .with_hint("give one like `--command 'cephadm shell -- ceph'`")
    })?;
    let names_a_secret = |word: &str| matches!(word.split('=').next(), Some("--key" | "--token" | "--password"));
    if words.iter().flat_map(|word| word.split_whitespace()).any(names_a_secret) {
        return Err(Error::usage("--command is stored in the state file, so it must not hold a key or a token")
            .with_hint("name a keyring with --keyring, or put the command in a script of its own"));
    }
    Ok(words)
}

/// What `connection` would replace, as the end of a sentence about the cluster.
fn would_replace(state: &State, connection: &CephConnection) -> Option<String> {
    match &state.connections.storage {
        Some(present) if present == connection => None,
        Some(present) => Some(format!("is already connected to {}", Source::of_storage(present))),
        None if state.snapshot.is_some() => Some("is a snapshot for rehearsals".into()),
        None if state.storage.is_empty() => None,
        None => Some(format!("has {} in its state file", count(state.storage.osds.len(), "OSD"))),
    }
}
