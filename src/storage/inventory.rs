//! The `osds` and `pools` of an inventory, and how they join the record.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::build::Build;
use super::osd::{FailureDomain, HOST, Location, Osd, OsdId, Pool, Stretch};
use super::placement::Pg;
use super::record::StorageRecord;
use super::topology;
use super::version::CephVersion;
use crate::support::document::any_case;
use crate::{Error, Result};

const MAX_POOL_SIZE: usize = 255;

/// Matched by `id`. A key that is left out keeps its recorded value.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct OsdEntry {
    id: OsdId,
    host: Option<String>,
    hostname: Option<String>,
    location: Option<Location>,
    up: Option<bool>,
    version: Option<CephVersion>,
    /// As `osd ls` gives it. It may also be written as part of `version`.
    build: Option<Build>,
    device_class: Option<String>,
    held: Option<bool>,
    encrypted: Option<bool>,
    key_generation: Option<u32>,
    on_pvc: Option<bool>,
}

impl OsdEntry {
    fn over(&self, recorded: Option<Osd>) -> Result<Osd, String> {
        let old = recorded.unwrap_or(Osd { id: self.id, up: true, ..Osd::default() });
        let osd = Osd {
            host: self.host.clone().unwrap_or(old.host),
            hostname: self.hostname.clone().or(old.hostname),
            up: self.up.unwrap_or(old.up),
            version: self.version.or(old.version).map(|version| version.with_build(self.build.or(version.build()))),
            device_class: self.device_class.clone().or(old.device_class).filter(|class| !class.is_empty()),
            held: self.held.unwrap_or(old.held),
            encrypted: self.encrypted.unwrap_or(old.encrypted),
            key_generation: self.key_generation.unwrap_or(old.key_generation),
            on_pvc: self.on_pvc.unwrap_or(old.on_pvc),
            ..old
        };
        if osd.host.trim().is_empty() {
            return Err(format!("osd.{} needs a host", osd.id));
        }
        if osd.up && osd.version.is_none() {
            return Err(format!("osd.{} needs a version, such as 18.2.4", osd.id));
        }
        Ok(osd)
    }
}

/// Matched by `name`.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct PoolEntry {
    name: String,
    size: Option<usize>,
    min_size: Option<usize>,
    #[serde(default, deserialize_with = "any_case")]
    failure_domain: Option<FailureDomain>,
    stretch: Option<Stretch>,
    /// The OSDs of each PG.
    pgs: Option<Vec<Vec<OsdId>>>,
}

impl PoolEntry {
    /// The defaults are Ceph's for a replicated pool.
    fn over(&self, recorded: Option<&Pool>, unused_id: u32) -> Result<Pool, String> {
        let size = self.size.or(recorded.map(|pool| pool.size)).unwrap_or(3);
        let min_size = self.min_size.or(recorded.map(|pool| pool.min_size)).unwrap_or(size - size / 2);
        if self.name.trim().is_empty() {
            return Err("a pool needs a name".into());
        }
        if !(1..=MAX_POOL_SIZE).contains(&size) || !(1..=size).contains(&min_size) {
            return Err(format!(
                "pool {} has size {size} and minSize {min_size}, but needs 1 <= minSize <= size <= {MAX_POOL_SIZE}",
                self.name
            ));
        }
        let stretch = self.stretch.clone().or_else(|| recorded?.stretch.clone());
        if stretch.as_ref().is_some_and(|stretch| !(1..=size).contains(&stretch.sites)) {
            return Err(format!("pool {} has size {size}, so stretch.sites must be from 1 to {size}", self.name));
        }
        Ok(Pool {
            id: recorded.map_or(unused_id, |pool| pool.id),
            name: self.name.clone(),
            size,
            min_size,
            failure_domain: self.failure_domain.or(recorded.and_then(|pool| pool.failure_domain)),
            stretch,
        })
    }
}

impl StorageRecord {
    /// Adds and updates entries. Doing it again changes nothing, and after an error nothing has changed.
    pub(crate) fn merge(&mut self, osds: &[OsdEntry], pools: &[PoolEntry]) -> Result<()> {
        let mut merged = self.clone();
        let mut known: BTreeMap<_, _> = merged.osds.drain(..).map(|osd| (osd.id, osd)).collect();
        let mut seen = BTreeSet::new();
        for (place, entry) in osds.iter().enumerate() {
            let bad = |problem| Error::failed(format!("osds[{place}]: {problem}"));
            if !seen.insert(entry.id) {
                return Err(bad(format!("osd.{} is listed twice", entry.id)));
            }
            let osd = entry.over(known.remove(&entry.id)).map_err(bad)?;
            known.insert(osd.id, osd);
        }
        let locations = host_locations(osds, &self.osds, &known)?;
        for osd in known.values_mut() {
            if let Some(location) = locations.get(&osd.host) {
                osd.location.clone_from(location);
            }
        }
        let mut seen = BTreeSet::new();
        for (place, entry) in pools.iter().enumerate() {
            let bad = |problem| Error::failed(format!("pools[{place}]: {problem}"));
            if !seen.insert(&entry.name) {
                return Err(bad(format!("pool {} is listed twice", entry.name)));
            }
            merged.merge_pool(entry, &known).map_err(bad)?;
        }
        merged.osds = known.into_values().collect();
        merged.check_topology(osds, pools)?;
        *self = merged;
        Ok(())
    }

    /// Judges what the entries touch. The rest may be a real cluster's, and is as it is.
    fn check_topology(&self, osds: &[OsdEntry], pools: &[PoolEntry]) -> Result<()> {
        let located: BTreeSet<_> = osds.iter().filter(|osd| osd.location.is_some()).map(|osd| osd.id).collect();
        topology::check_nesting(&self.osds, self.osds.iter().filter(|osd| located.contains(&osd.id)))
            .map_err(|problem| Error::failed(format!("osds: {problem}")))?;
        let moves_osds = osds.iter().any(|osd| osd.location.is_some() || osd.host.is_some());
        let listed: BTreeSet<_> = pools.iter().map(|pool| &pool.name).collect();
        let placed: BTreeSet<_> = self.pgs.iter().map(|pg| pg.pool).collect();
        let mut touched = self.pools.iter().filter(|pool| moves_osds || listed.contains(&pool.name));
        touched
            .try_for_each(|pool| topology::check_sites(pool, placed.contains(&pool.id), &self.osds))
            .map_err(|problem| Error::failed(format!("pools: {problem}")))
    }

    fn merge_pool(&mut self, entry: &PoolEntry, osds: &BTreeMap<OsdId, Osd>) -> Result<(), String> {
        let unused_id = self.pools.iter().map(|pool| pool.id).max().unwrap_or_default().saturating_add(1);
        let recorded = self.pools.iter_mut().find(|pool| pool.name == entry.name);
        let pool = entry.over(recorded.as_deref(), unused_id)?;
        let Pool { id, size, .. } = pool;
        match recorded {
            Some(recorded) => *recorded = pool,
            None => self.pools.push(pool),
        }
        let Some(pgs) = &entry.pgs else { return Ok(()) };
        self.pgs.retain(|pg| pg.pool != id);
        for (number, acting) in (0..).zip(pgs) {
            if acting.is_empty() || acting.len() > size || BTreeSet::from_iter(acting).len() < acting.len() {
                return Err(format!("pgs[{number}] must list 1 to {size} different OSDs"));
            }
            if let Some(unknown) = acting.iter().find(|osd| !osds.contains_key(osd)) {
                return Err(format!("pgs[{number}] names osd.{unknown}, which is not in osds"));
            }
            self.pgs.push(Pg { pool: id, number, acting: acting.clone(), ..Pg::default() });
        }
        self.pgs.sort_by_key(|pg| pg.pool);
        Ok(())
    }
}

/// Where the hosts that `entries` touch are. A location holds for a whole host, or its round could span two racks.
fn host_locations(
    entries: &[OsdEntry],
    recorded: &[Osd],
    merged: &BTreeMap<OsdId, Osd>,
) -> Result<BTreeMap<String, Location>> {
    let before: BTreeMap<_, _> = recorded.iter().map(|osd| (&osd.host, &osd.location)).collect();
    let (mut locations, mut given) = (BTreeMap::new(), BTreeMap::new());
    for (place, entry) in entries.iter().enumerate() {
        let Some(Osd { host, .. }) = merged.get(&entry.id) else { continue };
        let Some(location) = &entry.location else {
            if entry.host.is_some() && !locations.contains_key(host) {
                locations.insert(host.clone(), before.get(host).map(|it| (*it).clone()).unwrap_or_default());
            }
            continue;
        };
        let bad = |problem| Err(Error::failed(format!("osds[{place}]: {problem}")));
        if location.iter().any(|(kind, name)| kind == HOST || kind.trim().is_empty() || name.trim().is_empty()) {
            return bad("a location names the buckets above the host, as in {rack: r1}".into());
        }
        if *given.entry(host).or_insert(location) != location {
            return bad(format!("an earlier OSD gives host {host} another location"));
        }
        locations.insert(host.clone(), location.clone());
    }
    Ok(locations)
}
