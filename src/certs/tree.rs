//! A PKI directory and its kubeconfigs as they were observed, and the changes made to them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::authority::Authority;
use super::credential::Credential;
use super::layout::{Ca, Folders, Home, Leaf, Selection};
use crate::support::files::{Access, MIB};
use crate::{Error, Result};

/// The limit on any one certificate, key, kubeconfig, manifest or kubeadm configuration.
pub(crate) const MAX_FILE_SIZE: u64 = 16 * MIB;

/// The disk, as far as looking at a tree needs it.
pub(crate) trait Disk: Sync {
    fn read(&self, path: &Path) -> Result<File, Fault>;
    /// False only when it is known to be absent. A link to nowhere is absent.
    fn exists(&self, path: &Path) -> bool;
    /// `path` with every link followed, whether or not the file exists.
    fn resolve(&self, path: &Path) -> PathBuf;
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct File {
    pub(crate) bytes: Vec<u8>,
    pub(crate) access: Access,
}

/// Why a file gave nothing. Each holds a message that names the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Absent(String),
    Forbidden(String),
    Damaged(String),
}

impl Fault {
    pub(crate) fn damaged(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Damaged(format!("{}: {cause}", path.display()))
    }

    pub(crate) fn message(&self) -> &str {
        let (Self::Absent(message) | Self::Forbidden(message) | Self::Damaged(message)) = self;
        message
    }

    pub(crate) fn error(&self) -> Error {
        match self {
            Self::Absent(message) => Error::not_found(message).with_hint("check the path"),
            Self::Forbidden(message) => Error::failed(message).with_hint("run it as root or as the file's owner"),
            Self::Damaged(message) => Error::failed(message).with_hint("mend the file, or restore it from a backup"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Etcd {
    Local,
    /// Its CA's key and its own certificates are all absent.
    FoundExternal,
    /// A flag or the kubeadm configuration says so.
    DeclaredExternal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    /// `.crt` files alone.
    Public,
    Full,
}

pub(crate) struct Tree {
    pub(crate) folders: Folders,
    pub(crate) etcd: Etcd,
    pub(crate) authorities: BTreeMap<Ca, Result<Authority, Fault>>,
    /// The leaves that this node should have, and the optional ones that it does have.
    pub(crate) leaves: BTreeMap<Leaf, Result<Credential, Fault>>,
}

impl Tree {
    pub(crate) fn observe(disk: &dyn Disk, folders: &Folders, external_etcd: bool, depth: Depth) -> Result<Self> {
        let present = |leaf: Leaf| match leaf.home(folders) {
            Home::Pair(pair) => disk.exists(&pair.certificate),
            Home::Kubeconfig(path) => disk.exists(&path),
        };
        let found: Vec<_> = Leaf::ALL.into_iter().filter(|leaf| present(*leaf)).collect();
        // A mistyped folder has the real kubeconfigs beside it, so those alone make no PKI.
        let has_ca = Ca::ALL.iter().any(|ca| disk.exists(&ca.files(folders).certificate));
        if !has_ca && found.iter().all(|leaf| leaf.is_kubeconfig()) {
            return Err(Error::not_found(format!("there is no kubeadm PKI in {}", folders.certificates.display()))
                .with_hint(
                    "give the folder that holds ca.crt with --cert-dir; for other layouts use `daytwo certs scan`",
                ));
        }
        let worker = found == [Leaf::Kubelet];
        let etcd = if external_etcd {
            Etcd::DeclaredExternal
        } else if found.iter().any(|leaf| leaf.needs_local_etcd()) || disk.exists(&Ca::Etcd.files(folders).key) {
            Etcd::Local
        } else {
            Etcd::FoundExternal
        };
        let expected = |leaf: &Leaf| match leaf {
            _ if depth == Depth::Public && leaf.is_kubeconfig() => false,
            Leaf::Kubelet => found.contains(leaf),
            _ if worker => false,
            Leaf::ApiServerEtcdClient => etcd == Etcd::Local || found.contains(leaf),
            _ => etcd == Etcd::Local || !leaf.needs_local_etcd(),
        };
        let cas = Ca::ALL.into_iter().filter(|ca| !worker || *ca == Ca::Kubernetes);
        let leaves = Leaf::ALL.into_iter().filter(expected);
        Ok(Self {
            authorities: cas.map(|ca| (ca, Authority::observe(disk, &ca.files(folders), depth))).collect(),
            leaves: leaves.map(|leaf| (leaf, Credential::observe(disk, leaf.home(folders), depth))).collect(),
            folders: folders.clone(),
            etcd,
        })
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
            None => Err(Fault::Absent(format!("this node has no {ca}"))),
        }
    }

    pub(crate) fn credential(&self, leaf: Leaf) -> Result<&Credential, Fault> {
        match self.leaves.get(&leaf) {
            Some(observed) => observed.as_ref().map_err(Fault::clone),
            None if leaf.ca() == Ca::Etcd && self.etcd != Etcd::Local => {
                Err(Fault::Absent(format!("this node has no {leaf}: its etcd is external")))
            }
            None => Err(Fault::Absent(format!("this node has no {leaf}"))),
        }
    }

    pub(crate) fn selected(&self, selection: &Selection) -> Vec<Leaf> {
        match selection {
            Selection::Named(leaves) => leaves.clone(),
            Selection::All => self.leaves.keys().copied().filter(|leaf| selection.covers(*leaf)).collect(),
        }
    }
}

/// The files of one leaf, which must change together or not at all.
#[derive(Clone)]
pub(crate) struct Change {
    pub(crate) leaf: Leaf,
    pub(crate) files: Vec<FileChange>,
}

/// `None` is a file that is absent. A file that stays as it is has a place here too, so a backup is whole.
#[derive(Clone)]
pub(crate) struct FileChange {
    pub(crate) path: PathBuf,
    pub(crate) old: Option<File>,
    pub(crate) new: Option<File>,
}

impl FileChange {
    pub(crate) fn alters(&self) -> bool {
        self.old != self.new
    }

    /// The file keeps its mode, since a server that is not root may depend on it, but anyone can read its key.
    pub(crate) fn exposes_key(&self) -> bool {
        let holds_key = |text: &str| text.contains("PRIVATE KEY-----") || text.contains("client-key-data");
        self.new
            .as_ref()
            .is_some_and(|new| new.access.mode & 0o004 != 0 && holds_key(&String::from_utf8_lossy(&new.bytes)))
    }
}
