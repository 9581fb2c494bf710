//! A node's part in `certs ca rotate`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::change::NodeChange;
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::install;
use crate::backends::pki::rotation::RotationRecord;
use crate::backends::pki::workspace::Workspace;
use crate::backends::ssh::call;
use crate::backends::ssh::serve::Request;
use crate::certs::ca::rotation::blockers::Blocker;
use crate::certs::ca::rotation::{Holder, Keys, NewKeys, Pass, Rotation, Side, Stage, Supplies, Task, Trusted};
use crate::certs::certificate::Chain;
use crate::certs::disk::Depth;
use crate::certs::layout::Ca;
use crate::certs::pod::{Component, Pod};
use crate::certs::tree::Tree;
use crate::nodes::selection::Host;
use crate::ops::BlockedBy;
use crate::ops::certs::kubelet::KUBELET;
use crate::ops::certs::peers::Peers;
use crate::ops::certs::pods::LockedPki;
use crate::support::text::list_some;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

call!(NewKeys, "rotation.make" => (Rotation, Keys));

/// For the other control-plane nodes.
#[derive(Serialize, Deserialize)]
pub(crate) struct GiveKeys;
call!(GiveKeys, "rotation.keys" => Keys);

/// Only reads, so the node need not have a record of this rotation.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Inspect {
    pub(crate) rotation: Rotation,
    pub(crate) passes: Vec<Pass>,
    /// Refuse unless the node can go through every stage.
    pub(crate) goes_forward: bool,
}
call!(Inspect, "rotation.inspect" => Inspected);

#[derive(Serialize, Deserialize)]
pub(crate) struct Inspected {
    pub(crate) stage: Stage,
    /// For each of the passes.
    pub(crate) work: Vec<Work>,
    /// Its certificates that would be refused in the end.
    pub(crate) strays: Vec<Blocker>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Work {
    pub(crate) tasks: Vec<Task>,
    pub(crate) restarts: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    pub(crate) rotation: Rotation,
    /// For a control-plane node that has none yet.
    pub(crate) keys: Option<Keys>,
}
call!(Record, "rotation.record" => ());

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Perform {
    pub(crate) task: Task,
    /// The answer to `RequestKubelet`.
    pub(crate) signed: Option<Chain>,
}
call!(Perform, "rotation.perform" => ());

#[derive(Serialize, Deserialize)]
pub(crate) struct End;
call!(End, "rotation.end" => ());

/// The calls below ask the API server, with this node's `admin.conf`.
#[derive(Serialize, Deserialize)]
pub(crate) struct ListNodes;
call!(ListNodes, "rotation.nodes" => Vec<Host>);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Publish {
    /// In `cluster-info`.
    ToNewNodes(Trusted),
    /// It fails for as long as the controller manager has not followed.
    ToAll(Trusted),
    Ended,
}
call!(Publish, "rotation.publish" => Timestamp);

#[derive(Serialize, Deserialize)]
pub(crate) struct Dependents(pub(crate) Rotation);
call!(Dependents, "rotation.dependents" => Vec<Blocker>);

impl NodeChange<'_> {
    /// False for a request that is not about a rotation.
    pub(super) fn serve_rotation(&mut self, request: &Request) -> bool {
        let api = || Peers::of(self.cluster, &self.target.folders).api;
        request.serve(|new: NewKeys| new.make(&self.target.observe(Depth::Full)?, &LocalDisk, self.cluster.clock.now()))
            || request.serve(|GiveKeys| Ok(self.record()?.keys))
            || request.serve(|inspect: Inspect| self.inspect(inspect))
            || request.serve(|record: Record| self.save_record(record))
            || request.serve(|End| RotationRecord::end(&self.lock()?))
            || request.serve(|ListNodes| api().hosts())
            || request.serve(|publish: Publish| self.publish(publish))
            || request.serve(|Dependents(rotation)| {
                let pods = rotation.pods_must_be_newer_than().map(|_| api().api_clients()).transpose()?;
                let secrets = rotation.service_account.as_ref().map(|_| api().stored_tokens()).transpose()?;
                Ok([rotation.old_pods(&pods.unwrap_or_default()), rotation.old_tokens(&secrets.unwrap_or_default())]
                    .concat())
            })
            || request.serve(|perform: Perform| self.perform(perform))
    }

    fn inspect(&self, Inspect { rotation, passes, goes_forward }: Inspect) -> Result<Inspected> {
        let own = RotationRecord::read(&self.target.folders)?.filter(|own| own.rotation.has_the_keys_of(&rotation));
        let (tree, tokens) = (&self.target.observe(Depth::Full)?, own.and_then(|own| own.tokens));
        let holder = Holder { tree, disk: &LocalDisk, rotation: &rotation, tokens };
        if goes_forward {
            holder.check()?;
        }
        let work = |pass| {
            let tasks = holder.tasks(pass)?;
            let kubelet = tasks.iter().any(|task| holder.is_read_by_kubelet(task)).then(|| KUBELET.to_owned());
            let pods: BTreeSet<_> = tasks.iter().flat_map(|task| holder.readers(task)).collect();
            Ok(Work { restarts: kubelet.into_iter().chain(pods.iter().map(Pod::to_string)).collect(), tasks })
        };
        Ok(Inspected {
            stage: holder.stage()?,
            work: passes.into_iter().map(work).collect::<Result<_>>()?,
            strays: holder.strays(if goes_forward { Side::Old } else { Side::New }),
        })
    }

    fn save_record(&self, Record { rotation, keys }: Record) -> Result<()> {
        let workspace = self.lock()?;
        clean_up_killed_run(&self.target.observe(Depth::Full)?)?;
        let own = RotationRecord::read(&workspace.folders)?.filter(|own| own.rotation.has_the_keys_of(&rotation));
        let mut record = own.unwrap_or_else(|| RotationRecord::new(rotation.clone(), &workspace.folders));
        if let Some(keys) = keys {
            keys.check(&rotation)?;
            record.keys = keys;
        }
        record.rotation = rotation;
        record.save(&workspace)
    }

    fn perform(&mut self, Perform { task, signed }: Perform) -> Result<()> {
        let op = self.cluster.begin(self.job.command(), BlockedBy::Nothing, self.job.follow_up().timeout);
        let (workspace, now) = (self.lock()?, self.cluster.clock.now());
        let mut pki = LockedPki { pending: Workspace::pending(&workspace.folders)?, workspace };
        let (mut record, tree) = (self.record()?, &self.target.observe(Depth::Full)?);
        let holder = Holder { tree, disk: &LocalDisk, rotation: &record.rotation, tokens: record.tokens };
        let kubelet = signed.as_ref().zip(self.kubelet_key.as_ref());
        let writes =
            holder.writes(&task, &Supplies { keys: &record.keys, now, validity: self.validity()?, kubelet })?;

        // What is owed is on disk before what makes it so.
        pki.pending.kubelet |= holder.is_read_by_kubelet(&task);
        pki.pending.interrupted = None;
        for pod in holder.readers(&task) {
            let running = self.cluster.identify(&tree.folders, &pod);
            pki.pending.owe(pod, running);
        }
        pki.save_pending()?;
        record.outdate_backups(&tree.folders)?;
        if let Task::RefreshTokens(side) = task {
            record.tokens = Some(side);
        }
        record.save(&pki.workspace)?;
        op.step("replacing the files", || install::install_sets(&writes))?;
        match task {
            Task::MoveSigningFlags | Task::RestoreSigningFlags => {
                pki.await_restart(&op, &Component::ControllerManager.into())
            }
            _ => Ok(()),
        }
    }

    fn publish(&self, publish: Publish) -> Result<Timestamp> {
        self.check_is_no_dry_run()?;
        let api = Peers::of(self.cluster, &self.target.folders).api;
        match publish {
            Publish::Ended => api.note_rotation(None)?,
            Publish::ToNewNodes(trusted) | Publish::ToAll(trusted) => {
                let rotation = self.record()?.rotation;
                let swaps = rotation.swaps(trusted);
                api.note_rotation(Some(&rotation.describe()))?;
                api.swap_in_cluster_info(&swaps)?;
                if matches!(publish, Publish::ToAll(_)) {
                    api.swap_for_aggregated_apis(&swaps)?;
                    let lagging = list_some(api.namespaces_without(&swaps)?);
                    if !lagging.is_empty() {
                        return Err(Error::failed(format!("kube-root-ca.crt has not changed yet in {lagging}")));
                    }
                }
            }
        }
        Ok(self.cluster.clock.now())
    }

    fn record(&self) -> Result<RotationRecord> {
        RotationRecord::read(&self.target.folders)?.ok_or_else(|| Error::not_found("it has no record of the rotation"))
    }

    fn lock(&self) -> Result<Workspace> {
        self.check_is_no_dry_run().and_then(|()| Workspace::lock(&self.target.folders))
    }
}

/// Turns the links that a killed write left back into files.
fn clean_up_killed_run(tree: &Tree) -> Result<()> {
    let of_leaves = tree.leaves.values().flatten().flat_map(|credential| credential.paths().map(PathBuf::from));
    let paths: Vec<_> = of_leaves.chain(Ca::ALL.map(|ca| ca.files(&tree.folders).certificate)).collect();
    install::clean_up(paths.iter().map(PathBuf::as_path))
}
