//! The few fields of the Engine's objects that daytwo reads. All others are skipped unparsed: the Engine
//! sends values that its own schema does not list.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::nodes::{Availability, Labels, Role, TaskState};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Cluster {
    #[serde(rename = "ID")]
    pub(super) id: Option<String>,
    pub(super) spec: Option<ClusterSpec>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct ClusterSpec {
    pub(super) encryption_config: Option<EncryptionConfig>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct EncryptionConfig {
    pub(super) auto_lock_managers: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Info {
    pub(super) swarm: Option<SwarmInfo>,
    pub(super) name: Option<String>,
    pub(super) docker_root_dir: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct SwarmInfo {
    #[serde(rename = "NodeID")]
    pub(super) node_id: Option<String>,
    pub(super) local_node_state: Option<String>,
    pub(super) control_available: Option<bool>,
    pub(super) error: Option<String>,
    pub(super) remote_managers: Option<Vec<RemoteManager>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct RemoteManager {
    #[serde(rename = "NodeID")]
    pub(super) node_id: Option<String>,
    pub(super) addr: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Node {
    #[serde(rename = "ID")]
    pub(super) id: Option<String>,
    pub(super) version: Option<Version>,
    pub(super) created_at: Option<String>,
    pub(super) spec: Option<NodeSpec>,
    pub(super) description: Option<Description>,
    pub(super) status: Option<NodeStatus>,
    pub(super) manager_status: Option<ManagerStatus>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Version {
    pub(super) index: u64,
}

/// Every guard goes by the role and the availability, so an unknown one is an error.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct NodeSpec {
    pub(super) labels: Option<Labels>,
    pub(super) role: Option<Role>,
    pub(super) availability: Option<Availability>,
    /// An update replaces the whole spec, so these have to be sent back.
    #[serde(flatten)]
    pub(super) others: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Description {
    pub(super) hostname: Option<String>,
    pub(super) platform: Option<Platform>,
    pub(super) resources: Option<Resources>,
    pub(super) engine: Option<EngineDescription>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Platform {
    pub(super) architecture: Option<String>,
    #[serde(rename = "OS")]
    pub(super) os: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Resources {
    #[serde(rename = "NanoCPUs")]
    pub(super) nano_cpus: Option<i64>,
    pub(super) memory_bytes: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct EngineDescription {
    pub(super) engine_version: Option<String>,
    pub(super) labels: Option<Labels>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct NodeStatus {
    pub(super) state: Option<String>,
    pub(super) addr: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct ManagerStatus {
    pub(super) leader: Option<bool>,
    pub(super) reachability: Option<String>,
    pub(super) addr: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Service {
    #[serde(rename = "ID")]
    pub(super) id: Option<String>,
    pub(super) spec: Option<ServiceSpec>,
    pub(super) update_status: Option<UpdateStatus>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct ServiceSpec {
    pub(super) name: Option<String>,
    pub(super) mode: Option<Mode>,
    pub(super) task_template: Option<TaskSpec>,
}

/// One field is set, or none for a mode that is newer than daytwo.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Mode {
    pub(super) replicated: Option<Replicated>,
    pub(super) global: Option<serde::de::IgnoredAny>,
    pub(super) replicated_job: Option<serde::de::IgnoredAny>,
    pub(super) global_job: Option<serde::de::IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Replicated {
    pub(super) replicas: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct UpdateStatus {
    pub(super) state: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct TaskSpec {
    pub(super) restart_policy: Option<RestartPolicy>,
    pub(super) placement: Option<PlacementRules>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct RestartPolicy {
    pub(super) condition: Option<RestartCondition>,
    /// 0 is no limit.
    pub(super) max_attempts: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum RestartCondition {
    #[serde(alias = "")]
    Any,
    OnFailure,
    None,
    #[serde(other)]
    Unknown,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct PlacementRules {
    pub(super) constraints: Option<Vec<String>>,
    pub(super) platforms: Option<Vec<Platform>>,
    /// For each node. 0 is no limit.
    pub(super) max_replicas: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Task {
    #[serde(rename = "ID")]
    pub(super) id: Option<String>,
    pub(super) version: Option<Version>,
    pub(super) spec: Option<TaskSpec>,
    #[serde(rename = "ServiceID")]
    pub(super) service_id: Option<String>,
    /// Which replica it is. A replacement takes the slot of the task before it.
    pub(super) slot: Option<u64>,
    #[serde(rename = "NodeID")]
    pub(super) node_id: Option<String>,
    pub(super) status: Option<TaskStatus>,
    pub(super) desired_state: Option<OpenTaskState>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct TaskStatus {
    pub(super) state: Option<OpenTaskState>,
    pub(super) err: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(from = "String")]
pub(super) struct OpenTaskState(pub(super) TaskState);

impl From<String> for OpenTaskState {
    fn from(word: String) -> Self {
        let word = serde::de::value::StringDeserializer::<serde::de::value::Error>::new(word);
        Self(TaskState::deserialize(word).unwrap_or(TaskState::Unknown))
    }
}

impl Service {
    pub(super) fn name(&self) -> Option<&str> {
        self.spec.as_ref()?.name.as_deref()
    }
}

impl Task {
    pub(super) fn state(&self) -> Option<TaskState> {
        Some(self.status.as_ref()?.state?.0)
    }

    pub(super) fn is_told_to_stop(&self) -> bool {
        self.desired_state.is_some_and(|desired| desired.0 > TaskState::Complete)
    }
}

impl TaskSpec {
    pub(super) fn restart_condition(&self) -> RestartCondition {
        self.restart_policy.as_ref().and_then(|policy| policy.condition).unwrap_or(RestartCondition::Any)
    }

    pub(super) fn max_attempts(&self) -> Option<u64> {
        self.restart_policy.as_ref()?.max_attempts.filter(|most| *most > 0)
    }
}
