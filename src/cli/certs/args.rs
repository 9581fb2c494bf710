//! Flags that the certs commands share.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::Duration;

use clap::ValueHint;
use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};

use crate::certs::key::KeyAlgorithm;
use crate::certs::layout::{Leaf, Selection};
use crate::cli::args::TimeoutArg;
use crate::nodes::selection::NodeSelection;
use crate::ops::certs::{PkiLocation, RenewFollowUp};
use crate::support::duration;

#[derive(clap::Args)]
#[command(next_help_heading = "Where the certificates are")]
pub(super) struct LocationArgs {
    /// The directory that holds ca.crt [env: DAYTWO_CERT_DIR] [default: /etc/kubernetes/pki]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    cert_dir: Option<PathBuf>,
    /// The directory that holds admin.conf and manifests/ [default: the parent of --cert-dir]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    kubeconfig_dir: Option<PathBuf>,
    /// A kubeadm configuration file; kubeadm's defaults are not applied to it
    #[arg(long, value_name = "KUBEADM_YAML", value_hint = ValueHint::FilePath)]
    config: Option<PathBuf>,
    /// etcd is external: expect none of its certificates on this node
    #[arg(long)]
    external_etcd: bool,
    /// Accepted for compatibility with kubeadm, and ignored
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
}

impl From<LocationArgs> for PkiLocation {
    fn from(LocationArgs { cert_dir, kubeconfig_dir, config, external_etcd, kubeconfig: _ }: LocationArgs) -> Self {
        Self { cert_dir, kubeconfig_dir, config, external_etcd }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "After the files are replaced")]
pub(super) struct FollowUpArgs {
    /// Restart kube-controller-manager and kube-scheduler if they still use old certificates, and with --nodes the kubelet
    #[arg(long)]
    restart: bool,
    /// Run this shell command last, with DAYTWO_RENEWED and DAYTWO_RESTART set
    #[arg(long, value_name = "CMD")]
    post_hook: Option<String>,
    /// Also update the copies of these credentials in FILE, such as ~/.kube/config
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    sync_kubeconfig: Vec<PathBuf>,
    #[command(flatten)]
    timeout: TimeoutArg,
}

impl From<FollowUpArgs> for RenewFollowUp {
    fn from(FollowUpArgs { restart, post_hook, sync_kubeconfig, timeout }: FollowUpArgs) -> Self {
        Self { restart, post_hook, sync_kubeconfigs: sync_kubeconfig, timeout: timeout.timeout, ..Self::default() }
    }
}

#[derive(clap::Args)]
pub(super) struct ThresholdArgs {
    /// Warn when a certificate expires within this time
    #[arg(long, value_name = "DURATION", default_value = "30d", value_parser = duration::parse)]
    pub(super) warn: Duration,
    /// Report a certificate as critical when it expires within this time
    #[arg(long, value_name = "DURATION", default_value = "7d", value_parser = duration::parse)]
    pub(super) critical: Duration,
}

#[derive(clap::Args)]
pub(super) struct KeyArgs {
    /// The algorithm of the new keys [default: that of each old key]
    #[arg(long, value_name = "ALGORITHM", value_parser = key_algorithms(), conflicts_with = "reuse_key")]
    pub(super) key_algorithm: Option<KeyAlgorithm>,
    /// Keep the current private keys
    #[arg(long)]
    pub(super) reuse_key: bool,
}

pub(super) fn key_algorithms() -> impl TypedValueParser<Value = KeyAlgorithm> {
    Suggest::from(KeyAlgorithm::ALL.map(KeyAlgorithm::name)).try_map(|name| name.parse::<KeyAlgorithm>())
}

pub(in crate::cli) fn nodes_parser() -> impl TypedValueParser<Value = NodeSelection> {
    Suggest::from(NodeSelection::GROUPS).try_map(|text| text.parse::<NodeSelection>())
}

pub(super) fn leaves() -> Suggest {
    Suggest::from(Leaf::ALL.map(Leaf::name))
}

pub(super) fn leaves_or_all() -> Suggest {
    [Selection::ALL].into_iter().chain(leaves().0).collect()
}

/// Offers words to help and to completions, but lets any through: the command knows better what to say
/// of the others, such as that a CA is never renewed.
#[derive(Clone)]
pub(super) struct Suggest(Vec<&'static str>);

impl<const N: usize> From<[&'static str; N]> for Suggest {
    fn from(words: [&'static str; N]) -> Self {
        Self(words.into())
    }
}

impl FromIterator<&'static str> for Suggest {
    fn from_iter<I: IntoIterator<Item = &'static str>>(words: I) -> Self {
        Self(words.into_iter().collect())
    }
}

impl TypedValueParser for Suggest {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().map(PossibleValue::new)))
    }
}
