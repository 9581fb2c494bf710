//! Whether a member can be restarted without costing etcd its majority.

use super::group::{Group, Member};
use super::id::Id;
use crate::nodes::Quorum;
use crate::support::text::list;
use crate::{Error, Result};

/// With fewer voters than this, no restart leaves a majority.
const FEWEST_TO_SPARE_ONE: usize = 3;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Restart {
    /// The others keep the majority. A leader first hands over to its `successor`.
    Safe { successor: Option<Id> },
    /// No restart could be safer than this one, and here is the warning.
    Outage(String),
    /// A majority answers but has no leader, which an election soon changes.
    Leaderless,
}

impl Group {
    /// `Refused` when the majority depends on `member`.
    pub(crate) fn judge_restart(&self, member: &Member) -> Result<Restart> {
        let voters = || self.members.iter().filter(|voter| !voter.learner);
        let stays = |voter: &Member| voter.id != member.id && voter.is_reachable();
        let (now, meanwhile) = (Quorum::of(voters().map(Member::is_reachable)), Quorum::of(voters().map(stays)));
        let (healthy, all) = (now.reachable(), now.members());
        if meanwhile.holds() {
            let successor = voters().find(|voter| member.leader && stays(voter));
            return Ok(Restart::Safe { successor: successor.map(|voter| voter.id) });
        }
        if all < FEWEST_TO_SPARE_ONE {
            return Ok(Restart::Outage(
                "etcd has fewer than three members, so it has no majority and the Kubernetes API is down while this \
                 one restarts"
                    .into(),
            ));
        }
        if now.holds() {
            let down = list(voters().filter(|voter| !voter.is_reachable()).map(Member::name_or_id));
            let message = format!(
                "restarting etcd here would cost it its majority: {healthy} of {all} members are healthy (not {down})"
            );
            return Err(Error::refused(message).with_hint("bring the others back first, or remove those that are gone"));
        }
        if Quorum::of(voters().map(|voter| voter.endpoint.is_some())).holds() {
            return Ok(Restart::Leaderless);
        }
        Ok(Restart::Outage(format!(
            "etcd has no majority to lose: {healthy} of {all} members answer, and a restart will not bring it back"
        )))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::ErrorKind;
    use crate::etcd::MemberStatus;

    /// One letter for each member: `L` leads, `u` is up, `d` is down, and `l` is a learner that is up.
    fn judge_first(states: &str) -> Result<Restart> {
        let numbered = || (1..).map(Id).zip(states.chars());
        let leader = numbered().find(|(_, state)| *state == 'L').map_or(Id(0), |(id, _)| id);
        let member = |(id, state)| {
            let mut member = Member::default();
            (member.id, member.name, member.learner) = (id, format!("cp{id}"), state == 'l');
            member
        };
        let answer = |(id, _)| {
            let mut answer = MemberStatus { leader, ..MemberStatus::default() };
            answer.header.member_id = id;
            answer
        };
        let answers: Vec<_> = numbered().filter(|(_, state)| *state != 'd').map(answer).collect();
        let group = Group::new(Id(0), numbered().map(member).collect(), &answers);
        group.judge_restart(&group.members[0])
    }

    #[test]
    fn a_leader_hands_over_to_a_healthy_voter() {
        assert_eq!(judge_first("uLu"), Ok(Restart::Safe { successor: None }));
        assert_eq!(judge_first("Ldluuu"), Ok(Restart::Safe { successor: Some(Id(4)) }));
    }

    #[test]
    fn a_majority_that_depends_on_the_member_is_kept() {
        let refusal = judge_first("uLdl").unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::Refused);
        assert!(refusal.message().ends_with("2 of 3 members are healthy (not cp3)"), "{refusal}");
    }

    #[test]
    fn with_nothing_to_keep_it_is_a_warning() {
        for states in ["L", "Lu", "Lul", "udd", "uuddd"] {
            assert!(matches!(judge_first(states), Ok(Restart::Outage(_))), "{states}");
        }
        assert_eq!(judge_first("uud"), Ok(Restart::Leaderless));
    }

    proptest! {
        #![proptest_config(crate::support::seeded(256))]

        #[test]
        fn it_is_safe_exactly_when_the_other_voters_are_a_majority(states in "[udl]{0,3}L[udl]{0,3}") {
            let voters = states.chars().filter(|state| *state != 'l').count();
            let others = states.chars().skip(1).filter(|state| "uL".contains(*state)).count();
            prop_assert_eq!(matches!(judge_first(&states), Ok(Restart::Safe { .. })), others * 2 > voters);
        }
    }
}
