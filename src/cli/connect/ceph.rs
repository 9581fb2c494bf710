//! `daytwo connect ceph`.

use std::path::PathBuf;

use crate::Result;
use crate::cli::args::{DryRunArg, ReplaceArg};
use crate::cli::output::{Exit, Report, Text};
use crate::cli::session::Session;
use crate::ops::storage::connect::{ConnectCeph, ConnectedStorage};
use crate::support::text::count;

/// Connect to a Ceph cluster, for the osd commands and status
///
/// It is reached through the `ceph` program. Only paths and names are stored, never a key.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo connect ceph
  daytwo connect ceph --command 'cephadm shell -- ceph'
  daytwo connect ceph --conf ceph.conf --keyring admin.keyring --rook rook-ceph")]
pub(in crate::cli) struct CephArgs {
    /// The cluster's ceph.conf [default: $CEPH_CONF, else wherever ceph looks]
    #[arg(long, value_name = "FILE")]
    conf: Option<PathBuf>,
    /// The Ceph user [default: admin]
    #[arg(long, value_name = "USER")]
    id: Option<String>,
    /// The file with that user's key
    #[arg(long, value_name = "FILE")]
    keyring: Option<PathBuf>,
    /// What to run in place of `ceph`, split into words as a shell would
    #[arg(long, value_name = "CMD")]
    command: Option<String>,
    /// The OSDs are Rook's Deployments in this namespace
    #[arg(long, value_name = "NAMESPACE")]
    rook: Option<String>,
    /// Rook does not run the daemons: status says Connected instead of Ready
    #[arg(long)]
    external: bool,
    #[command(flatten)]
    replace: ReplaceArg,
    #[command(flatten)]
    dry_run: DryRunArg,
}

impl CephArgs {
    pub(in crate::cli) fn run(self, session: &Session) -> Result<Exit> {
        let Self { conf, id, keyring, command, rook, external, replace, dry_run } = self;
        let (replace, dry_run) = (replace.replace, dry_run.dry_run);
        let options = ConnectCeph { conf, id, keyring, command, rook, external, replace, dry_run };
        session.output.print(&session.cluster.connect_ceph(&options)?)
    }
}

impl Report for ConnectedStorage {
    fn text(&self, out: &mut Text) {
        let verb = if self.dry_run { "Would connect" } else { "Connected" };
        out.line(format_args!("{verb} to Ceph {}, with {}.", self.fsid, count(self.osds, "OSD")));
        out.change_footer(&self.origin, self.dry_run);
    }
}
