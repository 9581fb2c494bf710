//! `certs scan`.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::backends::pki::walk;
use crate::certs::check::ExpiryPolicy;
use crate::certs::container::Unreadable;
use crate::certs::scan::Place;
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
    #[serde(flatten)]
    pub(crate) place: Place,
    pub(crate) subject: String,
    issuer: String,
    pub(crate) expiration_date: Timestamp,
    pub(crate) residual_time: i64,
    pub(crate) status: Severity,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ScanError {
    pub(crate) path: String,
    #[serde(flatten)]
    place: Place,
    pub(crate) message: String,
    pub(crate) hint: Option<String>,
    pub(crate) status: Severity,
}

impl From<walk::Gap> for ScanError {
    fn from(walk::Gap { path, place, cause }: walk::Gap) -> Self {
        let (status, error) = match cause {
            Unreadable::Damaged(error) => (Severity::Critical, error),
            Unreadable::Opaque(error) => (Severity::Warning, error),
        };
        let (message, hint) = (error.message().into(), error.hint().map(Into::into));
        Self { path: path.to_string_lossy().into_owned(), place, message, hint, status }
    }
}

impl Cluster {
    /// The expiry of every certificate under `paths`, among which `-` is standard input.
    pub(crate) fn scan_certificates(
        &self,
        paths: &[PathBuf],
        warn: Duration,
        critical: Duration,
    ) -> Result<ScanReport> {
        let policy = ExpiryPolicy { now: self.clock.now(), warn, critical };
        let walk::Findings { mut certificates, gaps } = walk::scan(paths, |path, place, found| ScannedCertificate {
            path: path.to_string_lossy().into_owned(),
            place,
            subject: found.subject.to_string(),
            issuer: found.issuer.to_string(),
            expiration_date: found.not_after,
            residual_time: policy.residual(found.not_after),
            status: policy.dates(found.not_before, found.not_after).map_or(Severity::Ok, |problem| problem.status),
        })?;
        if certificates.is_empty() && gaps.is_empty() {
            let searched = list(paths.iter().map(|path| walk::name(path)));
            return Err(Error::not_found(format!("there is no certificate in {searched}")).with_hint("check the path"));
        }
        certificates.sort_by_key(|certificate| certificate.expiration_date);
        let errors: Vec<_> = gaps.into_iter().map(ScanError::from).collect();
        let statuses = certificates.iter().map(|one| one.status).chain(errors.iter().map(|error| error.status));
        Ok(ScanReport { status: Severity::worst(statuses), certificates, errors })
    }
}
