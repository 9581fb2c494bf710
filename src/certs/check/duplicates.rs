//! A backup in the manifests' folder, which the kubelet may run in place of the manifest.

use std::collections::BTreeMap;

use super::entry::CertificateEntry;
use super::problem::ProblemCode;
use crate::certs::layout::Leaf;
use crate::certs::manifest_folder::ManifestFolder;
use crate::certs::pod::Component;
use crate::support::severity::Severity;
use crate::support::text::list;

pub(super) fn check(manifests: &ManifestFolder, entries: &mut BTreeMap<Leaf, CertificateEntry>) {
    for (component, leaf) in [
        (Component::Etcd, Leaf::EtcdServer),
        (Component::ApiServer, Leaf::ApiServer),
        (Component::ControllerManager, Leaf::ControllerManager),
        (Component::Scheduler, Leaf::Scheduler),
    ] {
        let files = manifests.files_defining(component);
        if let Some(entry) = entries.get_mut(&leaf).filter(|_| files.len() > 1) {
            let message = format!(
                "the kubelet may run {component} from any of {}; move all but one out of that directory",
                list(files.iter().map(|path| path.display()))
            );
            entry.add(ProblemCode::DuplicateManifest, Severity::Warning, message);
        }
    }
}
