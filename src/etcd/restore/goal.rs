//! What the operator asks for.

use crate::etcd::backup::BackupRecord;
use crate::etcd::snapshot::Snapshot;

pub(crate) enum Goal {
    Restore { backup: Box<GivenBackup>, allow_other_cluster: bool },
    Recover { from: Option<String>, lost: Vec<String> },
}

pub(crate) struct GivenBackup {
    pub(crate) snapshot: Snapshot,
    /// A plain snapshot has none.
    pub(crate) record: Option<BackupRecord>,
}

impl GivenBackup {
    pub(crate) fn kubernetes_id(&self) -> Option<&str> {
        self.snapshot.contents.kubernetes_id.as_deref().or_else(|| self.record.as_ref()?.of.cluster_id.as_deref())
    }
}
