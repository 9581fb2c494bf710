//! A pod as a task.

use serde::Deserialize;

use super::scheduling::PodSpec;
use super::{Metadata, Owner};
use crate::nodes::{Caveats, Placement, Task, TaskState};
use crate::support::url::escape;

pub(crate) const PODS: &str = "/api/v1/pods";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Pod {
    pub(in crate::backends::kubernetes) metadata: Metadata,
    pub(crate) spec: PodSpec,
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

/// A Deployment names each ReplicaSet after itself and the template's hash. `labelled` is that set, or one of its pods.
pub(in crate::backends::kubernetes) fn deployment_of<'a>(replica_set: &'a str, labelled: &Metadata) -> Option<&'a str> {
    replica_set.strip_suffix(labelled.label("pod-template-hash")?)?.strip_suffix('-')
}

impl Pod {
    pub(crate) fn name(&self) -> String {
        format!("{}/{}", self.metadata.namespace, self.metadata.name)
    }

    pub(crate) fn path(&self) -> String {
        format!("{}/{}", pods_in(&self.metadata.namespace), escape(&self.metadata.name))
    }

    pub(crate) fn is_terminating(&self) -> bool {
        self.metadata.is_being_deleted()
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
            caveats: self.caveats(),
        }
    }

    /// None for a pod that a drain leaves alone.
    pub(crate) fn caveats(&self) -> Caveats {
        if self.fixed_placement() == Some(Placement::PerNode) {
            return Caveats::default();
        }
        let (empty_dir, tolerates_cordon) = (self.spec.has_empty_dir(), self.spec.tolerates_cordon());
        // An eviction counts against a Job's backoff limit.
        Caveats { empty_dir, tolerates_cordon, limited_restarts: self.controller().is_some_and(|it| it.kind == "Job") }
    }

    fn is_static(&self) -> bool {
        self.metadata.annotations.contains_key("kubernetes.io/config.mirror")
    }

    fn controller(&self) -> Option<&Owner> {
        self.metadata.owner_references.iter().find(|owner| owner.controller)
    }

    fn deployment<'a>(&self, owner: &'a Owner) -> Option<&'a str> {
        deployment_of(&owner.name, &self.metadata).filter(|_| owner.kind == "ReplicaSet")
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
