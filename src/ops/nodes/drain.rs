//! Moving a node's tasks away.

use std::time::Duration;

use super::NodeSession;
use super::live::LiveChange;
use crate::nodes::drain::{Drain, Goals};
use crate::nodes::{Availability, Fleet, Node};
use crate::ops::Operation;
use crate::support::text::list;
use crate::support::wait::Poll;
use crate::{ErrorKind, Result};

const POLL: Duration = Duration::from_millis(500);
/// How long a service may be short of tasks, with none starting, before that is taken as meant.
const IDLE_LIMIT: Duration = Duration::from_secs(30);
const FAILURES_IN_A_ROW: usize = 3;

impl LiveChange<'_> {
    pub(super) fn forecast_drain(&mut self, fleet: &Fleet, node: &Node) -> Result<Drain> {
        let mut drain = Drain::forecast(fleet, &self.nodes.source().workload(fleet)?, node);
        if let Some(earlier) = self.nodes.state().fleet.drains.get(&node.id)
            && node.availability == Availability::Drain
        {
            drain.resume(earlier);
        }
        drain.check(node)?.into_iter().for_each(|warning| self.warn(warning));
        self.report.stranded.clone_from(&drain.stranded);
        Ok(drain)
    }

    /// Sends away the tasks of a node that takes no more, and with `wait` returns once their replacements run.
    pub(super) fn drain(&mut self, node: &Node, drain: &Drain, wait: bool) -> Result<()> {
        self.draining = Some(node.name().into());
        self.save_goals(node, &drain.moving);
        if self.nodes.source().needs_eviction() {
            self.evict(node)?;
        }
        if wait {
            self.wait_for_drain(node, drain)?;
            self.save_goals(node, &Goals::new());
            drain.check_none_stranded()?;
        } else if node.availability == Availability::Drain && !drain.moving.is_empty() {
            self.report.notes.push(format!("Moving to other nodes: {}", list(drain.moving.keys())));
        }
        self.draining = None;
        Ok(())
    }

    fn evict(&mut self, node: &Node) -> Result<()> {
        let (op, what) = (&self.op, format!("evicting the pods of {}", node.name()));
        op.step(&what, || {
            let evicted =
                until_none_left(op, format!("the pods of {} to be evicted", node.name()), &mut self.nodes, |nodes| {
                    op.check_may_go_on(&what)?;
                    Ok(nodes.source().evict(node))
                });
            // Some pods may have gone.
            evicted.map_err(|error| error.with_kind(ErrorKind::Incomplete))
        })
    }

    fn wait_for_drain(&mut self, node: &Node, drain: &Drain) -> Result<()> {
        let clock = &*self.op.cluster.clock;
        let (mut last_motion, mut short) = (clock.elapsed(), Vec::new());
        let mut outstanding = |nodes: &mut NodeSession| {
            let fleet = nodes.observe()?;
            let left = drain.outstanding(&nodes.source().workload(&fleet)?, fleet.with_id(&node.id).unwrap_or(node));
            if left.in_motion {
                last_motion = clock.elapsed();
            } else if clock.elapsed().saturating_sub(last_motion) >= IDLE_LIMIT {
                short = left.lines;
                return Ok(Vec::new());
            }
            Ok(left.lines)
        };
        until_none_left(&self.op, format!("the drain of {}", node.name()), &mut self.nodes, |nodes| {
            Ok(outstanding(nodes))
        })?;
        if !short.is_empty() {
            self.warn(format!("{}, and no more are starting: scaled down, or finished", short.join("; ")));
        } else if !drain.moving.is_empty() {
            self.report.notes.push(format!("Now running on other nodes: {}", list(drain.moving.keys())));
        }
        Ok(())
    }

    /// Keeps the goals for a run that comes after a kill or a timeout. Without them the drain still works.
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
            tracing::info!("the progress of the drain was not saved: {error}");
        }
    }
}

/// What holds a drain up, or why the cluster could not be asked.
type Obstacles = Result<Vec<String>>;

/// A call to the cluster may fail now and then; one that keeps failing ends the wait, as an error of `look` itself does.
fn until_none_left(
    op: &Operation<'_>,
    what: String,
    nodes: &mut NodeSession,
    mut look: impl FnMut(&mut NodeSession) -> Result<Obstacles>,
) -> Result<()> {
    let mut failures = 0;
    let drained = op.wait(what).every(POLL).until(|| {
        let obstacles = look(nodes)?;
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
