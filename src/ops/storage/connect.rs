//! `connect ceph`.

use std::path::PathBuf;

use serde::Serialize;

use crate::ops::{Cluster, Origin, Source};
use crate::state::State;
use crate::state::history::Outcome;
use crate::storage::{CephConnection, StorageRecord};
use crate::support::text::count;
use crate::{Error, Result};

/// Each field is the flag of `connect ceph` with the like name.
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
        let mut connection = self.settle_paths(options)?;
        let state = self.state.read_if_present()?.unwrap_or_default();
        let identity = self.ceph(&connection).identify()?;
        connection.fsid.clone_from(&identity.fsid);
        connection.rook = options.rook.as_deref().map(|namespace| self.find_rook(&state, namespace)).transpose()?;
        let may_displace = |state: &State| match displaced(state, &connection).filter(|_| !options.replace) {
            None => Ok(()),
            Some(holds) => Err(Error::refused(format!("cluster {} {holds}", self.state.cluster_name()))
                .with_hint("add --replace to displace that, or choose another name with --cluster")),
        };
        may_displace(&state)?;
        if !identity.has_mgr {
            self.operator
                .warn("Ceph has no active mgr: PG figures are stale, and no OSD is restarted until it has one");
        }
        let origin = self.origin(Source::of_storage(&connection));
        let osds = usize::try_from(identity.osds).unwrap_or(usize::MAX);
        if !options.dry_run {
            let mut edit = self.state.edit_or_create()?;
            may_displace(&edit.state)?;
            if edit.state.connections.storage.as_ref().is_none_or(|present| present.fsid != connection.fsid) {
                edit.state.storage = StorageRecord::default();
            }
            edit.state.connections.storage = Some(connection);
            edit.state.snapshot = None;
            let summary = format!("connected to {}, with {}", origin.source, count(osds, "OSD"));
            self.note(&mut edit.state, "connect", summary, Outcome::Done);
            edit.commit()?;
        }
        Ok(ConnectedStorage { origin, dry_run: options.dry_run, fsid: identity.fsid, osds })
    }

    /// Later commands run in other folders and under cron, so nothing may depend on this shell.
    fn settle_paths(&self, options: &ConnectCeph) -> Result<CephConnection> {
        let mut command = options.command.as_deref().map(wrapper_words).transpose()?.unwrap_or_default();
        // A wrapper may look at a file system of its own.
        let is_wrapped = !command.is_empty();
        let settle = |path: PathBuf| {
            if is_wrapped && !path.exists() {
                return Ok(path);
            }
            std::path::absolute(&path).map_err(|cause| Error::io("find", &path, cause))
        };
        let is_local_file = |word: &&mut String| word.contains('/') && std::path::Path::new(word.as_str()).is_file();
        for word in command.iter_mut().filter(is_local_file) {
            *word = settle(word.as_str().into())?.to_string_lossy().into_owned();
        }
        let inherited = |name| self.environment.path(name).filter(|_| !is_wrapped);
        let id = options.id.as_deref().map(|id| id.strip_prefix("client.").unwrap_or(id));
        if let Some(id) = id.filter(|id| id.is_empty() || id.starts_with('-')) {
            return Err(Error::usage(format!("{id:?} is not a Ceph user")).with_hint("give one such as --id admin"));
        }
        Ok(CephConnection {
            command,
            conf: options.conf.clone().or_else(|| inherited("CEPH_CONF")).map(settle).transpose()?,
            id: id.map(Into::into),
            keyring: options.keyring.clone().or_else(|| inherited("CEPH_KEYRING")).map(settle).transpose()?,
            external: options.external,
            ..CephConnection::default()
        })
    }
}

fn wrapper_words(command: &str) -> Result<Vec<String>> {
    let words = shlex::split(command).filter(|words| !words.is_empty()).ok_or_else(|| {
        Error::usage("--command is empty or has an open quote").with_hint("give one like 'cephadm shell -- ceph'")
    })?;
    let names_a_secret = |word: &str| matches!(word.split('=').next(), Some("--key" | "--token" | "--password"));
    if words.iter().flat_map(|word| word.split_whitespace()).any(names_a_secret) {
        return Err(Error::usage("--command is stored in the state file, so it must not hold a key or a token")
            .with_hint("name a keyring with --keyring, or put the command in a script of its own"));
    }
    Ok(words)
}

fn displaced(state: &State, connection: &CephConnection) -> Option<String> {
    match &state.connections.storage {
        Some(present) if present == connection => None,
        Some(present) => Some(format!("is connected to {} already", Source::of_storage(present))),
        None if state.snapshot.is_some() => Some("is a snapshot for rehearsals".into()),
        None if state.storage.is_empty() => None,
        None => Some(format!("has a record of {}", count(state.storage.osds.len(), "OSD"))),
    }
}
