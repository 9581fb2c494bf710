//! The command line: parse, call an operation, print its report.

mod agent;
mod args;
mod block;
mod certs;
mod clusters;
mod completions;
mod config;
mod connect;
mod demo;
mod etcd;
#[cfg(test)]
mod generated;
mod ha;
mod help;
mod history;
mod node;
mod osd;
mod output;
mod session;
mod signals;
mod state_file;
mod status;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use self::output::scope::Scope;
use self::output::{Exit, Format, Output};
use self::session::{GlobalArgs, Session};
use crate::support::secrets::opens_pem;
use crate::{Error, Result};

/// Runs the `daytwo` program on `arguments`, the first of which is its name.
///
/// Unlike the rest of the library, this prints and reads the environment.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments: Vec<_> = arguments.into_iter().collect();
    if arguments.iter().any(|argument| is_pem(&argument.to_string_lossy())) {
        let error = Error::usage("an argument holds a key or a certificate").with_hint("give the name of its file");
        return Output::new(Format::asked_for_in(&arguments), false).failure(&error).into();
    }
    let parsed = help::with_whole_examples(Cli::command())
        .subcommand(agent::command())
        .try_get_matches_from(&arguments)
        .and_then(|matches| {
            let is_agent = matches.subcommand_name() == Some(agent::NAME);
            let command = (!is_agent).then(|| Command::from_arg_matches(&matches)).transpose()?;
            Ok((GlobalArgs::from_arg_matches(&matches)?, command, has_metrics(&matches)))
        });
    let (global, command, has_metrics) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => return Output::new(Format::asked_for_in(&arguments), false).usage(&error).into(),
    };
    output::log::start(global.verbose, global.quiet);
    let output = Output::new(global.output, global.quiet);
    let result = if global.output == Format::Prometheus && !has_metrics {
        Err(Error::usage("only `certs check-expiration`, `certs scan`, `etcd status` and `status` have -o prometheus")
            .with_hint("use -o json or -o yaml"))
    } else {
        Session::start(&global, output).and_then(|session| match command {
            Some(command) => command.run(&session),
            None => agent::run(session),
        })
    };
    result.unwrap_or_else(|error| output.failure(&error)).into()
}

/// Safe day-two operations for a self-hosted cluster
///
/// Checks and renews kubeadm certificates, changes nodes, grows the control plane, backs up and restores
/// etcd, and rolls Ceph OSD upgrades. It shows what it will do, refuses what would take the cluster down,
/// checks the result, and survives being killed at any moment.
#[derive(Parser)]
#[command(name = "daytwo", version, max_term_width = 100, after_help = AFTER_HELP)]
struct Cli {
    #[command(flatten)]
    global: GlobalArgs,
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Examples:
  daytwo demo
  daytwo certs check-expiration
  daytwo --cluster prod status

Exit codes:
  0 done or healthy, 1 failed, 2 bad usage, 3 not found, 4 refused by a guard,
  5 conflict, 6 incomplete, 10 a check found a warning, 11 something critical";

#[derive(Subcommand)]
enum Command {
    Certs(certs::CertsArgs),
    Node(node::NodeArgs),
    Ha(ha::HaArgs),
    Etcd(etcd::EtcdArgs),
    Osd(osd::OsdArgs),
    Status(status::StatusArgs),
    Demo(demo::DemoArgs),
    Connect(connect::ConnectArgs),
    Disconnect(state_file::DisconnectArgs),
    Init(state_file::InitArgs),
    Import(state_file::ImportArgs),
    Snapshot(state_file::SnapshotArgs),
    Config(config::ConfigArgs),
    Block(block::BlockArgs),
    History(history::HistoryArgs),
    Clusters(clusters::ClustersArgs),
    Completions(completions::CompletionsArgs),
}

impl Command {
    fn run(self, session: &Session) -> Result<Exit> {
        output::scope::set(session.cluster_flag.clone().map(|flag| Scope::new(flag, &Cli::command())));
        match self {
            Self::Certs(args) => args.run(session),
            Self::Node(args) => args.run(session),
            Self::Ha(args) => args.run(session),
            Self::Etcd(args) => args.run(session),
            Self::Osd(args) => args.run(session),
            Self::Status(args) => args.run(session),
            Self::Demo(args) => args.run(session),
            Self::Connect(args) => args.run(session),
            Self::Disconnect(args) => args.run(session),
            Self::Init(args) => args.run(session),
            Self::Import(args) => args.run(session),
            Self::Snapshot(args) => args.run(session),
            Self::Config(args) => args.run(session),
            Self::Block(args) => args.run(session),
            Self::History(args) => args.run(session),
            Self::Clusters(args) => args.run(session),
            Self::Completions(args) => args.run(session),
        }
    }
}

/// As from `--key "$(cat tls.key)"`. Errors and the log repeat arguments, so it must not get that far.
fn is_pem(argument: &str) -> bool {
    let value = argument.split_once('=').filter(|(flag, _)| flag.starts_with("--") && !flag.contains(' '));
    opens_pem(value.map_or(argument, |(_, value)| value))
}

/// Known before the command runs, so that a wrong format never follows a change.
fn has_metrics(matches: &ArgMatches) -> bool {
    match matches.subcommand() {
        Some(("certs", certs)) => matches!(certs.subcommand_name(), Some("check-expiration" | "scan")),
        Some(("etcd", etcd)) => etcd.subcommand_name() == Some("status"),
        Some((name, _)) => name == "status",
        None => false,
    }
}
