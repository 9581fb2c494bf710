//! `daytwo init`, `import`, `snapshot` and `disconnect`.

use std::path::PathBuf;

use super::args::DryRunArg;
use super::output::{Exit, Report, Text};
use super::session::Session;
use crate::Result;
use crate::ops::import::Imported;
use crate::ops::state_file::{Part, StateChange};

/// Create an empty state file
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo --cluster lab init")]
pub(super) struct InitArgs {
    #[command(flatten)]
    dry_run: DryRunArg,
}

impl InitArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        session.output.print(&session.cluster.init(self.dry_run.dry_run)?)
    }
}

/// Load nodes, tasks, OSDs and pools into the state file
///
/// Reads an inventory, daytwo's own listings, Docker's nodes and tasks, and the output of `kubectl get nodes`, each in
/// JSON or YAML. Either every file is loaded or none is, and loading one again changes nothing.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo import inventory.yaml\n  kubectl get nodes -o json | daytwo import -")]
pub(super) struct ImportArgs {
    /// The files; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    dry_run: DryRunArg,
}

impl ImportArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        session.output.print(&session.cluster.import(&self.files, self.dry_run.dry_run)?)
    }
}

impl Report for Imported {
    fn text(&self, out: &mut Text) {
        out.line(self.tallies.summary().map_or("Nothing to change.".into(), |summary| format!("Import: {summary}.")));
        out.change_footer(&self.origin, self.dry_run);
    }
}

/// Copy the cluster into a state file, to try changes on safely
///
/// Commands run the same safety checks on the copy, and cannot reach any machine from it. An earlier snapshot at
/// FILE is replaced.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo snapshot copy.json\n  daytwo --state copy.json node retire cp3")]
pub(super) struct SnapshotArgs {
    /// Where to write the copy
    file: PathBuf,
    /// Replace a state file that is not a snapshot
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    dry_run: DryRunArg,
}

impl SnapshotArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        session.output.print(&session.cluster.snapshot(&self.file, self.replace, self.dry_run.dry_run)?)
    }
}

/// Remove a connection; the real cluster is not touched
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo disconnect storage")]
pub(super) struct DisconnectArgs {
    /// Which connection
    part: Part,
    #[command(flatten)]
    dry_run: DryRunArg,
}

impl DisconnectArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        session.output.print(&session.cluster.disconnect(self.part, self.dry_run.dry_run)?)
    }
}

impl Report for StateChange {
    fn text(&self, out: &mut Text) {
        let remark = match (self.changed, self.dry_run) {
            (false, _) => ": nothing to change",
            (true, true) => " (dry run)",
            (true, false) => "",
        };
        out.line(format_args!("Cluster {}{remark}: {}", self.origin.cluster, self.summary));
        if self.dry_run {
            out.change_footer(&self.origin, true);
        }
    }
}
