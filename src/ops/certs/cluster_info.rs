//! Gives the ConfigMap `cluster-info` this node's CA, once that has changed, so that new nodes trust it.

use std::time::Duration;

use super::peers::Peers;
use super::pods::LockedPki;
use crate::Result;
use crate::backends::pki::disk::LocalDisk;
use crate::certs::ca::trust::Swap;
use crate::certs::disk::Depth;
use crate::certs::layout::Ca;
use crate::certs::tree::Tree;
use crate::ops::Operation;
use crate::support::wait::Poll;

/// An API server rereads its CA at least every minute.
const PATIENCE: Duration = Duration::from_secs(75);

impl LockedPki {
    /// It stays pending until it has been done, by this run or by a later renewal.
    pub(super) fn update_cluster_info(&mut self, op: &Operation<'_>) -> Result<()> {
        let folders = &self.workspace.folders;
        let (tree, peers) = (Tree::observe(&LocalDisk, folders, false, Depth::Public)?, Peers::of(op.cluster, folders));
        // A copy of the tree has the pending action too, and an admin.conf that reaches the real cluster.
        if !tree.is_served(&LocalDisk) {
            return Ok(());
        }
        let swap = [Swap::to(tree.loadable_ca(Ca::Kubernetes)?)];
        op.step("updating the ConfigMap cluster-info", || {
            let updated = op.waiter().wait("the API server to take the CA into cluster-info", PATIENCE.min(op.timeout));
            let updated = updated.until(|| Ok(Poll::tolerating(peers.api.swap_in_cluster_info(&swap).map(Some))));
            updated
                .map_err(|stop| stop.with_timeout_hint("once the API works, the next `daytwo certs renew all` does it"))
        })?;
        op.say("The ConfigMap cluster-info has this node's CA");
        self.pending.cluster_info = false;
        self.save_pending()
    }
}
