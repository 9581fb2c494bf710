//! What a restore or a recovery did, or would do.

use serde::Serialize;

use crate::Error;
use crate::etcd::restore::{Outset, Plan, Source};
use crate::ops::Origin;
use crate::support::text::list;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RestoreReport {
    #[serde(flatten)]
    pub(crate) origin: Origin,
    pub(crate) dry_run: bool,
    /// That of the data that was restored. Swarm has none to show.
    pub(crate) revision: Option<u64>,
    /// The one that etcd goes on from.
    pub(crate) raised_to: Option<u64>,
    pub(crate) members: Vec<String>,
    pub(crate) dropped: Vec<String>,
    pub(crate) set_aside: Vec<SetAside>,
    /// What is left to the operator.
    pub(crate) notes: Vec<String>,
    #[serde(skip)]
    pub(crate) plan: Vec<String>,
    #[serde(skip)]
    pub(crate) error: Option<Error>,
}

#[derive(Serialize)]
pub(crate) struct SetAside {
    pub(crate) node: String,
    pub(crate) path: String,
}

impl RestoreReport {
    pub(in crate::ops) fn new(origin: Origin, dry_run: bool, members: Vec<String>, dropped: Vec<String>) -> Self {
        let (revision, raised_to, set_aside, notes, plan, error) = Default::default();
        Self { origin, dry_run, revision, raised_to, members, dropped, set_aside, notes, plan, error }
    }

    /// `programs` says for each node what makes its new data.
    pub(super) fn planned(origin: Origin, dry_run: bool, plan: &Plan, programs: &[String]) -> Self {
        let restore = &plan.restore;
        let (hosts, dropped) = (list(restore.hosts()), list(restore.dropped_hosts()));
        let build = format!("make the new data beside the old, with {}", list(programs));
        let stop = format!("stop the control plane on {hosts}; the API is down from here on, and pods keep running");
        let swap = format!("set the old data aside on {hosts}, and put the new in its place");
        let start = format!("start the control plane at revision {}", restore.raised_revision());
        let mut steps = match (plan.outset, &restore.source) {
            (Outset::Afresh, Source::Backup(_)) => vec![build, stop, swap, start],
            (Outset::Afresh, Source::Survivor(_)) => vec![stop, build, swap, start],
            (Outset::HalfWay, _) => vec![swap, start],
            (Outset::Ending, _) => Vec::new(),
        };
        steps.extend((!dropped.is_empty()).then(|| format!("go on without {dropped}, and delete their Nodes")));
        steps.push("wait for the nodes".into());
        let head = [format!("Plan for {origin}:")].into_iter();
        Self {
            plan: head.chain(steps.iter().map(|step| format!("  {step}"))).chain([plan.loss.clone()]).collect(),
            revision: Some(restore.revision),
            raised_to: Some(restore.raised_revision()),
            ..Self::new(origin, dry_run, restore.hosts(), restore.dropped_hosts())
        }
    }

    /// `wipe` is the command that makes a dropped host safe, and `grow` the flags of `ha enable`.
    pub(in crate::ops) fn add_what_comes_next(&mut self, wipe: &str, grow: &str) {
        if !self.dropped.is_empty() {
            self.notes.push(format!(
                "Keep {} off the network until wiped with `{wipe}`: with their old data they could form a second cluster.",
                list(&self.dropped)
            ));
            self.notes.push(format!("Next, grow the control plane again: `daytwo ha enable{grow}`"));
        }
    }
}
