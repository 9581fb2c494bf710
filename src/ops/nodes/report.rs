//! What a change to nodes did, or would do.

use serde::Serialize;

use crate::Error;
use crate::nodes::drain::Drain;
use crate::nodes::update::Plan;
use crate::nodes::{Availability, Node, Quorum, Role, System};
use crate::ops::Origin;
use crate::support::text::list;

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
    /// Set when the voters change: etcd's members, or Swarm's managers.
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
    #[serde(skip)]
    pub(crate) system: System,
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
    /// The details, for people. It may be empty.
    pub detail: String,
    /// What a demotion on Kubernetes takes the node out of.
    #[serde(skip)]
    part_of: &'static str,
}

/// A kind of step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum NodeAction {
    /// The node is added to the state file.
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
    /// `kubeadm reset` is run on its host.
    Reset,
}

/// The quorum on both sides of a change.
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
    pub(super) fn new(origin: Origin, system: System, dry_run: bool) -> Self {
        let (changes, stranded, warnings, notes) = Default::default();
        Self { origin, dry_run, changes, quorum: None, stranded, warnings, notes, error: None, system }
    }

    pub(super) fn did(&mut self, action: NodeAction, node: &Node, detail: impl Into<String>) {
        let (id, hostname) = (node.id.clone(), node.hostname.clone());
        let part_of = match (&node.manager, node.role) {
            (Some(_), Role::Manager) => "etcd and the control plane",
            (Some(_), Role::Worker) => "etcd",
            (None, _) => "the control plane",
        };
        self.changes.push(NodeChange { id, hostname, action, detail: detail.into(), part_of });
    }

    /// Labels and availability. A role is reported only once it is seen.
    pub(super) fn did_update(&mut self, node: &Node, change: &Plan, drain: Option<&Drain>) {
        let labels = change.label_changes(node);
        if !labels.is_empty() {
            self.did(NodeAction::Update, node, format!("labels {}", list(labels)));
        }
        match (change.spec.availability, drain) {
            (same, _) if same == node.availability => {}
            (Availability::Drain, Some(drain)) if !drain.moving.is_empty() => {
                self.did(NodeAction::Drain, node, format!("moving {}", list(drain.moving.keys())));
            }
            (Availability::Drain, _) => self.did(NodeAction::Drain, node, ""),
            (other, _) => self.did(NodeAction::Update, node, format!("availability {other}")),
        }
    }

    pub(super) fn did_set_role(&mut self, node: &Node, role: Role, before: Option<Quorum>, after: Option<Quorum>) {
        self.did(if role == Role::Manager { NodeAction::Promote } else { NodeAction::Demote }, node, "");
        self.saw_quorum(before, after);
    }

    /// False when the report has it already.
    pub(super) fn add_warning(&mut self, warning: String) -> bool {
        let is_new = !self.warnings.contains(&warning);
        self.warnings.extend(is_new.then_some(warning));
        is_new
    }

    /// Keeps the first `before` and the last `after`.
    pub(super) fn saw_quorum(&mut self, before: Option<Quorum>, after: Option<Quorum>) {
        if let (Some(before), Some(after)) = (self.quorum.map(|seen| seen.before).or(before), after) {
            self.quorum = Some(QuorumChange { before, after });
        }
    }

    pub(super) fn steps_done(&self) -> impl Iterator<Item = String> {
        self.changes.iter().map(|change| change.describe(Tense::Done, self.system))
    }

    /// The steps, then the quorum.
    pub(crate) fn lines(&self, tense: Tense) -> Vec<String> {
        let quorum = self.quorum.iter().flat_map(|change| change.lines(self.system));
        self.changes.iter().map(|change| change.describe(tense, self.system)).chain(quorum).collect()
    }
}

impl QuorumChange {
    pub(crate) fn lines(self, system: System) -> [String; 2] {
        let [before, after] = [self.before, self.after].map(|quorum| quorum.describe(system));
        [format!("Quorum before: {before}"), format!("Quorum after:  {after}")]
    }
}

impl NodeChange {
    /// Such as `demote cp3`.
    pub(super) fn as_order(&self) -> String {
        format!("{} {}", self.action.verbs().0.to_lowercase(), self.name())
    }

    fn describe(&self, tense: Tense, system: System) -> String {
        let ((plan, done), name) = (self.action.verbs(), self.name());
        let step = match tense {
            Tense::Plan => format!("{plan} {name}"),
            Tense::DryRun => format!("Would {}", self.as_order()),
            Tense::Done if self.action == NodeAction::Drain && system == System::Kubernetes => {
                format!("Cordoned {name} to drain it")
            }
            Tense::Done if self.action == NodeAction::Drain => format!("Set {name} to drain"),
            Tense::Done => format!("{done} {name}"),
        };
        let step = match (system, self.action) {
            (System::Kubernetes, NodeAction::Demote) => format!("{step} (out of {})", self.part_of),
            (System::Kubernetes, NodeAction::Remove) => format!("{step} (its Node object)"),
            _ => step,
        };
        if self.detail.is_empty() { step } else { format!("{step}: {}", self.detail) }
    }

    fn name(&self) -> &str {
        if self.hostname.is_empty() { &self.id } else { &self.hostname }
    }
}

impl NodeAction {
    fn verbs(self) -> (&'static str, &'static str) {
        match self {
            Self::Add => ("Add", "Added"),
            Self::Update => ("Update", "Updated"),
            Self::Drain => ("Drain", "Drained"),
            Self::Promote => ("Promote", "Promoted"),
            Self::Demote => ("Demote", "Demoted"),
            Self::Remove => ("Remove", "Removed"),
            Self::Reset => ("Reset", "Reset"),
        }
    }
}
