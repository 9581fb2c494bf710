//! Growing the control plane of a real cluster. Each member is seen to vote before the next one joins.

use super::join::Joiner;
use super::{HOSTNAME_PREFIX, HaOptions, HaReport, explain_skipped, free_hostname, provision, spaces_in, text_of};
use crate::ha::{MemberState, NewMachine, Plan, Request, controllers};
use crate::nodes::membership::{learners_to_promote, left_by_failed_join};
use crate::nodes::{Fleet, Node, NodeStatus, Raft, Role, System, guard};
use crate::ops::Operation;
use crate::ops::nodes::{MEMBER_CHANGE_TIMEOUT, NodeSession, promote};
use crate::state::history::Outcome;
use crate::support::hook::Hook;
use crate::support::text::{count, list, shell_word};
use crate::support::wait::{Poll, Wait, WaitError};
use crate::{Error, ErrorKind, Result};

pub(super) fn grow(
    op: Operation<'_>,
    nodes: NodeSession,
    fleet: Fleet,
    request: &Request,
    plan: &Plan,
    options: &HaOptions,
) -> Result<HaReport> {
    let provisioner = match options.hook() {
        Some(hook) => Some(Provisioner::Hook(hook)),
        None if plan.added.is_empty() => None,
        None if options.join => Some(Provisioner::Join(Joiner::prepare(&op, nodes.state(), &fleet, plan)?.into())),
        None => return Err(plan.shortfall(fleet.system, options.only_new)),
    };
    explain_skipped(&op, plan);
    if let Some(name) = left_by_a_hook(&fleet, plan).map(Node::name) {
        op.warn(&format!(
            "the worker {name} may be left from a run that was cut short; `--to {name}` takes it in place of a new machine"
        ));
    }
    let report = HaReport::before(nodes.origin.clone(), &fleet, plan, options.dry_run);
    if options.dry_run {
        return Ok(as_planned(report, fleet, plan, options.join));
    }
    if plan.joins() > 0 || joining(&fleet).next().is_some() {
        op.confirm(&describe(&report, &fleet, plan, options.join), options.yes)?;
    }

    let mut growth = Growth { op, nodes, fleet, report };
    let result = growth.join_all(request, plan, provisioner.as_ref());
    growth.finish(result)
}

/// What brings a new machine into the cluster.
enum Provisioner<'a> {
    Hook(Hook<'a>),
    Join(Box<Joiner<'a>>),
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
fn as_planned(mut report: HaReport, mut fleet: Fleet, plan: &Plan, joins_hosts: bool) -> HaReport {
    let joins = plan.joins() + joining(&fleet).filter(|node| !node.is_voter()).count();
    plan.converted.iter().for_each(|worker| report.convert(worker));
    report = report.conclude(&fleet, None);
    for machine in &plan.added {
        let name = machine.host().filter(|_| joins_hosts).map(Into::into);
        let name = name.unwrap_or_else(|| free_hostname(&fleet, report.members.len() + 1));
        let node = machine.pending_as(name.clone(), name);
        report.add(&node, machine);
        fleet.nodes.push(node);
    }
    if let Some(change) = &mut report.quorum {
        change.after = (0..joins).fold(change.before, |quorum, _| quorum.with(true));
    }
    report
}

fn describe(report: &HaReport, fleet: &Fleet, plan: &Plan, joins: bool) -> Vec<String> {
    let (origin, present) = (&report.origin, count(plan.maintained.len(), fleet.system.manager()));
    let mut lines = vec![format!("Growing {origin} from {present} to {}, one at a time:", plan.target)];
    let dead = plan.maintained.iter().filter(|node| MemberState::of(node, fleet) == MemberState::Dead);
    lines.extend(dead.map(|node| format!("  keep {}, which is unreachable and counts toward the number", node.name())));
    lines.extend(joining(fleet).map(|node| format!("  finish the join of {}", node.name())));
    lines.extend(plan.converted.iter().map(|worker| format!("  convert {} ({})", worker.name(), worker.id)));
    lines.extend(plan.added.iter().map(|machine| {
        let terms = format!("{} {}", text_of(&machine.placement), machine.constraints);
        match machine.host().filter(|_| joins) {
            Some(host) => format!("  run kubeadm join on {host}"),
            None => format!("  provision a machine {}", terms.trim()).trim_end().into(),
        }
    }));
    lines
}

fn joining(fleet: &Fleet) -> impl Iterator<Item = &Node> {
    controllers(fleet).into_iter().filter(|node| MemberState::of(node, fleet) == MemberState::Joining)
}

/// Empty when no node says.
fn why_not_ready(fleet: &Fleet) -> String {
    list(joining(fleet).filter_map(|node| Some(format!("{} is not ready: {}", node.name(), node.trouble.as_ref()?))))
}

struct Growth<'a> {
    op: Operation<'a>,
    nodes: NodeSession,
    /// The latest read.
    fleet: Fleet,
    report: HaReport,
}

impl Growth<'_> {
    fn join_all(&mut self, request: &Request, plan: &Plan, provisioner: Option<&Provisioner<'_>>) -> Result<()> {
        self.finish_joins_under_way()?;
        let plan = match plan.is_provisional(self.fleet.system) {
            true => &Plan::new(&self.fleet, request, spaces_in(&self.nodes.state().settings))?,
            false => plan,
        };
        for worker in &plan.converted {
            if self.has_room()? {
                self.op.say(&format!("Converting {}", worker.name()));
                self.fleet = promote(&self.op, &mut self.nodes, &worker.id)?;
                self.report.convert(worker);
                self.record_join("converted", worker);
            }
        }
        for (machine, provisioner) in plan.added.iter().zip(provisioner.into_iter().cycle()) {
            if self.has_room()? {
                let node = self.provision(machine, provisioner)?;
                self.promote_if_worker(&node, machine)?;
                self.report.add(&node, machine);
                self.record_join("added", &node);
            }
        }
        Ok(())
    }

    /// Each join is in the history already, so only a failure is added.
    fn finish(self, result: Result<()>) -> Result<HaReport> {
        let Self { op, mut nodes, fleet, report } = self;
        let Some(error) = op.finish(String::new(), result)? else { return Ok(report.conclude(&fleet, None)) };
        let fleet = nodes.observe().unwrap_or(fleet);
        let missing = report.count.saturating_sub(controllers(&fleet).len());
        let is_unfinished = |node: &&Node| match MemberState::of(node, &fleet) {
            MemberState::Serving => false,
            MemberState::Joining => true,
            MemberState::Dead => !report.maintained.contains(&node.id),
        };
        let finish = controllers(&fleet)
            .into_iter()
            .filter(is_unfinished)
            .map(|node| format!("finish the join of {}", node.name()));
        let left = list(finish.chain((missing > 0).then(|| format!("add {}", count(missing, fleet.system.manager())))));
        Ok(report.conclude(&fleet, Some(error.with_remaining(&left))))
    }

    /// Looks again before each join: a prompt or a hook may have taken long, and others may have acted.
    fn has_room(&mut self) -> Result<bool> {
        self.fleet = self.nodes.observe()?;
        self.finish_joins_under_way()?;
        if controllers(&self.fleet).len() >= self.report.count {
            return Ok(false);
        }
        guard::join(&self.fleet).map_err(|refusal| refusal.to("grow", "the control plane"))?;
        Ok(true)
    }

    /// A run that was killed leaves its member half way in.
    fn finish_joins_under_way(&mut self) -> Result<()> {
        let names = list(joining(&self.fleet).map(Node::name));
        if names.is_empty() {
            return Ok(());
        }
        self.wait_for_join(&names, |fleet| joining(fleet).next().is_none().then_some(())).map_err(|stop| {
            stop.with_timeout_hint("bring it up, or drop it with `daytwo node retire NODE`; then run the command again")
        })
    }

    /// Gives the node that has joined.
    fn provision(&mut self, machine: &NewMachine, provisioner: &Provisioner<'_>) -> Result<Node> {
        let before = self.fleet.clone();
        let name = free_hostname(&before, controllers(&before).len() + 1);
        let (placement, constraints) = (text_of(&machine.placement), machine.constraints.to_string());
        // The name is only a suggestion to the hook, so a placement says more.
        let what = match (placement.as_str(), before.system) {
            ("", System::Kubernetes) => "a new machine".into(),
            ("", _) => format!("machine {name}"),
            _ => format!("the new machine ({placement})"),
        };
        self.op.check_may_go_on(&format!("provisioning {what}"))?;
        let facts = [name.as_str(), &placement, &constraints, &text_of(&machine.base)];
        let provisioned = match provisioner {
            Provisioner::Hook(hook) => provision(&self.op, *hook, &what, facts),
            Provisioner::Join(joiner) => joiner.join(&self.op, machine),
        };
        if let Err(error) = provisioned {
            self.clean_up_failed_join(&before);
            return Err(error);
        }
        // Until the cluster knows the machine, the same command would make another, so Ctrl-C has to wait.
        let arrival = self.op.wait(format!("{what} to appear in the cluster")).uninterruptible();
        let has_arrived = |fleet: &Fleet| {
            (!arrivals(&before, fleet).is_empty() || newcomer(&before, fleet, &name).is_some()).then_some(())
        };
        let joined = self
            .watch(arrival, has_arrived)
            .and_then(|()| self.wait_for_join(&what, |fleet| newcomer(&before, fleet, &name).cloned()));
        // After Ctrl-C or a block the join is left as it is, for the next run to finish.
        joined.map_err(|stop| {
            if matches!(stop, WaitError::TimedOut { .. }) {
                self.clean_up_failed_join(&before);
            }
            stop.with_timeout_hint(match joining(&self.fleet).any(|node| node.is_voter() && !node.member_only) {
                true => "its member votes already; make the node ready, then run the command again",
                false if matches!(provisioner, Provisioner::Join(_)) => "see `journalctl -u kubelet` there",
                false => "the --provision-with command has to join the machine to this cluster; see `daytwo node ls`",
            })
        })
    }

    fn promote_if_worker(&mut self, node: &Node, machine: &NewMachine) -> Result<()> {
        let name = node.name();
        match (node.desired_role, machine.network_fault(node, spaces_in(&self.nodes.state().settings))) {
            (Role::Manager, None) => {}
            (Role::Manager, Some(fault)) => {
                self.op.warn(&format!("the {} {name} {fault}", self.fleet.system.manager()))
            }
            (Role::Worker, Some(fault)) => {
                let retire = format!("drop it with `daytwo node retire {}`, and fix the hook", shell_word(&node.id));
                return Err(Error::incomplete(format!("{name} stays a worker: it {fault}")).with_hint(retire));
            }
            (Role::Worker, None) => {
                self.op.say(&format!("{name} joined as a worker; promoting it"));
                // As a worker it would not count for the next run, which would make another machine.
                self.fleet = self.op.uninterrupted(|| promote(&self.op, &mut self.nodes, &node.id))?;
            }
        }
        Ok(())
    }

    fn wait_for_join<T>(&mut self, who: &str, joined: impl Fn(&Fleet) -> Option<T>) -> Result<T, WaitError> {
        self.watch(self.op.wait(format!("{who} to join as a {}", self.fleet.system.manager())), joined)
    }

    /// Reads and writes may fail while the members change, so only a block ends this early.
    fn watch<T>(&mut self, wait: Wait<'_>, joined: impl Fn(&Fleet) -> Option<T>) -> Result<T, WaitError> {
        wait.until(|| {
            self.fleet = match self.nodes.observe() {
                Ok(fleet) => fleet,
                Err(error) => return Ok(Poll::Pending(error.to_string())),
            };
            if let Some(result) = joined(&self.fleet) {
                return Ok(Poll::Ready(result));
            }
            match self.promote_learners() {
                Err(blocked) if blocked.kind() == ErrorKind::Refused => Err(blocked),
                Err(error) => Ok(Poll::Pending(error.to_string())),
                Ok(()) => Ok(Poll::Pending(why_not_ready(&self.fleet))),
            }
        })
    }

    /// etcd refuses until a learner has caught up.
    fn promote_learners(&mut self) -> Result<()> {
        let Some(etcd) = self.nodes.source().etcd() else { return Ok(()) };
        learners_to_promote(&self.fleet).try_for_each(|node| {
            self.op.step(&format!("promoting the etcd learner of {}", node.name()), || etcd.promote_learner(node))
        })
    }

    /// A learner that is left behind would block the next join. Neither Ctrl-C nor a block keeps it.
    fn clean_up_failed_join(&mut self, before: &Fleet) {
        let Some(etcd) = self.nodes.source().etcd().filter(|_| before.raft == Raft::Known) else { return };
        let wait = self.op.waiter().wait("etcd to remove what the failed join left", MEMBER_CHANGE_TIMEOUT);
        let cleaned = wait.uninterruptible().until(|| {
            let members = etcd.members()?;
            let left = left_by_failed_join(before, &members);
            let Some(member) = left.first() else { return Ok(Poll::Ready(())) };
            let removed = etcd.remove_member(member).and_then(|removed| {
                self.op.warn(&format!("Removed etcd member {removed}, which the failed join left"));
                if left.len() == 1 { Ok(()) } else { Err(Error::conflict("more members are left")) }
            });
            Poll::unless_conflict(removed)
        });
        if let Err(cause) = cleaned.map_err(Error::from) {
            self.op.warn(&format!(
                "the failed join may have left a member in etcd: {cause}; `daytwo status` names it, with the command \
                 that removes it"
            ));
        }
    }

    fn record_join(&self, verb: &str, node: &Node) {
        let system = self.fleet.system;
        let quorum = self.fleet.quorum().map(|quorum| format!(" ({})", quorum.describe(system))).unwrap_or_default();
        self.op.say(&format!("{} is a {}{quorum}", node.name(), system.manager()));
        self.op.record(format!("{verb} {}{quorum}", node.name()), Outcome::Done);
    }
}

/// The controllers that are new since `before`, with or without their vote.
fn arrivals<'a>(before: &Fleet, fleet: &'a Fleet) -> Vec<&'a Node> {
    let was_controller = |node: &Node| before.with_id(&node.id).is_some_and(|old| old.desired_role == Role::Manager);
    controllers(fleet).into_iter().filter(|node| !was_controller(node)).collect()
}

/// The machine that a hook has joined: a new controller that serves, or a new worker that can be promoted.
fn newcomer<'a>(before: &Fleet, fleet: &'a Fleet, name: &str) -> Option<&'a Node> {
    let arrivals = arrivals(before, fleet);
    if !arrivals.is_empty() || fleet.system == System::Kubernetes {
        let has_joined =
            |node: &&Node| node.status == NodeStatus::Ready && MemberState::of(node, fleet) == MemberState::Serving;
        return arrivals.into_iter().find(has_joined);
    }
    let workers: Vec<_> = fleet.nodes.iter().filter(|node| before.with_id(&node.id).is_none()).collect();
    let worker = match workers[..] {
        [only] => Some(only),
        _ => workers.into_iter().find(|node| node.hostname == name),
    };
    worker.filter(|node| node.status == NodeStatus::Ready)
}
