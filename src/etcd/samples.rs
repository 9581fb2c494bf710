//! Groups for tests.

use super::group::{Group, Member, MemberStatus};
use super::id::Id;

/// One letter for each of `cp1` and up: `L` leads, `u` is up, `d` is down, and `l` is a learner that is up.
pub(crate) fn group(states: &str) -> Group {
    let numbered = || (1..).map(Id).zip(states.chars());
    let leader = numbered().find(|(_, state)| *state == 'L').map_or(Id(0), |(id, _)| id);
    let member = |(id, state)| Member { id, name: format!("cp{id}"), learner: state == 'l', ..Member::default() };
    let answer = |(id, _)| {
        let mut answer = MemberStatus { leader, ..MemberStatus::default() };
        answer.header.member_id = id;
        answer
    };
    let answers: Vec<_> = numbered().filter(|(_, state)| *state != 'd').map(answer).collect();
    Group::new(Id(0), numbered().map(member).collect(), &answers)
}
