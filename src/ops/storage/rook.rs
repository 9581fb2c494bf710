//! Reaching the Kubernetes cluster in which Rook runs the OSDs.

use crate::Result;
use crate::backends::kubernetes::rook::Rook;
use crate::ops::Cluster;
use crate::state::State;
use crate::storage::rook::RookConnection;
use crate::storage::runner::OsdRunner;

impl Cluster {
    /// Checks that Rook runs in `namespace`, and fixes how it is reached from now on.
    pub(super) fn find_rook(&self, state: &State, namespace: &str) -> Result<RookConnection> {
        let rook = RookConnection { namespace: namespace.into(), api: self.usual_kubernetes(state)? };
        Rook::open(&rook, self.waiter())?.check_presence()?;
        Ok(rook)
    }

    pub(super) fn rook_runner(&self, rook: &RookConnection) -> Result<Box<dyn OsdRunner + '_>> {
        Ok(Box::new(Rook::open(rook, self.waiter())?))
    }
}
