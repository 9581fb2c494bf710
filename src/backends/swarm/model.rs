//! The Engine's nodes and tasks in our terms.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};

use bollard::models::{self as engine, NodeSpecAvailabilityEnum, NodeSpecRoleEnum, NodeState};

use crate::nodes::machine::Hardware;
use crate::nodes::{Address, Availability, Manager, Node, NodeStatus, Reachability, Role, Spec, Task, TaskState};
use crate::{Error, Result};

const NANO_CPUS_PER_CORE: u64 = 1_000_000_000;

pub(super) fn node(node: &engine::Node) -> Result<Node> {
    let spec = node.spec.as_ref().ok_or_else(|| missing("Spec"))?;
    let desired_role = match spec.role {
        Some(NodeSpecRoleEnum::MANAGER) => Role::Manager,
        Some(NodeSpecRoleEnum::WORKER) => Role::Worker,
        Some(NodeSpecRoleEnum::EMPTY) | None => return Err(missing("Spec.Role")),
    };
    let availability = match spec.availability {
        Some(NodeSpecAvailabilityEnum::ACTIVE) => Availability::Active,
        Some(NodeSpecAvailabilityEnum::PAUSE) => Availability::Pause,
        Some(NodeSpecAvailabilityEnum::DRAIN) => Availability::Drain,
        Some(NodeSpecAvailabilityEnum::EMPTY) | None => return Err(missing("Spec.Availability")),
    };
    let description = node.description.as_ref();
    let container_engine = description.and_then(|description| description.engine.as_ref());
    let labels = |labels: Option<&HashMap<String, String>>| labels.cloned().into_iter().flatten().collect();
    Ok(Node {
        id: present(&node.id).ok_or_else(|| missing("ID"))?,
        hostname: description.and_then(|description| description.hostname.clone()).unwrap_or_default(),
        // The Engine hides the observed role. It follows a promotion at once, and a demotion once raft is left.
        role: if node.manager_status.is_some() { Role::Manager } else { desired_role },
        desired_role,
        availability,
        status: match node.status.as_ref().and_then(|status| status.state) {
            Some(NodeState::READY) => NodeStatus::Ready,
            Some(NodeState::DOWN) => NodeStatus::Down,
            Some(NodeState::UNKNOWN | NodeState::DISCONNECTED) | None => NodeStatus::Unknown,
        },
        labels: labels(spec.labels.as_ref()),
        engine_labels: labels(container_engine.and_then(|engine| engine.labels.as_ref())),
        addresses: address(node).map(Address::Ip).into_iter().collect(),
        version: node.version.as_ref().and_then(|version| version.index).unwrap_or_default().to_string(),
        manager: node.manager_status.as_ref().map(manager),
        engine_version: container_engine.and_then(|engine| present(&engine.engine_version)),
        created: node.created_at.as_ref().and_then(|time| time.parse().ok()),
        hardware: description.and_then(hardware),
        ..Node::default()
    })
}

/// An update replaces the whole spec, so the `name` that we do not model has to be sent back.
pub(super) fn engine_spec(spec: &Spec, name: Option<String>) -> engine::NodeSpec {
    engine::NodeSpec {
        name,
        labels: Some(spec.labels.clone().into_iter().collect()),
        role: Some(match spec.role {
            Role::Manager => NodeSpecRoleEnum::MANAGER,
            Role::Worker => NodeSpecRoleEnum::WORKER,
        }),
        availability: Some(match spec.availability {
            Availability::Active => NodeSpecAvailabilityEnum::ACTIVE,
            Availability::Pause => NodeSpecAvailabilityEnum::PAUSE,
            Availability::Drain => NodeSpecAvailabilityEnum::DRAIN,
        }),
    }
}

/// Its service is given by ID: a task does not carry the name.
pub(super) fn task(task: &engine::Task) -> Result<Task> {
    let status = task.status.as_ref().ok_or_else(|| missing("Status"))?;
    Ok(Task {
        id: present(&task.id).ok_or_else(|| missing("ID"))?,
        node: present(&task.node_id),
        service: task.service_id.clone().unwrap_or_default(),
        state: status.state.map(task_state).ok_or_else(|| missing("Status.State"))?,
        stopping: task.desired_state.map(task_state).is_some_and(|desired| desired > TaskState::Complete),
        error: present(&status.err).map(String::into_boxed_str),
    })
}

pub(super) fn service_name(service: &engine::Service) -> Option<&str> {
    service.spec.as_ref()?.name.as_deref()
}

fn manager(status: &engine::ManagerStatus) -> Manager {
    Manager {
        leader: status.leader.unwrap_or_default(),
        reachability: match status.reachability {
            Some(engine::Reachability::REACHABLE) => Reachability::Reachable,
            Some(engine::Reachability::UNREACHABLE) => Reachability::Unreachable,
            Some(engine::Reachability::UNKNOWN) | None => Reachability::Unknown,
        },
        address: status.addr.clone().unwrap_or_default(),
        learner: false,
    }
}

/// The advertised address comes first: a manager's other one may read as loopback or `0.0.0.0`.
fn address(node: &engine::Node) -> Option<IpAddr> {
    let advertised = || node.manager_status.as_ref()?.addr.as_ref()?.parse::<SocketAddr>().ok();
    let seen = || node.status.as_ref()?.addr.as_ref()?.parse().ok();
    advertised().map(|address| address.ip()).into_iter().chain(seen()).find(|ip| !ip.is_unspecified())
}

fn hardware(description: &engine::NodeDescription) -> Option<Hardware> {
    let resources = description.resources.as_ref();
    let amount = |amount: Option<i64>| u64::try_from(amount?).ok();
    Hardware::reported(
        description.platform.as_ref().and_then(|platform| platform.architecture.as_deref()),
        resources.and_then(|has| amount(has.nano_cpus)).map(|nanos| nanos / NANO_CPUS_PER_CORE),
        resources.and_then(|has| amount(has.memory_bytes)),
    )
}

fn task_state(state: engine::TaskState) -> TaskState {
    match state {
        engine::TaskState::NEW => TaskState::New,
        engine::TaskState::ALLOCATED => TaskState::Allocated,
        engine::TaskState::PENDING => TaskState::Pending,
        engine::TaskState::ASSIGNED => TaskState::Assigned,
        engine::TaskState::ACCEPTED => TaskState::Accepted,
        engine::TaskState::PREPARING => TaskState::Preparing,
        engine::TaskState::READY => TaskState::Ready,
        engine::TaskState::STARTING => TaskState::Starting,
        engine::TaskState::RUNNING => TaskState::Running,
        engine::TaskState::COMPLETE => TaskState::Complete,
        engine::TaskState::SHUTDOWN => TaskState::Shutdown,
        engine::TaskState::FAILED => TaskState::Failed,
        engine::TaskState::REJECTED => TaskState::Rejected,
        engine::TaskState::REMOVE => TaskState::Remove,
        engine::TaskState::ORPHANED => TaskState::Orphaned,
    }
}

pub(super) fn present(text: &Option<String>) -> Option<String> {
    text.clone().filter(|text| !text.is_empty())
}

fn missing(key: &str) -> Error {
    Error::failed(format!("it has no {key}"))
}
