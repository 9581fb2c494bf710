//! Majority arithmetic, and nothing else.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::Node;
use super::system::System;
use crate::support::text::count;

/// With fewer members than this, none can ever be spared.
pub(crate) const FEWEST_TO_SPARE_ONE: usize = 3;

/// How many voting members etcd or a Swarm's raft group has, and how many of them are reachable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quorum {
    members: usize,
    reachable: usize,
}

impl Quorum {
    /// The number of voting members.
    pub fn members(self) -> usize {
        self.members
    }

    /// The number of voting members that are reachable.
    pub fn reachable(self) -> usize {
        self.reachable
    }

    /// Whether a majority is reachable.
    pub fn holds(self) -> bool {
        self.reachable >= self.majority()
    }

    /// How many more members may fail before the majority is lost.
    pub fn failures_tolerated(self) -> usize {
        self.reachable.saturating_sub(self.majority())
    }

    /// Counts voters, each given as whether it is reachable.
    pub(crate) fn of(voters: impl IntoIterator<Item = bool>) -> Self {
        voters.into_iter().fold(Self { members: 0, reachable: 0 }, Self::with)
    }

    pub(crate) fn among<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Self {
        Self::of(nodes.into_iter().filter(|node| node.is_voter()).map(Node::is_reachable_voter))
    }

    /// The same for a guard, to which a member in maintenance is down.
    pub(crate) fn to_depend_on<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Self {
        Self::of(nodes.into_iter().filter(|node| node.is_voter()).map(Node::is_dependable_voter))
    }

    pub(crate) fn majority(self) -> usize {
        self.members / 2 + 1
    }

    /// The group with one more voter.
    pub(crate) fn with(self, reachable: bool) -> Self {
        Self { members: self.members + 1, reachable: self.reachable + usize::from(reachable) }
    }

    /// `2 of 3 etcd members reachable, no failure tolerated`.
    pub(crate) fn describe(self, system: System) -> String {
        let margin = match self.failures_tolerated() {
            _ if !self.holds() => format!("{} needed", self.majority()),
            0 => "no failure tolerated".into(),
            spare => format!("{} tolerated", count(spare, "failure")),
        };
        format!("{} of {} reachable, {margin}", self.reachable, count(self.members, system.member()))
    }

    /// For one that does not hold.
    pub(crate) fn describe_loss(self, system: System) -> String {
        format!("{} has no majority ({})", system.group(), self.describe(system))
    }
}

impl fmt::Display for Quorum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(System::default()))
    }
}

impl Serialize for Quorum {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Quorum", 3)?;
        fields.serialize_field("members", &self.members)?;
        fields.serialize_field("reachable", &self.reachable)?;
        fields.serialize_field("failuresTolerated", &self.failures_tolerated())?;
        fields.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Raft's own definition: the voters that answer outnumber those that do not.
    fn outnumbers(alive: u32, members: u32) -> bool {
        alive.count_ones() > members - alive.count_ones()
    }

    #[test]
    fn a_quorum_is_described_by_its_margin_or_by_what_it_lacks() {
        let described = |reachable| Quorum::of((0..3).map(|voter| voter < reachable)).to_string();
        assert_eq!(described(3), "3 of 3 managers reachable, 1 failure tolerated");
        assert_eq!(described(2), "2 of 3 managers reachable, no failure tolerated");
        assert_eq!(described(1), "1 of 3 managers reachable, 2 needed");
    }

    #[test]
    fn the_arithmetic_agrees_with_trying_every_set_of_failures() {
        for members in 0..=9 {
            for alive in 0..1u32 << members {
                let quorum = Quorum::of((0..members).map(|voter| alive >> voter & 1 == 1));
                let fatal = (0..1u32 << members).filter(|failed| !outnumbers(alive & !failed, members));
                let fewest_fatal = fatal.map(u32::count_ones).min().unwrap() as usize;
                assert_eq!((quorum.members(), quorum.reachable()), (members as usize, alive.count_ones() as usize));
                assert_eq!(quorum.holds(), outnumbers(alive, members), "{quorum:?}");
                assert_eq!(quorum.failures_tolerated(), fewest_fatal.saturating_sub(1), "{quorum:?}");
            }
        }
    }
}
