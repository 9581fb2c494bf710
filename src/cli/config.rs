//! `daytwo config`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::args::DryRunArg;
use super::output::{Exit, Report, Table, Text};
use super::session::Session;
use crate::ops::{Origin, Source};
use crate::state::settings::Key;
use crate::{Error, Result};

/// Read and change a cluster's settings
#[derive(clap::Args)]
#[command(after_help = "\
Settings:
  cert-dir         the PKI directory
  etcd-backup-dir  where etcd's backups go; status warns when the last is over 26 hours old
  space.NAME       a named set of networks, such as 10.0.0.0/24,fd00::/64
  ha-space         the space in which control-plane nodes reach each other
  mgmt-space       the space in which workers reach the control plane
  ssh-command      what --nodes logs in with, such as 'ssh -J bastion'
  ssh-user         who it logs in as; anyone but root goes through sudo
  ssh-by           whether ssh gets a node's name, the default, or its address
  status-interval  the time between checks under status --watch

Examples:
  daytwo config set cert-dir /etc/kubernetes/pki")]
pub(super) struct ConfigArgs {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print one setting
    #[command(after_help = "Examples:\n  daytwo config get cert-dir")]
    Get {
        /// The setting
        key: Key,
    },
    /// Change one setting
    #[command(after_help = "Examples:\n  daytwo config set space.internal 10.0.0.0/24")]
    Set {
        /// One of the settings that `daytwo config --help` lists
        key: Key,
        /// Its new value
        value: String,
        #[command(flatten)]
        dry_run: DryRunArg,
    },
    /// Clear one setting
    #[command(after_help = "Examples:\n  daytwo config unset ha-space")]
    Unset {
        /// The setting
        key: Key,
        #[command(flatten)]
        dry_run: DryRunArg,
    },
    /// List the settings that have a value
    #[command(visible_alias = "list", after_help = "Examples:\n  daytwo config ls")]
    Ls,
}

impl ConfigArgs {
    pub(super) fn run(self, Session { cluster, output, .. }: &Session) -> Result<Exit> {
        let origin = cluster.origin(Source::State);
        match self.command {
            Command::Set { key, value, dry_run } => {
                output.print(&cluster.configure(&key, Some(&value), dry_run.dry_run)?)
            }
            Command::Unset { key, dry_run } => output.print(&cluster.configure(&key, None, dry_run.dry_run)?),
            Command::Ls => output.print(&Listing { origin, settings: cluster.state.read()?.settings.entries() }),
            Command::Get { key } => {
                let value = cluster.state.read()?.settings.get(&key).ok_or_else(|| {
                    Error::not_found(format!("{key} is not set"))
                        .with_hint(format!("set it with `daytwo config set {key} VALUE`"))
                })?;
                output.unquiet().print(&Setting { origin, key: key.to_string(), value })
            }
        }
    }
}

#[derive(Serialize)]
struct Setting {
    #[serde(flatten)]
    origin: Origin,
    key: String,
    value: String,
}

impl Report for Setting {
    fn text(&self, out: &mut Text) {
        out.line(&self.value);
    }
}

#[derive(Serialize)]
struct Listing {
    #[serde(flatten)]
    origin: Origin,
    settings: BTreeMap<String, String>,
}

impl Report for Listing {
    fn text(&self, out: &mut Text) {
        let mut table = Table::new(["KEY", "VALUE"]);
        self.settings.iter().for_each(|(key, value)| table.row([key, value]));
        out.table(table);
    }
}
