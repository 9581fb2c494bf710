//! `daytwo etcd status`, and what `status` shows of etcd's databases.

use std::time::Duration;

use crate::Result;
use crate::cli::args::{EtcdCertDirArg, FailOnArg};
use crate::cli::output::{Exit, Metrics, Report, Table, Text};
use crate::cli::session::Session;
use crate::nodes::System;
use crate::ops::etcd::{EtcdReport, EtcdStatus};
use crate::support::duration;
use crate::support::text::byte_size;

/// Show each member, the alarms, the databases' sizes and the last backup
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo etcd status\n  daytwo -o prometheus etcd status --fail-on never")]
pub(super) struct StatusArgs {
    #[command(flatten)]
    fail_on: FailOnArg,
    #[command(flatten)]
    cert_dir: EtcdCertDirArg,
}

impl StatusArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let report = session.cluster.etcd_status(self.cert_dir.cert_dir)?;
        session.output.print_check(&report, report.status, self.fail_on.fail_on)
    }
}

impl Report for EtcdReport {
    fn text(&self, out: &mut Text) {
        out.heading(format_args!("etcd of cluster {}: {}", self.origin.cluster, self.status));
        if let Some(quorum) = self.quorum {
            let mut table = Table::new(["MEMBER", "ID", "STATE", "VERSION", "SIZE", "IN USE", "QUOTA", "RAFT INDEX"]);
            for it in &self.etcd.members {
                let sizes = [it.db_size, it.db_size_in_use, it.quota].map(|size| size.map(byte_size));
                let told =
                    [it.version.clone()].into_iter().chain(sizes).chain([it.raft_index.map(|it| it.to_string())]);
                let known = [it.name.clone(), it.id.clone(), it.state.into()];
                table.row(known.into_iter().chain(told.map(|cell| cell.unwrap_or_else(|| "-".into()))));
            }
            out.blank();
            out.table(table);
            out.blank();
            out.line(format_args!("Quorum: {}", quorum.describe(System::Kubernetes)));
        }
        if let Some((time, age)) = self.etcd.last_backup.zip(backup_age(&self.etcd)) {
            out.line(format_args!("Last backup: {time}, {age} ago"));
        }
        out.findings(&self.findings);
    }

    fn metrics(&self, out: &mut Metrics) {
        let cluster = ("cluster_name", self.origin.cluster.as_str());
        out.gauge(
            "daytwo_etcd_status",
            "The worst finding: 0 ok, 1 warning, 2 critical.",
            &[cluster],
            self.status.level(),
        );
        add_metrics(&self.etcd, cluster, out);
    }
}

/// The line in `status`: the fullest database, and the last backup.
pub(in crate::cli) fn describe_storage(etcd: &EtcdStatus) -> Option<String> {
    let sizes = etcd.members.iter().filter_map(|member| Some((member.db_size.filter(|size| *size > 0)?, member.quota)));
    let size = sizes.max().map(|(size, quota)| match quota {
        Some(quota) => format!("database {} of {}", byte_size(size), byte_size(quota)),
        None => format!("database {}", byte_size(size)),
    });
    let backup = backup_age(etcd).map(|age| format!("last backup {age} ago"));
    size.into_iter().chain(backup).reduce(|size, backup| format!("{size}, {backup}"))
}

pub(in crate::cli) fn add_metrics(etcd: &EtcdStatus, cluster: (&str, &str), out: &mut Metrics) {
    // With no member to ask, zero alarms would be a guess.
    let alarms = (!etcd.members.is_empty()).then_some(etcd.alarms.len() as u64);
    let time = etcd.last_backup.map(|time| time.unix().unsigned_abs());
    for (name, help, value) in [
        ("daytwo_etcd_alarms", "Alarms that etcd has raised.", alarms),
        ("daytwo_etcd_last_backup_timestamp_seconds", "When the last backup was made.", time),
        ("daytwo_etcd_last_backup_age_seconds", "How old the last backup is.", etcd.backup_age),
    ] {
        value.into_iter().for_each(|value| out.gauge(name, help, &[cluster], value));
    }
    for member in &etcd.members {
        let labels = [cluster, ("member", if member.name.is_empty() { &member.id } else { &member.name })];
        for (name, help, value) in [
            ("daytwo_etcd_member_reachable", "Whether the member answers.", Some(member.reachable.into())),
            ("daytwo_etcd_db_size_bytes", "The size of the member's database.", member.db_size),
            ("daytwo_etcd_db_in_use_bytes", "What a defragmentation would leave of it.", member.db_size_in_use),
            ("daytwo_etcd_quota_bytes", "The size at which etcd stops taking writes.", member.quota),
        ] {
            value.into_iter().for_each(|value| out.gauge(name, help, &labels, value));
        }
    }
}

fn backup_age(etcd: &EtcdStatus) -> Option<String> {
    etcd.backup_age.map(Duration::from_secs).map(duration::rough)
}
