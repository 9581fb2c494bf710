//! The calls behind `etcd status`, `backup` and `defrag`, each to a member that a survey has found.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::backups::SigningFiles;
use super::client::{Etcd, endpoint_of};
use super::gateway::{self, Gateway};
use super::relay::{NodeFiles, Relay};
use super::stream::{Chunk, SnapshotStream};
use crate::backends::ssh::call;
use crate::etcd::stored::{KUBE_SYSTEM, uid_in};
use crate::etcd::{Alarm, Group, Member};
use crate::{Error, Result};

const QUOTA_METRIC: &str = "etcd_server_quota_backend_bytes ";

/// A snapshot, from etcd itself or through daytwo on a node.
pub(crate) struct Download(Channel);

enum Channel {
    Direct(Box<SnapshotStream>),
    Relayed(Relay),
}

/// The node keeps the stream open for `NextChunk`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OpenSnapshot {
    pub(crate) files: NodeFiles,
    pub(crate) endpoint: String,
}
call!(OpenSnapshot, "etcd.snapshot" => ());

#[derive(Serialize, Deserialize)]
pub(crate) struct NextChunk;
call!(NextChunk, "etcd.chunk" => Option<Chunk>);

/// With the PKI directory, if it is not the node's usual one.
#[derive(Serialize, Deserialize)]
pub(crate) struct ReadSigningFiles(pub(crate) Option<PathBuf>);
call!(ReadSigningFiles, "etcd.keys" => SigningFiles);

impl Etcd {
    pub(crate) async fn survey_with_quotas(&self, endpoints: BTreeSet<String>, id: Option<&str>) -> Result<Group> {
        let mut group = self.survey(endpoints, id).await?;
        self.add_quotas(&mut group).await;
        Ok(group)
    }

    /// For the members whose status does not tell theirs. One that cannot be read stays unknown.
    pub(crate) async fn add_quotas(&self, group: &mut Group) {
        let Ok(gateway) = self.gateway() else { return };
        let answering = group.members.iter_mut().filter_map(|it| it.endpoint.as_ref().zip(it.database.as_mut()));
        let unknown = answering.filter(|(_, database)| database.quota.is_none());
        join_all(unknown.map(async |(endpoint, database)| {
            let metrics = gateway.metrics(endpoint).await.unwrap_or_default();
            let quota = metrics.lines().find_map(|line| line.strip_prefix(QUOTA_METRIC)?.parse::<f64>().ok());
            database.quota = quota.filter(|quota| *quota > 0.0).map(|quota| quota as u64);
        }))
        .await;
    }

    /// The UID of `kube-system`, as the voter with the newest data has it. This needs no majority.
    pub(crate) async fn kubernetes_id(&self, group: &Group) -> Option<String> {
        let endpoint = group.backup_source().ok()?.0.endpoint.as_ref()?;
        uid_in(&self.gateway().ok()?.value_of(endpoint, KUBE_SYSTEM).await.ok()??)
    }

    /// Whether it has caught up with the majority, and is not busy with a defragmentation.
    pub(crate) async fn serves_reads(&self, member: &Member) -> bool {
        let (Ok(gateway), Some(endpoint)) = (self.gateway(), &member.endpoint) else { return false };
        gateway.confirms_majority(endpoint).await
    }

    /// Compacts every member, and returns when this one has dropped the old revisions from its database.
    pub(crate) async fn compact(&self, member: &Member, revision: u64, deadline: Duration) -> Result<()> {
        let request = json!({"revision": revision.to_string(), "physical": true});
        match self.gateway()?.write(endpoint_of(member)?, "kv/compaction", request, deadline).await {
            // It has still waited for the compaction that was asked of another member.
            Err(error) if error.message().contains("has been compacted") => Ok(()),
            result => result,
        }
    }

    pub(crate) async fn defragment(&self, member: &Member, deadline: Duration) -> Result<()> {
        self.gateway()?.write(endpoint_of(member)?, "maintenance/defragment", json!({}), deadline).await
    }

    pub(crate) async fn clear_alarm(&self, group: &Group, alarm: &Alarm) -> Result<()> {
        let leader = group.leader().ok_or_else(|| Error::conflict("etcd has no leader"))?;
        let (member, kind) = (alarm.member.0.to_string(), alarm.kind.to_string());
        let request = json!({"action": "DEACTIVATE", "memberID": member, "alarm": kind});
        self.gateway()?.write(endpoint_of(leader)?, "maintenance/alarm", request, gateway::WRITE_DEADLINE).await
    }

    pub(crate) fn download(&self, member: &Member) -> Result<Download> {
        let endpoint = endpoint_of(member)?;
        Ok(Download(match self.gateway()? {
            Gateway::Direct(_) => Channel::Direct(self.open_snapshot(endpoint)?.into()),
            Gateway::Relayed(relay) => {
                relay.ask(&OpenSnapshot { files: relay.files(), endpoint: endpoint.into() })?;
                Channel::Relayed(relay.clone())
            }
        }))
    }

    pub(crate) fn open_snapshot(&self, endpoint: &str) -> Result<SnapshotStream> {
        SnapshotStream::open(gateway::tls_config(&self.files())?, endpoint)
    }

    /// From the PKI directory that etcd is asked with, here or on the node.
    pub(crate) fn signing_files(&self) -> Result<SigningFiles> {
        match self.gateway()? {
            Gateway::Direct(_) => SigningFiles::read(&self.connection.cert_dir),
            Gateway::Relayed(relay) => {
                relay.ask(&ReadSigningFiles(relay.files().cert_dir)).map(SigningFiles::only_known)
            }
        }
    }
}

impl Download {
    pub(crate) fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        match &mut self.0 {
            Channel::Direct(stream) => stream.next_chunk(),
            Channel::Relayed(relay) => relay.ask(&NextChunk),
        }
    }
}
