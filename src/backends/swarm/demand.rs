//! How many tasks each service wants, and whether Swarm will still start them.

use std::collections::HashMap;

use super::engine::{self, RestartCondition};
use crate::nodes::{Demand, TaskState};
use crate::support::text::shell_word;

/// By service name.
pub(super) fn of_services(services: &[engine::Service], tasks: &[engine::Task]) -> HashMap<String, Demand> {
    let finished = finished_slots(tasks);
    let entry = |service: &engine::Service| {
        let finished = finished.get(service.id.as_deref()?).copied().unwrap_or_default();
        Some((service.name()?.into(), of_service(service, finished)))
    };
    services.iter().filter_map(entry).collect()
}

fn of_service(service: &engine::Service, finished_slots: usize) -> Demand {
    let spec = service.spec.as_ref();
    let Some(replicas) = spec.and_then(|spec| spec.mode.as_ref()?.replicated.as_ref()?.replicas) else {
        return Demand::Unknown("its mode has no number of replicas".into());
    };
    let Some(template) = spec.and_then(|spec| spec.task_template.as_ref()) else { return Demand::of(replicas) };
    // Under any other condition, a task that ends well has done its work.
    let wanted = match template.restart_condition() {
        RestartCondition::OnFailure | RestartCondition::None => replicas.saturating_sub(finished_slots),
        RestartCondition::Any | RestartCondition::Unknown => replicas,
    };
    // An update fills every slot anew, one after another.
    let update = service.update_status.as_ref().and_then(|status| status.state.as_deref());
    let limit = match (template.restart_condition(), template.max_attempts()) {
        _ if matches!(update, Some("updating" | "rollback_started")) => return Demand::of(wanted),
        (RestartCondition::None, _) => "its --restart-condition is none".into(),
        (_, Some(most)) => format!("its --restart-max-attempts {most} is used up"),
        (_, None) => return Demand::of(wanted),
    };
    let name = shell_word(service.name().unwrap_or_default());
    Demand::NoMore { wanted, reason: format!("{limit}; `docker service update --force {name}` starts it again") }
}

/// By service ID, the number of slots whose last task has run to its end.
fn finished_slots(tasks: &[engine::Task]) -> HashMap<&str, usize> {
    let rank = |task: &engine::Task| (!task.is_told_to_stop(), task.version.unwrap_or_default().index);
    let mut last = HashMap::new();
    // A slot that was scaled away is no longer among the replicas.
    for task in tasks.iter().filter(|task| task.desired_state.is_none_or(|desired| desired.0 != TaskState::Remove)) {
        let Some(slot) = task.service_id.as_deref().zip(task.slot) else { continue };
        let known = last.entry(slot).or_insert(task);
        if rank(task) > rank(known) {
            *known = task;
        }
    }
    let mut finished = HashMap::new();
    for ((service, _), _) in last.into_iter().filter(|(_, task)| task.state() == Some(TaskState::Complete)) {
        *finished.entry(service).or_default() += 1;
    }
    finished
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::{Value, json};

    use super::*;

    /// Of a service with two replicas. Each task is its slot, its state and its desired state, oldest first.
    fn demand(policy: Value, update: &str, tasks: &[(u64, &str, &str)]) -> Demand {
        let spec =
            json!({"Name": "web", "Mode": {"Replicated": {"Replicas": 2}}, "TaskTemplate": {"RestartPolicy": policy}});
        let service = engine::Service::deserialize(json!({"ID": "s", "Spec": spec, "UpdateStatus": {"State": update}}));
        let task = |(index, (slot, state, desired))| {
            engine::Task::deserialize(json!({
                "ServiceID": "s", "Version": {"Index": index}, "Slot": slot,
                "Status": {"State": state}, "DesiredState": desired,
            }))
        };
        let tasks: Vec<_> = tasks.iter().copied().enumerate().map(|it| task(it).unwrap()).collect();
        of_services(&[service.unwrap()], &tasks).remove("web").unwrap()
    }

    #[test]
    fn a_limit_on_restarts_is_final_except_during_an_update() {
        assert_eq!(demand(json!({"MaxAttempts": 0}), "", &[]), Demand::of(2));
        assert_eq!(demand(json!({"MaxAttempts": 1}), "updating", &[]), Demand::of(2));
        for policy in [json!({"MaxAttempts": 1}), json!({"Condition": "none"})] {
            assert!(matches!(demand(policy, "completed", &[]), Demand::NoMore { wanted: 2, .. }));
        }
    }

    #[test]
    fn a_slot_is_finished_only_when_its_last_task_ended_well_and_needs_no_restart() {
        let on_failure = |tasks: &[_]| demand(json!({"Condition": "on-failure"}), "", tasks);
        let (complete, drained) = ((1, "complete", "shutdown"), (1, "shutdown", "shutdown"));
        assert_eq!(on_failure(&[drained, complete]), Demand::of(1));
        assert_eq!(on_failure(&[complete, drained]), Demand::of(2));
        assert_eq!(on_failure(&[(1, "pending", "running"), complete]), Demand::of(2));
        assert_eq!(on_failure(&[(3, "complete", "remove")]), Demand::of(2));
        assert_eq!(demand(json!({"Condition": "any"}), "", &[complete]), Demand::of(2));
    }

    #[test]
    fn a_mode_that_is_not_known_is_not_taken_for_no_replicas() {
        let service = engine::Service::deserialize(json!({"Spec": {"Mode": {"Sharded": {}}}})).unwrap();
        assert!(matches!(of_service(&service, 0), Demand::Unknown(_)));
    }
}
