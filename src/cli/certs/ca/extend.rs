//! `daytwo certs ca extend`.

use std::time::Duration;

use crate::certs::ca::extend::parse_names;
use crate::certs::config::parse_validity;
use crate::certs::layout::{Ca, Leaf, Selection};
use crate::cli::args::DryRunArg;
use crate::cli::certs::args::{FollowUpArgs, LocationArgs, Suggest};
use crate::cli::certs::change::{describe, describe_what_is_left};
use crate::cli::certs::cluster_change::NodesArgs;
use crate::cli::output::{Exit, Report, Text};
use crate::cli::session::Session;
use crate::ops::certs::{ExtendOptions, ExtendReport, Job};
use crate::{Error, Result};

/// Issue CAs again with the same keys and a later end
///
/// Every certificate, kubeconfig and join command stays valid. The new certificate takes the old one's
/// place in the CA's file, in each kubeconfig of the node and in the ConfigMap cluster-info. It works on a
/// CA that has expired, and `daytwo certs rollback` undoes it.
///
/// Every node needs it, so on a cluster of several give --nodes all.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo certs ca extend all --nodes all --restart --dry-run
  daytwo certs ca extend all --nodes all --restart --sync-kubeconfig ~/.kube/config
  daytwo certs ca extend etcd-ca --validity 20y")]
#[command(mut_arg("restart", |arg| arg.help("Restart what reads a CA only when it starts: etcd, the other static pods and the kubelet")))]
#[command(mut_arg("sync_kubeconfig", |arg| arg.help("Also update the CA data in FILE, such as ~/.kube/config")))]
pub(super) struct ExtendArgs {
    /// The CAs to extend
    #[arg(value_name = "NAME", required = true, value_parser = names())]
    names: Vec<String>,
    /// How long the CAs are valid from now [default: 10y]
    #[arg(long, value_name = "DURATION", value_parser = parse_validity)]
    validity: Option<Duration>,
    #[command(flatten)]
    dry_run: DryRunArg,
    #[command(flatten)]
    follow_up: FollowUpArgs,
    #[command(flatten)]
    location: LocationArgs,
    #[command(flatten)]
    nodes: NodesArgs,
}

fn names() -> Suggest {
    [Selection::ALL].into_iter().chain(Ca::ALL.map(Ca::name)).collect()
}

impl ExtendArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let options = ExtendOptions {
            location: self.location.into(),
            cas: parse_names(&self.names)?,
            validity: self.validity,
            follow_up: self.follow_up.into(),
            dry_run: self.dry_run.dry_run,
            given: None,
        };
        self.nodes.run(session, Job::Extend(options))
    }
}

impl Report for ExtendReport {
    fn text(&self, out: &mut Text) {
        let change = &self.change;
        describe(change, if change.dry_run { "would extend" } else { "extended" }, out);
        if !change.dry_run && !change.renewed.is_empty() {
            out.line("Other nodes keep the old end; to reach them all, run the command with --nodes all.");
            let kubelet = self.expired.contains(&Leaf::Kubelet).then_some(Leaf::Kubelet.name());
            let names = kubelet.into_iter().chain((!self.expired.is_empty()).then_some("all --restart"));
            let renewal: Vec<_> = names.map(|names| format!("daytwo certs renew {names}{}", change.flags)).collect();
            describe_what_is_left(change.renewed.iter().map(String::as_str), &renewal, out);
        }
    }

    fn error(&self) -> Option<&Error> {
        self.change.error.as_ref()
    }
}
