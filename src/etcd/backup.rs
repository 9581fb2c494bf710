//! A backup's record, which member a backup is taken from, and which older ones may go.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::alarm::AlarmKind;
use super::group::{Group, Member};
use super::snapshot::Snapshot;
use crate::certs::certificate::sha256_hex;
use crate::nodes::System;
use crate::support::document;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

const FORMAT_VERSION: u32 = 1;

/// What `--with-keys` adds, by its path in a PKI directory. With these, every other certificate can be made again.
pub(crate) const SIGNING_FILES: [&str; 8] =
    ["ca.crt", "ca.key", "etcd/ca.crt", "etcd/ca.key", "front-proxy-ca.crt", "front-proxy-ca.key", "sa.key", "sa.pub"];

/// `backup.json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BackupRecord {
    pub(crate) time: Timestamp,
    #[serde(flatten)]
    pub(crate) of: ClusterIds,
    pub(crate) member: String,
    pub(crate) etcd_version: String,
    pub(crate) revision: u64,
    pub(crate) keys: u64,
    pub(crate) bytes: u64,
    pub(crate) sha256: String,
    /// The SHA-256 of each file under `pki/`.
    pub(crate) pki: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ClusterIds {
    /// The UID of `kube-system`.
    pub(crate) cluster_id: Option<String>,
    pub(crate) etcd_cluster_id: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    format_version: u32,
    #[serde(flatten)]
    record: BackupRecord,
    /// Of the record's values, so that damage to it shows too.
    checksum: String,
}

/// A backup's folder, and its record.
pub(crate) type Backup = (PathBuf, BackupRecord);

impl BackupRecord {
    pub(crate) fn encode(&self) -> Vec<u8> {
        let stored = Stored { format_version: FORMAT_VERSION, record: self.clone(), checksum: self.checksum() };
        (serde_json::to_string_pretty(&stored).unwrap_or_default() + "\n").into()
    }

    /// The error is the damage, in words.
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, String> {
        let text = document::decode(bytes).map_err(|error| error.to_string())?;
        let stored: Stored = serde_json::from_str(&text).map_err(|cause| format!("it cannot be read: {cause}"))?;
        if stored.format_version != FORMAT_VERSION {
            return Err(format!(
                "it says that it has format {}; if a later daytwo wrote it, upgrade this one",
                stored.format_version
            ));
        }
        // As values, since a parser overlooks some damage, and an editor may have changed the spacing.
        let values = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).ok();
        let is_whole = values(text.as_bytes()) == values(&stored.record.encode());
        is_whole.then_some(stored.record).ok_or_else(|| "it does not match its own checksum".into())
    }

    /// Takes the figures of the snapshot that has come. An empty one is of no cluster.
    pub(crate) fn fill_in(&mut self, Snapshot { file, contents }: &Snapshot) {
        (self.revision, self.keys, self.bytes) = (contents.revision, contents.keys, file.bytes);
        self.sha256.clone_from(&file.sha256);
        self.of.cluster_id = contents.kubernetes_id.clone().or(self.of.cluster_id.take()).filter(|_| contents.keys > 0);
    }

    pub(crate) fn describes(&self, snapshot: &Snapshot) -> bool {
        (self.bytes, &self.sha256) == (snapshot.file.bytes, &snapshot.file.sha256)
    }

    /// Those that `--keep` deletes once this backup is made, which is not among `backups`. It does not take the place
    /// of one with keys that it lacks, nor of those with newer data, as after etcd has started empty.
    pub(crate) fn surplus(&self, backups: &[Backup], keep: NonZeroUsize) -> Vec<PathBuf> {
        let older = self.of.backups_until(backups, self.time);
        let with_keys = older.iter().find(|(_, record)| !record.pki.is_empty()).filter(|_| self.pki.is_empty());
        let is_replaced = |backup: &&&Backup| backup.1.revision <= self.revision && Some(*backup) != with_keys;
        older.iter().skip(keep.get() - 1).filter(is_replaced).map(|(path, _)| path.clone()).collect()
    }

    fn checksum(&self) -> String {
        sha256_hex(&serde_json::to_vec(self).unwrap_or_default())
    }
}

impl ClusterIds {
    /// etcd's own ID counts only where the cluster's is not known, since clusters at the same addresses share it.
    fn is_same_as(&self, other: &Self) -> bool {
        match (&self.cluster_id, &other.cluster_id) {
            (Some(own), Some(other)) => own == other,
            (None, None) => self.etcd_cluster_id.is_some() && self.etcd_cluster_id == other.etcd_cluster_id,
            _ => false,
        }
    }

    /// When the newest of this cluster's backups was made. One from the future says nothing of today.
    pub(crate) fn last_backup(&self, backups: &[Backup], now: Timestamp) -> Option<Timestamp> {
        self.backups_until(backups, now).first().map(|(_, record)| record.time)
    }

    /// The newest first.
    fn backups_until<'a>(&self, backups: &'a [Backup], now: Timestamp) -> Vec<&'a Backup> {
        let mut own: Vec<_> = backups.iter().filter(|(_, it)| it.time <= now && self.is_same_as(&it.of)).collect();
        own.sort_by_key(|(path, record)| std::cmp::Reverse((record.time, record.revision, path)));
        own
    }
}

impl Group {
    /// Under this alarm a backup may be whole by its hash, and yet lack data.
    pub(crate) fn has_found_damage(&self) -> bool {
        self.alarms.iter().any(|alarm| alarm.kind == AlarmKind::Corrupt)
    }

    fn is_damaged(&self, member: &Member) -> bool {
        self.alarms.iter().any(|alarm| alarm.kind == AlarmKind::Corrupt && alarm.member == member.id)
    }

    /// The undamaged voter with the newest data, and a warning if that may not be all there is.
    pub(crate) fn backup_source(&self) -> Result<(&Member, Option<String>)> {
        let is_fit = |member: &&Member| !member.learner && (member.is_reachable() || !self.has_majority());
        let answering = self.members.iter().filter(is_fit).filter_map(|it| Some((it, it.database.as_ref()?)));
        // Of equals, the leader is spared the work.
        let newest =
            answering.max_by_key(|(member, database)| (!self.is_damaged(member), database.revision, !member.leader));
        let (source, _) = newest.ok_or_else(|| Error::failed("no voting etcd member answers"))?;
        let trouble = match self.alarms.first() {
            _ if !self.has_majority() => Some(self.quorum().describe_loss(System::Kubernetes)),
            alarm => alarm.map(|alarm| format!("etcd has raised the alarm {}", alarm.kind)),
        };
        let newest = format!("the backup is of {}, the fittest of those that answer", source.name);
        Ok((source, trouble.map(|trouble| format!("{trouble}; {newest}"))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::etcd::samples::group;

    const RECORD: &str = include_str!("../../tests/fixtures/etcd/backup-v1/backup.json");

    fn ids(cluster: &str, etcd: &str) -> ClusterIds {
        ClusterIds { cluster_id: (!cluster.is_empty()).then(|| cluster.into()), etcd_cluster_id: Some(etcd.into()) }
    }

    #[test]
    fn a_flipped_bit_anywhere_in_a_record_is_found() {
        assert_eq!(BackupRecord::decode(RECORD.as_bytes()).unwrap().encode(), RECORD.as_bytes());
        for (offset, bit) in (0..RECORD.len()).flat_map(|offset| (0..8).map(move |bit| (offset, bit))) {
            let mut flipped = RECORD.as_bytes().to_vec();
            flipped[offset] ^= 1 << bit;
            assert!(BackupRecord::decode(&flipped).is_err(), "bit {bit} at {offset}");
        }
    }

    #[test]
    fn only_this_cluster_s_older_backups_are_surplus() {
        let backup = |name: &str, time, of| {
            let time = Timestamp::from_unix(time);
            (PathBuf::from(name), BackupRecord { time, of, ..BackupRecord::decode(RECORD.as_bytes()).unwrap() })
        };
        let backups = [
            backup("before a restore", 1, ids("prod", "a")),
            backup("other", 2, ids("test", "b")),
            backup("unnamed", 3, ids("", "b")),
            backup("last", 4, ids("prod", "b")),
            backup("future", 9, ids("prod", "b")),
        ];
        let now = Timestamp::from_unix(5);
        let made_now = |of| backup("", 5, of).1;
        let surplus = |of: ClusterIds, keep| made_now(of).surplus(&backups, NonZeroUsize::new(keep).unwrap());
        assert_eq!(surplus(ids("prod", "b"), 1), ["last", "before a restore"].map(PathBuf::from));
        assert_eq!(surplus(ids("prod", "b"), 2), [PathBuf::from("before a restore")]);
        assert_eq!(surplus(ids("", "b"), 1), [PathBuf::from("unnamed")]);
        assert_eq!(ids("prod", "c").last_backup(&backups, now), Some(Timestamp::from_unix(4)));

        let (mut backups, plain) = (backups.clone(), made_now(ids("prod", "b")));
        assert_eq!(
            BackupRecord { revision: 1, ..plain.clone() }.surplus(&backups, NonZeroUsize::MIN),
            Vec::<PathBuf>::new()
        );
        backups[0].1.pki.insert("ca.key".into(), "a hash".into());
        assert_eq!(plain.surplus(&backups, NonZeroUsize::MIN), [PathBuf::from("last")]);
        assert_eq!(
            BackupRecord { pki: backups[0].1.pki.clone(), ..plain }.surplus(&backups, NonZeroUsize::MIN).len(),
            2
        );
    }

    #[test]
    fn the_source_is_the_newest_voter_and_trouble_is_a_warning() {
        let source = |group: &Group| group.backup_source().map(|(it, warning)| (it.name.clone(), warning.is_some()));
        let mut three = group("Ludl");
        assert_eq!(source(&three), Ok(("cp2".into(), false)));
        three.members[0].database.as_mut().unwrap().revision += 1;
        three.members[3].database.as_mut().unwrap().revision += 2;
        assert_eq!(source(&three), Ok(("cp1".into(), false)));
        assert_eq!(source(&group("dud")), Ok(("cp2".into(), true)));
        three.alarms.extend(crate::etcd::Alarm::parse("memberID:1 alarm:CORRUPT"));
        assert_eq!((source(&three), three.has_found_damage()), (Ok(("cp2".into(), true)), true));
    }
}
