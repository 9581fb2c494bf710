//! One node in a change to many: what is known of it, and each step as it is asked of it.

use std::sync::Arc;
use std::time::Duration;

use super::report::with_hint_for;
use crate::certs::layout::Leaf;
use crate::certs::rollout::{NodeSurvey, Run, RunMark};
use crate::certs::signing::Holder;
use crate::ops::Operation;
use crate::ops::certs::agent::calls::{Health, NodePlan, NodeResult, RequestKubelet, Sign, Step, Stepped};
use crate::ops::hosts::{NodeRow, Remote};
use crate::support::text::{count, list};
use crate::support::timestamp::Timestamp;
use crate::support::wait::Poll;
use crate::{Error, ErrorKind, Result};

/// A step waits `--timeout` for each pod and for its turn. This only ends a node that never stops talking.
const MOST_WAITS_IN_A_STEP: u32 = 16;
const LEAST_TIME_FOR_A_STEP: Duration = Duration::from_secs(300);

pub(super) struct Node<'a> {
    pub(super) remote: Arc<Remote<'a>>,
    pub(super) survey: NodeSurvey,
    pub(super) plan: NodePlan,
    /// The control-plane node that signs for its kubelet.
    pub(super) signer: Option<Arc<Remote<'a>>>,
    /// Its mark in this run, once it has one.
    pub(super) mark: Option<RunMark>,
    pub(super) has_new_files: bool,
    pub(super) result: NodeResult,
    pub(super) error: Option<Error>,
}

impl<'a> Node<'a> {
    pub(super) fn new(remote: Arc<Remote<'a>>, survey: NodeSurvey, plan: NodePlan) -> Self {
        Self {
            result: plan.result.clone(),
            remote,
            survey,
            plan,
            signer: None,
            mark: None,
            has_new_files: false,
            error: None,
        }
    }

    pub(super) fn name(&self) -> &str {
        &self.remote.name
    }

    pub(super) fn is_due(&self) -> bool {
        self.plan.has_work() && self.error.is_none()
    }

    /// The mark comes first, with the old fingerprints, so that no kill can leave a change that a second try repeats.
    pub(super) fn replace_files(
        &mut self,
        op: &Operation<'_>,
        run: Option<(&Run, Duration)>,
        verb: &str,
    ) -> Result<()> {
        if std::mem::replace(&mut self.has_new_files, true) {
            return Ok(());
        }
        if !self.plan.leaves.is_empty() {
            op.say(&format!("{}: {verb} {}", self.name(), describe_leaves(&self.plan.leaves)));
            run.into_iter().try_for_each(|(run, lasts)| self.leave_mark(op, run, lasts))?;
        }
        let step = match self.plan.needs_signature.zip(self.signer.as_ref()) {
            None => Step::ReplaceFiles,
            Some((validity, signer)) => {
                let holder = Holder::Kubelet { node: self.name().into(), validity };
                let signed = signer.ask(&Sign { holder, request: self.remote.ask(&RequestKubelet)? });
                Step::InstallKubelet(signed.map_err(|error| error.about(format_args!("{} did not sign", signer.name)))?)
            }
        };
        self.take(op, &step)?;
        // A leaf that the plan had already given up is no surprise, and no reason to leave the other nodes to expire.
        let is_replaced = |leaf: &Leaf| self.result.report.renewed.iter().any(|name| name == leaf.name());
        let is_as_planned = self.plan.leaves.iter().all(is_replaced);
        self.result.error.take_if(|_| !is_as_planned).map_or(Ok(()), Err)
    }

    pub(super) fn leave_mark(&mut self, op: &Operation<'_>, run: &Run, lasts: Duration) -> Result<()> {
        let old = |leaf: &Leaf| Some((*leaf, self.survey.leaves.get(leaf)?.fingerprint()));
        let before = self.plan.leaves.iter().map(|leaf| old(leaf).unwrap_or((*leaf, String::new()))).collect();
        let mark = RunMark { run: run.clone(), before, until: op.cluster.clock.now().after(lasts), is_over: false };
        self.remote.ask(self.mark.insert(mark))
    }

    pub(super) fn take(&mut self, op: &Operation<'_>, step: &Step) -> Result<()> {
        let deadline = op.timeout.saturating_mul(MOST_WAITS_IN_A_STEP).max(LEAST_TIME_FOR_A_STEP);
        op.step(&format!("{} on {}", step.describe(), self.remote.name), || {
            let Stepped { result, failure } = self.remote.ask_within(step, deadline)?;
            self.result = result;
            failure.map_or(Ok(()), Err)
        })
    }

    /// A refusal has broken nothing, so it is noted and the run goes on.
    pub(super) fn restart_pods(&mut self, op: &Operation<'_>) -> Result<()> {
        match self.take(op, &Step::RestartPods) {
            Err(error) if error.kind() == ErrorKind::Refused => {
                self.fail(error);
                Ok(())
            }
            result => result,
        }
    }

    /// Until it serves its new certificates, and etcd is no worse than before. So are its components, or all healthy.
    pub(super) fn await_health(&self, op: &Operation<'_>, wholly: bool) -> Result<()> {
        let before = &self.survey.health;
        let well = op.wait(format!("{} to be healthy", self.name())).every(Duration::from_secs(1)).until(|| {
            let lack = self.remote.ask(&Health)?.lack((!wholly).then_some(before), before.etcd_voters);
            Ok(lack.map_or(Poll::Ready(()), Poll::Pending))
        });
        well.map_err(|stop| {
            stop.with_timeout_hint("see `crictl ps -a` there, or go back with `daytwo certs rollback --restart`")
        })
    }

    /// Its name in the cluster, and the time of the restart by its own clock.
    pub(super) fn restarted_kubelet(&self) -> Option<(String, Timestamp)> {
        self.survey.node_name().zip(self.result.kubelet_started)
    }

    pub(super) fn fail(&mut self, error: Error) {
        self.error = self.error.take().into_iter().chain([error]).reduce(Error::and);
    }

    /// `renew 11 certificates; restart kube-scheduler`.
    pub(super) fn plan_line(&self, verb: &str) -> String {
        let NodePlan { leaves, restarts, runs_hook, result, .. } = &self.plan;
        let source = result.from_backup.map(|id| format!(" from backup {id}"));
        let source = source.or_else(|| Some(format!(", signed on {}", self.signer.as_ref()?.name))).unwrap_or_default();
        let parts = [
            (!leaves.is_empty()).then(|| format!("{verb} {}{source}", describe_leaves(leaves))),
            (!restarts.is_empty()).then(|| format!("restart {}", list(restarts))),
            runs_hook.then(|| "run the --post-hook command".into()),
        ];
        format!("  {}: {}", self.name(), parts.into_iter().flatten().collect::<Vec<_>>().join("; "))
    }

    pub(super) fn into_row(self) -> NodeRow<NodeResult> {
        let error = self.error.into_iter().chain(self.result.error.clone()).reduce(Error::and);
        let name = self.remote.name.clone();
        NodeRow { error: error.map(|error| with_hint_for(&name, error)), name, report: Some(self.result) }
    }
}

fn describe_leaves(leaves: &[Leaf]) -> String {
    if leaves.len() > 2 { count(leaves.len(), "certificate") } else { list(leaves) }
}
