//! `daytwo etcd`.

mod backup;
mod defrag;
pub(super) mod restore;
pub(super) mod status;

use super::output::Exit;
use super::session::Session;
use crate::Result;

/// Check, back up, defragment and restore etcd
///
/// These ask etcd itself, so they work while the API server is down. On a control-plane node they need no
/// `connect`, and no etcdctl.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo etcd status
  daytwo etcd backup --out-dir /var/backups/etcd --keep 14
  daytwo etcd restore /var/backups/etcd/20270131T030000Z --dry-run")]
pub(super) struct EtcdArgs {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Status(status::StatusArgs),
    Backup(backup::BackupArgs),
    Verify(backup::VerifyArgs),
    Defrag(defrag::DefragArgs),
    Restore(restore::RestoreArgs),
}

impl EtcdArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        match self.command {
            Command::Status(args) => args.run(session),
            Command::Backup(args) => args.run(session),
            Command::Verify(args) => args.run(session),
            Command::Defrag(args) => args.run(session),
            Command::Restore(args) => args.run(session),
        }
    }
}
