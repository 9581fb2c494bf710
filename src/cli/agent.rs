//! `daytwo agent`, which daytwo runs on a node for itself. It is in no help, man page or completion.

use super::output::Exit;
use super::session::Session;
use crate::Result;

pub(super) const NAME: &str = "agent";

pub(super) fn command() -> clap::Command {
    clap::Command::new(NAME).hide(true).about("Answer another daytwo on standard input; --nodes starts this over ssh")
}

pub(super) fn run(session: Session) -> Result<Exit> {
    session.cluster.serve().map(|()| Exit::SUCCESS)
}
