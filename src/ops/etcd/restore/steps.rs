//! The steps of a restore. Each is over on every node before the next begins on any.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::calls::{Build, Enter, Measure, NewEtcd, ReadPiece, Settle, Step, Stepped, WithoutALeader, WritePiece};
use super::report::SetAside;
use crate::backends::etcd::data_dir::read_piece;
use crate::backends::ssh::{Blob, Call};
use crate::etcd::restore::{Restore, Source};
use crate::etcd::snapshot::Checksum;
use crate::ops::Operation;
use crate::ops::hosts::{Remote, side_by_side};
use crate::support::text::{byte_size, list};
use crate::support::transfer::Transfer;
use crate::support::wait::{Poll, WaitError};
use crate::{Error, ErrorKind, Result};

/// A node's own waits in one call: one for each of three pods, and some room.
const WAITS_IN_A_CALL: u32 = 4;
const LEAST_DEADLINE: Duration = Duration::from_secs(120);
/// A Lease lasts 15 s by default.
const LONGEST_ELECTION: Duration = Duration::from_secs(60);

pub(super) struct Steps<'a> {
    pub(super) op: &'a Operation<'a>,
    pub(super) restore: &'a Restore,
    /// In the order of the restore's members.
    pub(super) remotes: &'a [Remote<'a>],
    /// Whether this run or an earlier one may have stopped a pod.
    pub(super) has_stopped: AtomicBool,
}

impl Steps<'_> {
    /// The snapshot is sent and the new data made while the cluster still serves.
    pub(super) fn prepare_from_backup(&self, snapshot: &Path, checksum: &Checksum) -> Result<()> {
        self.enter()?;
        self.send(self.remotes.iter().collect(), checksum, |offset| read_piece(snapshot, offset))?;
        self.build(checksum)?;
        self.stop()
    }

    /// A member's database is whole only once it has stopped.
    pub(super) fn prepare_from_survivor(&self) -> Result<()> {
        let is_source = |name: &String| self.restore.source == Source::Survivor(name.clone());
        let place = self.restore.members.iter().position(|member| is_source(&member.name));
        let source =
            place.and_then(|place| self.remotes.get(place)).ok_or_else(|| Error::failed("no source is left"))?;
        self.enter()?;
        self.stop()?;
        let checksum = source.ask_within(&Measure, self.deadline()).map_err(|error| error.about(&source.name))?;
        let others = self.remotes.iter().filter(|remote| remote.name != source.name).collect();
        self.send(others, &checksum, |offset| source.ask(&ReadPiece(offset)).map_err(|it| it.about(&source.name)))?;
        self.build(&checksum)
    }

    pub(super) fn stop(&self) -> Result<()> {
        self.op.check_may_go_on("stopping the control plane")?;
        self.has_stopped.store(true, Ordering::SeqCst);
        self.on_each("Stopping the control plane", &Step::Stop).map(drop)
    }

    /// It fails after Ctrl-C, which has ended the logins.
    pub(super) fn give_up(&self) -> Result<()> {
        tracing::info!("going back to the old data");
        self.ask_each(&Step::GiveUp).map(drop)
    }

    pub(super) fn swap(&self) -> Result<Vec<SetAside>> {
        self.on_each("Replacing etcd's data", &Step::Swap).map(|answers| self.set_aside(answers))
    }

    pub(super) fn start_etcd(&self) -> Result<NewEtcd> {
        self.on_each("Starting etcd", &Step::StartEtcd)?;
        self.ask_first(&Settle)
    }

    pub(super) fn start_api(&self) -> Result<()> {
        self.on_each("Starting the rest of the control plane", &Step::StartApi).map(drop)
    }

    /// The restored Leases name holders that are gone, and the new processes wait them out. Gives a note if it is late.
    pub(super) fn await_leaders(&self) -> Result<Option<String>> {
        let elected = || match self.ask_first(&WithoutALeader) {
            Ok(none) if none.is_empty() => Ok(Poll::Ready(())),
            Ok(names) => Ok(Poll::Pending(format!("{} without a leader", list(&names)))),
            Err(error) => Ok(Poll::tolerating(Err(error))),
        };
        match self.op.waiter().wait("the controllers' elections", LONGEST_ELECTION.min(self.op.timeout)).until(elected)
        {
            Err(WaitError::TimedOut { last, .. }) => {
                Ok(Some(format!("The controllers are not seen to work yet ({last}). See `daytwo status`.")))
            }
            result => Ok(result.map(|()| None)?),
        }
    }

    pub(super) fn end(&self) -> Result<Vec<SetAside>> {
        self.op.step("ending the restore", || self.ask_each(&Step::End)).map(|answers| self.set_aside(answers))
    }

    /// For what any one node can answer.
    pub(super) fn ask_first<C: Call>(&self, call: &C) -> Result<C::Answer> {
        let first = self.remotes.first().ok_or_else(|| Error::failed("no node takes part"))?;
        first.ask(call).map_err(|error| error.about(&first.name))
    }

    fn set_aside(&self, answers: Vec<Stepped>) -> Vec<SetAside> {
        let of = |(remote, stepped): (&Remote<'_>, Stepped)| {
            Some(SetAside { node: remote.name.clone(), path: stepped.set_aside?.to_string_lossy().into() })
        };
        self.remotes.iter().zip(answers).filter_map(of).collect()
    }

    fn enter(&self) -> Result<()> {
        self.op.step("beginning the restore", || self.ask_each(&Enter(self.restore.clone()))).map(drop)
    }

    fn send(&self, to: Vec<&Remote<'_>>, file: &Checksum, read: impl Fn(u64) -> Result<Blob> + Sync) -> Result<()> {
        if to.is_empty() {
            return Ok(());
        }
        self.op.say(&format!("Sending {} to {}", byte_size(file.bytes), list(to.iter().map(|it| &it.name))));
        let transfer = Transfer::new(&*self.op.cluster.operator, "sent", file.bytes.saturating_mul(to.len() as u64));
        let sent = side_by_side(to, |remote| {
            (0..file.bytes).step_by(Blob::SIZE).try_for_each(|offset| {
                let piece = read(offset)?;
                transfer.advance(piece.0.len() as u64);
                remote.ask(&WritePiece(offset, piece)).map_err(|error| error.about(&remote.name))
            })
        });
        sent.into_iter().collect()
    }

    fn build(&self, sent: &Checksum) -> Result<()> {
        self.on_each("Making the new data", &Build(sent.clone())).map(drop)
    }

    fn on_each<C: Call<Answer: Send> + Sync>(&self, doing: &str, call: &C) -> Result<Vec<C::Answer>> {
        self.op.step(&doing.to_lowercase(), || {
            self.op.say(&format!("{doing} on {}", list(self.remotes.iter().map(|remote| &remote.name))));
            self.ask_each(call)
        })
    }

    /// A failure on one node says nothing of what the others have done.
    fn ask_each<C: Call<Answer: Send> + Sync>(&self, call: &C) -> Result<Vec<C::Answer>> {
        let deadline = self.deadline();
        let ask = |remote: &Remote<'_>| remote.ask_within(call, deadline).map_err(|error| error.about(&remote.name));
        let answers: Result<_> = side_by_side(self.remotes.iter().collect(), ask).into_iter().collect();
        answers.map_err(|error| error.with_kind(ErrorKind::Incomplete))
    }

    fn deadline(&self) -> Duration {
        self.op.timeout.saturating_mul(WAITS_IN_A_CALL).max(LEAST_DEADLINE)
    }
}
