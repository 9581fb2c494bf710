//! Swarm calls a silent manager reachable for about three seconds, and for longer around an election.
//! One read therefore proves nothing: several in a row have to agree.

use std::time::Duration;

use super::{Fleet, NodeStatus};
use crate::Error;

const HOLD: Duration = Duration::from_secs(5);
const SLOW_READ: Duration = Duration::from_secs(1);
/// An election takes up to 20 s. Reads that fail for longer than this mean that there is no leader to be had.
const GIVE_UP: Duration = Duration::from_secs(45);

#[derive(Default)]
pub(crate) struct StabilityCheck {
    since: Option<Duration>,
    leader: Option<String>,
    reason: Option<String>,
    failing: Option<(Duration, Duration)>,
}

impl StabilityCheck {
    /// A shorter timeout could refuse even a healthy group.
    pub(crate) const SHORTEST_WAIT: Duration = Duration::from_secs(7);

    /// Takes in one read, and says whether the managers have now been stable for long enough.
    pub(crate) fn see(&mut self, read: Result<&Fleet, &Error>, asked: Duration, answered: Duration) -> bool {
        self.failing = read.is_err().then(|| (self.failing.map_or(asked, |(first, _)| first), answered));
        let reason = match read {
            Err(error) => Some(format!("a read failed: {error}")),
            Ok(fleet) => self.instability(fleet, answered.saturating_sub(asked)),
        };
        if reason.is_some() {
            (self.since, self.reason) = (None, reason);
            return false;
        }
        asked.saturating_sub(*self.since.get_or_insert(answered)) >= HOLD
    }

    pub(crate) fn is_hopeless(&self) -> bool {
        self.failing.is_some_and(|(first, last)| last.saturating_sub(first) >= GIVE_UP)
    }

    /// Why they have not been stable.
    pub(crate) fn reason(&self) -> String {
        let cause = self.reason.as_deref().unwrap_or("the time ran out");
        format!("the managers did not stay stable for {} s ({cause})", HOLD.as_secs())
    }

    fn instability(&mut self, fleet: &Fleet, took: Duration) -> Option<String> {
        let leader = fleet.nodes.iter().find(|node| node.is_leader()).map(|node| node.id.clone());
        let former = std::mem::replace(&mut self.leader, leader);
        if took > SLOW_READ {
            return Some(format!("a read took {:.1} s", took.as_secs_f32()));
        }
        if self.leader.is_none() {
            return Some("there is no leader".into());
        }
        if former.is_some() && former != self.leader {
            return Some("the leader changed".into());
        }
        let unknown = fleet.nodes.iter().find(|node| node.manager.is_some() && node.status == NodeStatus::Unknown);
        unknown.map(|node| format!("the status of {} is unknown", node.name()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nodes::{Manager, Node};

    fn manager(id: &str, leader: bool) -> Node {
        Node { id: id.into(), manager: Some(Manager { leader, ..Manager::default() }), ..Node::default() }
    }

    fn fleet(nodes: impl Into<Vec<Node>>) -> Fleet {
        Fleet { nodes: nodes.into(), ..Fleet::default() }
    }

    /// Reads once a second for 20 s, and gives the first second that counts as stable.
    fn stable_from(stability: &mut StabilityCheck, read: impl Fn(u64) -> Fleet) -> Option<u64> {
        (0..20).find(|second| {
            let now = Duration::from_secs(*second);
            stability.see(Ok(&read(*second)), now, now)
        })
    }

    #[test]
    fn slow_reads_or_no_leader_are_never_stable() {
        for (leader, took, expected) in [(true, 1000, true), (true, 1001, false), (false, 0, false)] {
            let (fleet, mut stability) = (fleet([manager("m1", leader)]), StabilityCheck::default());
            let mut reads = (0..20).map(|n| Duration::from_secs(2 * n));
            assert_eq!(
                reads.any(|asked| stability.see(Ok(&fleet), asked, asked + Duration::from_millis(took))),
                expected
            );
        }
    }

    #[test]
    fn a_new_leader_starts_the_five_seconds_again() {
        let elected_at = |at| move |second| fleet([manager("m1", second < at), manager("m2", second >= at)]);
        assert_eq!(stable_from(&mut StabilityCheck::default(), elected_at(0)), Some(5));
        assert_eq!(stable_from(&mut StabilityCheck::default(), elected_at(3)), Some(9));
    }

    #[test]
    fn an_unknown_status_counts_for_a_manager_but_not_for_a_worker() {
        let beside_leader =
            |node: Node| move |_| fleet([manager("m1", true), Node { status: NodeStatus::Unknown, ..node.clone() }]);
        assert_eq!(stable_from(&mut StabilityCheck::default(), beside_leader(Node::default())), Some(5));
        let mut stability = StabilityCheck::default();
        assert_eq!(stable_from(&mut stability, beside_leader(manager("m2", false))), None);
        assert_eq!(stability.reason(), "the managers did not stay stable for 5 s (the status of m2 is unknown)");
    }

    #[test]
    fn only_reads_that_fail_for_45_seconds_on_end_are_hopeless() {
        let (fleet, error) = (fleet([manager("m1", true)]), Error::refused("no leader"));
        let mut stability = StabilityCheck::default();
        for (second, read, is_hopeless) in [
            (0, Err(&error), false),
            (10, Ok(&fleet), false),
            (20, Err(&error), false),
            (64, Err(&error), false),
            (65, Err(&error), true),
        ] {
            let now = Duration::from_secs(second);
            assert!(!stability.see(read, now, now));
            assert_eq!(stability.is_hopeless(), is_hopeless, "at {second} s");
        }
    }
}
