//! `daytwo certs check-expiration`.

use std::fmt::Display;

use super::args::{LocationArgs, ThresholdArgs, nodes_parser};
use super::{date, residual};
use crate::Result;
use crate::certs::check::CertificateEntry;
use crate::certs::check::advice::Advice;
use crate::certs::layout::Leaf;
use crate::certs::manifest::Address;
use crate::certs::san::San;
use crate::cli::args::FailOnArg;
use crate::cli::output::{Exit, Metrics, Report, Table, Text};
use crate::cli::session::Session;
use crate::nodes::selection::NodeSelection;
use crate::ops::certs::{CertificateCheckOptions, CertificateReport};
use crate::support::severity::Severity;
use crate::support::text::list;

/// Show when each certificate expires, and check its key and issuer
///
/// Exits 10 for a warning and 11 for anything critical: a certificate that is expired, missing or
/// damaged, that Kubernetes cannot load, or that its peers would refuse.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo certs check-expiration
  daytwo certs check-expiration --nodes all
  daytwo certs check-expiration --warn 60d --probe
  daytwo -o prometheus certs check-expiration --fail-on never")]
pub(super) struct CheckArgs {
    #[command(flatten)]
    thresholds: ThresholdArgs,
    #[command(flatten)]
    fail_on: FailOnArg,
    /// Also compare what the API server and etcd serve with what is on disk
    #[arg(long)]
    probe: bool,
    /// Where --probe finds the API server [default: from its manifest]
    #[arg(long, value_name = "HOST:PORT", requires = "probe")]
    #[arg(value_parser = |text: &str| Address::parse(text, Address::API_SERVER_PORT))]
    apiserver_address: Option<Address>,
    /// Where --probe finds etcd [default: from its manifest]
    #[arg(long, value_name = "HOST:PORT", requires = "probe")]
    #[arg(value_parser = |text: &str| Address::parse(text, Address::ETCD_PORT))]
    etcd_address: Option<Address>,
    /// Check only the .crt files, which any user may read
    #[arg(long)]
    public_only: bool,
    /// Check over ssh: all, control-plane, workers, or these names, separated by commas
    #[arg(long, value_name = "NODES", value_parser = nodes_parser())]
    nodes: Option<NodeSelection>,
    #[command(flatten)]
    location: LocationArgs,
}

impl CheckArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let options = CertificateCheckOptions {
            location: self.location.into(),
            warn: self.thresholds.warn,
            critical: self.thresholds.critical,
            probe: self.probe,
            public_only: self.public_only,
            api_server_address: self.apiserver_address,
            etcd_address: self.etcd_address,
        };
        if let Some(nodes) = &self.nodes {
            let report = session.cluster.check_nodes(nodes, &options)?;
            return session.output.print_check(&report, report.status, self.fail_on.fail_on);
        }
        let report = session.cluster.check_certificates(&options)?;
        session.output.print_check(&report, report.status, self.fail_on.fail_on)
    }
}

impl Report for CertificateReport {
    fn text(&self, out: &mut Text) {
        let leaves: Vec<_> = self.certificates.iter().chain(&self.other_certificates).collect();
        if !leaves.is_empty() {
            let headers = ["CERTIFICATE", "EXPIRES", "RESIDUAL TIME", "CERTIFICATE AUTHORITY", "EXTERNALLY MANAGED"];
            out.table(table(&headers, leaves, true));
            out.blank();
        }
        let headers = ["CERTIFICATE AUTHORITY", "EXPIRES", "RESIDUAL TIME", "EXTERNALLY MANAGED"];
        out.table(table(&headers, &self.certificate_authorities, false));
        problems(self, out);
    }

    fn metrics(&self, out: &mut Metrics) {
        add_metrics(self.status, self.entries(), &[], out);
    }
}

pub(super) fn add_metrics<'a>(
    status: Severity,
    entries: impl Iterator<Item = &'a CertificateEntry>,
    of_node: &[(&str, &str)],
    out: &mut Metrics,
) {
    out.gauge(
        "daytwo_certificates_status",
        "The worst certificate: 0 ok, 1 warning, 2 critical.",
        of_node,
        status.level(),
    );
    for entry in entries {
        let labels = [of_node, &[("name", entry.name.as_str())]].concat();
        out.gauge("daytwo_certificate_status", "0 ok, 1 warning, 2 critical.", &labels, entry.status.level());
        out.gauge("daytwo_certificate_missing", "1 when it does not exist.", &labels, u8::from(entry.missing));
        // An alert on this gauge would fire on every node that is a year old.
        if let Some(expiry) = entry.expiration_date.filter(|_| !entry.unverified) {
            out.gauge("daytwo_certificate_expiration_timestamp_seconds", "When it expires.", &labels, expiry.unix());
        }
    }
}

fn table<'a>(headers: &[&str], entries: impl IntoIterator<Item = &'a CertificateEntry>, with_ca: bool) -> Table {
    let mut table = Table::new(headers.iter().copied().chain(["STATUS"]));
    for entry in entries {
        let mut cells = vec![if entry.missing { format!("!MISSING! {}", entry.name) } else { entry.name.clone() }];
        if let Some(expiry) = entry.expiration_date {
            cells.extend([date(expiry), residual(entry.residual_time)]);
            cells.extend(with_ca.then(|| entry.ca_name.clone().unwrap_or_default()));
            cells.push(if entry.externally_managed { "yes" } else { "no" }.into());
        }
        cells.resize(headers.len(), String::new());
        cells.push(entry.status.to_string());
        table.toned_row(entry.status, cells);
    }
    table
}

/// A finding that several certificates share, as they do a CA's, is shown once.
fn problems(report: &CertificateReport, out: &mut Text) {
    let mut findings: Vec<(Severity, &str, Vec<&str>)> = Vec::new();
    for entry in report.entries() {
        for problem in &entry.problems {
            let message = problem.message.as_str();
            match findings.iter_mut().find(|(status, text, _)| (*status, *text) == (problem.status, message)) {
                Some((.., names)) => names.push(&entry.name),
                None => findings.push((problem.status, message, vec![&entry.name])),
            }
        }
    }
    findings.sort_by_key(|(status, ..)| std::cmp::Reverse(*status));
    if !findings.is_empty() {
        out.blank();
    }
    for (status, message, names) in findings {
        let label = if status == Severity::Ok { "note".into() } else { status.to_string() };
        out.toned(status, format_args!("{label}: {}: {message}", list(names)));
    }
    report.advice.iter().for_each(|advice| out.line(word(advice, &report.flags)));
}

pub(super) fn word(advice: &Advice, flags: &impl Display) -> String {
    match advice {
        Advice::Renew(names) if names.names(Leaf::Kubelet) => {
            format!("To renew {names}, run `daytwo certs renew {names}{flags}`, then restart the kubelet")
        }
        Advice::Renew(names) => format!("To renew, run `daytwo certs renew {names} --restart{flags}`"),
        Advice::Request(names) => {
            format!("For signing requests to the external CA, run `daytwo certs csr {names} --out-dir requests{flags}`")
        }
        Advice::AddSans(sans) => {
            let sans = San::flag_value(sans);
            format!("To add the missing names, run `daytwo certs renew apiserver --add-san {sans}{flags}`")
        }
        Advice::ExtendCa(ca) => {
            format!("No renewal outlasts its CA: first run `daytwo certs ca extend {ca} --restart{flags}`")
        }
    }
}
