//! The record in the state file as the source of nodes. Whoever holds the state writes it back.

use crate::Result;
use crate::nodes::record::NodeRecord;
use crate::nodes::{Fleet, Node, NodeSource, Spec, Task, Workload};
use crate::state::file::StateFile;
use crate::support::timestamp::Timestamp;

impl NodeSource for NodeRecord {
    fn observe(&mut self) -> Result<Fleet> {
        Ok(self.fleet())
    }

    fn tasks_on(&mut self, node: &Node) -> Result<Vec<Task>> {
        Ok(self.tasks.iter().filter(|task| task.is_on(node)).cloned().collect())
    }

    fn workload(&mut self, _fleet: &Fleet) -> Result<Workload> {
        Ok(Workload { tasks: self.tasks.clone(), placements: self.placements.clone() })
    }

    fn update(&mut self, node: &Node, spec: &Spec) -> Result<Vec<String>> {
        self.set_spec(node, spec).map(|()| Vec::new())
    }

    fn remove(&mut self, node: &Node, now: Timestamp) -> Result<Vec<String>> {
        self.remove_nodes(&[node], now);
        Ok(Vec::new())
    }
}

/// The same, where each call reads or writes the file itself.
pub(crate) struct StoredNodes(pub(crate) StateFile);

impl StoredNodes {
    fn edit(&self, change: impl FnOnce(&mut NodeRecord) -> Result<Vec<String>>) -> Result<Vec<String>> {
        let mut edit = self.0.edit()?;
        let notes = change(&mut edit.state.fleet)?;
        edit.commit().map(|()| notes)
    }
}

impl NodeSource for StoredNodes {
    fn observe(&mut self) -> Result<Fleet> {
        self.0.read()?.fleet.observe()
    }

    fn tasks_on(&mut self, node: &Node) -> Result<Vec<Task>> {
        self.0.read()?.fleet.tasks_on(node)
    }

    fn workload(&mut self, fleet: &Fleet) -> Result<Workload> {
        self.0.read()?.fleet.workload(fleet)
    }

    fn update(&mut self, node: &Node, spec: &Spec) -> Result<Vec<String>> {
        self.edit(|record| record.update(node, spec))
    }

    fn remove(&mut self, node: &Node, now: Timestamp) -> Result<Vec<String>> {
        self.edit(|record| record.remove(node, now))
    }
}
