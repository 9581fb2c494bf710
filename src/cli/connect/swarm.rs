//! `daytwo connect swarm`.

use std::path::PathBuf;

use crate::Result;
use crate::cli::args::{DryRunArg, ReplaceArg};
use crate::cli::output::Exit;
use crate::cli::session::Session;
use crate::ops::connect::DockerFlags;

/// Connect to a Docker Swarm, to list and change its nodes
///
/// The daemon is found as `docker` finds it: --context, --host, DOCKER_HOST, DOCKER_CONTEXT, the current
/// context, then the default socket. The result is stored, so later commands ignore those variables.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo connect swarm
  daytwo --cluster prod connect swarm --host ssh://root@m1 --host ssh://root@m2
  daytwo connect swarm --host tcp://m1:2376 --tlsverify")]
pub(in crate::cli) struct SwarmArgs {
    /// A manager: unix:///PATH, tcp://HOST[:PORT] or ssh://[USER@]HOST[:PORT]; several are tried in turn
    #[arg(short = 'H', long = "host", value_name = "URL")]
    hosts: Vec<String>,
    /// The Docker context to use
    #[arg(long, value_name = "NAME", conflicts_with_all = ["hosts", "tls", "tlsverify", "tlscacert", "tlscert", "tlskey"])]
    context: Option<String>,
    /// Use TLS and verify the daemon [env: DOCKER_TLS_VERIFY]
    #[arg(long)]
    tlsverify: bool,
    /// Use TLS without verifying the daemon [env: DOCKER_TLS]
    #[arg(long)]
    tls: bool,
    /// The CA to trust [default: ca.pem in DOCKER_CERT_PATH or ~/.docker]
    #[arg(long, value_name = "FILE")]
    tlscacert: Option<PathBuf>,
    /// The client certificate [default: cert.pem in the same directory]
    #[arg(long, value_name = "FILE")]
    tlscert: Option<PathBuf>,
    /// The client key [default: key.pem in the same directory]
    #[arg(long, value_name = "FILE")]
    tlskey: Option<PathBuf>,
    #[command(flatten)]
    replace: ReplaceArg,
    #[command(flatten)]
    dry_run: DryRunArg,
}

impl SwarmArgs {
    pub(in crate::cli) fn run(self, session: &Session) -> Result<Exit> {
        let flags = DockerFlags {
            hosts: self.hosts,
            context: self.context,
            tls: self.tls,
            tls_verify: self.tlsverify,
            ca: self.tlscacert,
            certificate: self.tlscert,
            key: self.tlskey,
        };
        session.output.print(&session.cluster.connect_swarm(&flags, self.replace.replace, self.dry_run.dry_run)?)
    }
}
