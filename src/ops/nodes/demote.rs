//! Demotion. Swarm does it all on request. On Kubernetes the node is marked, its etcd member hands over the
//! leadership and is removed, and its labels go last.

use std::time::Duration;

use super::api_service::check_api_service;
use super::live::LiveChange;
use crate::nodes::membership::next_leader;
use crate::nodes::{AfterDemotion, Fleet, Node, Quorum, Role, guard};
use crate::support::text::shell_word;
use crate::support::wait::Poll;
use crate::{Error, ErrorKind, Result};

/// etcd changes no member for 5 s after a join or a restart.
pub(in crate::ops) const MEMBER_CHANGE_TIMEOUT: Duration = Duration::from_secs(30);
/// A load balancer needs time to drop an API server, and until then a call to that one hangs to its deadline.
const LABEL_TIMEOUT: Duration = Duration::from_secs(90);

/// How a demotion ended for the connection.
pub(super) enum Endpoint {
    Answers,
    SteppedDown { reconnect: String },
}

/// What is known of a member's removal that was not seen to succeed.
#[derive(PartialEq, Eq)]
enum Removal {
    NotMade,
    OutcomeUnknown,
}

impl LiveChange<'_> {
    /// What follows the write that asks for the demotion. `wrote_more` says that it set labels or availability too.
    pub(super) fn finish_demotion(&mut self, before: &Fleet, node: &Node, wrote_more: bool) -> Result<Endpoint> {
        if self.nodes.has_etcd() {
            if node.manager.is_some() {
                let mut removal = Removal::NotMade;
                let removed = self.remove_member(before, node, &mut removal);
                if removed.is_err() && removal == Removal::NotMade {
                    self.cancel_demotion(node, wrote_more);
                }
                removed?;
            }
            if !node.member_only && !before.is_worker_with_member(node) {
                self.remove_role_labels(node)?;
            }
        }
        let (after, endpoint) = match self.wait_for_worker(node)? {
            AfterDemotion::Seen(after) => (after.quorum(), Endpoint::Answers),
            AfterDemotion::SteppedDown { reconnect } => {
                self.report.notes.push(format!(
                    "{} no longer answers for the cluster, so the quorum after was worked out, not seen. \
                     To go on, run `{reconnect}`",
                    node.name()
                ));
                let rest = before.nodes.iter().filter(|other| other.id != node.id);
                (Some(Quorum::among(rest)), Endpoint::SteppedDown { reconnect })
            }
        };
        self.report.did_set_role(node, Role::Worker, before.quorum(), after);
        Ok(endpoint)
    }

    /// Each attempt passes the guards again: another run may have marked its own node since, or a member died.
    fn remove_member(&mut self, before: &Fleet, marked: &Node, removal: &mut Removal) -> Result<()> {
        let name = marked.name();
        let mut has_moved_leader = false;
        let wait = self.op.waiter().wait(format!("etcd to remove the member of {name}"), MEMBER_CHANGE_TIMEOUT);
        let removed = wait.until(|| {
            // First, so that etcd's majority is the last thing seen before the removal.
            let control_plane = self.nodes.control_plane_for(before, &[marked]);
            let fleet = self.nodes.observe()?;
            let Some(node) = fleet.with_id(&marked.id) else { return Ok(Poll::Ready(())) };
            let guards = || {
                guard::demotion(&fleet, node).map_err(|refusal| refusal.to("demote", name))?;
                control_plane?.map_or(Ok(()), |seen| check_api_service(&fleet, &seen, node))
            };
            match guards() {
                // Around an election of our own making, a member may know of no leader for a moment.
                Err(refusal) if has_moved_leader => Ok(Poll::Pending(refusal.to_string())),
                Err(refusal) => Err(refusal),
                Ok(()) if node.manager.is_none() => Ok(Poll::Ready(())),
                Ok(()) if node.is_leader() => {
                    has_moved_leader = true;
                    self.move_leader(&fleet, node).map(Poll::Pending)
                }
                Ok(()) => Poll::unless_conflict(self.ask_to_remove(node, removal)),
            }
        });
        removed.map_err(|stop| match stop.on_timeout(Error::refused) {
            error if error.hint().is_some() => error,
            error => error
                .about(format_args!("cannot remove the etcd member of {name}"))
                .with_hint("see `daytwo status`, and run the command again"),
        })
    }

    /// Gives the reason to look again.
    pub(super) fn move_leader(&mut self, fleet: &Fleet, leader: &Node) -> Result<String> {
        let Some(next) = next_leader(fleet, leader) else { return Ok("no other member can lead".into()) };
        let etcd = self.nodes.etcd()?;
        match self.op.step(&format!("moving etcd's leadership to {}", next.name()), || etcd.move_leader(next)) {
            Ok(()) => {
                self.did_to_etcd(format!("Moved etcd's leadership to {}", next.name()));
                Ok("it is still the leader".into())
            }
            Err(blocked) if blocked.kind() == ErrorKind::Refused => Err(blocked),
            // Whoever leads now, the members are the same.
            Err(error) => Ok(error.to_string()),
        }
    }

    fn ask_to_remove(&mut self, node: &Node, removal: &mut Removal) -> Result<()> {
        let etcd = self.nodes.etcd()?;
        let member = self.op.step(&format!("removing the etcd member of {}", node.name()), || {
            etcd.remove_member(node).inspect_err(|error| {
                if error.kind() == ErrorKind::Incomplete {
                    *removal = Removal::OutcomeUnknown;
                }
            })
        })?;
        self.did_to_etcd(format!("Removed etcd member {member}"));
        Ok(())
    }

    /// Takes back the mark, if this run set it.
    fn cancel_demotion(&mut self, node: &Node, wrote_more: bool) {
        if node.member_only || node.desired_role == Role::Worker {
            return;
        }
        let mut cancel = || self.nodes.etcd()?.cancel_demotion(node);
        let what = format!("cancelling the demotion of {}", node.name());
        // What stays of the write, or a failure here, makes the run incomplete.
        if let Err(cause) = if wrote_more { cancel() } else { self.op.undo(&what, cancel) } {
            self.warn(format!("{} is still marked as being demoted: {cause}", node.name()));
        }
    }

    /// Any failure is tried again: the call may have reached the API server that has just lost its etcd. For the
    /// same reason Ctrl-C waits: the next run might find no API server to finish with.
    fn remove_role_labels(&mut self, node: &Node) -> Result<()> {
        let (op, name, etcd) = (&self.op, node.name(), self.nodes.etcd()?);
        self.report.notes.extend([
            format!("{name} keeps the control plane's pods and keys until you run `kubeadm reset` there."),
            format!("Take {name} out of the API servers' load balancer or DNS name."),
        ]);
        let remove = || {
            let what = format!("an API server to remove the control-plane labels of {name}");
            let wait = op.waiter().wait(what, LABEL_TIMEOUT).uninterruptible();
            wait.until(|| Ok(Poll::tolerating(etcd.remove_role_labels(node).map(Some)))).map_err(|stop| {
                stop.on_timeout(|cause| {
                    let retry = format!("`daytwo node demote {}`", shell_word(&node.id));
                    Error::incomplete(format!("{name} has left etcd, but still has its control-plane labels: {cause}"))
                        .with_hint(format!("connect to the API server of another node, and run {retry}"))
                })
            })
        };
        op.uninterrupted(|| op.step(&format!("removing the control-plane labels of {name}"), remove))
    }

    fn wait_for_worker(&mut self, node: &Node) -> Result<AfterDemotion> {
        let is_worker = |after: &AfterDemotion| match after {
            AfterDemotion::Seen(fleet) => !fleet.with_id(&node.id).is_some_and(Node::is_controller),
            AfterDemotion::SteppedDown { .. } => true,
        };
        // Reads may fail while a leader is elected.
        let mut read = || self.nodes.source().observe_after_demotion(node).map(|after| Some(after).filter(is_worker));
        let wait = self.op.wait(format!("{} to become a worker", node.name()));
        wait.until(|| Ok(Poll::tolerating(read()))).map_err(|stop| stop.with_timeout_hint(super::MAY_STILL_FINISH))
    }
}
