//! The frame around every change: blocks, lock, prompt, Ctrl-C and history, each written once.
//!
//! An operation reads downward: `begin`, plan, return the plan if this is a dry run, `confirm`, a `step` for each
//! write with a `wait` for its effect, and `finish`.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use super::Cluster;
use crate::state::State;
use crate::state::file::Edit;
use crate::state::history::{Entry, Outcome};
use crate::support::files;
use crate::support::lock::Lock;
use crate::support::wait::{self, Wait, Waiter};
use crate::{Error, ErrorKind, Result};

/// The blocks that stop an operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BlockedBy {
    /// Certificates are never blocked: they would expire.
    Nothing,
    Changes,
    /// And changes.
    Removals,
}

pub(crate) struct Operation<'a> {
    pub(crate) cluster: &'a Cluster,
    /// How long each wait may last.
    pub(crate) timeout: Duration,
    /// What the history calls it.
    command: &'static str,
    blocked_by: BlockedBy,
    locks: Vec<Lock>,
    /// The writes that were made, or may have been, and were not taken back.
    writes: AtomicUsize,
    defers_interrupt: AtomicBool,
    history_has_failure: AtomicBool,
}

impl Cluster {
    pub(crate) fn begin(&self, command: &'static str, blocked_by: BlockedBy, timeout: Duration) -> Operation<'_> {
        tracing::info!("{command} on cluster {} ({})", self.state.cluster_name(), self.state.path().display());
        let (locks, writes, defers_interrupt, history_has_failure) = Default::default();
        Operation { cluster: self, timeout, command, blocked_by, locks, writes, defers_interrupt, history_has_failure }
    }
}

impl<'a> Operation<'a> {
    /// The state file, unless it holds a block.
    pub(crate) fn read_state(&self) -> Result<State> {
        let state = self.cluster.state.read()?;
        self.check_blocks(&state).map(|()| state)
    }

    /// The same under the state lock, for `commit`. No hook or wait may run while it is held.
    pub(crate) fn edit_state(&self) -> Result<Edit> {
        let edit = self.cluster.state.edit()?;
        self.check_blocks(&edit.state).map(|()| edit)
    }

    pub(crate) fn check_blocks(&self, state: &State) -> Result<()> {
        match self.blocked_by {
            BlockedBy::Nothing => Ok(()),
            BlockedBy::Changes => state.blocks.allow_change(),
            BlockedBy::Removals => state.blocks.allow_removal(),
        }
    }

    /// Keeps out other runs that take the lock of this name, beside the state file, until this one is over.
    pub(crate) fn lock(&mut self, name: &str) -> Result<()> {
        self.locks.push(Lock::acquire(&files::hidden_sibling(&self.cluster.state.real_path(), name), Duration::ZERO)?);
        Ok(())
    }

    /// Shows the plan and asks, unless the caller has said `yes` beforehand.
    pub(crate) fn confirm(&self, plan: &[String], yes: bool) -> Result<()> {
        if yes {
            plan.iter().for_each(|line| self.say(line));
            return Ok(());
        }
        let cluster = self.cluster.state.cluster_name();
        match self.cluster.operator.confirm(plan, &format!("Do this on cluster {cluster}?")) {
            Some(true) => Ok(()),
            Some(false) => Err(Error::refused("cancelled; nothing was changed")),
            None => Err(Error::usage(format!("this changes cluster {cluster}, and there is no terminal to ask on"))
                .with_hint("see the plan with --dry-run, then add --yes")),
        }
    }

    /// Makes one write, unless Ctrl-C or a block has come since the last. `what` is like "draining w1".
    ///
    /// An error from `write` means that nothing changed, unless it is `Incomplete`.
    pub(crate) fn step<T>(&self, what: &str, write: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check_may_go_on(what)?;
        tracing::info!("{what}");
        let started = self.cluster.clock.elapsed();
        let result = write();
        tracing::debug!("{what} took {:.1?}", self.cluster.clock.elapsed().saturating_sub(started));
        if result.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Incomplete) {
            self.writes.fetch_add(1, Ordering::SeqCst);
        }
        result
    }

    /// Lets the steps in `work` start after Ctrl-C, where stopping before them would leave something that the same
    /// command could not finish. Blocks still stop them.
    pub(crate) fn uninterrupted<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = self.defers_interrupt.swap(true, Ordering::SeqCst);
        let result = work();
        self.defers_interrupt.store(outer, Ordering::SeqCst);
        result
    }

    /// Takes one step back. Neither Ctrl-C nor a block stands in the way of that.
    pub(crate) fn undo(&self, what: &str, write: impl FnOnce() -> Result<()>) -> Result<()> {
        tracing::info!("{what}");
        write()?;
        let _ = self.writes.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |writes| writes.checked_sub(1));
        Ok(())
    }

    /// What `step` checks. A prompt, a hook or a wait may have lasted long enough for a block to be set.
    pub(crate) fn check_may_go_on(&self, what: &str) -> Result<()> {
        self.cluster.interrupt.listen();
        if self.cluster.interrupt.is_raised() && !self.defers_interrupt.load(Ordering::SeqCst) {
            return Err(wait::interrupted(&format!("before {what}")));
        }
        if self.blocked_by == BlockedBy::Nothing {
            return Ok(());
        }
        self.cluster.state.read_if_present()?.map_or(Ok(()), |state| self.check_blocks(&state))
    }

    /// `what` completes "Waiting for ...".
    pub(crate) fn wait(&self, what: impl Into<String>) -> Wait<'a> {
        self.waiter().wait(what, self.timeout)
    }

    pub(crate) fn waiter(&self) -> Waiter<'a> {
        self.cluster.waiter()
    }

    pub(crate) fn say(&self, message: &str) {
        self.cluster.operator.step(message);
    }

    pub(crate) fn warn(&self, message: &str) {
        self.cluster.operator.warn(message);
    }

    /// Writes a change to the state file together with its history entry.
    pub(crate) fn commit(&self, mut edit: Edit, summary: impl Into<String>, outcome: Outcome) -> Result<()> {
        let (time, user) = (self.cluster.clock.now(), self.cluster.environment.user());
        let entry = Entry { time, user, command: self.command.into(), summary: summary.into(), outcome };
        tracing::info!("writing {}: {}", edit.path().display(), entry.summary);
        edit.state.history.push(entry);
        edit.commit()?;
        self.history_has_failure.store(outcome != Outcome::Done, Ordering::SeqCst);
        self.writes.fetch_add(1, Ordering::SeqCst);
        Ok(())
    }

    /// Adds a change that was made elsewhere to the history, if there is a state file. The change has happened
    /// either way, so a failure here only warns.
    pub(crate) fn record(&self, summary: impl Into<String>, outcome: Outcome) {
        self.record_with(|edit| self.commit(edit, summary, outcome));
    }

    /// The same, for a `commit` that notes more in the state than the entry.
    pub(crate) fn record_with(&self, commit: impl FnOnce(Edit) -> Result<()>) {
        if self.cluster.state.path().exists()
            && let Err(error) = self.cluster.state.edit().and_then(commit)
        {
            self.warn(&format!("this was not added to the history: {error}"));
        }
    }

    /// Ends the operation, and adds `summary` of what was done to the history.
    ///
    /// `Err` when it failed with nothing changed. Else any error is `Incomplete`, and belongs in the report.
    pub(crate) fn finish(self, summary: String, result: Result<()>) -> Result<Option<Error>> {
        let error = match result {
            Ok(()) => None,
            Err(error) if self.writes.load(Ordering::SeqCst) == 0 && error.kind() != ErrorKind::Incomplete => {
                return Err(error);
            }
            Err(error) => Some(error.with_kind(ErrorKind::Incomplete)),
        };
        let parts = [Some(summary), error.as_ref().map(ToString::to_string)];
        let parts: Vec<_> = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect();
        if !parts.is_empty() && !self.history_has_failure.load(Ordering::SeqCst) {
            self.record(parts.join("; "), Outcome::of(error.as_ref()));
        }
        Ok(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::block::BlockKind;

    fn cluster() -> (tempfile::TempDir, Cluster) {
        let folder = tempfile::tempdir().unwrap();
        let cluster = Cluster::at(folder.path().join("prod.json"));
        cluster.state.edit_or_create().unwrap().commit().unwrap();
        (folder, cluster)
    }

    fn begin(cluster: &Cluster, blocked_by: BlockedBy) -> Operation<'_> {
        cluster.begin("node rm", blocked_by, Duration::ZERO)
    }

    fn history(cluster: &Cluster) -> Vec<(String, Outcome)> {
        let entries = cluster.state.read().unwrap().history.into_entries();
        entries.into_iter().map(|entry| (entry.summary, entry.outcome)).collect()
    }

    #[test]
    fn a_refusal_is_one_only_while_no_write_is_left_behind() {
        let (_folder, cluster) = cluster();
        let op = begin(&cluster, BlockedBy::Changes);
        op.step("marking", || Ok(())).unwrap();
        op.undo("unmarking", || Ok(())).unwrap();
        let refused = op.step("removing", || Err(Error::refused("no")));
        assert_eq!(op.finish(String::new(), refused), Err(Error::refused("no")));
        assert_eq!(history(&cluster), []);

        let op = begin(&cluster, BlockedBy::Changes);
        op.step("marking", || Ok(())).unwrap();
        assert_eq!(op.finish("marked".into(), Err(Error::refused("no"))), Ok(Some(Error::incomplete("no"))));
        assert_eq!(history(&cluster), [("marked; no".into(), Outcome::Incomplete)]);
    }

    #[test]
    fn a_block_that_is_set_meanwhile_stops_the_next_step_of_those_it_binds() {
        let (_folder, cluster) = cluster();
        let operations = [BlockedBy::Nothing, BlockedBy::Changes, BlockedBy::Removals].map(|by| begin(&cluster, by));
        for (block, expected) in [(BlockKind::Remove, [true, true, false]), (BlockKind::All, [true, false, false])] {
            let mut edit = cluster.state.edit().unwrap();
            edit.state.blocks.0 = [(block, String::new())].into();
            edit.commit().unwrap();
            assert_eq!(operations.each_ref().map(|op| op.step("writing", || Ok(())).is_ok()), expected);
        }
    }

    #[test]
    fn after_ctrl_c_no_step_starts() {
        let (_folder, cluster) = cluster();
        cluster.interrupt.raise();
        let error = begin(&cluster, BlockedBy::Nothing).step::<()>("removing w1", || unreachable!()).unwrap_err();
        assert_eq!((error.kind(), error.message()), (ErrorKind::Incomplete, "interrupted before removing w1"));
    }

    #[test]
    fn a_lock_lasts_as_long_as_its_operation() {
        let (_folder, cluster) = cluster();
        let (mut first, mut second) = (begin(&cluster, BlockedBy::Nothing), begin(&cluster, BlockedBy::Nothing));
        first.lock("ha-lock").unwrap();
        assert_eq!(second.lock("ha-lock").unwrap_err().kind(), ErrorKind::Conflict);
        first.finish(String::new(), Ok(())).unwrap();
        second.lock("ha-lock").unwrap();
    }
}
