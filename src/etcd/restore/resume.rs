//! Whether a run finishes an earlier restore, or begins its own.

use std::collections::BTreeSet;

use super::census::Census;
use super::goal::Goal;
use super::record::{HostedMember, Restore, Source, Stage};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// For how long, in seconds, the same command only waits for the nodes of a restore whose control plane runs. Later
/// on, the operator means to restore again.
const ENDING_WITHIN: i64 = 3600;

/// Where in the runbook a run begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outset {
    Afresh,
    /// Some node's data has been replaced.
    HalfWay,
    /// Every node's has, and its control plane has been started.
    Ending,
}

impl Census {
    pub(super) fn restore_to_finish(&self, goal: &Goal, now: Timestamp) -> Result<Option<(&Restore, Outset)>> {
        let half_way = self.half_way().find(|restore| self.can_finish(restore, goal, Stage::Entered));
        let recent =
            self.records().filter(|it| it.stage == Stage::Swapped && now.seconds_since(it.time) < ENDING_WITHIN);
        let ending = recent.map(|it| &it.restore).find(|restore| self.can_finish(restore, goal, Stage::Swapped));
        let found = half_way.map(|it| (it, Outset::HalfWay)).or(ending.map(|it| (it, Outset::Ending)));
        found.iter().try_for_each(|(restore, _)| self.check_dropped_stay_away(restore))?;
        Ok(found)
    }

    /// Whether this is the same command, and every node of `restore` is as that left it, at `least` or beyond.
    fn can_finish(&self, restore: &Restore, goal: &Goal, least: Stage) -> bool {
        let is_as_left = |member: &HostedMember| {
            let Some((_, host)) = self.surveyed().find(|(name, _)| **name == member.host) else { return false };
            match host.progress.as_ref().filter(|it| it.restore == *restore && it.stage >= least).map(|it| it.stage) {
                None => false,
                Some(Stage::Entered) => host.has_new_data,
                Some(Stage::Swapping) => host.has_new_data || host.data.is_some(),
                // Members that have come or gone since show that the cluster went on, finished or not.
                Some(_) => host.data.as_ref().is_some_and(|data| data.members.len() == restore.members.len()),
            }
        };
        goal.is_that_of(restore)
            && self.named.as_ref().is_none_or(|it| BTreeSet::from_iter(it) == BTreeSet::from_iter(&restore.hosts()))
            && restore.members.iter().all(is_as_left)
    }

    /// One that has been wiped meanwhile may be back.
    fn check_dropped_stay_away(&self, restore: &Restore) -> Result<()> {
        let sign_of_life = |member: &HostedMember| match self.has_no_member(&member.host) {
            true => self.heard_at_its_port(member),
            false => self.heard(member).sign_of_life,
        };
        match restore.dropped.iter().find_map(|member| Some((&member.host, sign_of_life(member)?))) {
            None => Ok(()),
            Some((name, sign)) => {
                Err(Error::refused(format!("the unfinished restore goes on without {name}, but {sign}"))
                    .with_hint("power it off, or wipe it with `kubeadm reset`; then run the command again"))
            }
        }
    }
}

impl Goal {
    fn is_that_of(&self, restore: &Restore) -> bool {
        let is_called = |member: &HostedMember, name: &String| member.host == *name || member.aliases().contains(name);
        match (self, &restore.source) {
            (Self::Restore { backup, .. }, Source::Backup(sha256)) => backup.snapshot.file.sha256 == *sha256,
            (Self::Recover { from, lost }, Source::Survivor(source)) => {
                from.iter().all(|from| restore.members.iter().any(|it| it.name == *source && is_called(it, from)))
                    && lost.iter().all(|name| restore.dropped.iter().any(|member| is_called(member, name)))
                    && restore.dropped.iter().all(|member| lost.iter().any(|name| is_called(member, name)))
            }
            _ => false,
        }
    }
}
