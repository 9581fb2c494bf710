//! What draining a node does to its services, and when that is over.

use std::collections::BTreeMap;

use super::{Availability, Fleet, Node, NodeStatus, Placement, Task, TaskState, Workload};
use crate::support::text::list;
use crate::{Error, Result};

/// The services that move, each with the number of its tasks that must run elsewhere.
pub(crate) type Goals = BTreeMap<String, usize>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Drain {
    pub(crate) moving: Goals,
    /// The services that cannot be scheduled on any other node.
    pub(crate) stranded: Vec<String>,
    /// The tasks that nothing would recreate.
    pub(crate) unmanaged: Vec<String>,
}

/// One service's tasks, as seen from the node being drained.
#[derive(Default)]
struct Tally {
    here: usize,
    /// Told to stop, or finished: each may have a replacement that has not started yet.
    left_here: usize,
    running_elsewhere: usize,
    starting_elsewhere: usize,
    still_stopping: bool,
}

impl Drain {
    pub(crate) fn forecast(fleet: &Fleet, workload: &Workload, node: &Node) -> Self {
        let mut drain = Self::default();
        for (service, tally) in tallies(workload, node) {
            // A drain that is run again must still wait for the replacements of the first run.
            let resumed = node.availability == Availability::Drain || node.status == NodeStatus::Down;
            let to_replace = tally.here + if resumed { tally.left_here.min(tally.starting_elsewhere) } else { 0 };
            if to_replace == 0 && !tally.still_stopping {
                continue;
            }
            let placement = workload.placements.get(service);
            let can_take = |other: &Node| {
                other.id != node.id && other.takes_tasks() && placement.is_none_or(|placement| placement.allows(other))
            };
            match placement {
                Some(Placement::PerNode) => {}
                Some(Placement::Unmanaged) => {
                    let tasks = workload.tasks.iter().filter(|task| task.service == service && is_held_by(task, node));
                    drain.unmanaged.extend(tasks.map(|task| task.id.clone()));
                }
                _ if to_replace > 0 && !fleet.nodes.iter().any(can_take) => drain.stranded.push(service.into()),
                _ => drop(drain.moving.insert(service.into(), tally.running_elsewhere + to_replace)),
            }
        }
        drain
    }

    /// Refuses a drain that would destroy something for good, and gives the warnings about one that may go ahead.
    pub(crate) fn check(&self, node: &Node) -> Result<Vec<String>> {
        let name = node.name();
        let mut warnings = Vec::new();
        if !self.unmanaged.is_empty() {
            let problem = format!("nothing would recreate {}", list(&self.unmanaged));
            if node.status != NodeStatus::Down {
                return Err(Error::refused(format!("cannot drain {name}: {problem}"))
                    .with_hint("give each a controller, or delete it yourself, then run the command again"));
            }
            warnings.push(format!("{name} is down, and {problem}"));
        }
        if !self.stranded.is_empty() {
            warnings.push(format!("without {name}, these have nowhere to run: {}", list(&self.stranded)));
        }
        Ok(warnings)
    }

    /// A drain that is waited for is not whole while something has nowhere to run.
    pub(crate) fn check_none_stranded(&self) -> Result<()> {
        if self.stranded.is_empty() {
            return Ok(());
        }
        Err(Error::incomplete(format!("these have nowhere to run: {}", list(&self.stranded)))
            .with_hint("loosen their placement rules, or make a node that fits them active"))
    }

    /// Adds what an earlier run began to move. Kubernetes forgets a pod once it is evicted.
    pub(crate) fn resume(&mut self, earlier: &Goals) {
        for (service, wanted) in earlier.iter().filter(|(service, _)| !self.stranded.contains(service)) {
            let goal = self.moving.entry(service.clone()).or_default();
            *goal = (*goal).max(*wanted);
        }
    }

    pub(crate) fn outstanding(&self, workload: &Workload, node: &Node) -> Outstanding {
        let (tallies, none) = (tallies(workload, node), Tally::default());
        let mut left = Outstanding::default();
        for (service, wanted) in &self.moving {
            let tally = tallies.get(service.as_str()).unwrap_or(&none);
            // A dead node never reports that its tasks have stopped.
            let still_here = node.status != NodeStatus::Down && (tally.here > 0 || tally.still_stopping);
            if tally.running_elsewhere < *wanted {
                let waits =
                    |task: &&Task| task.service == *service && !task.stopping && task.state < TaskState::Running;
                let cause = workload.tasks.iter().filter(waits).find_map(|task| task.error.as_deref());
                let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
                let running = tally.running_elsewhere;
                left.lines.push(format!("{service} runs {running} of {wanted} replicas on other nodes{cause}"));
                left.in_motion |= still_here || tally.starting_elsewhere > 0;
            } else if still_here {
                left.lines.push(format!("{service} still runs on {}", node.name()));
                left.in_motion = true;
            }
        }
        left
    }
}

/// What is left of a drain.
#[derive(Debug, Default)]
pub(crate) struct Outstanding {
    /// A line for each service that has not finished moving.
    pub(crate) lines: Vec<String>,
    /// One of their tasks is still starting or stopping. If none is, they were scaled down or have finished.
    pub(crate) in_motion: bool,
}

fn is_held_by(task: &Task, node: &Node) -> bool {
    task.is_on(node) && !task.stopping && !task.state.is_finished()
}

fn tallies<'a>(workload: &'a Workload, node: &Node) -> BTreeMap<&'a str, Tally> {
    let mut tallies = BTreeMap::<_, Tally>::new();
    for task in &workload.tasks {
        let tally = tallies.entry(task.service.as_str()).or_default();
        match (task.is_on(node), task.stopping || task.state.is_finished()) {
            (true, false) => tally.here += 1,
            (true, true) => {
                tally.left_here += 1;
                tally.still_stopping |= !task.state.is_finished();
            }
            (false, true) => {}
            (false, false) if task.state == TaskState::Running => tally.running_elsewhere += 1,
            (false, false) => tally.starting_elsewhere += 1,
        }
    }
    tallies
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fleet() -> Fleet {
        let node = |id: &str| Node { id: id.into(), hostname: id.into(), ..Node::default() };
        Fleet { nodes: vec![node("a"), node("b")], ..Fleet::default() }
    }

    /// Tasks of `web`, each as its node, its state and whether it is stopping.
    fn web(tasks: &[(&str, TaskState, bool)]) -> Workload {
        let task = |&(node, state, stopping): &(&str, _, _)| Task {
            id: format!("web-{node}"),
            node: Some(node.into()),
            service: "web".into(),
            state,
            stopping,
            error: None,
        };
        Workload { tasks: tasks.iter().map(task).collect(), ..Workload::default() }
    }

    #[test]
    fn a_drain_is_over_when_the_replacement_runs_and_the_old_task_has_stopped() {
        use TaskState::{Ready, Running, Shutdown};
        let (fleet, node) = (fleet(), &fleet().nodes[0]);
        let drain = Drain::forecast(&fleet, &web(&[("a", Running, false), ("b", Running, false)]), node);
        let left = |tasks: &[_]| drain.outstanding(&web(tasks), node).lines;
        assert_eq!(
            left(&[("a", Shutdown, true), ("b", Running, false), ("b", Ready, false)]),
            ["web runs 1 of 2 replicas on other nodes"]
        );
        assert_eq!(
            left(&[("a", Running, true), ("b", Running, false), ("b", Running, false)]),
            ["web still runs on a"]
        );
        assert!(left(&[("a", Shutdown, true), ("b", Running, false), ("b", Running, false)]).is_empty());
    }

    #[test]
    fn a_drain_that_is_run_again_still_waits_for_the_first_runs_replacements() {
        let mut fleet = fleet();
        fleet.nodes[0].availability = Availability::Drain;
        let workload = web(&[("a", TaskState::Shutdown, true), ("b", TaskState::Starting, false)]);
        let drain = Drain::forecast(&fleet, &workload, &fleet.nodes[0]);
        assert_eq!(drain.outstanding(&workload, &fleet.nodes[0]).lines, ["web runs 0 of 1 replicas on other nodes"]);
    }

    #[test]
    fn placement_decides_what_moves() {
        let fleet = fleet();
        let forecast = |placement| {
            let mut workload = web(&[("a", TaskState::Running, false)]);
            workload.placements.insert("web".into(), placement);
            let drain = Drain::forecast(&fleet, &workload, &fleet.nodes[0]);
            (drain.moving.len(), drain.stranded.len(), drain.unmanaged.len())
        };
        assert_eq!(forecast(Placement::among(&fleet.nodes, |_| true)), (1, 0, 0));
        assert_eq!(forecast(Placement::among(&fleet.nodes, |node| node.id == "a")), (0, 1, 0));
        assert_eq!(forecast(Placement::Unmanaged), (0, 0, 1));
        assert_eq!(forecast(Placement::PerNode), (0, 0, 0));
    }
}
