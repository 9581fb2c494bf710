//! What a certificate's peer is told to accept, by its flags or its configuration.

use std::path::{Path, PathBuf};

use super::entry::CertificateEntry;
use super::inspection::{Inspection, Trusted};
use super::problem::ProblemCode;
use crate::Error;
use crate::certs::certificate::Chain;
use crate::certs::credential::{Credential, unloadable_certificates};
use crate::certs::disk::Fault;
use crate::certs::extensions::Purpose;
use crate::certs::layout::Leaf;
use crate::certs::manifest::Manifest;
use crate::support::secrets::shown_path;
use crate::support::severity::Severity;

/// The file of CAs by which the peer of `leaf` verifies it, where one is named.
pub(super) fn ca_file(inspection: &Inspection<'_>, leaf: Leaf, of_kubelet: Option<&Path>) -> Option<PathBuf> {
    let file =
        |manifest: Option<&Manifest>, flag| inspection.file_of(manifest?, flag).filter(|file| inspection.covers(file));
    let (api_server, etcd) = (inspection.api_server, inspection.etcd);
    match leaf {
        Leaf::ApiServer => None,
        Leaf::ApiServerKubeletClient => of_kubelet.map(Into::into),
        Leaf::FrontProxyClient => file(api_server, "--requestheader-client-ca-file"),
        Leaf::EtcdServer => file(api_server, "--etcd-cafile"),
        Leaf::EtcdPeer => file(etcd, "--peer-trusted-ca-file"),
        Leaf::EtcdHealthcheckClient => file(etcd, "--trusted-ca-file"),
        // An external etcd's flags are out of sight, and kubeadm has one CA for it and its clients.
        Leaf::ApiServerEtcdClient => file(etcd, "--trusted-ca-file").or_else(|| file(api_server, "--etcd-cafile")),
        Leaf::Admin | Leaf::SuperAdmin | Leaf::ControllerManager | Leaf::Scheduler | Leaf::Kubelet => {
            file(api_server, "--client-ca-file")
        }
    }
}

/// Adds what the peer of one of the tree's own leaves asks for, beyond the tree's CA.
pub(super) fn check_leaf(
    inspection: &Inspection<'_>,
    leaf: Leaf,
    entry: &mut CertificateEntry,
    ca_file: Option<&Path>,
) {
    let (tree, ca) = (inspection.tree, leaf.ca());
    let Ok(credential) = tree.credential(leaf) else { return };
    let is_judged = |file: &Path| {
        inspection.is_same_file(file, &ca.files(&tree.folders).certificate)
            && (tree.manages(ca) || tree.authority(ca).is_ok())
    };
    if let Some(file) = ca_file.filter(|file| !is_judged(file)) {
        add_ca_file(inspection, entry, credential, leaf.purposes(), file);
    }
}

/// Judges `credential` as a peer does that trusts the CAs in `file`.
pub(super) fn add_ca_file(
    inspection: &Inspection<'_>,
    entry: &mut CertificateEntry,
    credential: &Credential,
    purposes: &[Purpose],
    file: &Path,
) {
    match read_ca_file(inspection, file) {
        Ok(bundle) => {
            let trusted = Trusted { name: &shown_path(file), bundle: &bundle, judged: None };
            inspection.add_path(entry, credential, purposes, &trusted);
        }
        Err(fault) => entry.add(ProblemCode::CaProblem, fault.severity(), format!("its CA: {}", fault.message())),
    }
}

pub(super) fn read_ca_file(inspection: &Inspection<'_>, file: &Path) -> Result<Chain, Fault> {
    loadable_cas(file, &inspection.disk.read(file)?.bytes)
}

pub(super) fn loadable_cas(file: &Path, bytes: &[u8]) -> Result<Chain, Fault> {
    let bundle = Chain::read(bytes).map_err(|cause| Fault::damaged(file, cause))?;
    unloadable_certificates(file, bytes).map_or(Ok(bundle), |cause| Err(Fault::Damaged(Error::failed(cause))))
}

/// Extension API servers, such as metrics-server, take the front proxy only under these names.
pub(super) fn check_proxy_name(inspection: &Inspection<'_>, entry: &mut CertificateEntry, credential: &Credential) {
    const FLAG: &str = "--requestheader-allowed-names";
    let values = inspection.api_server.iter().flat_map(|pod| pod.flags(FLAG));
    let names: Vec<_> = values.flat_map(|value| value.split(',')).filter(|name| !name.is_empty()).collect();
    if !names.is_empty() && !names.iter().any(|name| credential.certificate().subject.has_common_name(name)) {
        entry.add(ProblemCode::Rejected, Severity::Critical, format!("its CN is not in kube-apiserver's {FLAG}"));
    }
}
