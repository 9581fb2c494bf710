//! `daytwo etcd backup` and `verify`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::cli::args::{DryRunArg, EtcdCertDirArg, FailOn, TimeoutArg, UnaskedArg};
use crate::cli::output::{Exit, Report, Text};
use crate::cli::session::Session;
use crate::ops::etcd::{BackupOptions, BackupReport, SnapshotFigures, VerifyReport};
use crate::support::text::{byte_size, count};
use crate::{Error, Result, Severity};

/// Save a verified snapshot of etcd
///
/// The backup is a folder named for its UTC time, with snapshot.db and backup.json. It gets that name only
/// once it is whole and on disk. It holds every Secret, so only its owner can read it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo etcd backup --out-dir /var/backups/etcd
  daytwo --quiet etcd backup --out-dir /var/backups/etcd --keep 14 --with-keys")]
pub(super) struct BackupArgs {
    /// The directory for backups [default: the etcd-backup-dir setting]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Afterwards, delete all but the newest N of this cluster's backups there
    #[arg(long, value_name = "N")]
    keep: Option<NonZeroUsize>,
    /// Add the CAs and the service-account keys, but never the key that encrypts Secrets
    #[arg(long)]
    with_keys: bool,
    #[command(flatten)]
    cert_dir: EtcdCertDirArg,
    #[command(flatten)]
    timeout: TimeoutArg,
    #[command(flatten)]
    dry_run: DryRunArg,
    #[command(flatten)]
    _yes: UnaskedArg,
}

impl BackupArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        session.output.print(&session.cluster.back_up_etcd(&BackupOptions {
            cert_dir: self.cert_dir.cert_dir,
            out_dir: self.out_dir,
            keep: self.keep,
            with_keys: self.with_keys,
            timeout: self.timeout.timeout,
            dry_run: self.dry_run.dry_run,
        })?)
    }
}

impl Report for BackupReport {
    fn text(&self, out: &mut Text) {
        let (saved, deleted) = if self.dry_run { ("Would back up", "Would delete") } else { ("Backed up", "Deleted") };
        let keys = if self.with_keys { ", with the CAs and the service-account keys," } else { "" };
        out.line(format_args!("{saved} the etcd member {}{keys} to {}", self.member, self.figures.path));
        describe(&self.figures, out);
        self.removed.iter().for_each(|path| out.line(format_args!("{deleted} {path}")));
        if self.dry_run {
            out.change_footer(&self.origin, true);
        }
    }

    fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}

/// Check that a backup or a snapshot is whole
///
/// It reads every byte, and needs no cluster. Damage or truncation exits 11.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo etcd verify /var/backups/etcd/20270131T030000Z
  daytwo etcd verify snapshot.db")]
pub(super) struct VerifyArgs {
    /// A backup's folder, or any snapshot of etcd
    backup: PathBuf,
}

impl VerifyArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let report = session.cluster.verify_backup(&self.backup)?;
        session.output.print_check(&report, report.status, FailOn::Critical)
    }
}

impl Report for VerifyReport {
    fn text(&self, out: &mut Text) {
        let path = &self.figures.path;
        if let Some(damage) = &self.damage {
            return out.toned(Severity::Critical, format_args!("{path} is damaged: {damage}"));
        }
        let made = self.time.map(|time| format!(", made at {time}")).unwrap_or_default();
        let keys = if self.with_keys { ", with the CAs and the service-account keys" } else { "" };
        out.line(format_args!("{path} is whole{made}{keys}"));
        describe(&self.figures, out);
        self.cluster_id.iter().for_each(|id| out.line(format_args!("  kube-system has the UID {id}")));
    }
}

fn describe(figures: &SnapshotFigures, out: &mut Text) {
    if let SnapshotFigures {
        revision: Some(revision),
        keys: Some(keys),
        bytes: Some(bytes),
        sha256: Some(sha256),
        ..
    } = figures
    {
        out.line(format_args!("  revision {revision}, {}, {}", count(*keys as usize, "key"), byte_size(*bytes)));
        out.line(format_args!("  sha256 {sha256}"));
    }
}
