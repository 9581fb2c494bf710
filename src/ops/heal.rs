//! What `status --heal` does.

use std::time::Duration;

use super::{BlockedBy, Cluster};
use crate::backends::kubernetes::rook::{Rook, TerminatingPod};
use crate::state::State;
use crate::storage::CephConnection;
use crate::storage::rook::RookConnection;
use crate::support::text::list;
use crate::{Error, Result};

impl Cluster {
    /// Force-deletes Rook's pods that are stuck terminating on nodes that are not ready, and gives their names.
    ///
    /// A pod that cannot be deleted is a warning, and the rest are still deleted.
    pub(crate) fn heal_rook(&self, state: &State, dry_run: bool) -> Result<Vec<String>> {
        let op = self.begin("status --heal", BlockedBy::Changes, Duration::ZERO);
        let or_warn = |pod: &TerminatingPod, result: Result<bool>| {
            result.inspect_err(|error| op.warn(&format!("cannot delete pod {}: {error}", pod.full_name()))) == Ok(true)
        };
        let rook = Rook::open(rook_of(state)?, op.waiter())?;
        let mut stuck = rook.terminating_pods()?;
        stuck.retain(|pod| or_warn(pod, rook.is_stuck(pod)));
        if !stuck.is_empty() {
            op.check_blocks(state)?;
        }
        if dry_run {
            return Ok(stuck.iter().map(|pod| pod.name().into()).collect());
        }

        let mut deleted = Vec::new();
        let result = stuck.iter().try_for_each(|pod| {
            op.step(&format!("force-deleting pod {}", pod.full_name()), || {
                // Its node may have come back since the plan.
                if or_warn(pod, rook.is_stuck(pod)) && or_warn(pod, rook.force_delete(pod)) {
                    deleted.push(pod.name().to_owned());
                }
                Ok(())
            })
        });
        let summary =
            if deleted.is_empty() { String::new() } else { format!("deleted stuck pods: {}", list(&deleted)) };
        if let Some(error) = op.finish(summary, result)? {
            let left = stuck.iter().map(TerminatingPod::name).filter(|name| !deleted.iter().any(|gone| gone == name));
            self.operator.warn(&format!("did not delete {}: {error}", list(left)));
        }
        Ok(deleted)
    }
}

fn rook_of(state: &State) -> Result<&RookConnection> {
    state.connections.storage.as_ref().and_then(|storage| storage.rook.as_ref()).ok_or_else(|| {
        let connect = CephConnection::rook_command(state.connections.storage.as_ref());
        Error::usage("--heal is for storage that Rook runs").with_hint(format!("run `{connect}`"))
    })
}
