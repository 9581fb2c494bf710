//! `daytwo certs csr`.

use std::path::PathBuf;

use clap::ValueHint;

use super::DRY_RUN;
use super::args::{KeyArgs, LocationArgs, leaves_or_all};
use super::change::add_skipped;
use crate::cli::args::DryRunArg;
use crate::cli::output::{Exit, Report, Table, Text};
use crate::cli::session::Session;
use crate::ops::certs::{CsrOptions, CsrReport};
use crate::support::text::shell_word;
use crate::{Error, Result};

/// Write keys and signing requests for an external CA
///
/// Writes NAME.key and NAME.csr with the subject, SANs and key usages of each current certificate. The
/// PKI is not changed, and nothing is overwritten. Only the .csr files go to the CA.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo certs csr all --out-dir /root/requests
  daytwo certs csr apiserver --out-dir /root/requests --reuse-key")]
pub(super) struct CsrArgs {
    /// The certificates to request
    #[arg(value_name = "NAME", required = true, value_parser = leaves_or_all())]
    names: Vec<String>,
    /// The directory for the keys and requests
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out_dir: PathBuf,
    #[command(flatten)]
    key: KeyArgs,
    #[command(flatten)]
    dry_run: DryRunArg,
    #[command(flatten)]
    location: LocationArgs,
}

impl CsrArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        session.output.print(&session.cluster.request_certificates(&CsrOptions {
            location: self.location.into(),
            names: self.names,
            out_dir: self.out_dir,
            key_algorithm: self.key.key_algorithm,
            reuse_key: self.key.reuse_key,
            dry_run: self.dry_run.dry_run,
        })?)
    }
}

impl Report for CsrReport {
    fn text(&self, out: &mut Text) {
        let mut table = Table::headless();
        for request in &self.requests {
            let verb = if self.dry_run { "would write" } else { "wrote" };
            table.row([verb, &request.csr.to_string_lossy(), &format!("to be signed by {}", request.ca_name)]);
        }
        add_skipped(&mut table, &self.skipped);
        out.table(table);
        if self.dry_run {
            out.line(DRY_RUN);
        } else if self.requests.is_empty() {
            out.line("There is no certificate to request.");
        } else {
            out.blank();
            out.line("Send only the .csr files to the CA. Put the signed certificates beside the keys, then run:");
            let folder = shell_word(&self.out_dir.to_string_lossy());
            let named = self.requests.iter().filter(|_| self.import_needs_names);
            let names: String = named.flat_map(|request| [request.name.name(), " "]).collect();
            out.line(format_args!("  `daytwo certs import {names}--from-dir {folder} --restart{}`", self.flags));
        }
    }

    fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}
