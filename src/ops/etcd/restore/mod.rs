//! `etcd restore`, and `ha recover` on etcd: a new cluster on every control-plane node, from a backup or a survivor.

mod agent;
mod calls;
mod find;
mod kubelets;
mod node;
mod report;
mod steps;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

pub(in crate::ops) use self::agent::RestoreAgent;
use self::calls::{NewEtcd, Survey, TryTools};
use self::find::Found;
use self::kubelets::NodesBack;
pub(crate) use self::report::RestoreReport;
use self::steps::Steps;
use crate::backends::etcd::verify::{snapshot_in, verify};
use crate::etcd::restore::{Goal, Outset, Plan, Restore};
use crate::nodes::System;
use crate::nodes::connection::NodeConnection;
use crate::nodes::selection::NodeSelection;
use crate::ops::hosts::side_by_side;
use crate::ops::{BlockedBy, Cluster, Operation, Source};
use crate::support::text::list;
use crate::{Error, Result};

pub(crate) struct RestoreOptions {
    /// By default, every member's.
    pub(crate) nodes: Option<NodeSelection>,
    /// The PKI directory on each node.
    pub(crate) cert_dir: Option<PathBuf>,
    pub(crate) timeout: Duration,
    pub(crate) dry_run: bool,
    pub(crate) yes: bool,
}

impl Cluster {
    pub(crate) fn restore_etcd(
        &self,
        path: &Path,
        allow_other_cluster: bool,
        options: &RestoreOptions,
    ) -> Result<RestoreReport> {
        let op = self.begin("etcd restore", BlockedBy::Removals, options.timeout);
        op.check_blocks(&self.live_state()?)?;
        let backup = verify(path, &*self.operator)?.map_err(|damage| {
            Error::refused(format!("{} is damaged: {damage}", path.display()))
                .with_hint("use another copy of it, or an older backup")
        })?;
        let (snapshot, checksum) = (snapshot_in(path), backup.snapshot.file.clone());
        let goal = Goal::Restore { backup: backup.into(), allow_other_cluster };
        self.rebuild_etcd(op, &goal, options, |steps| steps.prepare_from_backup(&snapshot, &checksum))
    }

    pub(in crate::ops) fn recover_etcd(
        &self,
        op: Operation<'_>,
        goal: &Goal,
        options: &RestoreOptions,
    ) -> Result<RestoreReport> {
        self.rebuild_etcd(op, goal, options, |steps| steps.prepare_from_survivor())
    }

    /// `prepare` leaves every node stopped, with the new data beside the old.
    fn rebuild_etcd(
        &self,
        op: Operation<'_>,
        goal: &Goal,
        options: &RestoreOptions,
        prepare: impl FnOnce(&Steps<'_>) -> Result<()>,
    ) -> Result<RestoreReport> {
        let RestoreOptions { timeout, dry_run, yes, .. } = *options;
        let state = self.live_state()?;
        let connected_to = self.kubernetes_connection(&state)?.map(|connection| connection.api.cluster_id.as_str());
        let survey = Survey { cert_dir: options.cert_dir.clone(), timeout, dry_run };
        let mut found = Found::survey(self, options.nodes.as_ref(), goal, survey)?;
        let mut plan = found.plan(goal, connected_to, self.clock.now())?;
        let programs = if plan.outset == Outset::Afresh { try_tools(&found, &plan.restore)? } else { Vec::new() };
        plan.warnings.iter().for_each(|warning| op.warn(warning));
        let report_of = |plan: &Plan| RestoreReport::planned(self.origin(Source::Kubernetes), dry_run, plan, &programs);
        if dry_run {
            return Ok(report_of(&plan));
        }
        op.confirm(&report_of(&plan).plan, yes)?;
        if !yes {
            found.survey_again();
            plan = found.plan(goal, connected_to, self.clock.now())?.if_it_is_still(&plan)?;
        }

        let (mut report, restore) = (report_of(&plan), &plan.restore);
        let Found { hosts, census, mut remotes, .. } = found;
        let remotes: Vec<_> = restore.members.iter().filter_map(|member| remotes.remove(&member.host)).collect();
        let own_nodes = census.surveyed().filter(|(name, _)| report.members.contains(name));
        let control_plane: Vec<_> = own_nodes.map(|(_, host)| host.node.clone()).collect();
        let has_stopped = (!census.stopped_hosts().is_empty()).into();
        let (steps, mut outcome) = (Steps { op: &op, restore, remotes: &remotes, has_stopped }, Outcome::Stopped);
        let runbook = || {
            match plan.outset {
                Outset::Afresh => prepare(&steps).inspect_err(|_| {
                    // After an earlier try's swap, the nodes' old data would not fit together.
                    if census.half_way().next().is_none() {
                        outcome = match steps.give_up() {
                            Ok(()) => Outcome::AsBefore,
                            Err(_) if steps.has_stopped.load(Ordering::SeqCst) => Outcome::StoppedOnOldData,
                            Err(_) => Outcome::Untouched,
                        };
                    }
                })?,
                Outset::HalfWay => steps.stop()?,
                Outset::Ending => {}
            }
            if plan.outset != Outset::Ending {
                report.set_aside = steps.swap()?;
            }
            self.follow_restore(&op, restore, steps.start_etcd()?);
            outcome = Outcome::Started;
            steps.start_api()?;
            steps.delete_dropped_nodes()?;
            let NodesBack { mut notes, overdue } = steps.await_nodes(&hosts, &control_plane)?;
            notes.extend(steps.await_leaders()?);
            (report.notes, report.set_aside, outcome) = (notes, steps.end()?, Outcome::Ended);
            report.add_what_comes_next("kubeadm reset", System::Kubernetes.ha_enable_flags());
            overdue.map_or(Ok(()), Err)
        };
        let result = runbook().map_err(|error| outcome.explain(error));
        drop(remotes);
        let summary = format!("restored etcd on {} to revision {}", list(&report.members), restore.revision);
        let summary = if matches!(outcome, Outcome::Ended) { summary } else { String::new() };
        Ok(RestoreReport { error: op.finish(summary, result)?, ..report })
    }

    /// The connection would take the new etcd for a stranger's. The restore goes on even if it cannot be told.
    fn follow_restore(&self, op: &Operation<'_>, restore: &Restore, etcd: NewEtcd) {
        let saved = self.state.path().exists().then(|| {
            let mut edit = self.state.edit()?;
            let Some(NodeConnection::Kubernetes(connection)) = &mut edit.state.connections.nodes else { return Ok(()) };
            let known = &mut connection.etcd;
            // Other hosts may be a copy of the connected cluster, made for a drill.
            if known.member_urls.is_disjoint(&etcd.member_urls) {
                let is_unknown = known.cluster_id.is_none();
                return is_unknown.then_some(()).ok_or_else(|| Error::failed("its members were on other hosts"));
            }
            (known.cluster_id, known.member_urls) = (Some(etcd.cluster_id), etcd.member_urls);
            let dropped = restore.dropped_hosts();
            known.via_ssh.iter_mut().for_each(|via| via.hosts.retain(|host| !dropped.contains(&host.name)));
            restore.kubernetes_id.iter().for_each(|id| connection.api.cluster_id.clone_from(id));
            edit.commit_note()
        });
        if let Some(Err(error)) = saved {
            op.warn(&format!(
                "the connection is as it was: {error}; to use the new etcd, connect again with --replace"
            ));
        }
    }
}

/// Before anything stops. Gives the programs that would make the new data.
fn try_tools(found: &Found<'_>, restore: &Restore) -> Result<Vec<String>> {
    let remotes = restore.members.iter().filter_map(|member| found.remotes.get(&member.host)).collect();
    let programs = side_by_side(remotes, |remote| remote.ask(&TryTools).map_err(|error| error.about(&remote.name)));
    let programs = programs.into_iter().collect::<Result<BTreeSet<_>>>()?;
    Ok(programs.into_iter().collect())
}

/// How the cluster is left when a run stops.
#[derive(Clone, Copy)]
enum Outcome {
    Untouched,
    AsBefore,
    StoppedOnOldData,
    Stopped,
    Started,
    Ended,
}

impl Outcome {
    fn explain(self, error: Error) -> Error {
        let again =
            error.hint().filter(|hint| hint.contains("again")).unwrap_or("fix that, then run the same command again");
        // Whoever presses Ctrl-C this early may have named the wrong backup, and must not be told to finish.
        let anew = if again.ends_with("to finish") { "the same command would begin anew" } else { again };
        let or_back = format!("{anew}; to go back instead, rename each .NAME.daytwo-stopped manifest to NAME");
        let (state, hint) = match self {
            Self::Untouched => {
                ("nothing was stopped or replaced, but etcd's directory may keep a copy in daytwo-restore", anew)
            }
            Self::AsBefore => ("no data was replaced, and no control plane is left stopped", anew),
            Self::StoppedOnOldData => ("no data was replaced, but the control plane may be down", &*or_back),
            Self::Stopped => ("the control plane may be down until the restore is finished", again),
            Self::Started => ("etcd runs with the restored data", again),
            Self::Ended => (
                "the restore itself is finished, so do not repeat it",
                "see `daytwo status`, and `journalctl -u kubelet` on each node that is not ready",
            ),
        };
        let hint = hint.to_owned();
        error.with_hint(hint).and(state)
    }
}
