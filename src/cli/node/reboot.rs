//! `daytwo node reboot`.

use super::maintenance::GuardArgs;
use crate::cli::args::{YesArg, not_blank, positive};
use crate::cli::output::{Exit, Report, Table, Text};
use crate::cli::session::Session;
use crate::maintenance::reboot::Selection;
use crate::ops::nodes::{NodeNote, RebootHooks, RebootOptions, RebootReport};
use crate::support::text::{count, list};
use crate::{Error, NodeFilter, Result, Severity};

/// Reboot hosts in turn: workers first, the leader last
///
/// Each node goes into maintenance once the control plane, Ceph and every service can spare it. It is rebooted over
/// ssh, and comes out of maintenance when it has a new boot ID and is whole again. A node that fails stops the run.
/// The same command goes on from there, and reboots no node twice.
#[derive(clap::Args)]
#[command(
    group(clap::ArgGroup::new("which").required(true).args(["nodes", "all"])),
    after_help = r#"Examples:
  daytwo node reboot --all --dry-run
  daytwo node reboot --all --if-required --yes
  daytwo node reboot --all -f role=worker --max-parallel 3 \
    --before 'ssh "root@$DAYTWO_NODE" unattended-upgrade'"#
)]
pub(super) struct RebootArgs {
    /// The nodes
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
    /// Every node
    #[arg(long)]
    all: bool,
    /// Only the nodes that match, as in `node ls`
    #[arg(short, long, value_name = "KEY=VALUE")]
    filter: Vec<NodeFilter>,
    /// Only the hosts whose system asks for a reboot
    #[arg(long)]
    if_required: bool,
    /// A command to run once a node is drained, such as a package update
    ///
    /// It runs on this machine, and gets DAYTWO_NODE and DAYTWO_NODE_ADDRESS.
    #[arg(long, value_name = "CMD", value_parser = not_blank)]
    before: Option<String>,
    /// A command that reboots a host, in place of `systemctl reboot` over ssh
    ///
    /// It runs on this machine, with the variables of --before.
    #[arg(long, value_name = "CMD", value_parser = not_blank)]
    reboot_with: Option<String>,
    /// The most workers to reboot at once, where they are safe to lose together
    #[arg(long, value_name = "N", default_value = "1", value_parser = positive)]
    max_parallel: usize,
    #[command(flatten)]
    guards: GuardArgs,
    #[command(flatten)]
    yes: YesArg,
}

impl RebootArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        session.output.print(&session.cluster.reboot_nodes(&RebootOptions {
            selection: Selection { names: self.nodes, filters: self.filter, if_required: self.if_required },
            hooks: RebootHooks { before: self.before, reboot_with: self.reboot_with },
            max_parallel: self.max_parallel,
            maintenance: self.guards.options(),
            yes: self.yes.yes,
        })?)
    }
}

impl Report for RebootReport {
    fn text(&self, out: &mut Text) {
        if self.dry_run && !self.rounds.is_empty() {
            let mut table = Table::new(["ROUND", "NODES", "MEANWHILE"]);
            for (round, number) in self.rounds.iter().zip(1..) {
                let tone = if round.verdict.refusals.is_empty() { Severity::Ok } else { Severity::Warning };
                table.toned_row(tone, [format!("{number}"), list(&round.nodes), round.findings()]);
            }
            out.table(table);
            out.blank();
        }
        notes(out, Severity::Ok, "Skipped", &self.skipped);
        notes(out, Severity::Critical, "Failed", &self.failed);
        if !self.dry_run {
            notes(out, Severity::Ok, "Pending", &self.pending);
        }
        let total = count(self.rebooted.len() + self.skipped.len() + self.failed.len() + self.pending.len(), "node");
        match (self.dry_run, self.rebooted.len()) {
            (true, done) => out.line(format_args!("Would reboot {done} of {total}.")),
            (false, 0) => out.line(format_args!("Rebooted 0 of {total}.")),
            (false, done) => out.line(format_args!("Rebooted {done} of {total}: {}.", list(&self.rebooted))),
        }
        out.change_footer(&self.origin, self.dry_run);
    }

    fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}

/// A line for each reason.
fn notes(out: &mut Text, severity: Severity, label: &str, notes: &[NodeNote]) {
    for same in notes.chunk_by(|one, next| one.reason == next.reason) {
        let reason = same.first().map_or("", |note| &note.reason);
        out.toned(severity, format_args!("{label} {}: {reason}", list(same.iter().map(|note| &note.name))));
    }
}
