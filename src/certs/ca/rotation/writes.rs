//! The files that each task writes.

use std::path::Path;
use std::time::Duration;

use super::keys::signs_tokens;
use super::{Holder, Keys, Side, Task, Trusted, signing_file};
use crate::certs::ca::Signer;
use crate::certs::ca::trust::{Swap, TrustStore};
use crate::certs::certificate::{Certificate, Chain};
use crate::certs::check::service_account::public_half;
use crate::certs::credential::{Credential, Replacement, Trust};
use crate::certs::disk::{Fault, File, FileChange};
use crate::certs::key::PrivateKey;
use crate::certs::layout::{Ca, Leaf, Selection};
use crate::certs::pem;
use crate::certs::renewal::Request;
use crate::support::files::Access;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// Files that must change together or not at all.
pub(crate) type Write = Vec<FileChange>;

/// What a task needs beside the node's files.
pub(crate) struct Supplies<'a> {
    pub(crate) keys: &'a Keys,
    pub(crate) now: Timestamp,
    /// Of new leaves.
    pub(crate) validity: Duration,
    /// A worker's new certificate, and its key.
    pub(crate) kubelet: Option<(&'a Chain, &'a PrivateKey)>,
}

impl Holder<'_> {
    pub(crate) fn writes(&self, task: &Task, supplies: &Supplies<'_>) -> Result<Vec<Write>> {
        let each = |files: Vec<FileChange>| files.into_iter().map(|file| vec![file]).collect();
        let flags = |to_own| Ok(each(Vec::from_iter(signing_file::move_flags(self.tree, self.disk, to_own)?)));
        match task {
            Task::WriteSigningFile => Ok(each(vec![self.signing_file(Some(self.tree.loadable_ca(Ca::Kubernetes)?))?])),
            Task::RemoveSigningFile => Ok(each(vec![self.signing_file(None)?])),
            Task::MoveSigningFlags => flags(true),
            Task::RestoreSigningFlags => flags(false),
            Task::SetTrust(trusted) => {
                if let Trusted::Only(side) = trusted {
                    self.check_holds_only(*side)?;
                }
                self.trust_changes(*trusted).map(each)
            }
            Task::SwitchKey(signer, side) => Ok(vec![self.switch_key(*signer, *side, supplies.keys)?]),
            Task::Issue(leaves, side) => self.issue(leaves, *side, supplies),
            Task::InstallKubelet(side) => {
                let is_right = |(chain, key): &(&Chain, &PrivateKey)| {
                    chain.first.public_key == key.public && self.rotation.has_signed(*side, &chain.first)
                };
                let wrong =
                    || Error::failed(format!("its kubelet's certificate was not signed by the {} CA", side.name()));
                let (chain, key) = supplies.kubelet.filter(is_right).ok_or_else(wrong)?;
                let credential = self.tree.credential(Leaf::Kubelet).map_err(|fault| fault.error())?;
                Ok(vec![self.replace(credential, chain, Some(key))?])
            }
            Task::DropCrossSigned => {
                let alone = |(_, credential): (Leaf, &Credential)| {
                    self.replace(credential, &Chain { first: credential.certificate().clone(), rest: Vec::new() }, None)
                };
                self.leaves_with_cross_signed().into_iter().map(alone).collect()
            }
            Task::RefreshTokens(_) | Task::Restart => Ok(Vec::new()),
        }
    }

    /// The files that do not yet trust just that.
    pub(super) fn trust_changes(&self, trusted: Trusted) -> Result<Vec<FileChange>> {
        let (stores, swaps) = (TrustStore::all_of(self.tree, self.disk, None)?, self.rotation.swaps(trusted));
        let mut changes = stores.iter().map(|store| store.swapped(&swaps)).collect::<Result<Vec<_>>>()?;
        if let Some(keys) = self.rotation.service_account.as_ref().filter(|_| signs_tokens(self.tree)) {
            let ([_, path], mut missing) = (self.tree.folders.service_account_keys(), trusted.of(keys));
            changes.push(self.edit(&path, |old| {
                let kept = pem::edit_blocks(old, |block| {
                    let key = public_half(block).filter(|key| [&keys.old, &keys.new].contains(&key))?;
                    missing.retain(|wanted| **wanted != key);
                    (!trusted.of(keys).contains(&&key)).then(String::new)
                });
                missing.iter().fold(kept, |file, key| pem::append(&file, &key.pem()))
            })?);
        }
        changes.retain(FileChange::alters);
        Ok(changes)
    }

    fn switch_key(&self, signer: Signer, side: Side, keys: &Keys) -> Result<Write> {
        let (folders, key) = (&self.tree.folders, keys.get(signer, side)?);
        let with_key =
            |path: &Path| self.edit(path, |old| pem::replace(old, |block| block.is_private_key(), key.pem()));
        let Signer::Ca(ca) = signer else { return Ok(vec![with_key(&folders.service_account_keys()[0])?]) };
        let rotated = self.rotation.cas.get(&ca).ok_or_else(|| Error::usage(format!("{ca} is not being rotated")))?;
        let (root, files) = (rotated.roots.get(side), ca.files(folders));
        let by = vec![root.clone(), rotated.roots.get(side.other()).clone()];
        let signer_first = Swap { by, in_order: true, ..rotated.swap(Trusted::Both) };
        let bundle = self.edit(&files.certificate, |old| signer_first.in_bundle(old).unwrap_or_else(|| old.into()))?;
        let mut write = vec![with_key(&files.key)?, bundle];
        if ca == Ca::Kubernetes && self.disk.exists(&signing_file::path(folders)) {
            write.push(self.signing_file(Some(root))?);
        }
        Ok(write)
    }

    /// As a renewal does it, so each keeps all but its key, its dates and its issuer.
    fn issue(&self, leaves: &[Leaf], side: Side, supplies: &Supplies<'_>) -> Result<Vec<Write>> {
        let request = Request::of(Selection::Named(leaves.into()));
        let request = Request { validity: supplies.validity, allow_new_ca: true, ..request };
        let jobs = request.plan(self.tree, self.disk, supplies.now)?.jobs.into_iter().map(|job| {
            let cross_signed = self.cross_signed_for(job.leaf, side).cloned();
            job.in_rotation(cross_signed)
        });
        jobs.map(|job| Ok(job.run(self.disk)?.files)).collect()
    }

    fn replace(&self, credential: &Credential, chain: &Chain, key: Option<&PrivateKey>) -> Result<Write> {
        credential.replace(self.disk, &Replacement { chain, key, trust: Trust::Stays })
    }

    /// It is as open as `ca.crt`, since the same program reads it.
    fn signing_file(&self, certificate: Option<&Certificate>) -> Result<FileChange> {
        let path = signing_file::path(&self.tree.folders);
        let old = match self.disk.read(&path) {
            Err(Fault::Absent(_)) => None,
            found => Some(found.map_err(|fault| fault.error())?),
        };
        let usual = self.disk.read(&Ca::Kubernetes.files(&self.tree.folders).certificate);
        let access = usual.map_or(Access::PUBLIC, |file| file.access);
        Ok(FileChange { path, old, new: certificate.map(|it| File { bytes: it.pem().into(), access }) })
    }

    fn edit(&self, path: &Path, edit: impl FnOnce(&[u8]) -> Vec<u8>) -> Result<FileChange> {
        let file = self.disk.read(path).map_err(|fault| fault.error())?;
        Ok(FileChange::rewriting(path, &file, edit(&file.bytes)))
    }
}
