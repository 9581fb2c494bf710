//! Child processes with a deadline.

use std::fmt;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Pid, Signal, kill_process_group};

use super::duration;

/// Output is held in memory, so a child that never stops printing has to be stopped.
const MAX_OUTPUT: u64 = 1 << 30;

pub(crate) struct Finished {
    pub(crate) ending: Ending,
    pub(crate) stdout: Vec<u8>,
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

/// Runs `command` with `input` on its standard input. At the deadline it is killed, with its children.
///
/// It has its own process group, so Ctrl-C reaches only us and never cuts a step in half. Its streams
/// are files in memory: unlike pipes, a daemon that it leaves behind cannot keep us waiting.
pub(crate) fn run(command: &mut Command, input: &[u8], timeout: Duration) -> io::Result<Finished> {
    supervise(command, input, timeout, None)
}

/// Like `run`, and hands each line of either stream to `on_line` as the command writes it.
pub(crate) fn run_with_lines(command: &mut Command, timeout: Duration, on_line: &dyn Fn(&str)) -> io::Result<Finished> {
    supervise(command, b"", timeout, Some(on_line))
}

type OnLine<'a> = Option<&'a dyn Fn(&str)>;

fn supervise(command: &mut Command, input: &[u8], timeout: Duration, on_line: OnLine<'_>) -> io::Result<Finished> {
    let (mut stdin, stdout, stderr) = (memory_file()?, memory_file()?, memory_file()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut child =
        command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).process_group(0).spawn()?;
    let started = Instant::now();
    let mut tails = [&stdout, &stderr].map(|file| Tail { file, on_line, read: 0, unfinished: Vec::new() });
    let ending = loop {
        if let Some(status) = child.try_wait()? {
            break status.code().map_or(Ending::Signalled(status.signal().unwrap_or_default()), Ending::Exited);
        }
        if stdout.metadata()?.len() + stderr.metadata()?.len() > MAX_OUTPUT {
            kill(&mut child);
            return Ok(Finished { ending: Ending::Flooded, stdout: Vec::new(), stderr: Vec::new() });
        }
        if started.elapsed() >= timeout {
            kill(&mut child);
            break Ending::TimedOut(timeout);
        }
        tails.iter_mut().for_each(Tail::follow);
        std::thread::sleep((started.elapsed() / 10).clamp(Duration::from_millis(1), Duration::from_millis(20)));
    };
    tails.into_iter().for_each(Tail::finish);
    Ok(Finished { ending, stdout: contents(&stdout, 0)?, stderr: contents(&stderr, 0)? })
}

/// Follows a stream while it is written.
struct Tail<'a> {
    file: &'a File,
    on_line: OnLine<'a>,
    read: u64,
    /// What has come since the last line break.
    unfinished: Vec<u8>,
}

impl Tail<'_> {
    fn follow(&mut self) {
        let Some(on_line) = self.on_line else { return };
        // A log that cannot be read is no reason to abandon the command.
        let bytes = contents(self.file, self.read).unwrap_or_default();
        self.read += bytes.len() as u64;
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.unfinished.extend(piece);
            if piece.ends_with(b"\n") {
                String::from_utf8_lossy(&std::mem::take(&mut self.unfinished)).lines().for_each(on_line);
            }
        }
    }

    fn finish(mut self) {
        self.follow();
        if let Some(on_line) = self.on_line {
            String::from_utf8_lossy(&self.unfinished).lines().for_each(on_line);
        }
    }
}

fn kill(child: &mut Child) {
    // A child that became another user may be out of our reach, and waiting for it would never end.
    if kill_process_group(Pid::from_child(child), Signal::KILL).is_ok() {
        let _ = child.wait();
    }
}

fn memory_file() -> io::Result<File> {
    Ok(memfd_create("daytwo", MemfdFlags::CLOEXEC)?.into())
}

fn contents(file: &File, from: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; file.metadata()?.len().min(MAX_OUTPUT).saturating_sub(from) as usize];
    file.read_exact_at(&mut bytes, from)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, timeout: Duration) -> Finished {
        run(Command::new("sh").args(["-c", script]), b"in", timeout).unwrap()
    }

    #[test]
    fn keeps_the_streams_apart_and_reports_the_status() {
        let finished = shell("cat; printf err >&2; exit 3", Duration::from_secs(60));
        assert_eq!(
            (finished.ending, &*finished.stdout, &*finished.stderr),
            (Ending::Exited(3), &b"in"[..], &b"err"[..])
        );
    }

    #[test]
    fn a_line_is_handed_on_while_the_command_still_runs() {
        let folder = tempfile::tempdir().unwrap();
        let (seen, lines) = (folder.path().join("seen"), std::cell::RefCell::new(Vec::new()));
        let script = r#"printf 'fir'; sleep 0.1; echo st; until [ -e "$0" ]; do sleep 0.01; done; printf last >&2"#;
        let finished =
            run_with_lines(Command::new("sh").args(["-c", script]).arg(&seen), Duration::from_secs(60), &|line| {
                lines.borrow_mut().push(line.to_owned());
                std::fs::write(&seen, "").unwrap();
            });
        assert_eq!(finished.unwrap().ending, Ending::Exited(0));
        assert_eq!(lines.into_inner(), ["first", "last"]);
    }

    #[test]
    fn a_hanging_command_ends_at_its_deadline() {
        let limit = Duration::from_millis(50);
        assert_eq!(shell("sleep 600 & sleep 600", limit).ending, Ending::TimedOut(limit));
    }
}
