//! `daytwo connect`.

mod ceph;
mod kubernetes;
mod swarm;

use super::output::{Exit, Report, Text};
use super::session::Session;
use crate::Result;
use crate::ops::nodes::Connected;
use crate::support::text::count;

/// Connect to Kubernetes, Docker Swarm or Ceph
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo connect kubernetes\n  daytwo --cluster prod connect ceph")]
pub(super) struct ConnectArgs {
    #[command(subcommand)]
    system: System,
}

#[derive(clap::Subcommand)]
enum System {
    Swarm(swarm::SwarmArgs),
    Kubernetes(kubernetes::KubernetesArgs),
    Ceph(ceph::CephArgs),
}

impl ConnectArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        match self.system {
            System::Swarm(args) => args.run(session),
            System::Kubernetes(args) => args.run(session),
            System::Ceph(args) => args.run(session),
        }
    }
}

impl Report for Connected {
    fn text(&self, out: &mut Text) {
        let verb = if self.dry_run { "Would connect" } else { "Connected" };
        let (cluster, source) = (&self.origin.cluster, self.origin.source);
        out.line(format_args!("{verb} cluster {cluster} to {source}, with {}.", count(self.nodes, "node")));
        if let Some(quorum) = self.quorum {
            out.line(format_args!("Quorum: {}", quorum.describe(self.system)));
        }
    }
}
