//! `daytwo certs rollback`.

use super::args::{FollowUpArgs, LocationArgs};
use super::change::describe;
use super::date;
use crate::cli::args::DryRunArg;
use crate::cli::output::{Exit, Report, Table, Text};
use crate::cli::session::Session;
use crate::ops::certs::{BackupList, RollbackOptions, RollbackReport};
use crate::support::text::{count, list};
use crate::{Error, Result};

/// Restore the files that the last renewal or import replaced
///
/// Each rollback goes one run further back. The files that it replaces are backed up too, and --backup
/// can restore them. The newest five backups are kept.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo certs rollback --list
  daytwo certs rollback --restart
  daytwo certs rollback --backup 7")]
pub(super) struct RollbackArgs {
    /// List the backups, and change nothing
    #[arg(long, conflicts_with_all = ["backup", "restart", "post_hook", "sync_kubeconfig"])]
    list: bool,
    /// Restore this backup from the list
    #[arg(long, value_name = "ID")]
    backup: Option<u32>,
    #[command(flatten)]
    dry_run: DryRunArg,
    #[command(flatten)]
    follow_up: FollowUpArgs,
    #[command(flatten)]
    location: LocationArgs,
}

impl RollbackArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        if self.list {
            return session.output.print(&session.cluster.certificate_backups(&self.location.into())?);
        }
        session.output.print(&session.cluster.roll_back_certificates(&RollbackOptions {
            location: self.location.into(),
            backup: self.backup,
            follow_up: self.follow_up.into(),
            dry_run: self.dry_run.dry_run,
        })?)
    }
}

impl Report for RollbackReport {
    fn text(&self, out: &mut Text) {
        out.line(format_args!("From backup {}:", self.from));
        describe(&self.change, if self.change.dry_run { "would restore" } else { "restored" }, out);
    }

    fn error(&self) -> Option<&Error> {
        self.change.error.as_ref()
    }
}

impl Report for BackupList {
    fn text(&self, out: &mut Text) {
        let mut table = Table::new(["ID", "TIME", "MADE BY", "CERTIFICATES"]);
        for backup in &self.backups {
            let names = &backup.certificates;
            table.row([
                backup.id.to_string(),
                backup.time.map(date).unwrap_or_default(),
                backup.command.map_or("(damaged)", |command| command.name()).into(),
                if names.len() > 2 { count(names.len(), "certificate") } else { list(names) },
            ]);
        }
        out.table(table);
    }
}
