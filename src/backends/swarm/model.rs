//! The Engine's nodes and tasks in our terms.

use std::net::{IpAddr, SocketAddr};

use super::engine::{self, RestartCondition};
use crate::nodes::machine::Hardware;
use crate::nodes::upkeep::UpkeepKeys;
use crate::nodes::{Address, Caveats, Manager, Node, NodeStatus, Reachability, Role, Spec, Task};
use crate::{Error, Result};

/// Node labels, which are shown as no labels.
const UPKEEP: UpkeepKeys = UpkeepKeys { maintenance: "daytwo.maintenance", reboots: "daytwo.reboots" };
const NANO_CPUS_PER_CORE: u64 = 1_000_000_000;

pub(super) fn node(node: &engine::Node) -> Result<Node> {
    let spec = node.spec.as_ref().ok_or_else(|| missing("Spec"))?;
    let desired_role = spec.role.ok_or_else(|| missing("Spec.Role"))?;
    let availability = spec.availability.ok_or_else(|| missing("Spec.Availability"))?;
    let description = node.description.as_ref();
    let container_engine = description.and_then(|description| description.engine.as_ref());
    let mut labels = spec.labels.clone().unwrap_or_default();
    let (maintenance, reboots) = UPKEEP.read(&labels);
    labels.retain(|key, _| ![UPKEEP.maintenance, UPKEEP.reboots].contains(&key.as_str()));
    Ok(Node {
        id: present(&node.id).ok_or_else(|| missing("ID"))?,
        hostname: description.and_then(|description| description.hostname.clone()).unwrap_or_default(),
        // The Engine hides the observed role. It follows a promotion at once, and a demotion once raft is left.
        role: if node.manager_status.is_some() { Role::Manager } else { desired_role },
        desired_role,
        availability,
        status: match node.status.as_ref().and_then(|status| status.state.as_deref()) {
            Some("ready") => NodeStatus::Ready,
            Some("down") => NodeStatus::Down,
            _ => NodeStatus::Unknown,
        },
        labels,
        maintenance,
        reboots,
        engine_labels: container_engine.and_then(|engine| engine.labels.clone()).unwrap_or_default(),
        addresses: address(node).map(Address::Ip).into_iter().collect(),
        version: node.version.unwrap_or_default().index.to_string(),
        manager: node.manager_status.as_ref().map(manager),
        engine_version: container_engine.and_then(|engine| present(&engine.engine_version)),
        created: node.created_at.as_ref().and_then(|time| time.parse().ok()),
        hardware: description.and_then(hardware),
        ..Node::default()
    })
}

/// `present`, with what daytwo models set as in `spec`.
pub(super) fn engine_spec(spec: &Spec, present: engine::NodeSpec) -> engine::NodeSpec {
    let Spec { role, availability, mut labels, maintenance, reboots } = spec.clone();
    labels
        .extend(UPKEEP.entries(&maintenance, &reboots).into_iter().filter_map(|(key, text)| Some((key.into(), text?))));
    engine::NodeSpec { labels: Some(labels), role: Some(role), availability: Some(availability), ..present }
}

/// Its service is given by ID: a task does not carry the name.
pub(super) fn task(task: &engine::Task) -> Result<Task> {
    let status = task.status.as_ref().ok_or_else(|| missing("Status"))?;
    Ok(Task {
        id: present(&task.id).ok_or_else(|| missing("ID"))?,
        node: present(&task.node_id),
        service: task.service_id.clone().unwrap_or_default(),
        state: task.state().ok_or_else(|| missing("Status.State"))?,
        stopping: task.is_told_to_stop(),
        error: present(&status.err).map(String::into_boxed_str),
        caveats: Caveats { limited_restarts: task.spec.as_ref().is_some_and(limits_restarts), ..Caveats::default() },
    })
}

/// The Engine does not show how many attempts are left, and prunes the old tasks that would tell.
fn limits_restarts(spec: &engine::TaskSpec) -> bool {
    match spec.restart_condition() {
        RestartCondition::Any | RestartCondition::OnFailure => spec.max_attempts().is_some(),
        RestartCondition::None => false,
        RestartCondition::Unknown => true,
    }
}

fn manager(status: &engine::ManagerStatus) -> Manager {
    Manager {
        leader: status.leader.unwrap_or_default(),
        reachability: match status.reachability.as_deref() {
            Some("reachable") => Reachability::Reachable,
            Some("unreachable") => Reachability::Unreachable,
            _ => Reachability::Unknown,
        },
        address: status.addr.clone().unwrap_or_default(),
        ..Manager::default()
    }
}

/// The advertised address comes first: a manager's other one may read as loopback or `0.0.0.0`.
fn address(node: &engine::Node) -> Option<IpAddr> {
    let advertised = || node.manager_status.as_ref()?.addr.as_ref()?.parse::<SocketAddr>().ok();
    let seen = || node.status.as_ref()?.addr.as_ref()?.parse().ok();
    advertised().map(|address| address.ip()).into_iter().chain(seen()).find(|ip| !ip.is_unspecified())
}

fn hardware(description: &engine::Description) -> Option<Hardware> {
    let resources = description.resources.as_ref();
    let amount = |amount: Option<i64>| u64::try_from(amount?).ok();
    Hardware::reported(
        description.platform.as_ref().and_then(|platform| platform.architecture.as_deref()),
        resources.and_then(|has| amount(has.nano_cpus)).map(|nanos| nanos / NANO_CPUS_PER_CORE),
        resources.and_then(|has| amount(has.memory_bytes)),
    )
}

pub(super) fn present(text: &Option<String>) -> Option<String> {
    text.clone().filter(|text| !text.is_empty())
}

fn missing(key: &str) -> Error {
    Error::failed(format!("it has no {key}"))
}
