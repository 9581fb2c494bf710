//! A pod as a task.

use serde::Deserialize;

use super::scheduling::Scheduling;
use super::{Metadata, Owner};
use crate::nodes::{Placement, Task, TaskState};
use crate::support::url::escape;

pub(crate) const PODS: &str = "/api/v1/pods";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Pod {
    pub(in crate::backends::kubernetes) metadata: Metadata,
    pub(crate) spec: Scheduling,
    status: Status,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: String,
    message: Option<String>,
    conditions: Vec<Condition>,
    container_statuses: Vec<ContainerStatus>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Condition {
    #[serde(rename = "type")]
    kind: String,
    status: String,
    message: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct ContainerStatus {
    state: ContainerState,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct ContainerState {
    waiting: Option<Waiting>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Waiting {
    message: Option<String>,
}

pub(crate) fn pods_in(namespace: &str) -> String {
    format!("/api/v1/namespaces/{}/pods", escape(namespace))
}

impl Pod {
    pub(crate) fn name(&self) -> String {
        format!("{}/{}", self.metadata.namespace, self.metadata.name)
    }

    pub(crate) fn path(&self) -> String {
        format!("{}/{}", pods_in(&self.metadata.namespace), escape(&self.metadata.name))
    }

    pub(crate) fn is_terminating(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    pub(crate) fn state(&self) -> TaskState {
        match self.status.phase.as_str() {
            "Succeeded" => TaskState::Complete,
            "Failed" => TaskState::Failed,
            "Running" if self.condition("Ready").is_some_and(|ready| ready.status == "True") => TaskState::Running,
            "Running" => TaskState::Starting,
            _ if self.spec.node_name.is_empty() => TaskState::Pending,
            _ => TaskState::Preparing,
        }
    }

    /// `PerNode` or `Unmanaged` for a pod that would not come back on another node.
    pub(crate) fn fixed_placement(&self) -> Option<Placement> {
        match self.controller() {
            _ if self.is_static() => Some(Placement::PerNode),
            Some(owner) if owner.kind == "DaemonSet" => Some(Placement::PerNode),
            Some(_) => None,
            None => Some(Placement::Unmanaged),
        }
    }

    /// Its controller as kubectl names it, such as `shop/deployment/web`. Two kinds may share a name.
    pub(crate) fn service(&self) -> String {
        let (kind, name) = match self.controller().filter(|_| !self.is_static()) {
            None => ("pod".into(), self.metadata.name.as_str()),
            Some(owner) => match self.deployment(owner) {
                Some(name) => ("deployment".into(), name),
                None => (owner.kind.to_lowercase(), owner.name.as_str()),
            },
        };
        format!("{}/{kind}/{name}", self.metadata.namespace)
    }

    pub(crate) fn task(&self, node_id: Option<&str>) -> Task {
        let unscheduled = || self.condition("PodScheduled")?.message.as_deref();
        let waiting =
            || self.status.container_statuses.iter().find_map(|it| it.state.waiting.as_ref()?.message.as_deref());
        Task {
            id: self.name(),
            node: node_id.map(Into::into),
            service: self.service(),
            state: self.state(),
            stopping: self.is_terminating(),
            error: self.status.message.as_deref().or_else(unscheduled).or_else(waiting).map(Into::into),
        }
    }

    fn is_static(&self) -> bool {
        self.metadata.annotations.contains_key("kubernetes.io/config.mirror")
    }

    fn controller(&self) -> Option<&Owner> {
        self.metadata.owner_references.iter().find(|owner| owner.controller)
    }

    /// A Deployment names each of its ReplicaSets after itself and the template's hash.
    fn deployment<'a>(&self, owner: &'a Owner) -> Option<&'a str> {
        let hash = self.metadata.label("pod-template-hash").filter(|_| owner.kind == "ReplicaSet")?;
        owner.name.strip_suffix(hash)?.strip_suffix('-')
    }

    fn condition(&self, kind: &str) -> Option<&Condition> {
        self.status.conditions.iter().find(|condition| condition.kind == kind)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn owned_by(kind: &str, name: &str) -> Pod {
        let owners = json!([{"kind": kind, "name": name, "controller": true}]);
        let labels = json!({"pod-template-hash": "7d9"});
        Pod::deserialize(json!({"metadata": {"namespace": "shop", "labels": labels, "ownerReferences": owners}}))
            .unwrap()
    }

    #[test]
    fn a_pod_runs_only_once_it_is_ready() {
        let state = |status: Value| Pod::deserialize(json!({"status": status})).unwrap().state();
        let running = |ready: &str| json!({"phase": "Running", "conditions": [{"type": "Ready", "status": ready}]});
        assert_eq!(state(running("False")), TaskState::Starting);
        assert_eq!(state(running("True")), TaskState::Running);
        assert_eq!(state(json!({"phase": "Pending"})), TaskState::Pending);
        assert!(state(json!({"phase": "Succeeded"})).is_finished());
    }

    #[test]
    fn the_pods_of_a_deployment_are_one_service() {
        assert_eq!(owned_by("ReplicaSet", "web-7d9").service(), "shop/deployment/web");
        assert_eq!(owned_by("StatefulSet", "web").service(), "shop/statefulset/web");
    }

    #[test]
    fn only_a_pod_that_a_controller_would_recreate_elsewhere_can_move() {
        let mirror = json!({"metadata": {"annotations": {"kubernetes.io/config.mirror": "1"}}});
        assert_eq!(Pod::deserialize(mirror).unwrap().fixed_placement(), Some(Placement::PerNode));
        assert_eq!(owned_by("DaemonSet", "agent").fixed_placement(), Some(Placement::PerNode));
        assert_eq!(Pod::default().fixed_placement(), Some(Placement::Unmanaged));
        assert_eq!(owned_by("Job", "backup").fixed_placement(), None);
    }
}
