//! `daytwo node ls` and `daytwo node blacklist`.

use std::fmt::Display;

use serde::Serialize;

use crate::cli::output::{Exit, Format, Report, Table, Text};
use crate::cli::session::Session;
use crate::nodes::{Membership, Node, NodeStatus, Raft, Role, System};
use crate::ops::nodes::Blacklist;
use crate::support::text::list;
use crate::{NodeFilter, NodeList, Result, Severity};

/// List nodes
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo node ls\n  daytwo node ls -q -f status=down -f node.label=zone=b")]
pub(super) struct LsArgs {
    /// Filter by id, name, hostname, label, node.label, role, membership, status or availability
    #[arg(short, long, value_name = "KEY=VALUE")]
    filter: Vec<NodeFilter>,
    /// Print only the IDs
    #[arg(short = 'q', long)]
    ids: bool,
}

impl LsArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let nodes = session.cluster.list_nodes(&self.filter)?;
        if self.ids && session.output.format == Format::Text {
            return session.output.unquiet().print(&Ids(nodes));
        }
        let stuck = nodes.nodes.iter().filter(|node| node.membership == Membership::Accepted);
        let joining = if nodes.system == System::Kubernetes { "control-plane join" } else { "promotion" };
        for (role, change) in [(Role::Manager, joining), (Role::Worker, "demotion")] {
            let names =
                list(stuck.clone().filter(|node| nodes.unfinished.get(&node.id) == Some(&role)).map(Node::name));
            if !names.is_empty() {
                let warning =
                    format!("the {change} of {names} is stuck or in progress; `daytwo status` shows how to fix it");
                session.cluster.operator.warn(&warning);
            }
        }
        session.name_source(&nodes.origin);
        session.output.print(&nodes)
    }
}

#[derive(Serialize)]
struct Ids(NodeList);

impl Report for Ids {
    fn text(&self, out: &mut Text) {
        self.0.nodes.iter().for_each(|node| out.line(&node.id));
    }
}

impl Report for NodeList {
    fn text(&self, out: &mut Text) {
        let (member, version) = match self.system {
            System::Kubernetes => ("ETCD MEMBER", "KUBELET VERSION"),
            _ => ("MANAGER STATUS", "ENGINE VERSION"),
        };
        let maintenance = self.nodes.iter().any(|node| node.maintenance.is_some()).then_some("MAINTENANCE");
        let mut table =
            Table::new(["ID", "HOSTNAME", "STATUS", "AVAILABILITY", member, version].into_iter().chain(maintenance));
        for node in &self.nodes {
            let is_healthy = node.status == NodeStatus::Ready && node.is_voter() == node.is_reachable_voter();
            let tone =
                if is_healthy && !self.unfinished.contains_key(&node.id) { Severity::Ok } else { Severity::Warning };
            let star = if self.local.as_ref() == Some(&node.id) { " *" } else { "" };
            table.toned_row(
                tone,
                [
                    format!("{}{star}", node.id),
                    node.hostname.clone(),
                    capitalised(node.status),
                    capitalised(node.availability),
                    member_status(self, node),
                    node.engine_version.clone().unwrap_or_default(),
                ]
                .into_iter()
                .chain(node.maintenance.as_ref().map(|it| it.describe(self.time))),
            );
        }
        out.table(table);
    }
}

/// The node's part in the quorum. Empty for a worker.
pub(super) fn member_status(nodes: &NodeList, node: &Node) -> String {
    let (unfinished, is_kubernetes) = (nodes.unfinished.get(&node.id).copied(), nodes.system == System::Kubernetes);
    let status = match &node.manager {
        Some(member) if member.leader => "Leader".into(),
        Some(member) if member.learner => "Learner".into(),
        Some(member) => capitalised(member.reachability),
        None if !node.is_controller() => String::new(),
        None if node.membership == Membership::Pending => return "Pending".into(),
        None if is_kubernetes => match nodes.raft {
            Raft::Known => "Missing".into(),
            Raft::Unreadable(_) => "Unknown".into(),
            Raft::OnHosts | Raft::External => "External".into(),
        },
        None if unfinished == Some(Role::Manager) => return "Promoting (not in raft)".into(),
        None => "Manager".into(),
    };
    match unfinished {
        _ if node.member_only => format!("{status} (no node)"),
        Some(Role::Worker) => format!("{status} (demoting)"),
        _ => status,
    }
}

pub(super) fn capitalised(word: impl Display) -> String {
    let mut word = word.to_string();
    if let Some(first) = word.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    word
}

/// List the removed nodes that may not rejoin
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo node blacklist")]
pub(super) struct BlacklistArgs {}

impl BlacklistArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let blacklist = session.cluster.blacklist()?;
        session.name_source(&blacklist.origin);
        session.output.print(&blacklist)
    }
}

impl Report for Blacklist {
    fn text(&self, out: &mut Text) {
        if let Some(note) = self.note {
            return out.line(note);
        }
        let mut table = Table::new(["ID", "HOSTNAME", "EXPIRY"]);
        for entry in &self.blacklist {
            table.row([&entry.id, &entry.hostname, &entry.expiry.map_or("never".into(), |expiry| expiry.to_string())]);
        }
        out.table(table);
    }
}
