//! A child's stdout and stderr. They are pipes, because `>/dev/stderr` would truncate a file.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::ops::ControlFlow;
use std::process::{Child, Command};
use std::thread;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionread};

use super::{Ending, Stream, detach};

pub(super) struct Pipes {
    /// Those that somebody may still write to.
    open: Vec<(Stream, PipeReader)>,
    /// Without one, as where there is no shell, only a process that outlasts us is worse off.
    _drain: Option<Drain>,
}

impl Pipes {
    pub(super) fn attach(command: &mut Command) -> io::Result<Self> {
        let ((stdout, to_stdout), (stderr, to_stderr)) = (io::pipe()?, io::pipe()?);
        command.stdout(to_stdout).stderr(to_stderr);
        let _drain = Drain::stand_by(&stdout, &stderr).ok();
        Ok(Self { open: vec![(Stream::Stdout, stdout), (Stream::Stderr, stderr)], _drain })
    }

    /// Waits up to `patience` for output, then hands on all that is in the pipes, and no more.
    pub(super) fn read(
        &mut self,
        patience: Duration,
        on_output: &mut impl FnMut(Stream, &[u8]) -> ControlFlow<Ending>,
    ) -> io::Result<ControlFlow<Ending>> {
        let mut polled: Vec<_> = self.open.iter().map(|(_, pipe)| PollFd::new(pipe, PollFlags::IN)).collect();
        match poll(&mut polled, Some(&Timespec::try_from(patience).map_err(io::Error::other)?)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(cause) => return Err(cause.into()),
        }
        let hung_up: Vec<_> = polled.iter().map(|pipe| pipe.revents().contains(PollFlags::HUP)).collect();
        for (stream, pipe) in &self.open {
            let mut bytes = Vec::new();
            pipe.take(ioctl_fionread(pipe)?).read_to_end(&mut bytes)?;
            if !bytes.is_empty()
                && let ControlFlow::Break(ending) = on_output(*stream, &bytes)
            {
                return Ok(ControlFlow::Break(ending));
            }
        }
        let mut hung_up = hung_up.into_iter();
        self.open.retain(|_| hung_up.next() != Some(true));
        Ok(ControlFlow::Continue(()))
    }
}

/// A process that discards what is written once we have stopped reading, and ends with the last writer.
///
/// Without it SIGPIPE would kill a daemon that a hook has started, or a hook in mid-step when we are killed.
struct Drain {
    process: Option<Child>,
    /// The drain starts to read when this closes, however that comes about.
    _lifeline: PipeWriter,
}

impl Drain {
    /// The pipes' reading ends come as descriptors 1 and 2, since no others can be passed on.
    const SCRIPT: &str = "exec 3<&1 4<&2 >/dev/null 2>&1; read -r _; command -p cat <&3 & command -p cat <&4; wait";

    fn stand_by(stdout: &PipeReader, stderr: &PipeReader) -> io::Result<Self> {
        let (cue, _lifeline) = io::pipe()?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", Self::SCRIPT]).env_clear().current_dir("/");
        command.stdin(cue).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        Ok(Self { process: Some(detach(&mut command)?.spawn()?), _lifeline })
    }
}

impl Drop for Drain {
    fn drop(&mut self) {
        // It lasts as long as any daemon, and must not be left a zombie under `status --watch`.
        if let Some(mut process) = self.process.take() {
            let _ = thread::Builder::new().spawn(move || process.wait());
        }
    }
}
