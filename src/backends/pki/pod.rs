//! A control-plane static pod: its manifest, and the process that the kubelet runs from it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::batch::failed;
use super::disk::LocalDisk;
use super::probe;
use crate::certs::disk::Disk;
use crate::certs::layout::{Component, Folders};
use crate::certs::manifest::{Address, Manifest};
use crate::certs::pending::{Instance, ProcessIdentity};
use crate::support::files::{self, Access};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// Kubernetes starts a self-signed certificate this long before the moment it makes it.
const SELF_SIGNED_BACKDATING: Duration = Duration::from_secs(3600);
/// The unit of a start time in /proc.
const TICKS_PER_SECOND: i64 = 100;

pub(crate) struct StaticPod {
    pub(crate) path: PathBuf,
    manifest: Manifest,
    access: Access,
}

impl StaticPod {
    /// `None` when the component has no manifest, and so is run some other way or not at all.
    pub(crate) fn find(folders: &Folders, component: Component) -> Result<Option<Self>> {
        let names = folders.manifests(component);
        let Some(path) = names.into_iter().find(|path| LocalDisk.exists(path)) else { return Ok(None) };
        let file = LocalDisk.read(&path).map_err(|fault| fault.error())?;
        let manifest = Manifest::parse(component, &file.bytes).map_err(|error| error.about(path.display()))?;
        Ok(Some(Self { path, manifest, access: file.access }))
    }

    /// It has a manifest, whether or not that can be read.
    pub(crate) fn exists(folders: &Folders, component: Component) -> bool {
        folders.manifests(component).into_iter().any(|path| LocalDisk.exists(&path))
    }

    pub(crate) fn address(&self) -> Address {
        self.manifest.address()
    }

    pub(crate) fn identify(&self, time: Timestamp) -> ProcessIdentity {
        let served =
            self.manifest.serves_self_signed().then(|| probe::served_certificate(&self.address()).ok()).flatten();
        let certificate = served.map(|served| Instance {
            id: served.fingerprint(),
            started: served.not_before.after(SELF_SIGNED_BACKDATING),
        });
        ProcessIdentity { time, process: oldest_process(&self.manifest.command()), certificate }
    }

    pub(crate) fn check_health(&self) -> Result<()> {
        probe::check_health(&self.manifest.health_check())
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

/// Among the processes with this command line, on our network as a host-network pod is.
fn oldest_process(command: &[&str]) -> Option<Instance> {
    let (program, arguments) = command.split_first()?;
    let network = fs::read_link("/proc/self/ns/net").ok();
    let start_of = |process: PathBuf| {
        let line = fs::read_to_string(process.join("cmdline")).ok()?;
        let mut words = line.split_terminator('\0');
        let same = Path::new(words.next()?).file_name() == Path::new(program).file_name()
            && words.eq(arguments.iter().copied())
            && fs::read_link(process.join("ns/net")).ok().is_none_or(|own| Some(own) == network);
        let stat = fs::read_to_string(same.then(|| process.join("stat"))?).ok()?;
        // The 22nd field. The second is a name in brackets that may hold anything.
        stat.rsplit_once(')')?.1.split_whitespace().nth(19)?.parse::<i64>().ok()
    };
    let ticks = fs::read_dir("/proc").ok()?.flatten().filter_map(|entry| start_of(entry.path())).min()?;
    let statistics = fs::read_to_string("/proc/stat").ok()?;
    let booted: i64 = statistics.lines().find_map(|line| line.strip_prefix("btime "))?.parse().ok()?;
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    let started = Timestamp::from_unix(booted.saturating_add(ticks / TICKS_PER_SECOND));
    Some(Instance { id: format!("{}+{ticks}", boot.trim()), started })
}
