//! Who changed what, when, and how it ended.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::support::text::display_as_serialized;
use crate::support::timestamp::Timestamp;
use crate::{Error, ErrorKind};

const MAX_ENTRIES: usize = 1000;
const MAX_SUMMARY_CHARS: usize = 1000;

/// The newest changes, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct History(VecDeque<Entry>);

impl History {
    pub(crate) fn push(&mut self, mut entry: Entry) {
        if let Some((cut, _)) = entry.summary.char_indices().nth(MAX_SUMMARY_CHARS) {
            entry.summary.replace_range(cut.., "...");
        }
        self.0.push_back(entry);
        self.0.drain(..self.0.len().saturating_sub(MAX_ENTRIES));
    }

    pub(crate) fn into_entries(self) -> Vec<Entry> {
        self.0.into()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub(crate) time: Timestamp,
    pub(crate) user: String,
    /// The subcommand alone: its arguments may hold a hook, and a hook may hold a token.
    pub(crate) command: String,
    pub(crate) summary: String,
    pub(crate) outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Done,
    Incomplete,
    Refused,
    Failed,
}

impl Outcome {
    pub(crate) fn of(error: Option<&Error>) -> Self {
        match error.map(Error::kind) {
            None => Self::Done,
            Some(ErrorKind::Incomplete) => Self::Incomplete,
            Some(ErrorKind::Refused) => Self::Refused,
            Some(_) => Self::Failed,
        }
    }
}

display_as_serialized!(Outcome);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_newest_entries_are_kept() {
        let mut history = History::default();
        for second in 0..1005 {
            history.push(Entry {
                time: Timestamp::from_unix(second),
                user: "root".into(),
                command: "init".into(),
                summary: "é".repeat(1001),
                outcome: Outcome::Done,
            });
        }
        let entries = history.into_entries();
        assert_eq!((entries.len(), entries[0].time.unix(), entries[0].summary.chars().count()), (1000, 5, 1003));
    }
}
