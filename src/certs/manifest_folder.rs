//! Which static pods the files in the manifests' folder run. The kubelet goes by what is in a file, not by its name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::disk::Disk;
use super::layout::{Folders, Leaf};
use super::manifest::Manifest;
use super::pod::{Component, Pod};
use crate::support::text::list;

pub(crate) struct ManifestFolder {
    /// Of those that define one pod, the likeliest to be the operator's own comes first.
    files: Vec<(PathBuf, Manifest)>,
    /// Files that are no manifests. The kubelet passes over them.
    damaged: Vec<PathBuf>,
}

impl ManifestFolder {
    pub(crate) fn read(disk: &dyn Disk, folders: &Folders) -> Self {
        let (mut files, mut damaged) = (Vec::new(), Vec::new());
        for path in disk.files_in(&folders.manifest_folder()).unwrap_or_default() {
            let Some((pod, file)) = Pod::of_manifest(&path).and_then(|pod| Some((pod, disk.read(&path).ok()?))) else {
                continue;
            };
            match Manifest::parse(pod, &file.bytes) {
                Ok(manifest) => files.push((path, manifest)),
                Err(_) => damaged.push(path),
            }
        }
        for component in Component::ALL {
            let claims = files.iter_mut().filter_map(|(_, it)| Some((Claim::of(it, component, folders)?, it)));
            if let Some((_, manifest)) = claims.min_by_key(|(claim, _)| *claim) {
                manifest.pod = component.into();
            }
        }
        files.sort_by_key(|(_, it)| (matches!(it.pod, Pod::Other(_)), it.name() != Some(it.pod.name())));
        Self { files, damaged }
    }

    /// The file to change for a restart of `pod`. One that is named after it counts even if it cannot be used, so
    /// that a typing mistake in it is reported, and its backup is not changed in its place.
    pub(crate) fn path_of(&self, pod: &Pod, disk: &dyn Disk, folders: &Folders) -> Option<PathBuf> {
        let known = self.damaged_file_of(pod).or(self.file_of(pod).map(|(path, _)| path.as_path()));
        let mut named_after = pod.file_names().into_iter().map(|name| folders.manifest_folder().join(name));
        known.map(PathBuf::from).or_else(|| named_after.find(|path| disk.exists(path)))
    }

    /// The component that `pod` is another name for, or else `pod` itself.
    pub(crate) fn true_name(&self, pod: Pod) -> Pod {
        let named = self.files.iter().find(|(path, _)| is_named_after(path, &pod));
        named.map_or(pod, |(_, manifest)| manifest.pod.clone())
    }

    /// Why the kubelet may not be running `pod` from the file that the operator thinks.
    pub(crate) fn ambiguity(&self, pod: &Pod) -> Option<String> {
        let (path, own) = self.file_of(pod)?;
        if let Some(damaged) = self.damaged_file_of(pod) {
            let (damaged, path) = (damaged.display(), path.display());
            return Some(format!("{damaged} is not a pod manifest, so {pod} may run from {path}; fix or remove it"));
        }
        let same = self.files.iter().filter(|(_, other)| other.is_same_pod_as(own));
        let paths: Vec<_> = same.map(|(path, _)| path.display()).collect();
        (paths.len() > 1).then(|| {
            format!("the kubelet may run {pod} from any of {}; move all but one out of that directory", list(paths))
        })
    }

    pub(super) fn of(&self, component: Component) -> Option<&Manifest> {
        self.file_of(&component.into()).map(|(_, manifest)| manifest)
    }

    /// One for each pod: a stray copy of a manifest is no second pod.
    pub(super) fn pods(&self) -> impl Iterator<Item = &Manifest> {
        let mut seen = HashSet::new();
        self.files.iter().map(|(_, manifest)| manifest).filter(move |it| seen.insert((it.namespace(), it.name())))
    }

    fn file_of(&self, pod: &Pod) -> Option<&(PathBuf, Manifest)> {
        self.files.iter().find(|(_, manifest)| manifest.pod == *pod)
    }

    /// `None` also when a sound one is named after `pod` too.
    fn damaged_file_of(&self, pod: &Pod) -> Option<&Path> {
        let has_sound_one = self.files.iter().any(|(path, _)| is_named_after(path, pod));
        self.damaged.iter().map(PathBuf::as_path).find(|path| !has_sound_one && is_named_after(path, pod))
    }
}

pub(crate) fn is_named_after(path: &Path, pod: &Pod) -> bool {
    Pod::of_manifest(path).as_ref() == Some(pod)
}

/// Why a manifest is taken for a component's, the best reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    FileName,
    PodName,
    Credentials,
}

impl Claim {
    fn of(manifest: &Manifest, component: Component, folders: &Folders) -> Option<Self> {
        if manifest.pod == component.into() {
            return Some(Self::FileName);
        }
        if manifest.component() != Some(component) || manifest.namespace().is_some_and(|it| it != "kube-system") {
            return None;
        }
        if manifest.name() == Some(component.name()) {
            return Some(Self::PodName);
        }
        // A node may run a second scheduler, or a second etcd for events.
        let flag = match component {
            Component::Etcd => "--cert-file",
            Component::ApiServer => "--tls-cert-file",
            Component::ControllerManager | Component::Scheduler => "--kubeconfig",
        };
        let named = folders.locate(manifest.on_host(manifest.flag(flag)?));
        Leaf::of(component).location(folders).files().contains(&named).then_some(Self::Credentials)
    }
}
