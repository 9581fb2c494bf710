//! The course of every change to nodes: try it all on a copy, then do it, then record it.

use std::time::Duration;

use super::NodeSession;
use super::report::{NodeAction, NodeChangeReport, Tense};
use crate::nodes::{Fleet, Workload};
use crate::state::history::Outcome;
use crate::support::duration::DEFAULT_TIMEOUT;
use crate::{ErrorKind, Result};

/// How a change to nodes is carried out.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NodeChangeOptions {
    /// Runs every guard, and changes nothing.
    pub dry_run: bool,
    /// How long each wait may last. The default is 10 minutes.
    pub timeout: Duration,
    /// Retires a node of a connected cluster without asking the [`Operator`](crate::Operator).
    pub yes: bool,
}

impl Default for NodeChangeOptions {
    fn default() -> Self {
        Self { dry_run: false, timeout: DEFAULT_TIMEOUT, yes: false }
    }
}

pub(super) struct Course {
    pub(super) command: &'static str,
    pub(super) options: NodeChangeOptions,
    pub(super) drains: bool,
    pub(super) asks: bool,
}

/// A change under way, on a cluster or on a copy of it.
pub(super) struct Run<'s, 'a> {
    pub(super) session: &'s mut NodeSession<'a>,
    pub(super) report: NodeChangeReport,
    pub(super) timeout: Duration,
}

impl<'a> NodeSession<'a> {
    /// Every guard of every step has passed on the copy before the cluster sees the first write.
    pub(super) fn carry_out(
        mut self,
        fleet: Fleet,
        course: &Course,
        steps: impl Fn(&mut Run<'_, 'a>) -> Result<()>,
    ) -> Result<NodeChangeReport> {
        let (cluster, options) = (self.cluster, course.options);
        let attempt = |session: &mut Self| {
            let report = NodeChangeReport::new(session.origin.clone(), options.dry_run);
            let mut run = Run { session, report, timeout: options.timeout };
            (steps(&mut run), run.report)
        };
        // The record is its own copy: nothing is written unless every step passes.
        let (result, mut plan) = if self.is_connected() {
            let workload = if course.drains { self.source().workload(&fleet)? } else { Workload::default() };
            attempt(&mut self.rehearsal(fleet.clone(), workload))
        } else {
            attempt(&mut self)
        };
        result?;
        let demoted = plan.changes.iter().filter(|change| change.action == NodeAction::Demote);
        let demoted: Vec<_> = demoted.filter_map(|change| fleet.with_id(&change.id)).collect();
        plan.warnings.extend(plan.even_count());
        plan.warnings.extend(demoted.iter().find(|node| fleet.is_local(node)).map(|node| {
            format!("{} is the manager that daytwo talks to, and will stop answering for the cluster", node.name())
        }));
        plan.warnings.iter().for_each(|warning| cluster.operator.warn(warning));
        if options.dry_run {
            if let Some(node) = demoted.first().filter(|_| self.is_connected()) {
                self.clear_to_demote(fleet.clone(), node, options.timeout)?;
            }
            return Ok(plan);
        }
        if self.is_connected() {
            if course.asks {
                cluster.confirm(&plan.lines(Tense::Plan), options.yes)?;
            }
            let (result, done) = attempt(&mut self);
            let mut warnings = plan.warnings;
            for warning in &done.warnings {
                if !warnings.contains(warning) {
                    cluster.operator.warn(warning);
                    warnings.push(warning.clone());
                }
            }
            plan = NodeChangeReport { warnings, ..done };
            match result {
                Ok(()) => {}
                Err(error) if plan.changes.is_empty() && error.kind() != ErrorKind::Incomplete => return Err(error),
                Err(error) => plan.error = Some(error.with_kind(ErrorKind::Incomplete)),
            }
        }
        if !plan.changes.is_empty() || plan.error.is_some() {
            self.finish(course.command, plan.summary(), Outcome::of(plan.error.as_ref()))?;
        }
        Ok(plan)
    }
}

impl NodeChangeReport {
    fn even_count(&self) -> Option<String> {
        let change = self.quorum.filter(|change| change.before.members() != change.after.members())?;
        let members = change.after.members();
        (members > 0 && members % 2 == 0).then(|| {
            format!("{members} managers is an even number, which tolerates no more failures than {}", members - 1)
        })
    }

    fn summary(&self) -> String {
        let steps = self.changes.iter().map(|change| change.describe(Tense::Done));
        steps.chain(self.error.iter().map(ToString::to_string)).collect::<Vec<_>>().join("; ")
    }
}

/// The IDs of the named nodes, each once, in the order given.
pub(super) fn ids_of(fleet: &Fleet, names: &[impl AsRef<str>]) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for name in names {
        let id = &fleet.find(name.as_ref())?.id;
        if !ids.contains(id) {
            ids.push(id.clone());
        }
    }
    Ok(ids)
}
