//! `--nodes` on renew, rollback, restart and ca extend, and how its result reads.

use super::args::nodes_parser;
use super::change::describe_what_is_left;
use super::cluster_check::describe_errors;
use super::{DRY_RUN, date};
use crate::certs::layout::describe_certificates;
use crate::certs::renewal::SkipCode;
use crate::cli::args::YesArg;
use crate::cli::output::{Console, Exit, Report, Table, Text};
use crate::cli::session::Session;
use crate::nodes::selection::NodeSelection;
use crate::ops::certs::{ClusterChange, Consent, Job, NodeResult};
use crate::support::severity::Severity;
use crate::support::text::{list, list_some};
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "On many nodes")]
pub(super) struct NodesArgs {
    /// Do it over ssh on all, control-plane, workers, or these names, separated by commas
    #[arg(long, value_name = "NODES", value_parser = nodes_parser())]
    pub(super) nodes: Option<NodeSelection>,
    #[command(flatten)]
    yes: YesArg,
}

impl NodesArgs {
    pub(super) fn run(&self, session: &Session, job: Job) -> Result<Exit> {
        let Session { cluster, output, .. } = session;
        let consent = match (self.yes.yes, Console::can_ask()) {
            (true, _) => Consent::Given,
            (false, true) => Consent::CanBeAsked,
            (false, false) => Consent::CannotBeAsked,
        };
        match (&self.nodes, &job) {
            (Some(nodes), _) => output.print(&cluster.change_nodes(nodes, &job, consent)?),
            (None, Job::Renew(options)) => output.print(&cluster.renew_certificates(options)?),
            (None, Job::Rollback(options)) => output.print(&cluster.roll_back_certificates(options)?),
            (None, Job::Extend(options)) => output.print(&cluster.extend_cas(options)?),
            (None, Job::Rotate(_)) => Err(Error::usage("a rotation covers every node")),
            (None, Job::Restart(options)) => output.print(&cluster.restart_pods(options)?),
        }
    }
}

impl Report for ClusterChange {
    fn text(&self, out: &mut Text) {
        let (mut table, mut waiting) = (Table::new(["NODE", "RESULT"]), Vec::new());
        for row in &self.nodes {
            let mut lines =
                row.report.iter().flat_map(|result| describe(result, self.extended.is_some())).collect::<Vec<_>>();
            match (&row.error, lines.is_empty()) {
                (Some(_), _) => lines.push((Severity::Critical, "not done; see below".into())),
                (None, true) => lines.push((Severity::Ok, "nothing to do".into())),
                (None, false) => {}
            }
            let names = [row.name.as_str()].into_iter().chain(std::iter::repeat(""));
            names.zip(&lines).for_each(|(name, (tone, line))| table.toned_row(*tone, [name, line]));
            let is_waiting = row.error.is_none() && row.report.as_ref().is_some_and(|it| !unrestarted(it).0.is_empty());
            waiting.extend(is_waiting.then_some(row.name.as_str()));
        }
        out.table(table);
        if self.error.is_some() {
            out.blank();
        }
        describe_errors(&self.nodes, "", out);
        if !self.kubeconfigs.would_sync.is_empty() {
            out.line(format_args!("Would update the credentials in: {}", list(&self.kubeconfigs.would_sync)));
        }
        if self.dry_run {
            self.renewal.iter().for_each(|renewal| {
                out.line(format_args!("Certificates have expired, so the restarts would be left to `{renewal}`"))
            });
            return out.line(DRY_RUN);
        }
        describe_what_is_left(self.extended.iter().flatten().map(|ca| ca.name.as_str()), self.renewal.as_slice(), out);
        if !waiting.is_empty() && self.renewal.is_none() {
            out.line(format_args!(
                "To restart them, run `daytwo certs restart{} --nodes {}`",
                self.flags,
                waiting.join(",")
            ));
        }
    }

    fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}

fn describe(result: &NodeResult, extends: bool) -> Vec<(Severity, String)> {
    let (report, names) = (&result.report, &result.report.renewed);
    let names = describe_certificates(names);
    let until =
        report.expiration_dates.values().min().map(|end| format!(", valid until {}", date(*end))).unwrap_or_default();
    let replaced = match (result.from_backup, report.dry_run) {
        (None, false) if extends => format!("extended {names}{until}"),
        (None, true) if extends => format!("would extend {names}{until}"),
        (None, false) => format!("renewed {names}{until}"),
        (None, true) => format!("would renew {names}{until}"),
        (Some(id), false) => format!("restored {names} from backup {id}"),
        (Some(id), true) => format!("would restore {names} from backup {id}"),
    };
    let mut lines = Vec::from_iter((!names.is_empty()).then_some((Severity::Ok, replaced)));
    // Only the first control-plane node has a super-admin.conf.
    let skipped = report
        .skipped
        .iter()
        .filter(|it| it.code != SkipCode::NotDue && (it.code, &*it.name) != (SkipCode::Missing, "super-admin.conf"));
    lines.extend(skipped.map(|it| (Severity::Warning, format!("skipped {}: {}", it.name, it.reason))));
    let (by_daytwo, by_hand) = unrestarted(result);
    let listed = [
        (Severity::Ok, "restarted", report.restarted.iter().collect()),
        (Severity::Ok, "would restart", report.would_restart.iter().collect()),
        (Severity::Warning, if report.dry_run { "would need a restart:" } else { "needs a restart:" }, by_daytwo),
        (Severity::Warning, "not a static pod, so restart by hand:", by_hand),
    ];
    let listed = listed.into_iter().filter(|(.., pods)| !pods.is_empty());
    lines.extend(listed.map(|(tone, words, pods)| (tone, format!("{words} {}", list_some(pods)))));
    lines.extend(report.would_run_hook.then(|| (Severity::Ok, "would run the --post-hook command".into())));
    lines
}

/// Those that daytwo can restart, and those that it cannot.
fn unrestarted(NodeResult { report, without_pod, .. }: &NodeResult) -> (Vec<&String>, Vec<&String>) {
    let waiting =
        report.needs_restart.iter().filter(|it| !report.restarted.contains(it) && !report.would_restart.contains(it));
    waiting.partition(|name| !without_pod.contains(name))
}
