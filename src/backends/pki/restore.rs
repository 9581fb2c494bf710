//! A node's record of an etcd restore. It is beside the manifests, since the data directory may be what was lost.

use super::workspace::{self, Workspace};
use crate::certs::layout::Folders;
use crate::etcd::restore::Progress;
use crate::support::files::{self, MIB};
use crate::{Error, Result};

const FILE: &str = "restore.json";

/// One that cannot be read counts as none, which makes the next restore start afresh.
pub(crate) fn read_progress(folders: &Folders) -> Result<Option<Progress>> {
    let file = workspace::path(folders).join(FILE);
    match files::read(&file, MIB).ok().and_then(|bytes| serde_json::from_slice::<Progress>(&bytes).ok()) {
        Some(newer) if newer.format_version > Progress::FORMAT_VERSION => {
            Err(Error::failed(format!("{} was written by a newer daytwo", file.display())).with_hint("upgrade daytwo"))
        }
        progress => Ok(progress),
    }
}

pub(crate) fn save_progress(folders: &Folders, progress: &Progress) -> Result<()> {
    Workspace::lock(folders)?.save(FILE, progress)
}
