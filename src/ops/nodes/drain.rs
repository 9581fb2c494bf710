//! Moving a node's tasks away.

use super::change::Run;
use super::role::POLL;
use crate::nodes::drain::Drain;
use crate::nodes::{Fleet, Node, NodeStatus};
use crate::support::clock::Deadline;
use crate::support::duration;
use crate::support::text::list;
use crate::{Error, Result};

impl Run<'_, '_> {
    /// Says what a drain would strand, and refuses one that would destroy something for good.
    pub(super) fn forecast(&mut self, fleet: &Fleet, node: &Node) -> Result<Drain> {
        let drain = Drain::forecast(fleet, &self.session.source().workload(fleet)?, node);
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
        if !self.session.source().has_scheduler() {
            return Ok(());
        }
        self.until_none_left(node, |run| run.session.source().evict(node))?;
        if !wait {
            return Ok(());
        }
        self.until_none_left(node, |run| {
            let fleet = run.session.observe()?;
            let workload = run.session.source().workload(&fleet)?;
            Ok(drain.outstanding(&workload, fleet.with_id(&node.id).unwrap_or(node)))
        })?;
        if !drain.stranded.is_empty() {
            return Err(Error::incomplete(format!("these services have nowhere to run: {}", list(&drain.stranded)))
                .with_hint("loosen their constraints, or make a node that fits them active"));
        }
        if !drain.moving.is_empty() {
            self.report.notes.push(format!("Now running on other nodes: {}", list(drain.moving.keys())));
        }
        Ok(())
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
