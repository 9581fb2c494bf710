//! `certs renew`, `rollback`, `restart` and `ca extend` with `--nodes`.

use super::kubeconfigs::Copies;
use super::report::{ClusterChange, what_is_left};
use super::rollout::Rollout;
use crate::certs::layout::Selection;
use crate::nodes::selection::NodeSelection;
use crate::ops::certs::agent::calls::Job;
use crate::ops::certs::ca::extend::ExtendedCa;
use crate::ops::certs::follow_up::RenewFollowUp;
use crate::ops::certs::target::TreeFlags;
use crate::ops::{BlockedBy, Cluster};
use crate::support::text::shell_word;
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Consent {
    Given,
    CanBeAsked,
    /// Such a run fails even with nothing to do, or a cron line would first fail on the day that it matters.
    CannotBeAsked,
}

impl Cluster {
    pub(crate) fn change_nodes(&self, selection: &NodeSelection, job: &Job, consent: Consent) -> Result<ClusterChange> {
        check_usage(selection, job)?;
        let (follow_up, dry_run) = (job.follow_up(), job.is_dry_run());
        let op = self.begin(job.command(), BlockedBy::Nothing, follow_up.timeout);
        let copies = Copies::read(&follow_up)?;
        let on_nodes = job.with(RenewFollowUp { sync_kubeconfigs: Vec::new(), ..follow_up }, dry_run);

        let mut rollout = Rollout::plan(&op, self.hosts(selection)?, on_nodes)?;
        let mut result = Ok(());
        let has_reached_any = !rollout.nodes.is_empty();
        if !dry_run && has_reached_any {
            if rollout.has_work() || consent == Consent::CannotBeAsked {
                op.confirm(&rollout.plan_lines(), consent == Consent::Given)?;
            }
            result = rollout.carry_out();
        }
        let (kubeconfigs, not_synced) = copies.follow(&rollout);

        let flags = TreeFlags::of(job.location());
        let ends = rollout
            .run
            .extended
            .iter()
            .map(|(ca, new)| ExtendedCa { name: ca.to_string(), expiration_date: new.not_after });
        let extended = matches!(job, Job::Extend(_)).then(|| ends.collect());
        let renewal = format!("daytwo certs renew all --restart{flags} --nodes {}", shell_word(&selection.to_string()));
        let renewal = rollout.run.needs_renewal.then_some(renewal);
        let (summary, nodes) = (rollout.summary(), rollout.into_rows());
        let left = what_is_left(&nodes, if dry_run { "would not be done" } else { "are not done" });
        let error = result.err().into_iter().chain(left).chain(not_synced).reduce(Error::and);
        let error =
            error.map(|error| error.with_kind(if has_reached_any { ErrorKind::Incomplete } else { ErrorKind::Failed }));
        // A nightly run that can do nothing must not crowd out the history.
        if !dry_run && !summary.is_empty() {
            op.finish(summary, error.clone().map_or(Ok(()), Err))?;
        }
        Ok(ClusterChange { dry_run, extended, renewal, nodes, kubeconfigs, error, flags })
    }
}

/// What is wrong on every node is said once, before any login.
fn check_usage(selection: &NodeSelection, job: &Job) -> Result<()> {
    match job {
        Job::Renew(options) => Selection::parse(&options.names).map(drop),
        Job::Rollback(options)
            if options.backup.is_some() && !matches!(selection, NodeSelection::Named(one) if one.len() == 1) =>
        {
            Err(Error::usage("each node numbers its own backups, so --backup needs one name in --nodes"))
        }
        _ => Ok(()),
    }
}
