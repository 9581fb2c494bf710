//! The operator at the other end of stderr.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};
use tracing::Level;

use super::text::colour;
use super::{scope, wrap};
use crate::Error;
use crate::support::operator::Operator;
use crate::support::severity::Severity;
use crate::support::text::printable;

/// The progress bar, while there is one. Every line is printed above it.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

pub(in crate::cli) struct Console {
    quiet: bool,
}

impl Console {
    pub(in crate::cli) fn new(quiet: bool) -> Self {
        Self { quiet }
    }

    pub(in crate::cli) fn can_ask() -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }
}

impl Operator for Console {
    fn step(&self, message: &str) {
        if !self.quiet {
            say(Severity::Ok, "", message);
        }
    }

    fn warn(&self, message: &str) {
        say(Severity::Warning, "warning: ", message);
    }

    /// Off a terminal the steps tell the story, so nothing is drawn.
    fn advance(&self, done: u64, total: u64, label: &str) {
        let mut slot = bar();
        if done >= total || self.quiet || !io::stderr().is_terminal() {
            slot.take().inspect(|bar| bar.finish_and_clear());
            return;
        }
        let bar = slot.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("[{bar:20}] {pos}/{len} {msg}");
            ProgressBar::new(total)
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "))
        });
        bar.set_length(total);
        bar.set_position(done);
        bar.set_message(printable(label).into_owned());
    }

    fn confirm(&self, plan: &[String], question: &str) -> Option<bool> {
        if !Self::can_ask() {
            return None;
        }
        plan.iter().for_each(|line| say(Severity::Ok, "", line));
        write!(io::stderr(), "{} [y/N] ", printable(question)).ok()?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).ok()?;
        Some(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }
}

pub(super) fn error(error: &Error) {
    say(Severity::Critical, "error: ", error.message());
    if tracing::enabled!(Level::INFO) {
        for cause in anyhow::Chain::new(error).skip(1) {
            say(Severity::Ok, "caused by: ", &cause.to_string());
        }
    }
    if let Some(hint) = error.hint() {
        say(Severity::Ok, "hint: ", hint);
    }
}

fn say(severity: Severity, prefix: &str, message: &str) {
    let coloured = anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never;
    let style = colour(if coloured { severity } else { Severity::Ok });
    let line = format!("{prefix}{}", printable(&scope::apply(message)));
    let wrapped = wrap::fill(&line, wrap::width_of(io::stderr()));
    match wrapped.strip_prefix(prefix.trim_end()) {
        Some(rest) => write_line(&format!("{style}{}{style:#}{rest}", prefix.trim_end())),
        None => write_line(&wrapped),
    }
}

/// One write for each message. A failure is ignored: there is nowhere left to report it.
pub(super) fn write_line(line: &str) {
    let write = || drop(io::stderr().write_all(format!("{line}\n").as_bytes()));
    match &*bar() {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

fn bar() -> MutexGuard<'static, Option<ProgressBar>> {
    BAR.lock().unwrap_or_else(PoisonError::into_inner)
}
