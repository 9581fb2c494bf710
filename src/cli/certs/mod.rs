//! `daytwo certs`.

mod args;
mod ca;
mod change;
mod check;
mod cluster_change;
mod cluster_check;
mod csr;
mod import;
mod init;
mod renew;
mod restart;
mod rollback;
mod scan;

use std::time::Duration;

use clap::Subcommand;

pub(super) use self::args::nodes_parser;
use crate::Result;
use crate::cli::output::Exit;
use crate::cli::session::Session;
use crate::support::duration;
use crate::support::timestamp::Timestamp;

/// Check, renew and roll back the certificates of a kubeadm node or cluster
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo certs check-expiration --nodes all
  daytwo certs renew all --nodes all --restart
  daytwo --quiet certs renew all --if-expires-within 30d --restart")]
pub(in crate::cli) struct CertsArgs {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    CheckExpiration(check::CheckArgs),
    Renew(renew::RenewArgs),
    Csr(csr::CsrArgs),
    Import(import::ImportArgs),
    Rollback(rollback::RollbackArgs),
    Restart(restart::RestartArgs),
    Ca(ca::CaArgs),
    Init(init::InitArgs),
    Scan(scan::ScanArgs),
}

impl CertsArgs {
    pub(in crate::cli) fn run(self, session: &Session) -> Result<Exit> {
        match self.command {
            Command::CheckExpiration(args) => args.run(session),
            Command::Renew(args) => args.run(session),
            Command::Csr(args) => args.run(session),
            Command::Import(args) => args.run(session),
            Command::Rollback(args) => args.run(session),
            Command::Restart(args) => args.run(session),
            Command::Ca(args) => args.run(session),
            Command::Init(args) => args.run(session),
            Command::Scan(args) => args.run(session),
        }
    }
}

const DRY_RUN: &str = "Dry run: nothing was changed.";

/// As kubeadm writes it: `Dec 25, 2027 08:48 UTC`.
fn date(moment: Timestamp) -> String {
    let format = time::macros::format_description!("[month repr:short] [day], [year] [hour]:[minute] UTC");
    moment.date_time().format(format).unwrap_or_default()
}

/// As kubeadm writes it.
fn residual(seconds: i64) -> String {
    u64::try_from(seconds).map_or_else(|_| "<invalid>".into(), |left| duration::rough(Duration::from_secs(left)))
}
