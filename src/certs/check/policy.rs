//! How soon a certificate may expire.

use std::time::Duration;

use super::problem::{CertificateProblem, ProblemCode};
use crate::certs::certificate::Certificate;
use crate::support::duration::{self, DAY};
use crate::support::severity::Severity;
use crate::support::timestamp::Timestamp;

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

    pub(super) fn dates_of(&self, certificate: &Certificate) -> Option<CertificateProblem> {
        self.dates(certificate.not_before, certificate.not_after)
    }
}
