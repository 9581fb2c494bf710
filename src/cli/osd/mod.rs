//! `daytwo osd`.

use crate::cli::output::Exit;
use crate::cli::session::Session;
use crate::{Error, Result};

#[derive(clap::Args)]
pub(in crate::cli) struct OsdArgs {}

impl OsdArgs {
    pub(in crate::cli) fn run(self, _session: &Session) -> Result<Exit> {
        Err(Error::usage("`daytwo osd` is not built yet"))
    }
}
