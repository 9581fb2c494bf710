//! The OSDs that wait their turn, and the choice of the next round.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::request::Request;
use crate::Error;
use crate::storage::layout::Layout;
use crate::storage::osd::{Osd, OsdId, names};
use crate::support::text::count;

/// With fewer OSDs than this no stop is ever safe, so none is checked.
const FEWEST_CHECKED: usize = 3;

#[derive(Clone, Debug, Default)]
pub(super) struct Queue {
    /// May still hold OSDs that have left `members`.
    order: VecDeque<OsdId>,
    members: BTreeSet<OsdId>,
    /// Those whose restart an earlier run began. If one is down, it is ours to start.
    begun: BTreeSet<OsdId>,
}

impl Queue {
    pub(super) fn push(&mut self, id: OsdId, begun: bool) {
        self.members.insert(id);
        if begun {
            self.order.insert(self.begun.len(), id);
            self.begun.insert(id);
        } else {
            self.order.push_back(id);
        }
    }

    pub(super) fn members(&self) -> &BTreeSet<OsdId> {
        &self.members
    }

    pub(super) fn remove(&mut self, id: OsdId) {
        self.members.remove(&id);
        self.begun.remove(&id);
    }

    pub(super) fn send_head_back(&mut self) {
        self.order.rotate_left(self.order.len().min(1));
    }

    /// The first OSD that may stop, with up to `room` in all from its host. They stay in the queue.
    pub(super) fn choose(&mut self, layout: &Layout<'_>, request: &Request, room: usize) -> Result<Round, Blocked> {
        let mut stopped = self.begun.iter().filter_map(|id| layout.map.osd(*id)).filter(|osd| !osd.up);
        if let Some(head) = stopped.next() {
            let mates = stopped.filter(|osd| osd.host == head.host).take(room.saturating_sub(1));
            let mut round = Round::alone(head, Basis::Unchecked);
            round.osds.extend(mates.map(|osd| osd.id));
            return Ok(round);
        }
        let checked = !request.skip_checks && layout.map.osds.len() >= FEWEST_CHECKED;
        if request.require_healthy_pgs && !request.skip_checks {
            all_pgs_healthy(layout, request)?;
        }
        if checked && layout.placement.unknown() > 0 {
            return Err(Blocked::by(format!("{} in an unknown state", count(layout.placement.unknown(), "PG"))));
        }
        let mut blocked = Blocked { permanent: true, ..Blocked::default() };
        for _ in 0..self.order.len() {
            let head = self.order.front().filter(|id| self.members.contains(id)).and_then(|id| layout.map.osd(*id));
            let Some(head) = head else {
                self.order.pop_front();
                continue;
            };
            let (reason, permanent) = match layout.ok_to_stop(head) {
                _ if !head.up => ("it has gone down".into(), false),
                _ if !checked => return Ok(Round::alone(head, Basis::Unchecked)),
                Ok(()) => return Ok(self.fill(head, layout, room)),
                Err(refusal) if request.force.covers(head.id) => {
                    return Ok(Round::alone(head, Basis::Forced(refusal.to_string())));
                }
                Err(refusal) => (refusal.to_string(), refusal.permanent),
            };
            blocked.refuse(head.id, reason, permanent);
            self.send_head_back();
        }
        Err(blocked)
    }

    /// OSDs that may each stop and that share no PG may stop together.
    fn fill(&self, head: &Osd, layout: &Layout<'_>, room: usize) -> Round {
        let mut round = Round::alone(head, Basis::Safe);
        for osd in layout.on_host(&head.host) {
            let waits = osd.id != head.id && osd.up && self.members.contains(&osd.id);
            if waits
                && round.osds.len() < room
                && layout.shares_no_pg(osd, &round.osds)
                && layout.ok_to_stop(osd).is_ok()
            {
                round.osds.push(osd.id);
            }
        }
        round
    }
}

fn all_pgs_healthy(layout: &Layout<'_>, request: &Request) -> Result<(), Blocked> {
    let mut unhealthy = layout.states().iter().filter(|(state, _)| !request.healthy.matches(state));
    if let Some((state, number)) = unhealthy.next() {
        return Err(Blocked::by(format!("not all PGs are healthy: {number} {state}")));
    }
    let unplaced = layout.unplaced().iter().find(|pool| !request.healthy.matches(layout.worst_state(pool)));
    let Some(pool) = unplaced else { return Ok(()) };
    let down = if layout.down().is_empty() { String::new() } else { format!("; down: {}", names(layout.down())) };
    Err(Blocked::by(format!("not all PGs are healthy: pool {} is {}{down}", pool.name, layout.worst_state(pool))))
}

/// OSDs of one host that restart at the same time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Round {
    pub(crate) host: String,
    /// The head of the queue comes first.
    pub(crate) osds: Vec<OsdId>,
    pub(super) basis: Basis,
}

impl Round {
    fn alone(osd: &Osd, basis: Basis) -> Self {
        Self { host: osd.host.clone(), osds: vec![osd.id], basis }
    }

    /// Its OSDs, and a warning if it is not known to be safe.
    pub(crate) fn describe(&self) -> String {
        let osds = names(&self.osds);
        match &self.basis {
            Basis::Safe => osds,
            Basis::Unchecked => format!("{osds} (unchecked)"),
            Basis::Forced(refusal) => format!("{osds} (UNSAFE: {refusal})"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Basis {
    Safe,
    Unchecked,
    /// It goes ahead over this refusal.
    Forced(String),
}

/// Why no round can start.
#[derive(Clone, Debug, Default)]
pub(super) struct Blocked {
    pub(super) summary: String,
    pub(super) hint: Option<String>,
    /// For the OSDs that have a reason of their own.
    pub(super) reasons: BTreeMap<OsdId, String>,
    /// Waiting cannot help.
    pub(super) permanent: bool,
}

impl Blocked {
    pub(super) fn by(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..Self::default() }
    }

    pub(super) fn unanswered(error: &Error) -> Self {
        Self { hint: error.hint().map(Into::into), ..Self::by(error.message()) }
    }

    pub(super) fn refuse(&mut self, id: OsdId, reason: String, permanent: bool) {
        // Name what is being waited for, not what will never change.
        if self.reasons.is_empty() || (self.permanent && !permanent) {
            self.summary = format!("osd.{id} cannot stop: {reason}");
        }
        self.permanent &= permanent;
        self.reasons.insert(id, reason);
    }
}
