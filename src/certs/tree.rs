//! A PKI directory and its kubeconfigs as they were observed, and the changes made to them.

use std::collections::BTreeMap;
use std::path::Path;

use super::authority::Authority;
use super::certificate::Certificate;
use super::credential::Credential;
use super::disk::{Depth, Disk, Fault, FileChange};
use super::issue::Issuer;
use super::kubeconfig::{Kubeconfig, Source};
use super::layout::{Ca, CertName, Folders, Leaf, LeafLocation, Selection};
use super::manifest_folder::ManifestFolder;
use super::pod::Component;
use crate::support::files::parent;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Etcd {
    Local,
    /// Its CA's key, its own certificates and its manifest are all absent.
    FoundExternal,
    /// A flag or the kubeadm configuration says so.
    DeclaredExternal,
}

pub(crate) struct Tree {
    pub(crate) folders: Folders,
    pub(crate) etcd: Etcd,
    pub(super) depth: Depth,
    pub(crate) manifests: ManifestFolder,
    pub(crate) authorities: BTreeMap<Ca, Result<Authority, Fault>>,
    /// The leaves that this node should have, and the optional ones that it does have.
    pub(crate) leaves: BTreeMap<Leaf, Result<Credential, Fault>>,
}

impl Tree {
    pub(crate) fn observe(disk: &dyn Disk, folders: &Folders, external_etcd: bool, depth: Depth) -> Result<Self> {
        let present = |leaf: Leaf| match leaf.location(folders) {
            LeafLocation::Pair(pair) => disk.exists(&pair.certificate),
            LeafLocation::Kubeconfig(path) => disk.exists(&path),
        };
        let found: Vec<_> = Leaf::ALL.into_iter().filter(|leaf| present(*leaf)).collect();
        // A mistyped folder has the real kubeconfigs beside it, so those alone make no PKI.
        let has_ca = Ca::ALL.iter().any(|ca| disk.exists(&ca.files(folders).certificate));
        if !has_ca && found.iter().all(|leaf| leaf.is_kubeconfig()) {
            return Err(Error::not_found(format!("there is no kubeadm PKI in {}", folders.certificates.display()))
                .with_hint(
                    "give the directory that holds ca.crt with --cert-dir; for other layouts use `daytwo certs scan`",
                ));
        }
        let manifests = ManifestFolder::read(disk, folders);
        // A control-plane node that has lost its files must not pass for a node that never had them.
        let runs = |component: Component| manifests.path_of(&component.into(), disk, folders).is_some();
        let has_cluster_ca = disk.exists(&Ca::Kubernetes.files(folders).certificate);
        let only_ca = match found.as_slice() {
            _ if runs(Component::ApiServer) => None,
            [Leaf::Kubelet] => Some(Ca::Kubernetes),
            _ if has_cluster_ca || external_etcd || !found.iter().any(|leaf| leaf.needs_local_etcd()) => None,
            _ => found.iter().all(|leaf| leaf.ca() == Ca::Etcd).then_some(Ca::Etcd),
        };
        let etcd = if external_etcd {
            Etcd::DeclaredExternal
        } else if found.iter().any(|leaf| leaf.needs_local_etcd())
            || disk.exists(&Ca::Etcd.files(folders).key)
            || runs(Component::Etcd)
        {
            Etcd::Local
        } else {
            Etcd::FoundExternal
        };
        let expected = |leaf: &Leaf| match leaf {
            _ if depth == Depth::Public && leaf.is_kubeconfig() => false,
            Leaf::Kubelet => found.contains(leaf),
            _ if only_ca.is_some_and(|ca| ca == Ca::Kubernetes || ca != leaf.ca()) => false,
            Leaf::ApiServerEtcdClient => (etcd == Etcd::Local && only_ca.is_none()) || found.contains(leaf),
            _ => etcd == Etcd::Local || !leaf.needs_local_etcd(),
        };
        let cas = Ca::ALL.into_iter().filter(|ca| only_ca.is_none_or(|only| *ca == only));
        let leaves = Leaf::ALL.into_iter().filter(expected);
        Ok(Self {
            authorities: cas.map(|ca| (ca, Authority::observe(disk, &ca.files(folders), depth))).collect(),
            leaves: leaves.map(|leaf| (leaf, Credential::observe(disk, leaf.location(folders), depth))).collect(),
            folders: folders.clone(),
            etcd,
            depth,
            manifests,
        })
    }

    /// Whether nothing is wrong when `leaf` is found absent.
    pub(super) fn may_lack(&self, leaf: Leaf, disk: &dyn Disk) -> bool {
        let LeafLocation::Kubeconfig(path) = leaf.location(&self.folders) else { return false };
        let Ok(file) = disk.read(&path) else { return matches!(leaf, Leaf::SuperAdmin | Leaf::Kubelet) };
        let kubeconfig = Kubeconfig::parse(&file.bytes).ok().filter(|_| leaf == Leaf::Kubelet);
        let Some(user) = kubeconfig.as_ref().and_then(|kubeconfig| kubeconfig.current_user().ok()) else {
            return false;
        };
        match user.certificate() {
            // The kubelet's own folder is seldom copied along.
            Some(Source::File(name)) => self.folders.is_a_copy() && !disk.exists(parent(&parent(&path).join(name))),
            _ => user.has_other_credentials(),
        }
    }

    /// It has a kubelet's certificate and no other leaf.
    pub(crate) fn is_a_worker_s(&self) -> bool {
        self.leaves.keys().all(|leaf| *leaf == Leaf::Kubelet)
    }

    /// A worker, whose certificate only another node can sign.
    pub(crate) fn needs_a_signer(&self) -> bool {
        self.is_a_worker_s() && self.is_external(Ca::Kubernetes)
    }

    /// An external etcd's CA is looked at only to verify the API server's client certificate.
    pub(crate) fn manages(&self, ca: Ca) -> bool {
        ca != Ca::Etcd || self.etcd == Etcd::Local
    }

    /// Someone else signs this CA's leaves.
    pub(crate) fn is_external(&self, ca: Ca) -> bool {
        !self.manages(ca) || self.authority(ca).is_ok_and(Authority::is_external)
    }

    pub(crate) fn authority(&self, ca: Ca) -> Result<&Authority, Fault> {
        match self.authorities.get(&ca) {
            Some(observed) => observed.as_ref().map_err(Fault::clone),
            None => Err(Fault::absent(format!("this node has no {ca}"))),
        }
    }

    /// It should have that CA's certificate.
    pub(crate) fn holds_ca(&self, ca: Ca) -> bool {
        self.authorities.get(&ca).is_some_and(|found| self.manages(ca) || !matches!(found, Err(Fault::Absent(_))))
    }

    /// A CA's own certificate, from a file that can be edited.
    pub(crate) fn loadable_ca(&self, ca: Ca) -> Result<&Certificate> {
        let authority = self.authority(ca).map_err(|fault| fault.error())?;
        match &authority.unloadable {
            Some(cause) => Err(Error::refused(cause).with_hint("save it as plain PEM")),
            None => Ok(&authority.bundle.first),
        }
    }

    /// A self-signed CA with its key, whatever its dates.
    pub(super) fn root(&self, ca: Ca) -> Result<Issuer<'_>> {
        let certificate = self.loadable_ca(ca)?;
        if self.is_external(ca) {
            return Err(Error::refused("it is external: its key is not on this node")
                .with_hint("run this where the key is, or name only the other CAs"));
        }
        if !certificate.is_self_issued() {
            return Err(Error::refused(format!("it is not self-signed: {} issued it", certificate.issuer))
                .with_hint("have that CA issue it again, or name only the other CAs"));
        }
        self.authority(ca).map_err(|fault| fault.error())?.with_key(ca)
    }

    /// An API server's manifest names this very tree, which a copy's does not.
    pub(crate) fn is_served(&self, disk: &dyn Disk) -> bool {
        let LeafLocation::Pair(own) = Leaf::ApiServer.location(&self.folders) else { return false };
        self.api_server_names(disk, "--tls-cert-file", &own.certificate)
            || self.api_server_names(disk, "--client-ca-file", &Ca::Kubernetes.files(&self.folders).certificate)
    }

    pub(super) fn api_server_names(&self, disk: &dyn Disk, flag: &str, file: &Path) -> bool {
        self.manifests.of(Component::ApiServer).is_some_and(|pod| {
            pod.flags(flag).into_iter().any(|named| disk.resolve(&pod.on_host(named)) == disk.resolve(file))
        })
    }

    pub(crate) fn expired_leaves(&self, now: Timestamp) -> Vec<Leaf> {
        let has_expired = |leaf: &Leaf| self.credential(*leaf).is_ok_and(|own| own.certificate().not_after < now);
        self.leaves.keys().copied().filter(has_expired).collect()
    }

    pub(crate) fn credential(&self, leaf: Leaf) -> Result<&Credential, Fault> {
        match self.leaves.get(&leaf) {
            Some(observed) => observed.as_ref().map_err(Fault::clone),
            None if leaf.ca() == Ca::Etcd && self.etcd != Etcd::Local => {
                Err(Fault::absent(format!("this node has no {leaf}: its etcd is external")))
            }
            None => Err(Fault::absent(format!("this node has no {leaf}"))),
        }
    }

    pub(crate) fn selected(&self, selection: &Selection) -> Vec<Leaf> {
        match selection {
            Selection::Named(leaves) => leaves.clone(),
            Selection::All => self.leaves.keys().copied().filter(|leaf| selection.covers(*leaf)).collect(),
        }
    }
}

/// The files of one leaf, or those that trust one CA.
#[derive(Clone)]
pub(crate) struct Change {
    pub(crate) of: CertName,
    pub(crate) files: Vec<FileChange>,
}

impl Change {
    /// The sets of files that must change together or not at all. A CA's old and new certificates work side by side.
    pub(crate) fn sets(&self) -> impl Iterator<Item = &[FileChange]> {
        self.files.chunks(if self.of.leaf().is_some() { self.files.len().max(1) } else { 1 })
    }
}
