//! The node's end of a link: calls come on standard input, and frames go to standard output.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};
use std::thread;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::Serialize;
use serde_json::value::RawValue;

use super::wire::{self, Call, Envelope, Frame, LONGEST_SILENCE, MARK};
use crate::support::files::MIB;
use crate::support::interrupt::Interrupt;
use crate::support::lock::Lock;
use crate::support::operator::Operator;
use crate::{Error, Result};

/// The daytwo that started this one.
pub(crate) struct Caller {
    requests: Receiver<Request>,
    lock: Arc<OnceLock<Lock>>,
}

/// A call that has not been told apart yet.
pub(crate) struct Request(Envelope<Box<RawValue>>);

/// Passes steps and warnings on to the caller's operator.
pub(crate) struct RemoteOperator;

impl Caller {
    /// When the caller leaves or falls silent, `interrupt` is raised, as if by Ctrl-C.
    pub(crate) fn greet(interrupt: &Interrupt) -> Result<Self> {
        let ((sender, requests), lock) = (mpsc::channel(), Arc::<OnceLock<Lock>>::default());
        let (interrupt, held) = (interrupt.clone(), lock.clone());
        let listen = move || {
            if let Err(cause) = read_requests(&sender, &held) {
                tracing::info!("the caller is gone: {cause}");
            }
            interrupt.raise();
        };
        thread::Builder::new()
            .spawn(listen)
            .map_err(|cause| Error::failed(format!("cannot start a thread: {cause}")))?;
        write(&Frame::<()>::Ready);
        Ok(Self { requests, lock })
    }

    /// `None` once the caller has gone.
    pub(crate) fn next_request(&self) -> Option<Request> {
        self.requests.recv().ok()
    }

    /// Holds `lock` until this process ends, and touches it at each heartbeat.
    pub(crate) fn hold(&self, lock: Lock) {
        let _ = self.lock.set(lock);
    }
}

impl Request {
    /// Answers with `work` if this is a `C`, and says whether it was.
    pub(crate) fn serve<C: Call>(&self, work: impl FnOnce(C) -> Result<C::Answer>) -> bool {
        if self.0.call != C::NAME {
            return false;
        }
        let call = serde_json::from_str(self.0.with.get()).map_err(|cause| too_old(&cause));
        write(&call.and_then(work).map_or_else(Frame::Error, Frame::Answer));
        true
    }

    pub(crate) fn refuse_as_unknown(&self) {
        write(&Frame::<()>::Error(too_old(&self.0.call)));
    }
}

impl Operator for RemoteOperator {
    fn step(&self, message: &str) {
        write(&Frame::<()>::Step(message.into()));
    }

    fn warn(&self, message: &str) {
        write(&Frame::<()>::Warning(message.into()));
    }
}

fn too_old(what: &impl std::fmt::Display) -> Error {
    Error::failed(format!("the daytwo there, {}, cannot do this: {what}", env!("CARGO_PKG_VERSION")))
        .with_hint("install the same release on that node")
}

/// A failure is ignored: the work must reach a safe end even with nobody left to tell.
fn write(frame: &Frame<impl Serialize>) {
    let line = wire::encode(frame).or_else(|error| wire::encode(&Frame::<()>::Error(error))).unwrap_or_default();
    // A start-up file may have left a line unfinished.
    let mut stdout = io::stdout().lock();
    let _ = stdout.write_all(format!("\n{MARK}{line}").as_bytes()).and_then(|()| stdout.flush());
}

fn read_requests(sender: &Sender<Request>, lock: &OnceLock<Lock>) -> io::Result<()> {
    let mut input = BufReader::new(ImpatientStdin);
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(MIB).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        lock.get().inspect(|lock| lock.touch());
        if line != b"\n" && sender.send(Request(serde_json::from_slice(&line)?)).is_err() {
            return Ok(());
        }
    }
}

struct ImpatientStdin;

impl Read for ImpatientStdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (stdin, patience) = (io::stdin(), Timespec::try_from(LONGEST_SILENCE).map_err(io::Error::other)?);
        match poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&patience))? {
            0 => Err(io::ErrorKind::TimedOut.into()),
            _ => Ok(rustix::io::read(&stdin, buffer)?),
        }
    }
}
