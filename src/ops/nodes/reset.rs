//! `node retire --reset`: `kubeadm reset` on the host, over ssh.

use super::live::LiveChange;
use super::report::NodeAction;
use crate::nodes::selection::{Host, NodeSelection};
use crate::nodes::{Fleet, Node, System};
use crate::ops::Operation;
use crate::ops::kubeadm::{Kubeadm, Task};
use crate::state::State;
use crate::{Error, ErrorKind, Result};

pub(super) const DETAIL: &str = "kubeadm reset, which deletes its keys and its etcd data";

/// Logs in before anything changes. `None` on a snapshot, which reaches no machine.
pub(super) fn prepare<'a>(
    op: &Operation<'a>,
    state: &State,
    fleet: &Fleet,
    node: &Node,
) -> Result<Option<Kubeadm<'a>>> {
    if fleet.system != System::Kubernetes {
        return Err(Error::usage("--reset runs kubeadm, and this is no Kubernetes cluster").with_hint("leave it out"));
    }
    if state.connections.nodes.is_none() {
        op.warn("this cluster is only a state file, so no host is reset");
        return Ok(None);
    }
    let mut hosts = op.cluster.hosts(&NodeSelection::Named(vec![node.hostname.clone()]))?;
    let kubeadm = Kubeadm::on(&hosts, &Host::of(node), state).map_err(|error| {
        let login = error.hint().map(|hint| format!("{hint}; or, ")).unwrap_or_default();
        error.with_hint(format!("{login}if the host is gone, leave out --reset"))
    })?;
    if !Host::of(node).has_hostname(&kubeadm.host.node) {
        return Err(Error::refused(format!("ssh to {} leads to the node {}", node.name(), kubeadm.host.node))
            .with_hint("check ssh's configuration, and the setting ssh-by"));
    }
    kubeadm.check_is_in_no_other_cluster(&mut hosts)?;
    Ok(Some(kubeadm))
}

impl LiveChange<'_> {
    pub(super) fn reset(&mut self, kubeadm: &Kubeadm<'_>, node: &Node) -> Result<()> {
        let (op, name) = (&self.op, node.name());
        op.step(&format!("resetting {name}"), || {
            op.say(&format!("Running kubeadm reset on {name}"));
            let reset =
                op.waiter().see_through(&format!("kubeadm reset on {name}"), || kubeadm.run(Task::Reset, op.timeout));
            reset.map_err(|error| {
                error.with_kind(ErrorKind::Incomplete).with_hint("fix that, then run the command again")
            })
        })?;
        self.report.did(NodeAction::Reset, node, DETAIL);
        Ok(())
    }
}
