//! The record of a run that has not ended well yet, from which the same command goes on.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::batch::failed;
use super::workspace::{self, Workspace};
use crate::Result;
use crate::certs::certificate::sha256_hex;
use crate::certs::disk::{File, FileChange};
use crate::certs::layout::Folders;
use crate::certs::tree::Change;
use crate::support::duration::DAY;
use crate::support::files::{self, MIB};
use crate::support::timestamp::Timestamp;

pub(super) const FILE: &str = "unfinished.json";
/// Later than this, the same command is a new run, and a rollback of it must not reach back to the old one.
const RESUME_WITHIN: Duration = DAY.saturating_mul(7);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cause {
    Renew,
    Import,
    Rollback,
    Extend,
}

impl Cause {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Renew => "renew",
            Self::Import => "import",
            Self::Rollback => "rollback",
            Self::Extend => "extend",
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Journal {
    pub(crate) command: Cause,
    /// Of the first try, and so of its backup.
    pub(crate) time: Timestamp,
    /// For each leaf in that backup, the digest of its files there.
    before: BTreeMap<String, String>,
    /// The digests of what any try set out to put in their place.
    written: BTreeSet<String>,
    /// The backup that a rollback has restored, and may have deleted.
    restored: Option<u32>,
}

impl Journal {
    pub(crate) fn new(command: Cause, time: Timestamp, changes: &[Change]) -> Self {
        let before = changes.iter().map(|change| (change.of.to_string(), old_digest(change))).collect();
        Self { command, time, before, written: BTreeSet::new(), restored: None }.with_try(changes)
    }

    pub(crate) fn of_restored(backup: u32, time: Timestamp) -> Self {
        Self { restored: Some(backup), ..Self::new(Cause::Rollback, time, &[]) }
    }

    /// One that cannot be read counts as none, and the next run then makes a backup of its own.
    pub(crate) fn read(folders: &Folders) -> Option<Self> {
        serde_json::from_slice(&files::read(&workspace::path(folders).join(FILE), MIB).ok()?).ok()
    }

    pub(crate) fn remove(workspace: &Workspace) -> Result<()> {
        let file = workspace::path(&workspace.folders).join(FILE);
        files::remove_if_present(&file).map_err(failed("remove", &file))
    }

    pub(crate) fn save(&self, workspace: &Workspace) -> Result<()> {
        workspace.save(FILE, self)
    }

    pub(crate) fn with_try(mut self, changes: &[Change]) -> Self {
        self.written.extend(changes.iter().map(|change| digest(&change.files, |file| &file.new)));
        // A CA's files change one by one, so a kill may leave any mix of them.
        let sets = changes.iter().filter(|change| change.of.leaf().is_none()).flat_map(Change::sets);
        self.written.extend(sets.flat_map(|set| [digest(set, |file| &file.old), digest(set, |file| &file.new)]));
        self
    }

    /// Whether `changes` do what this run left undone, or all of it again. Files that someone else has changed since
    /// are in no backup, so replacing those is a new run.
    pub(crate) fn is_continued_by(&self, command: Cause, changes: &[Change], now: Timestamp) -> bool {
        let starts_over = changes.len() == self.before.len();
        let belongs = |change: &Change| {
            let present = old_digest(change);
            let before = self.before.get(change.of.name());
            let is_known = |set| self.written.contains(&digest(set, |file| &file.old));
            let is_ours = if change.of.leaf().is_some() {
                starts_over && is_known(&change.files)
            } else {
                change.sets().all(is_known)
            };
            before.is_some_and(|before| *before == present || is_ours)
        };
        self.command == command && self.is_recent(now) && changes.iter().all(belongs)
    }

    pub(crate) fn restored_backup(&self, now: Timestamp) -> Option<u32> {
        self.restored.filter(|_| self.is_recent(now))
    }

    fn is_recent(&self, now: Timestamp) -> bool {
        (self.time..=self.time.after(RESUME_WITHIN)).contains(&now)
    }
}

fn old_digest(change: &Change) -> String {
    digest(&change.files, |file| &file.old)
}

fn digest(files: &[FileChange], side: fn(&FileChange) -> &Option<File>) -> String {
    let each = files.iter().map(|file| side(file).as_ref().map_or("absent".into(), |it| sha256_hex(&it.bytes)));
    sha256_hex(each.collect::<String>().as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::certs::layout::Leaf::{self, Admin, ApiServer, Scheduler};
    use crate::support::files::Access;

    fn changes(leaves: &[(Leaf, &str)], new: &str) -> Vec<Change> {
        let change = |&(leaf, old): &(Leaf, &str)| {
            let file = |text| Some(File { bytes: format!("{leaf} {text}").into(), access: Access::PRIVATE });
            Change {
                of: leaf.into(),
                files: vec![FileChange { path: leaf.name().into(), old: file(old), new: file(new) }],
            }
        };
        leaves.iter().map(change).collect()
    }

    #[test]
    fn only_the_same_command_soon_after_goes_on_with_a_run() {
        let start = Timestamp::from_unix(1_800_000_000);
        let both = [(Admin, "old"), (ApiServer, "old")];
        let journal = Journal::new(Cause::Renew, start, &changes(&both, "first")).with_try(&changes(&both, "second"));
        let goes_on = |leaves: &[_]| journal.is_continued_by(Cause::Renew, &changes(leaves, "next"), start.after(DAY));
        assert!(goes_on(&[(ApiServer, "old")]), "the rest of it");
        assert!(goes_on(&[(Admin, "second"), (ApiServer, "first")]), "all of it again");
        assert!(!goes_on(&[(Admin, "first")]), "one that is done already");
        assert!(!goes_on(&[(Admin, "old"), (Scheduler, "old")]), "another leaf");
        assert!(!goes_on(&[(Admin, "by hand"), (ApiServer, "old")]), "a file that no backup has");

        let again = changes(&both, "next");
        assert!(!journal.is_continued_by(Cause::Import, &again, start));
        assert!(!journal.is_continued_by(Cause::Renew, &again, start.after(RESUME_WITHIN + DAY)));
    }
}
