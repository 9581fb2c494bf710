//! One command's hold on the nodes and the storage together.

use std::time::Duration;

use serde::Serialize;

use crate::maintenance::{Guard, Survey, Verdict};
use crate::nodes::{Fleet, Node, Spec};
use crate::ops::nodes::live::LiveChange;
use crate::ops::nodes::session::NodeSession;
use crate::ops::nodes::stability::await_stable;
use crate::ops::storage::HostStorage;
use crate::ops::{Operation, Origin, Source};
use crate::state::State;
use crate::storage::CephConnection;
use crate::support::retry::retry_on_conflict;
use crate::support::wait::Poll;
use crate::{Error, Result};

pub(super) const POLL: Duration = Duration::from_millis(500);

pub(in crate::ops::nodes) struct Upkeep<'a> {
    pub(in crate::ops::nodes) change: LiveChange<'a>,
    pub(super) storage: Option<HostStorage<'a>>,
    pub(in crate::ops::nodes) ignores_storage: bool,
    pub(super) dry_run: bool,
    /// What was done, or on a dry run would be.
    pub(super) steps: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct MaintenanceReport {
    #[serde(flatten)]
    pub(crate) origin: Origin,
    pub(crate) dry_run: bool,
    pub(crate) node: String,
    pub(crate) steps: Vec<String>,
    #[serde(flatten)]
    pub(crate) verdict: Verdict,
    pub(crate) warnings: Vec<String>,
    #[serde(skip)]
    pub(crate) error: Option<Error>,
}

impl<'a> Upkeep<'a> {
    /// `ceph` is the connection in `state`.
    pub(in crate::ops::nodes) fn open(
        op: Operation<'a>,
        state: State,
        ceph: Option<&'a CephConnection>,
        dry_run: bool,
        ignores_storage: bool,
    ) -> Result<Self> {
        let storage = op.cluster.host_storage(ceph, &state);
        let nodes =
            if dry_run { NodeSession::on(op.cluster, state) } else { NodeSession::step_by_step(op.cluster, state) }?;
        Ok(Self { change: LiveChange::unplanned(op, nodes), storage, ignores_storage, dry_run, steps: Vec::new() })
    }

    pub(in crate::ops::nodes) fn op(&self) -> &Operation<'a> {
        &self.change.op
    }

    /// False for nodes in a state file, where nothing changes by itself.
    pub(in crate::ops::nodes) fn has_live_nodes(&self) -> bool {
        self.change.nodes.origin.source != Source::State
    }

    /// With nodes in a state file and a connected Ceph, it is Ceph that is touched.
    pub(in crate::ops::nodes) fn origin(&self) -> Origin {
        let origin = self.change.nodes.origin.clone();
        let is_ceph_alone = !self.has_live_nodes() && self.storage.as_ref().is_some_and(HostStorage::is_live);
        Origin { source: if is_ceph_alone { Source::Ceph } else { origin.source }, ..origin }
    }

    pub(in crate::ops::nodes) fn observe(&mut self) -> Result<Fleet> {
        self.change.nodes.observe()
    }

    /// All that the guards need in order to judge the nodes with these `ids`.
    pub(in crate::ops::nodes) fn survey(&mut self, fleet: Fleet, ids: &[impl AsRef<str>]) -> Result<Survey> {
        let (source, nodes) = (self.change.nodes.source(), fleet.still_has_all(ids)?);
        source.check_takes_writes()?;
        let storage = self.storage.as_ref().map(|storage| storage.survey(&fleet, &nodes));
        let workload = source.workload(&fleet)?;
        let tied_by_volume = source.tied_by_volume(&fleet);
        let serves_the_api = nodes.iter().any(|node| fleet.may_serve_the_api(node));
        let control_plane = serves_the_api.then(|| source.control_plane(&fleet).transpose()).flatten();
        let tied_by_volume = tied_by_volume.unwrap_or_else(|error| {
            self.change.warn(format!("a pod with a local volume will hold up its node's drain: {error}"));
            Default::default()
        });
        Ok(Survey { fleet, workload, tied_by_volume, control_plane, storage })
    }

    /// Adds to the guard's `verdict` what only the systems themselves can tell, and only of this moment.
    pub(in crate::ops::nodes) fn ask_systems(
        &mut self,
        guard: &Guard<'_>,
        nodes: &[&Node],
        verdict: &mut Verdict,
    ) -> Result<()> {
        if let Some(other) = self.change.nodes.source().other_disruption()? {
            verdict.refuse(other, "wait until that is over");
        }
        if let Some(storage) = self.storage.as_ref().filter(|_| verdict.refusals.is_empty() && !self.ignores_storage)
            && let Some(objection) =
                storage.objection(&guard.osds_to_ask_about(nodes)).unwrap_or_else(|error| Some(error.to_string()))
        {
            verdict.refuse(
                format!("`ceph osd ok-to-stop` says: {objection}"),
                "try again in a moment, or add --ignore-storage",
            );
        }
        Ok(())
    }

    /// Refuses unless the cluster, as it is now, can spare these nodes.
    pub(in crate::ops::nodes) fn check_again(&mut self, ids: &[impl AsRef<str>]) -> Result<()> {
        let mut fleet = self.observe()?;
        if let Some(voter) = fleet.still_has_all(ids)?.into_iter().find(|node| node.is_voter()).cloned() {
            let (op, nodes) = (&self.change.op, &mut self.change.nodes);
            fleet = await_stable(op, nodes, fleet, &voter, "take away", &|_| Ok(()))?;
        }
        let survey = self.survey(fleet, ids)?;
        let (guard, nodes) = (Guard::new(&survey, self.ignores_storage), survey.fleet.still_has_all(ids)?);
        let mut verdict = guard.judge(&nodes);
        self.ask_systems(&guard, &nodes, &mut verdict)?;
        verdict.check(nodes.iter().map(|node| node.name()))
    }

    /// Writes what `edit` makes of the node's spec, unless that is no change. Gives the node as it was before.
    pub(in crate::ops::nodes) fn edit(
        &mut self,
        id: &str,
        what: &str,
        edit: impl Fn(&mut Spec) -> Result<()>,
    ) -> Result<Node> {
        retry_on_conflict(|| {
            let node = self.observe()?.still_has(id)?.clone();
            let mut spec = node.spec();
            edit(&mut spec)?;
            if spec != node.spec() {
                self.change.op.step(what, || self.change.nodes.source().update(&node, &spec))?;
            }
            Ok(node)
        })
    }

    /// Until `look` has no reason to wait. A failed look is such a reason, since a host may be rebooting.
    pub(in crate::ops::nodes) fn wait(
        &mut self,
        what: String,
        hint: &str,
        mut look: impl FnMut(&mut Self) -> Result<Option<String>>,
    ) -> Result<()> {
        let waited = self.op().wait(what).every(POLL).until(|| {
            Ok(look(self).unwrap_or_else(|error| Some(error.to_string())).map_or(Poll::Ready(()), Poll::Pending))
        });
        waited.map_err(|stop| stop.with_timeout_hint(hint))
    }

    /// `[to do, done]`, and the rest of the line.
    pub(super) fn did(&mut self, [plan, done]: [&str; 2], rest: impl std::fmt::Display) {
        self.steps.push(if self.dry_run { format!("Would {plan} {rest}") } else { format!("{done} {rest}") });
    }

    pub(super) fn finish(
        self,
        summary: String,
        node: &str,
        verdict: Verdict,
        result: Result<()>,
    ) -> Result<MaintenanceReport> {
        let (origin, Self { change, dry_run, steps, .. }) = (self.origin(), self);
        let summary = if dry_run || steps.is_empty() || result.is_err() { String::new() } else { summary };
        let error = if dry_run { result.map(|()| None) } else { change.op.finish(summary, result) }?;
        let steps = steps.into_iter().chain(change.report.notes).collect();
        Ok(MaintenanceReport {
            origin,
            dry_run,
            node: node.into(),
            steps,
            verdict,
            warnings: change.report.warnings,
            error,
        })
    }
}
