//! `daytwo certs ca`.

mod extend;
mod rotate;

use clap::Subcommand;

use crate::Result;
use crate::cli::output::Exit;
use crate::cli::session::Session;

/// Give the certificate authorities a later end, or new keys
///
/// Choose `extend` when a CA nears its end: every certificate and kubeconfig stays valid. Choose `rotate`
/// when a key or an admin.conf has leaked, since only a new key revokes anything.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo certs ca extend all --nodes all --restart
  daytwo certs ca rotate start all")]
pub(super) struct CaArgs {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Extend(extend::ExtendArgs),
    Rotate(rotate::RotateArgs),
}

impl CaArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        match self.command {
            Command::Extend(args) => args.run(session),
            Command::Rotate(args) => args.run(session),
        }
    }
}
