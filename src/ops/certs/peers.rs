//! Keeps a restart on this node from meeting one on another, and from stopping the last API server.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::backends::kubernetes::{NodeApi, TURN_DURATION};
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::pod::StaticPod;
use crate::certs::disk::Depth;
use crate::certs::layout::{Folders, Leaf};
use crate::certs::pod::Component;
use crate::certs::rollout::check_api_server_is_spare;
use crate::certs::signing::node_name;
use crate::certs::tree::Tree;
use crate::ops::{Cluster, Operation};
use crate::support::clock::Deadline;
use crate::support::wait::Poll;
use crate::{Error, ErrorKind, Result};

/// An API server that misses the change of its files still rereads them every minute.
const RELOAD_TIME: Duration = Duration::from_secs(75);

/// The other control-plane nodes, as this one sees them.
pub(in crate::ops) struct Peers<'a> {
    cluster: &'a Cluster,
    pub(in crate::ops) api: NodeApi,
    /// This node's name in the cluster.
    pub(in crate::ops) node: String,
    api_server: Option<StaticPod>,
}

impl<'a> Peers<'a> {
    pub(in crate::ops) fn of(cluster: &'a Cluster, folders: &Folders) -> Self {
        let tree = Tree::observe(&LocalDisk, folders, false, Depth::Full).ok();
        let node = tree.and_then(|tree| node_name(&tree.credential(Leaf::Kubelet).ok()?.certificate().subject));
        let node = node.unwrap_or_else(Self::own_hostname);
        let api_server = StaticPod::find(folders, &Component::ApiServer.into()).ok().flatten();
        Self { cluster, api: NodeApi::of(folders), node, api_server }
    }

    /// As kubeadm makes a node's name of it.
    pub(in crate::ops) fn own_hostname() -> String {
        rustix::system::uname().nodename().to_string_lossy().to_lowercase()
    }

    pub(in crate::ops) fn own_api_server_is_ready(&self) -> bool {
        self.api_server.as_ref().is_some_and(|pod| pod.check_health(self.cluster.clock.now()).is_ok())
    }

    /// An API server uses only its own node's etcd, so a restart of either takes it away.
    pub(super) fn check_restart(&self, op: &Operation<'_>, pod: &StaticPod, force: bool) -> Result<()> {
        let stops_it = matches!(pod.manifest.component(), Some(Component::Etcd | Component::ApiServer));
        if !stops_it || !self.own_api_server_is_ready() {
            return Ok(());
        }
        match self.api.api_servers() {
            Ok(servers) => {
                let warning = check_api_server_is_spare(&pod.manifest.pod, &self.node, &servers)?;
                warning.iter().for_each(|warning| op.warn(warning));
                Ok(())
            }
            Err(cause) => unless_forced(op, force, &cause.about("cannot tell whether another API server is ready")),
        }
    }

    /// Runs `restart` while this node has the cluster's turn. If it fails, the turn lapses by itself, since the pod
    /// may still be on its way.
    pub(super) fn in_turn(&self, op: &Operation<'_>, force: bool, restart: impl FnOnce() -> Result<()>) -> Result<()> {
        if !self.take_turn(op, force)? {
            return restart();
        }
        let (working, done) = mpsc::channel::<()>();
        let (api, node) = (&self.api, &self.node);
        let result = std::thread::scope(|scope| {
            let _working = working;
            let prolong = move || {
                while done.recv_timeout(TURN_DURATION / 6) == Err(RecvTimeoutError::Timeout) {
                    let _ =
                        api.take_turn(node).inspect_err(|error| tracing::info!("the turn was not prolonged: {error}"));
                }
            };
            std::thread::Builder::new()
                .spawn_scoped(scope, prolong)
                .map_err(|cause| Error::failed(cause.to_string()))?;
            restart()
        });
        if result.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Refused) {
            let _ = api.give_turn_back(node).inspect_err(|error| tracing::info!("the turn is left to lapse: {error}"));
        }
        result
    }

    /// False where there is no API server to keep it.
    fn take_turn(&self, op: &Operation<'_>, force: bool) -> Result<bool> {
        let patience = Deadline::after(&*self.cluster.clock, RELOAD_TIME.min(op.timeout));
        let taken = op.wait("its turn to restart").every(Duration::from_secs(1)).until(|| {
            let Err(cause) = self.api.take_turn(&self.node) else { return Ok(Poll::Ready(true)) };
            if cause.kind() != ErrorKind::Conflict && !self.own_api_server_is_ready() {
                tracing::info!("no API server answers, so this node has none to lose: {cause}");
                return Ok(Poll::Ready(false));
            }
            if cause.kind() == ErrorKind::Conflict || !(force || patience.remaining().is_zero()) {
                return Ok(Poll::Pending(cause.to_string()));
            }
            let unknown = cause.about("cannot tell whether another node is restarting");
            unless_forced(op, force, &unknown).map(|()| Poll::Ready(false))
        });
        Ok(taken?)
    }
}

fn unless_forced(op: &Operation<'_>, force: bool, unknown: &Error) -> Result<()> {
    if force {
        op.warn(unknown.message());
        return Ok(());
    }
    Err(Error::refused(unknown.message())
        .with_hint("the node asks with its admin.conf; renew that, or go on with `daytwo certs restart --force`"))
}
