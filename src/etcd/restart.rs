//! Whether a member can be restarted without costing etcd its majority.

use super::group::{Group, Member};
use super::id::Id;
use crate::nodes::Quorum;
use crate::nodes::quorum::FEWEST_TO_SPARE_ONE;
use crate::support::text::list;
use crate::{Error, Result};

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
        self.judge_pause(member, "restarting")
    }

    /// The same for anything else during which a member serves nobody. `doing` is like "defragmenting".
    pub(crate) fn judge_pause(&self, member: &Member, doing: &str) -> Result<Restart> {
        let voters = || self.members.iter().filter(|voter| !voter.learner);
        let stays = |voter: &Member| voter.id != member.id && voter.is_reachable() && !voter.in_maintenance;
        let (now, meanwhile) = (Quorum::of(voters().map(Member::is_reachable)), Quorum::of(voters().map(stays)));
        let (healthy, all) = (now.reachable(), now.members());
        if meanwhile.holds() {
            let successor = voters().find(|voter| member.leader && stays(voter));
            return Ok(Restart::Safe { successor: successor.map(|voter| voter.id) });
        }
        if all < FEWEST_TO_SPARE_ONE {
            return Ok(Restart::Outage(format!(
                "etcd has fewer than three members, so it has no majority and the Kubernetes API is down while {} is \
                 {doing}",
                member.name
            )));
        }
        let resting = list(voters().filter(|it| it.id != member.id && it.in_maintenance).map(Member::name_or_id));
        if now.holds() && !resting.is_empty() {
            let message =
                format!("{doing} {} could cost etcd its majority, with {resting} in maintenance", member.name);
            return Err(Error::refused(message).with_hint("first end that with `daytwo node maintenance end NODE`"));
        }
        if now.holds() {
            let down = list(voters().filter(|voter| !voter.is_reachable()).map(Member::name_or_id));
            let message = format!(
                "{doing} {} would cost etcd its majority: {healthy} of {all} members are healthy (not {down})",
                member.name
            );
            return Err(Error::refused(message).with_hint("bring the others back first, or remove those that are gone"));
        }
        if Quorum::of(voters().map(|voter| voter.endpoint.is_some())).holds() {
            return Ok(Restart::Leaderless);
        }
        Ok(Restart::Outage(format!(
            "etcd has no majority to lose: {healthy} of {all} members answer, and {doing} one will not bring it back"
        )))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::ErrorKind;
    use crate::etcd::samples::group;

    fn judge_first(states: &str) -> Result<Restart> {
        let group = group(states);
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
    fn a_member_in_maintenance_counts_as_down_to_all_but_itself() {
        let mut group = group("uLu");
        group.mark_in_maintenance(&[crate::Node { hostname: "cp3".into(), ..Default::default() }]);
        assert!(group.judge_restart(&group.members[0]).unwrap_err().message().ends_with("with cp3 in maintenance"));
        assert_eq!(group.judge_restart(&group.members[2]), Ok(Restart::Safe { successor: None }));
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
