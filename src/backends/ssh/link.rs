//! One connection to daytwo on a node.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use serde::de::{DeserializeOwned, IgnoredAny};

use super::output::{Arrival, Output};
use super::wire::{self, Call, Envelope, Frame, HEARTBEAT};
use crate::support::interrupt::Interrupt;
use crate::support::wait::{self, Waiter};
use crate::support::{duration, process};
use crate::{Error, ErrorKind, Result};

/// ssh's own timeout does not reach a jump host, nor a login shell that hangs.
const LOGIN_DEADLINE: Duration = Duration::from_secs(30);
/// Enough for a line of 1 Mbit/s that a few nodes share.
const SENDING_DEADLINE: Duration = Duration::from_secs(600);
/// Longer than the deadlines within any call that only reads.
const READ_DEADLINE: Duration = Duration::from_secs(90);
/// For ssh to end by itself, which keeps a reset out of sshd's log.
const PARTING_TIME: Duration = Duration::from_millis(500);
/// How soon Ctrl-C is noticed.
const TICK: Duration = Duration::from_millis(100);
/// Of one call's steps and warnings, those past this are not shown.
const MOST_NOTES: usize = 200;
const LONGEST_NOTE: usize = 2000;

pub(crate) struct Link {
    node: String,
    child: Child,
    /// `None` once the node has been told to stop.
    input: Option<Sender<Input>>,
    output: Output,
    /// A plan and its run give the same warnings.
    warned_of: HashSet<String>,
    /// Why nothing more can be asked.
    failure: Option<Error>,
}

enum Input {
    Text(String),
    Program(File),
    /// Before daytwo runs there, a heartbeat would end up among the program's bytes.
    StartHeartbeat,
}

impl Link {
    /// `command` must make a session of its own.
    pub(super) fn spawn(node: &str, mut command: Command) -> Result<Self> {
        let program = command.get_program().to_string_lossy().into_owned();
        let mut spawn = || {
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
            let mut child = command.spawn()?;
            let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
            let ((stdin, stdout), stderr) = pipes.ok_or_else(|| io::Error::other("it has no pipes"))?;
            let ((input, inputs), output) = (mpsc::channel(), Output::new(node, stdout, stderr));
            let link =
                Self { node: node.into(), child, input: Some(input), output, warned_of: HashSet::new(), failure: None };
            // A node that does not read must not hold up the caller.
            thread::Builder::new().spawn(move || feed(stdin, &inputs))?;
            Ok(link)
        };
        spawn().map_err(|cause: io::Error| Error::failed(format!("cannot run {program}: {cause}")).caused_by(cause))
    }

    /// Has the node's shell run `script`, and waits until daytwo answers there.
    pub(super) fn start(
        &mut self,
        script: String,
        program: fn() -> io::Result<File>,
        interrupt: &Interrupt,
    ) -> Result<()> {
        self.send(Input::Text(script));
        let (started, mut deadline) = (Instant::now(), LOGIN_DEADLINE);
        let result = loop {
            match self.next_frame::<IgnoredAny>(started, deadline) {
                Ok(Some(Frame::Ready)) => break Ok(()),
                Ok(Some(Frame::Send)) if deadline != SENDING_DEADLINE => {
                    tracing::warn!("Sending daytwo to {}", self.node);
                    deadline = SENDING_DEADLINE;
                    self.send(Input::Program(program().map_err(|cause| Error::failed(cause.to_string()))?));
                }
                Ok(Some(_)) => break Err(out_of_turn()),
                Ok(None) if interrupt.is_raised() => break Err(wait::interrupted("while logging in")),
                Ok(None) => {}
                Err(error) => break Err(error),
            }
        };
        result.map(|()| self.send(Input::StartHeartbeat)).inspect_err(|error| self.fail(error))
    }

    /// sshd drops logins past `MaxStartups` before it says anything, and those are worth another try.
    pub(super) fn was_turned_away(&self) -> bool {
        let says = |words| self.output.complaints.iter().any(|line| line.contains(words));
        says("kex_exchange_identification") && !says("open failed") && !says("ssh: ") && !says("Permission denied")
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.failure.is_some()
    }

    /// For a call that only reads, or writes at once.
    pub(crate) fn ask<C: Call>(&mut self, call: &C, waiter: Waiter<'_>) -> Result<C::Answer> {
        self.ask_within(call, READ_DEADLINE, waiter)
    }

    /// The node's steps and warnings go to the operator. After Ctrl-C it stops where that is safe, and still answers.
    ///
    /// When the connection is lost the error is `Incomplete`, since the node may have done the work.
    pub(crate) fn ask_within<C: Call>(
        &mut self,
        call: &C,
        deadline: Duration,
        waiter: Waiter<'_>,
    ) -> Result<C::Answer> {
        if waiter.interrupt.is_raised() {
            return Err(wait::interrupted("before its next step"));
        }
        self.failure.clone().map_or(Ok(()), Err)?;
        self.output.begin_call();
        self.send(Input::Text(wire::encode(&Envelope { call: C::NAME.into(), with: call })?));
        let started = Instant::now();
        let answer =
            self.await_answer(started, deadline, waiter).map_err(|error| error.with_kind(ErrorKind::Incomplete));
        tracing::debug!("{}: {} took {} ms", self.node, C::NAME, started.elapsed().as_millis());
        answer.inspect_err(|error| self.fail(error))?
    }

    /// The outer error is the connection's, and the inner one the node's own.
    fn await_answer<T: DeserializeOwned>(
        &mut self,
        started: Instant,
        deadline: Duration,
        waiter: Waiter<'_>,
    ) -> Result<Result<T>> {
        let mut notes = 0;
        loop {
            self.input.take_if(|_| waiter.interrupt.is_raised());
            let (text, is_warning) = match self.next_frame(started, deadline)? {
                Some(Frame::Answer(answer)) => return Ok(Ok(answer)),
                Some(Frame::Error(error)) => return Ok(Err(error)),
                Some(Frame::Step(text)) => (text, false),
                Some(Frame::Warning(text)) => (text, true),
                Some(Frame::Send | Frame::Ready) => return Err(out_of_turn()),
                None => continue,
            };
            notes += 1;
            let line = format!("{}: {}", self.node, text.chars().take(LONGEST_NOTE).collect::<String>());
            match is_warning {
                _ if notes > MOST_NOTES => {}
                false => waiter.operator.step(&line),
                true if self.warned_of.insert(text) => waiter.operator.warn(&line),
                true => {}
            }
        }
    }

    /// `None` when none has come for a moment, or some other line has.
    fn next_frame<T: DeserializeOwned>(&mut self, started: Instant, deadline: Duration) -> Result<Option<Frame<T>>> {
        if started.elapsed() > deadline {
            return Err(Error::failed(format!("no answer within {}", duration::exact(deadline))));
        }
        match self.output.next(TICK)? {
            Arrival::Line(line) => Frame::parse(&line).transpose(),
            Arrival::Nothing => Ok(None),
            Arrival::End => {
                let complaints = &self.output.complaints;
                // Through a jump host, ssh's last words say only that the connection has closed.
                let first_cause =
                    complaints.iter().find(|line| line.contains("open failed") || line.starts_with("ssh: "));
                let reason = first_cause.or(complaints.front()).map_or("the connection ended", String::as_str);
                Err(Error::failed(reason.trim_end_matches('.')))
            }
        }
    }

    /// If the pipe is broken, the node's output tells why.
    fn send(&self, input: Input) {
        let _ = self.input.as_ref().map(|sender| sender.send(input));
    }

    fn fail(&mut self, error: &Error) {
        (self.failure, self.input) = (Some(error.clone()), None);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.input = None;
        let started = Instant::now();
        while !self.is_lost() && started.elapsed() < PARTING_TIME {
            if matches!(self.output.next(TICK), Ok(Arrival::End) | Err(_)) {
                break;
            }
        }
        process::kill(&mut self.child);
    }
}

fn feed(mut stdin: ChildStdin, inputs: &Receiver<Input>) -> io::Result<()> {
    let mut beats = false;
    loop {
        match inputs.recv_timeout(HEARTBEAT) {
            Ok(Input::Text(text)) => stdin.write_all(text.as_bytes())?,
            Ok(Input::Program(mut file)) => drop(io::copy(&mut file, &mut stdin)?),
            Ok(Input::StartHeartbeat) => beats = true,
            Err(RecvTimeoutError::Timeout) if beats => stdin.write_all(b"\n")?,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}

fn out_of_turn() -> Error {
    Error::failed("it answered out of turn")
}
