//! `daytwo connect`.

mod ceph;
mod kubernetes;
mod swarm;

use super::output::Exit;
use super::session::Session;
use crate::Result;

/// Make a real cluster the source of nodes or of storage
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
