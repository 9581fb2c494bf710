//! Storage as the state file holds it: an imported inventory, or a snapshot to rehearse on.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::daemons::{DaemonName, Daemons};
use super::health::{Capacity, DERIVED_CHECKS, HealthCheck, StorageHealth, Versions, without_builds};
use super::journal::Journal;
use super::layout::Layout;
use super::maintenance::HostMaintenance;
use super::osd::{Osd, OsdMap, Pool, is_default};
use super::placement::{Pg, Placement};
use super::version::{CephVersion, Release};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub(crate) struct StorageRecord {
    pub(crate) osds: Vec<Osd>,
    pub(crate) pools: Vec<Pool>,
    pub(crate) pgs: Vec<Pg>,
    pub(crate) require_osd_release: Option<Release>,
    /// Versions of the daemons other than OSDs, with their builds.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) daemons: Versions,
    /// The mons, mgrs and MDS daemons one by one, where a snapshot could read them.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) services: Daemons,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) maintenance: Vec<HostMaintenance>,
    /// Captured health checks that do not follow from the OSDs and PGs.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) checks: BTreeMap<String, HealthCheck>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) capacity: Capacity,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) journal: Journal,
    /// Kept for connected storage too.
    pub(crate) last_upgrade: Option<LastUpgrade>,
}

impl StorageRecord {
    /// A copy of a real cluster.
    pub(crate) fn capture(layout: &Layout<'_>, mut health: StorageHealth, journal: Journal) -> Self {
        // A record has no epochs, so a copy that is too old to count must say so itself.
        let pgs = layout.placement.all().iter().map(|pg| {
            let is_up = |id: &u32| !layout.down().contains(id);
            let recovering = pg.acting.iter().copied().filter(|id| is_up(id) && !layout.counts(pg, *id)).collect();
            Pg { recovering, ..pg.clone() }
        });
        health.checks.retain(|name, _| !DERIVED_CHECKS.contains(&name.as_str()));
        health.builds.remove("osd");
        Self {
            osds: layout.map.osds.clone(),
            pools: layout.map.pools.clone(),
            pgs: pgs.collect(),
            require_osd_release: layout.map.required_release,
            daemons: health.builds,
            checks: health.checks,
            capacity: health.capacity,
            journal: Journal { rolls: journal.rolls, ..Journal::default() },
            ..Self::default()
        }
    }

    /// What a rehearsal leaves of the upgrade of these daemons.
    pub(crate) fn set_versions<'a>(&mut self, names: impl IntoIterator<Item = &'a DaemonName>, version: CephVersion) {
        for name in names {
            self.services.all.iter_mut().filter(|it| it.name == *name).for_each(|it| it.version = Some(version));
            let mut counts = BTreeMap::new();
            for version in self.services.of(name.kind).filter_map(|daemon| daemon.version) {
                *counts.entry(version.to_string()).or_default() += 1;
            }
            self.daemons.insert(name.kind.to_string(), counts);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.osds.is_empty() && self.pools.is_empty()
    }

    pub(crate) fn map(&self) -> OsdMap {
        let mut osds = self.osds.clone();
        osds.sort_by_key(|osd| osd.id);
        // Ceph never requires a release that is newer than an OSD.
        let oldest = osds.iter().filter_map(|osd| osd.version).min().map(CephVersion::release);
        OsdMap { osds, pools: self.pools.clone(), required_release: self.require_osd_release.or(oldest) }
    }

    /// `map` and `placement` are this record's, with the OSDs of down nodes marked down.
    pub(crate) fn health(&self, map: &OsdMap, placement: &Placement) -> StorageHealth {
        let mut health = StorageHealth::of_record(&Layout::new(map, placement), self.checks.clone());
        health.versions.extend(without_builds(&self.daemons));
        health.builds.extend(self.daemons.clone());
        StorageHealth { capacity: self.capacity, ..health }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LastUpgrade {
    pub(crate) image: Option<String>,
    pub(crate) version: CephVersion,
}
