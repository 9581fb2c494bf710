//! What `node reboot` did, or would do.

use serde::Serialize;

use crate::Error;
use crate::maintenance::reboot::Skip;
use crate::maintenance::{Round, Verdict};
use crate::nodes::Node;
use crate::ops::Origin;
use crate::support::text::{count, list, list_some};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RebootReport {
    #[serde(flatten)]
    pub(crate) origin: Origin,
    pub(crate) dry_run: bool,
    /// As planned, or in a real run as taken.
    pub(crate) rounds: Vec<RebootRound>,
    pub(crate) rebooted: Vec<String>,
    pub(crate) skipped: Vec<NodeNote>,
    pub(crate) failed: Vec<NodeNote>,
    pub(crate) pending: Vec<NodeNote>,
    #[serde(skip)]
    pub(crate) error: Option<Error>,
}

#[derive(Serialize)]
pub(crate) struct RebootRound {
    pub(crate) nodes: Vec<String>,
    #[serde(flatten)]
    pub(crate) verdict: Verdict,
}

#[derive(Serialize)]
pub(crate) struct NodeNote {
    pub(crate) name: String,
    pub(crate) reason: String,
}

impl RebootReport {
    pub(super) fn new(origin: Origin, dry_run: bool, skips: &[(Node, Skip)]) -> Self {
        let (rounds, rebooted, skipped, failed, pending, error) = Default::default();
        let mut report = Self { origin, dry_run, rounds, rebooted, skipped, failed, pending, error };
        report.set_skipped(skips);
        report
    }

    pub(super) fn set_skipped(&mut self, skips: &[(Node, Skip)]) {
        let note = |(node, skip): &(Node, Skip)| {
            let reason = match skip {
                Skip::Rebooted => "this run has rebooted it already".into(),
                Skip::NotRequired => "it does not ask for a reboot".into(),
                Skip::CannotTell(cause) => format!("it cannot tell whether it needs a reboot: {cause}"),
                Skip::Left(error) => error.to_string(),
            };
            NodeNote { name: node.name().into(), reason }
        };
        self.skipped = skips.iter().map(note).collect();
    }

    /// The plan that the operator is asked to agree to.
    pub(super) fn describe(&self, rounds: &[RebootRound]) -> Vec<String> {
        let nodes = count(rounds.iter().map(|round| round.nodes.len()).sum(), "node");
        let line = |(round, number): (&RebootRound, usize)| {
            format!("  {number}. {}: {}", list(&round.nodes), round.findings())
        };
        [format!("Plan for {}: reboot {nodes}", self.origin)]
            .into_iter()
            .chain(rounds.iter().zip(1..).map(line))
            .collect()
    }

    pub(super) fn summary(&self) -> String {
        if self.rebooted.is_empty() { String::new() } else { format!("rebooted {}", list_some(&self.rebooted)) }
    }
}

impl RebootRound {
    /// The guards' numbers, or why they refuse it at present.
    pub(crate) fn findings(&self) -> String {
        match self.verdict.refusals.is_empty() {
            true => self.verdict.checks.join("; "),
            false => format!("not safe at present: {}", self.verdict.reasons()),
        }
    }
}

impl From<Round<'_>> for RebootRound {
    fn from(round: Round<'_>) -> Self {
        Self { nodes: round.nodes.iter().map(|node| node.name().into()).collect(), verdict: round.verdict }
    }
}

/// The error of a run that has left nodes out which may need their reboot.
pub(super) fn left_out(skips: &[(Node, Skip)]) -> Option<Error> {
    let left =
        || skips.iter().filter_map(|(node, skip)| if let Skip::Left(why) = skip { Some((node, why)) } else { None });
    let reasons = list_some(left().map(|(node, why)| format!("{} ({why})", node.name())));
    let (_, first) = left().next()?;
    Some(
        Error::incomplete(format!("not rebooted: {reasons}"))
            .with_hint(first.hint().unwrap_or("run the same command again")),
    )
}
