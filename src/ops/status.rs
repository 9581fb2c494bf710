//! `status`: checks every part in parallel. One that fails does not hide the others.

use std::collections::BTreeMap;
use std::thread;
use std::time::Duration;

use serde::Serialize;

use super::{Cluster, Origin, Source};
use crate::health::finding::{self, Area, Finding};
use crate::health::record::CephHealth;
use crate::nodes::{Fleet, NodeStatus, Quorum, Raft, System};
use crate::state::State;
use crate::storage::CephConnection;
use crate::storage::health::{Flags, OsdCounts, PgSummary, StorageHealth, StorageObservation};
use crate::storage::record::LastUpgrade;
use crate::support::severity::Severity;
use crate::{CertificateReport, Error, Result};

/// Reporting the health matters more than saving it.
const STATE_LOCK_TIMEOUT: Duration = Duration::from_secs(2);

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
    /// The storage. A failed query is reported here too.
    pub ceph: Option<CephStatus>,
    /// The PKI directory, checked with the default thresholds.
    pub certificates: Option<CertificateReport>,
    /// What an operator should know, worst first.
    pub findings: Vec<Finding>,
    /// The parts that have no source.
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

/// A part that has no source.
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Heal {
    No,
    DryRun,
    Yes,
}

impl Cluster {
    /// Queries every source in parallel, and saves Ceph's health in the state file if that can be written.
    ///
    /// A source that fails is a critical finding, not an error.
    pub fn status(&self) -> Result<StatusReport> {
        self.status_and_heal(Heal::No)
    }

    pub(crate) fn status_and_heal(&self, heal: Heal) -> Result<StatusReport> {
        let read = self.state.read_if_present();
        let nothing = State::default();
        let state = read.as_ref().ok().and_then(Option::as_ref).unwrap_or(&nothing);
        if heal != Heal::No && read.is_ok() && Self::storage_source(state) != Source::Rook {
            let connect = CephConnection::rook_command(state.connections.storage.as_ref());
            return Err(Error::usage("--heal deletes Rook's stuck pods, and this cluster is not connected to Rook")
                .with_hint(format!("run `{connect}`, or leave out --heal")));
        }
        let (fleet, storage, certificates) = thread::scope(|scope| {
            let fleet = scope.spawn(|| Self::observe_nodes(state));
            let storage = scope.spawn(|| self.observe_storage(state));
            let certificates = self.certificate_health();
            (joined(fleet), joined(storage), certificates)
        });
        let mut report = StatusReport::of(self.origin(Self::node_source(state)));
        report.add_nodes(fleet);
        self.add_storage(&mut report, state, storage, heal);
        report.add_certificates(certificates);
        match &read {
            Err(error) => {
                report.findings.insert(0, Finding::failed_check(Area::State, error));
                let unread = report.not_checked.iter_mut().filter(|part| part.area != Area::Certificates);
                unread.for_each(|part| part.reason = "the state file cannot be read".into());
            }
            // A mistyped cluster, or the wrong user's home, must not pass for a healthy cluster.
            Ok(None) if self.state_was_named || report.certificates.is_none() => {
                let message = format!("there is no state file at {}", self.state.path().display());
                let finding = Finding::new(Severity::Warning, Area::State, message);
                report
                    .findings
                    .push(finding.with_hint("see `daytwo clusters`, or create one: `daytwo connect --help` says how"));
            }
            Ok(_) => {}
        }
        report.findings.sort_by_key(|finding| std::cmp::Reverse(finding.status));
        report.status = Severity::worst(report.findings.iter().map(|finding| finding.status));
        Ok(report)
    }

    fn add_storage(&self, report: &mut StatusReport, state: &State, seen: Result<StorageObservation>, heal: Heal) {
        let answer = match seen {
            Ok(StorageObservation::Absent) => return report.skip(Area::Storage, "no Ceph cluster is connected"),
            Ok(StorageObservation::NotConfigured) => {
                let finding = Finding::new(Severity::Warning, Area::Storage, "Ceph is not configured yet");
                return report.findings.push(finding);
            }
            Ok(StorageObservation::Health(health)) => Ok(*health),
            Err(error) => Err(error),
        };
        match &answer {
            Ok(health) => report.findings.extend(finding::in_storage(health)),
            Err(error) => report.findings.push(Finding::failed_check(Area::Storage, error)),
        }
        let (health, recorded) = self.record_health(state, answer.as_ref());
        if heal != Heal::No {
            let dry_run = heal == Heal::DryRun;
            match if finding::needs_healing(answer.as_ref()) { self.heal_rook(state, dry_run) } else { Ok(Vec::new()) }
            {
                Ok(pods) => report.healed = Some(Healed { dry_run, pods }),
                Err(error) => {
                    let message = format!("stuck pods could not be deleted: {error}");
                    report.findings.push(Finding::new(Severity::Warning, Area::Storage, message));
                }
            }
        }
        let seen = answer.ok();
        report.ceph = Some(CephStatus {
            source: Self::storage_source(state),
            health,
            recorded,
            last_upgrade: state.storage.last_upgrade.clone(),
            osds: seen.as_ref().map(|seen| seen.osds),
            pgs: seen.as_ref().map(|seen| seen.pgs.clone()),
            flags: seen.as_ref().map(|seen| seen.flags.clone()),
            versions: seen.map(|seen| seen.versions).unwrap_or_default(),
        });
    }

    /// Reads the state file again under its lock, so that a concurrent change is not lost.
    fn record_health(&self, state: &State, answer: Result<&StorageHealth, &Error>) -> (CephHealth, bool) {
        let (connection, now) = (state.connections.storage.as_ref(), self.clock.now());
        let (fsid, external) = (connection.map(|ceph| &*ceph.fsid), connection.is_some_and(|ceph| ceph.external));
        let recorded = self.state.edit_within(STATE_LOCK_TIMEOUT).and_then(|mut edit| {
            let health = edit.state.health.update(fsid, external, answer, now);
            edit.commit_note().map(|()| (health, true))
        });
        recorded.unwrap_or_else(|error| {
            self.operator.warn(&format!("this check could not be recorded in the state file: {error}"));
            (state.health.clone().update(fsid, external, answer, now), false)
        })
    }
}

fn joined<T>(thread: thread::ScopedJoinHandle<'_, Result<T>>) -> Result<T> {
    thread.join().unwrap_or_else(|_| Err(Error::failed("the check stopped unexpectedly")))
}

impl StatusReport {
    fn of(origin: Origin) -> Self {
        let (status, nodes, quorum, ceph, certificates, findings, not_checked, healed, system) = Default::default();
        Self { origin, status, nodes, quorum, ceph, certificates, findings, not_checked, healed, system }
    }

    /// The worst finding in one part.
    pub(crate) fn status_of(&self, area: Area) -> Severity {
        Severity::worst(self.findings.iter().filter(|finding| finding.area == area).map(|finding| finding.status))
    }

    fn skip(&mut self, area: Area, reason: &str) {
        self.not_checked.push(NotChecked { area, reason: reason.into() });
    }

    fn add_nodes(&mut self, fleet: Result<Fleet>) {
        let mut fleet = match fleet {
            Ok(fleet) if fleet.nodes.is_empty() && self.origin.source == Source::State => {
                return self.skip(Area::Nodes, "no cluster is connected");
            }
            Ok(fleet) => fleet,
            Err(error) => return self.findings.push(Finding::failed_check(Area::Nodes, &error)),
        };
        fleet.sort();
        self.system = fleet.system;
        let machines = || fleet.nodes.iter().filter(|node| !node.member_only);
        let ready = machines().filter(|node| node.status == NodeStatus::Ready).count();
        self.nodes = Some(NodeCounts { total: machines().count(), ready });
        self.quorum = fleet.quorum().filter(|quorum| quorum.members() > 0);
        match fleet.raft {
            Raft::External => self.skip(Area::Quorum, "etcd is external"),
            Raft::Known if self.quorum.is_none() => {
                self.skip(Area::Quorum, &format!("{} has no voting members", fleet.system.group()))
            }
            _ => {}
        }
        self.findings.extend(finding::in_fleet(&fleet));
    }

    fn add_certificates(&mut self, checked: Result<Option<CertificateReport>>) {
        match checked {
            Ok(None) => self.skip(Area::Certificates, "there is no PKI directory"),
            Err(error) => self.findings.push(Finding::failed_check(Area::Certificates, &error)),
            Ok(Some(report)) => {
                for entry in report.entries() {
                    // The worst problem of each entry is enough: `certs check-expiration` lists them all.
                    let problems = entry.problems.iter().filter(|problem| problem.status > Severity::Ok);
                    if let Some(problem) = problems.min_by_key(|problem| std::cmp::Reverse(problem.status)) {
                        let message = format!("{}: {}", entry.name, problem.message);
                        self.findings.push(Finding::new(problem.status, Area::Certificates, message));
                    }
                }
                if self.status_of(Area::Certificates) < report.status {
                    let message = "there is a problem; `daytwo certs check-expiration` shows it";
                    self.findings.push(Finding::new(report.status, Area::Certificates, message));
                }
                self.certificates = Some(report);
            }
        }
    }
}
