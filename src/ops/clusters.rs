//! `clusters`: the state files that have a name.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Serialize;

use super::{Cluster, Source};
use crate::state::file::StateFile;
use crate::support::text::natural_order;
use crate::{Error, Result};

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
        let paths = fs::read_dir(directory).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let paths: Vec<PathBuf> = match paths {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            paths => paths.map_err(|cause| Error::io("list", directory, cause))?,
        };
        let files = paths.into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "json"));
        let files = files.map(StateFile::at).filter(|file| !file.cluster_name().starts_with('.'));
        let mut clusters: Vec<_> = files.map(|file| self.entry_for(&file)).collect();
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
