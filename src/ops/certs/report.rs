//! The report of renew, import and rollback.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::target::TreeFlags;
use crate::certs::renewal::SkippedCertificate;
use crate::support::timestamp::Timestamp;
use crate::{Error, ErrorKind};

/// What a renewal did, or would do.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[must_use = "`error` says whether the renewal is complete"]
pub struct RenewReport {
    /// The directory that was worked on.
    #[serde(serialize_with = "super::lossy")]
    pub cert_dir: PathBuf,
    /// Nothing was changed.
    pub dry_run: bool,
    /// The names of the certificates that were replaced.
    pub renewed: Vec<String>,
    /// When each of those now expires.
    pub expiration_dates: BTreeMap<String, Timestamp>,
    /// The certificates that were selected and not replaced.
    pub skipped: Vec<SkippedCertificate>,
    /// The components that need a restart to use their new certificates.
    #[serde(rename = "restart")]
    pub needs_restart: Vec<String>,
    /// Those of them that this run saw restarted and healthy.
    pub restarted: Vec<String>,
    /// The other kubeconfigs that got new credentials.
    pub synced: Vec<String>,
    /// The number of the backup that holds the replaced files.
    pub backup: Option<u32>,
    /// What is left to do, when the run is incomplete.
    #[serde(skip_serializing)]
    pub error: Option<Error>,
    /// The components that `certs restart` cannot reach.
    #[serde(skip)]
    pub(crate) without_pod: Vec<String>,
    #[serde(skip)]
    pub(crate) flags: TreeFlags,
}

impl RenewReport {
    pub(super) fn empty() -> Self {
        Self {
            cert_dir: PathBuf::new(),
            dry_run: false,
            renewed: Vec::new(),
            expiration_dates: BTreeMap::new(),
            skipped: Vec::new(),
            needs_restart: Vec::new(),
            restarted: Vec::new(),
            synced: Vec::new(),
            backup: None,
            error: None,
            without_pod: Vec::new(),
            flags: TreeFlags::default(),
        }
    }

    /// Keeps every message, and the first hint.
    pub(super) fn add_error(&mut self, error: Error) {
        let all = match self.error.take() {
            None => error,
            Some(first) => {
                let hint = first.hint().or(error.hint()).map(str::to_owned);
                hint.into_iter().fold(first.and(error), Error::with_hint)
            }
        };
        self.error = Some(all.with_kind(ErrorKind::Incomplete));
    }
}
