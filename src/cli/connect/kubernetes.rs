//! `daytwo connect kubernetes`.

use std::path::PathBuf;

use crate::Result;
use crate::cli::args::{DryRunArg, ReplaceArg};
use crate::cli::output::Exit;
use crate::cli::session::Session;
use crate::etcd::parse_endpoint;
use crate::ops::connect::KubernetesTarget;

/// Connect to a Kubernetes cluster and its etcd, to list and change its nodes
///
/// daytwo stores the kubeconfig's path and the context's name, never a key. Later commands use those, even if
/// KUBECONFIG or the current context changes, and refuse a server that now belongs to another cluster.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  daytwo connect kubernetes
  daytwo --cluster prod connect kubernetes --kubeconfig prod.conf --via-ssh")]
pub(in crate::cli) struct KubernetesArgs {
    /// The kubeconfig [default: KUBECONFIG, ~/.kube/config, or admin.conf beside the PKI directory]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig context to use [default: the current context]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// etcd's client URLs, separated by commas [default: what the etcd pods advertise]
    #[arg(long, value_name = "URLS", value_delimiter = ',')]
    etcd_endpoints: Vec<String>,
    /// The PKI directory with etcd's certificates; if it has ca.crt, it is also saved as the cert-dir setting [default: as for `daytwo certs`]
    #[arg(long, value_name = "DIR")]
    cert_dir: Option<PathBuf>,
    /// Ask etcd through daytwo on a control-plane node, so that its keys stay there; --cert-dir is then the nodes'
    #[arg(long)]
    via_ssh: bool,
    #[command(flatten)]
    replace: ReplaceArg,
    #[command(flatten)]
    dry_run: DryRunArg,
}

impl KubernetesArgs {
    pub(in crate::cli) fn run(self, session: &Session) -> Result<Exit> {
        // Checked here and not by clap, whose errors would repeat a URL with a password in it.
        let etcd_endpoints = self.etcd_endpoints.iter().map(|url| parse_endpoint(url)).collect::<Result<_>>()?;
        let Self { kubeconfig, context, cert_dir, via_ssh, replace, dry_run, .. } = self;
        let target = KubernetesTarget { kubeconfig, context, etcd_endpoints, cert_dir, via_ssh };
        session.output.print(&session.cluster.connect_kubernetes(target, replace.replace, dry_run.dry_run)?)
    }
}
