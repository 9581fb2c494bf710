//! `daytwo clusters`.

use super::output::{Exit, Report, Table, Text};
use super::session::Session;
use crate::ops::Source;
use crate::ops::clusters::ClusterList;
use crate::{Result, Severity};

/// List the clusters that --cluster can name
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo clusters")]
pub(super) struct ClustersArgs {}

impl ClustersArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let list = session.cluster.list_clusters(&session.state_directory)?;
        session.cluster.operator.step(&format!("State files in {}", session.state_directory.display()));
        session.output.print(&list)
    }
}

impl Report for ClusterList {
    fn text(&self, out: &mut Text) {
        let mut table = Table::new(["NAME", "NODES", "STORAGE", "NOTE"]);
        let shown = |source: Option<Source>| source.map_or("-".into(), |source| source.to_string());
        for entry in &self.clusters {
            let name = format!("{}{}", entry.name, if entry.current { " *" } else { "" });
            let note = entry.problem.clone().or_else(|| Some(format!("snapshot of {}", entry.snapshot_of.as_ref()?)));
            let tone = if entry.problem.is_some() { Severity::Critical } else { Severity::Ok };
            table.toned_row(tone, [name, shown(entry.nodes), shown(entry.storage), note.unwrap_or_default()]);
        }
        out.table(table);
    }
}
