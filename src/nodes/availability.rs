//! Whether a node takes work.

use serde::{Deserialize, Serialize};

/// Whether tasks or pods are scheduled on a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Availability {
    /// New tasks are scheduled on it.
    #[default]
    Active,
    /// It keeps its tasks and gets no new ones. Kubernetes calls this cordoned.
    Pause,
    /// Its tasks are moved to other nodes.
    Drain,
}

crate::support::text::display_as_serialized!(Availability);
