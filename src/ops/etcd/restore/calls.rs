//! What a node is asked in a restore, and what it answers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::backends::kubernetes::Heartbeat;
use crate::backends::ssh::{Blob, call};
use crate::etcd::restore::{EtcdHost, Restore};
use crate::etcd::snapshot::Checksum;

/// It comes first, and takes the lock of changes to many nodes unless this is a dry run.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Survey {
    pub(super) cert_dir: Option<PathBuf>,
    pub(super) timeout: Duration,
    pub(super) dry_run: bool,
}
call!(Survey, "restore.survey" => EtcdHost);

/// Whether the node could stop its pods and make new data. The answer names the program for that.
#[derive(Serialize, Deserialize)]
pub(super) struct TryTools;
call!(TryTools, "restore.try" => String);

/// Makes this the node's restore. The calls below need one.
#[derive(Serialize, Deserialize)]
pub(super) struct Enter(pub(super) Restore);
call!(Enter, "restore.enter" => ());

/// Of the stopped member's own database.
#[derive(Serialize, Deserialize)]
pub(super) struct Measure;
call!(Measure, "restore.measure" => Checksum);

/// With the offset in that database.
#[derive(Serialize, Deserialize)]
pub(super) struct ReadPiece(pub(super) u64);
call!(ReadPiece, "restore.read" => Blob);

#[derive(Serialize, Deserialize)]
pub(super) struct WritePiece(pub(super) u64, pub(super) Blob);
call!(WritePiece, "restore.write" => ());

/// Makes the new data beside the old, from what was sent and has this checksum.
#[derive(Serialize, Deserialize)]
pub(super) struct Build(pub(super) Checksum);
call!(Build, "restore.build" => ());

/// In order. Each can be repeated, and does nothing on a node that is past it.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Step {
    Stop,
    /// In place of the rest, while no node has begun to swap: starts the control plane on the old data.
    GiveUp,
    Swap,
    StartEtcd,
    StartApi,
    End,
}
call!(Step, "restore.step" => Stepped);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Stepped {
    pub(super) set_aside: Option<PathBuf>,
}

/// Clears the alarms that came back with the old members' IDs, and gives the new cluster.
#[derive(Serialize, Deserialize)]
pub(super) struct Settle;
call!(Settle, "restore.settle" => NewEtcd);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct NewEtcd {
    pub(super) cluster_id: String,
    pub(super) member_urls: BTreeSet<String>,
}

/// Of every Node.
#[derive(Serialize, Deserialize)]
pub(super) struct Heartbeats;
call!(Heartbeats, "restore.heartbeats" => BTreeMap<String, Heartbeat>);

/// The names of the components that have elected nobody.
#[derive(Serialize, Deserialize)]
pub(super) struct WithoutALeader;
call!(WithoutALeader, "restore.leaderless" => Vec<String>);

#[derive(Serialize, Deserialize)]
pub(super) struct DeleteNode(pub(super) String);
call!(DeleteNode, "restore.delete-node" => ());

/// A kubelet registers its Node only when it starts. This needs no survey, and is for workers too.
#[derive(Serialize, Deserialize)]
pub(super) struct RestartKubelet;
call!(RestartKubelet, "restore.kubelet" => ());
