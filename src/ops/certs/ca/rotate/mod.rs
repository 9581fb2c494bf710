//! `certs ca rotate`: the side that logs in to every node, and takes the steps of the runbook.

mod copies;
mod find;
mod plan;
mod report;
mod steps;

use std::path::PathBuf;
use std::time::Duration;

use self::plan::Rotator;
pub(crate) use self::report::RotationReport;
use crate::certs::ca::rotation::{Command, NewKeys};
use crate::nodes::selection::NodeSelection;
use crate::ops::certs::agent::calls::{Job, RotationPart};
use crate::ops::certs::cluster::Rollout;
use crate::ops::certs::kubeconfigs::OtherKubeconfig;
use crate::ops::certs::target::{PkiLocation, TreeFlags};
use crate::ops::{BlockedBy, Cluster};
use crate::support::text::{list, shell_word};
use crate::{Error, Result};

pub(crate) enum Action {
    Start(NewKeys),
    Switch,
    Finish { force: bool },
    Abort,
    Status,
}

pub(crate) struct RotateOptions {
    pub(crate) action: Action,
    pub(crate) location: PkiLocation,
    /// Every node, by name. By default the cluster says which there are.
    pub(crate) nodes: Option<NodeSelection>,
    pub(crate) sync_kubeconfigs: Vec<PathBuf>,
    pub(crate) timeout: Duration,
    pub(crate) dry_run: bool,
    pub(crate) yes: bool,
}

impl Cluster {
    pub(crate) fn rotate(&self, options: &RotateOptions) -> Result<RotationReport> {
        self.take_rotation_step(options).map_err(|error| options.complete_hint(error))
    }

    fn take_rotation_step(&self, options: &RotateOptions) -> Result<RotationReport> {
        let selection = options.selection()?;
        let to_sync = options.sync_kubeconfigs.iter().map(|path| OtherKubeconfig::read(path)).collect::<Result<_>>()?;
        let (command, timeout) = (options.action.command(), options.timeout);
        let op = self.begin("certs ca rotate", BlockedBy::Nothing, timeout);
        let dry_run = options.dry_run || command.is_none();
        let job = Job::Rotate(RotationPart { location: options.location.clone(), timeout, dry_run });
        let mut rollout = Rollout::plan(&op, self.hosts(selection)?, job)?;
        let Some(found) = find::find(&mut rollout, &options.action)? else {
            return Ok(RotationReport::of_no_rotation(&rollout, options));
        };
        let mut rotator = Rotator::plan(rollout, found, options, to_sync)?;
        let Some(command) = command else { return Ok(rotator.into_status()) };
        if let Some(refusal) = rotator.refusal() {
            return Ok(rotator.into_report(Some(refusal)));
        }
        if dry_run {
            return Ok(rotator.into_report(None));
        }

        op.confirm(&rotator.plan_lines(), options.yes)?;
        let result = rotator.carry_out();
        let summary = format!("{} of {}", command.name(), list(rotator.rotation.signers()));
        let report = rotator.into_report(None);
        let error = op.finish(summary, result)?.map(|error| options.complete_hint(error));
        Ok(RotationReport { error, ..report })
    }
}

impl Action {
    /// `None` for `status`.
    fn command(&self) -> Option<Command> {
        match self {
            Self::Start(_) => Some(Command::Start),
            Self::Switch => Some(Command::Switch),
            Self::Finish { .. } => Some(Command::Finish),
            Self::Abort => Some(Command::Abort),
            Self::Status => None,
        }
    }
}

impl RotateOptions {
    fn selection(&self) -> Result<&NodeSelection> {
        match &self.nodes {
            None => Ok(&NodeSelection::All),
            Some(selection @ (NodeSelection::All | NodeSelection::Named(_))) => Ok(selection),
            Some(part) => Err(Error::usage(format!("a rotation covers every node, and not only --nodes {part}"))
                .with_hint("leave --nodes out, or name every node")),
        }
    }

    /// A command of the rotation, with the flags that lead to the same nodes.
    fn command_line(&self, words: &str) -> String {
        let nodes = self.nodes.iter().map(|nodes| format!(" --nodes {}", shell_word(&nodes.to_string())));
        format!("daytwo certs ca rotate {words}{}{}", TreeFlags::of(&self.location), nodes.collect::<String>())
    }

    fn complete_hint(&self, error: Error) -> Error {
        let complete = |piece: &str| match piece.strip_prefix("daytwo certs ca rotate ") {
            Some(words) if !words.contains(" --") => self.command_line(words),
            _ => piece.into(),
        };
        let hint = error.hint().map(|hint| hint.split('`').map(complete).collect::<Vec<_>>().join("`"));
        hint.into_iter().fold(error, Error::with_hint)
    }
}
