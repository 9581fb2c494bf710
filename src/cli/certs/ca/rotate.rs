//! `daytwo certs ca rotate`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Subcommand, ValueHint};

use crate::certs::ca::Signer;
use crate::certs::ca::rotation::NewKeys;
use crate::certs::config::parse_validity;
use crate::certs::key::KeyAlgorithm;
use crate::certs::layout::Selection;
use crate::cli::args::{DryRunArg, TimeoutArg, YesArg};
use crate::cli::certs::DRY_RUN;
use crate::cli::certs::args::{LocationArgs, Suggest, key_algorithms, nodes_parser};
use crate::cli::output::{Exit, Report, Table, Text};
use crate::cli::session::Session;
use crate::nodes::selection::NodeSelection;
use crate::ops::certs::{Action, RotateOptions, RotationReport};
use crate::support::duration::DEFAULT_TIMEOUT;
use crate::support::severity::Severity;
use crate::{Error, Result};

/// Replace the keys of the CAs and of service-account tokens, while the cluster serves
///
/// It takes three commands, each on every node over ssh: start, switch and finish. Each says what to do
/// before the next, and each goes on where it stopped when it is run again.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo certs ca rotate start all
  daytwo certs ca rotate switch --sync-kubeconfig ~/.kube/config
  daytwo certs ca rotate finish --sync-kubeconfig ~/.kube/config")]
pub(super) struct RotateArgs {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Make new keys, and have everything trust them beside the old
    ///
    /// The old keys still sign. Node by node, whatever reads these CAs is restarted: with `all`, every static pod
    /// of the control plane and every kubelet.
    #[command(after_help = "Examples:
  daytwo certs ca rotate start all --dry-run
  daytwo certs ca rotate start ca sa --key-algorithm ECDSA-P256")]
    Start {
        /// The keys to replace; sa signs service-account tokens
        #[arg(value_name = "NAME", required = true, value_parser = names())]
        names: Vec<String>,
        /// The algorithm of the new keys [default: that of each old key]
        #[arg(long, value_name = "ALGORITHM", value_parser = key_algorithms())]
        key_algorithm: Option<KeyAlgorithm>,
        /// How long the new CAs are valid
        #[arg(long, value_name = "DURATION", default_value = "10y", value_parser = parse_validity)]
        validity: Duration,
        #[command(flatten)]
        step: StepArgs,
    },
    /// Sign with the new keys, and issue every node's certificates again
    ///
    /// The old keys are still trusted, and a client that knows only the old CA keeps working.
    #[command(after_help = "Examples:
  daytwo certs ca rotate switch --sync-kubeconfig ~/.kube/config")]
    Switch(StepArgs),
    /// Stop trusting the old keys, which revokes all that they signed
    ///
    /// It is refused while a pod, a token Secret, a certificate on a node or daytwo's own kubeconfig may still
    /// depend on them. Once it has begun, there is no way back.
    #[command(after_help = "Examples:
  daytwo certs ca rotate finish --dry-run
  daytwo certs ca rotate finish --sync-kubeconfig ~/.kube/config")]
    Finish {
        /// Go on although something may still depend on the old keys
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        step: StepArgs,
    },
    /// Go back to the old keys alone, at any time before finish
    #[command(after_help = "Examples:
  daytwo certs ca rotate abort --sync-kubeconfig ~/.kube/config")]
    Abort(StepArgs),
    /// Show each node's stage, what holds up finish, and the next command
    #[command(after_help = "Examples:
  daytwo certs ca rotate status
  daytwo certs ca rotate status -o json")]
    Status(ClusterArgs),
}

#[derive(clap::Args)]
struct StepArgs {
    #[command(flatten)]
    dry_run: DryRunArg,
    #[command(flatten)]
    yes: YesArg,
    #[command(flatten)]
    timeout: TimeoutArg,
    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(clap::Args)]
struct ClusterArgs {
    /// A kubeconfig that is to follow the rotation, such as ~/.kube/config
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    sync_kubeconfig: Vec<PathBuf>,
    /// The names of all nodes, separated by commas, for when the API cannot be asked
    #[arg(long, value_name = "NODES", value_parser = nodes_parser(), hide_possible_values = true)]
    nodes: Option<NodeSelection>,
    #[command(flatten)]
    location: LocationArgs,
}

fn names() -> Suggest {
    [Selection::ALL].into_iter().chain(Signer::ALL.map(Signer::name)).collect()
}

impl RotateArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let options = match self.command {
            Command::Start { names, key_algorithm, validity, step } => step.options(Action::Start(NewKeys {
                signers: Signer::parse_names(&names)?,
                algorithm: key_algorithm,
                validity,
            })),
            Command::Switch(step) => step.options(Action::Switch),
            Command::Finish { force, step } => step.options(Action::Finish { force }),
            Command::Abort(step) => step.options(Action::Abort),
            Command::Status(cluster) => cluster.options(Action::Status),
        };
        session.output.print(&session.cluster.rotate(&options)?)
    }
}

impl StepArgs {
    fn options(self, action: Action) -> RotateOptions {
        let (dry_run, yes, timeout) = (self.dry_run.dry_run, self.yes.yes, self.timeout.timeout);
        RotateOptions { dry_run, yes, timeout, ..self.cluster.options(action) }
    }
}

impl ClusterArgs {
    fn options(self, action: Action) -> RotateOptions {
        RotateOptions {
            action,
            location: self.location.into(),
            nodes: self.nodes,
            sync_kubeconfigs: self.sync_kubeconfig,
            timeout: DEFAULT_TIMEOUT,
            dry_run: false,
            yes: false,
        }
    }
}

impl Report for RotationReport {
    fn text(&self, out: &mut Text) {
        if !self.plan.is_empty() && self.error.is_none() {
            self.plan.iter().for_each(|line| out.line(line));
            return out.line(DRY_RUN);
        }
        if self.next.is_some() || self.error.is_some() {
            let mut table = Table::new(["NODE", "STAGE"]);
            for node in &self.nodes {
                match &node.error {
                    None => table.row([node.name.clone(), node.stage.iter().map(ToString::to_string).collect()]),
                    Some(error) => {
                        table.toned_row(Severity::Critical, [node.name.clone(), format!("not known: {error}")])
                    }
                }
            }
            out.table(table);
            out.blank();
        }
        out.line(&self.summary);
        self.blockers
            .iter()
            .for_each(|blocker| out.toned(Severity::Warning, format_args!("warning: {}", blocker.message)));
        self.duties.iter().for_each(|duty| out.line(format_args!("- {duty}")));
        self.next.iter().for_each(|next| out.line(format_args!("Next, run `{next}`")));
    }

    fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}
