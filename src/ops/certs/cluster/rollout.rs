//! A change to many nodes, from its plan to its report.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::node::Node;
use super::report::with_hint_for;
use crate::Error;
use crate::certs::rollout::NodeSurvey;
use crate::certs::run::Run;
use crate::ops::Operation;
use crate::ops::certs::agent::calls::{Job, NodeResult};
use crate::ops::hosts::{NodeRow, Remote, side_by_side};
use crate::support::duration::DAY;
use crate::support::text::{list_some, natural_order};

pub(super) type Surveyed<'a> = (Arc<Remote<'a>>, NodeSurvey);

pub(in crate::ops::certs) struct Rollout<'a> {
    pub(in crate::ops::certs) op: &'a Operation<'a>,
    pub(super) job: Job,
    /// In the order in which they are changed.
    pub(in crate::ops::certs) nodes: Vec<Node<'a>>,
    /// Those that have no plan, each with the cause.
    pub(in crate::ops::certs) left_out: Vec<(String, Error)>,
    /// A control-plane node that was not selected. It only signs, and tells of the cluster.
    pub(super) helper: Option<Surveyed<'a>>,
    pub(super) run: Run,
    pub(super) is_outage: bool,
    /// Those by which the cluster is known here.
    pub(in crate::ops::certs) kubeconfigs: Vec<PathBuf>,
}

impl<'a> Rollout<'a> {
    pub(super) fn has_work(&self) -> bool {
        self.nodes.iter().any(Node::is_due)
    }

    /// For how long the same command goes on with this run: as on a single node.
    pub(super) fn resumable_for(&self) -> Duration {
        if matches!(self.job, Job::Restart(_)) { Duration::from_secs(15 * 60) } else { DAY.saturating_mul(7) }
    }

    /// The control-plane nodes that still answer.
    pub(super) fn control_plane(&self) -> impl Iterator<Item = (&Arc<Remote<'a>>, &NodeSurvey)> {
        let all = self.nodes.iter().map(|node| (&node.remote, &node.survey));
        let all = all.chain(self.helper.iter().map(|(remote, survey)| (remote, survey)));
        all.filter(|(remote, survey)| survey.is_control_plane && !remote.is_lost())
    }

    pub(super) fn plan_lines(&self) -> Vec<String> {
        let verb = self.job.verbs().plain;
        let heading = match self.is_outage && !matches!(self.job, Job::Restart(_)) {
            true => "No API server among these nodes works, so the files are replaced on all of them first:",
            false => "One node at a time, each once the one before is healthy:",
        };
        let lines = self.nodes.iter().filter(|node| node.is_due()).map(|node| node.plan_line(verb));
        let left_out = self.left_out.iter().map(|(name, error)| format!("  {name}: left out: {error}"));
        [heading.into()].into_iter().chain(lines).chain(left_out).collect()
    }

    /// For the history. Empty when nothing was done.
    pub(super) fn summary(&self) -> String {
        let on = |what: &str, has: fn(&NodeResult) -> bool| {
            let names = list_some(self.nodes.iter().filter(|node| has(&node.result)).map(Node::name));
            (!names.is_empty()).then(|| format!("{what} on {names}"))
        };
        let what = &format!("{} certificates", self.job.verbs().done);
        let replaced = on(what, |result| !result.report.renewed.is_empty());
        let restarted = on("restarted components", |result| !result.report.restarted.is_empty());
        replaced.into_iter().chain(restarted).collect::<Vec<_>>().join("; ")
    }

    pub(super) fn into_rows(self) -> Vec<NodeRow<NodeResult>> {
        let unplanned =
            |(name, error): (String, _)| NodeRow { error: Some(with_hint_for(&name, error)), name, report: None };
        let mut rows: Vec<_> = self.left_out.into_iter().map(unplanned).collect();
        rows.extend(side_by_side(self.nodes, Node::into_row));
        rows.sort_by(|a, b| natural_order(&a.name, &b.name));
        rows
    }
}
