//! `status`: checks every part in parallel. One that fails does not hide the others.

mod certificates;
mod nodes;
mod report;

use std::thread;
use std::time::Duration;

use self::report::Healed;
pub use self::report::{CephStatus, NodeCounts, NotChecked, StatusReport};
use super::certs::{CertificateCheckOptions, CertificateReport, ClusterCheck};
use super::{Cluster, Source};
use crate::backends::kubernetes::Checkup;
use crate::health::finding::{self, Area, Finding};
use crate::health::fleet::in_maintenance;
use crate::health::record::CephHealth;
use crate::nodes::Fleet;
use crate::nodes::connection::NodeConnection;
use crate::nodes::connection::kubernetes::{EtcdConnection, KubernetesConnection};
use crate::nodes::selection::NodeSelection;
use crate::state::State;
use crate::storage::CephConnection;
use crate::storage::health::{StorageHealth, StorageObservation};
use crate::support::severity::Severity;
use crate::{Error, Result};

/// Reporting the health matters more than saving it.
const STATE_LOCK_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Heal {
    No,
    DryRun,
    Yes,
}

enum Nodes<'a> {
    Fleet(Fleet),
    Kubernetes(&'a KubernetesConnection, Box<Checkup>),
}

impl Nodes<'_> {
    fn fleet(&self) -> Option<&Fleet> {
        match self {
            Self::Fleet(fleet) => Some(fleet),
            Self::Kubernetes(_, checkup) => checkup.fleet.as_ref().ok(),
        }
    }
}

enum Certificates {
    Local(Result<Option<CertificateReport>>),
    OfNodes(Result<ClusterCheck>),
}

impl Cluster {
    /// Queries every source in parallel, and saves Ceph's health in the state file if that can be written.
    ///
    /// A source that fails is a critical finding, not an error.
    pub fn status(&self) -> Result<StatusReport> {
        self.status_and_heal(Heal::No, None)
    }

    pub(crate) fn status_and_heal(&self, heal: Heal, on_nodes: Option<&NodeSelection>) -> Result<StatusReport> {
        let read = self.state.read_if_present();
        let nothing = State::default();
        let state = read.as_ref().ok().and_then(Option::as_ref).unwrap_or(&nothing);
        if heal != Heal::No && read.is_ok() && Self::storage_source(state) != Source::Rook {
            let connect = CephConnection::rook_command(state.connections.storage.as_ref());
            return Err(Error::usage("--heal deletes Rook's stuck pods, and this cluster is not connected to Rook")
                .with_hint(format!("run `{connect}`, or leave out --heal")));
        }
        let (nodes, storage, certificates) = thread::scope(|scope| {
            let nodes = scope.spawn(|| match &state.connections.nodes {
                Some(NodeConnection::Kubernetes(connection)) => {
                    Ok(Nodes::Kubernetes(connection, Checkup::of(connection).into()))
                }
                _ => Self::observe_nodes(state).map(|mut fleet| {
                    fleet.sort();
                    Nodes::Fleet(fleet)
                }),
            });
            let storage = scope.spawn(|| self.observe_storage(state));
            let certificates = match on_nodes {
                Some(selection) => {
                    Certificates::OfNodes(self.check_nodes(selection, &CertificateCheckOptions::default()))
                }
                None => Certificates::Local(self.certificate_health()),
            };
            (joined(nodes), joined(storage), certificates)
        });
        let mut report = StatusReport::of(self.origin(Self::node_source(state)));
        match &nodes {
            Ok(Nodes::Fleet(fleet)) => report.add_fleet(fleet),
            Ok(Nodes::Kubernetes(_, checkup)) => report.add_kubernetes(checkup),
            Err(error) => report.findings.push(Finding::failed_check(Area::Nodes, error)),
        }
        let fleet = nodes.as_ref().ok().and_then(Nodes::fleet);
        report.findings.extend(fleet.into_iter().flat_map(|fleet| in_maintenance(fleet, self.clock.now())));
        self.add_storage(&mut report, state, storage, heal);
        match certificates {
            Certificates::Local(checked) => report.add_certificates(checked),
            Certificates::OfNodes(checked) => report.add_certificates_of_nodes(checked),
        }
        if let Ok(Nodes::Kubernetes(connection, checkup)) = &nodes {
            checkup.certificate.iter().for_each(|it| report.add_own_certificate(&connection.api, it, self.clock.now()));
            report.add_last_backup(state, &connection.api.cluster_id, self.clock.now());
            checkup.etcd_connection.iter().for_each(|etcd| self.remember_members(connection, etcd));
        }
        if let Some((connection, fleet)) = state.connections.nodes.as_ref().zip(fleet) {
            self.remember_fleet(connection, fleet);
        }
        match &read {
            Err(error) => {
                report.findings.insert(0, Finding::failed_check(Area::State, error));
                let unread = report.not_checked.iter_mut().filter(|part| part.area != Area::Certificates);
                unread.for_each(|part| part.reason = "the state file cannot be read".into());
            }
            // A mistyped cluster, or the wrong user's home, must not pass for a healthy cluster.
            Ok(None) if self.state_was_named || (report.certificates.is_none() && on_nodes.is_none()) => {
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

    /// They may be all that is left to go by on the day that the API server is down.
    fn remember_members(&self, asked: &KubernetesConnection, etcd: &EtcdConnection) {
        if *etcd == asked.etcd {
            return;
        }
        let saved = self.state.edit_within(STATE_LOCK_TIMEOUT).and_then(|mut edit| {
            match &mut edit.state.connections.nodes {
                Some(NodeConnection::Kubernetes(stored)) if **stored == *asked => stored.etcd = etcd.clone(),
                _ => return Ok(()),
            }
            edit.commit_note()
        });
        if let Err(error) = saved {
            self.operator.warn(&format!("etcd's present members could not be recorded in the state file: {error}"));
        }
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
