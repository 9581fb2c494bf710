//! `osd ls`, `osd hold` and `osd release`.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;

use crate::Result;
use crate::backends::ceph::Ceph;
use crate::backends::local::storage as recorded;
use crate::ops::{BlockedBy, Cluster, Operation, Origin};
use crate::state::history::Outcome;
use crate::storage::CephConnection;
use crate::storage::build::Build;
use crate::storage::osd::{Osd, OsdId, OsdMap, names};
use crate::storage::version::CephVersion;

#[derive(Serialize)]
pub(crate) struct OsdList {
    #[serde(flatten)]
    pub(crate) origin: Origin,
    pub(crate) osds: Vec<ListedOsd>,
}

/// An inventory takes the same keys.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ListedOsd {
    pub(crate) id: OsdId,
    pub(crate) host: String,
    pub(crate) up: bool,
    /// Without its build.
    pub(crate) version: Option<CephVersion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) build: Option<Build>,
    pub(crate) device_class: Option<String>,
    pub(crate) held: bool,
    /// Only a record and Rook's Deployments tell these two.
    pub(crate) encrypted: Option<bool>,
    pub(crate) key_generation: Option<u32>,
}

impl ListedOsd {
    fn new(osd: Osd, knows_keys: bool) -> Self {
        let Osd { id, host, up, version, device_class, held, encrypted, key_generation, unmanaged, .. } = osd;
        let (encrypted, key_generation) = (knows_keys && !unmanaged).then_some((encrypted, key_generation)).unzip();
        let (version, build) = (version.map(CephVersion::without_build), version.and_then(CephVersion::build));
        Self { id, host, up, version, build, device_class, held, encrypted, key_generation }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HoldReport {
    #[serde(flatten)]
    pub(crate) origin: Origin,
    pub(crate) dry_run: bool,
    pub(crate) held: bool,
    pub(crate) changed: Vec<OsdId>,
    pub(crate) unchanged: Vec<OsdId>,
}

impl Cluster {
    pub(crate) fn list_osds(&self) -> Result<OsdList> {
        let state = self.state.read()?;
        let (map, knows_keys) = match &state.connections.storage {
            None => (recorded::map(&state), true),
            Some(connection) => {
                let (map, journal) = self.ceph(connection).inspect()?;
                if let Err(error) = journal {
                    self.operator.warn(&format!("holds may be missing: {error}"));
                }
                match self.with_rook_facts(connection, map.clone()) {
                    Ok(map) => (map, connection.rook.is_some() && !connection.external),
                    Err(error) => {
                        self.operator
                            .warn(&format!("what Rook's Deployments say about the OSDs is not shown: {error}"));
                        (map, false)
                    }
                }
            }
        };
        let osds = map.osds.into_iter().map(|osd| ListedOsd::new(osd, knows_keys)).collect();
        Ok(OsdList { origin: self.origin(Self::storage_source(&state)), osds })
    }

    /// Holds the OSDs back from upgrades, or releases them.
    pub(crate) fn set_held(&self, ids: &[OsdId], held: bool, dry_run: bool) -> Result<HoldReport> {
        let op = self.begin(if held { "osd hold" } else { "osd release" }, BlockedBy::Changes, Duration::ZERO);
        let state = op.read_state()?;
        let connection = state.connections.storage.as_ref();
        let ceph = connection.map(|connection| self.ceph(connection));
        let map = match &ceph {
            Some(ceph) => ceph.inspect().and_then(|(map, journal)| journal.map(|_| map))?,
            None => state.storage.map(),
        };
        let osds = BTreeSet::from_iter(ids).into_iter().map(|id| map.find(*id)).collect::<Result<Vec<_>>>()?;
        let with = |state: bool| osds.iter().filter(|osd| osd.held == state).map(|osd| osd.id).collect();
        let origin = self.origin(Self::storage_source(&state));
        let report = HoldReport { origin, dry_run, held, changed: with(!held), unchanged: with(held) };
        if let Some(connection) = connection.filter(|_| !held) {
            self.warn_of_skip_labels(connection, map, ids);
        }
        if dry_run || report.changed.is_empty() {
            return Ok(report);
        }

        match &ceph {
            Some(ceph) => set_held_in_ceph(op, ceph, &report.changed, held)?,
            None => {
                let mut edit = op.edit_state()?;
                edit.state.storage.osds.iter_mut().filter(|osd| ids.contains(&osd.id)).for_each(|osd| osd.held = held);
                op.commit(edit, summary(&report.changed, held), Outcome::Done)?;
            }
        }
        Ok(report)
    }

    /// A release does not remove Rook's own label.
    fn warn_of_skip_labels(&self, connection: &CephConnection, mut map: OsdMap, ids: &[OsdId]) {
        map.osds.iter_mut().for_each(|osd| osd.held = false);
        let Ok(labelled) = self.with_rook_facts(connection, map) else { return };
        for Osd { id, .. } in labelled.osds.iter().filter(|osd| osd.held && ids.contains(&osd.id)) {
            let reason = "its Deployment has the label ceph.rook.io/do-not-reconcile";
            self.operator.warn(&format!("upgrades will still skip osd.{id}: {reason}"));
        }
    }
}

/// One write for each OSD, so it can stop part way.
fn set_held_in_ceph(op: Operation<'_>, ceph: &Ceph<'_>, ids: &[OsdId], held: bool) -> Result<()> {
    let (verb, mut done) = (if held { "holding" } else { "releasing" }, Vec::new());
    let result = ids
        .iter()
        .try_for_each(|id| op.step(&format!("{verb} osd.{id}"), || ceph.set_held(*id, held)).map(|()| done.push(*id)));
    match op.finish(summary(&done, held), result)? {
        None => Ok(()),
        Some(error) if done.is_empty() => Err(error),
        Some(error) => {
            let left = names(ids.iter().skip(done.len()));
            Err(error.about(format_args!("{}, but not {left}", summary(&done, held))))
        }
    }
}

fn summary(ids: &[OsdId], held: bool) -> String {
    if ids.is_empty() { String::new() } else { format!("{} {}", if held { "held" } else { "released" }, names(ids)) }
}
