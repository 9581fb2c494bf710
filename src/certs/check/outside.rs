//! What the control plane loads besides kubeadm's certificates, as its flags and its configuration say.

use std::path::{Path, PathBuf};

use super::entry::CertificateEntry;
use super::inspection::{Inspection, Trusted};
use super::problem::ProblemCode;
use crate::certs::certificate::{Certificate, Chain};
use crate::certs::config::{EtcdClientFiles, KubeadmConfig};
use crate::certs::credential::{Credential, unloadable_certificates};
use crate::certs::disk::{Depth, Fault};
use crate::certs::extensions::Purpose;
use crate::certs::key::{PrivateKey, PublicKey};
use crate::certs::layout::{Ca, Leaf, LeafLocation, Pair};
use crate::certs::manifest::Manifest;
use crate::certs::pem;
use crate::certs::pod::Component;
use crate::support::severity::Severity;

const ETCD_CLIENT: &str = "external-etcd-client";
const SERVICE_ACCOUNT: &str = "sa";

/// The API server's certificate for an external etcd, unless that is the tree's own `apiserver-etcd-client`.
pub(super) fn etcd_client(inspection: &Inspection<'_>, config: &KubeadmConfig) -> Option<CertificateEntry> {
    let (tree, disk) = (inspection.tree, inspection.disk);
    let EtcdClientFiles { pair, ca } = config.etcd_client.clone().or_else(|| {
        let flag = |name| inspection.api_server.as_ref()?.flag(name).map(PathBuf::from);
        let pair = Pair { certificate: flag("--etcd-certfile")?, key: flag("--etcd-keyfile")? };
        Some(EtcdClientFiles { pair, ca: flag("--etcd-cafile") })
    })?;
    let pair = Pair { certificate: tree.folders.locate(pair.certificate), key: tree.folders.locate(pair.key) };
    let is_the_tree_s = tree.leaves.contains_key(&Leaf::ApiServerEtcdClient)
        && pair.certificate.ends_with(format!("{}.crt", Leaf::ApiServerEtcdClient));
    let was_not_copied = tree.folders.is_a_copy() && config.etcd_client.is_none() && !disk.exists(&pair.certificate);
    if is_the_tree_s || was_not_copied || !tree.leaves.contains_key(&Leaf::ApiServer) {
        return None;
    }
    let credential = match Credential::observe(disk, LeafLocation::Pair(pair), tree.depth) {
        Ok(credential) => credential,
        Err(fault) => return Some(CertificateEntry::faulty(ETCD_CLIENT, &fault)),
    };
    let mut entry = CertificateEntry { externally_managed: true, ..inspection.loaded(ETCD_CLIENT, &credential) };
    if let Some(ca_file) = ca {
        add_ca_file(inspection, &mut entry, &credential, Purpose::Client, &ca_file);
    }
    Some(entry)
}

/// Judges `credential` as a peer does that trusts the CAs in `file`.
pub(super) fn add_ca_file(
    inspection: &Inspection<'_>,
    entry: &mut CertificateEntry,
    credential: &Credential,
    purpose: Purpose,
    file: &Path,
) {
    let file = inspection.tree.folders.locate(file);
    let read = inspection.disk.read(&file).and_then(|found| {
        let bundle = Chain::read(&found.bytes).map_err(|cause| Fault::damaged(&file, cause))?;
        Ok((bundle, unloadable_certificates(&file, &found.bytes)))
    });
    match read {
        Ok((_, Some(cause))) => entry.add(ProblemCode::CaProblem, Severity::Critical, format!("its CA: {cause}")),
        Ok((bundle, None)) => {
            let trusted = Trusted { name: &file.to_string_lossy(), bundle: &bundle, judged: None };
            inspection.add_path(entry, credential, &[purpose], &trusted);
        }
        Err(fault) => entry.add(ProblemCode::CaProblem, fault.severity(), format!("its CA: {}", fault.message())),
    }
}

/// The controller manager loads its signer only once it leads, so a restart can look healthy and fail weeks later.
pub(super) fn check_signer(inspection: &Inspection<'_>, entry: &mut CertificateEntry) {
    let folders = &inspection.tree.folders;
    let manifest = Manifest::read(inspection.disk, folders, Component::ControllerManager);
    let (Some(manifest), Ok(authority)) = (manifest, inspection.tree.authority(Ca::Kubernetes)) else { return };
    let Pair { certificate, key } = Ca::Kubernetes.files(folders);
    let names = |flag, file: &Path| manifest.flag(flag).is_some_and(|named| folders.locate(named) == file);
    let (file, cause) = if names("--cluster-signing-key-file", &key) && authority.is_external() {
        (key, "it does not exist")
    } else if names("--cluster-signing-cert-file", &certificate) && !authority.bundle.rest.is_empty() {
        (certificate, "it must hold exactly one certificate")
    } else {
        return;
    };
    let message = format!("kube-controller-manager signs with {}, and cannot load it: {cause}", file.display());
    entry.add(ProblemCode::Unloadable, Severity::Critical, message);
}

/// They never expire, so they have a row only when something is wrong with them.
pub(super) fn service_account_keys(inspection: &Inspection<'_>) -> Option<CertificateEntry> {
    let tree = inspection.tree;
    let [private, public] = tree.folders.service_account_keys();
    let is_in_use = inspection.api_server.as_ref().is_none_or(|pod| {
        let names = |flag, file: &Path| pod.flag(flag).is_some_and(|named| tree.folders.locate(named) == file);
        names("--service-account-signing-key-file", &private) && names("--service-account-key-file", &public)
    });
    if !is_in_use || tree.depth == Depth::Public || !tree.leaves.contains_key(&Leaf::ApiServer) {
        return None;
    }
    match compare_keys(inspection, &private, &public) {
        Ok(true) | Err(Fault::Forbidden(_)) => None,
        Ok(false) => {
            let mut entry = CertificateEntry::new(SERVICE_ACCOUNT);
            let message = format!("{} lacks the public half of sa.key, so new tokens are refused", public.display());
            entry.add(ProblemCode::KeyMismatch, Severity::Critical, message);
            Some(entry)
        }
        Err(fault) => Some(CertificateEntry::faulty(SERVICE_ACCOUNT, &fault)),
    }
}

/// The public file may hold several keys, and each as a certificate or a private key.
fn compare_keys(inspection: &Inspection<'_>, private: &Path, public: &Path) -> Result<bool, Fault> {
    let (private_bytes, public_bytes) = (inspection.disk.read(private)?.bytes, inspection.disk.read(public)?.bytes);
    let key = PrivateKey::read(&private_bytes).map_err(|fault| Fault::damaged(private, fault))?;
    let text = pem::text(&public_bytes);
    let public_half = |block: pem::Block<'_>| match block.decode().ok()? {
        _ if block.is_private_key() => Some(PrivateKey::read(text.get(block.place)?.as_bytes()).ok()?.public),
        der if block.is_certificate() => Some(Certificate::from_der(der).ok()?.public_key),
        der => Some(PublicKey::from_der(&der)),
    };
    let is_listed = pem::blocks(&text).filter_map(public_half).any(|listed| listed == key.public);
    for (path, bytes) in [(private, &private_bytes), (public, &public_bytes)].into_iter().filter(|_| is_listed) {
        if let Some(cause) = pem::unloadable(bytes, |_| true) {
            return Err(Fault::damaged(path, format_args!("Kubernetes cannot load it: {cause}")));
        }
    }
    Ok(is_listed)
}
