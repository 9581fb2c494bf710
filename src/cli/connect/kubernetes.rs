//! `daytwo connect kubernetes`.

use crate::cli::output::Exit;
use crate::cli::session::Session;
use crate::{Error, Result};

#[derive(clap::Args)]
pub(in crate::cli) struct KubernetesArgs {}

impl KubernetesArgs {
    pub(in crate::cli) fn run(self, _session: &Session) -> Result<Exit> {
        Err(Error::usage("`daytwo connect kubernetes` is not built yet"))
    }
}
