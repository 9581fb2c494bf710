//! What `ha enable` did, or would do.

use serde::Serialize;

use crate::ha::{MemberState, NewMachine, Plan};
use crate::nodes::{Fleet, Node, System};
use crate::ops::Origin;
use crate::{Error, QuorumChange};

/// What [`Cluster::enable_ha`](crate::Cluster::enable_ha) did, or in a dry run would do.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[must_use = "`error` says whether the work is whole"]
pub struct HaReport {
    /// The cluster, and the source of its nodes.
    #[serde(flatten)]
    pub origin: Origin,
    /// Whether this is only a plan.
    pub dry_run: bool,
    /// The number of managers that was aimed at.
    pub count: usize,
    /// The IDs of the managers that were there before.
    pub maintained: Vec<String>,
    /// The IDs of new machines. A connected cluster gives those out itself, so its plan has hostnames here.
    pub added: Vec<String>,
    /// The IDs of the workers that became managers.
    pub converted: Vec<String>,
    /// Always empty, as in Juju's output: no manager is ever removed.
    removed: Vec<String>,
    /// Each of those managers in full, in the order that they join.
    pub members: Vec<HaMember>,
    /// The quorum before and after. `None` when etcd runs outside the cluster.
    pub quorum: Option<QuorumChange>,
    /// What is left to do: a member did not join, or a manager is unreachable.
    #[serde(skip)]
    pub error: Option<Error>,
    /// A hook ran for nodes in a state file, so it is not true that no machine was touched.
    #[serde(skip)]
    pub(crate) provisioned: bool,
    #[serde(skip)]
    pub(crate) system: System,
}

/// One manager in a [`HaReport`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HaMember {
    /// Its node's ID.
    pub id: String,
    /// Its node's hostname.
    pub hostname: String,
    /// How it comes to be a manager.
    pub action: HaAction,
    /// It has yet to join, and has no vote.
    pub pending: bool,
    /// For a new machine, where it goes.
    pub placement: Option<String>,
    /// For a new machine, what it has to have.
    pub constraints: Option<String>,
    /// For a new machine, its operating system.
    pub base: Option<String>,
}

/// How a node comes to be a manager.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum HaAction {
    /// It was one already.
    Maintained,
    /// It was a worker.
    Converted,
    /// It is a new machine.
    Added,
}

impl HaReport {
    pub(super) fn before(origin: Origin, fleet: &Fleet, plan: &Plan, dry_run: bool) -> Self {
        Self {
            origin,
            dry_run,
            count: plan.target,
            maintained: plan.maintained.iter().map(|node| node.id.clone()).collect(),
            added: Vec::new(),
            converted: Vec::new(),
            removed: Vec::new(),
            members: plan.maintained.iter().map(|node| HaMember::new(node, HaAction::Maintained)).collect(),
            quorum: fleet.quorum().map(|before| QuorumChange { before, after: before }),
            error: None,
            provisioned: false,
            system: fleet.system,
        }
    }

    pub(super) fn convert(&mut self, node: &Node) {
        self.converted.push(node.id.clone());
        self.members.push(HaMember::new(node, HaAction::Converted));
    }

    pub(super) fn add(&mut self, node: &Node, machine: &NewMachine) {
        self.added.push(node.id.clone());
        self.members.push(HaMember {
            placement: machine.placement.as_ref().map(ToString::to_string),
            constraints: Some(machine.constraints.to_string()).filter(|text| !text.is_empty()),
            base: machine.base.clone(),
            ..HaMember::new(node, HaAction::Added)
        });
    }

    /// Takes in how things stand at the end. A failure on the way outranks a dead manager.
    pub(super) fn conclude(mut self, fleet: &Fleet, failure: Option<Error>) -> Self {
        for member in &mut self.members {
            member.pending =
                fleet.with_id(&member.id).is_some_and(|node| MemberState::of(node, fleet) == MemberState::Joining);
        }
        self.quorum = self.quorum.zip(fleet.quorum()).map(|(change, after)| QuorumChange { after, ..change });
        self.error = failure.or_else(|| crate::ha::dead_controllers(fleet, self.count));
        self
    }
}

impl HaMember {
    fn new(node: &Node, action: HaAction) -> Self {
        let (id, hostname) = (node.id.clone(), node.hostname.clone());
        Self { id, hostname, action, pending: false, placement: None, constraints: None, base: None }
    }
}
