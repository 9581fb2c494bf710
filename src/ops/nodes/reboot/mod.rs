//! `node reboot`: choose the nodes, show the plan, and take them round by round.

mod host;
mod report;
mod roll;
mod round;
#[cfg(test)]
mod tests;

use std::iter;

use self::host::HostLogins;
pub(in crate::ops) use self::host::serve_boot;
pub(crate) use self::report::{NodeNote, RebootReport};
use self::report::{RebootRound, left_out};
pub(crate) use self::round::RebootHooks;
use self::round::Rebooter;
use super::maintenance::{MaintenanceOptions, Upkeep};
use crate::backends::boot;
use crate::backends::ssh::Ssh;
use crate::maintenance::reboot::{Run, Selection, Skip};
use crate::maintenance::{Due, Guard, Queue};
use crate::nodes::{Fleet, Node};
use crate::ops::hosts::side_by_side;
use crate::ops::{BlockedBy, Cluster};
use crate::support::text::list_some;
use crate::{Error, Result};

pub(crate) struct RebootOptions {
    pub(crate) selection: Selection,
    pub(crate) hooks: RebootHooks,
    pub(crate) max_parallel: usize,
    pub(crate) maintenance: MaintenanceOptions,
    pub(crate) yes: bool,
}

type Skips = Vec<(Node, Skip)>;

impl Cluster {
    pub(crate) fn reboot_nodes(&self, options: &RebootOptions) -> Result<RebootReport> {
        let MaintenanceOptions { dry_run, timeout, ignore_storage } = options.maintenance;
        let mut op = self.begin("node reboot", BlockedBy::Changes, timeout);
        let state = op.read_state()?;
        let (ceph, logins) = (
            state.connections.storage.clone(),
            HostLogins { cluster: self, ssh: Ssh::new(state.settings.ssh.clone()) },
        );
        let reaches_hosts = state.connections.nodes.is_some() || ceph.is_some();
        if !dry_run {
            self.check_reaches_hosts(reaches_hosts)?;
            op.lock("reboot")?;
        } else if options.selection.if_required && !reaches_hosts {
            op.warn("this cluster is only a state file, so no host is asked whether it needs a reboot");
        }
        let mut upkeep = Upkeep::open(op, state, ceph.as_ref(), dry_run, ignore_storage)?;
        let fleet = upkeep.observe()?;
        let run = Run::of(&options.selection, &fleet, self.clock.now());
        let (due, mut skips) = self.choose(&run, options, &fleet, reaches_hosts.then_some(&logins))?;
        let mut report = RebootReport::new(upkeep.origin(), dry_run, &skips);
        let (rounds, refusal) = plan(&mut upkeep, fleet, &due.ids(), options.max_parallel, run.is_resumed)?;
        if dry_run {
            return Ok(report.foreseeing(rounds, refusal.or_else(|| left_out(&skips))));
        }
        refusal.map_or(Ok(()), Err)?;
        if !due.is_empty() {
            upkeep.op().confirm(&report.describe(&rounds), options.yes)?;
        }

        let mut rebooter = Rebooter { upkeep, logins, run, hooks: &options.hooks };
        let rolled = rebooter.roll(due, options.max_parallel, &mut report, &mut skips);
        report.set_skipped(&skips);
        let result = rolled.and_then(|()| left_out(&skips).map_or(Ok(()), Err));
        if result.is_ok() {
            rebooter.close_run();
        }
        report.error = rebooter.upkeep.change.op.finish(report.summary(), result)?;
        Ok(report)
    }

    fn check_reaches_hosts(&self, is_connected: bool) -> Result<()> {
        if is_connected {
            return Ok(());
        }
        let name = self.state.cluster_name();
        Err(Error::refused(format!("cluster {name} is only a state file, so no host can be rebooted"))
            .with_hint("--dry-run shows the order and the guards' numbers"))
    }

    /// The nodes that are due, and the others. Hosts are logged in to only for what no cluster can tell.
    fn choose(
        &self,
        run: &Run,
        RebootOptions { selection, hooks, .. }: &RebootOptions,
        fleet: &Fleet,
        logins: Option<&HostLogins<'_>>,
    ) -> Result<(Due, Skips)> {
        let nodes = run.select(selection, fleet)?;
        let own = logins.map(|_| boot::facts(false)).transpose()?;
        let needs_login = |node: &Node| selection.if_required || hooks.reboot_with.is_none() || node.boot_id.is_none();
        let facts = match logins {
            Some(logins) => {
                side_by_side(nodes.clone(), |node| needs_login(node).then(|| logins.facts(node, selection.if_required)))
            }
            None => vec![None; nodes.len()],
        };
        let (mut due, mut skips) = (Vec::new(), Vec::new());
        for (node, facts) in nodes.into_iter().zip(facts) {
            match run.skip(selection, node, facts.as_ref(), own.as_ref()) {
                None => due.push(node.clone()),
                Some(skip) => skips.push((node.clone(), skip)),
            }
        }
        let those =
            |is_meant: fn(&Skip) -> bool| list_some(skips.iter().filter(|it| is_meant(&it.1)).map(|it| it.0.name()));
        let (unknown, done) = (those(|it| matches!(it, Skip::CannotTell(_))), those(|it| *it == Skip::Rebooted));
        if !unknown.is_empty() {
            self.operator.warn(&format!("these cannot tell whether they need a reboot, and get none: {unknown}"));
        }
        if !done.is_empty() {
            self.operator.step(&format!("Going on with the run of {}, which has rebooted {done}", run.started));
        }
        Ok((Due::new(due), skips))
    }
}

/// The rounds as the cluster is now, and the first refusal. A run that has begun waits at each turn instead, since the
/// node before may still be on its way back.
fn plan(
    upkeep: &mut Upkeep<'_>,
    fleet: Fleet,
    due: &[String],
    max_parallel: usize,
    is_resumed: bool,
) -> Result<(Vec<RebootRound>, Option<Error>)> {
    if due.is_empty() {
        return Ok((Vec::new(), None));
    }
    let survey = upkeep.survey(fleet, due)?;
    let (guard, nodes) = (Guard::new(&survey, upkeep.ignores_storage), survey.fleet.still_has_all(due)?);
    let has_begun = is_resumed || nodes.iter().any(|node| node.is_held_by_a_reboot());
    let mut queue = Queue::new(nodes);
    let rounds: Vec<RebootRound> = iter::from_fn(|| queue.take_round(&guard, max_parallel)).map(Into::into).collect();
    let refusal = rounds.iter().find_map(|round| round.verdict.check(round.nodes.iter().map(String::as_str)).err());
    if refusal.is_none() || has_begun {
        guard.doubt().inspect(|doubt| upkeep.op().warn(doubt));
        rounds.iter().flat_map(|round| &round.verdict.pauses).for_each(|pause| upkeep.op().warn(pause));
    }
    Ok((rounds, refusal.filter(|_| !has_begun)))
}

impl RebootReport {
    fn foreseeing(self, rounds: Vec<RebootRound>, error: Option<Error>) -> Self {
        let is_refused = error.as_ref().is_some_and(|error| error.kind() == crate::ErrorKind::Refused);
        let names = || rounds.iter().flat_map(|round| round.nodes.iter().map(move |name| (name.clone(), round)));
        let note = |(name, round): (String, &RebootRound)| {
            let is_safe = round.verdict.refusals.is_empty();
            NodeNote { name, reason: if is_safe { "another node is refused".into() } else { round.verdict.reasons() } }
        };
        let pending = names().filter(|_| is_refused).map(note).collect();
        Self {
            rebooted: names().filter(|_| !is_refused).map(|(name, _)| name).collect(),
            pending,
            rounds,
            error,
            ..self
        }
    }
}
