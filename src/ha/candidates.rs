//! Which workers are promoted when `--to` names none.

use super::Spaces;
use crate::nodes::machine::{Constraints, Hardware, Machine};
use crate::nodes::{Availability, Fleet, Membership, Node, NodeStatus};
use crate::support::text::natural_order;

const ZONE_LABELS: [&str; 2] = ["zone", "topology.kubernetes.io/zone"];
const REASONS_SHOWN: usize = 5;

/// The workers that could be converted, and those that could not.
#[derive(Default)]
pub(super) struct Candidates<'a> {
    fit: Vec<&'a Node>,
    unfit: Vec<String>,
}

impl<'a> Candidates<'a> {
    pub(super) fn among(fleet: &'a Fleet, named: &[&Node], constraints: &Constraints, spaces: Spaces<'_>) -> Self {
        let is_free = |node: &&Node| !node.is_controller() && !named.iter().any(|other| other.id == node.id);
        let mut workers: Vec<_> = fleet.nodes.iter().filter(is_free).collect();
        workers.sort_by(|a, b| natural_order(a.name(), b.name()).then_with(|| natural_order(&a.id, &b.id)));
        let mut candidates = Self::default();
        for worker in workers {
            match why_unfit(worker, constraints, spaces) {
                None => candidates.fit.push(worker),
                Some(reason) => candidates.unfit.push(format!("{} {reason}", worker.name())),
            }
        }
        candidates
    }

    /// Takes a worker from the zone that has the fewest managers, given the zone of each manager.
    pub(super) fn take(&mut self, occupied: &[Option<&str>]) -> Option<&'a Node> {
        let crowding = |node: &Node| match zone(node) {
            // A node in no known zone may share a zone with any manager, so an empty zone is better.
            None => (occupied.iter().filter(|zone| zone.is_none()).count().max(1), true),
            known => (occupied.iter().filter(|zone| **zone == known).count(), false),
        };
        let (place, _) = self.fit.iter().enumerate().min_by_key(|(_, node)| crowding(node))?;
        Some(self.fit.remove(place))
    }

    /// Why the other workers were skipped.
    pub(super) fn reasons(mut self) -> Vec<String> {
        let more = self.unfit.len().saturating_sub(REASONS_SHOWN);
        self.unfit.truncate(REASONS_SHOWN);
        self.unfit.extend((more > 0).then(|| format!("and {more} more")));
        self.unfit
    }
}

pub(super) fn zone(node: &Node) -> Option<&str> {
    let labelled =
        [&node.labels, &node.engine_labels].into_iter().flat_map(|labels| ZONE_LABELS.map(|key| labels.get(key)));
    labelled
        .flatten()
        .map(String::as_str)
        .find(|zone| !zone.is_empty())
        .or_else(|| node.hardware.as_ref().and_then(Hardware::zone))
}

fn why_unfit(worker: &Node, constraints: &Constraints, spaces: Spaces<'_>) -> Option<String> {
    if worker.status != NodeStatus::Ready || worker.membership != Membership::Accepted {
        return Some("is not ready".into());
    }
    if worker.maintenance.is_some() {
        return Some("is in maintenance".into());
    }
    if worker.availability != Availability::Active {
        return Some(format!("is set to {}", worker.availability));
    }
    let machine = Machine {
        hardware: worker.hardware.as_ref(),
        constraints: worker.constraints.as_ref(),
        labels: &worker.labels,
        zone: zone(worker),
    };
    let unmet = constraints.unmet_by(&machine).map(|term| format!("is not known to meet {term}"));
    unmet.or_else(|| spaces.mismatch(constraints, worker)).or_else(|| spaces.ambiguity(worker))
}
