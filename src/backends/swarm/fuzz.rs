//! The readers of the Engine's answers must not panic on any answer.

use serde_json::from_slice;

use super::{demand, engine, model, placement};

/// Each line is one answer: the nodes, the services, the tasks.
pub(crate) fn read_answers(bytes: &[u8]) {
    let [nodes, services, tasks] = bytes.split(|byte| *byte == b'\n').collect::<Vec<_>>()[..] else { return };
    let described: Vec<engine::Node> = from_slice(nodes).unwrap_or_default();
    let services: Vec<engine::Service> = from_slice(services).unwrap_or_default();
    let tasks: Vec<engine::Task> = from_slice(tasks).unwrap_or_default();
    demand::of_services(&services, &tasks);
    let nodes: Vec<_> = described.iter().flat_map(model::node).collect();
    placement::of_services(&services, &Vec::from_iter(tasks.iter().flat_map(model::task)), &nodes, &described);
}
