//! The OSDs that wait their turn, and the choice of the next round.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::request::Request;
use crate::Error;
use crate::storage::layout::Layout;
use crate::storage::osd::{Osd, OsdId, OsdMap, names};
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
    /// Those of `begun` that were down at the last look.
    stopped: BTreeSet<OsdId>,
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

    /// The OSDs that an earlier run left down, and that this one has yet to try to start.
    pub(super) fn stopped(&self) -> &BTreeSet<OsdId> {
        &self.stopped
    }

    pub(super) fn note_stopped(&mut self, map: &OsdMap) {
        self.stopped = self.begun.iter().copied().filter(|id| map.osd(*id).is_some_and(|osd| !osd.up)).collect();
    }

    pub(super) fn remove(&mut self, id: OsdId) {
        self.stopped.remove(&id);
        self.members.remove(&id);
        self.begun.remove(&id);
    }

    pub(super) fn move_first_to_back(&mut self) {
        self.order.rotate_left(self.order.len().min(1));
    }

    /// The first OSD that may stop, with up to `max_osds` in all from its failure domain. They stay in the queue.
    /// Before that come all the `stopped` ones together, however many: starting an OSD endangers no PG.
    pub(super) fn choose(&mut self, layout: &Layout<'_>, request: &Request, max_osds: usize) -> Result<Round, Blocked> {
        let mut stopped = self.stopped.iter().filter_map(|id| layout.map.osd(*id));
        if let Some(first) = stopped.next() {
            let mut round = Round::alone(first, Safety::Unchecked);
            stopped.for_each(|osd| round.add(osd, first, layout));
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
            let first = self.order.front().filter(|id| self.members.contains(id)).and_then(|id| layout.map.osd(*id));
            let Some(first) = first else {
                self.order.pop_front();
                continue;
            };
            let (reason, permanent) = match layout.ok_to_stop(first) {
                _ if !first.up => ("it has gone down".into(), false),
                _ if !checked => return Ok(Round::alone(first, Safety::Unchecked)),
                Ok(()) => return Ok(self.fill(first, layout, max_osds)),
                Err(refusal) if request.force.covers(first.id) => {
                    return Ok(Round::alone(first, Safety::Forced(refusal.to_string())));
                }
                Err(refusal) => (refusal.to_string(), refusal.permanent),
            };
            blocked.refuse(first.id, reason, permanent);
            self.move_first_to_back();
        }
        Err(blocked)
    }

    /// OSDs that may each stop and that share no PG may stop together.
    fn fill<'a>(&self, first: &'a Osd, layout: &Layout<'a>, max_osds: usize) -> Round {
        let mut round = Round::alone(first, Safety::Safe);
        for osd in layout.neighbours(first) {
            if round.osds.len() >= max_osds {
                break;
            }
            let waits = osd.id != first.id && osd.up && self.members.contains(&osd.id);
            if waits && layout.shares_no_pg(osd, &round.osds) && layout.ok_to_stop(osd).is_ok() {
                round.add(osd, first, layout);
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

/// OSDs of one failure domain that restart at the same time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Round {
    /// That of the first OSD.
    pub(super) host: String,
    /// Such as `rack r1`, when it spans hosts.
    pub(crate) domain: Option<String>,
    /// The one that was first in the queue comes first.
    pub(crate) osds: Vec<OsdId>,
    pub(super) safety: Safety,
}

impl Round {
    fn alone(osd: &Osd, safety: Safety) -> Self {
        Self { host: osd.host.clone(), domain: None, osds: vec![osd.id], safety }
    }

    fn add<'a>(&mut self, osd: &Osd, first: &'a Osd, layout: &Layout<'a>) {
        self.osds.push(osd.id);
        if osd.host != first.host && self.domain.is_none() {
            let bucket = layout.domain_of(first).map(|bucket| format!("{} {}", bucket.kind, bucket.name));
            self.domain = Some(bucket.unwrap_or_else(|| "several hosts".into()));
        }
    }

    pub(super) fn cut_to_first(mut self, safety: Safety) -> Self {
        self.osds.truncate(1);
        Self { domain: None, safety, ..self }
    }

    pub(super) fn osds_in<'m>(&self, map: &'m OsdMap) -> Vec<&'m Osd> {
        self.osds.iter().filter_map(|id| map.osd(*id)).collect()
    }

    /// Its host, or the bucket that holds its hosts.
    pub(crate) fn place(&self) -> &str {
        self.domain.as_ref().unwrap_or(&self.host)
    }

    /// Its OSDs, and a warning if it is not known to be safe.
    pub(crate) fn describe(&self) -> String {
        let osds = names(&self.osds);
        match &self.safety {
            Safety::Safe => osds,
            Safety::Unchecked => format!("{osds} (unchecked)"),
            Safety::Forced(refusal) => format!("{osds} (UNSAFE: {refusal})"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Safety {
    Safe,
    Unchecked,
    /// It goes ahead despite this refusal.
    Forced(String),
}

/// Why no round can start.
#[derive(Clone, Debug, Default)]
pub(super) struct Blocked {
    pub(super) summary: String,
    /// The read that failed, if that is why.
    pub(super) cause: Option<Box<Error>>,
    /// For the OSDs that have a reason of their own.
    pub(super) reasons: BTreeMap<OsdId, String>,
    /// Waiting cannot help.
    pub(super) permanent: bool,
}

impl Blocked {
    pub(super) fn by(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..Self::default() }
    }

    pub(super) fn unanswered(error: Error) -> Self {
        Self { summary: error.message().into(), cause: Some(error.into()), ..Self::default() }
    }

    pub(super) fn refuse(&mut self, id: OsdId, reason: String, permanent: bool) {
        // Name what is being waited for, not what will never change.
        if self.reasons.is_empty() || (self.permanent && !permanent) {
            self.summary = format!("osd.{id} cannot be stopped: {reason}");
        }
        self.permanent &= permanent;
        self.reasons.insert(id, reason);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_that_is_cut_to_one_osd_is_placed_on_its_host() {
        let round = Round { host: "h0".into(), domain: Some("rack r1".into()), osds: vec![0, 4], safety: Safety::Safe };
        assert_eq!(round.cut_to_first(Safety::Safe).place(), "h0");
    }

    #[test]
    fn the_first_refusal_that_may_pass_is_the_one_that_is_named() {
        let mut blocked = Blocked { permanent: true, ..Blocked::default() };
        for (id, permanent) in (0..).zip([true, true, false, false]) {
            blocked.refuse(id, "why".into(), permanent);
        }
        assert_eq!((blocked.summary.as_str(), blocked.permanent), ("osd.2 cannot be stopped: why", false));
    }
}
