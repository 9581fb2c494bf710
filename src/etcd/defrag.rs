//! Which members are defragmented, in which order, and when a NOSPACE alarm may be cleared.

use std::str::FromStr;

use super::alarm::AlarmKind;
use super::group::{Group, Member};
use super::restart::Restart;
use crate::support::text::{byte_size, list};
use crate::{Error, Result};

/// A share of a database, in percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Waste(u8);

impl FromStr for Waste {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let percent = text.trim().trim_end_matches('%').trim_end().parse().ok().filter(|percent| *percent <= 100);
        percent.map(Self).ok_or_else(|| Error::usage("give a whole percentage from 0 to 100, such as 30%"))
    }
}

#[derive(Debug)]
pub(crate) struct DefragPlan {
    /// Only under NOSPACE. Otherwise the API server compacts, and leaves watchers five minutes of history.
    pub(crate) compact_to: Option<u64>,
    /// The leader is last.
    pub(crate) members: Vec<Member>,
    pub(crate) skipped: Vec<(Member, String)>,
}

impl Group {
    pub(crate) fn plan_defrag(&self, if_wasted: Option<Waste>) -> Result<DefragPlan> {
        if let Some(alarm) = self.alarms.iter().find(|alarm| alarm.kind != AlarmKind::NoSpace) {
            let message = format!("etcd has raised the alarm {} on {}", alarm.kind, self.name_of(alarm.member));
            return Err(Error::refused(message).with_hint("see `daytwo etcd status`"));
        }
        let is_full = !self.alarms.is_empty();
        let newest = self.members.iter().filter_map(|member| Some(member.database.as_ref()?.revision)).max();
        let compact_to = newest.filter(|_| is_full && self.has_majority());
        let mut plan = DefragPlan { compact_to, members: Vec::new(), skipped: Vec::new() };
        for member in self.members_by_name() {
            // What a compaction will free is not known beforehand.
            match why_skipped(member, if_wasted.filter(|_| !is_full)) {
                Some(reason) => plan.skipped.push((member.clone(), reason)),
                None => plan.members.push(member.clone()),
            }
        }
        plan.members.sort_by_key(|member| member.leader);
        plan.members.iter().try_for_each(|member| self.judge_defrag(member).map(drop))?;
        Ok(plan)
    }

    /// As a restart, but a full etcd is not refused: a member that is gone cannot be retired until it takes writes.
    pub(crate) fn judge_defrag(&self, member: &Member) -> Result<Restart> {
        match self.judge_pause(member, "defragmenting") {
            Err(_) if self.alarms.iter().any(|alarm| alarm.kind == AlarmKind::NoSpace) => Ok(Restart::Outage(
                "with a member down, etcd has no majority while another is defragmented, so reads pause too".into(),
            )),
            judged => judged,
        }
    }

    /// The alarm would come back at the next write, unless every member is below its quota. One that is down raises
    /// it again if it returns full.
    pub(crate) fn check_has_space(&self) -> Result<()> {
        let trouble = |member: &Member| match member.database.as_ref().map(|it| (it.size, it.quota)) {
            Some((size, Some(quota))) if size < quota => None,
            Some((size, Some(quota))) => {
                Some(format!("{} has {} of {}", member.name, byte_size(size), byte_size(quota)))
            }
            Some((_, None)) => Some(format!("{} does not tell its quota", member.name)),
            None => None,
        };
        match list(self.members_by_name().into_iter().filter_map(trouble)) {
            none if none.is_empty() => Ok(()),
            members => Err(Error::incomplete(format!("the alarm NOSPACE stays, since {members}"))
                .with_hint("delete what fills etcd or raise --quota-backend-bytes, and run the command again")),
        }
    }
}

fn why_skipped(member: &Member, if_wasted: Option<Waste>) -> Option<String> {
    let Some(database) = &member.database else { return Some("it is unreachable".into()) };
    let wasted = u128::from(database.size.saturating_sub(database.in_use)) * 100 / u128::from(database.size.max(1));
    match if_wasted {
        _ if member.learner => Some("it is a learner, which etcd does not defragment".into()),
        Some(Waste(least)) if wasted < least.into() => Some(format!("only {wasted}% of it is wasted")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;
    use crate::etcd::alarm::Alarm;
    use crate::etcd::samples::group;

    /// Each member has 1,000 bytes of a quota of 2,000, and wastes as many as `wasted` says.
    fn wasting(states: &str, wasted: &[u64]) -> Group {
        let mut group = group(states);
        for (database, wasted) in group.members.iter_mut().filter_map(|it| it.database.as_mut()).zip(wasted) {
            (database.size, database.in_use, database.quota) = (1000, 1000 - wasted, Some(2000));
        }
        group
    }

    fn order(group: &Group, if_wasted: Option<&str>) -> Result<String> {
        let plan = group.plan_defrag(if_wasted.map(|text| text.parse().unwrap()))?;
        Ok(list(plan.members.iter().map(|member| &member.name)))
    }

    #[test]
    fn the_leader_is_last_and_only_those_that_waste_enough_are_taken() {
        let group = wasting("Luul", &[300, 299, 900, 900]);
        assert_eq!(order(&group, None).unwrap(), "cp2, cp3, cp1");
        assert_eq!(order(&group, Some("30 %")).unwrap(), "cp3, cp1");
        assert_eq!(group.plan_defrag(None).unwrap().compact_to, None);
        assert!(["0.3", "101%", "-1", ""].iter().all(|text| text.parse::<Waste>().is_err()));
    }

    #[test]
    fn a_member_that_the_majority_depends_on_is_not_paused() {
        assert_eq!(order(&wasting("Lud", &[500, 500]), None).unwrap_err().kind(), ErrorKind::Refused);
        assert_eq!(order(&wasting("Lud", &[0, 0]), Some("1")).unwrap(), "");
        assert_eq!(order(&wasting("Luuud", &[0; 4]), None).unwrap(), "cp2, cp3, cp4, cp1");
    }

    #[test]
    fn only_nospace_is_an_alarm_to_work_under() {
        let mut group = wasting("Luu", &[0; 3]);
        group.alarms.extend(Alarm::parse("memberID:2 alarm:NOSPACE"));
        assert_eq!(order(&group, Some("50")).unwrap(), "cp2, cp3, cp1");
        assert!(group.plan_defrag(None).unwrap().compact_to.is_some());
        group.alarms.extend(Alarm::parse("memberID:2 alarm:CORRUPT"));
        assert_eq!(order(&group, None).unwrap_err().kind(), ErrorKind::Refused);
    }

    #[test]
    fn there_is_space_only_when_every_member_that_answers_shows_it() {
        let mut group = wasting("Luu", &[0; 3]);
        assert_eq!(group.check_has_space(), Ok(()));
        group.members[1].database.as_mut().unwrap().size = 2000;
        assert!(group.check_has_space().unwrap_err().message().contains("cp2 has"));
        group.members[1].database.as_mut().unwrap().quota = None;
        assert!(group.check_has_space().is_err());
    }

    #[test]
    fn a_full_etcd_is_freed_although_a_member_is_gone() {
        let mut group = wasting("Lud", &[500, 500]);
        group.alarms.extend(Alarm::parse("memberID:2 alarm:NOSPACE"));
        assert_eq!((order(&group, None).unwrap(), group.check_has_space()), ("cp2, cp1".into(), Ok(())));
    }
}
