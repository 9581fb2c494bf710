//! `ceph status` and `ceph versions`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::flags::FlagsDump;
use super::program::{Program, both};
use crate::Result;
use crate::storage::health::{
    Capacity, Flags, HealthCheck, HealthErrors, HealthLevel, OsdCounts, PgSummary, StorageHealth, StorageObservation,
    Versions, without_builds,
};
use crate::storage::version::CephVersion;

/// Two calls at once, and a third only when some flag is set.
pub(super) fn observe(program: &Program<'_>) -> Result<StorageObservation> {
    let (reply, versions) = both(|| program.call(&["status"], b""), || versions(program));
    let reply = reply?;
    if reply.lacks_configuration() {
        return Ok(StorageObservation::NotConfigured);
    }
    let status: Status = reply.parse()?;
    program.expect_fsid(&status.fsid)?;
    // The health is the answer. The details only add to it, and must not hide it by failing.
    let builds = versions.unwrap_or_default();
    let mut health = StorageHealth { versions: without_builds(&builds), builds, ..status.into_health() };
    if ["OSDMAP_FLAGS", "OSD_FLAGS"].iter().any(|check| health.checks.contains_key(*check)) {
        health.flags = program.read(&["osd", "dump"]).map(FlagsDump::into_flags).unwrap_or_default();
    }
    Ok(StorageObservation::Health(Box::new(health)))
}

/// All that an upgrade needs of `status`: the errors, and the names of all checks.
pub(super) fn checks(program: &Program<'_>) -> Result<(HealthErrors, BTreeSet<String>)> {
    #[derive(Deserialize)]
    struct HealthOnly {
        health: Health,
    }

    let HealthOnly { health } = program.read(&["status"])?;
    let names = health.checks.keys().cloned().collect();
    Ok((HealthErrors::of(health.status, health.into_checks()), names))
}

pub(super) fn versions(program: &Program<'_>) -> Result<Versions> {
    program.read(&["versions"]).map(parse_versions)
}

pub(super) fn parse_versions(reported: BTreeMap<String, serde_json::Value>) -> Versions {
    let mut versions = Versions::new();
    for (daemon, counts) in reported.into_iter().filter(|(daemon, _)| daemon != "overall") {
        for (text, count) in counts.as_object().into_iter().flatten() {
            let short = CephVersion::reported(text).map_or_else(|| text.clone(), |version| version.to_string());
            let total = versions.entry(daemon.clone()).or_default().entry(short).or_default();
            *total = total.saturating_add(count.as_u64().unwrap_or_default());
        }
    }
    versions
}

#[derive(Deserialize)]
pub(super) struct Status {
    pub(super) fsid: String,
    health: Health,
    #[serde(default)]
    osdmap: OsdSummary,
    #[serde(default)]
    pgmap: PgMap,
    #[serde(default)]
    mgrmap: MgrMap,
}

impl Status {
    pub(super) fn into_health(self) -> StorageHealth {
        let Self { health, osdmap, pgmap, mgrmap, .. } = self;
        let osds = osdmap.osdmap.as_deref().unwrap_or(&osdmap);
        let states = pgmap.pgs_by_state.into_iter().map(|entry| (entry.state_name, entry.count));
        StorageHealth {
            level: health.status,
            checks: health.into_checks(),
            capacity: Capacity {
                total_bytes: pgmap.bytes_total,
                used_bytes: pgmap.bytes_used,
                available_bytes: pgmap.bytes_avail,
            },
            osds: OsdCounts { total: osds.num_osds, up: osds.num_up_osds, r#in: osds.num_in_osds },
            pgs: PgSummary { total: pgmap.num_pgs, states: states.collect(), stale: !mgrmap.available },
            flags: Flags::default(),
            versions: Versions::new(),
            builds: Versions::new(),
        }
    }
}

#[derive(Deserialize)]
struct Health {
    status: HealthLevel,
    #[serde(default)]
    checks: BTreeMap<String, Check>,
}

impl Health {
    fn into_checks(self) -> BTreeMap<String, HealthCheck> {
        let checks = self.checks.into_iter().map(|(name, Check { severity, summary, muted })| {
            (name, HealthCheck { severity, message: summary.message, muted })
        });
        checks.collect()
    }
}

#[derive(Deserialize)]
struct Check {
    severity: HealthLevel,
    #[serde(default)]
    summary: Summary,
    #[serde(default)]
    muted: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Summary {
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OsdSummary {
    num_osds: u64,
    num_up_osds: u64,
    num_in_osds: u64,
    /// Up to Nautilus the counts are one level down.
    osdmap: Option<Box<OsdSummary>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PgMap {
    pgs_by_state: Vec<StateCount>,
    num_pgs: u64,
    bytes_total: u64,
    bytes_used: u64,
    bytes_avail: u64,
}

#[derive(Deserialize)]
struct StateCount {
    state_name: String,
    count: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MgrMap {
    available: bool,
}
