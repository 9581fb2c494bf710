//! The node operations, as calls to the Engine.

use std::collections::HashMap;
use std::time::Duration;

use http::Method;
use serde_json::json;

use super::link::Write;
use super::managers::{Managers, READ};
use super::{demand, engine, model, placement};
use crate::nodes::connection::swarm::{Endpoint, Host, Server, connect_command};
use crate::nodes::{AfterDemotion, Demand, Fleet, Node, NodeSource, NodeStatus, Role, Spec, System, Task, Workload};
use crate::support::timestamp::Timestamp;
use crate::support::url::escape;
use crate::{Error, Result};

/// Each task carries its whole spec, so a large cluster's list is long.
const READ_TASKS: Duration = Duration::from_secs(60);

pub(super) struct Swarm {
    managers: Managers,
    /// The last fleet that was read.
    seen: Fleet,
    /// By service name, as of the last workload that was read.
    demands: HashMap<String, Demand>,
}

impl Swarm {
    pub(super) fn new(managers: Managers) -> Self {
        Self { managers, seen: Fleet::default(), demands: HashMap::new() }
    }

    fn list_nodes(&mut self) -> Result<Vec<engine::Node>> {
        self.managers.read(READ, "/nodes")
    }

    /// The services, and their tasks on one node or on all.
    fn services_and_tasks(&mut self, node: Option<&Node>) -> Result<(Vec<engine::Service>, Vec<engine::Task>)> {
        let filters = node.map(|node| format!("?filters={}", escape(&json!({"node": [node.id]}).to_string())));
        let services = self.managers.read(READ, "/services")?;
        Ok((services, self.managers.read(READ_TASKS, &format!("/tasks{}", filters.unwrap_or_default()))?))
    }

    /// Reads the node once more, which also proves the connection just before a write goes down it.
    fn before_write(&mut self, node: &Node) -> Result<engine::Node> {
        // The operator may have said `self`, on the word of an ID that was only remembered.
        if self.seen.is_local(node) && self.is_remembered(node) && self.managers.node_id()?.as_ref() != Some(&node.id) {
            return Err(Error::refused(format!("the connection's socket no longer leads to {}", node.name()))
                .with_hint(format!("run `{}`", self.managers.reconnect_command())));
        }
        self.managers.read(READ, &path_of(node))
    }

    fn is_remembered(&self, node: &Node) -> bool {
        self.managers.endpoint().is_some_and(|endpoint| endpoint.node_id.as_ref() == Some(&node.id))
    }

    /// The command that connects to the managers that remain, in the way that `endpoint` was reached.
    fn reconnect_command(&self, endpoint: &Endpoint, demoted: &Node) -> String {
        let remain =
            |node: &&Node| node.id != demoted.id && node.desired_role == Role::Manager && node.is_reachable_voter();
        let hosts = self.seen.nodes.iter().filter(remain).map(|node| {
            let name = node.addresses.first().map_or_else(|| node.hostname.clone(), ToString::to_string);
            match endpoint.host.clone() {
                Host::Unix(_) => Host::Ssh { user: None, server: Server { name, port: None }, socket: None },
                Host::Tcp(server) => Host::Tcp(Server { name, ..server }),
                Host::Ssh { user, server, socket } => Host::Ssh { user, server: Server { name, ..server }, socket },
            }
        });
        connect_command(hosts, endpoint.tls.as_ref())
    }
}

impl NodeSource for Swarm {
    fn observe(&mut self) -> Result<Fleet> {
        let nodes = self.list_nodes()?.iter().map(model::node).collect::<Result<Vec<_>>>();
        let nodes = nodes.map_err(|error| error.about("Swarm lists a node that cannot be used"))?;
        let local = match nodes.iter().find(|node| node.is_reachable_voter() && self.is_remembered(node)) {
            Some(node) => Some(node.id.clone()),
            None => self.managers.node_id()?,
        };
        self.seen = Fleet { nodes, local, system: System::Swarm, ..Fleet::default() };
        Ok(self.seen.clone())
    }

    fn tasks_on(&mut self, node: &Node) -> Result<Vec<Task>> {
        let (services, tasks) = self.services_and_tasks(Some(node))?;
        named_tasks(&services, &tasks)
    }

    fn workload(&mut self, fleet: &Fleet) -> Result<Workload> {
        let described = self.list_nodes()?;
        let (services, tasks) = self.services_and_tasks(None)?;
        self.demands = demand::of_services(&services, &tasks);
        let tasks = named_tasks(&services, &tasks)?;
        Ok(Workload { placements: placement::of_services(&services, &tasks, &fleet.nodes, &described), tasks })
    }

    fn demand(&mut self, service: &str) -> Result<Demand> {
        Ok(self.demands.get(service).cloned().unwrap_or(Demand::of(0)))
    }

    fn update(&mut self, node: &Node, spec: &Spec) -> Result<Vec<String>> {
        let present = self.before_write(node)?;
        if present.version.is_none_or(|version| version.index.to_string() != node.version) {
            return Err(Error::conflict(format!("{} was changed by someone else", node.name())));
        }
        // Swarm finishes a change of role by itself, and would raise the version even for the same spec.
        if *spec != node.spec() {
            let body = json!(model::engine_spec(spec, present.spec.unwrap_or_default())).to_string();
            self.managers.write(&format!("update {}", node.name()), update_of(node, &node.version, body))?;
        }
        Ok(Vec::new())
    }

    fn remove(&mut self, node: &Node, _now: Timestamp) -> Result<Vec<String>> {
        self.before_write(node)?;
        // Without force, Swarm refuses a node that has come back since the guards saw it down.
        let target = format!("{}?force={}", path_of(node), node.status != NodeStatus::Down);
        let removal = Write { method: Method::DELETE, target, body: String::new() };
        self.managers.write(&format!("remove {}", node.name()), removal)?;
        Ok(vec![format!(
            "Swarm has blacklisted its certificate. To reuse {}, run `docker swarm leave` there.",
            node.name()
        )])
    }

    fn reachability_lags(&self) -> bool {
        true
    }

    fn observe_after_demotion(&mut self, node: &Node) -> Result<AfterDemotion> {
        let endpoint = self.managers.endpoint().cloned();
        self.observe().map(AfterDemotion::Seen).or_else(|error| {
            let is_worker_now = |endpoint: &Endpoint| {
                self.managers.describe(endpoint).is_some_and(|info| {
                    info.node_id.as_ref() == Some(&node.id)
                        && info.local_node_state.as_deref() == Some("active")
                        && info.control_available == Some(false)
                })
            };
            let endpoint = endpoint.filter(is_worker_now).ok_or(error)?;
            Ok(AfterDemotion::SteppedDown { reconnect: self.reconnect_command(&endpoint, node) })
        })
    }

    /// The Engine cannot be asked what we may do, so this sends an update that no daemon can apply: it has
    /// no spec and no version. An authorization plugin or a read-only proxy turns it away first.
    fn check_control_plane(&mut self, fleet: &Fleet) -> Result<()> {
        let Some(node) = fleet.nodes.first() else { return Ok(()) };
        tracing::info!("Docker: check that changes are allowed, with an update that cannot apply");
        match self.managers.try_write(update_of(node, "0", "{}".into()))? {
            Err((failure, host)) if failure.is_denial() => {
                Err(failure.into_read_error(&host).about("these credentials may not change the swarm"))
            }
            _ => Ok(()),
        }
    }
}

fn named_tasks(services: &[engine::Service], tasks: &[engine::Task]) -> Result<Vec<Task>> {
    let names: HashMap<_, _> = services.iter().filter_map(|service| service.id.as_ref().zip(service.name())).collect();
    let named =
        |task: Task| Task { service: names.get(&task.service).map_or(task.service, |name| name.to_string()), ..task };
    let tasks = tasks.iter().map(|task| model::task(task).map(named)).collect::<Result<_>>();
    tasks.map_err(|error| error.about("Swarm lists a task that cannot be used"))
}

fn path_of(node: &Node) -> String {
    format!("/nodes/{}", escape(&node.id))
}

fn update_of(node: &Node, version: &str, spec: String) -> Write {
    Write { method: Method::POST, target: format!("{}/update?version={version}", path_of(node)), body: spec }
}
