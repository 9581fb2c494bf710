//! What follows an install: other kubeconfigs, restarts and the post-hook.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::pods::LockedPki;
use super::report::RenewReport;
use super::target::{PkiTarget, read_input};
use crate::backends::pki::disk::LocalDisk;
use crate::certs::disk::{Depth, Disk};
use crate::certs::kubeconfig::Kubeconfig;
use crate::certs::layout::Leaf;
use crate::certs::sync::sync;
use crate::ops::Operation;
use crate::support::duration::DEFAULT_TIMEOUT;
use crate::support::files;
use crate::support::hook::Hook;
use crate::support::text::list;
use crate::{Error, Result};

/// What to do once new certificates are in place. Restarts and a hook that an earlier run left pending are done too.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RenewFollowUp {
    /// Restart the static pods that read their certificate only when they start.
    pub restart: bool,
    /// A shell command to run last, with `DAYTWO_RENEWED` and `DAYTWO_RESTART` set.
    pub post_hook: Option<String>,
    /// Other kubeconfigs that hold copies of these credentials, to be updated too.
    pub sync_kubeconfigs: Vec<PathBuf>,
    /// How long each restart and the hook may take. 10 minutes by default.
    pub timeout: Duration,
}

impl Default for RenewFollowUp {
    fn default() -> Self {
        Self { restart: false, post_hook: None, sync_kubeconfigs: Vec::new(), timeout: DEFAULT_TIMEOUT }
    }
}

impl RenewFollowUp {
    /// A mistyped path stops the run before anything changes.
    pub(super) fn check_kubeconfigs(&self) -> Result<()> {
        self.sync_kubeconfigs.iter().try_for_each(|path| read_kubeconfig(path).map(drop))
    }
}

pub(super) struct FollowUp<'a> {
    pub(super) op: &'a Operation<'a>,
    pub(super) target: &'a PkiTarget,
    pub(super) options: &'a RenewFollowUp,
}

impl FollowUp<'_> {
    /// One step's failure does not keep the others from being tried. After Ctrl-C no restart or hook starts, and
    /// the report's error names each.
    pub(super) fn run(&self, pki: &mut LockedPki, report: &mut RenewReport) {
        let mut errors = Vec::new();
        for path in &self.options.sync_kubeconfigs {
            // A later run would not know that a copy has to go back to a certificate that expires sooner.
            match self.op.uninterrupted(|| self.sync_kubeconfig(path, &report.renewed)) {
                Ok(true) => report.synced.push(path.display().to_string()),
                Ok(false) => {}
                Err(error) => errors.push(error),
            }
        }
        if self.options.restart {
            let (restarted, result) = pki.run_pending_restarts(self.op);
            report.restarted = restarted.iter().map(ToString::to_string).collect();
            errors.extend(result.err());
        }
        if let Some(script) = self.options.post_hook.as_deref().filter(|_| !pki.pending.hook.is_empty()) {
            if self.op.cluster.interrupt.is_raised() && !errors.is_empty() {
                errors.push(Error::incomplete("the --post-hook command was not run"));
            } else {
                errors.extend(self.run_post_hook(pki, script).err());
            }
        }
        errors.into_iter().for_each(|error| report.add_error(error));
        if report.renewed.iter().any(|name| name == Leaf::Kubelet.name()) {
            self.op.warn("the kubelet uses its new certificate only after `systemctl restart kubelet`");
        }
    }

    /// False when the file needed no change.
    fn sync_kubeconfig(&self, path: &Path, changed: &[String]) -> Result<bool> {
        let changed: Vec<_> = changed.iter().filter_map(|name| Leaf::named(name).ok()).collect();
        let synced = sync(&read_kubeconfig(path)?, &self.target.observe(Depth::Full)?, &changed);
        let synced = synced.map_err(|error| error.about(path.display()))?;
        if !synced.has_copy {
            let path = path.display();
            self.op.warn(&format!("{path} was not updated: it embeds no copy of a certificate from this PKI"));
        }
        if synced.updated.is_empty() {
            return Ok(false);
        }
        let access = LocalDisk.read(path).map_err(|fault| fault.error())?.access;
        self.op.step(&format!("updating {}", path.display()), || {
            files::replace(&LocalDisk.resolve(path), &synced.bytes, access)
                .map_err(|cause| Error::io("write", path, cause))
        })?;
        self.op.say(&format!("Updated {} in {}", list(&synced.updated), path.display()));
        Ok(true)
    }

    fn run_post_hook(&self, pki: &mut LockedPki, script: &str) -> Result<()> {
        if self.op.cluster.is_known_snapshot() {
            self.op.warn("the --post-hook command was not run: this cluster is a snapshot");
            return Ok(());
        }
        let renewed: Vec<_> = pki.pending.hook.iter().map(String::as_str).collect();
        let restart: Vec<_> = pki.pending.hook_components().into_iter().map(|component| component.name()).collect();
        let (renewed, restart) = (renewed.join(" "), restart.join(" "));
        let hook = Hook { flag: "--post-hook", script, timeout: self.op.timeout };
        self.op.step("starting the --post-hook command", || {
            hook.run(&[("DAYTWO_RENEWED", &renewed), ("DAYTWO_RESTART", &restart)], self.op.waiter()).map_err(|error| {
                error.with_hint("the new certificates are in place; the next run with --post-hook runs the hook again")
            })
        })?;
        pki.pending.hook.clear();
        pki.save_pending()
    }
}

fn read_kubeconfig(path: &Path) -> Result<Kubeconfig> {
    Kubeconfig::parse(&read_input(path)?).map_err(|error| error.about(path.display()))
}
