//! `daytwo history`.

use serde::Serialize;

use super::output::{Exit, Report, Table, Text};
use super::session::Session;
use crate::ops::{Origin, Source};
use crate::state::history::{Entry, Outcome};
use crate::{Result, Severity};

/// Show who changed what, when, and the outcome
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo history -n 10")]
pub(super) struct HistoryArgs {
    /// Show only the newest N entries
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
}

impl HistoryArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let mut history = session.cluster.state.read()?.history.into_entries();
        history.drain(..self.limit.map_or(0, |limit| history.len().saturating_sub(limit)));
        session.output.print(&Listing { origin: session.cluster.origin(Source::State), history })
    }
}

#[derive(Serialize)]
struct Listing {
    #[serde(flatten)]
    origin: Origin,
    history: Vec<Entry>,
}

impl Report for Listing {
    fn text(&self, out: &mut Text) {
        let mut table = Table::new(["TIME", "USER", "COMMAND", "OUTCOME", "SUMMARY"]);
        for Entry { time, user, command, summary, outcome } in &self.history {
            let tone = if *outcome == Outcome::Done { Severity::Ok } else { Severity::Warning };
            table.toned_row(tone, [&time.to_string(), user, command, &outcome.to_string(), summary]);
        }
        out.table(table);
    }
}
