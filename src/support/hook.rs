//! The operator's own commands, run under `sh -c`.

use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use tracing::Level;

use super::operator::Operator;
use super::process::{self, Ending, Finished};
use super::text::list;
use super::wait::Waiter;
use crate::{Error, Result};

/// How much of a hook's output is passed on.
const LAST_LINES: usize = 20;

/// What a join prints: kubeadm's bootstrap token and certificate key, and Swarm's join token and unlock key.
static JOIN_SECRET: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let token = r"\b[a-z0-9]{6}\.[a-z0-9]{16}\b|SWM(TKN|KEY)-[\w+/-]+";
    Regex::new(&format!(r"{token}|(?<flag>^|(?i:key)[\s=:]+)[0-9a-f]{{64}}\b")).ok()
});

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
        let finished = match is_logged {
            true => process::run_with_lines(&mut command, self.timeout, &|line| tracing::info!("{}", self.quote(line))),
            false => process::run(&mut command, b"", self.timeout),
        };
        let finished = finished.map_err(|cause| {
            Error::incomplete(format!("the {flag} command did not start: {cause}")).caused_by(cause)
        })?;
        tracing::info!("the {flag} command {}", finished.ending);
        if finished.ending != Ending::Exited(0) {
            self.last_lines(&finished).for_each(|line| operator.warn(&line));
            return Err(Error::incomplete(format!("the {flag} command {}", finished.ending)));
        }
        if !is_logged {
            self.last_lines(&finished).for_each(|line| operator.step(&line));
        }
        Ok(())
    }

    fn last_lines(&self, finished: &Finished) -> impl Iterator<Item = String> {
        [&finished.stdout, &finished.stderr].into_iter().flat_map(|stream| {
            let text = String::from_utf8_lossy(stream);
            let lines = text.lines().rev().filter(|line| !line.trim().is_empty()).take(LAST_LINES);
            lines.map(|line| self.quote(line)).collect::<Vec<_>>().into_iter().rev()
        })
    }

    fn quote(&self, line: &str) -> String {
        let masked = JOIN_SECRET.as_ref().map(|secret| secret.replace_all(line, "${flag}[hidden]"));
        format!("{}: {}", self.flag, masked.unwrap_or_default().replace('\t', " "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(script: &str, value: &str) -> Result<()> {
        let hook = Hook { flag: "--post-hook", script, timeout: Duration::from_secs(60) };
        hook.run(&[("DAYTWO_NODE", value)], Waiter::detached())
    }

    #[test]
    fn facts_stay_text() {
        run(r#"test "$DAYTWO_NODE" = '$(exit 1); exit 1'"#, "$(exit 1); exit 1").unwrap();
    }

    #[test]
    fn join_secrets_are_hidden_in_what_a_hook_prints() {
        let (hook, key) = (Hook { flag: "-h", script: "", timeout: Duration::ZERO }, "5e".repeat(32));
        let join =
            |token: &str, key_shown: &str| format!("join --token {token} sha256:{key} --certificate-key {key_shown}");
        assert_eq!(hook.quote(&join("abcdef.0123456789abcdef", &key)), format!("-h: {}", join("[hidden]", "[hidden]")));
        assert_eq!(hook.quote(&key), "-h: [hidden]");
        assert_eq!(hook.quote("join --token SWMTKN-1-49nj1c-8vxv8r cp1:2377"), "-h: join --token [hidden] cp1:2377");
    }

    #[test]
    fn a_failure_names_the_flag_but_not_the_script_or_its_output() {
        let error = run("echo token; exit 7", "").unwrap_err();
        assert_eq!(error.message(), "the --post-hook command exited with status 7");
    }
}
