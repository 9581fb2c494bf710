//! The nodes in a state file, and how changes to them are simulated.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::drain::Goals;
use super::{
    Address, Availability, Fleet, Manager, Membership, Node, NodeStatus, Placement, Quorum, Raft, Reachability, Role,
    Spec, System, Task, TaskState, Workload,
};
use crate::support::duration::DAY;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// How long a blacklist entry is kept after it expires, to allow for clock skew.
const BLACKLIST_GRACE_DAYS: u32 = 7;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub(crate) struct NodeRecord {
    pub(crate) system: System,
    pub(crate) raft: Raft,
    /// Above every numeric ID that was ever used.
    pub(crate) next_id: u64,
    pub(crate) nodes: Vec<Node>,
    pub(crate) tasks: Vec<Task>,
    pub(crate) placements: BTreeMap<String, Placement>,
    pub(crate) blacklist: Vec<Blacklisted>,
    /// By node ID, the drains of a connected cluster that have not finished yet.
    pub(crate) drains: BTreeMap<String, Goals>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Blacklisted {
    pub(crate) id: String,
    pub(crate) hostname: String,
    /// `None` never expires: the node had no certificate.
    pub(crate) expiry: Option<Timestamp>,
    pub(crate) fingerprint: Option<String>,
}

impl NodeRecord {
    pub(crate) fn copy_of(fleet: Fleet, workload: Workload) -> Self {
        let (Fleet { nodes, system, raft, .. }, Workload { tasks, placements }) = (fleet, workload);
        let mut record = Self { system, raft, nodes, tasks, placements, ..Self::default() };
        record.reserve_ids([]);
        record
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub(crate) fn fleet(&self) -> Fleet {
        let removed = self.blacklist.iter().flat_map(|entry| [entry.id.clone(), entry.hostname.clone()]).collect();
        Fleet {
            nodes: self.nodes.clone(),
            local: None,
            system: self.system,
            raft: self.raft.clone(),
            unplaced: None,
            removed,
        }
    }

    /// Adds a node, and returns its ID. One with no ID gets a number that was never used.
    ///
    /// A ready manager joins the raft group; the caller has checked that it may.
    pub(crate) fn add(&mut self, mut node: Node) -> Result<String> {
        self.reserve_ids([node.id.as_str()]);
        if node.id.is_empty() {
            node.id = self.take_id()?;
        }
        self.admit(&node)?;
        node.version = "1".into();
        if node.desired_role == Role::Manager && node.status == NodeStatus::Ready {
            join(&mut node, &self.raft);
        }
        let id = node.id.clone();
        self.nodes.push(node);
        self.elect();
        Ok(id)
    }

    /// Refuses an ID or a certificate that was removed.
    pub(crate) fn admit(&self, node: &Node) -> Result<()> {
        let fingerprint = node.certificate.as_ref().map(|certificate| &certificate.fingerprint);
        let same_certificate = |entry: &Blacklisted| fingerprint.is_some() && entry.fingerprint.as_ref() == fingerprint;
        let Some(entry) = self.blacklist.iter().find(|entry| entry.id == node.id || same_certificate(entry)) else {
            return Ok(());
        };
        let (what, remedy) = match same_certificate(entry) {
            true => ("its certificate".into(), "give the machine a new certificate"),
            false => (format!("the ID {}", entry.id), "give it another ID, or none"),
        };
        Err(Error::refused(format!("{what} was blacklisted when {} was removed", entry.hostname))
            .about(format_args!("cannot add {}", node.name()))
            .with_hint(format!("{remedy}; `daytwo node blacklist` lists the entries")))
    }

    /// Makes `take_id` skip every ID in the state file, and `others`.
    pub(crate) fn reserve_ids<'a>(&mut self, others: impl IntoIterator<Item = &'a str>) {
        let number = |id: &str| id.parse::<u64>().ok();
        let known = self.nodes.iter().map(|node| &node.id).chain(self.blacklist.iter().map(|entry| &entry.id));
        let highest = known.filter_map(|id| number(id)).chain(others.into_iter().filter_map(number)).max();
        self.next_id = self.next_id.max(highest.map_or(0, |id| id.saturating_add(1)));
    }

    pub(crate) fn take_id(&mut self) -> Result<String> {
        let id = self.next_id;
        self.next_id = id.checked_add(1).ok_or_else(|| Error::failed("the numeric IDs are used up"))?;
        Ok(id.to_string())
    }

    pub(crate) fn set_spec(&mut self, seen: &Node, spec: &Spec) -> Result<()> {
        let raft = self.raft.clone();
        let loses_its_api_server = self.system == System::Kubernetes && raft == Raft::Known && seen.is_controller();
        self.change(seen, |node| {
            if spec.role == Role::Worker {
                // A worker may hold a member of an external etcd, which stays through a drain or a new label.
                node.manager.take_if(|_| raft == Raft::Known || node.role == Role::Manager);
                node.role = Role::Worker;
            } else if node.desired_role != Role::Manager {
                join(node, &raft);
            }
            (node.desired_role, node.availability, node.labels) = (spec.role, spec.availability, spec.labels.clone());
            (node.maintenance, node.reboots) = (spec.maintenance.clone(), spec.reboots.clone());
            if spec.role == Role::Worker && loses_its_api_server && node.availability == Availability::Active {
                node.availability = Availability::Pause;
            }
        })?;
        // An etcd member with no node is gone once it has been removed from etcd.
        self.nodes.retain(|node| !node.member_only || node.manager.is_some());
        Ok(())
    }

    /// Takes away the member that `set_spec` leaves to a worker.
    pub(crate) fn remove_member(&mut self, id: &str) {
        self.nodes.retain(|node| !(node.member_only && node.id == id));
        self.nodes.iter_mut().filter(|node| node.id == id).for_each(|node| node.manager = None);
        self.elect();
    }

    pub(crate) fn set_status(&mut self, seen: &Node, status: NodeStatus) -> Result<()> {
        self.set_facts(seen, Some(status), None).map(drop)
    }

    /// Sets what a real cluster would report by itself, and returns the node if that changed it.
    /// A pending manager that has started joins.
    pub(crate) fn set_facts(
        &mut self,
        seen: &Node,
        status: Option<NodeStatus>,
        addresses: Option<&[Address]>,
    ) -> Result<Option<Node>> {
        let mut node = seen.clone();
        if let Some(addresses) = addresses.filter(|addresses| *addresses != seen.addresses) {
            node.addresses = addresses.to_vec();
            if let Some(manager) = &mut node.manager {
                manager.address = addresses.first().map(ToString::to_string).unwrap_or_default();
            }
        }
        if let Some(status) = status {
            node.status = status;
            if status == NodeStatus::Ready {
                node.membership = Membership::Accepted;
            }
            match &mut node.manager {
                Some(manager) => manager.reachability = reachability_of(status),
                None if node.desired_role == Role::Manager && status == NodeStatus::Ready => {
                    join(&mut node, &self.raft)
                }
                None => {}
            }
        }
        if node == *seen {
            return Ok(None);
        }
        self.change(seen, |stored| stored.clone_from(&node))?;
        Ok(Some(node))
    }

    /// Edits a node that is still as it was `seen`.
    pub(crate) fn change(&mut self, seen: &Node, edit: impl FnOnce(&mut Node)) -> Result<()> {
        let node = self.nodes.iter_mut().find(|node| node.id == seen.id && node.version == seen.version);
        let node = node.ok_or_else(|| Error::conflict(format!("{} was changed by someone else", seen.name())))?;
        edit(node);
        node.version = next_version(&node.version);
        self.elect();
        Ok(())
    }

    /// Blacklists the nodes, orphans their unfinished tasks, and drops them.
    pub(crate) fn remove_nodes(&mut self, leaving: &[&Node], now: Timestamp) {
        self.reserve_ids([]);
        self.blacklist.extend(leaving.iter().map(|node| Blacklisted {
            id: node.id.clone(),
            hostname: node.hostname.clone(),
            expiry: node.certificate.as_ref().map(|certificate| certificate.expiry),
            fingerprint: node.certificate.as_ref().map(|certificate| certificate.fingerprint.clone()),
        }));
        self.blacklist
            .retain(|entry| entry.expiry.is_none_or(|expiry| expiry.after(DAY * BLACKLIST_GRACE_DAYS) >= now));
        let ids: HashSet<_> = leaving.iter().map(|node| &node.id).collect();
        for task in self.tasks.iter_mut().filter(|task| !task.state.is_finished()) {
            if task.node.as_ref().is_some_and(|id| ids.contains(id)) {
                task.state = TaskState::Orphaned;
            }
        }
        self.nodes.retain(|node| !ids.contains(&node.id));
    }

    /// Keeps one reachable leader while there is a majority, and none otherwise.
    pub(crate) fn elect(&mut self) {
        let holds = Quorum::among(&self.nodes).holds();
        let candidates = self.nodes.iter().enumerate().filter(|(_, node)| holds && node.is_reachable_voter());
        let leader = candidates.min_by_key(|(_, node)| !node.is_leader()).map(|(place, _)| place);
        for (place, node) in self.nodes.iter_mut().enumerate() {
            if let Some(manager) = &mut node.manager {
                manager.leader = Some(place) == leader;
            }
        }
    }
}

/// Makes the node a manager, and a member of the raft group unless that is external.
pub(super) fn join(node: &mut Node, raft: &Raft) {
    node.role = Role::Manager;
    node.manager = (*raft == Raft::Known).then(|| Manager {
        reachability: reachability_of(node.status),
        address: node.addresses.first().map(ToString::to_string).unwrap_or_default(),
        ..Manager::default()
    });
}

pub(super) fn reachability_of(status: NodeStatus) -> Reachability {
    match status {
        NodeStatus::Ready => Reachability::Reachable,
        NodeStatus::Down => Reachability::Unreachable,
        NodeStatus::Unknown => Reachability::Unknown,
    }
}

pub(super) fn next_version(version: &str) -> String {
    version.parse::<u64>().map_or(1, |number| number.wrapping_add(1)).to_string()
}
