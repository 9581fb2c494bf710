//! Flags that several commands share.

use std::time::Duration;

use crate::support::duration;
use crate::support::severity::Severity;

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
