//! Moving a node's tasks away.

use std::collections::BTreeSet;
use std::time::Duration;

use super::NodeSession;
use super::live::LiveChange;
use crate::nodes::drain::{Drain, Goals, Progress};
use crate::nodes::{Availability, Demand, Fleet, Node};
use crate::ops::Operation;
use crate::support::text::list;
use crate::support::wait::Poll;
use crate::{Error, ErrorKind, Result};

const POLL: Duration = Duration::from_millis(500);
const FAILURES_IN_A_ROW: usize = 3;

impl LiveChange<'_> {
    pub(super) fn forecast_drain(&mut self, fleet: &Fleet, node: &Node) -> Result<Drain> {
        let workload = self.nodes.source().workload(fleet)?;
        let mut drain = Drain::forecast(fleet, &workload, node);
        drain.resume(&self.nodes.state().fleet.drains, fleet, &workload, node);
        drain.check(node)?.into_iter().for_each(|warning| self.warn(warning));
        self.report.stranded.clone_from(&drain.stranded);
        Ok(drain)
    }

    /// Sends away the tasks of a node that takes no more, and with `wait` returns once their replacements run.
    pub(super) fn drain(&mut self, node: &Node, drain: &Drain, wait: bool) -> Result<()> {
        self.draining = Some(node.name().into());
        self.save_goals(node, &drain.goals());
        let mut returned = BTreeSet::new();
        let mut drained = if self.nodes.source().needs_eviction() { self.evict(node, &mut returned) } else { Ok(()) };
        if wait {
            drained = drained.and_then(|()| self.wait_for_drain(node, drain, &mut returned));
        }
        if !returned.is_empty() {
            let (name, pods) = (node.name(), list(returned));
            self.warn(format!(
                "these pods came to {name} after the cordon, which they tolerate, and stay there: {pods}"
            ));
        }
        drained?;
        if !wait && node.availability == Availability::Drain && !drain.moving.is_empty() {
            self.report.notes.push(format!("Moving to other nodes: {}", list(drain.moving.keys())));
        }
        self.draining = None;
        Ok(())
    }

    fn evict(&mut self, node: &Node, returned: &mut BTreeSet<String>) -> Result<()> {
        let (op, what) = (&self.op, format!("evicting the pods of {}", node.name()));
        op.step(&what, || {
            let evicted = until_none_left(op, format!("the pods of {} to be evicted", node.name()), || {
                op.check_may_go_on(&what)?;
                Ok(self.nodes.source().evict(node).map(|eviction| {
                    *returned = eviction.returned.into_iter().collect();
                    eviction.held
                }))
            });
            // Some pods may have gone.
            evicted.map_err(|error| error.with_kind(ErrorKind::Incomplete))
        })
    }

    fn wait_for_drain(&mut self, node: &Node, drain: &Drain, returned: &mut BTreeSet<String>) -> Result<()> {
        let mut last = Progress::default();
        until_none_left(&self.op, format!("the drain of {}", node.name()), || {
            Ok(self.nodes.progress_of(drain, node).map(|progress| {
                last = progress;
                *returned = last.returned.iter().cloned().collect();
                // What was given up holds nothing back, but a timeout must name it too.
                let abandoned = last.abandoned.iter().filter(|_| !last.awaited.is_empty());
                last.awaited.iter().chain(abandoned).cloned().collect()
            }))
        })?;
        if !last.reduced.is_empty() {
            self.warn(format!("{}: scaled down, finished or deleted", last.reduced.join("; ")));
        }
        if !last.moved.is_empty() {
            self.report.notes.push(format!("Now running on other nodes: {}", list(last.moved)));
        }
        if !last.abandoned.is_empty() {
            return Err(Error::incomplete(last.abandoned.join("; "))
                .with_hint("start it again, or remove it; then run the same command again"));
        }
        self.save_goals(node, &drain.unmet);
        drain.check_none_stranded()
    }

    /// Keeps the goals for a run that comes after a kill or a timeout.
    fn save_goals(&self, node: &Node, goals: &Goals) {
        let saved = self.op.cluster.state.edit().and_then(|mut edit| {
            let drains = &mut edit.state.fleet.drains;
            let before = match goals.is_empty() {
                true => drains.remove(&node.id),
                false => drains.insert(node.id.clone(), goals.clone()),
            };
            if before.unwrap_or_default() == *goals { Ok(()) } else { edit.commit_note() }
        });
        if let Err(error) = saved {
            self.op.warn(&format!("a later run will not know what this drain waits for: {error}"));
        }
    }
}

impl NodeSession {
    fn progress_of(&mut self, drain: &Drain, node: &Node) -> Result<Progress> {
        let (fleet, source) = (self.observe()?, self.source());
        let workload = source.workload(&fleet)?;
        // Without the right to read controllers, a drain still ends once the replacements run.
        let demand = |service: &str| source.demand(service).unwrap_or_else(|why| Demand::Unknown(why.message().into()));
        Ok(drain.progress(&workload, fleet.with_id(&node.id).unwrap_or(node), demand))
    }
}

/// What holds a drain up, or why the cluster could not be asked.
type Obstacles = Result<Vec<String>>;

/// A call to the cluster may fail now and then; one that keeps failing ends the wait, as an error of `look` itself does.
fn until_none_left(op: &Operation<'_>, what: String, mut look: impl FnMut() -> Result<Obstacles>) -> Result<()> {
    let mut failures = 0;
    let drained = op.wait(what).every(POLL).until(|| {
        let obstacles = look()?;
        failures = if obstacles.is_ok() { 0 } else { failures + 1 };
        match obstacles {
            Ok(lines) if lines.is_empty() => Ok(Poll::Ready(())),
            Ok(lines) => Ok(Poll::Pending(lines.join("; "))),
            Err(error) if failures == FAILURES_IN_A_ROW => Err(error),
            Err(error) => Ok(Poll::Pending(error.to_string())),
        }
    });
    drained.map_err(|stop| {
        stop.with_timeout_hint("the node takes no new work; run the same command again to keep waiting")
    })
}
