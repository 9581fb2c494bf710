//! Recorded storage, and the rehearsal of an upgrade on it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use crate::nodes::NodeStatus;
use crate::state::State;
use crate::state::file::StateFile;
use crate::storage::health::HealthErrors;
use crate::storage::journal::Journal;
use crate::storage::osd::{Osd, OsdId, OsdMap, Process, short_forms};
use crate::storage::placement::Placement;
use crate::storage::runner::{OsdRunner, Restart};
use crate::storage::source::{MonVersions, Storage, Survey};
use crate::storage::version::Release;
use crate::{Error, Result};

/// The recorded OSDs, with what the recorded nodes say about them.
pub(crate) fn map(state: &State) -> OsdMap {
    let mut map = state.storage.map();
    let mut nodes = BTreeMap::<_, Vec<_>>::new();
    for node in &state.fleet.nodes {
        short_forms(&node.hostname).into_iter().for_each(|form| nodes.entry(form).or_default().push(node));
    }
    // For each OSD: whether its host is a node, and whether that node is down.
    let node_is_down = |osd: &Osd| {
        let forms = [osd.host.as_str(), osd.reported_hostname()].into_iter().flat_map(short_forms);
        let its_nodes = forms.filter_map(|form| nodes.get(&form)).flatten().filter(|node| osd.is_on(&node.hostname));
        its_nodes.map(|node| node.status == NodeStatus::Down).min()
    };
    let hosts: Vec<_> = map.osds.iter().map(node_is_down).collect();
    // A host can only have left if the storage runs on these nodes. A snapshot has the real answer.
    let runs_on_nodes = state.snapshot.is_none() && hosts.iter().any(Option::is_some);
    for (osd, host) in map.osds.iter_mut().zip(hosts) {
        match host {
            Some(is_down) => osd.up &= !is_down,
            None => osd.host_left |= runs_on_nodes,
        }
    }
    map
}

pub(crate) fn hosts_in_maintenance(state: &State) -> Vec<String> {
    let nodes = state.fleet.nodes.iter().filter(|node| node.maintenance.is_some()).map(|node| &node.hostname);
    nodes.chain(state.storage.maintenance.iter().map(|record| &record.host)).cloned().collect()
}

pub(crate) fn placement(state: &State) -> Placement {
    Placement::new(state.storage.pgs.clone())
}

/// Plays both Ceph and the runner. It works in memory, and reaches the file before a pause and at the end.
pub(crate) struct Rehearsal<'a> {
    file: &'a StateFile,
    survey: RefCell<Survey>,
    placement: Rc<Placement>,
    restarted: RefCell<BTreeSet<OsdId>>,
    finalized: RefCell<Option<Release>>,
}

impl<'a> Rehearsal<'a> {
    pub(crate) fn new(file: &'a StateFile, state: &State) -> Self {
        let placement = Rc::new(placement(state));
        let survey = RefCell::new(survey(state, &placement));
        Self { file, survey, placement, restarted: RefCell::default(), finalized: RefCell::default() }
    }

    /// Writes what was rehearsed, and nothing else, over a state that others may have changed meanwhile.
    pub(crate) fn apply(&self, state: &mut State) {
        let (survey, restarted) = (self.survey.borrow(), self.restarted.borrow());
        for recorded in state.storage.osds.iter_mut().filter(|osd| restarted.contains(&osd.id)) {
            if let Some(osd) = survey.map.osd(recorded.id) {
                (recorded.version, recorded.key_generation) = (osd.version, osd.key_generation);
            }
        }
        state.storage.journal = survey.journal.clone();
        // Ceph's requirement stays where it is until it is raised, whatever the OSDs run.
        let required = self.finalized.borrow().or(survey.map.required_release);
        state.storage.require_osd_release = required;
    }

    fn change(&self, id: OsdId, edit: impl FnOnce(&mut Osd)) {
        let osds = &mut self.survey.borrow_mut().map.osds;
        if let Ok(place) = osds.binary_search_by_key(&id, |osd| osd.id) {
            edit(&mut osds[place]);
        }
    }
}

fn survey(state: &State, placement: &Placement) -> Survey {
    let mut map = map(state);
    let health = state.storage.health(&map, placement);
    map.mark_in_maintenance(&hosts_in_maintenance(state));
    Survey {
        checks: health.checks.keys().cloned().collect(),
        errors: HealthErrors::of(health.level, health.checks),
        mons: state.storage.daemons.get("mon").into_iter().flat_map(BTreeMap::keys).cloned().collect(),
        journal: state.storage.journal.clone(),
        map,
    }
}

impl Storage for Rehearsal<'_> {
    fn is_live(&self) -> bool {
        false
    }

    fn survey(&self, _mons: MonVersions) -> Result<Survey> {
        Ok(self.survey.borrow().clone())
    }

    fn map(&self) -> Result<OsdMap> {
        Ok(self.survey.borrow().map.clone())
    }

    fn placement(&self) -> Result<Rc<Placement>> {
        Ok(self.placement.clone())
    }

    /// There is no Ceph to ask.
    fn objection(&self, _osds: &[OsdId]) -> Result<Option<String>> {
        Ok(None)
    }

    fn save(&self, journal: &Journal) -> Result<()> {
        self.survey.borrow_mut().journal = journal.clone();
        Ok(())
    }

    fn set_noout(&self, osds: &[OsdId], set: bool) -> Result<()> {
        osds.iter().for_each(|id| self.change(*id, |osd| osd.noout = set));
        Ok(())
    }

    /// A record holds no keys, only their generation, and the restart sets that.
    fn rotate_key(&self, _osd: &Osd) -> Result<()> {
        Ok(())
    }

    fn require_release(&self, release: Release) -> Result<()> {
        *self.finalized.borrow_mut() = Some(release);
        Ok(())
    }

    fn checkpoint(&self) -> Result<()> {
        let mut edit = self.file.edit()?;
        self.apply(&mut edit.state);
        *self.survey.borrow_mut() = survey(&edit.state, &self.placement);
        let allowed = edit.state.blocks.allow_change();
        edit.commit().and(allowed)
    }
}

impl OsdRunner for Rehearsal<'_> {
    fn restart(&self, round: &[Restart<'_>], _timeout: Duration) -> BTreeMap<OsdId, Error> {
        for restart in round {
            self.restarted.borrow_mut().insert(restart.osd.id);
            let meant = restart.version.and_then(|target| self.survey.borrow().meant_by(target));
            self.change(restart.osd.id, |osd| {
                osd.process = Process { up_from: osd.process.up_from + 1, nonce: osd.process.nonce + 1 };
                if let Some(target) = restart.version.filter(|target| !osd.runs(*target)) {
                    osd.version = Some(meant.unwrap_or(target));
                }
                osd.key_generation = restart.key_generation.unwrap_or(osd.key_generation);
            });
        }
        BTreeMap::new()
    }
}
