//! The Engine's JSON as saved to a file, by `docker node inspect`, `docker inspect TASK` or a plain GET.

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::model;
use crate::nodes::{Node, Task};
use crate::{Error, Result};

pub(crate) fn nodes_from_json(text: &str) -> Result<Vec<Node>> {
    entries(text, "node", model::node)
}

/// Each task's service is given by its ID.
pub(crate) fn tasks_from_json(text: &str) -> Result<Vec<Task>> {
    entries(text, "task", model::task)
}

/// Reads an array, one object, or several of either in a row, as `--format json` and `>>` leave them.
fn entries<E: DeserializeOwned, T>(text: &str, noun: &str, convert: fn(&E) -> Result<T>) -> Result<Vec<T>> {
    let malformed = |cause: serde_json::Error| Error::failed(format!("it is not valid JSON: {cause}"));
    let mut entries: Vec<&RawValue> = Vec::new();
    for document in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        match document.map_err(malformed)? {
            array if array.get().starts_with('[') => {
                entries.extend(serde_json::from_str::<Vec<&RawValue>>(array.get()).map_err(malformed)?);
            }
            single => entries.push(single),
        }
    }
    let read = |(place, entry): (usize, &RawValue)| {
        decode(entry).and_then(|entry| convert(&entry)).map_err(|error| {
            // JSON that was made from YAML is one line, whose number would mislead.
            if !text.contains('\n') {
                return error.about(format_args!("{noun} {}", place + 1));
            }
            let before = text.get(..entry.get().as_ptr().addr() - text.as_ptr().addr()).unwrap_or_default();
            error.about(format_args!("{noun} {} (line {})", place + 1, 1 + before.matches('\n').count()))
        })
    };
    entries.into_iter().enumerate().map(read).collect()
}

fn decode<E: DeserializeOwned>(entry: &RawValue) -> Result<E> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(entry.get())).map_err(|cause| {
        // The position counts from the entry's start, and would mislead.
        let position = format!(" at line {} column {}", cause.inner().line(), cause.inner().column());
        Error::failed(cause.to_string().trim_end_matches(&position))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::nodes::{Availability, NodeStatus, Reachability, Role, TaskState};
    use crate::support::seeded;

    const NODES: &str = include_str!("../../../tests/fixtures/swarm/nodes.json");
    const INSPECTED: &str = include_str!("../../../tests/fixtures/swarm/node-inspect.json");
    const TASKS: &str = include_str!("../../../tests/fixtures/swarm/tasks.json");

    #[test]
    fn a_node_keeps_what_the_engine_said() {
        let node = nodes_from_json(INSPECTED).unwrap().remove(0);
        assert_eq!((&*node.id, &*node.hostname, &*node.version), ("pe22nnm7myhl5z4jf43ygitzy", "node3", "139"));
        assert_eq!(
            (node.role, node.status, node.availability),
            (Role::Manager, NodeStatus::Down, Availability::Active)
        );
        assert_eq!((&*node.labels["zone"], &*node.engine_labels["lab.node"]), ("b", "node3"));
        assert_eq!(node.addresses, ["10.77.0.3".parse().unwrap()]);
        assert_eq!(node.hardware.unwrap().to_string(), "arch=amd64 cores=2 mem=24102M");
        assert_eq!(node.created.unwrap().to_string(), "2026-12-25T08:48:18Z");
        assert_eq!(node.manager.unwrap().reachability, Reachability::Unreachable);
    }

    #[test]
    fn a_demoted_node_is_a_manager_until_it_leaves_the_raft_group() {
        let node = nodes_from_json(&INSPECTED.replace("\"manager\"", "\"worker\"")).unwrap().remove(0);
        assert_eq!((node.role, node.desired_role), (Role::Manager, Role::Worker));
    }

    #[test]
    fn arrays_and_single_objects_may_follow_each_other() {
        let single = INSPECTED.trim().trim_matches(['[', ']']);
        assert_eq!(nodes_from_json(&format!("{NODES}{single}\n{INSPECTED}")).unwrap().len(), 7);
    }

    #[test]
    fn a_task_on_a_dead_node_is_running_and_stopping() {
        let tasks = tasks_from_json(TASKS).unwrap();
        assert_eq!((tasks[0].state, tasks[0].stopping), (TaskState::Running, true));
        assert_eq!(tasks[0].node.as_deref(), Some("pe22nnm7myhl5z4jf43ygitzy"));
        assert!(
            tasks.iter().any(|task| task.state == TaskState::Pending && task.node.is_none() && task.error.is_some())
        );
    }

    #[test]
    fn an_unknown_value_passes_and_is_never_taken_for_a_healthy_or_a_final_state() {
        let newer = INSPECTED.replace("\"down\"", "\"resting\"").replace("\"unreachable\"", "\"far\"");
        let node = nodes_from_json(&newer).unwrap().remove(0);
        assert_eq!((node.status, node.manager.unwrap().reachability), (NodeStatus::Unknown, Reachability::Unknown));

        let tasks = tasks_from_json(&TASKS.replace("\"default\"", "\"sandbox\"")).unwrap();
        assert_eq!(tasks, tasks_from_json(TASKS).unwrap());
        let task = tasks_from_json(&TASKS.replace("\"running\"", "\"frozen\"")).unwrap().remove(0);
        assert_eq!((task.state, task.state.is_finished()), (TaskState::Unknown, false));
    }

    #[test]
    fn a_bad_entry_is_named_by_its_place() {
        let good = r#"{"ID": "a", "Spec": {"Role": "worker", "Availability": "active"}}"#;
        let cause = |bad: &str| nodes_from_json(&format!("[{good},\n{bad}]")).unwrap_err().to_string();
        assert_eq!(cause(&good.replace("\"a\"", "\"\"")), "node 2 (line 2): it has no ID");
        assert!(
            cause(&good.replace("worker", "boss")).starts_with("node 2 (line 2): Spec.Role: unknown variant `boss`")
        );
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn damaged_text_is_an_error_or_nodes_that_can_be_stored(at in 0..INSPECTED.len(), cut in 0..9usize, new in "\\PC{0,3}") {
            let text = format!("{}{new}{}", &INSPECTED[..at], INSPECTED.get(at + cut..).unwrap_or_default());
            let _ = tasks_from_json(&text);
            if let Ok(nodes) = nodes_from_json(&text) {
                prop_assert_eq!(serde_json::from_str::<Vec<Node>>(&serde_json::to_string(&nodes)?)?, nodes);
            }
        }
    }
}
