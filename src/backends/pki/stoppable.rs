//! Stops a static pod for a while, by giving its manifest a name that the kubelet passes over.

use std::fs;
use std::path::PathBuf;

use rustix::process::Signal;

use super::batch::failed;
use super::pod::StaticPod;
use super::{probe, process};
use crate::certs::layout::Folders;
use crate::certs::pod::{Component, Pod};
use crate::support::files;
use crate::{Error, Result};

/// `.etcd.yaml.daytwo-stopped`. It stays in its folder, so one rename does it and every byte and attribute stays.
const SUFFIX: &str = "daytwo-stopped";

pub(crate) struct StoppablePod {
    pub(crate) pod: StaticPod,
    /// Where the kubelet reads it.
    running: PathBuf,
}

impl StoppablePod {
    /// Running or stopped. `None` when it has no manifest.
    pub(crate) fn find(folders: &Folders, component: Component) -> Result<Option<Self>> {
        if let Some(pod) = StaticPod::find(folders, &component.into())? {
            return match &pod.ambiguity {
                Some(cause) => Err(Error::refused(format!("{component} cannot be stopped: {cause}"))),
                None => Ok(Some(Self { running: pod.path.clone(), pod })),
            };
        }
        let folder = folders.manifest_folder();
        let stopped = fs::read_dir(&folder).into_iter().flatten().flatten().filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let running = folder.join(name.strip_prefix('.')?.strip_suffix(SUFFIX)?.strip_suffix('.')?);
            let runs = StaticPod::read(entry.path(), Pod::of_manifest(&running)?).ok()?;
            let pod = StaticPod::read(entry.path(), component.into()).ok()?;
            (runs.manifest.component() == Some(component)).then_some(Self { pod, running })
        });
        Ok(stopped.min_by_key(|found| found.running.clone()))
    }

    pub(crate) fn stop(&mut self) -> Result<()> {
        self.move_to(files::hidden_sibling(&self.running, SUFFIX))
    }

    pub(crate) fn start(&mut self) -> Result<()> {
        self.move_to(self.running.clone())
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.pod.path != self.running
    }

    /// A kubelet that has not heard from an API server since it started ends no pod, though it restarts none whose
    /// manifest is gone.
    pub(crate) fn end_process(&self, signal: Signal) {
        process::signal(&self.pod.manifest.command(), signal);
    }

    /// A wrapper may hide its process, and then its port tells.
    pub(crate) fn still_runs(&self) -> bool {
        let has_tls_port = self.pod.manifest.component() != Some(Component::Etcd);
        self.pod.has_process() || self.pod.manifest.address().is_some_and(|it| has_tls_port && !probe::is_closed(&it))
    }

    fn move_to(&mut self, path: PathBuf) -> Result<()> {
        if self.pod.path != path {
            tracing::info!("renaming {} to {}", self.pod.path.display(), path.display());
            fs::rename(&self.pod.path, &path).map_err(failed("rename", &self.pod.path))?;
            self.pod.path = path;
        }
        files::sync_directory(files::parent(&self.running)).map_err(failed("write", &self.running))
    }
}
