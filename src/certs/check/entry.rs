//! One row of a check.

use serde::{Deserialize, Serialize};

use super::policy::ExpiryPolicy;
use super::problem::{CertificateProblem, ProblemCode};
use crate::certs::certificate::Certificate;
use crate::certs::credential::Key;
use crate::certs::disk::Fault;
use crate::support::severity::Severity;
use crate::support::timestamp::Timestamp;

/// One certificate's row in a check. Its first six fields are kubeadm's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CertificateEntry {
    /// kubeadm's name for it, such as `apiserver` or `admin.conf`.
    pub name: String,
    /// `None` when it is missing or cannot be read.
    pub expiration_date: Option<Timestamp>,
    /// Seconds until it expires: negative afterwards, and 0 with no date.
    pub residual_time: i64,
    /// Its CA's key is not on this node.
    pub externally_managed: bool,
    /// The CA that should have issued it. `None` for a CA, and when it is missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ca_name: Option<String>,
    /// It does not exist.
    pub missing: bool,
    /// The worst of its problems.
    pub status: Severity,
    /// What was found, and what could not be checked.
    pub problems: Vec<CertificateProblem>,
    /// No peer verifies it, so nothing happens when it expires.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unverified: bool,
}

impl CertificateEntry {
    pub(crate) fn add(&mut self, code: ProblemCode, status: Severity, message: impl Into<String>) {
        self.status = self.status.max(status);
        let problem = CertificateProblem { code, message: message.into(), status };
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    pub(crate) fn has(&self, code: ProblemCode) -> bool {
        self.problems.iter().any(|problem| problem.code == code)
    }

    /// A row for a certificate of which only the dates matter.
    pub(crate) fn dated(name: &str, certificate: &Certificate, policy: &ExpiryPolicy) -> Self {
        let mut entry = Self::new(name);
        entry.expiration_date = Some(certificate.not_after);
        entry.residual_time = policy.residual(certificate.not_after);
        if let Some(problem) = policy.dates_of(certificate) {
            entry.add(problem.code, problem.status, problem.message);
        }
        entry
    }

    /// A row for a certificate that could not be read.
    pub(super) fn faulty(name: &str, fault: &Fault) -> Self {
        let mut entry = Self { missing: matches!(fault, Fault::Absent(_)), ..Self::new(name) };
        entry.add_fault(fault);
        entry
    }

    pub(super) fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            expiration_date: None,
            residual_time: 0,
            externally_managed: false,
            ca_name: None,
            missing: false,
            status: Severity::Ok,
            problems: Vec::new(),
            unverified: false,
        }
    }

    pub(super) fn worst_problem(&self) -> Option<&CertificateProblem> {
        self.problems.iter().filter(|problem| problem.status > Severity::Ok).max_by_key(|problem| problem.status)
    }

    fn add_fault(&mut self, fault: &Fault) {
        let code = match fault {
            Fault::Absent(_) => ProblemCode::Missing,
            Fault::Forbidden(_) => ProblemCode::Unreadable,
            Fault::Damaged(_) => ProblemCode::Damaged,
        };
        self.add(code, fault.severity(), fault.message());
    }

    pub(super) fn add_key(&mut self, key: &Key) {
        match key {
            Key::Matching(_) | Key::NotAskedFor => {}
            Key::Mismatched(_) => {
                self.add(ProblemCode::KeyMismatch, Severity::Critical, "its key does not match the certificate");
            }
            Key::Unavailable(Fault::Absent(cause)) => {
                self.add(ProblemCode::KeyMissing, Severity::Critical, format!("its key is missing: {cause}"));
            }
            Key::Unavailable(Fault::Damaged(cause)) => {
                self.add(ProblemCode::KeyDamaged, Severity::Critical, cause.message())
            }
            Key::Unavailable(Fault::Forbidden(_)) => {
                self.add(ProblemCode::KeyNotChecked, Severity::Ok, "key not checked: this user may not read it");
            }
            Key::Unverifiable(cause) => {
                self.add(ProblemCode::KeyNotChecked, Severity::Ok, format!("key not checked: {cause}"));
            }
        }
    }
}
