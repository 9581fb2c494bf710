//! Whether a command is a new run or another try of an earlier one, and what that leaves each node to do.

use crate::certs::certificate::sha256_hex;
use crate::certs::issue::BACKDATING;
use crate::certs::layout::Leaf;
use crate::certs::rollout::NodeSurvey;
use crate::certs::run::{BackupSet, Run, Stage};
use crate::nodes::selection::NodeSelection;
use crate::ops::Operation;
use crate::ops::certs::agent::calls::Job;
use crate::ops::certs::follow_up::RenewFollowUp;
use crate::support::text::list_some;
use crate::support::timestamp::Timestamp;

pub(super) fn new_run(job: &Job, selection: &NodeSelection, now: Timestamp) -> Run {
    // A job that cannot be written cannot be sent either, and that is reported.
    let work = serde_json::to_string(&job.with(RenewFollowUp::default(), false)).unwrap_or_default();
    let command = sha256_hex(format!("{selection} {work}").as_bytes());
    Run {
        id: format!("{now}-{}", std::process::id()),
        command,
        started: now,
        is_recovery: false,
        restores: None,
        extended: Default::default(),
        needs_renewal: false,
    }
}

/// Makes `run` the unfinished one of the same command, if the nodes know of one. Gives for each node whether only what
/// is pending is left to do there.
pub(super) fn take_up(op: &Operation<'_>, job: &Job, run: &mut Run, nodes: &[(&str, &NodeSurvey)]) -> Vec<bool> {
    let surveys = || nodes.iter().map(|(_, survey)| *survey);
    let names =
        |is_meant: &dyn Fn(&NodeSurvey) -> bool| list_some(nodes.iter().filter(|it| is_meant(it.1)).map(|it| it.0));
    let backups: Vec<_> = surveys().filter_map(|survey| survey.backup.as_ref()).collect();
    let marks = surveys().filter_map(|survey| survey.mark.as_ref());
    match (Run::unfinished(marks, &backups, &run.command, run.started), job) {
        (Some(earlier), _) => *run = earlier,
        (None, Job::Renew(_)) => run.is_recovery = surveys().any(NodeSurvey::has_lapsed),
        (None, Job::Rollback(options)) if options.backup.is_none() => run.restores = BackupSet::latest(&backups),
        (None, _) => {}
    }

    let is_done = |survey: &NodeSurvey| is_done(job, run, survey);
    let done = names(&is_done);
    if !done.is_empty() {
        op.say(&format!("Going on with the run of {}, which has dealt with {done}", run.started));
    }
    let has_other_backup = |survey: &NodeSurvey| {
        let is_midway = survey.is_unfinished && survey.mark_of(run).is_some();
        let is_other = run.restores.as_ref().zip(survey.backup.as_ref()).is_some_and(|(set, own)| !set.holds(own));
        is_other && !is_midway && !is_done(survey)
    };
    let left = names(&has_other_backup);
    if !left.is_empty() {
        op.warn(&format!(
            "nothing is restored on {left}: the newest backup there is from an earlier change, which a \
             further rollback undoes"
        ));
    }
    surveys().map(|survey| is_done(survey) || has_other_backup(survey)).collect()
}

fn is_done(job: &Job, run: &Run, survey: &NodeSurvey) -> bool {
    let Some(mark) = survey.mark_of(run) else { return false };
    match job {
        // These two find by themselves what is still due, or still pending.
        Job::Renew(options) if options.if_expires_within.is_some() => false,
        Job::Restart(options) if options.names.is_empty() => false,
        // Each node finds by itself where it lacks the run's certificates.
        Job::Extend(_) | Job::Rotate(_) => false,
        Job::Restart(_) => mark.stage > Stage::Begun,
        Job::Renew(_) => {
            let replaced = || mark.before.keys().filter_map(|name| name.leaf());
            let mut covered = replaced().chain(job.names().is_empty().then_some(Leaf::Kubelet));
            // An older one may have been put back since. A worker's is dated by another node's clock.
            let is_new = |leaf: Leaf| {
                let issued = survey.leaves.get(&leaf).map(|certificate| certificate.not_before.after(BACKDATING));
                !survey.is_control_plane || issued >= Some(mark.began)
            };
            survey.has_files_of(run) && replaced().all(is_new) && !covered.any(|leaf| survey.has_expired(leaf))
        }
        Job::Rollback(_) => survey.has_files_of(run),
    }
}
