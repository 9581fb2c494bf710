//! `daytwo status`.

mod metrics;
mod text;

use std::time::Duration;

use super::args::FailOnArg;
use super::certs::nodes_parser;
use super::output::{Exit, Metrics, Report, Text};
use super::session::Session;
use crate::nodes::selection::NodeSelection;
use crate::ops::Cluster;
use crate::ops::status::Heal;
use crate::state::settings::parse_interval;
use crate::support::clock::Deadline;
use crate::support::duration;
use crate::{Result, StatusReport};

const DEFAULT_INTERVAL: Duration = Duration::from_secs(60);

/// Show nodes, quorum, storage and certificates on one screen
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  daytwo status\n  daytwo status --nodes all\n  daytwo -o json status --watch --interval 30s"
)]
pub(super) struct StatusArgs {
    /// Keep checking until interrupted
    #[arg(short, long)]
    watch: bool,
    /// The time between checks [env: DAYTWO_STATUS_INTERVAL] [default: the status-interval setting, or 60s]
    #[arg(long, value_name = "DURATION", requires = "watch", value_parser = parse_interval)]
    interval: Option<Duration>,
    /// If Ceph is unhealthy, force-delete Rook's pods that are stuck Terminating on NotReady nodes
    #[arg(long)]
    heal: bool,
    /// List the pods that --heal would delete, and delete none
    #[arg(long, requires = "heal")]
    dry_run: bool,
    /// Check the certificates of these nodes over ssh: all, control-plane, workers, or names separated by commas
    #[arg(long, value_name = "NODES", value_parser = nodes_parser())]
    nodes: Option<NodeSelection>,
    #[command(flatten)]
    fail_on: FailOnArg,
}

impl StatusArgs {
    pub(super) fn run(self, Session { cluster, output, .. }: &Session) -> Result<Exit> {
        let heal = match (self.heal, self.dry_run) {
            (false, _) => Heal::No,
            (true, true) => Heal::DryRun,
            (true, false) => Heal::Yes,
        };
        if !self.watch {
            let report = cluster.status_and_heal(heal, self.nodes.as_ref())?;
            return output.print_check(&report, report.status, self.fail_on.fail_on);
        }
        cluster.interrupt.listen();
        let interval = self.interval.unwrap_or_else(|| configured_interval(cluster));
        cluster.operator.step(&format!("Checking every {}. Press Ctrl-C to stop.", duration::exact(interval)));
        while !cluster.interrupt.is_raised() {
            let next = Deadline::after(&*cluster.clock, interval);
            let report = cluster.status_and_heal(heal, self.nodes.as_ref())?;
            let watched = Watched { time: cluster.clock.now(), report: &report };
            let _ = output.streaming().print_check(&watched, report.status, self.fail_on.fail_on)?;
            cluster.waiter().sleep(next.remaining());
        }
        Ok(Exit::SUCCESS)
    }
}

/// The variable, else the setting, else the default. A bad value is skipped with a warning.
fn configured_interval(cluster: &Cluster) -> Duration {
    let valid = |name: &str, value: Option<String>| {
        let ignored = |error: &_| cluster.operator.warn(&format!("{name} is ignored: {error}"));
        parse_interval(&value?).inspect_err(ignored).ok()
    };
    let setting = || cluster.state.read().ok()?.settings.status_interval;
    valid("DAYTWO_STATUS_INTERVAL", cluster.environment.text("DAYTWO_STATUS_INTERVAL"))
        .or_else(|| valid("the setting status-interval", setting()))
        .unwrap_or(DEFAULT_INTERVAL)
}

impl Report for StatusReport {
    fn text(&self, out: &mut Text) {
        text::write(self, out);
    }

    fn metrics(&self, out: &mut Metrics) {
        metrics::write(self, out);
    }
}

/// One report of many.
#[derive(serde::Serialize)]
struct Watched<'a> {
    time: crate::Timestamp,
    #[serde(flatten)]
    report: &'a StatusReport,
}

impl Report for Watched<'_> {
    fn text(&self, out: &mut Text) {
        out.blank();
        out.line(self.time);
        self.report.text(out);
    }

    fn metrics(&self, out: &mut Metrics) {
        self.report.metrics(out);
    }
}
