//! `daytwo osd`.

mod hold;
mod ls;
mod upgrade;

use crate::cli::output::Exit;
use crate::cli::session::Session;
use crate::storage::osd::OsdId;
use crate::{Error, Result};

/// List, hold and upgrade Ceph OSDs
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo osd ls\n  daytwo osd upgrade --to 18.2.7 --dry-run")]
pub(in crate::cli) struct OsdArgs {
    #[command(subcommand)]
    command: OsdCommand,
}

#[derive(clap::Subcommand)]
enum OsdCommand {
    /// List the OSDs with their hosts and versions
    #[command(alias = "list", after_help = "Examples:\n  daytwo osd ls\n  daytwo osd ls -o json")]
    Ls,
    /// Keep OSDs out of upgrades until they are released
    #[command(after_help = "Examples:\n  daytwo osd hold 3 7")]
    Hold(hold::HoldArgs),
    /// Let held OSDs be upgraded again
    #[command(after_help = "Examples:\n  daytwo osd release 3 7")]
    Release(hold::HoldArgs),
    Upgrade(Box<upgrade::UpgradeArgs>),
}

impl OsdArgs {
    pub(in crate::cli) fn run(self, session: &Session) -> Result<Exit> {
        match self.command {
            OsdCommand::Ls => session.output.print(&session.cluster.list_osds()?),
            OsdCommand::Hold(args) => args.run(session, true),
            OsdCommand::Release(args) => args.run(session, false),
            OsdCommand::Upgrade(args) => args.run(session),
        }
    }
}

fn osd_id(text: &str) -> Result<OsdId> {
    let text = text.trim();
    text.strip_prefix("osd.").unwrap_or(text).parse().map_err(|_| Error::usage("an OSD is written as 3 or osd.3"))
}
