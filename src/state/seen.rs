//! The hosts that a cluster had when it last answered, for the day that it does not.
//!
//! They are kept beside the state file and not in it, since a cluster needs no state file for `--nodes`.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::file::StateFile;
use crate::nodes::selection::Host;
use crate::support::files::{self, Access, MIB};
use crate::support::lock::Lock;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// A list that has not changed is written again only this often.
const REWRITE_AFTER: Duration = Duration::from_secs(3600);

#[derive(Serialize, Deserialize)]
pub(crate) struct SeenHosts {
    /// The ID of a connected cluster, else its server's URL. Another cluster's hosts must never stand in.
    pub(crate) cluster: String,
    pub(crate) time: Timestamp,
    pub(crate) hosts: Vec<Host>,
}

impl SeenHosts {
    pub(crate) fn read(state: &StateFile, cluster: &str) -> Option<Self> {
        let seen: Self = serde_json::from_slice(&files::read(&path(state), 16 * MIB).ok()?).ok()?;
        (seen.cluster == cluster).then_some(seen)
    }

    pub(crate) fn save(&self, state: &StateFile) -> Result<()> {
        let is_current = |old: Self| old.hosts == self.hosts && self.time < old.time.after(REWRITE_AFTER);
        if Self::read(state, &self.cluster).is_some_and(is_current) {
            return Ok(());
        }
        let path = path(state);
        let failed = |cause| Error::io("write", &path, cause);
        files::create_private_directory(files::parent(&path)).map_err(failed)?;
        let _lock = Lock::acquire(&path.with_extension("hosts-lock"), Duration::from_secs(1))?;
        let access = Access { owner: files::folder_owner(&path), ..Access::PRIVATE };
        serde_json::to_vec(self)
            .map_err(Into::into)
            .and_then(|json| files::replace(&path, &json, access))
            .map_err(failed)
    }
}

fn path(state: &StateFile) -> PathBuf {
    files::hidden_sibling(&state.real_path(), "hosts")
}
