//! Where Rook runs a cluster's daemons.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct RookConnection {
    pub(crate) namespace: String,
}
