//! `daytwo block`.

use serde::Serialize;

use super::args::DryRunArg;
use super::output::{Exit, Report, Table, Text};
use super::session::Session;
use crate::Result;
use crate::ops::{Origin, Source};
use crate::state::block::{BlockKind, Blocks};

/// Freeze changes to nodes and storage
///
/// Certificates are never blocked, since a freeze must not let them expire.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo block set all -m 'year-end freeze'")]
pub(super) struct BlockArgs {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Set a block
    #[command(after_help = "Examples:\n  daytwo block set remove -m 'ask the storage team first'")]
    Set {
        /// What to block
        kind: BlockKind,
        /// The reason, shown to anyone whose command is refused
        #[arg(short, long, default_value = "", hide_default_value = true)]
        message: String,
        #[command(flatten)]
        dry_run: DryRunArg,
    },
    /// Remove a block
    #[command(after_help = "Examples:\n  daytwo block unset all")]
    Unset {
        /// The block
        kind: BlockKind,
        #[command(flatten)]
        dry_run: DryRunArg,
    },
    /// List the blocks that are set
    #[command(visible_alias = "list", after_help = "Examples:\n  daytwo block ls")]
    Ls,
}

impl BlockArgs {
    pub(super) fn run(self, Session { cluster, output, .. }: &Session) -> Result<Exit> {
        match self.command {
            Command::Set { kind, message, dry_run } => {
                output.print(&cluster.block(kind, Some(&message), dry_run.dry_run)?)
            }
            Command::Unset { kind, dry_run } => output.print(&cluster.block(kind, None, dry_run.dry_run)?),
            Command::Ls => {
                output.print(&Listing { origin: cluster.origin(Source::State), blocks: cluster.state.read()?.blocks })
            }
        }
    }
}

#[derive(Serialize)]
struct Listing {
    #[serde(flatten)]
    origin: Origin,
    blocks: Blocks,
}

impl Report for Listing {
    fn text(&self, out: &mut Text) {
        let mut table = Table::new(["BLOCK", "MESSAGE"]);
        self.blocks.0.iter().for_each(|(kind, message)| table.row([&kind.to_string(), message]));
        out.table(table);
    }
}
