//! What is wrong with an etcd, from its own answers.

use super::finding::{Area, Finding};
use super::fleet::in_quorum;
use crate::etcd::{AlarmKind, Group};
use crate::nodes::System;
use crate::support::severity::Severity;
use crate::support::text::list;

/// For members that no list of nodes accounts for, as when the API server is down.
pub(crate) fn in_members(group: &Group) -> Vec<Finding> {
    let unreachable = group.members_by_name().into_iter().filter(|member| !member.is_reachable()).map(|member| {
        Finding::new(
            Severity::Warning,
            Area::Quorum,
            format!("etcd member {} is {}", member.name_or_id(), member.state()),
        )
    });
    in_quorum(group.quorum(), System::Kubernetes, false).into_iter().chain(unreachable).collect()
}

/// One finding for each kind of alarm.
pub(crate) fn in_alarms(group: &Group) -> Vec<Finding> {
    let alarms = Vec::from_iter(&group.alarms);
    let of_one_kind = alarms.chunk_by(|a, b| a.kind == b.kind).filter_map(|alarms| {
        let kind = &alarms.first()?.kind;
        let (cause, hint) = match kind {
            AlarmKind::NoSpace => {
                ("is out of space", "free space and clear the alarm: see \"A full etcd\" in docs/kubernetes.md")
            }
            AlarmKind::Corrupt => {
                ("has found damaged data", "replace the damaged member, then run `etcdctl alarm disarm`")
            }
            AlarmKind::Other(_) => ("has raised an alarm", "see etcd's log, and `etcdctl alarm list`"),
        };
        let members = list(alarms.iter().map(|alarm| group.name_of(alarm.member)));
        let message = format!("etcd {cause}, and takes no writes: {kind} on {members}");
        Some(Finding::new(Severity::Critical, Area::Quorum, message).with_hint(hint))
    });
    of_one_kind.collect()
}
