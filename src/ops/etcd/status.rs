//! `etcd status`, and etcd's part of `status`.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::Result;
use crate::backends::etcd::backups;
use crate::etcd::backup::ClusterIds;
use crate::etcd::{Alarm, Group, Member};
use crate::health::etcd;
use crate::health::finding::{Area, Finding};
use crate::nodes::Quorum;
use crate::ops::{Cluster, Origin, Source};
use crate::support::severity::Severity;
use crate::support::timestamp::Timestamp;

#[derive(Serialize)]
pub(crate) struct EtcdReport {
    #[serde(flatten)]
    pub(crate) origin: Origin,
    pub(crate) status: Severity,
    #[serde(flatten)]
    pub(crate) etcd: EtcdStatus,
    pub(crate) quorum: Option<Quorum>,
    pub(crate) findings: Vec<Finding>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EtcdStatus {
    pub(crate) members: Vec<EtcdMember>,
    pub(crate) alarms: Vec<EtcdAlarm>,
    pub(crate) last_backup: Option<Timestamp>,
    /// In seconds.
    #[serde(skip)]
    pub(crate) backup_age: Option<u64>,
    /// Each member's state, for people.
    #[serde(skip)]
    pub(crate) summary: String,
}

/// What only the member itself can tell is `None` when it does not answer.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EtcdMember {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) leader: bool,
    pub(crate) learner: bool,
    pub(crate) reachable: bool,
    pub(crate) version: Option<String>,
    pub(crate) db_size: Option<u64>,
    pub(crate) db_size_in_use: Option<u64>,
    pub(crate) quota: Option<u64>,
    pub(crate) raft_index: Option<u64>,
    #[serde(skip)]
    pub(crate) state: &'static str,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct EtcdAlarm {
    pub(crate) member: String,
    #[serde(rename = "type")]
    pub(crate) kind: String,
}

impl Cluster {
    /// An etcd that does not answer is a critical finding, and no error.
    pub(crate) fn etcd_status(&self, cert_dir: Option<PathBuf>) -> Result<EtcdReport> {
        let state = self.live_state()?;
        let mut session = self.open_etcd(cert_dir, &state)?;
        let group = session.find(self);
        let (mut etcd, mut findings) = match &group {
            Ok(group) => {
                let found = [etcd::in_databases(group), etcd::in_members(group), etcd::in_learners(group)];
                (EtcdStatus::of(group), found.concat())
            }
            Err(_) if session.is_mid_restore => Default::default(),
            Err(error) => (EtcdStatus::default(), vec![etcd::in_silence(error)]),
        };
        findings.extend(session.is_mid_restore.then(etcd::unfinished_restore));
        if let Some(directory) = &state.settings.etcd_backup_dir {
            findings.extend(etcd.add_last_backup(
                directory,
                &session.cluster_ids(group.as_ref().ok()),
                self.clock.now(),
            ));
        }
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.status));
        let (origin, status) = (self.origin(Source::Kubernetes), Severity::worst(findings.iter().map(|it| it.status)));
        Ok(EtcdReport { origin, status, etcd, quorum: group.ok().map(|group| group.quorum()), findings })
    }
}

impl EtcdStatus {
    pub(in crate::ops) fn of(group: &Group) -> Self {
        let alarm = |it: &Alarm| EtcdAlarm { member: group.name_of(it.member), kind: it.kind.to_string() };
        Self {
            members: group.members_by_name().into_iter().map(EtcdMember::of).collect(),
            alarms: group.alarms.iter().map(alarm).collect(),
            summary: group.describe_members(),
            ..Self::default()
        }
    }

    /// Gives the finding if there is none, or no recent one.
    pub(in crate::ops) fn add_last_backup(
        &mut self,
        directory: &Path,
        of: &ClusterIds,
        now: Timestamp,
    ) -> Option<Finding> {
        match backups::list(directory) {
            Ok(backups) => {
                self.last_backup = of.last_backup(&backups, now);
                self.backup_age = self.last_backup.map(|time| now.seconds_since(time).unsigned_abs());
                etcd::in_backups(directory, self.backup_age)
            }
            Err(error) => {
                let error = error.about("cannot tell when etcd was last backed up");
                Some(Finding { status: Severity::Warning, ..Finding::failed_check(Area::Quorum, &error) })
            }
        }
    }
}

impl EtcdMember {
    fn of(member: &Member) -> Self {
        let database = member.database.as_ref();
        Self {
            id: member.id.to_string(),
            name: member.name.clone(),
            leader: member.leader,
            learner: member.learner,
            reachable: member.is_reachable(),
            version: database.map(|it| it.version.clone()),
            db_size: database.map(|it| it.size),
            db_size_in_use: database.map(|it| it.in_use),
            quota: database.and_then(|it| it.quota),
            raft_index: database.map(|it| it.raft_index),
            state: member.state(),
        }
    }
}
