//! Which static pods the files in the manifests' folder run. The kubelet goes by what is in a file, not by its name.

use std::path::PathBuf;

use super::disk::Disk;
use super::layout::Folders;
use super::manifest::Manifest;
use super::pod::{Component, Pod};

/// Where `pod`'s manifest is. One that is named after it counts even if it cannot be read.
pub(crate) fn path_of(disk: &dyn Disk, folders: &Folders, pod: &Pod) -> Option<PathBuf> {
    named_after(disk, folders, pod).or_else(|| match pod {
        Pod::Component(_) => read_all(disk, folders).into_iter().find(|(_, it)| it.pod == *pod).map(|(path, _)| path),
        Pod::Other(_) => None,
    })
}

/// `None` also when it cannot be read, which tells nothing about a certificate.
pub(super) fn read(disk: &dyn Disk, folders: &Folders, component: Component) -> Option<Manifest> {
    let file = disk.read(&path_of(disk, folders, &component.into())?).ok()?;
    Manifest::parse(component.into(), &file.bytes).ok()
}

/// One for each pod. A stray copy is no second pod, and a file that is no manifest is passed over.
pub(super) fn read_all(disk: &dyn Disk, folders: &Folders) -> Vec<(PathBuf, Manifest)> {
    let read_one = |path: PathBuf| {
        let mut manifest = Manifest::parse(Pod::of_manifest(&path)?, &disk.read(&path).ok()?.bytes).ok()?;
        // A second etcd, as for events, runs the same program under another pod name.
        let component = manifest.component().filter(|component| manifest.name() == Some(component.name()));
        if let Some(pod) = component.map(Pod::from).filter(|pod| named_after(disk, folders, pod).is_none()) {
            manifest.pod = pod;
        }
        Some((path, manifest))
    };
    let paths = disk.files_in(&folders.manifest_folder()).unwrap_or_default();
    let mut found: Vec<_> = paths.into_iter().filter_map(read_one).collect();
    found.sort_by_key(|(_, manifest)| matches!(manifest.pod, Pod::Other(_)));
    let mut kept: Vec<(PathBuf, Manifest)> = Vec::new();
    for (path, manifest) in found {
        if !kept.iter().any(|(_, first)| first.is_same_pod_as(&manifest)) {
            kept.push((path, manifest));
        }
    }
    kept
}

fn named_after(disk: &dyn Disk, folders: &Folders, pod: &Pod) -> Option<PathBuf> {
    pod.file_names().into_iter().map(|name| folders.manifest_folder().join(name)).find(|path| disk.exists(path))
}
