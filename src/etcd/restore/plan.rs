//! The guards of `etcd restore` and `ha recover`, and the restore that they allow.

use super::census::{Census, Data, EtcdHost, Part};
use super::goal::{GivenBackup, Goal};
use super::record::{HostedMember, Restore, Source, Stage};
use super::resume::Outset;
use crate::etcd::snapshot::Snapshot;
use crate::nodes::recovery::{self, Heard};
use crate::nodes::{Quorum, System};
use crate::support::duration;
use crate::support::text::{byte_size, count, list};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// How far past the newest known revision the new cluster starts. It is a week of 1,500 writes a second, so it also
/// covers what lost members wrote after the survivors last heard of them.
const MARGIN: u64 = 1_000_000_000;
/// With none of the cluster's data left to ask, each second since 1970 counts as this many revisions.
const REVISIONS_PER_SECOND: u64 = 1000;
/// etcd makes its log files in advance, two of 64 MB.
const ROOM_FOR_LOGS: u64 = 128_000_000;

#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) restore: Restore,
    pub(crate) outset: Outset,
    /// Where the data comes from, and what is lost.
    pub(crate) loss: String,
    pub(crate) warnings: Vec<String>,
}

/// The data that the new cluster starts from.
struct Start {
    source: Source,
    revision: u64,
    bytes: u64,
    kubernetes_id: Option<String>,
    loss: String,
    warnings: Vec<String>,
}

impl Plan {
    /// `connected_to` is the UID of the cluster that the state file is for.
    pub(crate) fn new(census: &Census, goal: &Goal, connected_to: Option<&str>, now: Timestamp) -> Result<Self> {
        let census = &census.without_empty_starts();
        let planned = census.restore_to_finish(goal, now).and_then(|earlier| match earlier {
            Some((restore, outset)) => Ok(Self::finishing(restore, outset)),
            None => Self::afresh(census, goal, connected_to, now),
        });
        planned.map_err(|error| census.add_stopped_hosts(error))
    }

    fn finishing(restore: &Restore, outset: Outset) -> Self {
        let loss = format!("This finishes the restore that began at {}.", restore.began);
        let warnings = (outset == Outset::Ending && matches!(restore.source, Source::Backup(_))).then(|| {
            "that restore's data is in place, so this run replaces none; to restore anew, run the command once more after it"
                .into()
        });
        Self { restore: restore.clone(), outset, loss, warnings: Vec::from_iter(warnings) }
    }

    fn afresh(census: &Census, goal: &Goal, connected_to: Option<&str>, now: Timestamp) -> Result<Self> {
        let (parts, mut dropped) = (census.parts()?, census.candidates());
        let heard: Vec<_> = dropped.iter().map(|member| census.heard(member)).collect();
        dropped.retain(|member| parts.iter().all(|(name, _)| **name != member.host));
        let newest = census.surveyed().filter_map(|(_, host)| Some(host.data.as_ref()?.revision)).max();
        let mut start = match goal {
            Goal::Restore { backup, allow_other_cluster } => {
                census.check_left_out(&dropped, &parts, census.named.is_some())?;
                let mut start = backup.as_start(&parts, newest, now);
                match backup.check_cluster(&parts, connected_to) {
                    Err(refusal) if *allow_other_cluster => start.warnings.push(refusal.message().into()),
                    checked => checked?,
                }
                start
            }
            Goal::Recover { from, lost } => {
                census.check_majority_is_lost(&heard, lost)?;
                census.check_left_out(&dropped, &parts, true)?;
                let from = from.as_ref().map(|name| recovery::find(System::Kubernetes, &heard, name)).transpose()?;
                survivor(&parts, from, connected_to)?
            }
        };
        parts.iter().try_for_each(|part| check_room(*part, &start))?;
        let superseded = census.half_way().next().map(|restore| restore.began);
        start.warnings.extend(superseded.map(|began| format!("this replaces an unfinished restore, begun at {began}")));

        let floor = census.highest_revision_seen(start.kubernetes_id.as_deref(), now);
        let restore = Restore {
            token: format!("daytwo-{}-{floor}", now.unix()),
            began: now,
            source: start.source,
            revision: start.revision,
            bump: floor.saturating_sub(start.revision).saturating_add(MARGIN),
            kubernetes_id: start.kubernetes_id,
            members: parts.iter().map(|(host, own)| HostedMember::new(host, &own.member)).collect(),
            dropped,
            replaces_unfinished: superseded.is_some(),
            ready_nodes: parts.iter().find_map(|(_, host)| host.ready_nodes_before()),
        };
        Ok(Self { restore, outset: Outset::Afresh, loss: start.loss, warnings: start.warnings })
    }

    /// For a plan that was made again after its prompt.
    pub(crate) fn if_it_is_still(self, agreed: &Self) -> Result<Self> {
        let terms = |plan: &Self| {
            (plan.outset, plan.restore.source.clone(), plan.restore.members.clone(), plan.restore.dropped.clone())
        };
        (terms(&self) == terms(agreed)).then_some(self).ok_or_else(recovery::changed_during_prompt)
    }
}

impl EtcdHost {
    /// A try that was cut short may have stopped the API server, and then has the answer.
    fn ready_nodes_before(&self) -> Option<Vec<String>> {
        let earlier = self.progress.as_ref().filter(|_| self.is_stopped);
        self.ready_nodes.clone().or_else(|| earlier?.restore.ready_nodes.clone())
    }
}

impl Census {
    /// By any client of that cluster. An etcd that has started empty does not know, and neither does a backup.
    fn highest_revision_seen(&self, kubernetes_id: Option<&str>, now: Timestamp) -> u64 {
        let data = self.surveyed().filter_map(|(_, host)| host.data.as_ref());
        let by_clock =
            (!self.has_data_of(kubernetes_id)).then(|| now.unix().unsigned_abs().saturating_mul(REVISIONS_PER_SECOND));
        let raised = self.records().filter(|it| it.stage > Stage::Entered).map(|it| it.restore.raised_revision());
        data.map(|data| data.revision).chain(raised).chain(by_clock).max().unwrap_or_default()
    }

    /// A refusal must not leave the operator to wonder why the control plane is down.
    fn add_stopped_hosts(&self, error: Error) -> Error {
        let stopped = list(self.stopped_hosts());
        match self.half_way().next() {
            _ if stopped.is_empty() => error,
            Some(restore) => {
                error.and(format_args!("the restore that began at {} has {stopped} stopped", restore.began))
            }
            None => error.and(format_args!(
                "an earlier try has {stopped} stopped on the old data, until each .NAME.daytwo-stopped among the \
                 manifests is renamed to NAME"
            )),
        }
    }

    /// A member that ran on with the old data would serve it beside the new.
    fn check_left_out(&self, left_out: &[HostedMember], parts: &[Part<'_>], is_on_purpose: bool) -> Result<()> {
        let others = parts.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(",");
        for Heard { name, sign_of_life, .. } in left_out.iter().map(|member| self.heard(member)) {
            let failure = self.failure_of(&name);
            let (message, hint) = match (sign_of_life, &failure) {
                (None, _) if is_on_purpose => continue,
                (None, _) => (
                    format!("every etcd member must be stopped for a restore; {}", list(failure)),
                    format!("bring it back; or, if it is lost for good and stays off, add --nodes {others}"),
                ),
                (Some(sign), None) => (
                    format!("{name} has an etcd member, and {sign}"),
                    "if it is of this cluster, name every member's host in --nodes".into(),
                ),
                (Some(sign), Some(failure)) => (
                    format!("{name} has an etcd member and cannot take part, but {sign}"),
                    failure.hint().unwrap_or("fix that, or power it off and keep it off").into(),
                ),
            };
            return Err(Error::refused(message).with_hint(hint));
        }
        Ok(())
    }

    fn check_majority_is_lost(&self, heard: &[Heard], lost: &[String]) -> Result<()> {
        if self.surveyed().any(|(_, host)| host.has_majority) {
            return Err(recovery::has_majority(System::Kubernetes));
        }
        recovery::check_lost(System::Kubernetes, heard, lost)?;
        let voters = self.members().into_iter().filter(|member| !member.learner);
        let left = voters.map(|voter| self.surveyed().any(|(_, host)| host.runs(&voter) && host.data.is_some()));
        // Half of a restore has members that do not know each other, and can never be a majority.
        match self.half_way().next() {
            Some(_) => Ok(()),
            None => recovery::check_too_few_are_left(System::Kubernetes, Quorum::of(left)),
        }
    }
}

impl GivenBackup {
    fn has_ca_of(&self, host: &EtcdHost) -> Option<bool> {
        let own = host.ca.as_ref()?.split("-----END").next()?.trim();
        Some(!own.is_empty() && self.snapshot.contents.root_ca.as_ref()?.contains(own))
    }

    /// By the UID of `kube-system`. Where either side cannot tell that, by the CA.
    fn check_cluster(&self, parts: &[Part<'_>], connected_to: Option<&str>) -> Result<()> {
        let known = kubernetes_ids(parts, connected_to);
        let refusal = match (self.kubernetes_id(), known.iter().find(|(_, id)| Some(*id) != self.kubernetes_id())) {
            (Some(own), Some((place, id))) => {
                format!("the backup is of another cluster: its kube-system has the UID {own}, and {place} has {id}")
            }
            (Some(_), None) if !known.is_empty() => return Ok(()),
            _ if parts.iter().all(|(_, host)| self.has_ca_of(host) == Some(true)) => return Ok(()),
            _ => "nothing shows that the backup is of this cluster: neither its kube-system nor its CA".into(),
        };
        Err(Error::refused(refusal).with_hint(
            "check the path; if this etcd has started empty, or the cluster was made anew on the backup's keys, add \
             --allow-other-cluster",
        ))
    }

    fn as_start(&self, parts: &[Part<'_>], newest: Option<u64>, now: Timestamp) -> Start {
        let Snapshot { file, contents } = &self.snapshot;
        let age = |time| duration::rough(now.since(time));
        let made = self.record.as_ref().map(|it| format!(", made at {}, {} ago", it.time, age(it.time)));
        // An earlier restore has raised the revision by far more than was written.
        let since = newest.and_then(|newest| newest.checked_sub(contents.revision)).filter(|since| *since < MARGIN);
        let since = since.map(|since| format!(": {}", count(since as usize, "revision"))).unwrap_or_default();
        let (revision, made) = (contents.revision, made.unwrap_or_default());
        let has_other_ca = parts.iter().any(|(_, host)| self.has_ca_of(host) == Some(false));
        let other_ca = "the backup is from before a change of the CA, and brings the old certificate back in cluster-info \
                        and extension-apiserver-authentication";
        Start {
            source: Source::Backup(file.sha256.clone()),
            revision,
            bytes: file.bytes,
            kubernetes_id: self.kubernetes_id().map(Into::into),
            loss: format!("The backup is of revision {revision}{made}. Every later write is lost{since}."),
            warnings: Vec::from_iter(has_other_ca.then(|| other_ca.into())),
        }
    }
}

/// The one with the newest log, unless `from` names another.
fn survivor(parts: &[Part<'_>], from: Option<&Heard>, connected_to: Option<&str>) -> Result<Start> {
    let with_data = || parts.iter().filter_map(|(name, host)| Some((*name, *host, host.data.as_ref()?)));
    let newest = with_data().max_by_key(|(.., data)| data.freshness());
    let chosen = from.map_or(newest, |from| with_data().find(|(name, ..)| **name == from.name));
    let (Some((name, host, data)), Some((best, _, most))) = (chosen, newest) else {
        let who = from.map_or("no survivor has a".into(), |from| format!("{} has no", from.name));
        return Err(Error::refused(format!("{who} database that can be read"))
            .with_hint("with none left, run `daytwo etcd restore BACKUP --nodes NODES` on those that are up"));
    };
    let known = kubernetes_ids(parts, connected_to);
    if let Some(((one, _), (other, _))) = known.iter().zip(known.iter().skip(1)).find(|(a, b)| a.1 != b.1) {
        return Err(Error::refused(format!("{one} and {other} are not of the same cluster"))
            .with_hint("check --nodes and --cluster"));
    }
    let Data { revision, bytes, kubernetes_id, .. } = data.clone();
    let behind = count(most.revision.saturating_sub(revision) as usize, "revision");
    Ok(Start {
        source: Source::Survivor(host.member.name.clone()),
        revision,
        bytes,
        kubernetes_id,
        loss: format!("The data is that of {name}, at revision {revision}. Any write that had not reached it is lost."),
        warnings: Vec::from_iter((most.revision > revision).then(|| format!("{name} is {behind} behind {best}"))),
    })
}

/// Each with who says so.
fn kubernetes_ids<'a>(parts: &[Part<'a>], connected_to: Option<&'a str>) -> Vec<(&'a str, &'a str)> {
    let stored =
        parts.iter().filter_map(|(name, host)| Some((name.as_str(), host.data.as_ref()?.kubernetes_id.as_deref()?)));
    connected_to.map(|id| ("the connected cluster", id)).into_iter().chain(stored).collect()
}

/// The new data is made beside the old, from a copy that is sent there first.
fn check_room((name, host): Part<'_>, start: &Start) -> Result<()> {
    let copies = if start.source == Source::Survivor(host.member.name.clone()) { 1 } else { 2 };
    let needed = start.bytes.saturating_mul(copies).saturating_add(ROOM_FOR_LOGS);
    if host.free_bytes >= needed {
        return Ok(());
    }
    let (needed, free, place) = (byte_size(needed), byte_size(host.free_bytes), host.data_dir.display());
    Err(Error::refused(format!("{name} needs {needed} free in {place}, and has {free}"))
        .with_hint("free some space there; an earlier restore may have set data aside"))
}
