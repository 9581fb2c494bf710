//! Child processes with a deadline and no terminal.

mod pipes;

use std::fmt;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::ops::ControlFlow;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use process_wrap::std::{CommandWrap, CommandWrapper, ProcessSession};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Pid, Signal, kill_process_group};

use self::pipes::Pipes;
use super::duration;
use super::lines::Lines;

/// An answer is held in memory, so a child that never stops printing has to be stopped.
const MAX_STDOUT: usize = 1 << 30;
const MAX_STDERR: usize = 1 << 20;

pub(crate) struct Finished {
    pub(crate) ending: Ending,
    pub(crate) stdout: Vec<u8>,
    /// Only its end, if it was long.
    pub(crate) stderr: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Exited(i32),
    Signalled(i32),
    TimedOut(Duration),
    Flooded,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with status {code}"),
            Self::Signalled(signal) => write!(f, "was killed by signal {signal}"),
            Self::TimedOut(limit) => write!(f, "did not finish within {}", duration::exact(*limit)),
            Self::Flooded => f.write_str("printed more than 1 GiB"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

/// Runs `command` with `input` on its standard input, and keeps its answer.
pub(crate) fn run(command: Command, input: &[u8], timeout: Duration) -> io::Result<Finished> {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let ending = follow(command, input, timeout, |stream, bytes| {
        match stream {
            Stream::Stdout if stdout.len() + bytes.len() > MAX_STDOUT => return ControlFlow::Break(Ending::Flooded),
            Stream::Stdout => stdout.extend(bytes),
            Stream::Stderr => {
                stderr.extend(bytes);
                if stderr.len() > MAX_STDERR {
                    stderr.drain(..stderr.len() - MAX_STDERR / 2);
                }
            }
        }
        ControlFlow::Continue(())
    })?;
    Ok(Finished { ending, stdout, stderr })
}

/// What a command that must succeed prints. The error completes "`COMMAND` ...", and holds no secret.
pub(crate) fn output(command: Command, input: &[u8], timeout: Duration) -> Result<String, String> {
    /// kubeadm and Go's flag parser put advice after the cause.
    const LAST_LINES: usize = 3;
    let program = command.get_program().to_string_lossy().into_owned();
    let finished = run(command, input, timeout).map_err(|cause| format!("cannot run: {program}: {cause}"))?;
    let said = Lines::default().push(&[finished.stderr, b"\n".into()].concat());
    said.iter().for_each(|line| tracing::info!("{program}: {line}"));
    match (finished.ending, said.split_at(said.len().saturating_sub(LAST_LINES)).1) {
        (Ending::Exited(0), _) => Ok(String::from_utf8_lossy(&finished.stdout).into()),
        (ending, []) => Err(ending.to_string()),
        (ending, last) => Err(format!("{ending}: {}", last.iter().map(|it| it.trim()).collect::<Vec<_>>().join(" "))),
    }
}

/// Runs `command`, and hands its output to `on_output` as it is written.
///
/// At the deadline, or when `on_output` breaks, it is killed with its children. Only the command itself is waited for,
/// and not a daemon that it leaves behind.
pub(crate) fn follow(
    mut command: Command,
    input: &[u8],
    timeout: Duration,
    mut on_output: impl FnMut(Stream, &[u8]) -> ControlFlow<Ending>,
) -> io::Result<Ending> {
    let mut pipes = Pipes::attach(&mut command)?;
    let mut child = detach(&mut command)?.stdin(memory_file(input)?).spawn()?;
    // It holds a copy of each pipe's writing end.
    drop(command);
    let ending = watch(&mut child, &mut pipes, timeout, &mut on_output);
    if !matches!(ending, Ok(Ending::Exited(_) | Ending::Signalled(_))) {
        kill(&mut child);
    }
    match ending? {
        Ending::Flooded => Ok(Ending::Flooded),
        ending => Ok(pipes.read(Duration::ZERO, &mut on_output)?.break_value().unwrap_or(ending)),
    }
}

/// Gives `command` a session of its own. Ctrl-C then reaches only us and never cuts a step in half, and a prompt on
/// `/dev/tty` fails at once, where a mere process group would be stopped until its deadline.
pub(crate) fn detach(command: &mut Command) -> io::Result<&mut Command> {
    // Only the library's `setsid` is wanted, so that the child stays a plain one, also under tokio.
    ProcessSession.pre_spawn(command, &CommandWrap::from(Command::new("")))?;
    Ok(command)
}

fn watch(
    child: &mut Child,
    pipes: &mut Pipes,
    timeout: Duration,
    on_output: &mut impl FnMut(Stream, &[u8]) -> ControlFlow<Ending>,
) -> io::Result<Ending> {
    let started = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status.code().map_or(Ending::Signalled(status.signal().unwrap_or_default()), Ending::Exited));
        }
        if started.elapsed() >= timeout {
            return Ok(Ending::TimedOut(timeout));
        }
        let patience = (started.elapsed() / 10).clamp(Duration::from_millis(1), Duration::from_millis(20));
        if let ControlFlow::Break(ending) = pipes.read(patience, on_output)? {
            return Ok(ending);
        }
    }
}

/// Ends a child that was detached, with its own children.
pub(crate) fn kill(child: &mut Child) {
    // A child that became another user may be out of our reach, and waiting for it would never end.
    if kill_process_group(Pid::from_child(child), Signal::KILL).is_ok() {
        let _ = child.wait();
    }
}

/// Unlike a pipe, it cannot block us when the child does not read.
fn memory_file(contents: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create("daytwo", MemfdFlags::CLOEXEC)?);
    file.write_all(contents)?;
    file.rewind()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    const AMPLE: Duration = Duration::from_secs(60);

    fn sh(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    }

    #[test]
    fn keeps_the_streams_apart_and_reports_the_status() {
        let finished = run(sh("cat; printf err >&2; exit 3"), b"in", AMPLE).unwrap();
        assert_eq!(
            (finished.ending, &*finished.stdout, &*finished.stderr),
            (Ending::Exited(3), &b"in"[..], &b"err"[..])
        );
    }

    #[test]
    fn opening_a_stream_by_its_name_erases_nothing() {
        let finished = run(sh("for n in 1 2; do echo $n >/dev/stdout; echo $n | tee /dev/stderr; done"), b"", AMPLE);
        let Finished { stdout, stderr, .. } = finished.unwrap();
        assert_eq!((&*stdout, &*stderr), (&b"1\n1\n2\n2\n"[..], &b"1\n2\n"[..]));
    }

    #[test]
    fn a_long_answer_is_whole_and_a_long_complaint_keeps_its_end() {
        let script = "head -c 5000000 /dev/zero | tee /dev/stderr; printf end >&2";
        let Finished { stdout, stderr, .. } = run(sh(script), b"", AMPLE).unwrap();
        assert_eq!(stdout.len(), 5_000_000);
        assert!(stderr.len() <= MAX_STDERR && stderr.ends_with(b"end"));
    }

    #[test]
    fn output_is_handed_on_while_the_command_still_runs() {
        let ending = follow(sh("echo first; sleep 600"), b"", AMPLE, |stream, bytes| {
            assert_eq!((stream, bytes), (Stream::Stdout, &b"first\n"[..]));
            ControlFlow::Break(Ending::Flooded)
        });
        assert_eq!(ending.unwrap(), Ending::Flooded);
    }

    #[test]
    fn a_command_ends_at_its_deadline_whether_it_is_silent_or_not() {
        let limit = Duration::from_millis(50);
        for script in ["sleep 600 & sleep 600", "yes >&2", "exec >&- 2>&-; sleep 600"] {
            assert_eq!(run(sh(script), b"", limit).unwrap().ending, Ending::TimedOut(limit));
        }
    }
}
