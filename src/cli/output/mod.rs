//! Results go to stdout in the chosen format; progress, warnings and errors go to stderr.

mod console;
pub(super) mod log;
mod metrics;
pub(super) mod scope;
mod text;
mod wrap;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::ValueEnum;
use serde::Serialize;

pub(super) use self::console::Console;
pub(super) use self::metrics::Metrics;
pub(super) use self::text::{Table, Text};
use super::args::FailOn;
use crate::support::severity::Severity;
use crate::{Error, Result};

/// A command's result. Its `Serialize` gives the JSON and YAML, and must give a map.
pub(super) trait Report: Serialize {
    fn text(&self, out: &mut Text);

    fn metrics(&self, _out: &mut Metrics) {}

    /// Why the work is not whole. It sets the exit code and joins the document as `error`.
    fn error(&self) -> Option<&Error> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    #[value(alias = "table", alias = "simple")]
    Text,
    Json,
    Yaml,
    Prometheus,
}

impl Format {
    /// The format on a command line that did not parse, so that its error can be a document too.
    pub(super) fn asked_for_in(arguments: &[OsString]) -> Self {
        let words: Vec<_> = arguments.iter().map(|word| word.to_string_lossy()).collect();
        let named = words.iter().enumerate().rev().find_map(|(place, word)| {
            let value = match ["--output", "--format", "-o"].into_iter().find_map(|flag| word.strip_prefix(flag))? {
                "" => words.get(place + 1)?,
                joined => joined.trim_start_matches('='),
            };
            Self::from_str(value, false).ok()
        });
        named.unwrap_or(Self::Text)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub(super) struct Exit(u8);

impl Exit {
    pub(super) const SUCCESS: Self = Self(0);
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.0.into()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Output {
    pub(super) format: Format,
    quiet: bool,
    /// One of many documents, as under `--watch`.
    streaming: bool,
    muted: bool,
}

impl Output {
    pub(super) fn new(format: Format, quiet: bool) -> Self {
        Self { format, quiet, streaming: false, muted: false }
    }

    pub(super) fn streaming(self) -> Self {
        Self { streaming: true, ..self }
    }

    /// For the steps inside one command. They show only as text, since a command prints one document.
    pub(super) fn for_steps(self) -> Self {
        Self { muted: self.quiet || self.format != Format::Text, ..self }
    }

    pub(super) fn is_muted(self) -> bool {
        self.muted
    }

    /// For a value that a script asked for, which `--quiet` must not swallow.
    pub(super) fn unquiet(self) -> Self {
        Self { quiet: false, ..self }
    }

    /// Prints the result of a listing or a change.
    pub(super) fn print(&self, report: &impl Report) -> Result<Exit> {
        self.print_check(report, Severity::Ok, FailOn::Never)
    }

    /// Prints the result of a check, and gives the exit code for what it `found`.
    pub(super) fn print_check(&self, report: &impl Report, found: Severity, fail_on: FailOn) -> Result<Exit> {
        let error = report.error();
        let exit = Exit(error.map_or(fail_on.exit_code(found), |error| error.kind().exit_code()));
        let body = match self.format {
            _ if self.muted => String::new(),
            Format::Text if self.quiet && error.is_none() && found == Severity::Ok => String::new(),
            Format::Text => {
                let mut text = Text::for_stdout();
                report.text(&mut text);
                text.into_string()
            }
            Format::Prometheus => {
                let mut metrics = Metrics::default();
                report.metrics(&mut metrics);
                metrics.to_string()
            }
            Format::Json | Format::Yaml => self.document(report, error)?,
        };
        let written = write_stdout(&body);
        if let Some(error) = error {
            console::error(error);
        }
        Ok(match written {
            // The reader left, as `head` does. That is no failure, but it ends a stream.
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe && self.streaming => std::process::exit(0),
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => return Err(unwritten(&cause)),
            _ => exit,
        })
    }

    /// Prints text that has no other format, such as a completion script.
    pub(super) fn print_raw(&self, body: &str) -> Result<Exit> {
        match write_stdout(body) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(unwritten(&cause)),
            _ => Ok(Exit::SUCCESS),
        }
    }

    pub(super) fn failure(&self, error: &Error) -> Exit {
        console::error(error);
        self.failure_document(error)
    }

    /// Prints what clap made of the command line: help, the version or a mistake.
    pub(super) fn usage(&self, mistake: &clap::Error) -> Exit {
        let printed = mistake.print();
        if !mistake.use_stderr() {
            return match printed {
                Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => self.failure(&unwritten(&cause)),
                _ => Exit::SUCCESS,
            };
        }
        let rendered = mistake.to_string();
        let cause = rendered.strip_prefix("error: ").unwrap_or("a subcommand is needed");
        let cause: Vec<_> = cause.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
        self.failure_document(&Error::usage(cause.join(" ")).with_hint("see --help"))
    }

    fn failure_document(&self, error: &Error) -> Exit {
        #[derive(Serialize)]
        struct Nothing {}

        if matches!(self.format, Format::Json | Format::Yaml)
            && let Ok(document) = self.document(&Nothing {}, Some(error))
        {
            // Stderr has the error already.
            let _ = write_stdout(&document);
        }
        Exit(error.kind().exit_code())
    }

    fn document(&self, report: &impl Serialize, error: Option<&Error>) -> Result<String> {
        #[derive(Serialize)]
        struct Document<'a, R> {
            #[serde(flatten)]
            report: &'a R,
            #[serde(skip_serializing_if = "Option::is_none")]
            error: Option<&'a Error>,
        }

        let document = Document { report, error };
        match scope::apply_to_document(&document) {
            Some(scoped) => self.serialize(&scoped),
            None => self.serialize(&document),
        }
    }

    fn serialize(&self, document: &impl Serialize) -> Result<String> {
        let json = |text: serde_json::Result<String>| text.map(|text| text + "\n").map_err(|cause| cause.to_string());
        let yaml = || serde_saphyr::to_string(document).map_err(|cause| cause.to_string());
        match (self.format, self.streaming) {
            (Format::Yaml, false) => yaml(),
            (Format::Yaml, true) => yaml().map(|text| format!("---\n{text}")),
            (_, false) => json(serde_json::to_string_pretty(document)),
            (_, true) => json(serde_json::to_string(document)),
        }
        .map_err(|cause| Error::failed(format!("cannot format the result: {cause}")))
    }
}

fn write_stdout(body: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(body.as_bytes())?;
    stdout.flush()
}

fn unwritten(cause: &io::Error) -> Error {
    Error::failed(format!("cannot write to standard output: {cause}"))
        .with_hint("the command itself ran; only its report is lost")
}
