//! The order of a reboot: workers first, the leader last.

use std::collections::VecDeque;

use super::guard::Guard;
use super::verdict::Verdict;
use crate::nodes::Node;
use crate::support::text::natural_order;

/// A round passes over at most this many workers that cannot join it, so that a plan takes linear time.
const MOST_PASSED_OVER: usize = 32;

/// Nodes that are away at the same time.
pub(crate) struct Round<'a> {
    pub(crate) nodes: Vec<&'a Node>,
    pub(crate) verdict: Verdict,
}

pub(crate) struct Queue<'a>(VecDeque<&'a Node>);

impl<'a> Queue<'a> {
    /// Those that are in maintenance come first, since the others may have to wait for them.
    pub(crate) fn new(mut nodes: Vec<&'a Node>) -> Self {
        let rank = |node: &Node| {
            (node.maintenance.is_none(), !node.has_reboot_in_maintenance(), node.is_controller(), node.is_leader())
        };
        nodes.sort_by(|a, b| rank(a).cmp(&rank(b)).then_with(|| natural_order(a.name(), b.name())));
        Self(nodes.into())
    }

    pub(crate) fn first(&self) -> Option<&'a Node> {
        self.0.front().copied()
    }

    /// The first node, with as many others as are safe to lose together with it.
    pub(crate) fn take_round(&mut self, guard: &Guard<'_>, max_parallel: usize) -> Option<Round<'a>> {
        let (first, mut passed_over) = (self.0.pop_front()?, 0);
        let mut nodes = vec![first];
        while first.maintenance.is_none() && nodes.len() < max_parallel && passed_over < MOST_PASSED_OVER {
            let Some(&other) = self.0.get(passed_over) else { break };
            nodes.push(other);
            if guard.may_join(&nodes) {
                self.0.remove(passed_over);
            } else {
                nodes.pop();
                passed_over += 1;
            }
        }
        Some(Round { verdict: guard.judge_reboot(&nodes), nodes })
    }
}
