//! A plan being carried out on a connected cluster. Each step observes and guards again, writes, and then waits.

use super::NodeSession;
use super::plan::Plan;
use super::report::{NodeChange, NodeChangeReport};
use crate::Result;
use crate::ops::Operation;
use crate::support::text::list;

pub(super) struct LiveChange<'a> {
    pub(super) op: Operation<'a>,
    pub(super) nodes: NodeSession,
    /// What has been done.
    pub(super) report: NodeChangeReport,
    /// The node whose drain has begun, and is not over.
    pub(super) draining: Option<String>,
    planned: Vec<NodeChange>,
    /// The writes to etcd, which the history must have even when their demotion was not finished.
    etcd_writes: Vec<String>,
}

impl<'a> LiveChange<'a> {
    pub(super) fn start(op: Operation<'a>, nodes: NodeSession, plan: Plan) -> Self {
        let NodeChangeReport { origin, system, warnings, changes, .. } = plan.report;
        Self {
            op,
            nodes,
            report: NodeChangeReport { warnings, ..NodeChangeReport::new(origin, system, false) },
            draining: None,
            planned: changes,
            etcd_writes: Vec::new(),
        }
    }

    /// For an operation that has a plan and a report of its own, and needs only the steps.
    pub(super) fn unplanned(op: Operation<'a>, nodes: NodeSession) -> Self {
        let report = NodeChangeReport::new(nodes.origin.clone(), Default::default(), false);
        Self { op, nodes, report, draining: None, planned: Vec::new(), etcd_writes: Vec::new() }
    }

    /// Says it at once, unless the plan has.
    pub(super) fn warn(&mut self, warning: String) {
        if self.report.add_warning(warning.clone()) {
            self.op.warn(&warning);
        }
    }

    pub(super) fn did_to_etcd(&mut self, write: String) {
        self.report.notes.push(format!("{write}."));
        self.etcd_writes.push(write);
    }

    /// The report of what was done. Its error names the steps that are left.
    pub(super) fn finish(self, result: Result<()>) -> Result<NodeChangeReport> {
        let Self { op, report, draining, planned, etcd_writes, .. } = self;
        let is_done = |step: &&NodeChange| report.changes.iter().any(|it| it.id == step.id && it.action == step.action);
        let not_begun = planned.iter().filter(|step| !is_done(step)).map(NodeChange::as_order);
        let left = list(draining.map(|name| format!("finish draining {name}")).into_iter().chain(not_begun));
        let error = op.finish(report.steps_done().chain(etcd_writes).collect::<Vec<_>>().join("; "), result)?;
        Ok(NodeChangeReport { error: error.map(|error| error.with_remaining(&left)), ..report })
    }
}
