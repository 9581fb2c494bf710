//! Carries a plan out: first on the nodes that have no health to keep, all together, then on the rest one at a time.

use std::collections::BTreeMap;
use std::time::Duration;

use super::node::Node;
use super::rollout::Rollout;
use crate::certs::layout::Leaf;
use crate::certs::run::{Run, Stage};
use crate::ops::Operation;
use crate::ops::certs::agent::calls::{Heartbeats, Job, Step};
use crate::ops::hosts::side_by_side;
use crate::support::text::{count, list_some};
use crate::support::timestamp::Timestamp;
use crate::support::wait::Poll;
use crate::{Error, Result};

/// What every node's steps go by.
struct Runbook<'a> {
    op: &'a Operation<'a>,
    run: Run,
    /// For the marks.
    until: Timestamp,
    verb: &'static str,
    replaces_files: bool,
    restarts: bool,
    is_outage: bool,
}

impl<'a> Rollout<'a> {
    /// A node's own failure goes in its row. The error is for what stopped the run.
    pub(super) fn carry_out(&mut self) -> Result<()> {
        let book = Runbook {
            op: self.op,
            run: self.run.clone(),
            until: self.op.cluster.clock.now().after(self.resumable_for()),
            verb: self.job.verbs().going,
            replaces_files: !matches!(self.job, Job::Restart(_)),
            restarts: self.job.follow_up().restart,
            is_outage: self.is_outage,
        };
        self.recover(&book);
        self.one_at_a_time(&book)?;
        self.await_recovery(&book)?;
        self.end_run();
        Ok(())
    }

    /// etcd and the API servers come back only together, so each step is taken everywhere before the next.
    fn recover(&mut self, book: &Runbook<'a>) {
        self.on_those_that_are_down(book, |node| book.replace_files(node));
        if book.restarts {
            self.on_those_that_are_down(book, |node| node.take(book.op, &Step::RestartKubelet));
            self.on_those_that_are_down(book, |node| book.revive(node));
        }
    }

    fn on_those_that_are_down(&mut self, book: &Runbook<'a>, step: impl Fn(&mut Node<'a>) -> Result<()> + Sync) {
        let down = self.nodes.iter_mut().filter(|node| node.is_due() && book.is_down(node));
        side_by_side(down.collect(), |node| step(node).unwrap_or_else(|error| node.fail(error)));
    }

    fn one_at_a_time(&mut self, book: &Runbook<'a>) -> Result<()> {
        let due: Vec<usize> =
            (0..).zip(&self.nodes).filter(|(_, node)| node.is_due()).map(|(place, _)| place).collect();
        let (operator, mut stopped_at) = (&self.op.cluster.operator, None);
        for (done, &place) in (0..).zip(&due) {
            let outcome = match &stopped_at {
                Some(name) => Err(Error::incomplete(format!("not finished, since the run stopped at {name}"))),
                None => {
                    operator.advance(done, due.len() as u64, self.nodes.get(place).map_or("", Node::name));
                    self.finish_node(book, place)
                }
            };
            let Some(node) = self.nodes.get_mut(place) else { continue };
            match outcome {
                Ok(()) if node.error.is_some() => self.op.say(&format!("{}: a restart was refused", node.name())),
                Ok(()) => self.op.say(&format!("{}: done ({} of {})", node.name(), done + 1, due.len())),
                Err(error) => {
                    node.fail(error);
                    stopped_at.get_or_insert_with(|| node.name().to_owned());
                }
            }
        }
        operator.advance(0, 0, "");
        self.op.check_may_go_on("the run's end")?;
        stopped_at.map_or(Ok(()), |name| {
            Err(Error::incomplete(format!("the run stopped at {name}"))
                .with_hint("once that is fixed, the same command goes on from there"))
        })
    }

    fn finish_node(&mut self, book: &Runbook<'a>, place: usize) -> Result<()> {
        let Some(node) = self.nodes.get_mut(place) else { return Ok(()) };
        book.take_turn(node)?;
        // One that was down is awaited at the end, with the others.
        if node.error.is_some() || book.is_down(node) {
            return Ok(());
        }
        let kubelet = node.restarted_kubelet().filter(|_| book.restarts);
        self.await_kubelets(kubelet.into_iter().collect(), false)?;
        self.nodes.get_mut(place).map_or(Ok(()), |node| node.reach(Stage::Verified))
    }

    /// After an expiry, the work is done only when the nodes are ready again: all of them, if the control plane was down.
    fn await_recovery(&self, book: &Runbook<'a>) -> Result<()> {
        let is_awaited = |node: &&Node<'_>| {
            let stays_expired =
                node.survey.has_expired(Leaf::Kubelet) && !node.plan.leaves.contains(&Leaf::Kubelet.into());
            let was_down = self.run.is_recovery || (node.has_begun && book.is_down(node));
            book.restarts && was_down && node.error.is_none() && !stays_expired
        };
        let since =
            |node: &Node<'_>| Some((node.survey.node_name()?, node.result.kubelet_started.unwrap_or(node.survey.time)));
        self.await_kubelets(self.nodes.iter().filter(is_awaited).filter_map(since).collect(), true)
    }

    /// Until the cluster has heard from each of these nodes since its time, which shows that its certificate works.
    pub(in crate::ops::certs) fn await_kubelets(
        &self,
        nodes: BTreeMap<String, Timestamp>,
        must_be_ready: bool,
    ) -> Result<()> {
        let subject = if nodes.len() == 1 { list_some(nodes.keys()) } else { count(nodes.len(), "node") };
        let mut observers = self.control_plane().filter(|(_, it)| it.can_observe);
        let observer = match observers.next() {
            _ if nodes.is_empty() => return Ok(()),
            Some((remote, _)) => remote,
            None => {
                self.op.warn(&format!(
                    "not checked whether the cluster hears from {subject}: no node with an API server was reached"
                ));
                return Ok(());
            }
        };
        let call = Heartbeats(nodes.keys().cloned().collect());
        let what = if must_be_ready {
            format!("{subject} to be ready")
        } else {
            format!("the cluster to hear from {subject}")
        };
        let heard = self.op.wait(what).every(Duration::from_secs(1)).until(|| {
            let beats = match observer.ask(&call) {
                Err(error) if observer.is_lost() => return Err(error.about(&observer.name)),
                Err(error) => return Ok(Poll::Pending(error.to_string())),
                Ok(beats) => beats,
            };
            let is_heard = |node: &String, since| {
                beats.get(node).is_some_and(|it| it.time >= Some(since) && (it.is_ready || !must_be_ready))
            };
            let silent = list_some(nodes.iter().filter(|(node, since)| !is_heard(node, **since)).map(|(node, _)| node));
            Ok(if silent.is_empty() { Poll::Ready(()) } else { Poll::Pending(format!("not yet {silent}")) })
        });
        heard.map_err(|stop| stop.with_timeout_hint("see `journalctl -u kubelet` there"))
    }

    /// While a node is not done, the marks stay open, and the same command passes over the nodes that are.
    fn end_run(&mut self) {
        if !self.left_out.is_empty()
            || self.nodes.iter().any(|node| node.error.is_some() || node.result.error.is_some())
        {
            return;
        }
        let op = self.op;
        side_by_side(self.nodes.iter_mut().filter(|node| node.mark.is_some()).collect(), |node| {
            if let Err(error) = node.reach(Stage::Over) {
                op.warn(&format!("{}: the next run will take this one for unfinished: {error}", node.name()));
            }
        });
    }
}

impl Runbook<'_> {
    /// One node's whole part. What `recover` has done for it is not done again.
    fn take_turn(&self, node: &mut Node<'_>) -> Result<()> {
        let op = self.op;
        self.replace_files(node)?;
        if self.restarts {
            node.take(op, &Step::RestartKubelet)?;
            self.revive(node)?;
            node.restart_pods(op)?;
        }
        if node.plan.runs_hook {
            node.take(op, &Step::RunHook)?;
        }
        if node.survey.is_control_plane && (self.restarts || !self.is_outage) {
            node.await_health(op, self.restarts && self.replaces_files)?;
            if node.plan.updates_cluster_info {
                node.take(op, &Step::UpdateClusterInfo)?;
            }
        }
        Ok(())
    }

    fn replace_files(&self, node: &mut Node<'_>) -> Result<()> {
        if std::mem::replace(&mut node.has_begun, true) {
            return Ok(());
        }
        node.leave_mark(&self.run, self.until)?;
        node.replace_files(self.op, self.verb)
    }

    fn revive(&self, node: &mut Node<'_>) -> Result<()> {
        if self.replaces_files && node.survey.is_control_plane { node.take(self.op, &Step::Revive) } else { Ok(()) }
    }

    /// It has no health to keep.
    fn is_down(&self, node: &Node<'_>) -> bool {
        self.replaces_files
            && if node.survey.is_control_plane { self.is_outage } else { node.survey.has_expired(Leaf::Kubelet) }
    }
}
