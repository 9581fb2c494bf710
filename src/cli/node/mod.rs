//! `daytwo node`.

mod change;
mod inspect;
mod list;
mod maintenance;
mod reboot;
mod tasks;

use super::output::Exit;
use super::session::Session;
use crate::Result;
use crate::nodes::Role;

/// List, change, reboot and remove nodes
///
/// A NODE is an ID, a hostname, or the start of an ID.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo node ls\n  daytwo node retire w3 --dry-run")]
pub(super) struct NodeArgs {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(visible_alias = "list")]
    Ls(list::LsArgs),
    Inspect(inspect::InspectArgs),
    Ps(tasks::PsArgs),
    Update(change::UpdateArgs),
    Maintenance(maintenance::MaintenanceArgs),
    Reboot(reboot::RebootArgs),
    /// Promote workers to Swarm managers, one at a time
    #[command(after_help = "Examples:\n  daytwo node promote w1 w2")]
    Promote(change::RoleArgs),
    /// Demote control-plane nodes or Swarm managers to workers, unless quorum would be lost
    #[command(after_help = "Examples:\n  daytwo node demote cp3 --dry-run")]
    Demote(change::RoleArgs),
    #[command(visible_alias = "remove")]
    Rm(change::RmArgs),
    Retire(change::RetireArgs),
    Add(change::AddArgs),
    Blacklist(list::BlacklistArgs),
}

impl NodeArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        match self.command {
            Command::Ls(args) => args.run(session),
            Command::Inspect(args) => args.run(session),
            Command::Ps(args) => args.run(session),
            Command::Update(args) => args.run(session),
            Command::Maintenance(args) => args.run(session),
            Command::Reboot(args) => args.run(session),
            Command::Promote(args) => args.run(session, Role::Manager),
            Command::Demote(args) => args.run(session, Role::Worker),
            Command::Rm(args) => args.run(session),
            Command::Retire(args) => args.run(session),
            Command::Add(args) => args.run(session),
            Command::Blacklist(args) => args.run(session),
        }
    }
}
