//! `etcd verify`. It needs no cluster and no state file.

use std::path::Path;

use serde::Serialize;

use crate::Result;
use crate::backends::etcd::verify::verify;
use crate::etcd::snapshot::Snapshot;
use crate::ops::Cluster;
use crate::support::severity::Severity;
use crate::support::timestamp::Timestamp;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct VerifyReport {
    pub(crate) status: Severity,
    #[serde(flatten)]
    pub(crate) figures: SnapshotFigures,
    /// A plain snapshot does not tell it.
    pub(crate) time: Option<Timestamp>,
    pub(crate) cluster_id: Option<String>,
    pub(crate) with_keys: bool,
    pub(crate) damage: Option<String>,
}

/// All but the path is `None` for one that is damaged, or not made yet.
#[derive(Default, Serialize)]
pub(crate) struct SnapshotFigures {
    pub(crate) path: String,
    pub(crate) revision: Option<u64>,
    pub(crate) keys: Option<u64>,
    pub(crate) bytes: Option<u64>,
    pub(crate) sha256: Option<String>,
}

impl SnapshotFigures {
    pub(super) fn of(path: &Path, snapshot: Option<&Snapshot>) -> Self {
        Self {
            path: path.to_string_lossy().into(),
            revision: snapshot.map(|it| it.contents.revision),
            keys: snapshot.map(|it| it.contents.keys),
            bytes: snapshot.map(|it| it.file.bytes),
            sha256: snapshot.map(|it| it.file.sha256.clone()),
        }
    }
}

impl Cluster {
    pub(crate) fn verify_backup(&self, path: &Path) -> Result<VerifyReport> {
        Ok(match verify(path, &*self.operator)? {
            Ok(backup) => VerifyReport {
                figures: SnapshotFigures::of(path, Some(&backup.snapshot)),
                cluster_id: backup.kubernetes_id().map(Into::into),
                time: backup.record.as_ref().map(|record| record.time),
                with_keys: backup.record.is_some_and(|record| !record.pki.is_empty()),
                ..VerifyReport::default()
            },
            Err(damage) => VerifyReport {
                status: Severity::Critical,
                figures: SnapshotFigures::of(path, None),
                damage: Some(damage),
                ..VerifyReport::default()
            },
        })
    }
}
