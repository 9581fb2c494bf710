//! A backup in the manifests' folder, which the kubelet may run in place of the manifest.

use std::collections::BTreeMap;

use super::entry::CertificateEntry;
use super::problem::ProblemCode;
use crate::certs::layout::Leaf;
use crate::certs::manifest_folder::ManifestFolder;
use crate::certs::pod::Component;
use crate::support::severity::Severity;

pub(super) fn check(manifests: &ManifestFolder, entries: &mut BTreeMap<Leaf, CertificateEntry>) {
    for component in Component::ALL {
        if let Some((entry, message)) =
            entries.get_mut(&Leaf::of(component)).zip(manifests.ambiguity(&component.into()))
        {
            entry.add(ProblemCode::DuplicateManifest, Severity::Warning, message);
        }
    }
}
