//! `daytwo osd upgrade`.

use std::time::Duration;

use super::osd_id;
use crate::cli::args::{DryRunArg, TimeoutArg, YesArg, not_blank, one_of, positive};
use crate::cli::output::{Exit, Report, Table, Text};
use crate::cli::session::Session;
use crate::ops::Source;
use crate::ops::storage::daemons::{DaemonOutcome, DaemonResult};
use crate::ops::storage::upgrade::{Include, OsdUpgradeReport, UpgradeOptions};
use crate::storage::daemons::DaemonType;
use crate::storage::osd::{OsdId, names};
use crate::storage::upgrade::{Force, HEALTHY_PGS, OsdNote, PgPattern, Request};
use crate::storage::version::CephVersion;
use crate::support::duration;
use crate::support::severity::Severity;
use crate::support::text::count;
use crate::{Error, Result};

/// Upgrade or restart the OSDs, one failure domain at a time
///
/// Each round restarts OSDs of one host, or of one rack or site if no PG has two copies there. It starts only when
/// every PG would stay active, and ends when Ceph shows the OSDs up on the target version with their PGs recovered.
/// If the run stops, the same command resumes it.
/// With no Ceph cluster connected, it is a rehearsal that changes only the state file.
#[derive(clap::Args)]
#[command(
    group(clap::ArgGroup::new("goal").required(true).args(["to", "restart"])),
    after_help = r#"Examples:
  daytwo osd upgrade --to 18.2.7 --dry-run
  daytwo osd upgrade --to 18.2.7 --finalize \
    --prepare-with 'ssh "$DAYTWO_OSD_HOSTNAME" \
      NEEDRESTART_SUSPEND=1 apt-get install -y ceph-osd' \
    --restart-with \
      'ssh "$DAYTWO_OSD_HOSTNAME" systemctl restart "ceph-osd@$DAYTWO_OSD_ID"'
  daytwo osd upgrade --to 19.2.3 --image IMAGE"#
)]
pub(super) struct UpgradeArgs {
    /// The Ceph version to upgrade to
    ///
    /// A vendor's build may follow, as `ceph versions` shows it: 16.2.10-266.el8cp.
    #[arg(long, value_name = "X.Y.Z")]
    to: Option<CephVersion>,
    /// Restart every OSD once, whatever its version
    #[arg(long)]
    restart: bool,
    /// Save progress under this name; the same name resumes, or does nothing once done
    #[arg(long, value_name = "NAME", value_parser = roll_name)]
    roll: Option<String>,
    /// A command that installs packages; runs once for each host, before its first round
    ///
    /// It gets DAYTWO_OSD_HOST, DAYTWO_OSD_HOSTNAME, DAYTWO_VERSION and DAYTWO_IMAGE.
    #[arg(long, value_name = "CMD", value_parser = not_blank)]
    prepare_with: Option<String>,
    /// A command that restarts one OSD; needed on a connected cluster without Rook
    ///
    /// It gets DAYTWO_OSD_ID besides the variables of --prepare-with. A round's commands run at the same time.
    #[arg(long, value_name = "CMD", value_parser = not_blank)]
    restart_with: Option<String>,
    /// Upgrade these daemons too: mons and mgrs before the OSDs, MDS daemons after them
    #[arg(long, value_name = "TYPES", value_delimiter = ',', ignore_case = true, conflicts_with = "restart")]
    #[arg(value_parser = one_of::<DaemonType>(&["mon", "mgr", "mds"]))]
    include: Vec<DaemonType>,
    /// A command that installs the new version of one such daemon, and restarts it
    ///
    /// It gets DAYTWO_DAEMON_TYPE, DAYTWO_DAEMON_ID, DAYTWO_DAEMON_HOSTNAME and DAYTWO_VERSION.
    #[arg(long, value_name = "CMD", value_parser = not_blank, requires = "include")]
    restart_daemon_with: Option<String>,
    /// The container image to run; Rook needs it with --to
    #[arg(long, value_parser = not_blank)]
    image: Option<String>,
    /// Rotate each OSD's key whose generation is below N (Rook and rehearsals)
    #[arg(long, value_name = "N")]
    key_generation: Option<u32>,
    /// Raise require_osd_release once every OSD is upgraded; it cannot be undone
    #[arg(long, conflicts_with = "restart")]
    finalize: bool,
    #[command(flatten)]
    dry_run: DryRunArg,
    #[command(flatten)]
    yes: YesArg,
    #[command(flatten)]
    timeout: TimeoutArg,

    /// Only these OSDs, separated by commas
    #[arg(long, value_name = "IDS", value_delimiter = ',', value_parser = osd_id, help_heading = PACE)]
    only: Vec<OsdId>,
    /// Only the OSDs of this host; may be repeated
    #[arg(long, help_heading = PACE)]
    host: Vec<String>,
    /// Stop after this many OSDs
    #[arg(long, value_name = "OSDS", value_parser = positive, help_heading = PACE)]
    limit: Option<usize>,
    /// Start no further round after this long
    #[arg(long, value_name = "DURATION", value_parser = duration::parse, help_heading = PACE)]
    stop_after: Option<Duration>,
    /// The most OSDs in one round
    #[arg(long, value_name = "N", default_value = "20", value_parser = positive, help_heading = PACE)]
    max_parallel: usize,
    /// Wait this long between rounds
    #[arg(long, value_name = "DURATION", value_parser = duration::parse, help_heading = PACE)]
    pause: Option<Duration>,

    /// Continue after an OSD fails, as far as that is safe
    #[arg(long, help_heading = SAFETY)]
    keep_going: bool,
    /// Start a round only when all PGs are healthy
    #[arg(long, help_heading = SAFETY)]
    require_healthy_pgs: bool,
    /// The PG states that count as healthy
    #[arg(long, value_name = "RE", default_value = HEALTHY_PGS, help_heading = SAFETY)]
    pg_healthy_regex: PgPattern,
    /// Restart one OSD at a time with no safety check
    #[arg(long, help_heading = SAFETY)]
    skip_checks: bool,
    /// Restart these OSDs (with no IDS, any), one at a time, even if that pauses I/O
    #[arg(long, value_name = "IDS", num_args = 0..=1, require_equals = true, value_delimiter = ',',
        value_parser = osd_id, help_heading = SAFETY)]
    continue_if_unsafe: Option<Vec<OsdId>>,
}

const PACE: &str = "Scope and pace";
const SAFETY: &str = "Safety";

impl UpgradeArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let request = Request {
            version: self.to,
            roll: self.roll,
            image: self.image,
            key_generation: self.key_generation,
            finalize: self.finalize,
            only: self.only,
            hosts: self.host,
            limit: self.limit,
            stop_after: self.stop_after,
            max_parallel: self.max_parallel,
            pause: self.pause.unwrap_or_default(),
            keep_going: self.keep_going,
            require_healthy_pgs: self.require_healthy_pgs,
            healthy: self.pg_healthy_regex,
            skip_checks: self.skip_checks,
            force: match self.continue_if_unsafe {
                None => Force::Never,
                Some(ids) if ids.is_empty() => Force::Any,
                Some(ids) => Force::Only(ids),
            },
            timeout: self.timeout.timeout,
        };
        session.output.print(&session.cluster.upgrade_osds(&UpgradeOptions {
            request,
            prepare_with: self.prepare_with,
            restart_with: self.restart_with,
            include: self.to.filter(|_| !self.include.is_empty()).map(|target| Include {
                kinds: self.include.into_iter().collect(),
                target,
                script: self.restart_daemon_with,
            }),
            dry_run: self.dry_run.dry_run,
            yes: self.yes.yes,
        })?)
    }
}

fn roll_name(text: &str) -> Result<String> {
    if text.len() > 100 { Err(Error::usage("it is longer than 100 bytes")) } else { not_blank(text) }
}

impl Report for OsdUpgradeReport {
    fn text(&self, out: &mut Text) {
        let daemons = self.daemons.as_deref().unwrap_or_default();
        if !daemons.is_empty() {
            out.table(daemon_table(daemons, self.dry_run));
            out.blank();
        }
        if !self.details.is_empty() {
            let spans_hosts = self.details.iter().any(|round| round.domain.is_some());
            let mut table = Table::new(["ROUND", if spans_hosts { "DOMAIN" } else { "HOST" }, "OSDS"]);
            for (round, number) in self.details.iter().zip(1..) {
                table.row([&number.to_string(), round.place(), &round.describe()]);
            }
            out.table(table);
            out.blank();
        }
        notes(out, Severity::Warning, "Skipped", &self.skipped);
        notes(out, Severity::Critical, "Failed", &self.failed);
        notes(out, Severity::Ok, "Pending", &self.pending);
        out.line(summary(self));
        if let Some(version) = self.version.filter(|_| self.finalized) {
            let verb = if self.dry_run { "would be" } else { "is" };
            out.line(format_args!("require_osd_release {verb} {}.", version.release()));
        }
        if self.error.is_none() && self.rounds.is_empty() && self.roll.is_some() && self.version.is_none() {
            out.line("Each OSD is restarted only once under one --roll name. To start over, give --roll a new name.");
        }
        if self.error.is_none() && !self.pending.is_empty() && !self.dry_run {
            out.line("To continue with the pending OSDs, run it again without any --only or --host.");
        }
        out.change_footer(&self.origin, self.dry_run);
    }

    fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}

fn daemon_table(daemons: &[DaemonResult], dry_run: bool) -> Table {
    let mut table = Table::new(["DAEMON", "HOST", if dry_run { "WHEN" } else { "RESULT" }]);
    for DaemonResult { name, result, hostname } in daemons {
        let state = match result {
            DaemonOutcome::Upgraded if dry_run && name.kind == DaemonType::Mds => "after the OSDs".into(),
            DaemonOutcome::Upgraded if dry_run => "before the OSDs".into(),
            result => result.to_string(),
        };
        let tone = if *result == DaemonOutcome::Failed { Severity::Critical } else { Severity::Ok };
        table.toned_row(tone, [name.to_string(), hostname.clone().unwrap_or_default(), state]);
    }
    table
}

/// A line for each reason.
fn notes(out: &mut Text, severity: Severity, label: &str, notes: &[OsdNote]) {
    for same in notes.chunk_by(|one, next| one.reason == next.reason) {
        let reason = same.first().map_or("", |note| &note.reason);
        out.toned(severity, format_args!("{label} {}: {reason}", names(same.iter().map(|note| &note.id))));
    }
}

fn summary(report: &OsdUpgradeReport) -> String {
    let done = report.upgraded.len();
    let failed = report.failed.iter().filter(|note| !report.upgraded.contains(&note.id)).count();
    let total = done + failed + report.skipped.len() + report.pending.len();
    let roll = report.roll.as_ref().map(|name| format!(" (roll {name})")).unwrap_or_default();
    if total == 0 {
        return match report.version {
            Some(version) if report.daemons.as_ref().is_some_and(|it| !it.is_empty()) => {
                format!("Every OSD is on {version} already.")
            }
            Some(version) if report.roll.is_none() => format!("Nothing to do: every OSD is on {version} already."),
            _ => format!("Nothing to do: no OSD is left{roll}."),
        };
    }
    let verb = match (report.dry_run, report.origin.source, report.version) {
        (true, _, Some(_)) => "Would upgrade",
        (true, _, None) => "Would restart",
        (false, Source::State, Some(_)) => "Rehearsal: upgraded",
        (false, Source::State, None) => "Rehearsal: restarted",
        (false, _, Some(_)) => "Upgraded",
        (false, _, None) => "Restarted",
    };
    let target = report.version.map(|version| format!(" to {version}")).unwrap_or_default();
    format!("{verb} {done} of {}{target} in {}{roll}.", count(total, "OSD"), count(report.rounds.len(), "round"))
}
