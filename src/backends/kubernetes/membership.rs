//! Changes to etcd's members: a demotion, and our part of a join.

use std::time::Duration;

use super::client::Change;
use super::objects::Object;
use super::objects::node::{NodeObject, patch_to_cancel_demotion, path_of};
use super::source::Kubernetes;
use crate::backends::etcd::{Proposal, Verdict};
use crate::etcd::{Group, Member};
use crate::nodes::{Fleet, Node, NodeStatus, Raft, Role, guard};
use crate::support::clock::{Deadline, SystemClock};
use crate::support::text::shell_word;
use crate::{Error, ErrorKind, Result};

/// etcd changes no member for 5 s after a join or a restart, and a load balancer needs time to drop an API server.
const PATIENCE: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(250);

impl Kubernetes {
    /// Finishes the demotion of a node that bears its mark.
    pub(super) fn demote(&self, node: &Node) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        if node.manager.is_some() {
            self.unseat(node, &mut lines).map_err(|error| self.cancel_demotion(node, error))?;
        }
        if node.member_only {
            return Ok(lines);
        }
        patiently(|| {
            Ok(self.unlabel(node).map_or_else(|error| Verdict::NotNow(error.to_string()), |()| Verdict::Accepted))
        })
        .map_err(|cause| {
            Error::incomplete(format!("{} is no member of etcd, but still has its labels: {cause}", node.name()))
                .with_hint(format!(
                    "run `daytwo node demote {}` again, connected to the API server of another node",
                    shell_word(node.name())
                ))
        })?;
        lines.push(format!(
            "{} keeps the control plane's pods and keys until you run `kubeadm reset` there.",
            node.name()
        ));
        lines.push(format!("Take {} out of the API servers' load balancer or DNS name.", node.name()));
        Ok(lines)
    }

    /// Each attempt passes the guard again: another run may have marked its own node since, or a member died.
    fn unseat(&self, node: &Node, lines: &mut Vec<String>) -> Result<()> {
        let mut has_handed_over = false;
        patiently(|| {
            let view = self.view()?;
            let Some(node) = view.fleet.with_id(&node.id) else { return Ok(Verdict::Accepted) };
            if let Err(refusal) = guard::demotion(&view.fleet, node) {
                let error = refusal.to("demote", node.name());
                // Around an election of our own making, a member may know of no leader for a moment.
                return if has_handed_over { Ok(Verdict::NotNow(error.to_string())) } else { Err(error) };
            }
            let Some(member) = view.group.member_of(node) else { return Ok(Verdict::Accepted) };
            if !member.leader {
                return self.remove_member(&view.group, member, lines);
            }
            let staying = view.fleet.nodes.iter().filter(|it| it.id != node.id && it.desired_role == Role::Manager);
            let heirs = staying.filter(|heir| heir.is_reachable_voter());
            let heir = heirs.min_by_key(|heir| (heir.member_only, heir.status != NodeStatus::Ready));
            let Some(heir) = heir.and_then(|heir| view.group.member_of(heir)) else {
                return Ok(Verdict::NotNow("no other member can lead".into()));
            };
            has_handed_over = true;
            match self.api.run(self.etcd.propose(member, Proposal::HandLeadershipTo(heir.id))) {
                Ok(Verdict::Accepted) => {
                    lines.push(format!("Moved etcd's leadership to {}.", heir.name));
                    Ok(Verdict::NotNow("the leadership keeps coming back".into()))
                }
                // Whoever leads now, the members are the same.
                Err(error) => Ok(Verdict::NotNow(error.to_string())),
                refused => refused,
            }
        })
        .map_err(|error| match error.hint() {
            Some(_) => error,
            None => error
                .about(format_args!("cannot remove the etcd member of {}", node.name()))
                .with_hint("see `daytwo status`, and run the command again"),
        })
    }

    /// Takes back our own mark when the member is sure to have stayed.
    fn cancel_demotion(&self, node: &Node, error: Error) -> Error {
        if error.kind() == ErrorKind::Incomplete || node.member_only || node.desired_role == Role::Worker {
            return error;
        }
        match self.api.write::<Object>(&path_of(&node.hostname), Change::Merge(patch_to_cancel_demotion(node))) {
            Ok(_) => error,
            Err(_) => error.with_kind(ErrorKind::Incomplete),
        }
    }

    fn unlabel(&self, node: &Node) -> Result<()> {
        let path = path_of(&node.hostname);
        match self.api.run(self.api.get::<NodeObject>(&path))?.filter(|object| object.metadata.uid == node.id) {
            Some(object) => self.api.write::<Object>(&path, Change::Merge(object.patch_to_worker())).map(drop),
            None => Ok(()),
        }
    }

    fn remove_member(&self, group: &Group, member: &Member, lines: &mut Vec<String>) -> Result<Verdict> {
        let verdict = self.ask_leader(group, Proposal::Remove(member.id))?;
        if let Verdict::Accepted = verdict {
            lines.push(format!("Removed etcd member {} at {}.", member.id, member.address()));
        }
        Ok(verdict)
    }

    fn ask_leader(&self, group: &Group, proposal: Proposal) -> Result<Verdict> {
        match group.leader() {
            Some(leader) => self.api.run(self.etcd.propose(leader, proposal)),
            None => Ok(Verdict::NotNow("etcd has no leader".into())),
        }
    }

    /// A learner can be removed at no risk, so it gets its vote only when the rest of its node is in place.
    pub(super) fn promote_learners(&self, fleet: &Fleet) -> Result<()> {
        let is_in_place = |node: &&Node| {
            let wanted = node.role == Role::Manager && node.desired_role == Role::Manager;
            wanted && node.status == NodeStatus::Ready && !node.member_only
        };
        for node in fleet.nodes.iter().filter(is_in_place).filter(|node| node.manager.is_some() && !node.is_voter()) {
            let group = self.etcd_group()?;
            if let Some(learner) = group.member_of(node).filter(|member| member.learner && member.is_reachable()) {
                // etcd refuses until it has caught up, and the caller asks again.
                self.ask_leader(&group, Proposal::Promote(learner.id))?;
            }
        }
        Ok(())
    }

    pub(super) fn remove_newcomers(&self, before: &Fleet) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        if before.raft != Raft::Known {
            return Ok(lines);
        }
        let known: Vec<_> = before.nodes.iter().filter_map(|node| Some(&node.manager.as_ref()?.address)).collect();
        patiently(|| {
            let group = self.etcd_group()?;
            let mut failed =
                group.members.iter().filter(|it| !it.is_healthy_voter() && !known.contains(&&it.address()));
            let Some(member) = failed.next() else { return Ok(Verdict::Accepted) };
            Ok(match self.remove_member(&group, member, &mut lines)? {
                Verdict::Accepted if failed.next().is_some() => Verdict::NotNow("more of them are left".into()),
                verdict => verdict,
            })
        })
        .map_err(|cause| {
            Error::incomplete(format!("the failed join may have left a member in etcd: {cause}"))
                .with_hint("`daytwo status` names it, with the command that removes it")
        })?;
        Ok(lines)
    }
}

/// Repeats an attempt that changed nothing, for a while.
fn patiently(mut attempt: impl FnMut() -> Result<Verdict>) -> Result<()> {
    let clock = SystemClock::default();
    let deadline = Deadline::after(&clock, PATIENCE);
    loop {
        match attempt()? {
            Verdict::Accepted => return Ok(()),
            Verdict::NotNow(reason) if !deadline.pause(POLL) => return Err(Error::refused(reason)),
            Verdict::NotNow(_) => {}
        }
    }
}
