//! `daytwo etcd defrag`.

use crate::cli::args::{DryRunArg, EtcdCertDirArg, TimeoutArg, UnaskedArg};
use crate::cli::output::{Exit, Report, Text};
use crate::cli::session::Session;
use crate::etcd::defrag::Waste;
use crate::ops::etcd::{DefragOptions, DefragReport};
use crate::support::text::byte_size;
use crate::{Error, Result};

/// Give the free space in etcd's databases back, and clear a NOSPACE alarm
///
/// It takes one member at a time, and the leader last. A member serves nobody while it is defragmented, so
/// one that the majority depends on is refused, unless etcd is full. Under NOSPACE it first drops the old
/// revisions, and clears the alarm once every member that answers is below its quota.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo etcd defrag --dry-run\n  daytwo --quiet etcd defrag --if-wasted 30%")]
pub(super) struct DefragArgs {
    /// Only members of whose database at least this much is free; under NOSPACE, all
    #[arg(long, value_name = "PERCENT")]
    if_wasted: Option<Waste>,
    #[command(flatten)]
    cert_dir: EtcdCertDirArg,
    #[command(flatten)]
    timeout: TimeoutArg,
    #[command(flatten)]
    dry_run: DryRunArg,
    #[command(flatten)]
    _yes: UnaskedArg,
}

impl DefragArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        session.output.print(&session.cluster.defragment_etcd(&DefragOptions {
            cert_dir: self.cert_dir.cert_dir,
            if_wasted: self.if_wasted,
            timeout: self.timeout.timeout,
            dry_run: self.dry_run.dry_run,
        })?)
    }
}

impl Report for DefragReport {
    fn text(&self, out: &mut Text) {
        let tense = |would: &'static str, did| if self.dry_run { would } else { did };
        self.compacted_to
            .iter()
            .for_each(|to| out.line(format_args!("{} to revision {to}", tense("Would compact", "Compacted"))));
        for member in &self.members {
            let (verb, to) = (tense("Would defragment", "Defragmented"), tense("of which in use", "now"));
            out.line(format_args!(
                "{verb} {}: {}, {to} {}",
                member.name,
                byte_size(member.before),
                byte_size(member.after)
            ));
        }
        self.skipped
            .iter()
            .for_each(|it| out.line(format_args!("{} {}: {}", tense("Would skip", "Skipped"), it.name, it.reason)));
        if self.alarm_cleared {
            out.line(tense(
                "Would clear the alarm NOSPACE, if every member is then below its quota",
                "Cleared the alarm NOSPACE",
            ));
        }
        out.change_footer(&self.origin, self.dry_run);
    }

    fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}
