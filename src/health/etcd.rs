//! What is wrong with an etcd, from its own answers.

use std::path::Path;
use std::time::Duration;

use super::finding::{Area, Finding};
use super::fleet::in_quorum;
use crate::Error;
use crate::etcd::{AlarmKind, Group};
use crate::nodes::System;
use crate::support::duration;
use crate::support::severity::Severity;
use crate::support::text::{byte_size, list};

/// A daily backup, with two hours to spare.
const OLDEST_BACKUP: Duration = Duration::from_secs(26 * 3600);
/// Of the quota, in percent.
const FULLEST: u128 = 80;

/// When no member can be asked.
pub(crate) fn in_silence(error: &Error) -> Finding {
    let started_alone = "a member that starts without a majority answers nobody";
    // A member that objects to a certificate is not silent, and the TLS library says so only in words.
    let advice = || match error.message().to_lowercase().contains("certificate") {
        true => "run `daytwo certs check-expiration` on a control-plane node".into(),
        false => format!("{started_alone}: {}", System::Kubernetes.how_to_regain_majority()),
    };
    let is_silent = error.message().contains("member answers");
    let finding = Finding::failed_check(Area::Quorum, error);
    Finding { hint: finding.hint.clone().or_else(|| is_silent.then(advice)), ..finding }
}

pub(crate) fn unfinished_restore() -> Finding {
    Finding::new(Severity::Critical, Area::Quorum, "a restore or a recovery is unfinished on this node")
        .with_hint("run that command again")
}

pub(crate) fn in_learners(group: &Group) -> Vec<Finding> {
    let learners = group.members_by_name().into_iter().filter(|member| member.learner);
    let finding =
        |name| Finding::new(Severity::Warning, Area::Quorum, format!("{name} is a learner, so it has no vote"));
    learners.map(|member| finding(member.name_or_id()).with_hint("see `daytwo status`")).collect()
}

/// The alarms, and the databases that are close to one.
pub(crate) fn in_databases(group: &Group) -> Vec<Finding> {
    let nearly_full = group.members_by_name().into_iter().filter_map(|member| {
        let (size, quota) = member.database.as_ref().and_then(|it| Some((it.size, it.quota?)))?;
        let is_close = u128::from(size) * 100 > u128::from(quota) * FULLEST;
        is_close.then(|| format!("{} has {} of {}", member.name, byte_size(size), byte_size(quota)))
    });
    let nearly_full = Some(list(nearly_full)).filter(|members| !members.is_empty() && group.alarms.is_empty());
    let nearly_full = nearly_full.map(|members| {
        Finding::new(Severity::Warning, Area::Quorum, format!("etcd is above {FULLEST}% of its quota: {members}"))
            .with_hint("run `daytwo etcd defrag`; if that frees little, delete data or raise --quota-backend-bytes")
    });
    in_alarms(group).into_iter().chain(nearly_full).collect()
}

/// `age` is that of the cluster's last backup in `directory`, in seconds.
pub(crate) fn in_backups(directory: &Path, age: Option<u64>) -> Option<Finding> {
    let message = match age.map(Duration::from_secs) {
        None => format!("{} has no backup of this cluster's etcd", directory.display()),
        Some(age) if age > OLDEST_BACKUP => format!("etcd's last backup is {} old", duration::rough(age)),
        Some(_) => return None,
    };
    let hint = "run `daytwo etcd backup`, and see that its timer or cron job runs";
    Some(Finding::new(Severity::Warning, Area::Quorum, message).with_hint(hint))
}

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
fn in_alarms(group: &Group) -> Vec<Finding> {
    let alarms = Vec::from_iter(&group.alarms);
    let of_one_kind = alarms.chunk_by(|a, b| a.kind == b.kind).filter_map(|alarms| {
        let kind = &alarms.first()?.kind;
        let (cause, hint) = match kind {
            AlarmKind::NoSpace => {
                ("is out of space", "run `daytwo etcd defrag`; if that frees too little, delete what fills it")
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_silence_points_to_a_recovery() {
        let hint = |cause| in_silence(&Error::failed(format!("no etcd member answers ({cause})"))).hint.unwrap();
        assert!(hint("timed out").contains("ha recover"));
        assert!(hint("received fatal alert: CertificateExpired").contains("certs check-expiration"));
    }
}
