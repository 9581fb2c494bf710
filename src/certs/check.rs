//! Checks each certificate of a tree.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::certificate::{Certificate, Signature};
use super::credential::{Credential, Key};
use super::disk::Fault;
use super::layout::{Ca, Leaf};
use super::tree::Tree;
use crate::support::duration::{self, DAY};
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
}

/// One finding about a certificate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CertificateProblem {
    /// Its kind.
    pub code: ProblemCode,
    /// The finding in words.
    pub message: String,
    /// `Ok` for a note, such as a key that was not checked.
    pub status: Severity,
}

/// The kinds of [`CertificateProblem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ProblemCode {
    /// It has expired.
    Expired,
    /// It expires within the warning or the critical time.
    ExpiresSoon,
    /// It is not valid yet.
    NotYetValid,
    /// It should exist and does not.
    Missing,
    /// Its file holds no usable certificate.
    Damaged,
    /// This user may not read it.
    Unreadable,
    /// Its key does not exist.
    KeyMissing,
    /// Its key file holds no usable key.
    KeyDamaged,
    /// The key beside it is another certificate's.
    KeyMismatch,
    /// Its key could not be looked at, which is no failure.
    KeyNotChecked,
    /// Its CA did not issue it.
    WrongIssuer,
    /// Its signature is of a kind that cannot be verified, which is no failure.
    IssuerNotChecked,
    /// Its CA, or an intermediate, has a problem.
    CaProblem,
    /// The component that uses it has not been restarted, and still uses the old one.
    RestartOwed,
    /// The server presents a different certificate from the one on disk.
    NotServed,
    /// The server could not be probed.
    ProbeFailed,
    /// A code that a newer daytwo wrote. Its message and status still hold.
    #[serde(other)]
    Unknown,
}

impl CertificateEntry {
    pub(crate) fn add(&mut self, code: ProblemCode, status: Severity, message: impl Into<String>) {
        self.status = self.status.max(status);
        self.problems.push(CertificateProblem { code, message: message.into(), status });
    }

    fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            expiration_date: None,
            residual_time: 0,
            externally_managed: false,
            ca_name: None,
            missing: false,
            status: Severity::Ok,
            problems: Vec::new(),
        }
    }

    fn add_fault(&mut self, fault: &Fault) {
        match fault {
            Fault::Absent(_) => self.add(ProblemCode::Missing, Severity::Critical, fault.message()),
            Fault::Forbidden(_) => self.add(ProblemCode::Unreadable, Severity::Warning, fault.message()),
            Fault::Damaged(_) => self.add(ProblemCode::Damaged, Severity::Critical, fault.message()),
        }
    }

    fn add_key(&mut self, key: &Key) {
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

/// The time of a check, and how soon after it a certificate may expire.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExpiryPolicy {
    pub(crate) now: Timestamp,
    pub(crate) warn: Duration,
    pub(crate) critical: Duration,
}

impl ExpiryPolicy {
    pub(crate) const WARN: Duration = DAY.saturating_mul(30);
    pub(crate) const CRITICAL: Duration = DAY.saturating_mul(7);

    pub(crate) fn ca(&self, tree: &Tree, ca: Ca) -> CertificateEntry {
        let mut entry = CertificateEntry::new(ca.name());
        match tree.authority(ca) {
            Ok(authority) => {
                self.add_dates(&mut entry, &authority.bundle.first);
                entry.externally_managed = authority.is_external();
                if !entry.externally_managed {
                    entry.add_key(&authority.key);
                }
            }
            Err(fault) => {
                entry.missing = matches!(fault, Fault::Absent(_));
                entry.add_fault(&fault);
            }
        }
        entry
    }

    pub(crate) fn leaf(&self, tree: &Tree, leaf: Leaf) -> CertificateEntry {
        let mut entry = CertificateEntry::new(leaf.name());
        let credential = tree.credential(leaf);
        entry.missing = matches!(credential, Err(Fault::Absent(_)));
        if !entry.missing {
            entry.ca_name = Some(leaf.ca().name().into());
            entry.externally_managed = tree.is_external(leaf.ca());
        }
        match credential {
            Ok(credential) => {
                self.add_dates(&mut entry, credential.certificate());
                entry.add_key(&credential.key);
                self.add_issuer(&mut entry, tree, leaf.ca(), credential);
            }
            Err(_) if entry.missing && leaf.may_be_absent() => {}
            Err(fault) => entry.add_fault(&fault),
        }
        entry
    }

    /// Whole seconds until `end`, rounded toward zero as kubeadm does. Part of the current second has gone.
    pub(crate) fn residual(&self, end: Timestamp) -> i64 {
        let seconds = end.seconds_since(self.now);
        seconds - i64::from(seconds > 0)
    }

    /// What is wrong with a certificate's dates, if anything.
    pub(crate) fn dates(&self, start: Timestamp, end: Timestamp) -> Option<CertificateProblem> {
        let left = Duration::from_secs(self.residual(end).unsigned_abs());
        let (code, status, message) = if end < self.now {
            (ProblemCode::Expired, Severity::Critical, format!("expired {} ago", duration::rough(left)))
        } else if self.now < start {
            (ProblemCode::NotYetValid, Severity::Critical, format!("not valid until {start}; check the clock"))
        } else if left <= self.critical.max(self.warn) {
            let status = if left <= self.critical { Severity::Critical } else { Severity::Warning };
            (ProblemCode::ExpiresSoon, status, format!("expires in {}", duration::rough(left)))
        } else {
            return None;
        };
        Some(CertificateProblem { code, message, status })
    }

    fn add_dates(&self, entry: &mut CertificateEntry, certificate: &Certificate) {
        entry.expiration_date = Some(certificate.not_after);
        entry.residual_time = self.residual(certificate.not_after);
        if let Some(problem) = self.dates(certificate.not_before, certificate.not_after) {
            entry.add(problem.code, problem.status, problem.message);
        }
    }

    fn add_issuer(&self, entry: &mut CertificateEntry, tree: &Tree, ca: Ca, credential: &Credential) {
        let authority = tree.authority(ca);
        if !tree.manages(ca) && matches!(authority, Err(Fault::Absent(_))) {
            return;
        }
        if let Some(worst) = self.ca(tree, ca).problems.iter().max_by_key(|problem| problem.status)
            && worst.status > Severity::Ok
        {
            entry.add(ProblemCode::CaProblem, worst.status, format!("its CA ({ca}): {}", worst.message));
        }
        let Ok(authority) = authority else { return };
        let Some(path) = credential.chain.path_to(&authority.bundle) else {
            let message = format!("its CA ({ca}) did not issue it; its issuer is {}", credential.certificate().issuer);
            return entry.add(ProblemCode::WrongIssuer, Severity::Critical, message);
        };
        if path.weakest == Signature::Unknown {
            entry.add(ProblemCode::IssuerNotChecked, Severity::Ok, "signature not checked: unsupported algorithm");
        }
        for signer in path.signers.into_iter().filter(|signer| **signer != authority.bundle.first) {
            if let Some(problem) = self.dates(signer.not_before, signer.not_after) {
                let message = format!("its issuer, {}: {}", signer.subject, problem.message);
                entry.add(ProblemCode::CaProblem, problem.status, message);
            }
        }
    }
}
