//! How a Ceph cluster is reached.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::rook::RookConnection;
use crate::support::text::{path_flag, shell_word};

/// Paths and names, never a key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub(crate) struct CephConnection {
    /// The cluster that answered at `connect`. Any other is refused.
    pub(crate) fsid: String,
    /// A wrapper and its arguments, in place of `ceph`.
    pub(crate) command: Vec<String>,
    pub(crate) conf: Option<PathBuf>,
    pub(crate) id: Option<String>,
    pub(crate) keyring: Option<PathBuf>,
    pub(crate) rook: Option<RookConnection>,
    /// Somebody else runs the daemons.
    pub(crate) external: bool,
}

impl CephConnection {
    /// The command that makes this connection anew. A wrapper may hold a secret, so it is left to be filled in.
    pub(crate) fn reconnect_command(&self) -> String {
        let namespace = self.rook.as_ref().map(|rook| format!(" --rook {}", shell_word(&rook.namespace)));
        self.command_without_rook() + &namespace.unwrap_or_default()
    }

    /// The command that connects to Rook, and keeps how Ceph is reached if it is connected already.
    pub(crate) fn rook_command(present: Option<&Self>) -> String {
        present.map_or("daytwo connect ceph".into(), Self::command_without_rook) + " --rook NAMESPACE"
    }

    fn command_without_rook(&self) -> String {
        let flags = [
            (!self.command.is_empty()).then(|| " --command CMD".into()),
            self.conf.as_ref().map(|conf| path_flag("--conf", conf)),
            self.id.as_ref().map(|id| format!(" --id {}", shell_word(id))),
            self.keyring.as_ref().map(|keyring| path_flag("--keyring", keyring)),
            self.external.then(|| " --external".into()),
        ];
        format!("daytwo connect ceph --replace{}", flags.into_iter().flatten().collect::<String>())
    }
}
