//! `etcd defrag`: compact if etcd is full, defragment one member at a time, and clear the alarm.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::session::EtcdSession;
use crate::backends::etcd::Proposal;
use crate::etcd::defrag::{DefragPlan, Waste};
use crate::etcd::{AlarmKind, Group, Id, Member, Restart};
use crate::ops::{BlockedBy, Cluster, Operation, Origin, Source};
use crate::support::text::list;
use crate::support::wait::Poll;
use crate::{Error, Result};

pub(crate) struct DefragOptions {
    pub(crate) cert_dir: Option<PathBuf>,
    pub(crate) if_wasted: Option<Waste>,
    pub(crate) timeout: Duration,
    pub(crate) dry_run: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DefragReport {
    #[serde(flatten)]
    pub(crate) origin: Origin,
    pub(crate) dry_run: bool,
    pub(crate) compacted_to: Option<u64>,
    pub(crate) members: Vec<Defragmented>,
    pub(crate) skipped: Vec<Skipped>,
    pub(crate) alarm_cleared: bool,
    #[serde(skip)]
    pub(crate) error: Option<Error>,
}

/// Sizes in bytes. A dry run has for `after` what is in use now.
#[derive(Serialize)]
pub(crate) struct Defragmented {
    pub(crate) name: String,
    pub(crate) before: u64,
    pub(crate) after: u64,
}

#[derive(Serialize)]
pub(crate) struct Skipped {
    pub(crate) name: String,
    pub(crate) reason: String,
}

impl Cluster {
    pub(crate) fn defragment_etcd(&self, options: &DefragOptions) -> Result<DefragReport> {
        let op = self.begin("etcd defrag", BlockedBy::Changes, options.timeout);
        let state = self.live_state()?;
        op.check_blocks(&state)?;
        let mut session = self.open_etcd(options.cert_dir.clone(), &state)?;
        let group = session.find(self).map(|group| session.with_maintenance(group))?;
        let plan = group.plan_defrag(options.if_wasted)?;
        if let Some(Restart::Outage(warning)) = plan.members.first().map(|it| group.judge_defrag(it)).transpose()? {
            op.warn(&warning);
        }
        let skip = |(member, reason): &(Member, String)| Skipped { name: member.name_or_id(), reason: reason.clone() };
        let report = DefragReport {
            origin: self.origin(Source::Kubernetes),
            dry_run: options.dry_run,
            compacted_to: None,
            members: Vec::new(),
            skipped: plan.skipped.iter().map(skip).collect(),
            alarm_cleared: false,
            error: None,
        };
        if options.dry_run {
            return Ok(report.foreseeing(&plan));
        }

        let mut run = Defrag { op, session, report };
        let result = run.carry_out(&plan);
        let Defrag { op, report, .. } = run;
        let done = list(report.members.iter().map(|member| &member.name));
        let summary = if done.is_empty() { done } else { format!("defragmented {done}") };
        Ok(DefragReport { error: op.finish(summary, result)?, ..report })
    }
}

impl DefragReport {
    fn foreseeing(self, plan: &DefragPlan) -> Self {
        let expect = |member: &Member| {
            let database = member.database.as_ref()?;
            Some(Defragmented { name: member.name.clone(), before: database.size, after: database.in_use })
        };
        let (members, compacted_to) = (plan.members.iter().filter_map(expect).collect(), plan.compact_to);
        Self { members, compacted_to, alarm_cleared: compacted_to.is_some(), ..self }
    }
}

struct Defrag<'a> {
    op: Operation<'a>,
    session: EtcdSession,
    report: DefragReport,
}

impl Defrag<'_> {
    fn carry_out(&mut self, plan: &DefragPlan) -> Result<()> {
        if let Some(revision) = plan.compact_to {
            self.compact(&plan.members, revision)?;
        }
        for member in &plan.members {
            self.defragment(member.id)?;
        }
        self.clear_nospace()?;
        match list(plan.skipped.iter().filter(|(it, _)| it.database.is_none()).map(|(it, _)| it.name_or_id())) {
            none if none.is_empty() => Ok(()),
            down => Err(Error::incomplete(format!("not defragmented, for want of an answer: {down}"))
                .with_hint("bring those back and run the command again, or retire them")),
        }
    }

    fn compact(&mut self, members: &[Member], revision: u64) -> Result<()> {
        let Self { op, session, report } = self;
        op.say(&format!("Compacting to revision {revision}"));
        members.iter().try_for_each(|member| {
            op.step(&format!("compacting {}", member.name), || {
                session.call(session.etcd.compact(member, revision, op.timeout))
            })
        })?;
        report.compacted_to = Some(revision);
        Ok(())
    }

    fn defragment(&mut self, id: Id) -> Result<()> {
        let (mut member, successor) = self.await_turn(id)?;
        if let Some(successor) = successor {
            self.op.step(&format!("moving etcd's leadership to {}", successor.name), || {
                self.op.say(&format!("Moving etcd's leadership to {}", successor.name));
                self.session.call(self.session.etcd.propose(&member, Proposal::HandLeadershipTo(successor.id)))
            })?;
            // That took a moment, in which another member may have failed.
            (member, _) = self.await_turn(id)?;
        }
        let Self { op, session, .. } = &*self;
        let name = &member.name;
        op.step(&format!("defragmenting {name}"), || {
            op.say(&format!("Defragmenting {name}"));
            session.call(session.etcd.defragment(&member, op.timeout)).map_err(|error| error.about(name))
        })?;
        let size_of = |member: &Member| Some(member.database.as_ref()?.size);
        let after = op.wait(format!("{name} to catch up")).uninterruptible().until(|| {
            let size = |group: Group| size_of(group.member(id).filter(|it| !self.is_busy(&group, it))?);
            Ok(Poll::tolerating(session.survey().map(size)))
        })?;
        let before = size_of(&member).unwrap_or_default();
        self.report.members.push(Defragmented { name: member.name, before, after });
        Ok(())
    }

    /// Until the others can do without the member. Gives it as it is now, and its successor if it leads.
    fn await_turn(&self, id: Id) -> Result<(Member, Option<Member>)> {
        Ok(self.op.wait("the other members to serve").until(|| {
            let group = self.session.with_maintenance(self.session.survey()?);
            let member = group.member(id).ok_or_else(|| Error::conflict(format!("member {id} has been removed")))?;
            let busy = group.members.iter().find(|other| other.id != id && self.is_busy(&group, other));
            Ok(match (group.judge_defrag(member)?, busy) {
                (Restart::Leaderless, _) => Poll::Pending("a majority answers, but none of them leads".into()),
                (_, Some(other)) => Poll::Pending(format!("{} answers no read", other.name)),
                (Restart::Safe { successor }, None) => {
                    Poll::Ready((member.clone(), successor.and_then(|id| group.member(id).cloned())))
                }
                (Restart::Outage(_), None) => Poll::Ready((member.clone(), None)),
            })
        })?)
    }

    /// A member that is behind, or that another run is defragmenting, still reports its status.
    fn is_busy(&self, group: &Group, member: &Member) -> bool {
        let serves = || self.session.call(async { Ok(self.session.etcd.serves_reads(member).await) }) == Ok(true);
        group.has_majority() && member.is_reachable() && !member.learner && !serves()
    }

    fn clear_nospace(&mut self) -> Result<()> {
        let Self { op, session, report } = self;
        let group = session.survey()?;
        for alarm in group.alarms.iter().filter(|alarm| alarm.kind == AlarmKind::NoSpace) {
            group.check_has_space()?;
            op.step("clearing the alarm NOSPACE", || session.call(session.etcd.clear_alarm(&group, alarm)))?;
            report.alarm_cleared = true;
        }
        Ok(())
    }
}
