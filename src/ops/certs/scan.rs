//! `certs scan`.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::backends::pki::walk;
use crate::certs::check::ExpiryPolicy;
use crate::certs::disk::Fault;
use crate::ops::Cluster;
use crate::support::severity::Severity;
use crate::support::text::list;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
pub(crate) struct ScanReport {
    pub(crate) status: Severity,
    /// Soonest first.
    pub(crate) certificates: Vec<ScannedCertificate>,
    pub(crate) errors: Vec<ScanError>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ScannedCertificate {
    pub(crate) path: String,
    pub(crate) subject: String,
    issuer: String,
    pub(crate) expiration_date: Timestamp,
    pub(crate) residual_time: i64,
    pub(crate) status: Severity,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ScanError {
    pub(crate) path: String,
    pub(crate) message: String,
    pub(crate) status: Severity,
}

impl Cluster {
    /// The expiry of every certificate under `paths`.
    pub(crate) fn scan_certificates(
        &self,
        paths: &[PathBuf],
        warn: Duration,
        critical: Duration,
    ) -> Result<ScanReport> {
        let policy = ExpiryPolicy { now: self.clock.now(), warn, critical };
        let walk::Findings { mut certificates, faults } = walk::scan(paths, |path, found| ScannedCertificate {
            path: path.to_string_lossy().into_owned(),
            subject: found.subject.to_string(),
            issuer: found.issuer.to_string(),
            expiration_date: found.not_after,
            residual_time: policy.residual(found.not_after),
            status: policy.dates(found.not_before, found.not_after).map_or(Severity::Ok, |problem| problem.status),
        })?;
        if certificates.is_empty() && faults.is_empty() {
            let searched = list(paths.iter().map(|path| path.display()));
            return Err(Error::not_found(format!("there is no certificate in {searched}")).with_hint("check the path"));
        }
        certificates.sort_by_key(|certificate| certificate.expiration_date);
        let describe = |(path, fault): (PathBuf, Fault)| ScanError {
            path: path.to_string_lossy().into_owned(),
            message: fault.message().into(),
            status: if matches!(fault, Fault::Damaged(_)) { Severity::Critical } else { Severity::Warning },
        };
        let errors: Vec<_> = faults.into_iter().map(describe).collect();
        let statuses = certificates.iter().map(|one| one.status).chain(errors.iter().map(|error| error.status));
        Ok(ScanReport { status: Severity::worst(statuses), certificates, errors })
    }
}
