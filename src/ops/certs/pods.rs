//! Restarts static pods one at a time, and keeps track of the restarts that are pending.

use std::collections::BTreeMap;

use crate::backends::pki::pod::StaticPod;
use crate::backends::pki::workspace::Workspace;
use crate::certs::layout::{Component, Folders};
use crate::certs::pending::{InterruptedRestarts, PendingActions, ProcessIdentity};
use crate::ops::Cluster;
use crate::ops::Operation;
use crate::support::duration;
use crate::support::text::list;
use crate::support::wait::Poll;
use crate::{Error, ErrorKind, Result};

/// For each manifest that was changed, the process that ran before.
type Requested = BTreeMap<Component, ProcessIdentity>;

/// The lock on a PKI, and the pending actions that were read under it.
pub(super) struct LockedPki {
    pub(super) workspace: Workspace,
    pub(super) pending: PendingActions,
}

impl LockedPki {
    /// Gives the components that now run on their new certificates, and why the rest do not.
    pub(super) fn run_pending_restarts(&mut self, op: &Operation<'_>) -> (Vec<Component>, Result<()>) {
        self.restart(op, &[])
    }

    /// Restarts the `named` components, or with no names the pending ones. It stops at the first failure, so that
    /// one broken component is never joined by a second.
    pub(super) fn restart(&mut self, op: &Operation<'_>, named: &[Component]) -> (Vec<Component>, Result<()>) {
        let queue = if named.is_empty() { self.pending.restarts.keys().copied().collect() } else { named.to_vec() };
        let (mut restarted, mut requested) = (Vec::new(), self.resume(op, named));
        let mut queue = queue.into_iter();
        while let Some(component) = queue.next() {
            match self.restart_one(op, component, !named.is_empty(), &mut requested) {
                Ok(true) => restarted.push(component),
                Ok(false) => {}
                Err(mut error) => {
                    let left: Vec<_> = queue.filter(|next| StaticPod::exists(&self.workspace.folders, *next)).collect();
                    if !left.is_empty() {
                        error = error.and(format_args!("not yet restarted: {}", list(left)));
                    }
                    if op.cluster.interrupt.is_raised() && !requested.is_empty() {
                        let time = op.cluster.clock.now();
                        self.set_interrupted(op, Some(InterruptedRestarts { time, named: named.into(), requested }));
                    }
                    return (restarted, Err(error.with_kind(ErrorKind::Incomplete)));
                }
            }
        }
        (restarted, Ok(()))
    }

    pub(super) fn save_pending(&self) -> Result<()> {
        self.workspace.save_pending(&self.pending)
    }

    /// False for a pending restart of a component that has no static pod.
    fn restart_one(
        &mut self,
        op: &Operation<'_>,
        component: Component,
        is_named: bool,
        requested: &mut Requested,
    ) -> Result<bool> {
        let Some(pod) = StaticPod::find(&self.workspace.folders, component)? else {
            let error = no_pod(&self.workspace.folders, component);
            if is_named {
                return Err(error);
            }
            if self.pending.without_pod.insert(component) {
                op.warn(&format!("{error}; if it runs on this node, restart it yourself"));
                self.save_pending()?;
            }
            return Ok(false);
        };
        let with_old_certificate = self.pending.restarts.get(&component).filter(|_| !is_named);
        // Running a renewal again would issue new keys, and push the backup from before the trouble out.
        let retry = if is_named { "the same command again" } else { "`daytwo certs restart`" };
        if let Some(before) = requested.get(&component) {
            op.say(&format!("The restart of {component} was already requested"));
            wait_for_restart(op, component, &pod, before, retry)?;
        } else if with_old_certificate.is_some_and(|before| op.cluster.has_restarted(&pod, before)) {
            op.say(&format!("{component} has restarted since its certificate changed"));
        } else {
            let before = pod.identify(op.cluster.clock.now());
            op.step(&format!("restarting {component}"), || {
                op.say(&format!("Restarting {component}"));
                pod.request_restart(before.time)
            })?;
            wait_for_restart(op, component, &pod, requested.entry(component).or_insert(before), retry)?;
        }
        tracing::info!("{component} has restarted and is healthy");
        self.mark_restarted(component).map(|()| true)
    }

    fn mark_restarted(&mut self, component: Component) -> Result<()> {
        self.pending.without_pod.remove(&component);
        if self.pending.restarts.remove(&component).is_some() { self.save_pending() } else { Ok(()) }
    }

    /// What the same command had requested when Ctrl-C stopped it. That counts for one run only, so a restart that
    /// never came is requested afresh by the next.
    fn resume(&mut self, op: &Operation<'_>, named: &[Component]) -> Requested {
        let Some(earlier) = self.pending.interrupted.take() else { return Requested::new() };
        self.set_interrupted(op, None);
        let mut requested = Requested::new();
        if earlier.is_resumed_by(named, op.cluster.clock.now()) {
            // Another tool may have renewed since, and a restart from before that serves nothing.
            let changed = self.workspace.last_change();
            requested.extend(earlier.requested.into_iter().filter(|(_, before)| changed <= Some(before.time)));
        }
        requested
    }

    fn set_interrupted(&mut self, op: &Operation<'_>, interrupted: Option<InterruptedRestarts>) {
        self.pending.interrupted = interrupted;
        if let Err(error) = self.save_pending() {
            op.warn(&format!("the next run will not know how far this one got: {error}"));
        }
    }
}

impl Cluster {
    /// Its certificate has changed, it has a static pod, and nothing shows that it has started since.
    pub(super) fn is_restart_pending(&self, folders: &Folders, pending: &PendingActions, component: Component) -> bool {
        pending.restarts.get(&component).is_some_and(|before| match StaticPod::find(folders, component) {
            Ok(pod) => pod.is_some_and(|pod| !pod.identify(self.clock.now()).shows_restart_since(before)),
            Err(_) => true,
        })
    }

    /// A healthy process has taken the place of the one from `before`.
    pub(super) fn has_restarted(&self, pod: &StaticPod, before: &ProcessIdentity) -> bool {
        self.poll_restart(pod, before) == Poll::Ready(())
    }

    fn poll_restart(&self, pod: &StaticPod, before: &ProcessIdentity) -> Poll<()> {
        if !pod.identify(self.clock.now()).shows_restart_since(before) {
            return Poll::Pending("no new process has started".into());
        }
        pod.check_health().map_or_else(|cause| Poll::Pending(format!("its health check fails: {cause}")), Poll::Ready)
    }
}

fn wait_for_restart(
    op: &Operation<'_>,
    component: Component,
    pod: &StaticPod,
    before: &ProcessIdentity,
    retry: &str,
) -> Result<()> {
    op.wait(format!("{component} to restart")).until(|| Ok(op.cluster.poll_restart(pod, before))).map_err(|stop| {
        stop.on_timeout(|reason| {
            let message = format!("{component} did not come back within {}: {reason}", duration::exact(op.timeout));
            Error::incomplete(message).with_hint(format!(
                "see `journalctl -u kubelet` and `crictl ps -a`; if the kubelet has not acted, try \
                 `systemctl restart kubelet`; then run {retry}"
            ))
        })
    })
}

pub(super) fn no_pod(folders: &Folders, component: Component) -> Error {
    Error::not_found(format!("{component} has no static pod in {}", folders.manifest_folder().display()))
        .with_hint("if it runs on this node some other way, such as under systemd, restart it there")
}
