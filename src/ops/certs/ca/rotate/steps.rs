//! Takes the steps of the runbook, each on every node before the next.

use std::time::Duration;

use super::find::{check_none_is_missing, observers};
use super::plan::Rotator;
use crate::certs::ca::rotation::{Pass, Phase, Step, Task};
use crate::certs::signing::Holder;
use crate::ops::certs::agent::calls::{self, RequestKubelet, Sign};
use crate::ops::certs::agent::rotation::{End, Inspect, ListNodes, Perform, Publish, Record};
use crate::ops::certs::cluster::Node;
use crate::ops::hosts::side_by_side;
use crate::support::timestamp::Timestamp;
use crate::support::wait::Poll;
use crate::{Error, Result};

impl<'a> Rotator<'a> {
    pub(super) fn carry_out(&mut self) -> Result<()> {
        let mut published = self.rotation.started;
        let result = self.steps.clone().into_iter().try_for_each(|step| self.take(step, &mut published));
        if !self.has_ended {
            self.inspect();
        }
        result.map_err(|error| {
            let again = "once that is fixed, the same command goes on from there";
            let back =
                if self.rotation.phase < Phase::Finishing { "; `daytwo certs ca rotate abort` goes back" } else { "" };
            // A node's own advice is that of a renewal.
            let own = error.hint().filter(|hint| !hint.contains("daytwo certs r") && !hint.contains("same command"));
            let hint = own.map(|own| format!("{own}; ")).unwrap_or_default() + again + back;
            error.with_hint(hint)
        })
    }

    /// `published` is the time by a control-plane node's clock at which the last `Publish` held.
    fn take(&mut self, step: Step, published: &mut Timestamp) -> Result<()> {
        match step {
            Step::Enter(phase) => {
                self.rotation.enter(phase, *published);
                self.record()
            }
            Step::Announce(trusted) => {
                // The API may be waiting for the very restarts that come next, and `Publish` makes up for it.
                if let Err(error) = self.ask_the_cluster(|node| node.remote.ask(&Publish::ToNewNodes(trusted))) {
                    self.rollout.op.warn(&format!("cluster-info was not updated yet: {error}"));
                }
                Ok(())
            }
            Step::Pass(pass) => self.pass(pass),
            Step::Publish(trusted) => {
                *published = self.publish("the cluster to hand out its CAs", &Publish::ToAll(trusted))?;
                Ok(())
            }
            Step::Sync(trusted, signer) => self.sync_kubeconfigs(trusted, signer),
            Step::CountNodes => {
                let listed = self.until_the_cluster_answers("the list of nodes", |node| node.remote.ask(&ListNodes))?;
                check_none_is_missing(&self.rollout, &listed)
            }
            Step::End => self.end(),
        }
    }

    /// The control plane first, since only its records count.
    fn record(&mut self) -> Result<()> {
        for is_observer in [true, false] {
            self.on_each(is_observer, "recording the rotation", |node| {
                let keys = (is_observer && node.survey.rotation.is_none()).then(|| self.keys.clone());
                node.remote.ask(&Record { rotation: self.rotation.clone(), keys })
            })?;
        }
        Ok(())
    }

    /// The control plane last, so that the same command still finds the rotation.
    fn end(&mut self) -> Result<()> {
        self.publish("the cluster to note the end", &Publish::Ended)?;
        for is_observer in [false, true] {
            self.on_each(is_observer, "ending the rotation", |node| node.remote.ask(&End))?;
        }
        self.has_ended = true;
        Ok(())
    }

    fn on_each(&self, is_observer: bool, what: &str, write: impl Fn(&Node<'a>) -> Result<()> + Sync) -> Result<()> {
        let (op, nodes) =
            (self.rollout.op, self.rollout.nodes.iter().filter(|node| node.survey.can_observe == is_observer));
        let write = |node: &Node<'a>| op.step(&format!("{what} on {}", node.name()), || write(node));
        side_by_side(nodes.collect(), |node| write(node).map_err(|error| error.about(node.name())))
            .into_iter()
            .collect()
    }

    fn pass(&mut self, pass: Pass) -> Result<()> {
        let (operator, total) = (&self.rollout.op.cluster.operator, self.rollout.nodes.len());
        let result = (0..total).try_for_each(|place| {
            let name = self.rollout.nodes.get(place).map_or("", Node::name).to_owned();
            operator.advance(place as u64, total as u64, &name);
            self.take_turn(place, pass).map_err(|error| error.about(name))
        });
        operator.advance(0, 0, "");
        result
    }

    fn take_turn(&mut self, place: usize, pass: Pass) -> Result<()> {
        let (op, total) = (self.rollout.op, self.rollout.nodes.len());
        let Some(remote) = self.rollout.nodes.get(place).map(|node| node.remote.clone()) else { return Ok(()) };
        let inspected =
            remote.ask(&Inspect { rotation: self.rotation.clone(), passes: vec![pass], goes_forward: false })?;
        let tasks: Vec<_> = inspected.work.into_iter().flat_map(|work| work.tasks).collect();
        if tasks != [Task::Restart] {
            op.say(&format!("{}: {} ({} of {total})", remote.name, pass.describe(), place + 1));
        }
        for task in tasks {
            let signed = match task {
                Task::Restart => {
                    self.restart(place)?;
                    continue;
                }
                Task::InstallKubelet(_) => {
                    let call = Sign {
                        holder: Holder::Kubelet { node: remote.name.clone() },
                        request: remote.ask(&RequestKubelet)?,
                    };
                    Some(self.ask_the_cluster(|signer| signer.remote.ask(&call))?)
                }
                _ => None,
            };
            let call = Perform { task, signed };
            op.step(&format!("replacing the files on {}", remote.name), || {
                remote.ask_within(&call, Node::time_for_a_step(op))
            })?;
        }
        Ok(())
    }

    /// Whatever is owed there, also by an earlier try. The next node's turn comes only when this one is well.
    fn restart(&mut self, place: usize) -> Result<()> {
        let (op, goes_forward) = (self.rollout.op, self.goes_forward());
        let Some(node) = self.rollout.nodes.get_mut(place) else { return Ok(()) };
        let restarts_before = node.result.report.restarted.len();
        node.take(op, &calls::Step::RestartKubelet)?;
        node.take(op, &calls::Step::RestartPods)?;
        let has_restarted = node.result.report.restarted.len() > restarts_before;
        // An abort must get past a node that only its own later passes will mend.
        if node.survey.is_control_plane && (has_restarted || goes_forward) {
            node.await_health(op, true)?;
        }
        let kubelet = node.survey.node_name().zip(node.result.kubelet_started.filter(|_| has_restarted));
        self.rollout.await_kubelets(kubelet.into_iter().collect(), false)
    }

    fn publish(&self, what: &str, call: &Publish) -> Result<Timestamp> {
        self.rollout.op.step(what, || self.until_the_cluster_answers(what, |node| node.remote.ask(call)))
    }

    fn until_the_cluster_answers<T>(&self, what: &str, ask: impl Fn(&Node<'a>) -> Result<T>) -> Result<T> {
        let answer =
            self.rollout.op.wait(what).every(Duration::from_secs(1)).until(|| match self.ask_the_cluster(&ask) {
                Err(error) if observers(&self.rollout).next().is_none() => Err(error),
                answer => Ok(Poll::tolerating(answer.map(Some))),
            });
        answer.map_err(Error::from)
    }
}
