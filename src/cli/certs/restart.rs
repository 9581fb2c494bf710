//! `daytwo certs restart`.

use super::DRY_RUN;
use super::args::{LocationArgs, Suggest};
use super::cluster_change::NodesArgs;
use crate::certs::pod::Component;
use crate::cli::args::{DryRunArg, TimeoutArg};
use crate::cli::output::{Exit, Report, Text};
use crate::cli::session::Session;
use crate::ops::certs::{Job, RestartOptions, RestartReport};
use crate::{Error, Result};

/// Restart static pods, one at a time, and wait until each is healthy
///
/// With no names, restarts those that still use a certificate that has been replaced, and the API server
/// if its own loopback certificate ends within 30 days. The order is always etcd, kube-apiserver,
/// kube-controller-manager, kube-scheduler, then any others. etcd is restarted only while its other
/// members are a healthy majority, and hands over its leadership first.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo certs restart
  daytwo certs restart kube-controller-manager kube-scheduler
  daytwo certs restart kube-apiserver --nodes control-plane")]
pub(super) struct RestartArgs {
    /// The components to restart, or other static pods by their manifests' names
    #[arg(value_name = "COMPONENT", value_parser = Suggest::from(Component::ALL.map(Component::name)))]
    components: Vec<String>,
    /// Restart etcd even if its other members cannot be asked, and with --nodes even if the API cannot be
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    timeout: TimeoutArg,
    #[command(flatten)]
    dry_run: DryRunArg,
    #[command(flatten)]
    location: LocationArgs,
    #[command(flatten)]
    nodes: NodesArgs,
}

impl RestartArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let options = RestartOptions {
            location: self.location.into(),
            names: self.components,
            force: self.force,
            timeout: self.timeout.timeout,
            dry_run: self.dry_run.dry_run,
            is_one_of_many: false,
        };
        self.nodes.run(session, Job::Restart(options))
    }
}

impl Report for RestartReport {
    fn text(&self, out: &mut Text) {
        if self.restart.is_empty() && self.error.is_none() {
            out.line("No static pod is waiting for a restart. To restart one anyway, name it in the command.");
        }
        // The run stops at the first that does not come back.
        let stopped_at = self.restart.iter().find(|component| !self.restarted.contains(component));
        for component in &self.restart {
            let result = match (self.dry_run, self.restarted.contains(component)) {
                (true, _) => "would restart",
                (false, true) => "restarted",
                (false, false) if stopped_at == Some(component) => "did not see a restart of",
                (false, false) => "did not restart",
            };
            out.line(format_args!("{result} {component}"));
        }
        if self.dry_run {
            out.line(DRY_RUN);
        }
    }

    fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}
