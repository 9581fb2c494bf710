//! The one question that is asked of all systems together: can they do without these hosts?

use std::collections::{BTreeMap, HashSet};

use super::control_plane;
use super::services::Services;
use super::storage::{Storage, StorageSurvey};
use super::verdict::Verdict;
use crate::Result;
use crate::nodes::control_plane::ControlPlane;
use crate::nodes::drain::Pinned;
use crate::nodes::{Fleet, Node, Workload};
use crate::storage::osd::OsdId;
use crate::support::text::shell_word;

/// Every system at one moment.
#[derive(Default)]
pub(crate) struct Survey {
    pub(crate) fleet: Fleet,
    pub(crate) workload: Workload,
    /// The IDs of the tasks whose volumes tie them to their node.
    pub(crate) tied_by_volume: HashSet<String>,
    /// `None` where the API servers were not asked.
    pub(crate) control_plane: Option<Result<ControlPlane>>,
    /// `None` where there is no storage.
    pub(crate) storage: Option<Result<StorageSurvey>>,
}

pub(crate) struct Guard<'a> {
    survey: &'a Survey,
    services: Services<'a>,
    storage: Option<Storage<'a>>,
    /// `--ignore-storage`: its refusals only say what pauses.
    ignores_storage: bool,
}

impl<'a> Guard<'a> {
    pub(crate) fn new(survey: &'a Survey, ignores_storage: bool) -> Self {
        let Survey { fleet, workload, tied_by_volume, storage, .. } = survey;
        let storage =
            storage.iter().flatten().find(|seen| seen.obstacle.is_none()).map(|seen| Storage::new(seen, fleet));
        Self { survey, services: Services::new(fleet, workload, tied_by_volume), storage, ignores_storage }
    }

    /// Of several nodes, none may be part of the control plane.
    pub(crate) fn judge(&self, leaving: &[&Node]) -> Verdict {
        let Survey { fleet, control_plane, .. } = self.survey;
        let mut verdict = Verdict::default();
        leaving.iter().for_each(|node| verdict.add(control_plane::judge(fleet, control_plane.as_ref(), node)));
        verdict.add(self.judge_storage(leaving));
        verdict.add(self.services.judge(leaving));
        verdict
    }

    /// A reboot ends the maintenance of its nodes, and must not end one that somebody else began.
    pub(super) fn judge_reboot(&self, leaving: &[&Node]) -> Verdict {
        let mut verdict = self.judge(leaving);
        for node in leaving.iter().filter(|node| self.storage.iter().any(|it| it.alone_has_maintenance_of(node))) {
            verdict.refuse(
                format!("Ceph has a maintenance of {} that this cluster's nodes do not show", node.name()),
                format!("if it is over, run `daytwo node maintenance end {}`", shell_word(node.name())),
            );
        }
        verdict
    }

    /// Ceph may run on other machines, or know these by other names.
    pub(crate) fn doubt(&self) -> Option<String> {
        let host = self.storage.as_ref()?.unmatched_host()?;
        Some(format!("no node has the name of a host of Ceph, such as {host}, so its OSDs are taken to run elsewhere"))
    }

    /// The OSDs that would stop with these nodes, unless Ceph's objection to that is foreseen and warned of.
    pub(crate) fn osds_to_ask_about(&self, nodes: &[&Node]) -> Vec<OsdId> {
        let storage = self.storage.iter().filter(|storage| !storage.must_pause_for(nodes));
        storage.flat_map(|storage| storage.osds_on(nodes)).map(|osd| osd.id).collect()
    }

    pub(crate) fn pinned_to(&self, node: &Node) -> BTreeMap<String, Pinned> {
        self.services.pinned_to(node)
    }

    /// Whether nothing is known against taking them at the same time, rather than in turn.
    pub(super) fn may_join(&self, nodes: &[&Node]) -> bool {
        let are_workers = nodes.iter().all(|node| !node.is_controller()) && self.survey.fleet.unplaced.is_none();
        let spares_storage = || match &self.storage {
            Some(storage) => storage.judge(nodes).refusals.is_empty(),
            None => self.survey.storage.is_none(),
        };
        are_workers && spares_storage() && self.services.judge(nodes).refusals.is_empty()
    }

    fn judge_storage(&self, leaving: &[&Node]) -> Verdict {
        let mut verdict = self.storage.as_ref().map(|storage| storage.judge(leaving)).unwrap_or_default();
        if let Some(Err(cause) | Ok(StorageSurvey { obstacle: Some(cause), .. })) = &self.survey.storage {
            let hint = cause.hint().unwrap_or("try again when `daytwo status` can reach Ceph");
            verdict.refuse(format!("Ceph cannot be judged: {cause}"), format!("{hint}; or add --ignore-storage"));
        }
        if self.ignores_storage {
            verdict.pauses.extend(verdict.refusals.drain(..).map(|refusal| format!("ignored: {refusal}")));
        }
        verdict
    }
}
