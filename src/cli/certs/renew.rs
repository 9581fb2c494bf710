//! `daytwo certs renew`.

use std::time::Duration;

use super::args::{FollowUpArgs, KeyArgs, LocationArgs, leaves_or_all};
use super::cluster_change::NodesArgs;
use crate::Result;
use crate::certs::config::parse_validity;
use crate::cli::args::DryRunArg;
use crate::cli::output::Exit;
use crate::cli::session::Session;
use crate::ops::certs::{Job, RenewOptions};
use crate::support::duration;

/// Renew certificates with new keys and dates, keeping their subjects and SANs
///
/// Each certificate is checked before anything is written, the old files are backed up, and a run that
/// is killed leaves every certificate matching its key. `all` leaves out kubelet.conf, which the kubelet
/// renews itself. For the CAs, see `daytwo certs ca`.
///
/// With --nodes, control-plane nodes go one at a time, and `all` also covers a kubelet.conf that has
/// expired. With --restart as well, it brings back a cluster on which every certificate has.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo certs renew all --dry-run
  daytwo certs renew all --nodes all --restart
  daytwo certs renew kubelet.conf --nodes workers --restart
  daytwo --quiet certs renew all --if-expires-within 30d --restart
  daytwo certs renew apiserver --add-san api.example.com
  daytwo certs renew admin.conf --sync-kubeconfig ~/.kube/config")]
pub(super) struct RenewArgs {
    /// The certificates to renew
    #[arg(value_name = "NAME", required = true, value_parser = leaves_or_all())]
    names: Vec<String>,
    /// Renew only the certificates that expire within this time
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    if_expires_within: Option<Duration>,
    /// How long the new certificates are valid [default: 1y]
    #[arg(long, value_name = "DURATION", value_parser = parse_validity)]
    validity: Option<Duration>,
    #[command(flatten)]
    key: KeyArgs,
    /// Add a DNS name, IP address or URI to the named certificates
    #[arg(long, value_name = "SAN", value_delimiter = ',')]
    add_san: Vec<String>,
    /// Remove a SAN from the named certificates
    #[arg(long, value_name = "SAN", value_delimiter = ',')]
    remove_san: Vec<String>,
    /// Also renew certificates that the current CA did not issue, and make kubeconfigs trust that CA
    #[arg(long)]
    allow_new_ca: bool,
    #[command(flatten)]
    dry_run: DryRunArg,
    #[command(flatten)]
    follow_up: FollowUpArgs,
    #[command(flatten)]
    location: LocationArgs,
    #[command(flatten)]
    nodes: NodesArgs,
}

impl RenewArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let options = RenewOptions {
            location: self.location.into(),
            names: self.names,
            if_expires_within: self.if_expires_within,
            validity: self.validity,
            key_algorithm: self.key.key_algorithm,
            reuse_key: self.key.reuse_key,
            add_sans: self.add_san,
            remove_sans: self.remove_san,
            allow_new_ca: self.allow_new_ca,
            follow_up: self.follow_up.into(),
            dry_run: self.dry_run.dry_run,
        };
        self.nodes.run(session, Job::Renew(options))
    }
}
