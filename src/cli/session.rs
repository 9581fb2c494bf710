//! What every command is given: the cluster that the global flags choose, and the output.

use std::path::{Path, PathBuf};

use super::output::{Console, Format, Output};
use super::signals;
use crate::ops::{Cluster, Origin};
use crate::support::environment::Environment;
use crate::support::interrupt::Interrupt;
use crate::support::text::shell_word;
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub(super) struct GlobalArgs {
    /// The cluster to work on [env: DAYTWO_CLUSTER] [default: default]
    #[arg(long, global = true, value_name = "NAME", conflicts_with = "state")]
    cluster: Option<String>,
    /// The state file, in place of a cluster's name [env: DAYTWO_STATE]
    #[arg(long, global = true, value_name = "FILE")]
    state: Option<PathBuf>,
    /// The output format; prometheus is for status, etcd status, certs check-expiration and certs scan
    #[arg(short, long, visible_alias = "format", global = true, value_name = "FORMAT", default_value = "text")]
    pub(super) output: Format,
    /// Print nothing when all is well
    #[arg(long, global = true)]
    pub(super) quiet: bool,
    /// Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    pub(super) verbose: u8,
}

pub(super) struct Session {
    pub(super) cluster: Cluster,
    pub(super) output: Output,
    /// Where clusters that are chosen by name keep their state files.
    pub(super) state_directory: PathBuf,
    /// The flag that chooses this cluster in any shell, unless it is the default one.
    pub(super) cluster_flag: Option<String>,
}

impl Session {
    pub(super) fn start(global: &GlobalArgs, output: Output) -> Result<Self> {
        let environment: Environment = std::env::vars_os().collect();
        let state_directory = state_directory(&environment);
        let file = global.state.clone().or_else(|| environment.path("DAYTWO_STATE"));
        let name = global.cluster.clone().or_else(|| environment.text("DAYTWO_CLUSTER"));
        let state_was_named = file.is_some() || name.is_some();
        let by_name = |name: &str| cluster_name(name).map(|name| state_directory.join(format!("{name}.json")));
        let name_flag = name.as_ref().map(|name| format!("--cluster {}", shell_word(name)));
        let cluster_flag = file.as_deref().filter(|_| global.cluster.is_none()).map(state_flag).or(name_flag);
        let path = match (file, &global.cluster) {
            // Either guess could change a cluster that the operator did not mean.
            (Some(file), Some(name)) if file != by_name(name)? => {
                let given_by = if global.state.is_some() { "--state" } else { "DAYTWO_STATE" };
                return Err(Error::usage(format!("--cluster names {name}, but {given_by} names {}", file.display()))
                    .with_hint(format!("drop --cluster or {given_by}")));
            }
            (Some(file), _) => file,
            (None, _) => by_name(name.as_deref().unwrap_or("default"))?,
        };
        let cluster = Cluster::at(path).with_operator(Console::new(global.quiet));
        let interrupt = Interrupt::raised_by(signals::catch);
        let cluster = Cluster { state_was_named, environment, interrupt, ..cluster };
        Ok(Self { cluster, output, state_directory, cluster_flag })
    }

    /// A session for steps inside a command, which no variable can lead away from the state file at `path`.
    pub(super) fn confined_to(&self, path: &Path) -> Self {
        let (cluster, output) = (Cluster::at(path), self.output.for_steps());
        let cluster = if output.is_muted() { cluster } else { cluster.with_operator(Console::new(false)) };
        Self { cluster, output, state_directory: self.state_directory.clone(), cluster_flag: Some(state_flag(path)) }
    }

    /// Says on stderr where a listing came from, so that stdout holds the table alone.
    pub(super) fn name_source(&self, origin: &Origin) {
        if self.output.format == Format::Text {
            self.cluster.operator.step(&format!("Source: {origin}"));
        }
    }
}

fn state_flag(file: &Path) -> String {
    format!("--state {}", shell_word(&file.to_string_lossy()))
}

fn state_directory(environment: &Environment) -> PathBuf {
    environment
        .path("XDG_STATE_HOME")
        .filter(|path| path.is_absolute())
        .or_else(|| Some(environment.home()?.join(".local/state")))
        .unwrap_or_else(|| "/var/lib".into())
        .join("daytwo")
}

fn cluster_name(name: &str) -> Result<&str> {
    let allowed = |c: char| c.is_alphanumeric() || "-_.@".contains(c);
    if name.starts_with(char::is_alphanumeric) && name.chars().all(allowed) {
        return Ok(name);
    }
    Err(Error::usage(format!("{name:?} is not a cluster name: use letters, digits, '-', '_', '.' and '@'"))
        .with_hint("for a path, use --state FILE"))
}
