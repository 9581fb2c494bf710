//! Reaching the Kubernetes cluster in which Rook runs the OSDs.

use crate::ops::Cluster;
use crate::state::State;
use crate::storage::rook::RookConnection;
use crate::storage::runner::OsdRunner;
use crate::{Error, Result};

impl Cluster {
    /// Checks that Rook runs in `namespace`, and settles how it is reached from now on.
    pub(super) fn find_rook(&self, _state: &State, _namespace: &str) -> Result<RookConnection> {
        Err(Error::usage("`--rook` is not built yet"))
    }

    pub(super) fn rook_runner(&self, _rook: &RookConnection) -> Result<Box<dyn OsdRunner + '_>> {
        Err(Error::usage("`--rook` is not built yet"))
    }
}
