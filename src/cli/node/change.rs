//! The `node` commands that change something. They share one report.

use std::path::PathBuf;

use crate::cli::args::{DryRunArg, TimeoutArg, YesArg, one_of};
use crate::cli::output::{Exit, Report, Text};
use crate::cli::session::Session;
use crate::nodes::filter::parse_label;
use crate::nodes::{Address, Availability, Node, NodeStatus, Role};
use crate::ops::nodes::{NewNode, Tense};
use crate::{Error, NodeChangeOptions, NodeChangeReport, NodeRemoval, NodeUpdate, Result};

const ROLES: &[&str] = &["worker", "manager"];

#[derive(clap::Args, Clone, Copy)]
struct WaitingArgs {
    #[command(flatten)]
    dry_run: DryRunArg,
    #[command(flatten)]
    timeout: TimeoutArg,
}

impl WaitingArgs {
    fn options(self) -> NodeChangeOptions {
        NodeChangeOptions { dry_run: self.dry_run.dry_run, timeout: self.timeout.timeout, yes: false }
    }
}

impl DryRunArg {
    fn node_options(self) -> NodeChangeOptions {
        NodeChangeOptions { dry_run: self.dry_run, ..NodeChangeOptions::default() }
    }
}

/// Change a node's role, availability or labels
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  daytwo node update w1 --availability drain --wait\n  \
                  daytwo node update w1 --label-add zone=b --label-rm spare",
    override_usage = "daytwo node update [OPTIONS] <NODE>",
    group = clap::ArgGroup::new("change").required(true).multiple(true)
)]
pub(super) struct UpdateArgs {
    /// The node
    node: String,
    /// Promote or demote it; on Kubernetes, "manager" is a control-plane node
    #[arg(long, group = "change", ignore_case = true, value_parser = one_of::<Role>(ROLES))]
    role: Option<Role>,
    /// active: schedulable; pause: cordoned; drain: cordoned, and its pods or tasks moved away
    #[arg(long, group = "change", ignore_case = true)]
    #[arg(value_parser = one_of::<Availability>(&["active", "pause", "drain"]))]
    availability: Option<Availability>,
    /// Set a label
    #[arg(long, group = "change", value_name = "KEY[=VALUE]", value_parser = parse_label)]
    label_add: Vec<(String, String)>,
    /// Remove a label
    #[arg(long, group = "change", value_name = "KEY")]
    label_rm: Vec<String>,
    /// Change it only if it is still at this version
    #[arg(long, value_name = "VERSION")]
    if_version: Option<String>,
    /// After a drain, wait until the replacement tasks or pods run
    #[arg(long, group = "change")]
    wait: bool,
    /// Record whether it is alive (state file only)
    #[arg(long, group = "change", ignore_case = true, value_parser = one_of::<NodeStatus>(&["ready", "down"]))]
    status: Option<NodeStatus>,
    /// Replace its addresses (state file only)
    #[arg(long, group = "change", value_name = "IP")]
    address: Vec<Address>,
    #[command(flatten)]
    waiting: WaitingArgs,
}

impl UpdateArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let update = NodeUpdate {
            role: self.role,
            availability: self.availability,
            add_labels: self.label_add,
            remove_labels: self.label_rm,
            if_version: self.if_version,
            wait: self.wait,
            status: self.status,
            addresses: Some(self.address).filter(|addresses| !addresses.is_empty()),
            retires: false,
        };
        session.output.print(&session.cluster.update_node(&self.node, &update, self.waiting.options())?)
    }
}

#[derive(clap::Args)]
pub(super) struct RoleArgs {
    /// The nodes; if a guard refuses one, none is changed
    #[arg(required = true, value_name = "NODE")]
    nodes: Vec<String>,
    #[command(flatten)]
    waiting: WaitingArgs,
}

impl RoleArgs {
    pub(super) fn run(self, session: &Session, role: Role) -> Result<Exit> {
        session.output.print(&session.cluster.set_role(&self.nodes, role, self.waiting.options())?)
    }
}

/// Remove workers that are down
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo node rm w4")]
pub(super) struct RmArgs {
    /// The nodes; if a guard refuses one, none is removed
    #[arg(required = true, value_name = "NODE")]
    nodes: Vec<String>,
    /// Remove a node that is not down; never a manager or an etcd member
    #[arg(short, long)]
    force: bool,
    /// Remove it although Ceph needs its OSDs, or does not answer
    #[arg(long)]
    ignore_storage: bool,
    #[command(flatten)]
    dry_run: DryRunArg,
}

impl RmArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let removal = NodeRemoval { force: self.force, ignore_storage: self.ignore_storage, reset: false };
        session.output.print(&session.cluster.remove_nodes(&self.nodes, removal, self.dry_run.node_options())?)
    }
}

/// Drain, demote and remove a node, after checking every step
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo node retire cp3 --dry-run\n  daytwo node retire cp3 --reset --yes")]
pub(super) struct RetireArgs {
    /// The node
    node: String,
    /// Retire it although Ceph needs its OSDs, or does not answer
    #[arg(long)]
    ignore_storage: bool,
    /// Also run `kubeadm reset` on its host, over ssh, which deletes its keys and its etcd data
    #[arg(long)]
    reset: bool,
    #[command(flatten)]
    waiting: WaitingArgs,
    #[command(flatten)]
    yes: YesArg,
}

impl RetireArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let removal = NodeRemoval { force: true, ignore_storage: self.ignore_storage, reset: self.reset };
        let options = NodeChangeOptions { yes: self.yes.yes, ..self.waiting.options() };
        session.output.print(&session.cluster.retire_node(&self.node, removal, options)?)
    }
}

/// Add a node to the state file
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo node add w5 --address 10.0.0.6 --label zone=b")]
pub(super) struct AddArgs {
    /// Its hostname
    hostname: String,
    /// Its role
    #[arg(long, default_value = "worker", ignore_case = true, value_parser = one_of::<Role>(ROLES))]
    role: Role,
    /// Its IP address
    #[arg(long, value_name = "IP")]
    address: Vec<Address>,
    /// A label to set
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_label)]
    label: Vec<(String, String)>,
    /// Its certificate, which a removal blacklists until it expires
    #[arg(long, value_name = "FILE")]
    cert: Option<PathBuf>,
    #[command(flatten)]
    dry_run: DryRunArg,
}

impl AddArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let node = Node {
            hostname: self.hostname,
            role: self.role,
            desired_role: self.role,
            addresses: self.address,
            labels: self.label.into_iter().collect(),
            ..Node::default()
        };
        let new = NewNode { node, certificate: self.cert };
        session.output.print(&session.cluster.add_node(new, self.dry_run.node_options())?)
    }
}

impl Report for NodeChangeReport {
    fn text(&self, out: &mut Text) {
        if self.changes.is_empty() && self.notes.is_empty() && self.error.is_none() {
            out.line("Nothing to change.");
        }
        let steps = self.lines(if self.dry_run { Tense::DryRun } else { Tense::Done });
        steps.iter().chain(&self.notes).for_each(|line| out.line(line));
        out.change_footer(&self.origin, self.dry_run);
    }

    fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}
