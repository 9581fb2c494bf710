//! `daytwo ha`.

use crate::cli::output::Exit;
use crate::cli::session::Session;
use crate::{Error, Result};

#[derive(clap::Args)]
pub(in crate::cli) struct HaArgs {}

impl HaArgs {
    pub(in crate::cli) fn run(self, _session: &Session) -> Result<Exit> {
        Err(Error::usage("`daytwo ha` is not built yet"))
    }
}
