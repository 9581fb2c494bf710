//! `daytwo certs init`.

use std::net::IpAddr;

use super::DRY_RUN;
use super::args::{LocationArgs, key_algorithms};
use crate::Result;
use crate::certs::key::KeyAlgorithm;
use crate::certs::san::San;
use crate::cli::args::DryRunArg;
use crate::cli::output::{Exit, Report, Table, Text};
use crate::cli::session::Session;
use crate::ops::certs::{InitOptions, InitReport};

/// Make a new PKI in kubeadm's layout, with kubeconfigs and service-account keys
///
/// If any of its files exists, nothing is written.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo certs init --cert-dir lab/pki --key-algorithm ECDSA-P256
  daytwo certs init --advertise-address 10.0.0.5 --san api.example.com")]
pub(super) struct InitArgs {
    /// This node's name [default: the host name]
    #[arg(long, value_name = "NAME")]
    node_name: Option<String>,
    /// This node's address, for the API server's and etcd's certificates
    #[arg(long, value_name = "IP")]
    advertise_address: Option<IpAddr>,
    /// Another DNS name or IP address for the API server
    #[arg(long, value_name = "SAN", value_delimiter = ',')]
    san: Vec<San>,
    /// The API server's URL in the kubeconfigs [default: the node's address, else loopback, port 6443]
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// The algorithm of the keys [default: RSA-2048]
    #[arg(long, value_name = "ALGORITHM", value_parser = key_algorithms())]
    key_algorithm: Option<KeyAlgorithm>,
    #[command(flatten)]
    dry_run: DryRunArg,
    #[command(flatten)]
    location: LocationArgs,
}

impl InitArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        session.output.print(&session.cluster.init_certificates(&InitOptions {
            location: self.location.into(),
            node_name: self.node_name,
            advertise_address: self.advertise_address,
            sans: self.san,
            server: self.server,
            key_algorithm: self.key_algorithm,
            dry_run: self.dry_run.dry_run,
        })?)
    }
}

impl Report for InitReport {
    fn text(&self, out: &mut Text) {
        let verb = if self.dry_run { "Would write" } else { "Wrote" };
        out.line(format_args!("{verb} {} files, with {} keys.", self.files.len(), self.key_algorithm));
        let mut table = Table::headless();
        table.row(["Certificates:", &self.cert_dir.to_string_lossy()]);
        table.row(["Kubeconfigs:", &self.kubeconfig_dir.to_string_lossy()]);
        table.row(["API server:", &self.server]);
        out.table(table);
        if self.dry_run {
            out.line(DRY_RUN);
        }
    }
}
