//! What draining a node does to its services, and when that is over.

use std::collections::{BTreeMap, BTreeSet};

use super::{Availability, Caveats, Demand, Fleet, Node, NodeStatus, Placement, Task, TaskState, Workload};
use crate::support::text::{count, list};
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
    /// The goals of the stranded services, which a later run must not take as met.
    pub(crate) unmet: Goals,
    /// The tasks that are sent away and have a caveat.
    with_caveats: Vec<Task>,
}

/// A service's tasks on one node that can run on no other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pinned {
    pub(crate) tasks: usize,
    pub(crate) running: usize,
}

/// One service's tasks, as seen from the node being drained.
#[derive(Clone, Copy, Default)]
struct Tally {
    here: usize,
    /// Those of `here` that tolerate the cordon. After the evictions, they are replacements that came back.
    tolerant_here: usize,
    tolerant_and_running: usize,
    /// Told to stop, or finished: each may have a replacement that has not started yet.
    left_here: usize,
    running_elsewhere: usize,
    starting_elsewhere: usize,
    still_stopping: bool,
}

impl Drain {
    pub(crate) fn forecast(fleet: &Fleet, workload: &Workload, node: &Node) -> Self {
        let mut drain = Self::default();
        let held: Vec<_> = workload.tasks.iter().filter(|task| is_held_by(task, node)).collect();
        for (service, tally) in tallies(workload, node) {
            // A drain that is run again must still wait for the replacements of the first run.
            let resumed = node.availability == Availability::Drain || node.status == NodeStatus::Down;
            let to_replace = tally.here + if resumed { tally.left_here.min(tally.starting_elsewhere) } else { 0 };
            if to_replace == 0 && !tally.still_stopping {
                continue;
            }
            let (goal, tasks) = (tally.running_elsewhere + to_replace, held.iter().filter(|it| it.service == service));
            match workload.placements.get(service) {
                Some(Placement::PerNode) => continue,
                Some(Placement::Unmanaged) => drain.unmanaged.extend(tasks.clone().map(|task| task.id.clone())),
                placement => drain.add(service, goal, to_replace == 0 || fits_elsewhere(placement, fleet, node)),
            }
            drain.with_caveats.extend(tasks.filter(|task| task.caveats != Caveats::default()).copied().cloned());
        }
        drain
    }

    /// For a node that will come back: its `pinned` tasks have to stop, and need no replacement. Swarm shows only
    /// finished tasks of those that an earlier run has `paused`.
    pub(crate) fn leave_behind(&mut self, pinned: &BTreeMap<String, Pinned>, paused: &Goals) {
        self.moving.iter_mut().for_each(|(service, goal)| {
            *goal = goal.saturating_sub(pinned.get(service).map_or(0, |pinned| pinned.tasks));
        });
        let stays = |service: &String, _: &mut usize| pinned.contains_key(service) || paused.contains_key(service);
        self.moving.extend(self.unmet.extract_if(.., stays).map(|(service, _)| (service, 0)));
        self.stranded = self.unmet.keys().cloned().collect();
    }

    /// Adds what an earlier run began to move, from `drains` by node ID. Kubernetes forgets a pod once it is evicted.
    pub(crate) fn resume(&mut self, drains: &BTreeMap<String, Goals>, fleet: &Fleet, workload: &Workload, node: &Node) {
        let Some(earlier) = drains.get(&node.id).filter(|_| node.availability == Availability::Drain) else { return };
        let tallies = tallies(workload, node);
        for (service, goal) in earlier {
            let tally = tallies.get(service.as_str()).copied().unwrap_or_default();
            let needs_a_node = tally.running_elsewhere < *goal && tally.starting_elsewhere > 0;
            self.add(service, *goal, !needs_a_node || fits_elsewhere(workload.placements.get(service), fleet, node));
        }
    }

    fn add(&mut self, service: &str, goal: usize, can_move: bool) {
        let known = self.moving.remove(service).or(self.unmet.get(service).copied());
        let goals = if can_move && !self.unmet.contains_key(service) { &mut self.moving } else { &mut self.unmet };
        goals.insert(service.into(), goal.max(known.unwrap_or_default()));
        self.stranded = self.unmet.keys().cloned().collect();
    }

    /// All that a later run has to wait for.
    pub(crate) fn goals(&self) -> Goals {
        self.moving.clone().into_iter().chain(self.unmet.clone()).collect()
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
        warnings.extend(self.caveats(name));
        Ok(warnings)
    }

    fn caveats(&self, node: &str) -> impl Iterator<Item = String> {
        let having = |caveat: fn(Caveats) -> bool| self.with_caveats.iter().filter(move |task| caveat(task.caveats));
        let pods = |caveat| list(having(caveat).map(|task| &task.id));
        let limited: BTreeSet<_> = having(|it| it.limited_restarts).map(|task| &task.service).collect();
        [
            ("the data in the emptyDir volumes of these pods will be lost".into(), pods(|it| it.empty_dir)),
            (format!("these pods tolerate the cordon, and may come back to {node}"), pods(|it| it.tolerates_cordon)),
            ("a drain counts as a restart, and the restart policy of these may be used up".into(), list(limited)),
        ]
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(caveat, names)| format!("{caveat}: {names}"))
    }

    /// A drain that is waited for is not whole while something has nowhere to run.
    pub(crate) fn check_none_stranded(&self) -> Result<()> {
        if self.stranded.is_empty() {
            return Ok(());
        }
        Err(Error::incomplete(format!("these have nowhere to run: {}", list(&self.stranded)))
            .with_hint("loosen their placement rules, or make a node that fits them active"))
    }

    /// What is left once the node's tasks have been sent away. `demand` is asked about the services that are short.
    pub(crate) fn progress(
        &self,
        workload: &Workload,
        node: &Node,
        mut demand: impl FnMut(&str) -> Demand,
    ) -> Progress {
        let (tallies, mut progress) = (tallies(workload, node), Progress::default());
        for (service, &goal) in &self.moving {
            let tally = tallies.get(service.as_str()).copied().unwrap_or_default();
            let replaced = tally.running_elsewhere + tally.tolerant_and_running;
            // A dead node never reports that its tasks have stopped.
            let still_here =
                node.status != NodeStatus::Down && (tally.here > tally.tolerant_here || tally.still_stopping);
            let demand = if replaced < goal { demand(service) } else { Demand::of(goal) };
            let wanted = match demand {
                Demand::Replicas { wanted, .. } | Demand::NoMore { wanted, .. } => goal.min(wanted),
                Demand::Unknown(_) => goal,
            };
            if replaced < wanted {
                let short = format!("{service} runs {} of {wanted} replicas on other nodes", tally.running_elsewhere);
                let may_run = tally.here + tally.running_elsewhere + tally.starting_elsewhere;
                let cause = match demand {
                    Demand::NoMore { reason, .. } if may_run < wanted => {
                        progress.abandoned.push(format!("{short}, and no more will start ({reason})"));
                        continue;
                    }
                    Demand::Replicas { obstacle: Some(obstacle), .. } if may_run < wanted => Some(obstacle),
                    Demand::Unknown(why) if may_run < wanted => {
                        Some(format!("none is starting, and how many it wants cannot be read: {why}"))
                    }
                    _ => why_not_running(workload, service).map(Into::into),
                };
                progress.awaited.push(short + &cause.map(|cause| format!(" ({cause})")).unwrap_or_default());
            } else if still_here {
                progress.awaited.push(format!("{service} still runs on {}", node.name()));
            } else if wanted < goal {
                progress.reduced.push(format!("{service} now wants {}, not {goal}", count(wanted, "replica")));
            } else if tally.tolerant_here == 0 && goal > 0 {
                progress.moved.push(service.clone());
            }
        }
        let returned = workload.tasks.iter().filter(|task| is_held_by(task, node) && task.caveats.tolerates_cordon);
        Progress { returned: returned.map(|task| task.id.clone()).collect(), ..progress }
    }
}

/// Where a drain stands. Each moving service is in one of the first four at most.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    /// A line for each service that has not finished moving.
    pub(crate) awaited: Vec<String>,
    /// A line for each that never will.
    pub(crate) abandoned: Vec<String>,
    /// A line for each that runs all that it wants, which is less than before.
    pub(crate) reduced: Vec<String>,
    /// The services that run elsewhere as they did before.
    pub(crate) moved: Vec<String>,
    /// The tasks that tolerate the cordon, and are on the node.
    pub(crate) returned: Vec<String>,
}

fn fits_elsewhere(placement: Option<&Placement>, fleet: &Fleet, node: &Node) -> bool {
    let mut others = fleet.nodes.iter().filter(|other| other.id != node.id && other.takes_tasks());
    others.any(|other| placement.is_none_or(|placement| placement.allows(other)))
}

fn why_not_running<'a>(workload: &'a Workload, service: &str) -> Option<&'a str> {
    let waits = |task: &&Task| task.service == service && !task.stopping && task.state < TaskState::Running;
    workload.tasks.iter().filter(waits).find_map(|task| task.error.as_deref())
}

fn is_held_by(task: &Task, node: &Node) -> bool {
    task.is_on(node) && !task.stopping && !task.state.is_finished()
}

fn tallies<'a>(workload: &'a Workload, node: &Node) -> BTreeMap<&'a str, Tally> {
    let mut tallies = BTreeMap::<_, Tally>::new();
    for task in &workload.tasks {
        let tally = tallies.entry(task.service.as_str()).or_default();
        match (task.is_on(node), task.stopping || task.state.is_finished()) {
            (true, false) => {
                tally.here += 1;
                tally.tolerant_here += usize::from(task.caveats.tolerates_cordon);
                tally.tolerant_and_running +=
                    usize::from(task.caveats.tolerates_cordon && task.state == TaskState::Running);
            }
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
mod tests;
