//! Taking hosts out of service: record, check again, set `noout`, hand over the leadership, drain.

use std::collections::BTreeMap;

use super::upkeep::Upkeep;
use crate::maintenance::{Guard, Survey, Verdict};
use crate::nodes::drain::Drain;
use crate::nodes::membership::next_leader;
use crate::nodes::upkeep::{CommandId, Maintenance};
use crate::nodes::{Availability, Node, NodeStatus};
use crate::ops::nodes::demote::MEMBER_CHANGE_TIMEOUT;
use crate::storage::maintenance::HostMaintenance;
use crate::storage::osd::names;
use crate::support::wait::Poll;
use crate::{Error, Result};

/// Whose maintenance it is.
pub(in crate::ops::nodes) enum Purpose<'a> {
    /// With a message.
    Operator(Option<&'a str>),
    Reboot(&'a CommandId),
}

impl Purpose<'_> {
    /// An operator takes over what a reboot began, and a reboot leaves an operator's to them.
    fn apply_to(&self, record: &mut Maintenance, is_new: bool) {
        match self {
            Self::Operator(message) => {
                record.message = message.map_or(std::mem::take(&mut record.message), Into::into);
                record.reboot = None;
            }
            Self::Reboot(command) if is_new || record.reboot.is_some() => {
                (record.message, record.reboot) = ("node reboot".into(), Some((*command).clone()));
            }
            Self::Reboot(_) => {}
        }
    }
}

impl Upkeep<'_> {
    /// Refuses with every reason, or else warns of what will pause.
    pub(super) fn judge_start(&mut self, survey: &Survey, node: &Node) -> Result<Verdict> {
        if node.member_only {
            return Err(Error::usage(format!("{} is an etcd member with no Node to record it on", node.name())));
        }
        let guard = Guard::new(survey, self.ignores_storage);
        let mut verdict = guard.judge(&[node]);
        // While the host is up, exit 0 tells a script that it may be powered off.
        if !has_passed_the_guards(node) || node.status == NodeStatus::Ready {
            self.ask_systems(&guard, &[node], &mut verdict)?;
            verdict.check([node.name()]).map_err(|refusal| match node.maintenance {
                Some(_) => refusal.and("it stays in maintenance, but do not stop it"),
                None => refusal,
            })?;
        }
        guard.doubt().into_iter().for_each(|doubt| self.change.warn(doubt));
        verdict.pauses.iter().for_each(|pause| self.op().warn(pause));
        Ok(verdict)
    }

    pub(super) fn foresee_start(&mut self, survey: &Survey, node: &Node) {
        let name = node.name();
        if node.maintenance.is_none() {
            self.did(RECORD, name);
        }
        let is_news = |record: &HostMaintenance| !record.noout.is_empty() && !has_passed_the_guards(node);
        if let Some(record) = storage_record(survey, node).filter(is_news) {
            self.did(SET_NOOUT, names(&record.noout));
        }
        if let Some(next) = next_leader(&survey.fleet, node).filter(|_| node.is_leader())
            && self.change.nodes.has_etcd()
        {
            self.did(["move etcd's leadership to", ""], next.name());
        }
        if node.availability != Availability::Drain {
            self.did(DRAIN, name);
        }
    }

    /// Records the maintenance, and then looks again: of two runs that race, at least one sees the other's record.
    /// A refusal then takes the new records back.
    pub(in crate::ops::nodes) fn claim(
        &mut self,
        survey: &Survey,
        nodes: &[&Node],
        purpose: &Purpose<'_>,
    ) -> Result<()> {
        let (steps_before, mut new) = (self.steps.len(), Vec::new());
        let mut claimed = nodes.iter().try_for_each(|node| self.record(survey, node, purpose, &mut new));
        if !nodes.iter().all(|node| has_passed_the_guards(node)) {
            claimed = claimed.and_then(|()| self.check_again(&Vec::from_iter(nodes.iter().map(|node| &node.id))));
        }
        if let Err(error) = &claimed {
            for write in new.iter().rev() {
                self.withdraw(write).map_err(|cause| error.clone().and(format_args!("its record stays: {cause}")))?;
            }
            self.steps.truncate(steps_before);
        }
        claimed
    }

    fn record(&mut self, survey: &Survey, node: &Node, purpose: &Purpose<'_>, new: &mut Vec<NewRecord>) -> Result<()> {
        let (name, now, in_storage) = (node.name(), self.op().cluster.clock.now(), storage_record(survey, node));
        let pinned = Guard::new(survey, true).pinned_to(node).into_iter().filter(|(_, pinned)| pinned.running > 0);
        let paused: BTreeMap<_, _> = pinned.map(|(service, pinned)| (service, pinned.running)).collect();
        let what = format!("recording the maintenance of {name}");
        let before = self.edit(&node.id, &what, |spec| {
            let is_new = spec.maintenance.is_none();
            let record = spec.maintenance.get_or_insert_with(|| Maintenance {
                since: now,
                message: String::new(),
                availability_before: spec.availability,
                paused: paused.clone(),
                has_storage: false,
                reboot: None,
            });
            record.has_storage |= in_storage.is_some();
            purpose.apply_to(record, is_new);
            Ok(())
        })?;
        match (before.maintenance, purpose) {
            (None, _) => {
                new.push(NewRecord::OnNode(node.id.clone()));
                self.did(RECORD, name);
            }
            (Some(old), Purpose::Operator(Some(message))) if old.message != *message => {
                self.did(["", "Changed the message of"], name);
            }
            _ => {}
        }
        let is_known = |record: &HostMaintenance| survey.storage.iter().flatten().any(|it| it.records.contains(record));
        if let Some((storage, record)) = self.storage.as_ref().zip(in_storage.filter(|record| !is_known(record))) {
            self.op().step(&format!("{what} in Ceph"), || storage.set_record(&record.host, Some(&record)))?;
            new.push(NewRecord::InStorage(record.host));
        }
        Ok(())
    }

    fn withdraw(&mut self, record: &NewRecord) -> Result<()> {
        let (op, nodes) = (&self.change.op, &mut self.change.nodes);
        op.undo("taking the record back", || match record {
            NewRecord::InStorage(host) => self.storage.iter().try_for_each(|storage| storage.set_record(host, None)),
            NewRecord::OnNode(id) => nodes.rewrite(id, |spec| spec.maintenance = None),
        })
    }

    /// What follows `claim`. Every node is cordoned before any is drained, so that no task moves twice.
    pub(in crate::ops::nodes) fn vacate(&mut self, ids: &[impl AsRef<str>]) -> Result<()> {
        let cordoned: Vec<_> = ids.iter().map(|id| self.cordon(id.as_ref())).collect::<Result<_>>()?;
        for (node, drain) in cordoned {
            if self.has_live_nodes() {
                self.op().say(&format!("Draining {}", node.name()));
                self.change.drain(&node, &drain, true)?;
            }
        }
        Ok(())
    }

    /// Gives the node as it was before, and what its drain has to wait for.
    fn cordon(&mut self, id: &str) -> Result<(Node, Drain)> {
        let mut fleet = self.observe()?;
        let node = fleet.still_has(id)?.clone();
        let (name, Some(record)) = (node.name(), &node.maintenance) else { return Err(ended_meanwhile(node.name())) };
        if record.has_storage {
            self.set_noout(&node)?;
        }
        if node.is_leader() && self.change.nodes.has_etcd() {
            self.hand_over(&node)?;
            fleet = self.observe()?;
        }
        let source = self.change.nodes.source();
        let (workload, tied_by_volume) = (source.workload(&fleet)?, source.tied_by_volume(&fleet).unwrap_or_default());
        let survey = Survey { fleet, workload, tied_by_volume, ..Survey::default() };
        let mut drain = Drain::forecast(&survey.fleet, &survey.workload, &node);
        drain.leave_behind(&Guard::new(&survey, true).pinned_to(&node), &record.paused);
        drain.resume(&self.change.nodes.state().fleet.drains, &survey.fleet, &survey.workload, &node);
        drain.check(&node)?.into_iter().for_each(|warning| self.change.warn(warning));
        let before = self.edit(id, &format!("draining {name}"), |spec| {
            spec.availability = Availability::Drain;
            spec.maintenance.as_ref().map(drop).ok_or_else(|| ended_meanwhile(name))
        })?;
        if before.availability != Availability::Drain {
            let place = if self.has_live_nodes() { "" } else { " in the state file" };
            self.did(DRAIN, format_args!("{name}{place}"));
        }
        Ok((before, drain))
    }

    /// A repeated start sets it again, but that is no news.
    fn set_noout(&mut self, node: &Node) -> Result<()> {
        let (host, Some(storage)) = (&node.hostname, &self.storage) else { return Ok(()) };
        let set = storage.record_of(host).and_then(|record| {
            let osds = record.map(|record| record.noout).filter(|osds| !osds.is_empty());
            osds.map(|osds| self.op().step("setting noout", || storage.set_noout(&osds, true)).map(|()| osds))
                .transpose()
        });
        match set {
            Ok(_) if has_passed_the_guards(node) => {}
            Ok(osds) => osds.iter().for_each(|osds| self.did(SET_NOOUT, names(osds))),
            Err(error) if self.ignores_storage => self.change.warn(format!("noout is not set on {host}: {error}")),
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn hand_over(&mut self, leader: &Node) -> Result<()> {
        let wait =
            self.op().waiter().wait(format!("{} to hand etcd's leadership over", leader.name()), MEMBER_CHANGE_TIMEOUT);
        Ok(wait.until(|| {
            let fleet = self.observe()?;
            match fleet.still_has(&leader.id)? {
                node if node.is_leader() && next_leader(&fleet, node).is_some() => {
                    self.change.move_leader(&fleet, node).map(Poll::Pending)
                }
                _ => Ok(Poll::Ready(())),
            }
        })?)
    }
}

const RECORD: [&str; 2] = ["record the maintenance of", "Recorded the maintenance of"];
const SET_NOOUT: [&str; 2] = ["set noout on", "Set noout on"];
const DRAIN: [&str; 2] = ["cordon and drain", "Cordoned"];

/// A record that this run has made.
enum NewRecord {
    /// By its ID.
    OnNode(String),
    InStorage(String),
}

/// The cordon comes after the second look. From then on the host may be down.
fn has_passed_the_guards(node: &Node) -> bool {
    let was_open = node.maintenance.as_ref().is_some_and(|it| it.availability_before != Availability::Drain);
    was_open && node.availability == Availability::Drain
}

/// The one that the storage has, or else the one that it is to get.
fn storage_record(survey: &Survey, node: &Node) -> Option<HostMaintenance> {
    let seen = survey.storage.as_ref()?.as_ref().ok()?;
    let known = seen.records.iter().find(|record| record.host == node.hostname).cloned();
    known.or_else(|| HostMaintenance::of(&node.hostname, &seen.map, &seen.daemons))
}

fn ended_meanwhile(name: &str) -> Error {
    Error::incomplete(format!("another run has ended the maintenance of {name}")).with_hint("run the command again")
}
