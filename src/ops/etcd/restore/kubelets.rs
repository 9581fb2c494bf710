//! Sees the nodes back into a restored cluster, whose Node objects are as old as its data.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::calls::{DeleteNode, Heartbeats, RestartKubelet};
use super::steps::Steps;
use crate::backends::kubernetes::Heartbeat;
use crate::ops::hosts::{Hosts, side_by_side};
use crate::support::text::list_some;
use crate::support::wait::{Poll, WaitError};
use crate::{Error, Result};

/// How long nodes of which nothing is known get to report. A kubelet does so every 10 s.
const GRACE: Duration = Duration::from_secs(60);
const INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct NodesBack {
    /// What is left to the operator.
    pub(super) notes: Vec<String>,
    /// Names those that were expected, and have not reported in time.
    pub(super) overdue: Option<Error>,
}

impl Steps<'_> {
    /// As control-plane nodes with no member, they would count for `ha enable`.
    pub(super) fn delete_dropped_nodes(&self) -> Result<()> {
        self.restore.dropped_hosts().iter().try_for_each(|name| {
            let what = format!("deleting the Node {name}");
            self.op.step(&what, || {
                let deleted = || Ok(Poll::tolerating(self.ask_first(&DeleteNode(name.clone())).map(Some)));
                Ok(self.op.wait(what.as_str()).every(INTERVAL).until(deleted)?)
            })
        })
    }

    /// `control_plane` are the Nodes of the members.
    pub(super) fn await_nodes(&self, hosts: &Hosts<'_>, control_plane: &[String]) -> Result<NodesBack> {
        self.op.say("Waiting for the nodes to report");
        let restored =
            self.op.wait("the list of nodes").until(|| Ok(Poll::tolerating(self.ask_first(&Heartbeats).map(Some))))?;
        let existing = self.restore.ready_nodes.iter().flatten().chain(control_plane);
        let dropped = self.restore.dropped_hosts();
        let mut expected: BTreeSet<_> = existing.filter(|name| !dropped.contains(name)).cloned().collect();
        let mut notes = self.register_again(hosts, &mut expected, &restored, control_plane);

        let silent = |among: &BTreeSet<String>| {
            let now = self.ask_first(&Heartbeats)?;
            // The restored status says Ready whatever has become of a node, so only a new heartbeat counts.
            let has_reported = |name: &String| {
                now.get(name).is_some_and(|now| now.is_ready && now.time != restored.get(name).and_then(|it| it.time))
            };
            Ok(list_some(among.iter().filter(|name| !has_reported(name))))
        };
        let poll = |among: &BTreeSet<String>| match silent(among) {
            Ok(none) if none.is_empty() => Ok(Poll::Ready(())),
            Ok(names) => Ok(Poll::Pending(names)),
            Err(error) => Ok(Poll::tolerating(Err(error))),
        };
        match self.op.wait("nodes to be ready").every(INTERVAL).until(|| poll(&expected)) {
            Err(overdue @ WaitError::TimedOut { .. }) => return Ok(NodesBack { notes, overdue: Some(overdue.into()) }),
            result => result?,
        }

        let others = restored.keys().filter(|name| !expected.contains(*name)).cloned().collect();
        let grace = if self.restore.ready_nodes.is_some() { Duration::ZERO } else { GRACE.min(self.op.timeout) };
        match self.op.waiter().wait("other nodes that the data has", grace).every(INTERVAL).until(|| poll(&others)) {
            Err(WaitError::TimedOut { last, .. }) => {
                notes.push(format!("Not ready: {last}. For a node that is gone, run `daytwo node retire NODE`."));
            }
            result => result?,
        }
        Ok(NodesBack { notes, overdue: None })
    }

    /// For those that joined after the backup. One that cannot be logged in to is no longer `expected`.
    fn register_again(
        &self,
        hosts: &Hosts<'_>,
        expected: &mut BTreeSet<String>,
        restored: &BTreeMap<String, Heartbeat>,
        control_plane: &[String],
    ) -> Vec<String> {
        let newer = expected.iter().filter(|name| !restored.contains_key(*name)).map(|name| hosts.called(name));
        let (logins, newer) = (hosts.logins(), newer.collect());
        let restarted =
            side_by_side(newer, |host| (logins.connect(&host).and_then(|it| it.ask(&RestartKubelet)), host.name));
        let note = |(restarted, name): (Result<()>, String)| match restarted {
            Ok(()) if control_plane.contains(&name) => format!(
                "{name} joined after the backup, and has registered anew; run `kubeadm init phase mark-control-plane` there."
            ),
            Ok(()) => format!(
                "{name} joined after the backup, and has registered anew, without the labels that it was given."
            ),
            Err(error) => {
                expected.remove(&name);
                format!("{name} joined after the backup; restart its kubelet, so that it registers anew ({error}).")
            }
        };
        restarted.into_iter().map(note).collect()
    }
}
