//! `daytwo agent`, which daytwo runs on a node for itself. It is in no help, man page or completion.

use super::output::Exit;
use super::session::Session;
use crate::Result;
use crate::ops::Cluster;

pub(super) const NAME: &str = "agent";

pub(super) fn command() -> clap::Command {
    clap::Command::new(NAME).hide(true).about("Answer another daytwo on standard input; --nodes starts this over ssh")
}

pub(super) fn run(Session { cluster, .. }: Session) -> Result<Exit> {
    // Looking up sudo's user would have a static program load the node's NSS modules, made for another glibc.
    let environment = cluster.environment.clone().without("SUDO_USER");
    Cluster { environment, ..cluster }.serve().map(|()| Exit::SUCCESS)
}
