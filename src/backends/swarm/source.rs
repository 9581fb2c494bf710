//! The node operations, as calls to the Engine.

use std::collections::HashMap;
use std::time::Duration;

use bollard::models::{self as engine, LocalNodeState};
use bollard::query_parameters::{DeleteNodeOptions, ListTasksOptions, UpdateNodeOptions};

use super::managers::{Managers, READ};
use super::{model, placement};
use crate::nodes::connection::swarm::{Endpoint, Host, Server, connect_command};
use crate::nodes::{AfterDemotion, Fleet, Node, NodeSource, NodeStatus, Role, Spec, System, Task, Workload};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// Each task carries its whole spec, so a large cluster's list is long.
const READ_TASKS: Duration = Duration::from_secs(60);

pub(super) struct Swarm {
    managers: Managers,
    /// The last fleet that was read.
    seen: Fleet,
}

impl Swarm {
    pub(super) fn new(managers: Managers) -> Self {
        Self { managers, seen: Fleet::default() }
    }

    fn list_nodes(&mut self) -> Result<Vec<engine::Node>> {
        self.managers.read(READ, async |docker| docker.list_nodes(None).await)
    }

    /// The services, and their tasks on one node or on all.
    fn services_and_tasks(&mut self, node: Option<&Node>) -> Result<(Vec<engine::Service>, Vec<Task>)> {
        let filters = node.map(|node| HashMap::from([("node".into(), vec![node.id.clone()])]));
        let options = ListTasksOptions { filters };
        let services = self.managers.read(READ, async |docker| docker.list_services(None).await)?;
        let tasks = self.managers.read(READ_TASKS, async |docker| docker.list_tasks(Some(options.clone())).await)?;
        let names: HashMap<_, _> =
            services.iter().filter_map(|service| service.id.as_ref().zip(model::service_name(service))).collect();
        let named = |task: Task| Task {
            service: names.get(&task.service).map_or(task.service, |name| name.to_string()),
            ..task
        };
        let tasks = tasks.iter().map(|task| model::task(task).map(named)).collect::<Result<_>>();
        Ok((services, tasks.map_err(|error| error.about("Swarm lists a task that cannot be used"))?))
    }

    /// Reads the node once more, which also proves the connection just before a write goes down it.
    fn before_write(&mut self, node: &Node) -> Result<engine::Node> {
        // The operator may have said `self`, on the word of an ID that was only remembered.
        if self.seen.is_local(node) && self.is_remembered(node) && self.managers.node_id()?.as_ref() != Some(&node.id) {
            return Err(Error::refused(format!("the connection's socket no longer leads to {}", node.name()))
                .with_hint(format!("run `{}`", self.managers.reconnect_command())));
        }
        self.managers.read(READ, async |docker| docker.inspect_node(&node.id).await)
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
        Ok(self.services_and_tasks(Some(node))?.1)
    }

    fn workload(&mut self, fleet: &Fleet) -> Result<Workload> {
        let described = self.list_nodes()?;
        let (services, tasks) = self.services_and_tasks(None)?;
        Ok(Workload { placements: placement::of_services(&services, &tasks, &fleet.nodes, &described), tasks })
    }

    fn update(&mut self, node: &Node, spec: &Spec) -> Result<Vec<String>> {
        let present = self.before_write(node)?;
        let version =
            present.version.and_then(|version| version.index).filter(|index| index.to_string() == node.version);
        let version = version.and_then(|index| index.try_into().ok());
        let version = version.ok_or_else(|| Error::conflict(format!("{} was changed by someone else", node.name())))?;
        // Swarm finishes a change of role by itself, and would raise the version even for the same spec.
        if *spec != node.spec() {
            let spec = model::engine_spec(spec, present.spec.and_then(|spec| spec.name));
            let call = async |docker: &bollard::Docker| {
                docker.update_node(&node.id, spec, UpdateNodeOptions { version }).await
            };
            self.managers.write(&format!("update {}", node.name()), call)?;
        }
        Ok(Vec::new())
    }

    fn remove(&mut self, node: &Node, _now: Timestamp) -> Result<Vec<String>> {
        self.before_write(node)?;
        // Without force, Swarm refuses a node that has come back since the guards saw it down.
        let options = DeleteNodeOptions { force: node.status != NodeStatus::Down };
        self.managers.write(&format!("remove {}", node.name()), async |docker| {
            docker.delete_node(&node.id, Some(options)).await
        })?;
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
                        && info.local_node_state == Some(LocalNodeState::ACTIVE)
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
        let (spec, options) = (engine::NodeSpec::default(), UpdateNodeOptions { version: 0 });
        match self.managers.try_write(async |docker| docker.update_node(&node.id, spec, options).await)? {
            Err((failure, host)) if failure.is_denial() => {
                Err(failure.into_read_error(&host).about("these credentials may not change the swarm"))
            }
            _ => Ok(()),
        }
    }
}
