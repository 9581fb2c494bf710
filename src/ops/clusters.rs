//! `clusters`: the state files that have a name.

use std::path::Path;

use serde::Serialize;

use super::{Cluster, Source};
use crate::Result;
use crate::state::file::StateFile;
use crate::support::text::natural_order;

#[derive(Serialize)]
pub(crate) struct ClusterList {
    pub(crate) clusters: Vec<ClusterEntry>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ClusterEntry {
    pub(crate) name: String,
    pub(crate) path: String,
    /// The one that the command line and the environment choose.
    pub(crate) current: bool,
    pub(crate) nodes: Option<Source>,
    pub(crate) storage: Option<Source>,
    pub(crate) snapshot_of: Option<String>,
    /// Why the file cannot be read. One such file does not hide the others.
    pub(crate) problem: Option<String>,
}

impl Cluster {
    pub(crate) fn list_clusters(&self, directory: &Path) -> Result<ClusterList> {
        let mut clusters: Vec<_> = StateFile::all_in(directory)?.iter().map(|file| self.entry_for(file)).collect();
        clusters.sort_by(|a, b| natural_order(&a.name, &b.name));
        Ok(ClusterList { clusters })
    }

    fn entry_for(&self, file: &StateFile) -> ClusterEntry {
        let entry = ClusterEntry {
            name: file.cluster_name(),
            path: file.path().display().to_string(),
            current: file.path() == self.state.path(),
            ..ClusterEntry::default()
        };
        match file.read() {
            Ok(state) => ClusterEntry {
                nodes: Some(Self::node_source(&state)),
                storage: Some(Self::storage_source(&state)),
                snapshot_of: state.snapshot.map(|snapshot| snapshot.of),
                ..entry
            },
            Err(error) => ClusterEntry { problem: Some(error.to_string()), ..entry },
        }
    }
}
