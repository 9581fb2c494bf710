//! What a pass has left to do on one node, read from that node's files.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::keys::{service_account_key, signs_tokens};
use super::{Pass, Rotation, Side, Stage, Trusted, signing_file};
use crate::certs::ca::Signer;
use crate::certs::certificate::{Certificate, Signature};
use crate::certs::credential::Credential;
use crate::certs::disk::Disk;
use crate::certs::layout::{Ca, Leaf, describe_certificates};
use crate::certs::pod::{Component, Pod};
use crate::certs::readers::Readers;
use crate::certs::tree::Tree;
use crate::support::text::list;
use crate::{Error, Result};

/// A node in a rotation.
pub(crate) struct Holder<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) disk: &'a dyn Disk,
    pub(crate) rotation: &'a Rotation,
    /// The side whose tokens its kubelet was last restarted to fetch.
    pub(crate) tokens: Option<Side>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Task {
    WriteSigningFile,
    /// The kubelet restarts the controller manager for it.
    MoveSigningFlags,
    RestoreSigningFlags,
    RemoveSigningFile,
    SetTrust(Trusted),
    SwitchKey(Signer, Side),
    Issue(Vec<Leaf>, Side),
    /// A worker's, which another node signs.
    InstallKubelet(Side),
    /// A kubelet that starts asks for every pod's token anew.
    RefreshTokens(Side),
    DropCrossSigned,
    /// Whatever is owed a restart, and the wait until the node is healthy.
    Restart,
}

impl Holder<'_> {
    /// In order. With nothing left to write, it is the restart alone.
    pub(crate) fn tasks(&self, pass: Pass) -> Result<Vec<Task>> {
        let rotates_ca = self.rotation.cas.contains_key(&Ca::Kubernetes);
        let has_signing_file = self.disk.exists(&signing_file::path(&self.tree.folders));
        let flags_move =
            |to_own| Ok::<_, Error>(rotates_ca && signing_file::move_flags(self.tree, self.disk, to_own)?.is_some());
        let set_trust =
            |trusted| Ok::<_, Error>((!self.trust_changes(trusted)?.is_empty()).then_some(Task::SetTrust(trusted)));
        let mut tasks = Vec::new();
        match pass {
            Pass::Trust(trusted @ Trusted::Both) => {
                if flags_move(true)? {
                    tasks.extend([Task::WriteSigningFile, Task::MoveSigningFlags]);
                }
                if let Some(task) = set_trust(trusted)? {
                    // The controller manager must be off ca.crt before that has two certificates.
                    tasks.extend((has_signing_file || !tasks.is_empty()).then_some(Task::Restart));
                    tasks.push(task);
                }
            }
            Pass::Trust(trusted @ Trusted::Only(_)) => {
                tasks.extend((!self.leaves_with_cross_signed().is_empty()).then_some(Task::DropCrossSigned));
                tasks.extend(set_trust(trusted)?);
                tasks.extend(flags_move(false)?.then_some(Task::RestoreSigningFlags));
                if rotates_ca && has_signing_file {
                    tasks.extend([Task::Restart, Task::RemoveSigningFile]);
                }
            }
            Pass::Sign(side) => {
                tasks.extend(self.keys_not_on(side)?.into_iter().map(|signer| Task::SwitchKey(signer, side)));
                let mut leaves = BTreeSet::from_iter(self.leaves_not_on(side).filter(|leaf| *leaf != Leaf::Kubelet));
                // Another tool's renewal may have dropped it.
                let lacks_it = |(leaf, own): &(Leaf, &Credential)| {
                    self.cross_signed_for(*leaf, side).is_some_and(|it| !own.chain.rest.contains(it))
                };
                leaves.extend(self.leaves().filter(lacks_it).map(|(leaf, _)| leaf));
                tasks.extend((!leaves.is_empty()).then(|| Task::Issue(Vec::from_iter(leaves), side)));
            }
            Pass::Kubelets(side) => {
                if self.leaves_not_on(side).any(|leaf| leaf == Leaf::Kubelet) {
                    let by_itself = Task::Issue(vec![Leaf::Kubelet], side);
                    tasks.push(if self.tree.is_external(Ca::Kubernetes) {
                        Task::InstallKubelet(side)
                    } else {
                        by_itself
                    });
                }
                let has_old_tokens = self.rotation.service_account.is_some() && self.tokens != Some(side);
                tasks.extend((has_old_tokens && self.has_kubelet()).then_some(Task::RefreshTokens(side)));
            }
        }
        tasks.push(Task::Restart);
        Ok(tasks)
    }

    pub(crate) fn stage(&self) -> Result<Stage> {
        let is_done = |pass| Ok::<_, Error>(self.tasks(pass)? == [Task::Restart]);
        let is_switched = self.keys_not_on(Side::New)?.is_empty() && self.leaves_not_on(Side::New).next().is_none();
        // A worker holds nothing of etcd's CA or the service account's key, and so is wherever the rest are.
        let holds_any = self.leaves().next().is_some() || signs_tokens(self.tree);
        Ok(match is_done(Pass::Trust(Trusted::Both))? {
            false => Stage::None,
            true if is_switched && (holds_any || self.rotation.switched.is_some()) => Stage::Switched,
            true => Stage::Trusted,
        })
    }

    /// The static pods that read what `task` writes only when they start.
    pub(crate) fn readers(&self, task: &Task) -> BTreeSet<Pod> {
        let readers = Readers::new(&self.tree.folders, &self.tree.manifests);
        let running = |components: &[Component]| -> BTreeSet<Pod> {
            components.iter().filter(|it| self.tree.manifests.of(**it).is_some()).map(|it| Pod::from(*it)).collect()
        };
        match task {
            Task::MoveSigningFlags | Task::RestoreSigningFlags => running(&[Component::ControllerManager]),
            // The API server rereads some of them, but nothing shows when it has.
            Task::SetTrust(_) => {
                let of_cas = self
                    .rotation
                    .cas
                    .keys()
                    .flat_map(|ca| readers.of_trust_in(*ca, self.leaves().map(|(leaf, _)| leaf)));
                of_cas.chain(running(&[Component::ApiServer])).collect()
            }
            Task::SwitchKey(Signer::ServiceAccount, _) => {
                running(&[Component::ApiServer, Component::ControllerManager])
            }
            Task::Issue(leaves, _) => readers.owed_after(leaves, &BTreeSet::new()),
            _ => BTreeSet::new(),
        }
    }

    pub(crate) fn is_read_by_kubelet(&self, task: &Task) -> bool {
        match task {
            Task::SetTrust(_) => self.has_kubelet() && self.rotation.cas.contains_key(&Ca::Kubernetes),
            Task::Issue(leaves, _) => leaves.contains(&Leaf::Kubelet),
            Task::InstallKubelet(_) | Task::RefreshTokens(_) => true,
            _ => false,
        }
    }

    /// The last guard before a side is no longer trusted here.
    pub(super) fn check_holds_only(&self, side: Side) -> Result<()> {
        let keys = self.keys_not_on(side)?.into_iter().map(Signer::name);
        let others = list(keys.chain(self.leaves_not_on(side).map(Leaf::name)));
        if others.is_empty() {
            return Ok(());
        }
        Err(Error::refused(format!("it would stop trusting its own {others}, of the {} side", side.other().name()))
            .with_hint("renew those there with --allow-new-ca"))
    }

    /// Those that a CA in this rotation should have signed.
    pub(super) fn leaves(&self) -> impl Iterator<Item = (Leaf, &Credential)> {
        let rotated = self.tree.leaves.iter().filter(|(leaf, _)| self.rotation.cas.contains_key(&leaf.ca()));
        rotated.filter_map(|(leaf, found)| Some((*leaf, found.as_ref().ok()?)))
    }

    pub(super) fn leaves_not_on(&self, side: Side) -> impl Iterator<Item = Leaf> {
        let is_on_it = move |leaf: Leaf, credential: &Credential| {
            let root = self.rotation.cas.get(&leaf.ca()).map(|ca| ca.roots.get(side));
            root.is_some_and(|root| credential.certificate().signature_by(root) == Signature::Good)
        };
        self.leaves().filter(move |(leaf, credential)| !is_on_it(*leaf, credential)).map(|(leaf, _)| leaf)
    }

    /// What follows that leaf in its file. A kubeconfig's user is verified by the API server alone, which knows both CAs.
    pub(super) fn cross_signed_for(&self, leaf: Leaf, side: Side) -> Option<&Certificate> {
        self.rotation
            .cas
            .get(&leaf.ca())
            .filter(|_| side == Side::New && !leaf.is_kubeconfig())
            .map(|ca| &ca.cross_signed)
    }

    pub(super) fn leaves_with_cross_signed(&self) -> Vec<(Leaf, &Credential)> {
        let has_it = |(_, credential): &(Leaf, &Credential)| {
            self.rotation.cas.values().any(|ca| credential.chain.rest.contains(&ca.cross_signed))
        };
        self.leaves().filter(has_it).collect()
    }

    /// Of the signers whose private key this node has.
    fn keys_not_on(&self, side: Side) -> Result<Vec<Signer>> {
        let mut signers = Vec::new();
        for (ca, rotated) in
            self.rotation.cas.iter().filter(|(ca, _)| self.tree.holds_ca(**ca) && !self.tree.is_external(**ca))
        {
            let is_on_it = self.tree.loadable_ca(*ca)?.public_key == rotated.roots.get(side).public_key;
            signers.extend((!is_on_it).then_some(Signer::Ca(*ca)));
        }
        if let Some(keys) = self.rotation.service_account.as_ref().filter(|_| signs_tokens(self.tree)) {
            let is_on_it = service_account_key(self.disk, &self.tree.folders)?.public == *keys.get(side);
            signers.extend((!is_on_it).then_some(Signer::ServiceAccount));
        }
        Ok(signers)
    }

    fn has_kubelet(&self) -> bool {
        self.tree.leaves.contains_key(&Leaf::Kubelet)
    }
}

impl Task {
    /// For a plan. `None` for what goes without saying.
    pub(crate) fn describe(&self) -> Option<String> {
        Some(match self {
            Self::MoveSigningFlags => "point kube-controller-manager's signing flags at a file of their own".into(),
            Self::RestoreSigningFlags => "put kube-controller-manager's signing flags back".into(),
            Self::SetTrust(_) => "change what it trusts".into(),
            Self::SwitchKey(signer, _) => format!("switch the key of {signer}"),
            Self::Issue(leaves, _) => format!("issue {}", describe_certificates(leaves)),
            Self::InstallKubelet(_) => format!("issue {}", Leaf::Kubelet),
            Self::RefreshTokens(_) => "have its pods' tokens issued anew".into(),
            Self::WriteSigningFile | Self::RemoveSigningFile | Self::DropCrossSigned | Self::Restart => return None,
        })
    }
}
