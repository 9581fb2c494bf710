//! `daytwo certs import`.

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
    /// The certificate to replace
    #[arg(value_name = "NAME", value_parser = leaves(), requires = "cert", required_unless_present = "from_dir")]
    name: Option<String>,
    /// The signed certificate, PEM, DER or PKCS#7 (.p7b), with any intermediates
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "name")]
    cert: Option<PathBuf>,
    /// Its private key [default: the current key]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "cert")]
    key: Option<PathBuf>,
    /// A directory with the keys from `certs csr` and their signed certificates
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with_all = ["name", "cert", "key"])]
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
        let signed = match (self.from_dir, self.name, self.cert) {
            (Some(folder), ..) => Signed::Folder(folder),
            (None, Some(name), Some(certificate)) => {
                Signed::One { leaf: Leaf::named(&name)?, certificate, key: self.key }
            }
            _ => return Err(Error::usage("give NAME with --cert, or --from-dir")),
        };
        session.output.print(&session.cluster.import_certificates(&ImportOptions {
            location: self.location.into(),
            signed,
            follow_up: self.follow_up.into(),
            dry_run: self.dry_run.dry_run,
        })?)
    }
}
