//! The certificates' part of `status`.

use super::report::StatusReport;
use crate::certs::certificate::Certificate;
use crate::certs::check::ExpiryPolicy;
use crate::health::finding::{Area, Finding};
use crate::nodes::connection::kubernetes::ApiConnection;
use crate::ops::certs::{ClusterCheck, on_nodes};
use crate::support::severity::Severity;
use crate::support::text::list;
use crate::support::timestamp::Timestamp;
use crate::{CertificateReport, Result};

impl StatusReport {
    pub(super) fn add_certificates(&mut self, checked: Result<Option<CertificateReport>>) {
        match checked {
            Ok(None) => self.skip(Area::Certificates, "there is no PKI directory"),
            Err(error) => self.findings.push(Finding::failed_check(Area::Certificates, &error)),
            Ok(Some(report)) => {
                self.add_worst_problems(&report, None);
                self.certificates = Some(report);
            }
        }
    }

    pub(super) fn add_certificates_of_nodes(&mut self, checked: Result<ClusterCheck>) {
        let check = match checked {
            Ok(check) => check,
            Err(error) => return self.findings.push(Finding::failed_check(Area::Certificates, &error)),
        };
        for row in &check.nodes {
            row.report.iter().for_each(|report| self.add_worst_problems(&report.value, Some(&row.name)));
            let failure = row.error.clone().map(|error| error.about(&row.name));
            self.findings.extend(failure.map(|error| Finding::failed_check(Area::Certificates, &error)));
        }
        self.findings.extend(check.problems.iter().map(|it| Finding::new(it.status, Area::Certificates, &it.message)));
        self.node_certificates = Some(check);
    }

    /// The worst problem of each entry is enough: `certs check-expiration` lists them all.
    fn add_worst_problems(&mut self, report: &CertificateReport, node: Option<&str>) {
        let about = |message: String| match node {
            Some(node) => format!("{node}: {}", on_nodes(&message, node)),
            None => message,
        };
        for entry in report.entries() {
            let problems = entry.problems.iter().filter(|problem| problem.status > Severity::Ok);
            if let Some(problem) = problems.min_by_key(|problem| std::cmp::Reverse(problem.status)) {
                let message = about(format!("{}: {}", entry.name, problem.message));
                self.findings.push(Finding::new(problem.status, Area::Certificates, message));
            }
        }
        if self.status_of(Area::Certificates) < report.status {
            let message = about("there is a problem; `daytwo certs check-expiration` shows it".into());
            self.findings.push(Finding::new(report.status, Area::Certificates, message));
        }
    }

    /// The kubeconfig that daytwo connects with is often a copy of `admin.conf`, which a renewal leaves behind.
    pub(super) fn add_own_certificate(&mut self, api: &ApiConnection, certificate: &Certificate, now: Timestamp) {
        let mut entries = self.certificates.iter().flat_map(CertificateReport::entries);
        let is_reported =
            entries.any(|entry| entry.name == "admin.conf" && entry.expiration_date == Some(certificate.not_after));
        let policy = ExpiryPolicy { now, warn: ExpiryPolicy::WARN, critical: ExpiryPolicy::CRITICAL };
        let Some(problem) = policy.dates(certificate.not_before, certificate.not_after).filter(|_| !is_reported) else {
            return;
        };
        let files = list(api.kubeconfigs.iter().map(|path| path.display()));
        let message = format!("{files}, which daytwo connects with: {}", problem.message);
        let hint =
            "get a new kubeconfig; if it is a copy of admin.conf, copy that again, or renew with --sync-kubeconfig";
        self.findings.push(Finding::new(problem.status, Area::Certificates, message).with_hint(hint));
    }
}
