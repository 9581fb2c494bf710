//! What is wrong with a cluster, how badly, and how to fix it.

use serde::Serialize;

use crate::Error;
use crate::storage::health::{HealthLevel, StorageHealth};
use crate::support::severity::Severity;
use crate::support::text::list;

/// How many names a finding lists.
const NAMES_SHOWN: usize = 10;

/// One thing that an operator should know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// How bad it is. `Ok` marks one that is only worth knowing, such as a muted check.
    pub status: Severity,
    /// What it is about.
    pub area: Area,
    /// What was found.
    pub message: String,
    /// How to fix it, where that is known.
    pub hint: Option<String>,
}

/// A part of the cluster that is checked by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Area {
    /// daytwo's own state file.
    State,
    /// The nodes.
    Nodes,
    /// The quorum of etcd, or of a Swarm's managers.
    Quorum,
    /// Ceph.
    Storage,
    /// The PKI directory.
    Certificates,
    /// Kubernetes's API servers, scheduler and controller manager.
    Components,
}

crate::support::text::display_as_serialized!(Area);

impl Finding {
    pub(crate) fn new(status: Severity, area: Area, message: impl Into<String>) -> Self {
        Self { status, area, message: message.into(), hint: None }
    }

    pub(crate) fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// A part that could not be checked.
    pub(crate) fn failed_check(area: Area, error: &Error) -> Self {
        Self { hint: error.hint().map(Into::into), ..Self::new(Severity::Critical, area, error.message()) }
    }
}

pub(crate) fn in_storage(seen: &StorageHealth) -> Vec<Finding> {
    let finding = |status, message| Finding::new(status, Area::Storage, message);
    let mut findings: Vec<_> = seen
        .checks
        .iter()
        .map(|(name, check)| match check.muted {
            true => finding(Severity::Ok, format!("{name} (muted): {}", check.message)),
            false => finding(severity_of(check.severity), format!("{name}: {}", check.message)),
        })
        .collect();
    if Severity::worst(findings.iter().map(|found| found.status)) < severity_of(seen.level) {
        findings.push(finding(severity_of(seen.level), format!("Ceph reports {}", seen.level)));
    }
    if seen.pgs.stale {
        let stale = finding(Severity::Warning, "no mgr is running, so the PG counts are stale".into());
        findings.push(stale.with_hint("start a ceph-mgr"));
    }
    let on_groups = seen.flags.groups.iter().map(|(name, flags)| format!("{} on {name}", flags.join("+")));
    let on_osds = seen.flags.osds.iter().map(|(id, flags)| format!("{} on osd.{id}", flags.join("+")));
    let flags: Vec<_> = seen.flags.cluster.iter().cloned().chain(on_groups).chain(on_osds).collect();
    if !flags.is_empty() {
        findings.push(finding(Severity::Ok, format!("flags are set: {}", some_of(&flags))));
    }
    let versions: Vec<_> = seen.builds.values().flat_map(|versions| versions.keys()).collect();
    if versions.iter().any(|version| Some(version) != versions.first()) {
        let each = seen.builds.iter().flat_map(|(daemon, versions)| {
            versions.iter().map(move |(version, number)| format!("{number} {daemon} on {version}"))
        });
        findings.push(finding(Severity::Ok, format!("versions are mixed: {}", list(each))));
    }
    findings
}

/// Pods are deleted only when Ceph itself reports that it is unhealthy. A failed query is no evidence of that.
pub(crate) fn needs_healing(answer: Result<&StorageHealth, &Error>) -> bool {
    answer.is_ok_and(|seen| seen.level != HealthLevel::Ok)
}

fn severity_of(level: HealthLevel) -> Severity {
    match level {
        HealthLevel::Ok => Severity::Ok,
        HealthLevel::Warn => Severity::Warning,
        HealthLevel::Err => Severity::Critical,
    }
}

pub(super) fn some_of(names: &[impl std::fmt::Display]) -> String {
    let shown = list(names.iter().take(NAMES_SHOWN));
    match names.len().saturating_sub(NAMES_SHOWN) {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::health::{Flags, HealthCheck, PgSummary};

    #[test]
    fn stale_counts_muted_checks_flags_and_mixed_versions_are_shown_and_need_no_healing() {
        let muted = HealthCheck { severity: HealthLevel::Err, message: "full".into(), muted: true };
        let seen = StorageHealth {
            level: HealthLevel::Ok,
            checks: [("OSD_FULL".into(), muted)].into(),
            pgs: PgSummary { stale: true, ..PgSummary::default() },
            flags: Flags { osds: [(3, vec!["noout".into()])].into(), ..Flags::default() },
            versions: Default::default(),
            builds: [("osd".into(), [("16.2.15".into(), 4), ("18.2.7".into(), 2)].into())].into(),
            capacity: Default::default(),
            osds: Default::default(),
        };
        let unhealthy = StorageHealth { level: HealthLevel::Warn, ..seen.clone() };
        assert_eq!([Ok(&seen), Ok(&unhealthy), Err(&Error::failed(""))].map(needs_healing), [false, true, false]);
        let found: Vec<_> =
            in_storage(&seen).iter().map(|found| format!("{}: {}", found.status, found.message)).collect();
        assert_eq!(
            found,
            [
                "ok: OSD_FULL (muted): full",
                "warning: no mgr is running, so the PG counts are stale",
                "ok: flags are set: noout on osd.3",
                "ok: versions are mixed: 4 osd on 16.2.15, 2 osd on 18.2.7",
            ]
        );
    }
}
