//! `osd ls`, `osd hold` and `osd release`.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::backends::local::storage as recorded;
use crate::ops::{Cluster, Origin};
use crate::state::State;
use crate::state::history::Outcome;
use crate::storage::osd::{Osd, OsdId, OsdMap, names};
use crate::storage::version::CephVersion;
use crate::{Error, ErrorKind, Result};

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
    pub(crate) version: Option<CephVersion>,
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
        Self { id, host, up, version, device_class, held, encrypted, key_generation }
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
                let (map, ledger) = self.ceph(connection).inspect()?;
                if let Err(error) = ledger {
                    self.operator.warn(&format!("holds may be missing: {error}"));
                }
                match self.with_rook_facts(connection, map.clone()) {
                    Ok(map) => (map, connection.rook.is_some() && !connection.external),
                    Err(error) => {
                        self.operator.warn(&format!("Rook's labels are not shown: {error}"));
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
        let (command, verb) = if held { ("osd hold", "held") } else { ("osd release", "released") };
        let plan = |state: &State, map: &OsdMap| -> Result<HoldReport> {
            let osds = BTreeSet::from_iter(ids).into_iter().map(|id| map.find(*id)).collect::<Result<Vec<_>>>()?;
            let with = |state: bool| osds.iter().filter(|osd| osd.held == state).map(|osd| osd.id).collect();
            let origin = self.origin(Self::storage_source(state));
            Ok(HoldReport { origin, dry_run, held, changed: with(!held), unchanged: with(held) })
        };
        let state = self.state.read()?;
        state.blocks.allow_change()?;
        let Some(connection) = &state.connections.storage else {
            let report = plan(&state, &state.storage.map())?;
            if !dry_run && !report.changed.is_empty() {
                let mut edit = self.state.edit()?;
                edit.state.blocks.allow_change()?;
                edit.state.storage.osds.iter_mut().filter(|osd| ids.contains(&osd.id)).for_each(|osd| osd.held = held);
                self.note(&mut edit.state, command, format!("{verb} {}", names(&report.changed)), Outcome::Done);
                edit.commit()?;
            }
            return Ok(report);
        };
        let ceph = self.ceph(connection);
        let (map, ledger) = ceph.inspect()?;
        ledger?;
        let report = plan(&state, &map)?;
        if !dry_run && !report.changed.is_empty() {
            let applied = report.changed.iter().enumerate().try_for_each(|(done, id)| {
                let partly =
                    |error: Error| error.with_kind(ErrorKind::Incomplete).about(format_args!("stopped at osd.{id}"));
                ceph.set_held(*id, held).map_err(|error| if done == 0 { error } else { partly(error) })
            });
            self.record(command, format!("{verb} {}", names(&report.changed)), Outcome::of(applied.as_ref().err()));
            applied?;
        }
        if !held && let Ok(labelled) = self.with_rook_facts(connection, without_holds(map)) {
            for osd in labelled.osds.iter().filter(|osd| osd.held && ids.contains(&osd.id)) {
                self.operator.warn(&format!(
                    "osd.{} is still skipped: its Deployment has Rook's do-not-reconcile label",
                    osd.id
                ));
            }
        }
        Ok(report)
    }
}

fn without_holds(mut map: OsdMap) -> OsdMap {
    map.osds.iter_mut().for_each(|osd| osd.held = false);
    map
}
