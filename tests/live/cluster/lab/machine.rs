//! Root's shell on one machine of the lab.

use std::fs::{self, File};
use std::process::{Child, Command};

use serde_json::Value;
use tempfile::TempDir;

use super::{Cluster, note, until};
use crate::common::{Run, eventually};

#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub(super) cluster: &'a Cluster,
    pub name: &'a str,
}

impl<'a> Machine<'a> {
    /// Runs a line of shell in `/root`.
    pub fn run(self, line: &str) -> Run {
        self.start_shell(line, line).finish()
    }

    #[track_caller]
    pub fn ok(self, line: &str) -> Run {
        self.run(line).exits(0)
    }

    /// The document of a command of daytwo's that must succeed.
    #[track_caller]
    pub fn json(self, line: &str) -> Value {
        self.ok(&format!("{line} -o json")).json()
    }

    /// Like `run`, but left out of the transcript, for what is polled.
    pub fn probe(self, line: &str) -> Run {
        Run::of(&mut self.shell(line))
    }

    /// Starts one command as a terminal's shell would: in a process group of its own, and not deaf to Ctrl-C.
    pub fn start(self, line: &str) -> Job<'a> {
        self.start_shell(line, &format!("echo $$ >/run/job.pid; exec setsid env --default-signal=INT {line}"))
    }

    pub fn install_script(self, path: &str, text: &str) {
        self.probe(&format!("printf %s {} >{path} && chmod +x {path}", shlex::try_quote(text).unwrap())).exits(0);
    }

    pub fn has_file(self, path: &str) -> bool {
        self.probe(&format!("test -e {path}")).code == Some(0)
    }

    /// The pid of the one process that runs a control-plane component.
    #[track_caller]
    pub fn pid_of(self, component: &str) -> u32 {
        let found = self.probe(&format!("pgrep -f '^{component} '")).exits(0);
        found.stdout.trim().parse().unwrap_or_else(|_| panic!("not one process: {found}"))
    }

    fn start_shell(self, line: &str, script: &str) -> Job<'a> {
        note(&format!("{}# {line}", self.name));
        let output = TempDir::new().unwrap();
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| File::create(output.path().join(name)).unwrap());
        let child = self.shell(script).stdout(stdout).stderr(stderr).spawn().unwrap();
        Job { machine: self, line: line.into(), child, output }
    }

    fn shell(self, script: &str) -> Command {
        let mut command = self.cluster.script("exec");
        command.args([self.name, "sh", "-c", script]);
        command
    }
}

/// A command that is still running. If it is not finished, it ends with the lab.
pub struct Job<'a> {
    machine: Machine<'a>,
    line: String,
    child: Child,
    output: TempDir,
}

impl Job<'_> {
    /// Fails at once if the command ends first.
    #[track_caller]
    pub fn runs_until(mut self, what: &str, mut condition: impl FnMut() -> bool) -> Self {
        until(what, || condition() || self.child.try_wait().unwrap().is_some());
        self.still_runs_after(what)
    }

    #[track_caller]
    fn still_runs_after(mut self, what: &str) -> Self {
        assert!(self.child.try_wait().unwrap().is_none(), "it ended before {what}: {}", self.finish());
        self
    }

    /// Until daytwo says that it waits.
    #[track_caller]
    pub fn waits(self) -> Self {
        self.runs_until_it_says("\nWaiting for ")
    }

    #[track_caller]
    pub fn runs_until_it_says(mut self, words: &str) -> Self {
        let stderr = self.output.path().join("stderr");
        let has_said = || format!("\n{}", fs::read_to_string(&stderr).unwrap()).contains(words);
        let what = format!("it says {words:?}");
        // This costs the cluster nothing, and a step may be short.
        eventually(&what, 240, || has_said() || self.child.try_wait().unwrap().is_some());
        self.still_runs_after(&what)
    }

    /// As `kill -9` does. Its ssh processes are in sessions of their own, and are left to notice.
    pub fn kill(self) -> Run {
        self.machine.run("kill -s KILL $(cat /run/job.pid)");
        self.finish()
    }

    /// Presses Ctrl-C, which daytwo must answer with exit code 6.
    #[track_caller]
    pub fn interrupt(self) -> Run {
        self.machine.ok("kill -s INT -- -$(cat /run/job.pid)");
        self.finish().exits(6).says("interrupted")
    }

    /// The same for a command with `-o json`. Gives its document, which has what was done.
    #[track_caller]
    pub fn interrupt_json(self) -> Value {
        let report = self.interrupt().json();
        let holds = |key: &str, text: &str| report["error"][key].as_str().is_some_and(|it| it.contains(text));
        assert!(holds("kind", "incomplete") && holds("message", "interrupted") && holds("hint", "again"), "{report}");
        report
    }

    pub fn finish(mut self) -> Run {
        let code = self.child.wait().unwrap().code();
        let [stdout, stderr] =
            ["stdout", "stderr"].map(|name| fs::read_to_string(self.output.path().join(name)).unwrap());
        let run = Run { command: format!("{}# {}", self.machine.name, self.line), code, stdout, stderr };
        note(&run.to_string());
        run
    }
}
