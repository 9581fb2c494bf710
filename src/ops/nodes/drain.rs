//! Moving a node's tasks away.

use std::time::Duration;

use super::change::Run;
use super::role::POLL;
use crate::nodes::drain::{Drain, Goals};
use crate::nodes::{Availability, Fleet, Node, NodeStatus};
use crate::support::clock::Deadline;
use crate::support::duration;
use crate::support::text::list;
use crate::{Error, Result};

/// How long a service may be short of tasks, with none starting, before that is taken as meant.
const IDLE_LIMIT: Duration = Duration::from_secs(30);

impl Run<'_, '_> {
    /// Says what a drain would strand, and refuses one that would destroy something for good.
    pub(super) fn forecast(&mut self, fleet: &Fleet, node: &Node) -> Result<Drain> {
        let mut drain = Drain::forecast(fleet, &self.session.source().workload(fleet)?, node);
        if let Some(earlier) = self.session.state().fleet.drains.get(&node.id)
            && node.availability == Availability::Drain
        {
            drain.resume(earlier);
        }
        let name = node.name();
        let mut warnings = Vec::new();
        if !drain.unmanaged.is_empty() {
            let problem = format!("nothing would recreate {}", list(&drain.unmanaged));
            if node.status != NodeStatus::Down {
                return Err(Error::refused(format!("cannot drain {name}: {problem}"))
                    .with_hint("give each a controller, or delete it yourself, then run the command again"));
            }
            warnings.push(format!("{name} is down, and {problem}"));
        }
        if !drain.stranded.is_empty() {
            warnings.push(format!("without {name}, these services have nowhere to run: {}", list(&drain.stranded)));
        }
        warnings.retain(|warning| !self.report.warnings.contains(warning));
        self.report.warnings.extend(warnings);
        self.report.stranded.clone_from(&drain.stranded);
        Ok(drain)
    }

    /// Sends the tasks away, and with `wait` returns once their replacements run.
    pub(super) fn see_drain_through(&mut self, node: &Node, drain: &Drain, wait: bool) -> Result<()> {
        if self.session.source().has_scheduler() {
            self.remember(node, &drain.moving);
            self.until_none_left(node, |run| run.session.source().evict(node))?;
            if wait {
                self.await_replacements(node, drain)?;
                self.remember(node, &Goals::new());
            }
        }
        if wait && !drain.stranded.is_empty() {
            let error = Error::incomplete(format!("these services have nowhere to run: {}", list(&drain.stranded)));
            self.report.error = Some(error.with_hint("loosen their constraints, or make a node that fits them active"));
        }
        Ok(())
    }

    fn await_replacements(&mut self, node: &Node, drain: &Drain) -> Result<()> {
        let clock = &*self.session.cluster.clock;
        let (mut last_motion, mut short) = (clock.elapsed(), Vec::new());
        self.until_none_left(node, |run| {
            let fleet = run.session.observe()?;
            let left =
                drain.outstanding(&run.session.source().workload(&fleet)?, fleet.with_id(&node.id).unwrap_or(node));
            if left.in_motion {
                last_motion = clock.elapsed();
            } else if clock.elapsed().saturating_sub(last_motion) >= IDLE_LIMIT {
                short = left.lines;
                return Ok(Vec::new());
            }
            Ok(left.lines)
        })?;
        if !short.is_empty() {
            self.report.warnings.push(format!("{}, and no more are starting: scaled down, or ended", short.join("; ")));
        } else if !drain.moving.is_empty() {
            self.report.notes.push(format!("Now running on other nodes: {}", list(drain.moving.keys())));
        }
        Ok(())
    }

    /// Keeps the goals for a run that comes after a kill or a timeout. Without them the drain still works.
    fn remember(&mut self, node: &Node, goals: &Goals) {
        let _ = self.session.cluster.state.edit().and_then(|mut edit| {
            let drains = &mut edit.state.fleet.drains;
            let before = match goals.is_empty() {
                true => drains.remove(&node.id),
                false => drains.insert(node.id.clone(), goals.clone()),
            };
            if before.unwrap_or_default() == *goals { Ok(()) } else { edit.commit_note() }
        });
    }

    /// Polls `left` until it is empty. A read may fail now and then; one that keeps failing ends the wait.
    fn until_none_left(&mut self, node: &Node, mut left: impl FnMut(&mut Self) -> Result<Vec<String>>) -> Result<()> {
        const FAILURES_IN_A_ROW: usize = 3;
        let cluster = self.session.cluster;
        let deadline = Deadline::after(&*cluster.clock, self.timeout);
        let (mut told, mut failures) = (String::new(), 0);
        loop {
            let started = cluster.clock.elapsed();
            match left(self) {
                Ok(lines) if lines.is_empty() => return Ok(()),
                Ok(lines) => {
                    failures = 0;
                    if told != lines.join("; ") {
                        told = lines.join("; ");
                        cluster.operator.step(&format!("Draining {}: {told}", node.name()));
                    }
                }
                Err(error) if failures + 1 == FAILURES_IN_A_ROW => return Err(error),
                Err(error) => (failures, told) = (failures + 1, error.to_string()),
            }
            // Listing a large cluster is slow, and must not keep its API server busy.
            if !deadline.pause(POLL.max(cluster.clock.elapsed().saturating_sub(started))) {
                let (name, waited) = (node.name(), duration::exact(self.timeout));
                return Err(Error::incomplete(format!("the drain of {name} did not finish within {waited}: {told}"))
                    .with_hint("it stays drained; run the command again to go on waiting"));
            }
        }
    }
}
