//! What `status --heal` does.

use super::Cluster;
use crate::backends::kubernetes::rook::Rook;
use crate::state::State;
use crate::state::history::Outcome;
use crate::storage::rook::RookConnection;
use crate::support::text::list;
use crate::{Error, Result};

impl Cluster {
    /// Force-deletes Rook's pods that are stuck terminating on nodes that are not ready, and gives their names.
    ///
    /// A pod that cannot be deleted is a warning, and the rest go on.
    pub(crate) fn heal_rook(&self, state: &State, dry_run: bool) -> Result<Vec<String>> {
        let healing = Rook::open(rook_of(state)?, &*self.clock)?.heal(dry_run)?;
        healing.failures.iter().for_each(|failure| self.operator.warn(failure.message()));
        if !dry_run && !healing.deleted.is_empty() {
            self.record("status --heal", format!("deleted stuck pods: {}", list(&healing.deleted)), Outcome::Done);
        }
        Ok(healing.deleted)
    }
}

fn rook_of(state: &State) -> Result<&RookConnection> {
    state.connections.storage.as_ref().and_then(|storage| storage.rook.as_ref()).ok_or_else(|| {
        Error::usage("--heal is for storage that Rook runs").with_hint("run `daytwo connect ceph --rook NAMESPACE`")
    })
}
