//! Restarts static pods one at a time, and keeps track of the restarts that are pending.

use std::collections::BTreeMap;
use std::iter;

use super::peers::Peers;
use super::quorum::LocalMember;
use crate::backends::pki::pod::StaticPod;
use crate::backends::pki::workspace::Workspace;
use crate::certs::layout::Folders;
use crate::certs::manifest_folder::is_named_after;
use crate::certs::pending::{InterruptedRestarts, PendingActions, ProcessIdentity};
use crate::certs::pod::{Component, Pod};
use crate::certs::restart_queue::RestartQueue;
use crate::ops::Cluster;
use crate::ops::Operation;
use crate::support::duration;
use crate::support::text::list;
use crate::support::timestamp::Timestamp;
use crate::support::wait::Poll;
use crate::{Error, ErrorKind, Result};

/// For each manifest that was changed, the process that ran before.
type Requested = BTreeMap<Pod, ProcessIdentity>;

/// The lock on a PKI, and the pending actions that were read under it.
pub(super) struct LockedPki {
    pub(super) workspace: Workspace,
    pub(super) pending: PendingActions,
}

/// The restarts that a run is to make.
pub(super) struct Wanted {
    /// In order. With none, the pending ones.
    pub(super) named: Vec<Pod>,
    /// Restart etcd even if the state of its other members is not known.
    pub(super) force: bool,
    /// Other nodes are changed too, so each restart waits for its turn and spares the last API server.
    pub(super) is_one_of_many: bool,
}

impl Wanted {
    pub(super) fn pending(is_one_of_many: bool) -> Self {
        Self { named: Vec::new(), force: false, is_one_of_many }
    }

    /// For one that is down, and so has nothing to lose.
    pub(super) fn reviving(component: Component) -> Self {
        Self { named: vec![component.into()], force: true, is_one_of_many: true }
    }

    fn peers<'a>(&self, op: &Operation<'a>, folders: &Folders) -> Option<Peers<'a>> {
        self.is_one_of_many.then(|| Peers::of(op.cluster, folders))
    }

    fn queue(&self, pending: Vec<Pod>) -> RestartQueue {
        if self.named.is_empty() { RestartQueue::pending(pending) } else { RestartQueue::named(self.named.clone()) }
    }
}

impl LockedPki {
    /// Gives the pods that now run on their new certificates, and why the rest do not.
    ///
    /// It stops at the first failure, so that one broken component is never joined by a second.
    pub(super) fn restart(&mut self, op: &Operation<'_>, wanted: &Wanted) -> (Vec<Pod>, Result<()>) {
        let mut queue = wanted.queue(self.pending.restarts.keys().cloned().collect());
        let (mut restarted, mut requested) = (Vec::new(), self.resume(op, &wanted.named));
        while let Some(pod) = queue.take_next() {
            match self.restart_one(op, &pod, wanted, &mut requested) {
                Ok(true) => restarted.push(pod),
                Ok(false) => {}
                Err(error) if error.kind() == ErrorKind::Refused => queue.refuse(error),
                Err(error) => {
                    if op.cluster.interrupt.is_raised() && !requested.is_empty() {
                        let (time, named) = (op.cluster.clock.now(), wanted.named.clone());
                        self.set_interrupted(op, Some(InterruptedRestarts { time, named, requested }));
                    }
                    return (restarted, Err(with_what_is_left(error, queue, &self.workspace.folders)));
                }
            }
        }
        (restarted, queue.into_refusal().map_or(Ok(()), Err))
    }

    /// For a pod that is owed a restart and whose manifest has just changed, so that the kubelet restarts it anyway.
    pub(super) fn await_restart(&mut self, op: &Operation<'_>, name: &Pod) -> Result<()> {
        let pod = StaticPod::find(&self.workspace.folders, name)?;
        let Some((pod, before)) = pod.zip(self.pending.restarts.get(name)) else { return Ok(()) };
        op.say(&format!("Restarting {name}"));
        wait_for_restart(op, &pod, before, "the same command again")?;
        self.mark_restarted(name)
    }

    pub(super) fn save_pending(&self) -> Result<()> {
        self.workspace.save_pending(&self.pending)
    }

    /// False for a pending restart of something that has no static pod.
    fn restart_one(
        &mut self,
        op: &Operation<'_>,
        name: &Pod,
        wanted: &Wanted,
        requested: &mut Requested,
    ) -> Result<bool> {
        let (folders, is_named) = (&self.workspace.folders, !wanted.named.is_empty());
        let Some(pod) = StaticPod::find(folders, name)? else {
            let error = no_pod(folders, name);
            if is_named {
                return Err(error);
            }
            if self.pending.without_pod.insert(name.clone()) {
                op.warn(&format!("{error}; if it runs on this node, restart it yourself"));
                self.save_pending()?;
            }
            return Ok(false);
        };
        let with_old_certificate = self.pending.restarts.get(name).filter(|_| !is_named);
        // Running a renewal again would issue new keys, and push the backup from before the trouble out.
        let retry = if is_named { "the same command again" } else { "`daytwo certs restart`" };
        let peers = wanted.peers(op, folders);
        let mut restart = || {
            if let Some(before) = requested.get(name) {
                op.say(&format!("The restart of {name} was already requested"));
                wait_for_restart(op, &pod, before, retry)
            } else if with_old_certificate.is_some_and(|before| op.cluster.has_restarted(&pod, before)) {
                op.say(&format!("{name} has restarted since its certificate changed"));
                Ok(())
            } else {
                check_manifest(op, &pod)?;
                peers.iter().try_for_each(|peers| peers.check_restart(op, &pod, wanted.force))?;
                if let Some(member) = LocalMember::of(&pod, folders) {
                    // One that runs on an expired CA refuses to be asked.
                    member.prepare_restart(op, wanted.force || op.cluster.runs_on_expired_ca(&pod, &self.pending))?;
                }
                if let Some(api_server) = self.restarts_with(op, name, wanted)? {
                    requested.insert(api_server.manifest.pod.clone(), request_restart(op, &api_server)?);
                }
                let before = request_restart(op, &pod)?;
                wait_for_restart(op, &pod, requested.entry(name.clone()).or_insert(before), retry)
            }
        };
        match &peers {
            Some(peers) => peers.in_turn(op, wanted.force, restart)?,
            None => restart()?,
        }
        tracing::info!("{name} has restarted and is healthy");
        self.mark_restarted(name).map(|()| true)
    }

    /// The API server, if `name` is etcd and both are owed a restart. One that outlives its etcd keeps its clients'
    /// connections and answers none, for long enough that the kubelets among them would be taken for dead.
    fn restarts_with(&self, op: &Operation<'_>, name: &Pod, wanted: &Wanted) -> Result<Option<StaticPod>> {
        let (folders, api_server) = (&self.workspace.folders, Pod::from(Component::ApiServer));
        let are_both = wanted.is_one_of_many && wanted.named.is_empty() && *name == Component::Etcd.into();
        if !(are_both && op.cluster.restarts_owed(folders, &self.pending).contains(&api_server)) {
            return Ok(None);
        }
        StaticPod::find(folders, &api_server)?.map(|pod| check_manifest(op, &pod).map(|()| pod)).transpose()
    }

    fn mark_restarted(&mut self, pod: &Pod) -> Result<()> {
        if self.pending.settle(pod) { self.save_pending() } else { Ok(()) }
    }

    /// What the same command had requested when Ctrl-C stopped it. That counts for one run only, so a restart that
    /// never came is requested afresh by the next.
    fn resume(&mut self, op: &Operation<'_>, named: &[Pod]) -> Requested {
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
    /// The process that a pod has now, as far as one can be seen.
    pub(super) fn identify(&self, folders: &Folders, name: &Pod) -> ProcessIdentity {
        let unknown = ProcessIdentity { time: self.clock.now(), process: None, certificate: None };
        StaticPod::find(folders, name).ok().flatten().map_or_else(|| unknown.clone(), |pod| pod.identify(unknown.time))
    }

    /// The pending restarts of those that have a static pod, where nothing shows that it has started since.
    pub(super) fn restarts_owed(&self, folders: &Folders, pending: &PendingActions) -> Vec<Pod> {
        let owed = pending.restarts.iter().filter(|(name, before)| match StaticPod::find(folders, name) {
            Ok(pod) => pod.is_some_and(|pod| !pod.identify(self.clock.now()).shows_restart_since(before)),
            Err(_) => true,
        });
        owed.map(|(name, _)| name.clone()).collect()
    }

    /// When the etcd CA ends that etcd or the API server has loaded, if that is not the one in the file.
    pub(super) fn end_of_loaded_etcd_ca(&self, folders: &Folders, pending: &PendingActions) -> Option<Timestamp> {
        let servers = [Component::Etcd, Component::ApiServer].map(Pod::from);
        pending
            .loaded_etcd_ca_ends
            .filter(|_| self.restarts_owed(folders, pending).iter().any(|pod| servers.contains(pod)))
    }

    /// The process from before etcd's CA was extended still runs, and the CA that it has loaded has ended.
    pub(super) fn runs_on_expired_ca(&self, pod: &StaticPod, pending: &PendingActions) -> bool {
        let is_the_same = |before| {
            let running = pod.identify(self.clock.now());
            running.process.is_some() && !running.shows_restart_since(before)
        };
        pending.has_lapsed(self.clock.now()) && pending.restarts.get(&pod.manifest.pod).is_some_and(is_the_same)
    }

    /// A healthy process has taken the place of the one from `before`.
    pub(super) fn has_restarted(&self, pod: &StaticPod, before: &ProcessIdentity) -> bool {
        self.poll_restart(pod, before) == Poll::Ready(())
    }

    fn poll_restart(&self, pod: &StaticPod, before: &ProcessIdentity) -> Poll<()> {
        if !pod.identify(self.clock.now()).shows_restart_since(before) {
            return Poll::Pending("no new process has started".into());
        }
        pod.check_health(self.clock.now())
            .map_or_else(|cause| Poll::Pending(format!("its health check fails: {cause}")), Poll::Ready)
    }
}

/// What [`LockedPki::restart`] would restart while `pending` are owed, and the error that it would meet.
pub(super) fn foresee_restarts(
    op: &Operation<'_>,
    folders: &Folders,
    wanted: &Wanted,
    pending: Vec<Pod>,
) -> (Vec<Pod>, Option<Error>) {
    let (mut queue, mut restarted) = (wanted.queue(pending), Vec::new());
    let recorded = Workspace::pending(folders).unwrap_or_default();
    while let Some(name) = queue.take_next() {
        let foresee = || {
            let Some(pod) = StaticPod::find(folders, &name)? else { return Ok(()) };
            check_manifest(op, &pod)?;
            if !op.cluster.runs_on_expired_ca(&pod, &recorded) {
                wanted.peers(op, folders).iter().try_for_each(|peers| peers.check_restart(op, &pod, wanted.force))?;
                LocalMember::of(&pod, folders).map(|member| member.check_restart(op, wanted.force)).transpose()?;
            }
            pod.restarted_manifest(op.cluster.clock.now()).map(drop)
        };
        match foresee() {
            Ok(()) => restarted.push(name),
            Err(error) if error.kind() == ErrorKind::Refused => queue.refuse(error),
            Err(error) => return (restarted, Some(with_what_is_left(error, queue, folders))),
        }
    }
    (restarted, queue.into_refusal())
}

/// A change to a backup could make the kubelet run the backup's flags.
fn check_manifest(op: &Operation<'_>, pod: &StaticPod) -> Result<()> {
    match &pod.ambiguity {
        Some(cause) if !is_named_after(&pod.path, &pod.manifest.pod) => {
            return Err(Error::refused(format!("cannot tell which file to change: {cause}")));
        }
        Some(cause) => op.warn(cause),
        None => {}
    }
    Ok(())
}

fn with_what_is_left(error: Error, mut queue: RestartQueue, folders: &Folders) -> Error {
    let left: Vec<_> = iter::from_fn(|| queue.take_next()).filter(|pod| StaticPod::exists(folders, pod)).collect();
    let error = queue.into_refusal().into_iter().fold(error, Error::and).with_kind(ErrorKind::Incomplete);
    if left.is_empty() { error } else { error.and(format_args!("not yet restarted: {}", list(left))) }
}

/// Gives the process that ran before.
fn request_restart(op: &Operation<'_>, pod: &StaticPod) -> Result<ProcessIdentity> {
    let (name, before) = (&pod.manifest.pod, pod.identify(op.cluster.clock.now()));
    op.step(&format!("restarting {name}"), || {
        op.say(&format!("Restarting {name}"));
        pod.request_restart(before.time)
    })?;
    Ok(before)
}

fn wait_for_restart(op: &Operation<'_>, pod: &StaticPod, before: &ProcessIdentity, retry: &str) -> Result<()> {
    let name = &pod.manifest.pod;
    op.wait(format!("{name} to restart")).until(|| Ok(op.cluster.poll_restart(pod, before))).map_err(|stop| {
        stop.on_timeout(|reason| {
            let message = format!("{name} did not come back within {}: {reason}", duration::exact(op.timeout));
            Error::incomplete(message).with_hint(format!(
                "see `journalctl -u kubelet` and `crictl ps -a`; if the kubelet has not acted, try \
                 `systemctl restart kubelet`; then run {retry}"
            ))
        })
    })
}

pub(super) fn no_pod(folders: &Folders, pod: &Pod) -> Error {
    Error::not_found(format!("{pod} has no static pod in {}", folders.manifest_folder().display()))
        .with_hint("if it runs on this node some other way, such as under systemd, restart it there")
}
