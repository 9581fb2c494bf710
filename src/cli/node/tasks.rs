//! `daytwo node ps`.

use super::list::capitalised;
use crate::Result;
use crate::cli::output::{Exit, Report, Table, Text};
use crate::cli::session::Session;
use crate::nodes::System;
use crate::ops::nodes::TaskList;

/// List the tasks or pods on nodes
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo node ps w1 w2")]
pub(super) struct PsArgs {
    /// The nodes
    #[arg(required = true, value_name = "NODE")]
    nodes: Vec<String>,
}

impl PsArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let tasks = session.cluster.list_tasks(&self.nodes)?;
        session.name_source(&tasks.origin);
        session.output.print(&tasks)
    }
}

impl Report for TaskList {
    fn text(&self, out: &mut Text) {
        let (id, service) = if self.system == System::Kubernetes { ("POD", "WORKLOAD") } else { ("ID", "SERVICE") };
        let mut table = Table::new([id, service, "NODE", "STATE", "ERROR"]);
        for task in &self.tasks {
            let node = task.node.as_ref().map_or("", |id| self.hostnames.get(id).unwrap_or(id));
            let stopping = if task.stopping && !task.state.is_finished() { " (stopping)" } else { "" };
            let state = format!("{}{stopping}", capitalised(task.state));
            table.row([&task.id, &task.service, node, &state, task.error.as_deref().unwrap_or_default()]);
        }
        out.table(table);
    }
}
