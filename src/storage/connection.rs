//! How a Ceph cluster is reached.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::rook::RookConnection;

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
