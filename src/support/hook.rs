//! The operator's own commands, run under `sh -c`.

use std::process::Command;
use std::time::Duration;

use super::operator::Operator;
use super::process::{self, Ending};
use crate::{Error, Result};

/// How much of a hook's output is passed on.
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
    pub(crate) fn run(&self, facts: &[(&str, &str)], operator: &dyn Operator) -> Result<()> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", "--", self.script]).envs(facts.iter().copied());
        let finished = process::run(&mut command, b"", self.timeout)
            .map_err(|cause| Error::incomplete(format!("the {} command did not start: {cause}", self.flag)))?;
        let succeeded = finished.ending == Ending::Exited(0);
        for stream in [&finished.stdout, &finished.stderr] {
            let text = String::from_utf8_lossy(stream);
            let lines: Vec<_> = text.lines().rev().filter(|line| !line.trim().is_empty()).take(LAST_LINES).collect();
            for line in lines.into_iter().rev() {
                let line = format!("{}: {line}", self.flag);
                if succeeded { operator.step(&line) } else { operator.warn(&line) }
            }
        }
        if succeeded {
            return Ok(());
        }
        Err(Error::incomplete(format!("the {} command {}", self.flag, finished.ending)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::operator::Unattended;

    fn run(script: &str, value: &str) -> Result<()> {
        let hook = Hook { flag: "--post-hook", script, timeout: Duration::from_secs(60) };
        hook.run(&[("DAYTWO_NODE", value)], &Unattended)
    }

    #[test]
    fn facts_stay_text() {
        run(r#"test "$DAYTWO_NODE" = '$(exit 1); exit 1'"#, "$(exit 1); exit 1").unwrap();
    }

    #[test]
    fn a_failure_names_the_flag_but_not_the_script_or_its_output() {
        let error = run("echo token; exit 7", "").unwrap_err();
        assert_eq!(error.message(), "the --post-hook command exited with status 7");
    }
}
