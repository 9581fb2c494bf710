//! etcd's members as their own answers show them.

use std::collections::BTreeSet;
use std::net::IpAddr;

use serde::Deserialize;

use super::alarm::Alarm;
use super::id::Id;
use super::snapshot::Peer;
use crate::nodes::{Quorum, Reachability, System};
use crate::support::text::{list, natural_order};
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub(crate) cluster_id: Id,
    pub(crate) members: Vec<Member>,
    pub(crate) alarms: BTreeSet<Alarm>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Member {
    #[serde(rename = "ID")]
    pub(crate) id: Id,
    /// Empty until it has started.
    pub(crate) name: String,
    #[serde(rename = "peerURLs")]
    pub(super) peer_urls: Vec<String>,
    #[serde(rename = "clientURLs")]
    pub(crate) client_urls: Vec<String>,
    #[serde(rename = "isLearner")]
    pub(crate) learner: bool,
    #[serde(skip)]
    pub(crate) leader: bool,
    #[serde(skip)]
    pub(super) reachability: Reachability,
    /// Where it answered.
    #[serde(skip)]
    pub(crate) endpoint: Option<String>,
    /// What that resolved to.
    #[serde(skip)]
    pub(super) ip: Option<IpAddr>,
    /// Its node is. Only a group that a guard decides on says so.
    #[serde(skip)]
    pub(super) in_maintenance: bool,
    /// `None` unless it answered.
    #[serde(skip)]
    pub(crate) database: Option<Database>,
}

/// One member's copy of the data.
#[derive(Clone, Debug, Default)]
pub(crate) struct Database {
    /// Of etcd.
    pub(crate) version: String,
    /// That of the file, which is what the quota limits.
    pub(crate) size: u64,
    pub(crate) in_use: u64,
    /// Before etcd 3.6 it takes a second call.
    pub(crate) quota: Option<u64>,
    pub(crate) revision: u64,
    pub(crate) raft_index: u64,
}

/// What one member reports about itself.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct MemberStatus {
    pub(crate) header: Header,
    /// Zero when it knows of none.
    pub(crate) leader: Id,
    pub(crate) raft_term: Id,
    pub(crate) raft_index: Id,
    pub(crate) is_learner: bool,
    pub(crate) version: String,
    pub(crate) db_size: Id,
    pub(crate) db_size_in_use: Id,
    /// Empty where it is not told, and negative where there is none.
    pub(crate) db_size_quota: String,
    /// The whole cluster's alarms are among them.
    pub(crate) errors: Vec<String>,
    #[serde(skip)]
    pub(crate) endpoint: String,
    #[serde(skip)]
    pub(crate) ip: Option<IpAddr>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Header {
    pub(crate) cluster_id: Id,
    pub(crate) member_id: Id,
    pub(crate) revision: Id,
}

impl MemberStatus {
    pub(crate) fn has_leader(&self) -> bool {
        self.leader != Id(0)
    }

    /// Larger for a member whose view is newer.
    pub(crate) fn freshness(&self) -> impl Ord + use<> {
        (self.has_leader(), self.raft_term, self.leader == self.header.member_id, self.raft_index)
    }

    fn database(&self) -> Database {
        Database {
            version: self.version.clone(),
            size: self.db_size.0,
            in_use: self.db_size_in_use.0,
            quota: self.db_size_quota.parse().ok().filter(|quota| *quota > 0),
            revision: self.header.revision.0,
            raft_index: self.raft_index.0,
        }
    }
}

impl Group {
    pub(crate) fn new(cluster_id: Id, mut members: Vec<Member>, answers: &[MemberStatus]) -> Self {
        let answers = || answers.iter().filter(|answer| answer.header.cluster_id == cluster_id);
        let answer_of = |member: &Member| answers().find(|answer| answer.header.member_id == member.id);
        let leader = answers().max_by_key(|answer| answer.freshness()).filter(|it| it.has_leader()).map(|it| it.leader);
        let answering = Quorum::of(members.iter().filter(|member| !member.learner).map(|it| answer_of(it).is_some()));
        for member in &mut members {
            let answer = answer_of(member);
            member.reachability = match answer {
                None => Reachability::Unreachable,
                Some(answer) if answer.has_leader() => Reachability::Reachable,
                // It answers us, but is cut off from the others.
                Some(_) if leader.is_some() => Reachability::Unreachable,
                // Enough of them answer, yet they have elected nobody.
                Some(_) if answering.holds() => Reachability::Unknown,
                Some(_) => Reachability::Reachable,
            };
            member.leader = leader == Some(member.id) && member.is_reachable();
            member.endpoint = answer.map(|answer| answer.endpoint.clone());
            member.ip = answer.and_then(|answer| answer.ip);
            member.database = answer.map(MemberStatus::database);
        }
        let alarms = answers().flat_map(|answer| &answer.errors).filter_map(|error| Alarm::parse(error)).collect();
        Self { cluster_id, members, alarms }
    }

    pub(crate) fn quorum(&self) -> Quorum {
        Quorum::of(self.members.iter().filter(|member| !member.learner).map(Member::is_reachable))
    }

    pub(crate) fn has_majority(&self) -> bool {
        self.quorum().holds()
    }

    pub(crate) fn takes_writes(&self) -> bool {
        self.has_majority() && self.alarms.is_empty()
    }

    /// Nothing speaks against a group whose members are not known.
    pub(crate) fn check_takes_writes(&self) -> Result<()> {
        let (cause, hint) = match self.alarms.first() {
            _ if self.members.is_empty() || self.takes_writes() => return Ok(()),
            Some(alarm) => (format!("etcd has raised the alarm {}", alarm.kind), "see `daytwo etcd status`".into()),
            None => (self.quorum().describe_loss(System::Kubernetes), System::Kubernetes.how_to_regain_majority()),
        };
        Err(Error::refused(format!("nothing can be changed: {cause}")).with_hint(hint))
    }

    pub(crate) fn client_urls(&self) -> BTreeSet<String> {
        self.members.iter().flat_map(|member| member.client_urls.clone()).collect()
    }

    pub(crate) fn members_by_name(&self) -> Vec<&Member> {
        let mut members: Vec<_> = self.members.iter().collect();
        members.sort_by(|a, b| natural_order(&a.name, &b.name));
        members
    }

    /// `cp1 leader, cp2 reachable, cp3 unreachable`.
    pub(crate) fn describe_members(&self) -> String {
        list(self.members_by_name().iter().map(|member| format!("{} {}", member.name_or_id(), member.state())))
    }

    /// Without a majority no API server works, so that is the cause of its `failure`, and the thing to mend.
    pub(crate) fn explain(&self, failure: Error) -> Error {
        if self.has_majority() || failure.kind() != ErrorKind::Failed {
            return failure;
        }
        let system = System::Kubernetes;
        failure
            .and(format_args!("{}: {}", self.quorum().describe_loss(system), self.describe_members()))
            .with_hint(system.how_to_regain_majority())
    }

    /// A member that has since been removed has only its ID.
    pub(crate) fn name_of(&self, id: Id) -> String {
        self.member(id).map_or(id.to_string(), Member::name_or_id)
    }

    pub(crate) fn member(&self, id: Id) -> Option<&Member> {
        self.members.iter().find(|member| member.id == id)
    }

    pub(crate) fn leader(&self) -> Option<&Member> {
        self.members.iter().find(|member| member.leader)
    }
}

impl Member {
    pub(crate) fn is_reachable(&self) -> bool {
        self.reachability == Reachability::Reachable
    }

    pub(crate) fn name_or_id(&self) -> String {
        if self.name.is_empty() { self.id.to_string() } else { self.name.clone() }
    }

    pub(crate) fn state(&self) -> &'static str {
        match self.reachability {
            _ if self.leader => "leader",
            Reachability::Reachable if self.learner => "learner",
            Reachability::Reachable => "reachable",
            Reachability::Unreachable if self.endpoint.is_some() => "cut off",
            Reachability::Unreachable => "unreachable",
            Reachability::Unknown => "without a leader",
        }
    }

    pub(crate) fn as_peer(&self) -> Peer {
        let Self { name, peer_urls, client_urls, learner, .. } = self.clone();
        Peer { name, peer_urls, client_urls, learner }
    }

    /// Where its peers reach it, as `HOST:PORT`.
    pub(crate) fn address(&self) -> String {
        let url = self.peer_urls.first().map_or("", String::as_str);
        url.split_once("://").map_or(url, |(_, address)| address).into()
    }
}

#[cfg(test)]
mod tests {
    use Reachability::{Reachable, Unknown, Unreachable};

    use super::*;

    fn member(id: u64, name: &str, host: &str) -> Member {
        Member { id: Id(id), name: name.into(), peer_urls: vec![format!("https://{host}:2380")], ..Member::default() }
    }

    fn answer(id: u64, leader: u64, term: u64) -> MemberStatus {
        let header = Header { cluster_id: Id(7), member_id: Id(id), ..Header::default() };
        MemberStatus { header, leader: Id(leader), raft_term: Id(term), ..MemberStatus::default() }
    }

    fn three(answers: &[MemberStatus]) -> Group {
        Group::new(Id(7), (1..=3).map(|n| member(n, &format!("cp{n}"), &format!("10.0.0.{n}"))).collect(), answers)
    }

    fn reachability(group: &Group) -> Vec<Reachability> {
        group.members.iter().map(|member| member.reachability).collect()
    }

    #[test]
    fn the_gateway_s_answers_are_read_with_all_64_bits() {
        let listing = include_str!("../../tests/fixtures/kubernetes/etcd-member-list.gateway.json");
        let status = include_str!("../../tests/fixtures/kubernetes/etcd-status.gateway.json");
        let members =
            Vec::deserialize(&serde_json::from_str::<serde_json::Value>(listing).unwrap()["members"]).unwrap();
        let answer: MemberStatus = serde_json::from_str(status).unwrap();
        let group = Group::new(answer.header.cluster_id, members, &[answer]);
        assert_eq!(group.cluster_id, Id(14_537_075_681_467_705_206));
        assert_eq!(group.leader().unwrap().name, "cp1");
        assert!(group.members[1].learner && !group.members[1].is_reachable() && group.has_majority());
    }

    #[test]
    fn a_member_that_answers_but_is_cut_off_from_the_leader_is_unreachable() {
        let group = three(&[answer(1, 2, 4), answer(2, 2, 4), answer(3, 0, 9)]);
        assert_eq!(reachability(&group), [Reachable, Reachable, Unreachable]);
        assert_eq!(group.describe_members(), "cp1 reachable, cp2 leader, cp3 cut off");
    }

    #[test]
    fn of_two_answers_in_one_term_the_leader_s_own_is_the_fresher() {
        assert!(answer(2, 2, 4).freshness() > answer(1, 2, 4).freshness());
    }

    #[test]
    fn a_lost_majority_explains_a_failure_and_nothing_else_does() {
        let (whole, lost) = (three(&[answer(1, 1, 4), answer(2, 1, 4)]), three(&[answer(1, 0, 4)]));
        let explains = |group: &Group, error| group.explain(error).message().contains("no majority");
        assert!(explains(&lost, Error::failed("timed out")));
        assert!(!explains(&whole, Error::failed("timed out")) && !explains(&lost, Error::usage("bad flag")));
    }

    #[test]
    fn there_is_no_majority_without_a_leader() {
        assert_eq!(reachability(&three(&[answer(1, 0, 4), answer(2, 0, 4)])), [Unknown, Unknown, Unreachable]);
        assert_eq!(reachability(&three(&[answer(1, 0, 4)])), [Reachable, Unreachable, Unreachable]);
    }

    #[test]
    fn an_alarm_that_every_member_reports_counts_once_and_stops_writes() {
        let alarmed = |id| MemberStatus { errors: vec!["memberID:2 alarm:NOSPACE ".into()], ..answer(id, 1, 4) };
        let group = three(&[alarmed(1), alarmed(2), alarmed(3)]);
        assert_eq!(group.alarms.iter().map(|alarm| group.name_of(alarm.member)).collect::<Vec<_>>(), ["cp2"]);
        assert!(group.has_majority() && !group.takes_writes());
        assert!(three(&[answer(1, 1, 4), answer(2, 1, 4)]).takes_writes());
    }

    #[test]
    fn an_answer_from_another_etcd_does_not_count() {
        let stranger = MemberStatus {
            header: Header { cluster_id: Id(8), member_id: Id(2), ..Header::default() },
            ..answer(2, 2, 9)
        };
        assert!(!three(&[answer(1, 1, 4), stranger]).has_majority());
    }
}
