//! What is wrong with Kubernetes's API servers, scheduler and controller manager.

use serde::Serialize;

use super::finding::{Area, Finding};
use crate::certs::pod::Component;
use crate::nodes::control_plane::{ControlPlane, Elected, Lease, Readiness};
use crate::nodes::{Fleet, Node, NodeStatus};
use crate::support::severity::Severity;
use crate::support::text::list;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Components {
    pub(crate) api_servers: Vec<ApiServerStatus>,
    /// The node on which each leads.
    pub(crate) scheduler: Option<String>,
    pub(crate) controller_manager: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct ApiServerStatus {
    pub(crate) node: String,
    pub(crate) ready: bool,
}

#[derive(Default)]
pub(crate) struct Verdict {
    pub(crate) components: Components,
    pub(crate) findings: Vec<Finding>,
    /// Why a part could not be judged.
    pub(crate) not_checked: Vec<String>,
}

impl Components {
    pub(crate) fn ready_api_servers(&self) -> usize {
        self.api_servers.iter().filter(|server| server.ready).count()
    }
}

impl Verdict {
    /// While etcd takes no writes, no lease is renewed and no pod's state is updated, so those say nothing.
    pub(crate) fn of(fleet: &Fleet, seen: &ControlPlane, etcd_takes_writes: bool) -> Self {
        let nodes: Vec<_> = fleet.nodes.iter().filter(|node| node.keeps_control_plane()).collect();
        let mut verdict = Self::default();
        verdict.judge_api_servers(&nodes, seen, etcd_takes_writes);
        if !etcd_takes_writes {
            verdict.not_checked.push("the scheduler and controller manager, while etcd takes no writes".into());
            return verdict;
        }
        [verdict.components.scheduler, verdict.components.controller_manager] = seen
            .elected()
            .map(|(component, elected)| verdict.judge_elected(component, elected, &nodes, seen.has_static_pods));
        verdict
    }

    fn judge_api_servers(&mut self, nodes: &[&Node], seen: &ControlPlane, etcd_takes_writes: bool) {
        if seen.api_servers.is_empty() {
            return self.not_checked.push("the API servers, since none advertises its address".into());
        }
        let can_ask = seen.can_ask_api_servers();
        if !can_ask {
            self.not_checked
                .push("each API server's /readyz, out of reach from here; the kubelets' word is used".into());
        }
        let readiness = |node: &Node| match seen.api_servers.get(&node.hostname).filter(|_| !can_ask) {
            Some(server) if server.is_said_to_be_ready => Readiness::Ready,
            Some(_) => Readiness::NotReady("its pod is not".into()),
            None => seen.readiness_of(node),
        };
        let servers: Vec<_> = nodes.iter().map(|node| (node, readiness(node))).collect();
        if servers.iter().all(|(_, readiness)| *readiness != Readiness::Ready) {
            self.add(Severity::Critical, "no API server is ready".into(), None);
        }
        for (node, readiness) in servers {
            let (name, ready) = (node.name(), readiness == Readiness::Ready);
            // A node that is down has a finding of its own.
            if !ready && node.status == NodeStatus::Ready {
                let message = format!("{} on {name} is not ready: {readiness}", Component::ApiServer);
                self.add(Severity::Warning, message, etcd_takes_writes.then(|| where_to_look(name)));
            }
            self.components.api_servers.push(ApiServerStatus { node: name.into(), ready });
        }
    }

    /// Gives the node on which it leads.
    fn judge_elected(
        &mut self,
        component: Component,
        seen: &Elected,
        nodes: &[&Node],
        expects_pods: bool,
    ) -> Option<String> {
        let expects_pods = expects_pods || !seen.pods.is_empty();
        let effect =
            if component == Component::Scheduler { "no new pod gets a node" } else { "no lost pod is replaced" };
        let hint = || {
            Some(format!(
                "{}; `daytwo certs check-expiration` finds an expired kubeconfig",
                where_to_look("a control-plane node")
            ))
        };
        match &seen.lease {
            Lease::Lapsed { renewed } => {
                let since = renewed.map(|time| format!(" (its lease was last renewed at {time})")).unwrap_or_default();
                self.add(Severity::Critical, format!("no {component} is running, so {effect}{since}"), hint());
                return None;
            }
            Lease::HeldOn(_) => {}
            // With one copy, leader election may be off.
            _ if expects_pods && !nodes.iter().any(|node| seen.is_ready_on(node)) => {
                self.add(Severity::Critical, format!("no {component} is ready, so {effect}"), hint());
                return None;
            }
            Lease::Unreadable(cause) if !expects_pods => {
                self.add(Severity::Critical, format!("cannot tell whether a {component} is running: {cause}"), None);
            }
            Lease::Forbidden(cause) | Lease::Unreadable(cause) => {
                self.not_checked.push(format!("the lease of {component}: {cause}"))
            }
            Lease::Absent if seen.pods.is_empty() => {
                self.not_checked.push(format!("{component}, which has no lease and no pod"))
            }
            Lease::Absent => {}
        }
        let lacking = nodes.iter().filter(|node| node.status == NodeStatus::Ready && !seen.is_ready_on(node));
        let lacking = list(lacking.map(|node| node.name()));
        if !seen.pods.is_empty() && !lacking.is_empty() {
            self.add(
                Severity::Warning,
                format!("{component} is not ready on {lacking}"),
                Some(where_to_look(&lacking)),
            );
        }
        if let Lease::HeldOn(node) = &seen.lease { Some(node.clone()) } else { None }
    }

    fn add(&mut self, status: Severity, message: String, hint: Option<String>) {
        self.findings.push(Finding { hint, ..Finding::new(status, Area::Components, message) });
    }
}

fn where_to_look(host: &str) -> String {
    format!("on {host}, look at its manifest and at `crictl ps -a`")
}
