//! Flags that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;

use crate::support::document::parse_word;
use crate::support::duration;
use crate::support::severity::Severity;
use crate::{Error, Result};

#[derive(clap::Args, Clone, Copy)]
pub(super) struct DryRunArg {
    /// Show what would happen, and change nothing
    #[arg(long)]
    pub(super) dry_run: bool,
}

#[derive(clap::Args, Clone, Copy)]
pub(super) struct TimeoutArg {
    /// How long to wait for each step
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = duration::parse)]
    pub(super) timeout: Duration,
}

#[derive(clap::Args, Clone, Copy)]
pub(super) struct YesArg {
    /// Do not ask for confirmation
    #[arg(short, long)]
    pub(super) yes: bool,
}

/// For a command that never asks, beside others that do, so that one script can give it to all.
#[derive(clap::Args, Clone, Copy)]
pub(super) struct UnaskedArg {
    #[arg(short, long = "yes", hide = true)]
    yes: bool,
}

#[derive(clap::Args, Clone)]
pub(super) struct EtcdCertDirArg {
    /// This node's PKI directory, whose manifests say where etcd is [default: the connection, or else the node's own]
    #[arg(long, value_name = "DIR")]
    pub(super) cert_dir: Option<PathBuf>,
}

#[derive(clap::Args, Clone, Copy)]
pub(super) struct ReplaceArg {
    /// Replace the connection, or the imported data, that the state file already has
    #[arg(long)]
    pub(super) replace: bool,
}

#[derive(clap::Args, Clone, Copy)]
pub(super) struct FailOnArg {
    /// The lowest severity that gives exit code 10 or 11
    #[arg(long, value_name = "LEVEL", default_value = "warning")]
    pub(super) fail_on: FailOn,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FailOn {
    Warning,
    Critical,
    Never,
}

impl FailOn {
    pub(super) fn exit_code(self, found: Severity) -> u8 {
        match (found, self) {
            (Severity::Warning, Self::Warning) => 10,
            (Severity::Critical, Self::Warning | Self::Critical) => 11,
            _ => 0,
        }
    }
}

pub(super) fn positive(text: &str) -> Result<usize> {
    text.parse().map(NonZeroUsize::get).map_err(|_| Error::usage("it must be a whole number, at least 1"))
}

/// An unset shell variable must not pass for a command that does nothing.
pub(super) fn not_blank(text: &str) -> Result<String> {
    if text.trim().is_empty() { Err(Error::usage("it is empty")) } else { Ok(text.into()) }
}

pub(super) fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    words: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words).try_map(|word| parse_word(&word))
}
