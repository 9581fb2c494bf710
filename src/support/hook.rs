//! The operator's own commands, run under `sh -c`.

use std::collections::VecDeque;
use std::process::Command;
use std::time::Duration;

use tracing::Level;

use super::operator::Operator;
use super::process::{self, Ending, Finished};
use super::secrets::Redactor;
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
        let is_logged = tracing::enabled!(Level::INFO);
        let redactor = Redactor::default();
        let log = |line: &str| {
            if let Some(line) = redactor.redact(line) {
                tracing::info!("{}", self.quote(&line));
            }
        };
        let finished = match is_logged {
            true => process::run_with_lines(&mut command, self.timeout, &log),
            false => process::run(&mut command, b"", self.timeout),
        };
        let finished = finished.map_err(|cause| {
            Error::incomplete(format!("the {flag} command did not start: {cause}")).caused_by(cause)
        })?;
        tracing::info!("the {flag} command {}", finished.ending);
        let succeeded = finished.ending == Ending::Exited(0);
        if !is_logged {
            self.last_lines(&finished)
                .for_each(|line| if succeeded { operator.step(&line) } else { operator.warn(&line) });
        }
        if succeeded { Ok(()) } else { Err(Error::incomplete(format!("the {flag} command {}", finished.ending))) }
    }

    fn last_lines(&self, finished: &Finished) -> impl Iterator<Item = String> {
        [&finished.stdout, &finished.stderr].into_iter().flat_map(|stream| {
            let (text, redactor, mut last) = (String::from_utf8_lossy(stream), Redactor::default(), VecDeque::new());
            for line in text.lines().filter(|line| !line.trim().is_empty()).filter_map(|line| redactor.redact(line)) {
                last.push_back(line);
                last.drain(..last.len().saturating_sub(LAST_LINES));
            }
            last.into_iter().map(|line| self.quote(&line)).collect::<Vec<_>>()
        })
    }

    fn quote(&self, line: &str) -> String {
        format!("{}: {}", self.flag, line.replace('\t', " "))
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
