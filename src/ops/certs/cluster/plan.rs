//! Plans a change on every node before it starts on any.

use std::collections::HashMap;
use std::sync::Arc;

use super::node::Node;
use super::report::with_hint_for;
use super::rollout::{Rollout, Surveyed};
use super::{extension, resume};
use crate::backends::kubernetes::TURN_DURATION;
use crate::certs::compare::{self, Bundle};
use crate::certs::layout::Leaf;
use crate::certs::pod::{Component, Pod};
use crate::certs::rollout::{self, NodeSurvey};
use crate::certs::signing::check_kubelet;
use crate::nodes::selection::Host;
use crate::ops::Operation;
use crate::ops::certs::agent::calls::{Identify, Job, NodePlan, Plan};
use crate::ops::certs::follow_up::RenewFollowUp;
use crate::ops::certs::rollback::RollbackOptions;
use crate::ops::hosts::{Hosts, Remote, side_by_side};
use crate::support::duration;
use crate::support::text::{list, list_some};
use crate::support::timestamp::Timestamp;
use crate::{Error, ErrorKind, Result};

/// A rollout whose plan is being made.
struct Planner<'a> {
    rollout: Rollout<'a>,
    hosts: Hosts<'a>,
    /// The first worker that cannot do its part. That stops the run only if no other node has anything to do.
    refusal: Option<Error>,
}

impl<'a> Rollout<'a> {
    /// An error means that no node is to be changed.
    pub(in crate::ops::certs) fn plan(op: &'a Operation<'a>, hosts: Hosts<'a>, job: Job) -> Result<Self> {
        let rollout = Self {
            run: resume::new_run(&job, &hosts.selection, op.cluster.clock.now()),
            op,
            job,
            nodes: Vec::new(),
            left_out: Vec::new(),
            helper: None,
            is_outage: false,
            kubeconfigs: Vec::new(),
        };
        let mut planner = Planner { rollout, hosts, refusal: None };
        let reached = planner.log_in()?;
        let surveyed = planner.lock_and_survey(reached)?;
        planner.check_one_cluster(&surveyed)?;
        planner.plan_each(surveyed)?;
        planner.find_signers()?;
        planner.finish()
    }
}

impl<'a> Planner<'a> {
    fn log_in(&mut self) -> Result<Vec<(Host, Remote<'a>)>> {
        let call = Identify(self.rollout.job.location().clone());
        let (mut reached, mut trees) = (Vec::new(), HashMap::new());
        for (host, answer) in self.hosts.on_each(|remote| Ok((remote.ask(&call), remote))) {
            match answer {
                Ok((Ok(tree), remote)) => {
                    if let Some(twin) = tree.and_then(|tree| trees.insert(tree, host.name.clone())) {
                        return Err(Error::refused(format!("{twin} and {} lead to the same host", host.name))
                            .with_hint("name it once; if they are two nodes, check ssh's configuration"));
                    }
                    reached.push((host, remote));
                }
                Ok((Err(error), remote)) => self.set_aside(&remote, host.control_plane, error)?,
                Err(error) => self.rollout.left_out.push((host.name, error)),
            }
        }
        Ok(reached)
    }

    /// The first node alone, so that of two runs that start together one goes on.
    fn lock_and_survey(&mut self, mut reached: Vec<(Host, Remote<'a>)>) -> Result<Vec<Surveyed<'a>>> {
        let (job, mut surveyed) = (self.rollout.job.clone(), Vec::new());
        let rest = reached.split_off(reached.len().min(1));
        for batch in [reached, rest] {
            for (answer, host, remote) in side_by_side(batch, |(host, remote)| (remote.ask(&job), host, remote)) {
                match answer {
                    Ok(survey) if host.control_plane == Some(false) => {
                        surveyed.push((Arc::new(remote), survey.of_a_worker()))
                    }
                    Ok(survey) => surveyed.push((Arc::new(remote), survey)),
                    Err(error) => {
                        let has_no_pki = error.kind() == ErrorKind::NotFound;
                        self.set_aside(&remote, host.control_plane.or(has_no_pki.then_some(false)), error)?;
                    }
                }
            }
        }
        Ok(surveyed)
    }

    fn check_one_cluster(&mut self, surveyed: &[Surveyed<'a>]) -> Result<()> {
        self.hosts.open_connection();
        self.rollout.kubeconfigs.extend(self.hosts.roster.iter().flat_map(|it| it.connection().kubeconfigs.clone()));
        let has_new_ca = matches!(&self.rollout.job, Job::Renew(options) if options.allow_new_ca)
            // A rotation knows its own nodes, and may have left the kubeconfig behind.
            || (matches!(self.rollout.job, Job::Rotate(_)) && surveyed.iter().any(|(_, survey)| survey.rotation.is_some()));
        let expected = self.hosts.roster.as_ref().filter(|_| !has_new_ca).and_then(|roster| {
            Some((Bundle::of(&roster.cluster_cas()?), list(self.rollout.kubeconfigs.iter().map(|it| it.display()))))
        });
        let keys: Vec<_> = surveyed.iter().map(|(remote, survey)| (remote.name.as_str(), &survey.keys)).collect();
        compare::check_one_cluster(&keys, expected.as_ref().map(|(bundle, source)| (bundle, source.as_str())))
    }

    fn plan_each(&mut self, surveyed: Vec<Surveyed<'a>>) -> Result<()> {
        let Rollout { op, job, run, is_outage, .. } = &mut self.rollout;
        let named: Vec<_> = surveyed.iter().map(|(remote, survey)| (remote.name.as_str(), survey)).collect();
        *is_outage = rollout::is_outage(named.iter().map(|(_, survey)| *survey));
        let only_pending = resume::take_up(op, job, run, &named);
        let defers_restarts = match job {
            Job::Extend(options) => extension::prepare(options, run, &surveyed)?,
            _ => false,
        };
        let (id, extended) = (&run.id, &run.extended);
        let planned =
            side_by_side(surveyed.into_iter().zip(only_pending).collect(), |((remote, survey), only_pending)| {
                (
                    remote.ask(&Plan { run: id.clone(), only_pending, extended: extended.clone(), defers_restarts }),
                    remote,
                    survey,
                )
            });
        for (plan, remote, survey) in planned {
            match plan.and_then(|plan| check_not_expired(&self.rollout.job, &plan, survey.time).map(|()| plan)) {
                Ok(plan) => self.rollout.nodes.push(Node::new(remote, survey, plan, &self.rollout.run)),
                Err(error) => self.set_aside(&remote, Some(survey.is_control_plane), error)?,
            }
        }
        Ok(())
    }

    fn find_signers(&mut self) -> Result<()> {
        let needs_a_control_plane = |node: &Node<'_>| {
            node.plan.needs_signature || (!node.survey.is_control_plane && !node.plan.restarts.is_empty())
        };
        let has_signer = self.rollout.control_plane().any(|(_, survey)| survey.can_sign);
        if let Some(worker) = self.rollout.nodes.iter().find(|node| !has_signer && needs_a_control_plane(node)) {
            self.rollout.helper = find_helper(&mut self.hosts, &self.rollout.job, &worker.survey);
        }
        let signer = self.rollout.control_plane().find(|(_, survey)| survey.can_sign).map(|(remote, _)| remote.clone());
        for node in std::mem::take(&mut self.rollout.nodes) {
            let may_be_signed = || {
                node.survey
                    .leaves
                    .get(&Leaf::Kubelet)
                    .map_or(Ok(()), |old| check_kubelet(node.name(), &old.subject))?;
                signer.clone().ok_or_else(|| {
                    Error::refused("its kubelet.conf must be signed on a control-plane node, and none with the CA's key was reached")
                        .with_hint("add one to --nodes; if the CA is external, see `daytwo certs csr`")
                })
            };
            match node.plan.needs_signature.then(may_be_signed).transpose() {
                Ok(signer) => self.rollout.nodes.push(Node { signer, ..node }),
                Err(error) => self.set_aside(&node.remote, Some(false), error)?,
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<Rollout<'a>> {
        let Self { mut rollout, refusal, .. } = self;
        if let Some(error) = refusal.filter(|_| !rollout.has_work()) {
            return Err(error);
        }
        if rollout.nodes.is_empty() {
            return Ok(rollout);
        }
        let is_had = |name: &&String| rollout.nodes.iter().any(|node| node.plan.matched.contains(name));
        if let Some(name) = rollout.job.names().iter().find(|name| !is_had(name)) {
            return Err(Error::not_found(format!("none of the nodes that answered has {name}")));
        }
        check_no_other_restart(&rollout)?;
        let restarts_only = matches!(rollout.job, Job::Restart(_));
        let restarting = rollout.nodes.iter().find_map(|node| node.survey.restarting.clone());
        rollout.nodes.sort_by_cached_key(|node| node.survey.rank(&rollout.run, restarting.as_deref(), restarts_only));
        rollout.nodes.iter().filter(|node| node.is_due()).for_each(|node| warn_of_health(&rollout, node));
        Ok(rollout)
    }

    /// A node that stops answering costs only its own row. So does a worker, since one bad worker among hundreds must
    /// not let the control plane expire. Any other node that cannot do its part stops the run.
    fn set_aside(&mut self, remote: &Remote<'_>, is_control_plane: Option<bool>, error: Error) -> Result<()> {
        if !remote.is_lost() {
            let whole = with_hint_for(&remote.name, error.clone()).about(&remote.name);
            if is_control_plane != Some(false) || error.kind() == ErrorKind::Conflict {
                return Err(whole);
            }
            self.refusal.get_or_insert(whole);
        }
        self.rollout.left_out.push((remote.name.clone(), error));
        Ok(())
    }
}

/// On one node that is a choice. On all at once it is an outage.
fn check_not_expired(job: &Job, plan: &NodePlan, now: Timestamp) -> Result<()> {
    let (Job::Rollback(RollbackOptions { backup: None, .. }), Some(id)) = (job, plan.result.from_backup) else {
        return Ok(());
    };
    let Some(end) = plan.valid_until.filter(|end| *end < now) else { return Ok(()) };
    Err(Error::refused(format!("backup {id} has a certificate that expired on {end}"))
        .with_hint(format!("to restore it all the same, run `daytwo certs rollback --backup {id}`")))
}

/// What the operator should know of a node before saying yes.
fn warn_of_health(rollout: &Rollout<'_>, node: &Node<'_>) {
    let revives = rollout.job.follow_up().restart && !matches!(rollout.job, Job::Restart(_));
    let (servers, others): (Vec<_>, Vec<_>) = node
        .survey
        .health
        .down()
        .map(|(pod, _)| pod)
        .partition(|pod| revives && matches!(pod, Pod::Component(Component::Etcd | Component::ApiServer)));
    for (pods, then) in [(servers, ", and restarted if still down"), (others, "")] {
        if !pods.is_empty() {
            rollout.op.warn(&format!("{}: not healthy now{then}: {}", node.name(), list_some(pods)));
        }
    }
}

/// The first other control-plane node that answers, and has the CA that `worker` trusts.
fn find_helper<'a>(hosts: &mut Hosts<'a>, job: &Job, worker: &NodeSurvey) -> Option<Surveyed<'a>> {
    let reading = job.with(RenewFollowUp::default(), true);
    hosts.other_control_plane_hosts().iter().find_map(|host| {
        let surveyed = hosts.connect(host).and_then(|remote| Ok((remote.ask(&reading)?, remote)));
        let (survey, remote) =
            surveyed.inspect_err(|error| tracing::warn!("{} cannot sign: {error}", host.name)).ok()?;
        (survey.can_sign && survey.keys.shares_ca_with(&worker.keys)).then(|| (Arc::new(remote), survey))
    })
}

/// A node of this run that has the turn was left with it by a killed run, since its lock is now ours.
fn check_no_other_restart(rollout: &Rollout<'_>) -> Result<()> {
    let restarts = !rollout.job.is_dry_run() && rollout.nodes.iter().any(|node| !node.plan.restarts.is_empty());
    let is_ours = |name: &String| {
        rollout.nodes.iter().any(|node| node.name() == name || node.survey.node_name().as_ref() == Some(name))
    };
    match rollout
        .control_plane()
        .filter_map(|(_, survey)| survey.restarting.as_ref())
        .find(|name| restarts && !is_ours(name))
    {
        None => Ok(()),
        Some(name) => Err(Error::conflict(format!("another daytwo run is restarting {name}")).with_hint(format!(
            "wait for it, then run the command again; the turn of a run that was killed lapses within {}",
            duration::exact(TURN_DURATION)
        ))),
    }
}
