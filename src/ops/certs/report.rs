//! The report of renew, import and rollback.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::target::TreeFlags;
use crate::certs::layout::CertName;
use crate::certs::renewal::{SkipCode, SkippedCertificate};
use crate::support::text::list;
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
    /// The user's own kubeconfigs that hold old credentials, and were not among those to sync.
    #[serde(default)]
    pub stale_kubeconfigs: Vec<String>,
    /// In a dry run, the static pods that would be restarted.
    #[serde(default)]
    pub would_restart: Vec<String>,
    /// In a dry run, the other kubeconfigs that would get new credentials.
    #[serde(default)]
    pub would_sync: Vec<String>,
    /// In a dry run, whether the post-hook would run.
    #[serde(default)]
    pub would_run_hook: bool,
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
            stale_kubeconfigs: Vec::new(),
            would_restart: Vec::new(),
            would_sync: Vec::new(),
            would_run_hook: false,
            backup: None,
            error: None,
            without_pod: Vec::new(),
            flags: TreeFlags::default(),
        }
    }

    /// Moves leaves that cannot be written from the renewed to the skipped. Those with one cause share its message.
    pub(super) fn skip(&mut self, mut failures: Vec<(CertName, Error)>) {
        for (leaf, error) in &failures {
            self.renewed.retain(|name| name != leaf.name());
            self.expiration_dates.remove(leaf.name());
            self.skipped.push(SkippedCertificate::new(*leaf, SkipCode::Refused, error.message()));
        }
        while let Some((_, error)) = failures.first().cloned() {
            let leaves = list(failures.extract_if(.., |(_, own)| *own == error).map(|(leaf, _)| leaf));
            self.add_error(error.about(format_args!("cannot replace {leaves}")));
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
