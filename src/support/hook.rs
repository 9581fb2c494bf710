//! The operator's own commands, run under `sh -c`.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::process::Command;
use std::time::Duration;

use tracing::Level;

use super::lines::Lines;
use super::operator::Operator;
use super::process::{self, Ending, Stream};
use super::text::list;
use super::wait::Waiter;
use crate::{Error, Result};

/// How much of each of a hook's two streams is passed on.
const LAST_LINES: usize = 20;

#[derive(Clone, Copy)]
pub(crate) struct Hook<'a> {
    /// The flag that gave the script, such as `--post-hook`.
    pub(crate) flag: &'static str,
    pub(crate) script: &'a str,
    pub(crate) timeout: Duration,
}

impl Hook<'_> {
    /// Facts arrive as variables and are never pasted into the script, so they stay text.
    ///
    /// The script and its output may hold a join token. The output therefore goes to the operator alone,
    /// and neither is put in the error, which reaches reports and the history.
    ///
    /// Ctrl-C waits for it: a hook that ran on by itself could be started a second time by the next run.
    pub(crate) fn run(&self, facts: &[(&str, &str)], waiter: Waiter<'_>) -> Result<()> {
        waiter.see_through(&format!("the {} command", self.flag), || self.run_unannounced(facts, waiter.operator))
    }

    /// For a caller that runs several at once, inside one `see_through` of its own.
    pub(crate) fn run_unannounced(&self, facts: &[(&str, &str)], operator: &dyn Operator) -> Result<()> {
        let flag = self.flag;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", "--", self.script]).envs(facts.iter().copied());
        tracing::info!(
            "running the {flag} command with {}",
            list(facts.iter().map(|(name, fact)| format!("{name}={fact}")))
        );
        let (mut stdout, mut stderr) = (Relay::new(flag), Relay::new(flag));
        let ending = process::follow(command, b"", self.timeout, |stream, bytes| {
            if stream == Stream::Stdout { &mut stdout } else { &mut stderr }.push(bytes);
            ControlFlow::Continue(())
        });
        let ending = ending.map_err(|cause| {
            Error::incomplete(format!("the {flag} command did not start: {cause}")).caused_by(cause)
        })?;
        let succeeded = ending == Ending::Exited(0);
        for line in [stdout, stderr].into_iter().flat_map(Relay::finish) {
            if succeeded { operator.step(&line) } else { operator.warn(&line) }
        }
        tracing::info!("the {flag} command {ending}");
        if succeeded { Ok(()) } else { Err(Error::incomplete(format!("the {flag} command {ending}"))) }
    }
}

/// One of a hook's streams. Under `-v` each line is logged as it comes; otherwise the last are kept for the end.
struct Relay {
    flag: &'static str,
    lines: Lines,
    last: VecDeque<String>,
}

impl Relay {
    fn new(flag: &'static str) -> Self {
        Self { flag, lines: Lines::default(), last: VecDeque::new() }
    }

    fn push(&mut self, bytes: &[u8]) {
        self.lines.push(bytes).iter().for_each(|line| self.pass_on(line));
    }

    /// The lines that have not been shown yet.
    fn finish(mut self) -> VecDeque<String> {
        self.lines.finish().inspect(|line| self.pass_on(line));
        self.last
    }

    fn pass_on(&mut self, line: &str) {
        let line = format!("{}: {line}", self.flag);
        if tracing::enabled!(Level::INFO) {
            return tracing::info!("{line}");
        }
        self.last.push_back(line);
        self.last.drain(..self.last.len().saturating_sub(LAST_LINES));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::operator::Transcript;

    fn run(script: &str, value: &str) -> Result<()> {
        let hook = Hook { flag: "--post-hook", script, timeout: Duration::from_secs(60) };
        hook.run(&[("DAYTWO_NODE", value)], Waiter::detached())
    }

    #[test]
    fn facts_stay_text() {
        run(r#"test "$DAYTWO_NODE" = '$(exit 1); exit 1'"#, "$(exit 1); exit 1").unwrap();
    }

    #[test]
    fn the_last_lines_are_passed_on_without_keys_or_tokens() {
        let script = "seq 30; printf '%s\\n' '-----BEGIN PRIVATE KEY-----' MII '-----END PRIVATE KEY-----' SWMTKN-1-a";
        let (hook, said) = (Hook { flag: "-h", script, timeout: Duration::from_secs(60) }, Transcript::default());
        hook.run_unannounced(&[], &said).unwrap();
        let expected = (12..=30).map(|number| format!("-h: {number}")).chain(["-h: [hidden]".into()]);
        assert_eq!(said.lines(), expected.collect::<Vec<_>>());
    }

    #[test]
    fn a_failure_names_the_flag_but_not_the_script_or_its_output() {
        let error = run("echo token; exit 7", "").unwrap_err();
        assert_eq!(error.message(), "the --post-hook command exited with status 7");
    }
}
