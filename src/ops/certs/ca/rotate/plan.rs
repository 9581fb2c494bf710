//! Plans a command of a rotation on every node before it starts on any.

use super::find::{Found, no_control_plane, observers};
use super::{Action, RotateOptions};
use crate::backends::pki::disk::LocalDisk;
use crate::certs::ca::rotation::blockers::{Blocker, BlockerCode};
use crate::certs::ca::rotation::{Command, Keys, Pass, Phase, Rotation, Side, Step, Task};
use crate::certs::layout::{Ca, Leaf};
use crate::certs::signing::check_kubelet;
use crate::nodes::selection::Host;
use crate::ops::certs::agent::rotation::{Dependents, Inspect, Inspected};
use crate::ops::certs::cluster::{Node, Rollout};
use crate::ops::certs::kubeconfigs::{OtherKubeconfig, own_beside};
use crate::ops::hosts::side_by_side;
use crate::support::text::{count, list};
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
    pub(super) fn plan(
        rollout: Rollout<'a>,
        Found { rotation, keys, listed }: Found,
        options: &'a RotateOptions,
        to_sync: Vec<OtherKubeconfig>,
    ) -> Result<Self> {
        let command = options.action.command();
        let steps = command.map(|command| command.steps(rotation.phase)).transpose()?.unwrap_or_default();
        let (inspected, blockers) = Default::default();
        let mut rotator =
            Self { rollout, options, to_sync, rotation, keys, steps, inspected, blockers, has_ended: false };
        rotator.inspect();
        if let Some(command) = command {
            rotator.check(command, listed)?;
        }
        Ok(rotator)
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

    pub(super) fn goes_forward(&self) -> bool {
        !matches!(self.options.action, Action::Abort) && self.rotation.phase <= Phase::Finishing
    }

    /// An abort asks for nothing that the rotation itself may have broken.
    fn check(&self, command: Command, listed: Result<Vec<Host>>) -> Result<()> {
        self.keys.check(&self.rotation)?;
        if command == Command::Abort {
            observers(&self.rollout).try_for_each(|node| self.rotation.check_can_go_back(node.survey.time))?;
        }
        for (node, inspected) in self.rollout.nodes.iter().zip(&self.inspected) {
            inspected.as_ref().map_err(|error| error.clone().about(node.name()))?;
            let needs_signatures =
                self.rotation.cas.contains_key(&Ca::Kubernetes) && self.rotation.phase < Phase::Finishing;
            let kubelet =
                node.survey.leaves.get(&Leaf::Kubelet).filter(|_| needs_signatures && !node.survey.is_control_plane);
            kubelet
                .map_or(Ok(()), |own| check_kubelet(node.name(), &own.subject))
                .map_err(|error| error.about(node.name()))?;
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
