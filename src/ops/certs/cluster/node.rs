//! One node in a change to many: what is known of it, and each step as it is asked of it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::report::with_hint_for;
use crate::certs::layout::{CertName, describe_certificates};
use crate::certs::rollout::NodeSurvey;
use crate::certs::run::{Run, RunMark, Stage};
use crate::certs::signing::Holder;
use crate::ops::Operation;
use crate::ops::certs::agent::calls::{Health, NodePlan, NodeResult, RequestKubelet, Sign, Step, Stepped};
use crate::ops::hosts::{NodeRow, Remote};
use crate::support::text::list;
use crate::support::timestamp::Timestamp;
use crate::support::wait::Poll;
use crate::{Error, ErrorKind, Result};

/// A step waits `--timeout` for each pod and for its turn. This only ends a node that never stops talking.
const MOST_WAITS_IN_A_STEP: u32 = 16;
const LEAST_TIME_FOR_A_STEP: Duration = Duration::from_secs(300);

pub(in crate::ops::certs) struct Node<'a> {
    pub(in crate::ops::certs) remote: Arc<Remote<'a>>,
    pub(in crate::ops::certs) survey: NodeSurvey,
    pub(super) plan: NodePlan,
    /// The control-plane node that signs for its kubelet.
    pub(super) signer: Option<Arc<Remote<'a>>>,
    /// Its mark in this run, once it has one.
    pub(super) mark: Option<RunMark>,
    pub(super) has_begun: bool,
    pub(in crate::ops::certs) result: NodeResult,
    pub(super) error: Option<Error>,
}

impl<'a> Node<'a> {
    pub(super) fn new(remote: Arc<Remote<'a>>, survey: NodeSurvey, plan: NodePlan, run: &Run) -> Self {
        let (result, mark) = (plan.result.clone(), survey.mark_of(run).cloned());
        Self { remote, survey, plan, signer: None, mark, has_begun: false, result, error: None }
    }

    pub(in crate::ops::certs) fn name(&self) -> &str {
        &self.remote.name
    }

    /// Also one that an earlier try has changed, and has not seen to be healthy.
    pub(super) fn is_due(&self) -> bool {
        self.error.is_none() && (self.plan.has_work() || self.mark.as_ref().is_some_and(|it| it.stage == Stage::Begun))
    }

    /// Comes before any change, with the old fingerprints, so that no kill can leave one that a second try repeats.
    pub(super) fn leave_mark(&mut self, run: &Run, until: Timestamp) -> Result<()> {
        let mut mark = self.mark.take().unwrap_or_else(|| {
            let was_down = self.survey.down_before(run);
            RunMark {
                run: run.clone(),
                stage: Stage::Begun,
                before: BTreeMap::new(),
                was_down,
                began: self.survey.time,
                until,
            }
        });
        let old =
            |name: &CertName| (*name, self.survey.certificate(*name).map(|it| it.fingerprint()).unwrap_or_default());
        mark.before.extend(self.plan.leaves.iter().map(old));
        self.mark = Some(mark);
        self.reach(Stage::Begun)
    }

    pub(super) fn reach(&mut self, stage: Stage) -> Result<()> {
        let Some(mark) = &mut self.mark else { return Ok(()) };
        mark.stage = stage;
        self.remote.ask(mark)
    }

    pub(super) fn replace_files(&mut self, op: &Operation<'_>, verb: &str) -> Result<()> {
        if !self.plan.leaves.is_empty() {
            op.say(&format!("{}: {verb} {}", self.name(), describe_certificates(&self.plan.leaves)));
        }
        let step = match &self.signer {
            None => Step::ReplaceFiles,
            Some(signer) => {
                let holder = Holder::Kubelet { node: self.name().into() };
                let signed = signer.ask(&Sign { holder, request: self.remote.ask(&RequestKubelet)? });
                Step::InstallKubelet(signed.map_err(|error| error.about(format_args!("{} did not sign", signer.name)))?)
            }
        };
        self.take(op, &step)?;
        // A leaf that the plan had already given up is no surprise, and no reason to leave the other nodes to expire.
        let is_replaced = |leaf: &CertName| self.result.report.renewed.iter().any(|name| name == leaf.name());
        let is_as_planned = self.plan.leaves.iter().all(is_replaced);
        self.result.error.take_if(|_| !is_as_planned).map_or(Ok(()), Err)
    }

    pub(in crate::ops::certs) fn take(&mut self, op: &Operation<'_>, step: &Step) -> Result<()> {
        op.step(&format!("{} on {}", step.describe(), self.remote.name), || {
            let Stepped { result, failure } = self.remote.ask_within(step, Self::time_for_a_step(op))?;
            self.result = result;
            failure.map_or(Ok(()), Err)
        })
    }

    pub(in crate::ops::certs) fn time_for_a_step(op: &Operation<'_>) -> Duration {
        op.timeout.saturating_mul(MOST_WAITS_IN_A_STEP).max(LEAST_TIME_FOR_A_STEP)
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
    pub(in crate::ops::certs) fn await_health(&self, op: &Operation<'_>, wholly: bool) -> Result<()> {
        let excused = self.mark.as_ref().filter(|_| !wholly).map(|mark| mark.was_down.clone()).unwrap_or_default();
        let well = op.wait(format!("{} to be healthy", self.name())).every(Duration::from_secs(1)).until(|| {
            let lack = self.remote.ask(&Health)?.lack(&excused, self.survey.health.etcd_voters);
            Ok(lack.map_or(Poll::Ready(()), Poll::Pending))
        });
        well.map_err(|stop| {
            stop.with_timeout_hint("see `crictl ps -a` there, or go back with `daytwo certs rollback --restart`")
        })
    }

    /// If the run has restarted its kubelet: its name in the cluster, and a time since then by its own clock.
    pub(super) fn restarted_kubelet(&self) -> Option<(String, Timestamp)> {
        let by_an_earlier_try =
            self.mark.as_ref().filter(|mark| mark.before.keys().any(|name| name.is_read_by_kubelet()));
        self.survey.node_name().zip(self.result.kubelet_started.or(by_an_earlier_try.map(|_| self.survey.time)))
    }

    pub(super) fn fail(&mut self, error: Error) {
        self.error = self.error.take().into_iter().chain([error]).reduce(Error::and);
    }

    /// `renew 11 certificates; restart kube-scheduler`.
    pub(super) fn plan_line(&self, verb: &str) -> String {
        let NodePlan { leaves, restarts, runs_hook, updates_cluster_info, valid_until, result, .. } = &self.plan;
        let source =
            result.from_backup.zip(*valid_until).map(|(id, end)| format!(" from backup {id}, valid until {end}"));
        let source = source.or_else(|| Some(format!(", signed on {}", self.signer.as_ref()?.name))).unwrap_or_default();
        let parts = [
            (!leaves.is_empty()).then(|| format!("{verb} {}{source}", describe_certificates(leaves))),
            (!restarts.is_empty()).then(|| format!("restart {}", list(restarts))),
            updates_cluster_info.then(|| "update the ConfigMap cluster-info".into()),
            runs_hook.then(|| "run the --post-hook command".into()),
            (!self.plan.has_work()).then(|| "see that it is healthy after the earlier try".into()),
        ];
        format!("  {}: {}", self.name(), parts.into_iter().flatten().collect::<Vec<_>>().join("; "))
    }

    pub(super) fn into_row(self) -> NodeRow<NodeResult> {
        let error = self.error.into_iter().chain(self.result.error.clone()).reduce(Error::and);
        let name = self.remote.name.clone();
        NodeRow { error: error.map(|error| with_hint_for(&name, error)), name, report: Some(self.result) }
    }
}
