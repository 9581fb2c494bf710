//! What comes back from a node. It is untrusted, so all of it is bounded.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::process::{ChildStderr, ChildStdout};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use crate::support::lines::Lines;
use crate::{Error, Result};

/// For one call. A control-plane node's longest answer is some 20 KiB, and a list of 5,000 nodes half a MiB.
const MAX_OUTPUT: usize = 2 << 20;
/// Under `-v`, stderr has the node's log, with every line of a hook. None of it is held.
const MAX_LOG: usize = 64 << 20;
const COMPLAINTS_KEPT: usize = 4;
const CHUNK: usize = 16 << 10;

pub(super) struct Output {
    node: String,
    stdout: ChildStdout,
    stderr: Option<ChildStderr>,
    unread: VecDeque<u8>,
    /// How much of `unread` is known to hold no line's end.
    searched: usize,
    /// The bytes on stdout and on stderr since the call began.
    received: [usize; 2],
    lines: Lines,
    /// The last lines on stderr, where ssh says why it failed.
    pub(super) complaints: VecDeque<String>,
}

pub(super) enum Arrival {
    Line(Vec<u8>),
    Nothing,
    End,
}

impl Output {
    pub(super) fn new(node: &str, stdout: ChildStdout, stderr: ChildStderr) -> Self {
        let (unread, searched, received, lines, complaints) = Default::default();
        Self { node: node.into(), stdout, stderr: Some(stderr), unread, searched, received, lines, complaints }
    }

    pub(super) fn begin_call(&mut self) {
        self.received = [self.unread.len(), 0];
        self.complaints.clear();
    }

    /// Waits up to `patience` for more.
    pub(super) fn next(&mut self, patience: Duration) -> Result<Arrival> {
        if let Some(end) = self.unread.range(self.searched..).position(|byte| *byte == b'\n') {
            let end = end + std::mem::take(&mut self.searched);
            return Ok(Arrival::Line(self.unread.drain(..=end).collect()));
        }
        self.searched = self.unread.len();
        let failed = |cause: io::Error| Error::failed(format!("cannot read from ssh: {cause}")).caused_by(cause);
        let is_open = self.read(patience).map_err(failed)?;
        let max_stderr = if tracing::enabled!(tracing::Level::INFO) { MAX_LOG } else { MAX_OUTPUT };
        if self.received[0] > MAX_OUTPUT || self.received[1] > max_stderr {
            self.unread = VecDeque::new();
            self.searched = 0;
            return Err(Error::failed("it sent far more output than any answer takes, so it was cut off")
                .with_hint("check what that node's login shell prints, and what runs there as daytwo"));
        }
        if is_open {
            return Ok(Arrival::Nothing);
        }
        let last = self.lines.finish();
        self.complain(last);
        Ok(Arrival::End)
    }

    /// False once stdout has ended, and stderr has nothing more to say.
    fn read(&mut self, patience: Duration) -> io::Result<bool> {
        let mut polled = vec![PollFd::new(&self.stdout, PollFlags::IN)];
        polled.extend(self.stderr.iter().map(|stderr| PollFd::new(stderr, PollFlags::IN)));
        match poll(&mut polled, Some(&Timespec::try_from(patience).map_err(io::Error::other)?)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(cause) => return Err(cause.into()),
        }
        let [stdout_has_news, stderr_has_news] =
            [0, 1].map(|place| polled.get(place).is_some_and(|pipe| !pipe.revents().is_empty()));
        let mut chunk = [0; CHUNK];
        if let Some(stderr) = self.stderr.as_mut().filter(|_| stderr_has_news) {
            let read = stderr.read(&mut chunk)?;
            self.stderr.take_if(|_| read == 0);
            self.received[1] += read;
            let lines = self.lines.push(chunk.split_at(read).0);
            self.complain(lines);
        }
        if !stdout_has_news {
            return Ok(true);
        }
        let read = self.stdout.read(&mut chunk)?;
        self.received[0] += read;
        self.unread.extend(chunk.split_at(read).0);
        Ok(read > 0 || stderr_has_news)
    }

    fn complain(&mut self, lines: impl IntoIterator<Item = String>) {
        for line in lines {
            tracing::info!("{}: {line}", self.node);
            self.complaints.push_front(line.trim().into());
            self.complaints.truncate(COMPLAINTS_KEPT);
        }
    }
}
