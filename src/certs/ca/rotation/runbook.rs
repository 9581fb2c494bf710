//! The stages of a rotation, and the steps by which each command leads from one to the next.

use serde::{Deserialize, Serialize};

use super::{Side, Trusted};
use crate::{Error, Result};

/// What a node's files show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Stage {
    None,
    /// It trusts both keys, and the old one signs.
    Trusted,
    /// It trusts both, and the new one has issued all that it holds.
    Switched,
}

crate::support::text::display_as_serialized!(Stage);

/// How far the commands have come. Files alone cannot tell a `switch` that was cut short from an `abort` that was.
///
/// It only ever grows, so the greatest on any node holds for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Phase {
    Starting,
    Trusted,
    Switching,
    Switched,
    Finishing,
    SwitchingBack,
    Aborting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Command {
    Start,
    Switch,
    Finish,
    Abort,
}

/// A change that reaches every node, the control plane first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Pass {
    Trust(Trusted),
    /// That side's keys sign, and issue the control plane's leaves.
    Sign(Side),
    /// Only after all of that, since until then a kubelet may be given the other side's certificate or tokens.
    Kubelets(Side),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// Recorded on every node.
    Enter(Phase),
    /// In `cluster-info`, before the nodes change, so that one which joins meanwhile starts out right.
    Announce(Trusted),
    Pass(Pass),
    /// Until all that the cluster hands out agrees.
    Publish(Trusted),
    /// The kubeconfigs of `--sync-kubeconfig`: what they trust, and who signs their users.
    Sync(Trusted, Side),
    /// A node that has joined during this run, or was not named, has not taken the passes.
    CountNodes,
    End,
}

impl Command {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Switch => "switch",
            Self::Finish => "finish",
            Self::Abort => "abort",
        }
    }

    /// Each begins with the passes of the stages before, which bring a node that has joined since to where the rest are.
    pub(crate) fn steps(self, phase: Phase) -> Result<Vec<Step>> {
        let trust =
            |phase| vec![Step::Enter(phase), Step::Announce(Trusted::Both), Step::Pass(Pass::Trust(Trusted::Both))];
        let sign = |side| vec![Step::Pass(Pass::Sign(side)), Step::Pass(Pass::Kubelets(side))];
        let publish =
            |phase, side| vec![Step::Publish(Trusted::Both), Step::Enter(phase), Step::Sync(Trusted::Both, side)];
        let prepare_end = |side| vec![Step::Sync(Trusted::Both, side), Step::CountNodes];
        let end = |phase, side| {
            let only = Trusted::Only(side);
            let drop = [Step::Enter(phase), Step::Announce(only), Step::Pass(Pass::Trust(only)), Step::Publish(only)];
            drop.into_iter().chain([Step::Sync(only, side), Step::CountNodes, Step::End]).collect::<Vec<_>>()
        };
        let parts = match (self, phase) {
            (Self::Start, Phase::Starting | Phase::Trusted) => vec![trust(phase), publish(Phase::Trusted, Side::Old)],
            (Self::Switch, Phase::Trusted | Phase::Switching | Phase::Switched) => {
                vec![
                    trust(phase),
                    vec![Step::Enter(Phase::Switching)],
                    sign(Side::New),
                    publish(Phase::Switched, Side::New),
                ]
            }
            (Self::Finish, Phase::Switched) => {
                vec![trust(phase), sign(Side::New), prepare_end(Side::New), end(Phase::Finishing, Side::New)]
            }
            (Self::Finish, Phase::Finishing) => vec![end(Phase::Finishing, Side::New)],
            (Self::Abort, Phase::Switching | Phase::Switched | Phase::SwitchingBack) => {
                let back = vec![Step::Enter(Phase::SwitchingBack)];
                vec![back, sign(Side::Old), prepare_end(Side::Old), end(Phase::Aborting, Side::Old)]
            }
            (Self::Abort, Phase::Starting | Phase::Trusted | Phase::Aborting) => vec![end(Phase::Aborting, Side::Old)],
            _ => {
                let message = format!("`{}` cannot run now: {}", self.name(), phase.describe());
                // It has the names that `start` needs.
                let next = if phase == Phase::Starting { "status" } else { phase.next().name() };
                return Err(Error::refused(message).with_hint(format!("run `daytwo certs ca rotate {next}`")));
            }
        };
        Ok(parts.concat())
    }
}

impl Phase {
    /// The command that leads on from here.
    pub(crate) fn next(self) -> Command {
        match self {
            Self::Starting => Command::Start,
            Self::Trusted | Self::Switching => Command::Switch,
            Self::Switched | Self::Finishing => Command::Finish,
            Self::SwitchingBack | Self::Aborting => Command::Abort,
        }
    }

    /// No command is half done.
    pub(crate) fn is_at_rest(self) -> bool {
        matches!(self, Self::Trusted | Self::Switched)
    }

    pub(crate) fn describe(self) -> String {
        match self {
            Self::Trusted => "both keys are trusted, and the old one signs".into(),
            Self::Switched => "both keys are trusted, and the new one signs".into(),
            _ => format!("`{}` has begun and not ended", self.next().name()),
        }
    }
}

impl Pass {
    pub(crate) fn describe(self) -> String {
        match self {
            Self::Trust(Trusted::Both) => "Trust the new keys beside the old".into(),
            Self::Trust(Trusted::Only(side)) => format!("Stop trusting the {} keys", side.other().name()),
            Self::Sign(side) => format!("Sign with the {} keys", side.name()),
            Self::Kubelets(side) => format!("Move the kubelets to the {} keys", side.name()),
        }
    }
}
