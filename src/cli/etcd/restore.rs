//! `daytwo etcd restore`, and what `ha recover` shares with it.

use std::path::PathBuf;

use crate::cli::args::{DryRunArg, TimeoutArg, YesArg};
use crate::cli::certs::nodes_parser;
use crate::cli::output::{Exit, Report, Text};
use crate::cli::session::Session;
use crate::nodes::selection::NodeSelection;
use crate::ops::etcd::{RestoreOptions, RestoreReport};
use crate::support::text::list;
use crate::{Error, Result};

/// Put the cluster back to a backup, on every control-plane node
///
/// Over ssh it makes the new data beside the old, stops the control plane everywhere, sets the old data
/// aside, and starts it again at a higher revision, so that every controller reads afresh. Whatever was
/// written after the backup is lost. If it is cut short, the same command finishes it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo etcd restore /var/backups/etcd/20270131T030000Z --dry-run
  daytwo etcd restore snapshot.db --nodes cp1,cp2,cp3 --yes")]
pub(super) struct RestoreArgs {
    /// A backup's folder, or any snapshot of etcd
    backup: PathBuf,
    /// Restore it although it is not known to be of this cluster, as after a new `kubeadm init`
    #[arg(long)]
    allow_other_cluster: bool,
    #[command(flatten)]
    members: MembersArgs,
}

#[derive(clap::Args)]
pub(in crate::cli) struct MembersArgs {
    /// The hosts of etcd's members, separated by commas; one that is left out must be off [default: all of them]
    #[arg(long, value_name = "NODES", value_parser = nodes_parser())]
    nodes: Option<NodeSelection>,
    /// The PKI directory on each node, with the manifests beside it [default: the node's own]
    #[arg(long, value_name = "DIR")]
    cert_dir: Option<PathBuf>,
    #[command(flatten)]
    timeout: TimeoutArg,
    #[command(flatten)]
    dry_run: DryRunArg,
    #[command(flatten)]
    yes: YesArg,
}

impl RestoreArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        session.output.print(&session.cluster.restore_etcd(
            &self.backup,
            self.allow_other_cluster,
            &self.members.into(),
        )?)
    }
}

impl From<MembersArgs> for RestoreOptions {
    fn from(MembersArgs { nodes, cert_dir, timeout, dry_run, yes }: MembersArgs) -> Self {
        Self { nodes, cert_dir, timeout: timeout.timeout, dry_run: dry_run.dry_run, yes: yes.yes }
    }
}

impl Report for RestoreReport {
    fn text(&self, out: &mut Text) {
        match (self.dry_run, &self.error, self.revision) {
            (true, ..) => self.plan.iter().for_each(|line| out.line(line)),
            (_, Some(_), _) => {}
            (_, None, Some(revision)) => {
                out.line(format_args!("etcd runs on {} with the data of revision {revision}.", list(&self.members)));
            }
            (_, None, None) => {
                out.line(format_args!("The swarm runs again, with {} as its manager.", list(&self.members)))
            }
        }
        if !self.set_aside.is_empty() {
            out.line("The old data is kept until you delete it:");
            self.set_aside.iter().for_each(|old| out.line(format_args!("  {}: {}", old.node, old.path)));
        }
        self.notes.iter().for_each(|note| out.line(note));
        out.change_footer(&self.origin, self.dry_run);
    }

    fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}
