//! `daytwo certs import`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::ValueHint;

use super::args::{FollowUpArgs, LocationArgs, leaves};
use crate::certs::layout::Leaf;
use crate::cli::args::DryRunArg;
use crate::cli::output::Exit;
use crate::cli::session::Session;
use crate::ops::certs::{ImportOptions, Signed};
use crate::{Error, Result};

/// Install certificates that an external CA signed
///
/// Each must match its key, chain to the cluster's CA, be valid now, and keep the old certificate's CN,
/// O, SANs and key usages. If one does not, none is installed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo certs import --from-dir /root/requests --restart
  daytwo certs import apiserver --cert signed.crt --key apiserver.key")]
pub(super) struct ImportArgs {
    /// The certificates to replace [default with --from-dir: all that it holds]
    #[arg(value_name = "NAME", value_parser = leaves(), required_unless_present = "from_dir")]
    names: Vec<String>,
    /// The signed certificate, PEM, DER or PKCS#7 (.p7b), with any intermediates
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "names")]
    cert: Option<PathBuf>,
    /// Its private key [default: the current key]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "cert")]
    key: Option<PathBuf>,
    /// A directory with the keys from `certs csr` and their signed certificates
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with_all = ["cert", "key"])]
    from_dir: Option<PathBuf>,
    #[command(flatten)]
    dry_run: DryRunArg,
    #[command(flatten)]
    follow_up: FollowUpArgs,
    #[command(flatten)]
    location: LocationArgs,
}

impl ImportArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let named = self.names.iter().map(|name| Leaf::named(name)).collect::<Result<BTreeSet<_>>>()?;
        let named = Vec::from_iter(named);
        let signed = match (self.from_dir, named.as_slice(), self.cert) {
            (Some(path), ..) => Signed::Folder { path, named },
            (None, &[leaf], Some(certificate)) => Signed::One { leaf, certificate, key: self.key },
            _ => return Err(Error::usage("give one NAME with --cert, or give --from-dir")),
        };
        session.output.print(&session.cluster.import_certificates(&ImportOptions {
            location: self.location.into(),
            signed,
            follow_up: self.follow_up.into(),
            dry_run: self.dry_run.dry_run,
        })?)
    }
}
