//! How the storage is, as `status` shows it.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::osd::OsdId;
use super::version::CephVersion;
use crate::support::text::{count, list};

/// The checks that `StorageHealth::of_record` works out for itself.
pub(super) const DERIVED_CHECKS: [&str; 4] = ["OSD_DOWN", "OSD_HOST_DOWN", "PG_AVAILABILITY", "PG_DEGRADED"];

/// Daemon type, then version, then how many run it.
pub(crate) type Versions = BTreeMap<String, BTreeMap<String, u64>>;

/// Adds up the builds of each version.
pub(crate) fn without_builds(versions: &Versions) -> Versions {
    let mut merged = Versions::new();
    for (daemon, counts) in versions {
        for (text, count) in counts {
            let short = CephVersion::reported(text).map_or_else(|| text.clone(), |it| it.without_build().to_string());
            let total = merged.entry(daemon.clone()).or_default().entry(short).or_default();
            *total = total.saturating_add(*count);
        }
    }
    merged
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum StorageObservation {
    /// Nothing is connected and no OSD is recorded.
    Absent,
    /// The `ceph` program finds no configuration, as before a cluster is first set up.
    NotConfigured,
    Health(Box<StorageHealth>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StorageHealth {
    pub(crate) level: HealthLevel,
    pub(crate) checks: BTreeMap<String, HealthCheck>,
    /// All zero when it is not known.
    pub(crate) capacity: Capacity,
    pub(crate) osds: OsdCounts,
    pub(crate) pgs: PgSummary,
    pub(crate) flags: Flags,
    /// Without builds.
    pub(crate) versions: Versions,
    /// The same daemons, with their builds.
    pub(crate) builds: Versions,
}

impl StorageHealth {
    /// What Ceph would say of a recorded layout, on top of the `checks` that were captured with it.
    pub(super) fn of_record(layout: &Layout<'_>, mut checks: BTreeMap<String, HealthCheck>) -> Self {
        let osds = &layout.map.osds;
        let mut pgs = PgSummary { total: layout.placement.all().len() as u64, ..PgSummary::default() };
        let (mut inactive, mut degraded) = (Vec::new(), Vec::new());
        let mut states = BTreeMap::<_, u64>::new();
        for pg in layout.placement.all() {
            let state = layout.state(pg);
            let Some(pool) = layout.pool_of(pg) else { continue };
            let copies = layout.good_copies(pg);
            inactive.extend(layout.lack(pg, pool, &[]).map(|_| &pool.name));
            degraded.extend((copies < pool.size).then_some(&pool.name));
            *states.entry(state).or_default() += 1;
        }
        pgs.states = states.into_iter().map(|(state, number)| (state.to_owned(), number)).collect();
        for pool in layout.unplaced() {
            let copies = layout.fewest_copies(pool, &[]);
            inactive.extend(layout.worst_lack(pool, &[]).map(|_| &pool.name));
            degraded.extend((copies < pool.size).then_some(&pool.name));
        }
        let mut raise = |name: &str, severity, message| {
            checks.insert(name.into(), HealthCheck { severity, message, muted: false });
        };
        if !layout.down().is_empty() {
            raise("OSD_DOWN", HealthLevel::Warn, format!("{} down", count(layout.down().len(), "osd")));
        }
        // A pool that is merely too large for the record is no outage.
        let outage = if layout.down().is_empty() { HealthLevel::Warn } else { HealthLevel::Err };
        for (name, severity, what, mut pools) in [
            ("PG_AVAILABILITY", outage, "Reduced data availability", inactive),
            ("PG_DEGRADED", HealthLevel::Warn, "Degraded data redundancy", degraded),
        ] {
            pools.dedup();
            if !pools.is_empty() {
                raise(name, severity, format!("{what} in {}", list(pools)));
            }
        }
        let mut builds = Versions::new();
        for version in osds.iter().filter(|osd| osd.up).filter_map(|osd| osd.version) {
            *builds.entry("osd".to_owned()).or_default().entry(version.to_string()).or_default() += 1;
        }
        let noout = osds.iter().filter(|osd| osd.noout).map(|osd| (osd.id, vec!["noout".to_owned()]));
        Self {
            level: checks.values().filter(|check| !check.muted).map(|check| check.severity).max().unwrap_or_default(),
            checks,
            capacity: Capacity::default(),
            osds: OsdCounts {
                total: osds.len() as u64,
                up: (osds.len() - layout.down().len()) as u64,
                r#in: osds.iter().filter(|osd| !osd.out).count() as u64,
            },
            pgs,
            flags: Flags { osds: noout.collect(), ..Flags::default() },
            versions: without_builds(&builds),
            builds,
        }
    }
}

/// The checks that make a cluster HEALTH_ERR: each one's message by its name.
#[derive(Clone, Debug, Default)]
pub(crate) struct HealthErrors(pub(crate) BTreeMap<String, String>);

impl HealthErrors {
    pub(crate) fn of(level: HealthLevel, checks: BTreeMap<String, HealthCheck>) -> Self {
        if level != HealthLevel::Err {
            return Self::default();
        }
        let errors = checks.into_iter().filter(|(_, check)| check.severity == HealthLevel::Err && !check.muted);
        let mut errors: BTreeMap<_, _> = errors.map(|(name, check)| (name, check.message)).collect();
        if errors.is_empty() {
            errors.insert("UNKNOWN".into(), "no check says why".into());
        }
        Self(errors)
    }
}

/// Ceph's overall health. The greater of two is the worse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum HealthLevel {
    /// `HEALTH_OK`.
    #[default]
    #[serde(rename = "HEALTH_OK")]
    Ok,
    /// `HEALTH_WARN`.
    #[serde(rename = "HEALTH_WARN")]
    Warn,
    /// `HEALTH_ERR`, or a level that daytwo does not know.
    #[serde(rename = "HEALTH_ERR", other)]
    Err,
}

impl fmt::Display for HealthLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HealthCheck {
    pub(crate) severity: HealthLevel,
    pub(crate) message: String,
    pub(crate) muted: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Capacity {
    pub(crate) total_bytes: u64,
    pub(crate) used_bytes: u64,
    pub(crate) available_bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct OsdCounts {
    pub(crate) total: u64,
    pub(crate) up: u64,
    pub(crate) r#in: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct PgSummary {
    pub(crate) total: u64,
    pub(crate) states: BTreeMap<String, u64>,
    /// There is no mgr, so these are the last statistics that one passed on.
    pub(crate) stale: bool,
}

/// Flags that somebody set, such as `noout`. Those that every cluster has are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Flags {
    pub(crate) cluster: Vec<String>,
    /// On CRUSH buckets and device classes, by name.
    pub(crate) groups: BTreeMap<String, Vec<String>>,
    pub(crate) osds: BTreeMap<OsdId, Vec<String>>,
}
