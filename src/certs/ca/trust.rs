//! Every file in which a node trusts a CA, and the edit that puts other certificates in that CA's place.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::certs::certificate::Certificate;
use crate::certs::check::kubelet_files;
use crate::certs::disk::{Disk, Fault, File, FileChange};
use crate::certs::key::PublicKey;
use crate::certs::kubeconfig::{Data, Kubeconfig, Source};
use crate::certs::layout::Leaf;
use crate::certs::pem;
use crate::certs::tree::Tree;
use crate::support::files::parent;
use crate::{Error, Result};

/// The components' flags that name a file of CAs to trust.
const TRUST_FLAGS: [&str; 7] = [
    "--client-ca-file",
    "--requestheader-client-ca-file",
    "--etcd-cafile",
    "--kubelet-certificate-authority",
    "--root-ca-file",
    "--trusted-ca-file",
    "--peer-trusted-ca-file",
];

pub(super) const KUBECONFIG_ENDINGS: [&str; 2] = ["conf", "kubeconfig"];

/// Wherever a root with one of `keys` is trusted, `by` is to be trusted in its place.
#[derive(Clone)]
pub(crate) struct Swap {
    pub(super) keys: Vec<PublicKey>,
    pub(super) by: Vec<Certificate>,
    /// Their order matters only in a CA's own file, where the first is the signer.
    pub(super) in_order: bool,
}

impl Swap {
    /// `certificate` for any other of the same CA.
    pub(crate) fn to(certificate: &Certificate) -> Self {
        Self { keys: vec![certificate.public_key.clone()], by: vec![certificate.clone()], in_order: false }
    }

    /// A PEM bundle with this swap made, unless that changes nothing. All else in it stays, comments too.
    pub(crate) fn in_bundle(&self, bundle: &[u8]) -> Option<Vec<u8>> {
        let mut found = Vec::new();
        let edited = pem::edit_blocks(bundle, |block| {
            let certificate = Certificate::from_der(block.decode().ok().filter(|_| block.is_certificate())?).ok()?;
            (certificate.is_self_issued() && self.keys.contains(&certificate.public_key)).then_some(())?;
            found.push(certificate);
            Some(if found.len() == 1 { self.by.iter().map(Certificate::pem).collect() } else { String::new() })
        });
        let has_the_same = found.len() == self.by.len() && self.by.iter().all(|wanted| found.contains(wanted));
        let is_done = found.is_empty() || found == self.by || (has_the_same && !self.in_order);
        (!is_done).then_some(edited)
    }
}

/// A bundle with all of `swaps` made, unless that changes nothing.
pub(crate) fn swap_in_bundle(bundle: &[u8], swaps: &[Swap]) -> Option<Vec<u8>> {
    swaps
        .iter()
        .fold(None, |edited: Option<Vec<u8>>, swap| swap.in_bundle(edited.as_deref().unwrap_or(bundle)).or(edited))
}

/// The CA data in a kubeconfig that `swaps` change, each with its new contents.
pub(crate) fn swap_in_kubeconfig<'a>(kubeconfig: &'a Kubeconfig, swaps: &[Swap]) -> Vec<(&'a Data, Vec<u8>)> {
    let edit = |source| match source {
        Source::Embedded(data) => Some((data, swap_in_bundle(&data.decode().ok()?, swaps)?)),
        Source::File(_) => None,
    };
    kubeconfig.authorities().filter_map(edit).collect()
}

/// A kubeconfig, or a file of CAs.
pub(super) struct TrustStore {
    pub(super) path: PathBuf,
    file: File,
    kubeconfig: Option<Kubeconfig>,
}

impl TrustStore {
    /// The CAs' own files come last, so that one which has changed shows that the others have.
    pub(super) fn all_of(tree: &Tree, disk: &dyn Disk, also: Option<PathBuf>) -> Result<Vec<Self>> {
        let folders = &tree.folders;
        let own: Vec<_> = tree.authorities.keys().map(|ca| ca.files(folders).certificate).collect();
        let mut stores = Self::kubeconfigs(tree, disk)?;
        let referenced = stores.iter().flat_map(Self::referenced_files);
        let flagged = tree
            .manifests
            .pods()
            .flat_map(|pod| TRUST_FLAGS.into_iter().filter_map(|flag| Some(pod.on_host(pod.flag(flag)?))));
        let named = referenced
            .chain(flagged)
            .map(|path| folders.locate(path))
            .chain(kubelet_files(tree, disk).client_cas)
            .chain(also);
        let real_folders = folders.resolved(disk);
        let is_ours = |path: &PathBuf| !folders.is_a_copy() || real_folders.holds(&disk.resolve(path));
        let mut seen: BTreeSet<_> = own.iter().map(|path| disk.resolve(path)).collect();
        let others: Vec<_> = named.filter(|path| is_ours(path) && seen.insert(disk.resolve(path))).collect();
        for path in others.into_iter().chain(own) {
            match disk.read(&path) {
                Ok(file) => stores.push(Self { path, file, kubeconfig: None }),
                Err(Fault::Absent(_)) => {}
                Err(fault) => return Err(fault.error()),
            }
        }
        if let Some(link) = stores.iter().map(|store| &store.path).find(|path| !is_ours(path)) {
            let message = format!("{} is a link that leads out of this PKI", link.display());
            return Err(Error::refused(message).with_hint("to rehearse, make the copy with `cp -rL`"));
        }
        let mut seen = BTreeSet::new();
        stores.retain(|store| seen.insert(disk.resolve(&store.path)));
        Ok(stores)
    }

    /// It alters nothing where the swaps are made already.
    pub(super) fn swapped(&self, swaps: &[Swap]) -> Result<FileChange> {
        let bytes = match &self.kubeconfig {
            None => swap_in_bundle(&self.file.bytes, swaps),
            Some(kubeconfig) => {
                let values = Some(swap_in_kubeconfig(kubeconfig, swaps)).filter(|values| !values.is_empty());
                let edited = values.map(|values| kubeconfig.with(&values)).transpose();
                edited.map_err(|error| error.about(self.path.display()))?
            }
        };
        Ok(FileChange::rewriting(&self.path, &self.file, bytes.unwrap_or_else(|| self.file.bytes.clone())))
    }

    /// kubeadm's own must be readable. Any other with such an ending may be no kubeconfig at all.
    fn kubeconfigs(tree: &Tree, disk: &dyn Disk) -> Result<Vec<Self>> {
        let mut stores = Vec::new();
        for path in disk.files_in(&tree.folders.kubeconfigs)? {
            let is_kubeadm_s = Leaf::ALL.iter().any(|leaf| leaf.is_kubeconfig() && path.ends_with(leaf.name()));
            let read = || {
                let file = disk.read(&path)?;
                let kubeconfig = Kubeconfig::parse(&file.bytes).map_err(|cause| Fault::damaged(&path, cause))?;
                Ok::<_, Fault>(Self { path: path.clone(), file, kubeconfig: Some(kubeconfig) })
            };
            if is_kubeadm_s {
                stores.push(read().map_err(|fault| fault.error())?);
            } else if has_ending(&path, &KUBECONFIG_ENDINGS) {
                stores.extend(read().ok());
            }
        }
        Ok(stores)
    }

    fn referenced_files(&self) -> impl Iterator<Item = PathBuf> {
        self.kubeconfig.iter().flat_map(Kubeconfig::authorities).filter_map(|source| match source {
            Source::File(name) => Some(parent(&self.path).join(name)),
            Source::Embedded(_) => None,
        })
    }
}

pub(super) fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|ending| own == *ending))
}
