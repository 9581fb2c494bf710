//! `daytwo certs rollback`.

use super::args::{FollowUpArgs, LocationArgs};
use super::change::describe;
use super::cluster_change::NodesArgs;
use super::cluster_check::describe_errors;
use super::date;
use crate::certs::layout::describe_certificates;
use crate::cli::args::DryRunArg;
use crate::cli::output::{Exit, Report, Table, Text};
use crate::cli::session::Session;
use crate::ops::certs::{BackupList, ClusterBackups, Job, RollbackOptions, RollbackReport};
use crate::{Error, Result};

/// Restore the files that the last renewal or import replaced
///
/// Each rollback goes one run further back. The files that it replaces are backed up too, and --backup
/// can restore them. The newest five backups are kept.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo certs rollback --list
  daytwo certs rollback --restart
  daytwo certs rollback --nodes all --restart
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
    #[command(flatten)]
    nodes: NodesArgs,
}

impl RollbackArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let (Session { cluster, output, .. }, location) = (session, self.location.into());
        match (self.list, &self.nodes.nodes) {
            (true, None) => output.print(&cluster.certificate_backups(&location)?),
            (true, Some(nodes)) => output.print(&cluster.backups_on_nodes(nodes, location)?),
            (false, _) => {
                let (backup, follow_up, dry_run) = (self.backup, self.follow_up.into(), self.dry_run.dry_run);
                self.nodes.run(session, Job::Rollback(RollbackOptions { location, backup, follow_up, dry_run }))
            }
        }
    }
}

impl Report for RollbackReport {
    fn text(&self, out: &mut Text) {
        self.from.iter().for_each(|from| out.line(format_args!("From backup {from}:")));
        describe(&self.change, if self.change.dry_run { "would restore" } else { "restored" }, out);
    }

    fn error(&self) -> Option<&Error> {
        self.change.error.as_ref()
    }
}

const HEADERS: [&str; 4] = ["ID", "TIME", "MADE BY", "CERTIFICATES"];

impl Report for BackupList {
    fn text(&self, out: &mut Text) {
        let mut table = Table::new(HEADERS);
        rows(self).for_each(|row| table.row(row));
        out.table(table);
    }
}

impl Report for ClusterBackups {
    fn text(&self, out: &mut Text) {
        let mut table = Table::new(["NODE"].into_iter().chain(HEADERS));
        for (node, backups) in self.nodes.iter().filter_map(|row| Some((&row.name, &row.report.as_ref()?.value))) {
            rows(backups).for_each(|row| table.row([node.clone()].into_iter().chain(row)));
        }
        out.table(table);
        describe_errors(&self.nodes, "", out);
    }

    fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}

fn rows(backups: &BackupList) -> impl Iterator<Item = [String; 4]> {
    backups.backups.iter().map(|backup| {
        let names = &backup.certificates;
        [
            backup.id.to_string(),
            backup.time.map(date).unwrap_or_default(),
            backup.command.map_or("(damaged)", |command| command.name()).into(),
            describe_certificates(names),
        ]
    })
}
