//! What `status` found.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::CertificateReport;
use crate::health::components::Components;
use crate::health::finding::{Area, Finding};
use crate::health::record::CephHealth;
use crate::nodes::{Quorum, System};
use crate::ops::certs::ClusterCheck;
use crate::ops::etcd::EtcdStatus;
use crate::ops::{Origin, Source};
use crate::storage::health::{Flags, OsdCounts, PgSummary};
use crate::storage::record::LastUpgrade;
use crate::support::severity::Severity;

/// The whole cluster at one moment. A part that has no source, or whose source failed, is `None`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StatusReport {
    /// The cluster, and the source of its nodes.
    #[serde(flatten)]
    pub origin: Origin,
    /// The worst of the findings.
    pub status: Severity,
    /// How many nodes there are, and how many are ready.
    pub nodes: Option<NodeCounts>,
    /// The quorum of etcd, or of a Swarm's managers.
    pub quorum: Option<Quorum>,
    pub(crate) etcd: Option<EtcdStatus>,
    pub(crate) components: Option<Components>,
    /// The storage. A failed query is reported here too.
    pub ceph: Option<CephStatus>,
    /// The PKI directory, checked with the default thresholds.
    pub certificates: Option<CertificateReport>,
    /// Under `--nodes`, in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) node_certificates: Option<ClusterCheck>,
    /// What an operator should know, worst first.
    pub findings: Vec<Finding>,
    /// The parts that have no source, or that could not be judged.
    pub not_checked: Vec<NotChecked>,
    /// The stuck pods that `--heal` deleted, or on a dry run would.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) healed: Option<Healed>,
    #[serde(skip)]
    pub(crate) system: System,
}

/// How many nodes there are, and how many are ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NodeCounts {
    /// All of them.
    pub total: usize,
    /// Those that are ready.
    pub ready: usize,
}

/// The storage at one moment.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CephStatus {
    /// The system that was queried.
    pub source: Source,
    /// Its health, with what carries over from earlier checks.
    #[serde(flatten)]
    pub health: CephHealth,
    /// By daemon type and then by version, how many run it.
    pub versions: BTreeMap<String, BTreeMap<String, u64>>,
    /// Whether this check was written to the state file.
    pub recorded: bool,
    pub(crate) last_upgrade: Option<LastUpgrade>,
    pub(crate) osds: Option<OsdCounts>,
    pub(crate) pgs: Option<PgSummary>,
    pub(crate) flags: Option<Flags>,
}

/// A part that has no source, or that could not be judged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NotChecked {
    /// The part.
    pub area: Area,
    /// Why not.
    pub reason: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Healed {
    pub(crate) dry_run: bool,
    pub(crate) pods: Vec<String>,
}

impl StatusReport {
    pub(super) fn of(origin: Origin) -> Self {
        let (status, nodes, quorum, etcd, components, ceph, certificates) = Default::default();
        let (findings, not_checked, healed, system, node_certificates) = Default::default();
        Self {
            origin,
            status,
            nodes,
            quorum,
            etcd,
            components,
            ceph,
            certificates,
            node_certificates,
            findings,
            not_checked,
            healed,
            system,
        }
    }

    /// The worst finding in one part.
    pub(crate) fn status_of(&self, area: Area) -> Severity {
        Severity::worst(self.findings.iter().filter(|finding| finding.area == area).map(|finding| finding.status))
    }

    pub(super) fn skip(&mut self, area: Area, reason: &str) {
        self.not_checked.push(NotChecked { area, reason: reason.into() });
    }
}
