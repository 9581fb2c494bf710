//! `daytwo agent`, which daytwo runs on a node for itself.

use super::output::Exit;
use super::session::Session;
use crate::Result;
use crate::ops::Cluster;

/// Answer another daytwo on standard input and output; --nodes starts this over ssh
#[derive(clap::Args)]
#[command(hide = true)]
pub(super) struct AgentArgs {}

impl AgentArgs {
    pub(super) fn run(self, Session { cluster, .. }: &Session) -> Result<Exit> {
        // Looking up sudo's user would have a static program load the node's NSS modules, made for another glibc.
        let environment = cluster.environment.clone().without("SUDO_USER");
        let (state_was_named, interrupt) = (cluster.state_was_named, cluster.interrupt.clone());
        Cluster { state_was_named, environment, interrupt, ..Cluster::at(cluster.state.path()) }.serve()?;
        Ok(Exit::SUCCESS)
    }
}
