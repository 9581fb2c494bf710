//! Growing the control plane of a real cluster. Each member is seen to serve before the next one joins.

use std::time::Duration;

use super::{COMMAND, HOSTNAME_PREFIX, HaOptions, HaReport, free_hostname, spaces_in, text_of};
use crate::ha::{NewMachine, Plan, Standing, controllers};
use crate::nodes::{Fleet, Node, NodeStatus, Role, System, guard};
use crate::ops::Cluster;
use crate::ops::nodes::NodeSession;
use crate::state::history::Outcome;
use crate::support::clock::Deadline;
use crate::support::duration;
use crate::support::hook::Hook;
use crate::support::text::{count, list, shell_word};
use crate::{Error, ErrorKind, Result};

const POLL: Duration = Duration::from_millis(250);

pub(super) fn grow(
    cluster: &Cluster,
    session: NodeSession<'_>,
    fleet: Fleet,
    plan: &Plan,
    options: &HaOptions,
) -> Result<HaReport> {
    if !plan.added.is_empty() && options.provision_with.is_none() {
        return Err(plan.shortfall(fleet.system, options.only_new));
    }
    cluster.explain_passed_over(plan);
    if let Some(worker) = left_by_a_hook(&fleet, plan) {
        let name = worker.name();
        cluster.operator.warn(&format!(
            "the worker {name} may be left from a run that was cut short; `--to {name}` takes it in place of a new machine"
        ));
    }
    let report = HaReport::before(session.origin.clone(), &fleet, plan, options.dry_run);
    if options.dry_run {
        return Ok(foresee(report, fleet, plan));
    }
    if plan.joins() > 0 || joining(&fleet).next().is_some() {
        cluster.confirm(&describe(&report, &fleet, plan), options.yes)?;
    }
    let mut growth = Growth { cluster, session, fleet, report, timeout: options.timeout, has_acted: false };
    let failure = growth.run(plan, options.hook()).err();
    match failure {
        Some(error) if !growth.has_acted && error.kind() != ErrorKind::Incomplete => return Err(error),
        Some(ref error) => {
            cluster.record(COMMAND, error.message(), Outcome::Incomplete);
            growth.fleet = growth.session.observe().unwrap_or(growth.fleet);
        }
        None => {}
    }
    Ok(growth.report.conclude(&growth.fleet, failure.map(|error| error.with_kind(ErrorKind::Incomplete))))
}

/// A worker that has the kind of name that hooks are given. It may as well be a manager that was demoted on purpose.
fn left_by_a_hook<'a>(fleet: &'a Fleet, plan: &Plan) -> Option<&'a Node> {
    let has_our_name = |node: &&Node| {
        node.hostname.strip_prefix(HOSTNAME_PREFIX).is_some_and(|number| number.parse::<usize>().is_ok())
    };
    let is_spare = |node: &&Node| !node.is_controller() && !plan.converted.iter().any(|worker| worker.id == node.id);
    let could_serve = !plan.added.is_empty() && fleet.system != System::Kubernetes;
    fleet.nodes.iter().filter(has_our_name).find(is_spare).filter(|_| could_serve)
}

/// The report of a run in which every member joins.
fn foresee(mut report: HaReport, mut fleet: Fleet, plan: &Plan) -> HaReport {
    let joins = plan.joins() + joining(&fleet).filter(|node| !node.is_voter()).count();
    plan.converted.iter().for_each(|worker| report.convert(worker));
    report = report.conclude(&fleet, None);
    for machine in &plan.added {
        let name = free_hostname(&fleet, report.members.len() + 1);
        let node = machine.pending_as(name.clone(), name);
        report.add(&node, machine);
        fleet.nodes.push(node);
    }
    if let Some(change) = &mut report.quorum {
        change.after = (0..joins).fold(change.before, |quorum, _| quorum.with(true));
    }
    report
}

fn describe(report: &HaReport, fleet: &Fleet, plan: &Plan) -> Vec<String> {
    let (origin, present) = (&report.origin, count(plan.maintained.len(), "manager"));
    let mut lines = vec![format!("Growing {origin} from {present} to {}, one at a time:", plan.target)];
    let dead = plan.maintained.iter().filter(|node| Standing::of(node, fleet) == Standing::Dead);
    lines.extend(dead.map(|node| format!("  keep {}, which is dead and counts toward the number", node.name())));
    lines.extend(joining(fleet).map(|node| format!("  finish the join of {}", node.name())));
    lines.extend(plan.converted.iter().map(|worker| format!("  convert {} ({})", worker.name(), worker.id)));
    lines.extend(plan.added.iter().map(|machine| {
        let terms = format!("{} {}", text_of(&machine.placement), machine.constraints);
        format!("  provision a machine {}", terms.trim()).trim_end().into()
    }));
    lines
}

fn joining(fleet: &Fleet) -> impl Iterator<Item = &Node> {
    controllers(fleet).into_iter().filter(|node| Standing::of(node, fleet) == Standing::Joining)
}

struct Growth<'a> {
    cluster: &'a Cluster,
    session: NodeSession<'a>,
    /// The latest read.
    fleet: Fleet,
    report: HaReport,
    timeout: Duration,
    /// From here on a failure can no longer say that nothing was changed.
    has_acted: bool,
}

impl Growth<'_> {
    fn run(&mut self, plan: &Plan, hook: Option<Hook<'_>>) -> Result<()> {
        self.await_joins_under_way()?;
        for worker in &plan.converted {
            if self.has_room()? {
                self.cluster.operator.step(&format!("Converting {}", worker.name()));
                self.fleet = self.session.promote(&worker.id, self.timeout)?;
                self.report.convert(worker);
                self.note_join("converted", worker);
            }
        }
        for (machine, hook) in plan.added.iter().zip(hook.into_iter().cycle()) {
            if self.has_room()? {
                let node = self.add(machine, hook)?;
                self.report.add(&node, machine);
                self.note_join("added", &node);
            }
        }
        Ok(())
    }

    /// Looks again before each join: a prompt or a hook may have taken long, and others may have acted.
    fn has_room(&mut self) -> Result<bool> {
        self.fleet = self.session.observe()?;
        self.await_joins_under_way()?;
        self.check_blocks()?;
        if controllers(&self.fleet).len() >= self.report.count {
            return Ok(false);
        }
        guard::join(&self.fleet).map_err(|refusal| refusal.to("grow", "the control plane"))?;
        Ok(true)
    }

    fn check_blocks(&self) -> Result<()> {
        self.cluster.state.read_if_present()?.map_or(Ok(()), |state| state.blocks.allow_change())
    }

    /// A run that was killed leaves its member half way in.
    fn await_joins_under_way(&mut self) -> Result<()> {
        let names = list(joining(&self.fleet).map(Node::name));
        if names.is_empty() {
            return Ok(());
        }
        self.cluster.operator.step(&format!("Waiting for {names} to finish joining"));
        self.await_fleet(&names, |fleet| joining(fleet).next().is_none().then_some(())).map_err(|error| {
            error.with_hint("bring it up, or drop it with `daytwo node retire NODE`; then run the command again")
        })
    }

    fn add(&mut self, machine: &NewMachine, hook: Hook<'_>) -> Result<Node> {
        let before = self.fleet.clone();
        let name = free_hostname(&before, controllers(&before).len() + 1);
        let (placement, constraints) = (text_of(&machine.placement), machine.constraints.to_string());
        self.has_acted = true;
        let made = self.cluster.provision(hook, &name, &placement, &constraints, &text_of(&machine.base));
        let arrived = made.and_then(|()| {
            self.cluster.operator.step(&format!("Waiting for machine {name} to join"));
            self.await_fleet(&format!("machine {name}"), |fleet| newcomer(&before, fleet, &name).cloned()).map_err(
                |error| error.with_hint("the command has to join the machine to this cluster; see `daytwo node ls`"),
            )
        });
        let node = arrived.inspect_err(|_| self.abandon(&before))?;
        match (node.desired_role, machine.network_fault(&node, spaces_in(&self.session.state().settings))) {
            (Role::Manager, None) => {}
            (Role::Manager, Some(fault)) => self.cluster.operator.warn(&format!("the manager {} {fault}", node.name())),
            (Role::Worker, Some(fault)) => {
                let retire = format!("drop it with `daytwo node retire {}`, and mend the hook", shell_word(&node.id));
                return Err(Error::incomplete(format!("{} stays a worker: it {fault}", node.name())).with_hint(retire));
            }
            (Role::Worker, None) => {
                self.check_blocks()?;
                self.cluster.operator.step(&format!("{} joined as a worker; promoting it", node.name()));
                self.fleet = self.session.promote(&node.id, self.timeout)?;
            }
        }
        Ok(node)
    }

    fn abandon(&mut self, before: &Fleet) {
        match self.session.source().abandon_join(before) {
            Ok(lines) => lines.iter().for_each(|line| self.cluster.operator.warn(line)),
            Err(error) => self.cluster.operator.warn(&format!("the failed join was not cleared away: {error}")),
        }
    }

    /// Reads and writes may fail while the group changes, so a failure counts only at the end.
    fn await_fleet<T>(&mut self, who: &str, reached: impl Fn(&Fleet) -> Option<T>) -> Result<T> {
        let deadline = Deadline::after(&*self.cluster.clock, self.timeout);
        loop {
            let advanced = match self.session.observe() {
                Ok(fleet) => {
                    self.fleet = fleet;
                    if let Some(result) = reached(&self.fleet) {
                        return Ok(result);
                    }
                    self.session.source().advance_join(&self.fleet)
                }
                Err(error) => Err(error),
            };
            if !deadline.pause(POLL) {
                let cause = advanced.err().map(|error| format!(": {error}")).unwrap_or_default();
                let waited = duration::exact(self.timeout);
                return Err(Error::incomplete(format!(
                    "{who} did not become a reachable manager within {waited}{cause}"
                )));
            }
        }
    }

    fn note_join(&mut self, verb: &str, node: &Node) {
        self.has_acted = true;
        let quorum = self.fleet.quorum().map(|quorum| format!(" ({quorum})")).unwrap_or_default();
        self.cluster.operator.step(&format!("{} is a manager{quorum}", node.name()));
        self.cluster.record(COMMAND, format!("{verb} {}{quorum}", node.name()), Outcome::Done);
    }
}

/// The machine that a hook has joined: a new controller that serves, or a new worker that can be promoted.
fn newcomer<'a>(before: &Fleet, fleet: &'a Fleet, name: &str) -> Option<&'a Node> {
    let was_controller = |node: &Node| before.with_id(&node.id).is_some_and(|old| old.desired_role == Role::Manager);
    let mut arrivals = controllers(fleet);
    arrivals.retain(|node| !was_controller(node));
    if !arrivals.is_empty() || fleet.system == System::Kubernetes {
        return arrivals.into_iter().find(|node| Standing::of(node, fleet) == Standing::Serving);
    }
    let workers: Vec<_> = fleet.nodes.iter().filter(|node| before.with_id(&node.id).is_none()).collect();
    let worker = match workers[..] {
        [only] => Some(only),
        _ => workers.into_iter().find(|node| node.hostname == name),
    };
    worker.filter(|node| node.status == NodeStatus::Ready)
}
