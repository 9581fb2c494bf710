//! What a change to nodes did, or would do.

use serde::Serialize;

use crate::Error;
use crate::nodes::{Node, Quorum};
use crate::ops::Origin;

/// What a change to nodes did, or on a dry run would do.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[must_use = "`error` says whether the work is whole"]
pub struct NodeChangeReport {
    /// The cluster and its source.
    #[serde(flatten)]
    pub origin: Origin,
    /// Nothing was changed.
    pub dry_run: bool,
    /// The steps, in order. Empty when all was as asked already.
    pub changes: Vec<NodeChange>,
    /// Set when the raft group changes.
    pub quorum: Option<QuorumChange>,
    /// The services that a drain leaves with nowhere to run.
    pub stranded: Vec<String>,
    /// What deserves attention.
    pub warnings: Vec<String>,
    /// What is left to the operator.
    pub notes: Vec<String>,
    /// Why the work stopped after it had begun. `changes` holds what was done.
    #[serde(skip)]
    pub error: Option<Error>,
}

/// One step on one node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NodeChange {
    /// The node's ID.
    pub id: String,
    /// The node's hostname.
    pub hostname: String,
    /// The kind of step.
    pub action: NodeAction,
    /// The particulars, for people. It may be empty.
    pub detail: String,
}

/// A kind of step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum NodeAction {
    /// The node joins the record.
    Add,
    /// Its labels, availability, status or addresses change.
    Update,
    /// It takes no tasks, and its own are sent away.
    Drain,
    /// It becomes a manager.
    Promote,
    /// It becomes a worker.
    Demote,
    /// It leaves the cluster.
    Remove,
}

/// The raft group on both sides of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct QuorumChange {
    /// As it was seen before the first step.
    pub before: Quorum,
    /// As it was seen after the last step, or else as it should be.
    pub after: Quorum,
}

#[derive(Clone, Copy)]
pub(crate) enum Tense {
    Plan,
    DryRun,
    Done,
}

impl NodeChangeReport {
    pub(super) fn new(origin: Origin, dry_run: bool) -> Self {
        let (changes, stranded, warnings, notes) = Default::default();
        Self { origin, dry_run, changes, quorum: None, stranded, warnings, notes, error: None }
    }

    pub(super) fn did(&mut self, action: NodeAction, node: &Node, detail: impl Into<String>) {
        let (id, hostname) = (node.id.clone(), node.hostname.clone());
        self.changes.push(NodeChange { id, hostname, action, detail: detail.into() });
    }

    /// Keeps the first `before` and the last `after`.
    pub(super) fn saw_quorum(&mut self, before: Option<Quorum>, after: Option<Quorum>) {
        if let (Some(before), Some(after)) = (self.quorum.map(|seen| seen.before).or(before), after) {
            self.quorum = Some(QuorumChange { before, after });
        }
    }

    /// The steps, then the quorum.
    pub(crate) fn lines(&self, tense: Tense) -> Vec<String> {
        let quorum = self.quorum.iter().flat_map(|QuorumChange { before, after }| {
            [format!("Quorum before: {before}"), format!("Quorum after:  {after}")]
        });
        self.changes.iter().map(|change| change.describe(tense)).chain(quorum).collect()
    }
}

impl NodeChange {
    pub(super) fn describe(&self, tense: Tense) -> String {
        let (plan, done) = match self.action {
            NodeAction::Add => ("Add", "Added"),
            NodeAction::Update => ("Update", "Updated"),
            NodeAction::Drain => ("Drain", "Drained"),
            NodeAction::Promote => ("Promote", "Promoted"),
            NodeAction::Demote => ("Demote", "Demoted"),
            NodeAction::Remove => ("Remove", "Removed"),
        };
        let name = if self.hostname.is_empty() { &self.id } else { &self.hostname };
        let step = match tense {
            Tense::Plan => format!("{plan} {name}"),
            Tense::DryRun => format!("Would {} {name}", plan.to_lowercase()),
            Tense::Done if self.action == NodeAction::Drain => format!("Set {name} to drain"),
            Tense::Done => format!("{done} {name}"),
        };
        if self.detail.is_empty() { step } else { format!("{step}: {}", self.detail) }
    }
}
