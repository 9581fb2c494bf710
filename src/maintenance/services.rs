//! Whether every service has somewhere to run.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::verdict::Verdict;
use crate::nodes::drain::Pinned;
use crate::nodes::{Fleet, Node, NodeStatus, Placement, Task, TaskState, Workload};
use crate::support::text::{count, list_some};

/// Indexed, so that a question about one node costs only as much as that node runs.
pub(super) struct Services<'a> {
    workload: &'a Workload,
    /// The IDs of the tasks whose volumes tie them to their node.
    tied_by_volume: &'a HashSet<String>,
    /// By node ID, its tasks that have not finished.
    tasks: HashMap<&'a str, Vec<&'a Task>>,
    /// The IDs of the nodes that take tasks.
    takers: HashSet<&'a str>,
    machines: Vec<&'a Node>,
    /// The nodes in maintenance on which a service has paused, with its name.
    resting: Vec<(&'a Node, &'a String)>,
    /// The services with a task that waits for a node.
    unplaced: HashSet<&'a str>,
}

impl<'a> Services<'a> {
    pub(super) fn new(fleet: &'a Fleet, workload: &'a Workload, tied_by_volume: &'a HashSet<String>) -> Self {
        let (mut tasks, mut unplaced) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        for task in workload.tasks.iter().filter(|task| !task.state.is_finished()) {
            match &task.node {
                Some(node) => tasks.entry(node.as_str()).or_default().push(task),
                None => unplaced.extend((!task.stopping).then_some(task.service.as_str())),
            }
        }
        let machines: Vec<_> = fleet.nodes.iter().filter(|node| !node.member_only).collect();
        let takers = machines.iter().filter(|node| node.takes_tasks()).map(|node| node.id.as_str()).collect();
        let paused_on =
            |node: &'a Node| node.maintenance.iter().flat_map(|it| it.paused.keys()).map(move |it| (node, it));
        let resting = fleet.nodes.iter().flat_map(paused_on).collect();
        Self { workload, tied_by_volume, tasks, takers, machines, resting, unplaced }
    }

    pub(super) fn judge(&self, leaving: &[&Node]) -> Verdict {
        let gone: HashSet<_> = leaving.iter().map(|node| node.id.as_str()).collect();
        let (mut verdict, mut moving, mut stranded, mut unmanaged) =
            (Verdict::default(), 0, BTreeSet::new(), Vec::new());
        let elsewhere = self.resting.iter().filter(|(node, _)| !gone.contains(&*node.id));
        let mut paused_on: BTreeMap<_, _> = elsewhere.map(|(node, service)| (*service, node.name())).collect();
        for node in leaving {
            let mut paused = BTreeSet::new();
            for task in self.on(node).filter(|task| !task.stopping) {
                match self.workload.placements.get(&task.service) {
                    Some(Placement::PerNode) => {}
                    Some(Placement::Unmanaged) => {
                        unmanaged.extend((node.status != NodeStatus::Down).then_some(&task.id))
                    }
                    _ if self.is_pinned(task, node) => drop(paused.insert(&task.service)),
                    placement if self.has_room(placement, &gone) => moving += 1,
                    _ => drop(stranded.insert(&task.service)),
                }
            }
            for service in &paused {
                if let Some(other) = paused_on.insert(*service, node.name()) {
                    verdict.refuse(format!("{service} would pause on {other} as well"), "take one host at a time");
                } else if node.maintenance.is_none() && self.lacks_a_replica(service, node) {
                    let hint = "make the node with its volume active, or scale it down";
                    verdict.refuse(format!("{service} would pause, and has a replica that no node takes"), hint);
                }
            }
            if !paused.is_empty() {
                verdict.pauses.push(format!(
                    "these cannot leave {}, and pause with it: {}",
                    node.name(),
                    list_some(paused)
                ));
            }
        }
        if !stranded.is_empty() {
            let hint = "make another node that fits them active, or end its maintenance";
            verdict.refuse(format!("these would have nowhere to run: {}", list_some(stranded)), hint);
        }
        if !unmanaged.is_empty() {
            let hint = "give each a controller, or delete it yourself";
            verdict.refuse(format!("nothing would recreate {}", list_some(unmanaged)), hint);
        }
        verdict.checks.push(format!("{} to move", count(moving, "task")));
        verdict
    }

    /// By service, the tasks that can run on no other node.
    pub(super) fn pinned_to(&self, node: &Node) -> BTreeMap<String, Pinned> {
        let mut pinned = BTreeMap::<_, Pinned>::new();
        for task in self.on(node).filter(|task| self.is_pinned(task, node)) {
            let tally = pinned.entry(task.service.clone()).or_default();
            tally.tasks += 1;
            tally.running += usize::from(task.state == TaskState::Running && !task.stopping);
        }
        pinned
    }

    /// As when the node with that replica's volume was cordoned before its own turn.
    fn lacks_a_replica(&self, service: &str, node: &Node) -> bool {
        self.unplaced.contains(service)
            && self.on(node).any(|task| task.service == service && self.tied_by_volume.contains(&task.id))
    }

    fn on(&self, node: &Node) -> impl Iterator<Item = &'a Task> {
        self.tasks.get(node.id.as_str()).into_iter().flatten().copied()
    }

    /// No other node could take it, even if every one were up.
    fn is_pinned(&self, task: &Task, node: &Node) -> bool {
        let others = || self.machines.iter().filter(|other| other.id != node.id);
        match self.workload.placements.get(&task.service) {
            Some(Placement::PerNode | Placement::Unmanaged) => false,
            _ if self.tied_by_volume.contains(&task.id) => true,
            Some(Placement::Only(ids)) => ids.len() == 1 && ids.contains(&node.id),
            Some(placement) => placement.allows(node) && !others().any(|other| placement.allows(other)),
            None => others().next().is_none(),
        }
    }

    fn has_room(&self, placement: Option<&Placement>, gone: &HashSet<&str>) -> bool {
        let mut takers = self.takers.iter().filter(|id| !gone.contains(*id));
        match placement {
            Some(Placement::Only(ids)) => ids.iter().any(|id| self.takers.contains(&**id) && !gone.contains(&**id)),
            Some(Placement::Except(ids)) => takers.any(|id| !ids.contains(*id)),
            _ => takers.next().is_some(),
        }
    }
}

/// Which of the `paused` services has yet to run on the node again. One with no task on its way was scaled down.
pub(crate) fn why_not_resumed(paused: &BTreeMap<String, usize>, workload: &Workload, node: &Node) -> Option<String> {
    let is_awaited = |(service, before): &(&String, &usize)| {
        let tasks = || workload.tasks.iter().filter(|task| task.service == **service && !task.stopping);
        let is_on_its_way = |task: &Task| task.state < TaskState::Running && (task.is_on(node) || task.node.is_none());
        tasks().filter(|task| task.is_on(node) && task.state == TaskState::Running).count() < **before
            && tasks().any(is_on_its_way)
    };
    let awaited = list_some(paused.iter().filter(is_awaited).map(|(service, _)| service));
    (!awaited.is_empty()).then(|| format!("not yet running there again: {awaited}"))
}
