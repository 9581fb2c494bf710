//! Which nodes a `node reboot` is for, and how far an earlier run of it has come.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::certs::certificate::sha256_hex;
use crate::nodes::filter::NodeFilter;
use crate::nodes::selection::Host;
use crate::nodes::upkeep::{CommandId, Reboot};
use crate::nodes::{Fleet, Membership, Node, NodeStatus};
use crate::support::duration::DAY;
use crate::support::text::shell_word;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// Long enough to repair a host over a weekend, and short enough that next week's run is a new one.
const RESUMABLE_FOR: Duration = DAY.saturating_mul(5);

pub(crate) struct Selection {
    /// With none, all.
    pub(crate) names: Vec<String>,
    pub(crate) filters: Vec<NodeFilter>,
    pub(crate) if_required: bool,
}

/// What a host says of itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HostFacts {
    pub(crate) hostname: String,
    pub(crate) boot_id: String,
    /// `None` unless it was asked.
    pub(crate) requirement: Option<Requirement>,
}

/// Whether a host's system asks for a reboot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Requirement {
    Required,
    NotRequired,
    /// Why it cannot tell.
    Unknown(String),
}

impl HostFacts {
    /// Clusters share names such as `cp1`, and ssh may lead to another's. Only a ready node's boot ID is current.
    pub(crate) fn check_is(&self, node: &Node) -> Result<()> {
        let cause = match node.boot_id.as_ref().filter(|_| node.status == NodeStatus::Ready) {
            Some(reported) if *reported != self.boot_id => {
                "a host with another boot ID than its kubelet reports".into()
            }
            None if !self.has_name_of(node) => format!("a host called {}", self.hostname),
            _ => return Ok(()),
        };
        Err(Error::refused(format!("ssh leads to {cause}"))
            .with_hint("unless it has just booted, check ssh's configuration and the setting ssh-by"))
    }

    /// For the facts of the machine that daytwo runs on.
    fn are_of(&self, node: &Node, boot_id: Option<&String>) -> bool {
        boot_id == Some(&self.boot_id) || Host::of(node).has_hostname(&self.hostname)
    }

    fn has_name_of(&self, node: &Node) -> bool {
        Host::of(node).has_hostname(&self.hostname) || Host::named(&self.hostname).has_hostname(&node.hostname)
    }
}

/// One pass over the nodes, which may take several tries of the same command.
pub(crate) struct Run {
    pub(crate) command: CommandId,
    pub(crate) started: Timestamp,
    pub(crate) is_resumed: bool,
    /// Only its records are left to take away.
    is_over: bool,
}

/// Why a run leaves a node alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Skip {
    Rebooted,
    NotRequired,
    CannotTell(String),
    /// It may need a reboot, and does not get one, so the run is incomplete.
    Left(Error),
}

impl Run {
    /// The unfinished run of the same command, or else a new one. Hooks and pace may differ from try to try.
    pub(crate) fn of(selection: &Selection, fleet: &Fleet, now: Timestamp) -> Self {
        let mut words: Vec<_> = selection.filters.iter().map(NodeFilter::to_string).collect();
        words.extend(selection.names.iter().map(|name| format!("node {name}")));
        words.extend(selection.if_required.then(|| "if-required".into()));
        words.sort();
        let command: String = sha256_hex(words.join("\n").as_bytes()).chars().take(16).collect();
        let records = || fleet.nodes.iter().filter_map(|node| node.reboots.get(&command));
        let latest = records().max_by_key(|it| it.asked).filter(|it| !it.has_expired(now)).map(|it| it.run_started);
        let is_over = records().any(|it| Some(it.run_started) == latest && it.is_run_over);
        Self { started: latest.unwrap_or(now), is_resumed: latest.is_some(), is_over, command }
    }

    /// With the node that it is in the middle of, which a filter may no longer match.
    pub(crate) fn select<'a>(&self, selection: &Selection, fleet: &'a Fleet) -> Result<Vec<&'a Node>> {
        let mut nodes = match selection.names.is_empty() {
            true => fleet.nodes.iter().filter(|node| !node.member_only).collect(),
            false => fleet.find_all(&selection.names)?,
        };
        nodes.retain(|node| self.has_begun(node) || NodeFilter::all_match(&selection.filters, node));
        if nodes.is_empty() {
            return Err(Error::not_found("no node matches").with_hint("`daytwo node ls` lists the nodes"));
        }
        Ok(nodes)
    }

    pub(crate) fn reboot_of<'a>(&self, node: &'a Node) -> Option<&'a Reboot> {
        node.reboots.get(&self.command).filter(|it| it.run_started >= self.started)
    }

    fn has_begun(&self, node: &Node) -> bool {
        node.maintenance.as_ref().is_some_and(|it| it.reboot.as_ref() == Some(&self.command))
    }

    /// `None` for a node that is due. `facts` is `None` where its host was not asked, and `own` is of this machine.
    pub(crate) fn skip(
        &self,
        selection: &Selection,
        node: &Node,
        facts: Option<&Result<HostFacts>>,
        own: Option<&HostFacts>,
    ) -> Option<Skip> {
        let told = facts.and_then(|facts| facts.as_ref().ok());
        let boot_id = told.map(|it| &it.boot_id).or(node.boot_id.as_ref());
        let is_named = !selection.names.is_empty();
        // Another command may be at work on it still, or its --before may have left the host unfit to boot.
        let is_half_done =
            node.is_held_by_a_reboot() && (is_named || self.has_begun(node) || self.reboot_of(node).is_some());
        let has_rebooted = self.reboot_of(node).zip(boot_id).is_some_and(|(asked, now)| asked.boot_id != *now);
        let left = |reason: &str, hint: String| Some(Skip::Left(Error::incomplete(reason).with_hint(hint)));
        let by_name = || format!("`daytwo node reboot {}`", shell_word(node.name()));
        match told.and_then(|it| it.requirement.clone()) {
            _ if is_half_done => {}
            _ if self.is_over || has_rebooted => return Some(Skip::Rebooted),
            _ if told.is_some_and(|facts| facts.check_is(node).is_err()) => {}
            Some(Requirement::NotRequired) => return Some(Skip::NotRequired),
            Some(Requirement::Unknown(cause)) => return Some(Skip::CannotTell(cause)),
            Some(Requirement::Required) | None => {}
        }
        if own.is_some_and(|own| own.are_of(node, boot_id)) && !has_rebooted {
            left("daytwo runs on it", format!("run {} from another machine", by_name()))
        } else if is_half_done {
            None
        } else if node.member_only || node.membership == Membership::Pending {
            left("it has not joined the cluster as a node", "see `daytwo status`".into())
        } else if node.is_held_by_a_reboot() {
            let hint = format!("let that one finish; if it has stopped, run it again, or run {}", by_name());
            left("another `node reboot` has begun with it", hint)
        } else if node.maintenance.is_some() && !is_named {
            Some(Skip::in_maintenance(node))
        } else if node.status != NodeStatus::Ready && !is_named {
            left("it is not ready", "bring it back, or retire it".into())
        } else {
            facts?.clone().and_then(|facts| facts.check_is(node)).err().map(Skip::Left)
        }
    }

    /// Whether another run has taken a node up between two looks at it. Two machines share no lock.
    pub(crate) fn is_overtaken(&self, then: &Node, now: &Node) -> bool {
        let holder = |node: &Node| node.maintenance.as_ref().and_then(|it| it.reboot.clone());
        let has_new_holder = now.is_held_by_a_reboot() && !self.has_begun(now) && holder(now) != holder(then);
        has_new_holder || then.lacks_a_reboot_of(&now.reboots)
    }
}

impl Skip {
    pub(crate) fn in_maintenance(node: &Node) -> Self {
        let hint = format!("end that, or run `daytwo node reboot {}`", shell_word(node.name()));
        Self::Left(Error::incomplete("it is in maintenance").with_hint(hint))
    }
}

impl Reboot {
    pub(crate) fn has_expired(&self, now: Timestamp) -> bool {
        self.asked.after(RESUMABLE_FOR) < now
    }
}
