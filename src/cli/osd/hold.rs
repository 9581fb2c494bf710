//! `daytwo osd hold` and `daytwo osd release`.

use crate::Result;
use crate::cli::args::DryRunArg;
use crate::cli::output::{Exit, Report, Text};
use crate::cli::session::Session;
use crate::ops::storage::osds::HoldReport;
use crate::storage::osd::{OsdId, names};

#[derive(clap::Args)]
pub(super) struct HoldArgs {
    /// The OSDs, as 3 or osd.3
    #[arg(required = true, value_name = "ID", value_delimiter = ',', value_parser = super::osd_id)]
    ids: Vec<OsdId>,
    #[command(flatten)]
    dry_run: DryRunArg,
}

impl HoldArgs {
    pub(super) fn run(self, session: &Session, held: bool) -> Result<Exit> {
        session.output.print(&session.cluster.set_held(&self.ids, held, self.dry_run.dry_run)?)
    }
}

impl Report for HoldReport {
    fn text(&self, out: &mut Text) {
        let [done, planned, already] =
            if self.held { ["Held", "Would hold", "Already held"] } else { ["Released", "Would release", "Not held"] };
        if !self.changed.is_empty() {
            out.line(format_args!("{} {}.", if self.dry_run { planned } else { done }, names(&self.changed)));
        }
        if !self.unchanged.is_empty() {
            out.line(format_args!("{already}: {}.", names(&self.unchanged)));
        }
        out.change_footer(&self.origin, self.dry_run);
    }
}
