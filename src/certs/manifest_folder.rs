//! Which static pods the files in the manifests' folder run. The kubelet goes by what is in a file, not by its name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::disk::Disk;
use super::layout::{Folders, Leaf};
use super::manifest::Manifest;
use super::pod::{Component, Pod};

pub(crate) struct ManifestFolder {
    /// The components come first. A file that is no manifest is passed over, as the kubelet passes over it.
    files: Vec<(PathBuf, Manifest)>,
}

impl ManifestFolder {
    pub(crate) fn read(disk: &dyn Disk, folders: &Folders) -> Self {
        let read = |path: PathBuf| {
            let manifest = Manifest::parse(Pod::of_manifest(&path)?, &disk.read(&path).ok()?.bytes).ok()?;
            Some((path, manifest))
        };
        let paths = disk.files_in(&folders.manifest_folder()).unwrap_or_default();
        let mut files: Vec<_> = paths.into_iter().filter_map(read).collect();
        for component in Component::ALL {
            let claims = files.iter_mut().filter_map(|(_, it)| Some((Claim::of(it, component, folders)?, it)));
            if let Some((_, manifest)) = claims.min_by_key(|(claim, _)| *claim) {
                manifest.pod = component.into();
            }
        }
        files.sort_by_key(|(_, manifest)| matches!(manifest.pod, Pod::Other(_)));
        Self { files }
    }

    /// Where `pod`'s manifest is. With no better one, a file that is named after it counts though it cannot be read.
    pub(crate) fn path_of(&self, pod: &Pod, disk: &dyn Disk, folders: &Folders) -> Option<PathBuf> {
        let mut named_after = pod.file_names().into_iter().map(|name| folders.manifest_folder().join(name));
        self.file_of(pod).map(|(path, _)| path.clone()).or_else(|| named_after.find(|path| disk.exists(path)))
    }

    /// The component that `pod` is another name for, or else `pod` itself.
    pub(crate) fn true_name(&self, pod: Pod) -> Pod {
        let named = self.files.iter().find(|(path, _)| Pod::of_manifest(path).as_ref() == Some(&pod));
        named.map_or(pod, |(_, manifest)| manifest.pod.clone())
    }

    pub(super) fn of(&self, component: Component) -> Option<&Manifest> {
        self.file_of(&component.into()).map(|(_, manifest)| manifest)
    }

    /// One for each pod: a stray copy of a manifest is no second pod.
    pub(super) fn pods(&self) -> impl Iterator<Item = &Manifest> {
        let mut seen = HashSet::new();
        self.files.iter().map(|(_, manifest)| manifest).filter(move |it| seen.insert((it.namespace(), it.name())))
    }

    /// Every file that defines `component`'s pod. Of several, the kubelet may run any.
    pub(super) fn files_defining(&self, component: Component) -> Vec<&Path> {
        let Some(own) = self.of(component) else { return Vec::new() };
        self.files.iter().filter(|(_, other)| other.is_same_pod_as(own)).map(|(path, _)| path.as_path()).collect()
    }

    fn file_of(&self, pod: &Pod) -> Option<&(PathBuf, Manifest)> {
        self.files.iter().find(|(_, manifest)| manifest.pod == *pod)
    }
}

/// Why a manifest is taken for a component's, the best reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    FileName,
    PodName,
    Program,
}

impl Claim {
    fn of(manifest: &Manifest, component: Component, folders: &Folders) -> Option<Self> {
        let serves_the_tree_s_certificate = || {
            let served = manifest.flag("--cert-file").map(|file| folders.locate(manifest.on_host(file)));
            served.is_some_and(|file| Leaf::EtcdServer.location(folders).files().contains(&file))
        };
        if manifest.pod == component.into() {
            Some(Self::FileName)
        } else if manifest.component() != Some(component) || manifest.namespace().is_some_and(|it| it != "kube-system")
        {
            None
        } else if manifest.name() == Some(component.name()) {
            Some(Self::PodName)
        } else {
            // A node may run a second etcd, as for events.
            (component != Component::Etcd || serves_the_tree_s_certificate()).then_some(Self::Program)
        }
    }
}
