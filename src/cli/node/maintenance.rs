//! `daytwo node maintenance`.

use crate::cli::args::{DryRunArg, TimeoutArg, UnaskedArg};
use crate::cli::output::{Exit, Report, Text};
use crate::cli::session::Session;
use crate::ops::nodes::{MaintenanceOptions, MaintenanceReport};
use crate::{Error, Result};

/// It is stored on the node, and shown in a table.
const LONGEST_MESSAGE: usize = 200;

/// Take a host out of service for work on it, and put it back
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo node maintenance start w1 -m 'new disk'\n  daytwo node maintenance end w1")]
pub(super) struct MaintenanceArgs {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Drain a host, if the control plane, Ceph and every service can spare it
    ///
    /// It records the maintenance on the node, sets noout on the host's OSDs, moves etcd's leadership away, and drains.
    /// From then on every guard counts the node as down, on every machine.
    #[command(after_help = "Examples:\n  daytwo node maintenance start cp2 --dry-run\n  \
                            daytwo node maintenance start w1 -m 'new disk'")]
    Start {
        /// The node
        node: String,
        /// Why; `node ls` and `status` show it
        #[arg(short, long, value_parser = message)]
        message: Option<String>,
        #[command(flatten)]
        guards: GuardArgs,
        #[command(flatten)]
        unasked: UnaskedArg,
    },
    /// Wait until the host is back, and undo what the start did
    #[command(after_help = "Examples:\n  daytwo node maintenance end w1")]
    End {
        /// The node
        node: String,
        /// Do not wait for the node, its services or its OSDs
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        guards: GuardArgs,
        #[command(flatten)]
        unasked: UnaskedArg,
    },
}

#[derive(clap::Args, Clone, Copy)]
pub(super) struct GuardArgs {
    /// Go on although Ceph cannot spare the host, or does not answer; `maintenance end` does not wait for it
    #[arg(long)]
    ignore_storage: bool,
    #[command(flatten)]
    dry_run: DryRunArg,
    #[command(flatten)]
    timeout: TimeoutArg,
}

impl GuardArgs {
    pub(super) fn options(self) -> MaintenanceOptions {
        let Self { ignore_storage, dry_run: DryRunArg { dry_run }, timeout: TimeoutArg { timeout } } = self;
        MaintenanceOptions { dry_run, timeout, ignore_storage }
    }
}

impl MaintenanceArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        session.output.print(&match self.command {
            Command::Start { node, message, guards, .. } => {
                session.cluster.start_maintenance(&node, message.as_deref(), guards.options())?
            }
            Command::End { node, force, guards, .. } => {
                session.cluster.end_maintenance(&node, force, guards.options())?
            }
        })
    }
}

fn message(text: &str) -> Result<String> {
    if text.chars().count() > LONGEST_MESSAGE {
        return Err(Error::usage(format!("it is longer than {LONGEST_MESSAGE} characters")));
    }
    Ok(text.trim().into())
}

impl Report for MaintenanceReport {
    fn text(&self, out: &mut Text) {
        if !self.verdict.checks.is_empty() {
            out.line(format_args!("Without {}: {}", self.node, self.verdict.checks.join("; ")));
        }
        if self.steps.is_empty() && self.error.is_none() {
            out.line("Nothing to change.");
        }
        self.steps.iter().for_each(|step| out.line(step));
        out.change_footer(&self.origin, self.dry_run);
    }

    fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}
