//! Where Rook runs a cluster's daemons.

use serde::{Deserialize, Serialize};

use crate::nodes::connection::kubernetes::ApiConnection;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct RookConnection {
    pub(crate) namespace: String,
    /// A copy of its own, so that the nodes can be disconnected or pointed elsewhere.
    pub(crate) api: ApiConnection,
}
