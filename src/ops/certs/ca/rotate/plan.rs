//! Reads a rotation from the nodes, and plans a command on all of them before it starts on any.

use std::collections::BTreeSet;

use super::report::RotationReport;
use super::{Action, RotateOptions};
use crate::backends::pki::disk::LocalDisk;
use crate::certs::ca::rotation::blockers::{Blocker, BlockerCode};
use crate::certs::ca::rotation::{Command, Keys, NewKeys, Pass, Phase, Rotation, Side, Step, Task};
use crate::certs::layout::{Ca, Leaf};
use crate::certs::signing::check_kubelet;
use crate::nodes::selection::Host;
use crate::ops::certs::agent::rotation::{Dependents, GiveKeys, Inspect, Inspected, ListNodes};
use crate::ops::certs::cluster::{Node, Rollout};
use crate::ops::certs::kubeconfigs::{OtherKubeconfig, own_beside};
use crate::ops::hosts::side_by_side;
use crate::support::text::{count, list, list_some};
use crate::{Error, Result};

/// One command of a rotation, from its plan to its report.
pub(super) struct Rotator<'a> {
    pub(super) rollout: Rollout<'a>,
    pub(super) options: &'a RotateOptions,
    pub(super) to_sync: Vec<OtherKubeconfig>,
    pub(super) rotation: Rotation,
    /// They pass through this machine's memory, on their way to the other control-plane nodes.
    pub(super) keys: Keys,
    pub(super) steps: Vec<Step>,
    /// For each of the rollout's nodes.
    pub(super) inspected: Vec<Result<Inspected>>,
    pub(super) blockers: Vec<Blocker>,
    pub(super) has_ended: bool,
}

impl<'a> Rotator<'a> {
    /// The report in its place, when there is no rotation and none is to begin.
    pub(super) fn plan(
        mut rollout: Rollout<'a>,
        options: &'a RotateOptions,
        to_sync: Vec<OtherKubeconfig>,
    ) -> Result<Result<Self, RotationReport>> {
        let command = options.action.command();
        let listed = list_nodes(&mut rollout);
        if command.is_some() {
            check_all_answer(&rollout)?;
            check_none_is_missing(&rollout, listed.as_deref().unwrap_or_default())?;
        }
        let records = observers(&rollout).filter_map(|node| Some((node.name(), node.survey.rotation.as_ref()?)));
        let (rotation, keys) = match (Rotation::among(records)?, &options.action) {
            (None, Action::Start(new)) => make(&rollout, new)?,
            (None, Action::Switch) => {
                return Err(
                    Error::refused("no rotation is under way").with_hint("run `daytwo certs ca rotate start all`")
                );
            }
            (None, _) => return Ok(Err(RotationReport::of_no_rotation(&rollout, options))),
            (Some(rotation), Action::Status) => (rotation, Keys::default()),
            (Some(rotation), action) => {
                check_is_the_same(&rotation, action)?;
                let holder = observers(&rollout).find(|node| node.survey.rotation.is_some());
                let keys = holder.map(|node| node.remote.ask(&GiveKeys).map_err(|error| error.about(node.name())));
                (rotation, keys.transpose()?.unwrap_or_default())
            }
        };
        let steps = command.map(|command| command.steps(rotation.phase)).transpose()?.unwrap_or_default();
        let (inspected, blockers) = Default::default();
        let mut rotator =
            Self { rollout, options, to_sync, rotation, keys, steps, inspected, blockers, has_ended: false };
        rotator.inspect();
        if let Some(command) = command {
            rotator.check(command, listed)?;
        }
        Ok(Ok(rotator))
    }

    /// What each node has left to do, and what stands in the way of the end.
    pub(super) fn inspect(&mut self) {
        let goes_forward = self.goes_forward();
        let call = Inspect { rotation: self.rotation.clone(), passes: self.passes().collect(), goes_forward };
        self.inspected = side_by_side(self.rollout.nodes.iter().collect(), |node| node.remote.ask(&call));
        let is_last_chance =
            if goes_forward { self.rotation.phase == Phase::Switched } else { self.rotation.phase < Phase::Aborting };
        self.blockers = if is_last_chance { self.find_blockers() } else { Vec::new() };
    }

    pub(super) fn refusal(&self) -> Option<Error> {
        let is_refused = matches!(self.options.action, Action::Finish { force: false }) && !self.blockers.is_empty();
        let error =
            Error::refused(format!("the old keys may still be in use, in {}", count(self.blockers.len(), "place")));
        is_refused.then(|| error.with_hint("see to those, or add --force to have them refused from now on"))
    }

    pub(super) fn plan_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (place, pass) in self.passes().enumerate() {
            let of_node = |(node, inspected): (&Node<'_>, &Result<Inspected>)| {
                let work = inspected.as_ref().ok()?.work.get(place)?;
                let restart = (!work.restarts.is_empty()).then(|| format!("restart {}", list(&work.restarts)));
                let parts: Vec<_> = work.tasks.iter().filter_map(Task::describe).chain(restart).collect();
                (!parts.is_empty()).then(|| format!("  {}: {}", node.name(), parts.join("; ")))
            };
            let of_nodes: Vec<_> = self.rollout.nodes.iter().zip(&self.inspected).filter_map(of_node).collect();
            lines.extend((!of_nodes.is_empty()).then(|| format!("{}, one node at a time:", pass.describe())));
            lines.extend(of_nodes);
        }
        let names = list(self.rotation.signers());
        let heading = match lines.is_empty() {
            true => format!("In the rotation of {names}, no node's files are left to change."),
            false => format!("In the rotation of {names}:"),
        };
        let warnings = self.blockers.iter().map(|blocker| format!("Going past this: {}", blocker.message));
        let is_told = matches!(self.options.action, Action::Finish { force: true } | Action::Abort);
        [heading].into_iter().chain(lines).chain(warnings.filter(|_| is_told)).collect()
    }

    pub(super) fn passes(&self) -> impl Iterator<Item = Pass> {
        self.steps.iter().filter_map(|step| if let Step::Pass(pass) = step { Some(*pass) } else { None })
    }

    /// Puts a question to the API through the first control-plane node that can.
    pub(super) fn ask_the_cluster<T>(&self, ask: impl Fn(&Node<'a>) -> Result<T>) -> Result<T> {
        let mut first_error = None;
        for node in observers(&self.rollout) {
            match ask(node) {
                Ok(answer) => return Ok(answer),
                Err(error) => drop(first_error.get_or_insert(error.about(node.name()))),
            }
        }
        Err(first_error.unwrap_or_else(no_control_plane))
    }

    fn goes_forward(&self) -> bool {
        !matches!(self.options.action, Action::Abort) && self.rotation.phase <= Phase::Finishing
    }

    /// An abort asks for nothing that the rotation itself may have broken.
    fn check(&mut self, command: Command, listed: Result<Vec<Host>>) -> Result<()> {
        self.keys.check(&self.rotation)?;
        for (node, inspected) in self.rollout.nodes.iter().zip(&self.inspected) {
            inspected.as_ref().map_err(|error| error.clone().about(node.name()))?;
            let kubelet =
                node.survey.leaves.get(&Leaf::Kubelet).filter(|_| self.rotation.cas.contains_key(&Ca::Kubernetes));
            if let Some(kubelet) =
                kubelet.filter(|_| !node.survey.is_control_plane && self.rotation.phase < Phase::Finishing)
            {
                check_kubelet(node.name(), &kubelet.subject).map_err(|error| error.about(node.name()))?;
            }
        }
        // Only the cluster can say who may have the keys.
        let lacks_keys = observers(&self.rollout).any(|node| node.survey.rotation.is_none());
        let is_new_step = command != Command::Abort
            && (self.rotation.phase.is_at_rest()
                || observers(&self.rollout).all(|node| node.survey.rotation.is_none()));
        if let Some(error) = listed.err().filter(|_| lacks_keys || is_new_step) {
            return Err(Error::refused(format!("cannot tell which nodes the cluster has: {error}"))
                .with_hint("bring the API back first"));
        }
        self.rollout.nodes.iter().filter(|_| is_new_step).try_for_each(check_is_healthy)
    }

    fn find_blockers(&self) -> Vec<Blocker> {
        let (dropped, mut blockers) = (if self.goes_forward() { Side::Old } else { Side::New }, Vec::new());
        let unchecked = |message| Blocker { code: BlockerCode::NotChecked, message };
        if dropped == Side::Old {
            let found = self.ask_the_cluster(|node| node.remote.ask(&Dependents(self.rotation.clone())));
            blockers =
                found.unwrap_or_else(|error| vec![unchecked(format!("pods and tokens were not checked: {error}"))]);
        }
        for (node, inspected) in self.rollout.nodes.iter().zip(&self.inspected) {
            let on_node =
                |stray: &Blocker| Blocker { message: format!("{}: {}", node.name(), stray.message), ..*stray };
            blockers.extend(inspected.iter().flat_map(|inspected| &inspected.strays).map(on_node));
        }
        let own = own_beside(&self.rollout.op.cluster.environment, &self.to_sync, &self.rollout.kubeconfigs);
        let kubeconfigs = own.iter().map(|other| (other, false)).chain(self.to_sync.iter().map(|other| (other, true)));
        blockers.extend(kubeconfigs.filter_map(|(other, is_synced)| {
            self.rotation.dependent_kubeconfig((&other.path, &other.contents), &LocalDisk, dropped, is_synced)
        }));
        blockers
    }
}

/// The nodes that run an API server. They alone have the keys, and are believed.
pub(super) fn observers<'r, 'a>(rollout: &'r Rollout<'a>) -> impl Iterator<Item = &'r Node<'a>> {
    rollout.nodes.iter().filter(|node| node.survey.can_observe && !node.remote.is_lost())
}

/// The cluster's nodes. One that any API server lists as a worker counts as one from here on, whatever it claims.
fn list_nodes(rollout: &mut Rollout<'_>) -> Result<Vec<Host>> {
    let answers = side_by_side(observers(rollout).collect(), |node| node.remote.ask(&ListNodes));
    let listed: Vec<_> = answers.iter().flatten().flatten().cloned().collect();
    for node in &mut rollout.nodes {
        let names = [Some(node.name().to_owned()), node.survey.node_name()];
        if listed.iter().any(|host| host.control_plane == Some(false) && names.contains(&Some(host.name.clone()))) {
            node.survey = node.survey.clone().of_a_worker();
        }
    }
    match answers.into_iter().next() {
        Some(Err(error)) if listed.is_empty() => Err(error),
        None => Err(no_control_plane()),
        Some(_) => Ok(listed),
    }
}

fn check_all_answer(rollout: &Rollout<'_>) -> Result<()> {
    match rollout.left_out.first() {
        None if observers(rollout).next().is_none() => Err(no_control_plane()),
        None => Ok(()),
        Some((first, cause)) => {
            let names = list_some(rollout.left_out.iter().map(|(name, _)| name));
            let cause = if rollout.left_out.len() == 1 { cause.clone() } else { cause.clone().about(first) };
            Err(Error::refused(format!("every node must take each step, and {names} cannot: {cause}"))
                .with_hint("bring it back, or remove it from the cluster; nothing was changed"))
        }
    }
}

pub(super) fn check_none_is_missing(rollout: &Rollout<'_>, listed: &[Host]) -> Result<()> {
    let reached: BTreeSet<_> = rollout.nodes.iter().filter_map(|node| node.survey.node_name()).collect();
    let missing: BTreeSet<_> = listed.iter().map(|host| &host.name).filter(|name| !reached.contains(*name)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    Err(Error::refused(format!("every node must take each step, and the cluster also has {}", list_some(missing)))
        .with_hint("run the command again, with no --nodes or with every node's name"))
}

fn check_is_healthy(node: &Node<'_>) -> Result<()> {
    let down = node.survey.health.down().next().map(|(pod, fault)| format!("{pod} is not healthy: {fault}"));
    let expired = node
        .survey
        .needs_renewal()
        .then(|| "a certificate has expired; see `daytwo certs check-expiration --nodes all`".to_owned());
    expired.or(down).map_or(Ok(()), |cause| {
        Err(Error::refused(format!("{}: {cause}", node.name())).with_hint("a step begins only on a healthy cluster"))
    })
}

fn check_is_the_same(rotation: &Rotation, action: &Action) -> Result<()> {
    match action {
        Action::Start(new) if !new.is_made_as(rotation) => Err(Error::refused(rotation.describe())
            .with_hint("finish it or abort it first; see `daytwo certs ca rotate status`")),
        _ => Ok(()),
    }
}

fn make(rollout: &Rollout<'_>, new: &NewKeys) -> Result<(Rotation, Keys)> {
    let node = observers(rollout).next().ok_or_else(no_control_plane)?;
    node.remote.ask(new).map_err(|error| error.about(node.name()))
}

fn no_control_plane() -> Error {
    Error::refused("none of the nodes that answer runs an API server as a static pod").with_hint(
        "a rotation needs a running kubeadm cluster; to give one tree a later end, see `daytwo certs ca extend`",
    )
}
