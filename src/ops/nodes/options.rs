//! What every change to nodes can be told.

use std::time::Duration;

use crate::support::duration::DEFAULT_TIMEOUT;

/// How a change to nodes is carried out.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NodeChangeOptions {
    /// Runs every guard, and changes nothing.
    pub dry_run: bool,
    /// How long each wait may last. The default is 10 minutes.
    pub timeout: Duration,
    /// Retires a node of a connected cluster without asking the [`Operator`](crate::Operator).
    pub yes: bool,
}

impl Default for NodeChangeOptions {
    fn default() -> Self {
        Self { dry_run: false, timeout: DEFAULT_TIMEOUT, yes: false }
    }
}

/// How far a removal goes, and the guards that it may override. The quorum guards are not among them.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct NodeRemoval {
    /// Removes a node that is not down. Retiring implies it.
    pub force: bool,
    /// Removes a node although Ceph needs its OSDs, or does not answer.
    pub ignore_storage: bool,
    /// When retiring a Kubernetes node, also runs `kubeadm reset` on its host, over ssh.
    pub reset: bool,
}
