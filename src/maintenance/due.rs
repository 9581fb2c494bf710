//! The nodes that a reboot has yet to take. A run lasts hours, in which others act on them too.

use std::collections::HashMap;

use super::reboot::{Run, Skip};
use crate::nodes::{Fleet, Node, NodeStatus};
use crate::{Error, Result};

/// Each as it was when it was chosen.
pub(crate) struct Due(Vec<Node>);

impl Due {
    pub(crate) fn new(nodes: Vec<Node>) -> Self {
        Self(nodes)
    }

    pub(crate) fn nodes(&self) -> &[Node] {
        &self.0
    }

    pub(crate) fn ids(&self) -> Vec<String> {
        self.0.iter().map(|node| node.id.clone()).collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn remove(&mut self, taken: &[Node]) {
        self.0.retain(|node| taken.iter().all(|it| it.id != node.id));
    }

    /// Forgets the nodes that were removed, and gives up those that an operator has taken since. It fails once
    /// another run has begun with one.
    pub(crate) fn catch_up(&mut self, run: &Run, fleet: &Fleet) -> Result<Vec<(Node, Skip)>> {
        let current: HashMap<_, _> = fleet.nodes.iter().map(|node| (node.id.as_str(), node)).collect();
        let has_become =
            |then: &Node, test: &dyn Fn(&Node) -> bool| current.get(&*then.id).is_some_and(|now| test(now));
        self.0.retain(|node| current.contains_key(&*node.id));
        if let Some(node) = self.0.iter().find(|then| has_become(then, &|now| run.is_overtaken(then, now))) {
            return Err(Error::incomplete(format!("another `node reboot` has begun with {}", node.name()))
                .with_hint("let that one finish, then run the same command again"));
        }
        let is_taken =
            |then: &mut Node| !then.is_held_by_an_operator() && has_become(then, &Node::is_held_by_an_operator);
        Ok(self.0.extract_if(.., is_taken).map(|node| (node.clone(), Skip::in_maintenance(&node))).collect())
    }

    /// A node that was ready when it was chosen may be in somebody's hands if it no longer is.
    pub(crate) fn check_still_ready(&self, now: &Node) -> Result<()> {
        let was_ready =
            |then: &Node| then.id == now.id && then.status == NodeStatus::Ready && then.maintenance.is_none();
        if now.status != NodeStatus::Ready && self.0.iter().any(was_ready) {
            return Err(Error::refused(format!("{} is not ready", now.name())).with_hint("bring it back, or retire it"));
        }
        Ok(())
    }
}
