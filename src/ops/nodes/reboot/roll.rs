//! The run as a whole. Each round is chosen from the cluster as it is then.

use std::time::Duration;

use super::Skips;
use super::report::{NodeNote, RebootReport, RebootRound};
use super::round::Rebooter;
use crate::maintenance::{Due, Guard, Queue};
use crate::nodes::{Fleet, Node, Spec};
use crate::ops::nodes::maintenance::Purpose;
use crate::support::text::list;
use crate::support::wait::Poll;
use crate::{Error, ErrorKind, Result};

/// A look reads every system.
const POLL: Duration = Duration::from_secs(1);

impl Rebooter<'_> {
    /// It stops after the round in which a node has failed.
    pub(super) fn roll(
        &mut self,
        mut due: Due,
        max_parallel: usize,
        report: &mut RebootReport,
        skips: &mut Skips,
    ) -> Result<()> {
        let (total, operator) = (due.nodes().len(), &self.logins.cluster.operator);
        let result = loop {
            if due.is_empty() {
                break Ok(());
            }
            let (nodes, round) = match self.claim_round(&mut due, max_parallel, skips) {
                Ok(Some(claimed)) => claimed,
                Ok(None) => break Ok(()),
                Err(error) => break Err(error),
            };
            due.remove(&nodes);
            operator.advance(report.rebooted.len() as u64, total as u64, &list(&round.nodes));
            report.rounds.push(round);
            let mut stop = None;
            for (node, result) in self.take_round(nodes) {
                let name = node.name().to_owned();
                match result {
                    Ok(()) => {
                        operator.step(&format!("{name} is back ({} of {total})", report.rebooted.len() + 1));
                        report.rebooted.push(name);
                    }
                    Err(error) => {
                        let notes = if self.logins.cluster.interrupt.is_raised() {
                            &mut report.pending
                        } else {
                            &mut report.failed
                        };
                        notes.push(NodeNote { name, reason: error.to_string() });
                        stop.get_or_insert_with(|| stopped_at(&node, error));
                    }
                }
            }
            if let Some(error) = stop {
                break Err(error);
            }
        };
        operator.advance(0, 0, "");
        let note = |node: &Node| NodeNote { name: node.name().into(), reason: "the run stopped before it".into() };
        report.pending.extend(due.nodes().iter().map(note));
        result
    }

    /// Waits until the next round is safe, and records its maintenance. `None` when no node is due any longer.
    fn claim_round(
        &mut self,
        due: &mut Due,
        max_parallel: usize,
        skips: &mut Skips,
    ) -> Result<Option<(Vec<Node>, RebootRound)>> {
        let mut hint = None;
        let claimed = self.upkeep.op().wait("the next node to be safe to reboot").every(POLL).until(|| {
            self.upkeep.op().check_may_go_on("the next node")?;
            let fleet = self.upkeep.observe();
            if let Ok(fleet) = &fleet {
                skips.extend(due.catch_up(&self.run, fleet)?);
            }
            match fleet.and_then(|fleet| self.try_to_claim(fleet, due, max_parallel)) {
                Ok(claimed) => Ok(Poll::Ready(claimed)),
                Err(error) if self.logins.cluster.interrupt.is_raised() => Err(error),
                Err(error) => {
                    hint = error.hint().map(|hint| format!("{hint}; then "));
                    Ok(Poll::Pending(error.to_string()))
                }
            }
        });
        claimed.map_err(|stop| stop.with_timeout_hint(hint.unwrap_or_default() + "run the same command again"))
    }

    fn try_to_claim(
        &mut self,
        fleet: Fleet,
        due: &Due,
        max_parallel: usize,
    ) -> Result<Option<(Vec<Node>, RebootRound)>> {
        let ids = due.ids();
        let Some(first) = Queue::new(fleet.still_has_all(&ids)?).first().cloned() else { return Ok(None) };
        // It may be down, and with it what a guard would have to ask.
        if first.is_held_by_a_reboot() && first.has_reboot_in_maintenance() {
            let round = RebootRound { nodes: vec![first.name().into()], verdict: Default::default() };
            return Ok(Some((vec![first], round)));
        }
        let alone = [first.id.clone()];
        let survey =
            self.upkeep.survey(fleet, if max_parallel == 1 || first.is_controller() { &alone } else { &ids[..] })?;
        let guard = Guard::new(&survey, self.upkeep.ignores_storage);
        let Some(mut round) = Queue::new(survey.fleet.still_has_all(&ids)?).take_round(&guard, max_parallel) else {
            return Ok(None);
        };
        round.nodes.iter().try_for_each(|node| due.check_still_ready(node))?;
        self.upkeep.ask_systems(&guard, &round.nodes, &mut round.verdict)?;
        round.verdict.check(round.nodes.iter().map(|node| node.name()))?;
        self.upkeep.claim(&survey, &round.nodes, &Purpose::Reboot(&self.run.command))?;
        Ok(Some((round.nodes.iter().copied().cloned().collect(), round.into())))
    }

    /// Takes the run's records away, so that the same command starts anew. One of them first says that the run is
    /// over, and goes last: a kill in between must not make the others look as if they were still due.
    pub(super) fn close_run(&mut self) {
        let (command, now) = (self.run.command.clone(), self.logins.cluster.clock.now());
        let mut close = || {
            let mut marked = self.upkeep.observe()?.nodes;
            marked.retain(|node| node.reboots.contains_key(&command));
            marked.sort_by_key(|node| node.reboots.get(&command).map(|it| (it.is_run_over, it.asked)));
            if let Some(last) = marked.last().filter(|_| marked.len() > 1) {
                self.upkeep.edit(&last.id, "recording that the run is over", |spec| {
                    spec.reboots.get_mut(&command).into_iter().for_each(|reboot| reboot.is_run_over = true);
                    Ok(())
                })?;
            }
            for node in marked {
                let forget = |spec: &mut Spec| spec.reboots.retain(|key, it| *key != command && !it.has_expired(now));
                let (mut spec, nodes) = (node.spec(), &mut self.upkeep.change.nodes);
                forget(&mut spec);
                // As it was listed, which spares a listing for each node.
                nodes.source().update(&node, &spec).map(drop).or_else(|_| nodes.rewrite(&node.id, forget))?;
            }
            Ok::<_, Error>(())
        };
        if let Err(error) = close() {
            self.upkeep
                .op()
                .warn(&format!("the same command will take this run for unfinished, and reboot nothing: {error}"));
        }
    }
}

fn stopped_at(node: &Node, error: Error) -> Error {
    let hint = error.hint().unwrap_or("fix that, and run the same command again").to_owned();
    let error = error.about(format_args!("the run stopped at {}, which stays in maintenance", node.name()));
    error.with_kind(ErrorKind::Incomplete).with_hint(hint)
}
