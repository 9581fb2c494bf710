//! What the guards say of taking some hosts away.

use serde::Serialize;

use crate::support::text::list;
use crate::{Error, Result};

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Verdict {
    /// What is left without them, in numbers.
    pub(crate) checks: Vec<String>,
    /// What stops meanwhile, and could not be spared on any other day either.
    pub(crate) pauses: Vec<String>,
    #[serde(skip)]
    pub(crate) refusals: Vec<Error>,
}

impl Verdict {
    pub(crate) fn refuse(&mut self, reason: impl Into<String>, hint: impl Into<String>) {
        self.refusals.push(Error::refused(reason).with_hint(hint));
    }

    pub(super) fn add(&mut self, other: Self) {
        self.checks.extend(other.checks);
        self.pauses.extend(other.pauses);
        self.refusals.extend(other.refusals);
    }

    pub(crate) fn reasons(&self) -> String {
        self.refusals.iter().map(Error::message).collect::<Vec<_>>().join("; ")
    }

    /// One refusal with every reason.
    pub(crate) fn check<'a>(&self, hosts: impl IntoIterator<Item = &'a str>) -> Result<()> {
        if self.refusals.is_empty() {
            return Ok(());
        }
        let mut hints: Vec<_> = self.refusals.iter().filter_map(Error::hint).collect();
        hints.dedup();
        Err(Error::refused(format!("the cluster cannot spare {}: {}", list(hosts), self.reasons()))
            .with_hint(hints.join("; ")))
    }
}
