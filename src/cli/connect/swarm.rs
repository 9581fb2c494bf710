//! `daytwo connect swarm`.

use crate::cli::output::Exit;
use crate::cli::session::Session;
use crate::{Error, Result};

#[derive(clap::Args)]
pub(in crate::cli) struct SwarmArgs {}

impl SwarmArgs {
    pub(in crate::cli) fn run(self, _session: &Session) -> Result<Exit> {
        Err(Error::usage("`daytwo connect swarm` is not built yet"))
    }
}
