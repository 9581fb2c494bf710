//! The part of `status` about nodes, their quorum, and Kubernetes's components.

use super::report::{NodeCounts, StatusReport};
use crate::backends::kubernetes::{Checkup, EtcdCheck, is_forbidden};
use crate::etcd::Group;
use crate::etcd::backup::ClusterIds;
use crate::health::components::Verdict;
use crate::health::finding::{Area, Finding};
use crate::health::{etcd, fleet};
use crate::nodes::{Fleet, NodeStatus, Raft, System};
use crate::ops::Source;
use crate::ops::etcd::EtcdStatus;
use crate::state::State;
use crate::support::severity::Severity;
use crate::support::timestamp::Timestamp;

impl StatusReport {
    /// For a Swarm or a state file.
    pub(super) fn add_fleet(&mut self, fleet: &Fleet) {
        if fleet.nodes.is_empty() && self.origin.source == Source::State {
            return self.skip(Area::Nodes, "no cluster is connected");
        }
        match &fleet.raft {
            Raft::External => self.skip(Area::Quorum, "etcd is external"),
            Raft::Unreadable(cause) => self.findings.push(fleet::unreadable(fleet.system, cause)),
            Raft::Known | Raft::OnHosts => {}
        }
        self.add_nodes(fleet, false);
    }

    pub(super) fn add_kubernetes(&mut self, Checkup { fleet, etcd, control_plane, rotation, .. }: &Checkup) {
        self.system = System::Kubernetes;
        let under_way = rotation.iter().map(|rotation| Finding::new(Severity::Warning, Area::Certificates, rotation));
        self.findings.extend(under_way.map(|finding| finding.with_hint("see `daytwo certs ca rotate status`")));
        let group = etcd.group();
        match etcd {
            EtcdCheck::Members(group) => self.add_etcd(group, fleet.as_ref().is_ok_and(|it| it.quorum().is_some())),
            EtcdCheck::Failed(error) => {
                let hint = etcd::in_silence(error).hint.filter(|_| fleet.is_err());
                self.findings.push(Finding { hint, ..fleet::unreadable(self.system, error.message()) });
            }
            EtcdCheck::NoFiles(error) => self.skip(Area::Quorum, error.message()),
            EtcdCheck::Hidden if fleet.is_ok() => self.skip(Area::Quorum, "etcd is external"),
            EtcdCheck::Hidden => self.skip(Area::Quorum, "only the API server can say where etcd is"),
        }
        let fleet = match fleet {
            Ok(fleet) => fleet,
            Err(error) => {
                let finding = Finding::failed_check(Area::Nodes, error);
                // Without a majority the cause is known, and the usual suspects are innocent.
                let hint = finding.hint.clone().filter(|_| group.is_none_or(Group::has_majority));
                self.findings.push(Finding { hint, ..finding });
                return self.skip(Area::Components, "the nodes cannot be listed");
            }
        };
        let takes_writes = group.is_none_or(Group::takes_writes);
        self.add_nodes(fleet, !takes_writes);
        if !takes_writes {
            self.skip(Area::Nodes, "any change since etcd stopped taking writes");
        }
        match control_plane {
            Some(Ok(seen)) => {
                let Verdict { components, findings, not_checked } = Verdict::of(fleet, seen, takes_writes);
                self.components = Some(components);
                self.findings.extend(findings);
                not_checked.iter().for_each(|reason| self.skip(Area::Components, reason));
            }
            Some(Err(error)) if is_forbidden(error) || !takes_writes => self.skip(Area::Components, error.message()),
            Some(Err(error)) => self.findings.push(Finding::failed_check(Area::Components, error)),
            None => self.skip(Area::Components, "the control plane is hosted"),
        }
    }

    fn add_nodes(&mut self, fleet: &Fleet, is_frozen: bool) {
        self.system = fleet.system;
        let machines = || fleet.nodes.iter().filter(|node| !node.member_only);
        let ready = machines().filter(|node| node.status == NodeStatus::Ready).count();
        self.nodes = Some(NodeCounts { total: machines().count(), ready });
        match fleet.quorum() {
            Some(quorum) if quorum.members() > 0 => self.quorum = Some(quorum),
            Some(_) => self.skip(Area::Quorum, &format!("{} has no voting members", fleet.system.group())),
            None => {}
        }
        self.findings.extend(fleet::in_fleet(fleet, is_frozen));
    }

    /// Members that `are_among_nodes` are judged with those, where more can be said of them.
    fn add_etcd(&mut self, group: &Group, are_among_nodes: bool) {
        self.quorum = Some(group.quorum());
        self.findings.extend(etcd::in_databases(group));
        if !are_among_nodes {
            self.findings.extend(etcd::in_members(group));
        }
        self.etcd = Some(EtcdStatus::of(group));
    }

    /// Also where etcd does not answer, which is when a backup matters.
    pub(super) fn add_last_backup(&mut self, state: &State, cluster_id: &str, now: Timestamp) {
        let Some(directory) = &state.settings.etcd_backup_dir else { return };
        let of = ClusterIds { cluster_id: Some(cluster_id.into()), etcd_cluster_id: None };
        self.findings.extend(self.etcd.get_or_insert_default().add_last_backup(directory, &of, now));
    }
}
