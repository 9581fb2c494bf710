//! Freezes that stop changes to nodes and storage. Certificates are never blocked: they would expire.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::support::text::display_as_serialized;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BlockKind {
    /// Every node, HA and OSD change
    All,
    /// Only removals
    Remove,
}

display_as_serialized!(BlockKind);

/// The blocks that are set, each with its message, which may be empty.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Blocks(pub(crate) BTreeMap<BlockKind, String>);

impl Blocks {
    pub(crate) fn allow_change(&self) -> Result<()> {
        self.allow(BlockKind::All, "changes")
    }

    pub(crate) fn allow_removal(&self) -> Result<()> {
        self.allow_change()?;
        self.allow(BlockKind::Remove, "removals")
    }

    fn allow(&self, kind: BlockKind, what: &str) -> Result<()> {
        let Some(message) = self.0.get(&kind) else { return Ok(()) };
        let separator = if message.is_empty() { "" } else { ": " };
        Err(Error::refused(format!("{what} are blocked{separator}{message}"))
            .with_hint(format!("remove the block with `daytwo block unset {kind}`")))
    }
}
