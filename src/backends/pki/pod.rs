//! A static pod: its manifest, and the process that the kubelet runs from it.

use std::path::PathBuf;
use std::time::Duration;

use super::batch::failed;
use super::disk::LocalDisk;
use super::{probe, process};
use crate::certs::certificate::Certificate;
use crate::certs::disk::Disk;
use crate::certs::layout::Folders;
use crate::certs::manifest::Manifest;
use crate::certs::manifest_folder::ManifestFolder;
use crate::certs::pending::{Instance, ProcessIdentity};
use crate::certs::pod::{Component, Pod};
use crate::support::files::{self, Access};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// Kubernetes starts a self-signed certificate this long before the moment it makes it.
const SELF_SIGNED_BACKDATING: Duration = Duration::from_secs(3600);
/// A pod with no known health check is healthy once it has run this long.
const SETTLING_TIME: Duration = Duration::from_secs(5);

pub(crate) struct StaticPod {
    pub(crate) path: PathBuf,
    pub(crate) manifest: Manifest,
    /// Why the kubelet may be running it from another file than `path`.
    pub(crate) ambiguity: Option<String>,
    access: Access,
}

impl StaticPod {
    /// `None` when it has no manifest, and so is run some other way or not at all.
    pub(crate) fn find(folders: &Folders, pod: &Pod) -> Result<Option<Self>> {
        let manifests = ManifestFolder::read(&LocalDisk, folders);
        let Some(path) = manifests.path_of(pod, &LocalDisk, folders) else { return Ok(None) };
        Ok(Some(Self { ambiguity: manifests.ambiguity(pod), ..Self::read(path, pod.clone())? }))
    }

    pub(super) fn read(path: PathBuf, pod: Pod) -> Result<Self> {
        let file = LocalDisk.read(&path).map_err(|fault| fault.error())?;
        let manifest = Manifest::parse(pod, &file.bytes).map_err(|error| error.about(path.display()))?;
        Ok(Self { path, manifest, ambiguity: None, access: file.access })
    }

    /// It has a manifest, whether or not that can be read.
    pub(crate) fn exists(folders: &Folders, pod: &Pod) -> bool {
        ManifestFolder::read(&LocalDisk, folders).path_of(pod, &LocalDisk, folders).is_some()
    }

    pub(crate) fn identify(&self, time: Timestamp) -> ProcessIdentity {
        let certificate = self.self_signed_certificate().map(|served| Instance {
            id: served.fingerprint(),
            started: served.not_before.after(SELF_SIGNED_BACKDATING),
        });
        ProcessIdentity { time, process: self.process(), certificate }
    }

    pub(crate) fn check_health(&self, now: Timestamp) -> Result<()> {
        match self.manifest.health_check() {
            Some(check) => probe::check_health(&check),
            None if self.process().is_some_and(|process| process.started.after(SETTLING_TIME) <= now) => Ok(()),
            None => Err(Error::failed(format!("it has not yet run for {}s", SETTLING_TIME.as_secs()))),
        }
    }

    pub(super) fn has_process(&self) -> bool {
        self.process().is_some()
    }

    fn process(&self) -> Option<Instance> {
        match self.manifest.pod {
            Pod::Component(_) => process::with_command(&self.manifest.command()),
            Pod::Other(_) => process::in_container(&self.manifest.container()?),
        }
    }

    /// The one that it made when it started.
    fn self_signed_certificate(&self) -> Option<Certificate> {
        let address = self.manifest.address()?;
        if self.manifest.component() == Some(Component::ApiServer) {
            return probe::loopback_certificate(&address).ok()?;
        }
        self.manifest.serves_self_signed().then(|| probe::served_certificate(&address).ok())?
    }

    pub(crate) fn restarted_manifest(&self, now: Timestamp) -> Result<String> {
        self.manifest.restarted(now).map_err(|error: Error| error.about(self.path.display()))
    }

    /// By rename, so that no kill can leave the pod without a manifest.
    pub(crate) fn request_restart(&self, now: Timestamp) -> Result<()> {
        let text = self.restarted_manifest(now)?;
        tracing::info!("writing {}", self.path.display());
        files::replace(&LocalDisk.resolve(&self.path), text.as_bytes(), self.access)
            .map_err(failed("write", &self.path))
    }
}
