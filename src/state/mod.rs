//! The state file: one versioned JSON document for each cluster.

pub(crate) mod block;
pub(crate) mod file;
pub(crate) mod format;
pub(crate) mod history;
pub(crate) mod seen;
pub(crate) mod settings;

use serde::{Deserialize, Serialize};

use self::block::Blocks;
use self::history::History;
use self::settings::Settings;
use crate::health::record::HealthRecord;
use crate::nodes::connection::NodeConnection;
use crate::nodes::record::NodeRecord;
use crate::storage::{CephConnection, StorageRecord};
use crate::support::timestamp::Timestamp;

/// Unknown keys are errors, because writing the file back would drop them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct State {
    format_version: format::Version,
    /// Set on a copy made by `daytwo snapshot`: no hook runs, and no default PKI directory is used.
    #[serde(default)]
    pub(crate) snapshot: Option<Snapshot>,
    #[serde(default)]
    pub(crate) settings: Settings,
    #[serde(default)]
    pub(crate) connections: Connections,
    #[serde(default)]
    pub(crate) blocks: Blocks,
    #[serde(default)]
    pub(crate) fleet: NodeRecord,
    #[serde(default)]
    pub(crate) storage: StorageRecord,
    #[serde(default)]
    pub(crate) health: HealthRecord,
    #[serde(default)]
    pub(crate) history: History,
}

impl State {
    /// A connection is opened without the settings at hand.
    fn with_settings_shared(mut self) -> Self {
        if let Some(NodeConnection::Kubernetes(connection)) = &mut self.connections.nodes {
            connection.etcd.via_ssh.iter_mut().for_each(|via| via.settings = self.settings.ssh.clone());
        }
        self
    }
}

/// Paths and endpoints, never secrets.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Connections {
    pub(crate) nodes: Option<NodeConnection>,
    pub(crate) storage: Option<CephConnection>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Snapshot {
    /// The cluster that was copied.
    pub(crate) of: String,
    pub(crate) taken: Timestamp,
}
