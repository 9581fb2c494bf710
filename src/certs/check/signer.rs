//! The CA as the controller manager loads it, to sign the kubelets' requests.

use std::path::Path;

use super::entry::CertificateEntry;
use super::inspection::Inspection;
use super::problem::ProblemCode;
use crate::certs::layout::{Ca, Pair};
use crate::certs::pod::Component;
use crate::support::severity::Severity;

/// The controller manager loads its signer only once it leads, so a restart can look healthy and fail weeks later.
pub(super) fn check(inspection: &Inspection<'_>, entry: &mut CertificateEntry) {
    let folders = &inspection.tree.folders;
    let manifest = inspection.tree.manifests.of(Component::ControllerManager);
    let (Some(manifest), Ok(authority)) = (manifest, inspection.tree.authority(Ca::Kubernetes)) else { return };
    let Pair { certificate, key } = Ca::Kubernetes.files(folders);
    let names = |flag, file: &Path| inspection.file_of(manifest, flag).is_some_and(|named| named == file);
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
