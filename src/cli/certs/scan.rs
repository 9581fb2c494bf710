//! `daytwo certs scan`.

use std::collections::HashMap;
use std::path::PathBuf;

use super::args::ThresholdArgs;
use super::{date, residual};
use crate::Result;
use crate::cli::args::FailOnArg;
use crate::cli::output::{Exit, Metrics, Report, Table, Text};
use crate::cli::session::Session;
use crate::ops::certs::ScanReport;

/// List the expiry of every certificate under some paths, soonest first
///
/// Reads PEM, DER, PKCS#7, PKCS#12 without a password, kubeconfigs, and Kubernetes objects in YAML or
/// JSON, whatever their names. Other files are skipped. A damaged certificate file is critical, and one
/// that cannot be opened is a warning.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo certs scan /var/lib/rancher/k3s/server/tls
  daytwo certs scan deploy/ ~/.kube/config --warn 60d
  kubectl get secrets -A -o json | daytwo certs scan -")]
pub(super) struct ScanArgs {
    /// Files, and directories to search; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    thresholds: ThresholdArgs,
    #[command(flatten)]
    fail_on: FailOnArg,
}

impl ScanArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let report = session.cluster.scan_certificates(&self.paths, self.thresholds.warn, self.thresholds.critical)?;
        session.output.print_check(&report, report.status, self.fail_on.fail_on)
    }
}

impl Report for ScanReport {
    fn text(&self, out: &mut Text) {
        let mut table = Table::new(["EXPIRES", "LEFT", "STATUS", "PATH", "SUBJECT"]);
        for one in &self.certificates {
            let (expiry, left, status) =
                (date(one.expiration_date), residual(one.residual_time), one.status.to_string());
            let path = format!("{}{}", one.path, one.place);
            table.toned_row(one.status, [&expiry, &left, &status, &path, &one.subject]);
        }
        out.table(table);
        if !self.errors.is_empty() {
            out.blank();
        }
        for error in &self.errors {
            out.toned(error.status, format_args!("error: {}", error.message));
            error.hint.iter().for_each(|hint| out.line(format_args!("hint: {hint}")));
        }
    }

    fn metrics(&self, out: &mut Metrics) {
        out.gauge("daytwo_scan_status", "The worst finding: 0 ok, 1 warning, 2 critical.", &[], self.status.level());
        out.gauge("daytwo_scan_errors", "Certificate files that could not be read.", &[], self.errors.len());
        let mut seen = HashMap::new();
        for one in &self.certificates {
            // A bundle may hold one subject twice, as it does while a CA is being replaced.
            let repeats = seen.entry((&one.path, &one.place, &one.subject));
            let index = repeats.and_modify(|index| *index += 1).or_insert(0_usize).to_string();
            let mut labels = vec![("path", one.path.as_str()), ("subject", &one.subject), ("index", &index)];
            let place = [("object", &one.place.object), ("key", &one.place.key)];
            labels.extend(place.into_iter().filter_map(|(label, text)| Some((label, text.as_deref()?))));
            let expiry = one.expiration_date.unix();
            out.gauge("daytwo_scan_certificate_expiration_timestamp_seconds", "When it expires.", &labels, expiry);
            out.gauge("daytwo_scan_certificate_status", "0 ok, 1 warning, 2 critical.", &labels, one.status.level());
        }
    }
}
