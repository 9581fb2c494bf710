//! How the result of renew, import, rollback and extend reads.

use super::{DRY_RUN, date};
use crate::Error;
use crate::certs::layout::Ca;
use crate::certs::renewal::{SkipCode, SkippedCertificate};
use crate::cli::output::{Report, Table, Text};
use crate::ops::certs::RenewReport;
use crate::support::severity::Severity;
use crate::support::text::list;

impl Report for RenewReport {
    fn text(&self, out: &mut Text) {
        describe(self, if self.dry_run { "would renew" } else { "renewed" }, out);
    }

    fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}

pub(super) fn describe(report: &RenewReport, verb: &str, out: &mut Text) {
    let mut table = Table::headless();
    for name in &report.renewed {
        let until = report.expiration_dates.get(name).map(|expiry| format!("valid until {}", date(*expiry)));
        table.row([verb, name, &until.unwrap_or_default()]);
    }
    add_skipped(&mut table, &report.skipped);
    if !(report.renewed.is_empty() && report.skipped.is_empty()) {
        out.table(table);
        out.blank();
    }
    if let Some(backup) = report.backup.filter(|_| !report.renewed.is_empty()) {
        out.line(format_args!(
            "Updated the PKI in {}. The old files are in backup {backup}.",
            report.cert_dir.display()
        ));
    } else if report.renewed.is_empty() && !report.dry_run {
        out.line(format_args!("No certificate in {} was changed.", report.cert_dir.display()));
    }
    if !report.would_sync.is_empty() {
        out.line(format_args!("Would update the credentials in: {}", list(&report.would_sync)));
    }
    describe_restarts(report, out);
    if report.would_run_hook {
        out.line("Would run the --post-hook command.");
    }
    if report.dry_run {
        out.line(DRY_RUN);
    }
}

fn describe_restarts(report: &RenewReport, out: &mut Text) {
    if !report.restarted.is_empty() {
        out.line(format_args!("Restarted: {}.", list(&report.restarted)));
    }
    if !report.would_restart.is_empty() {
        out.line(format_args!("Would restart: {}", list(&report.would_restart)));
    }
    let is_seen_to =
        |component: &String| report.restarted.contains(component) || report.would_restart.contains(component);
    let waiting = report.needs_restart.iter().filter(|component| !is_seen_to(component));
    let (by_hand, pods): (Vec<_>, Vec<_>) = waiting.partition(|component| report.without_pod.contains(component));
    let need = if report.dry_run { "Would need a restart" } else { "Still using the old certificate" };
    if !pods.is_empty() {
        out.toned(Severity::Warning, format_args!("{need}: {}", list(pods)));
        if !report.dry_run {
            out.line(format_args!("To restart the static pods, run `daytwo certs restart{}`", report.flags));
        }
    }
    if !by_hand.is_empty() {
        let names = list(by_hand);
        out.toned(Severity::Warning, format_args!("{need}, and not a static pod here, so restart by hand: {names}"));
    }
}

pub(super) fn add_skipped(table: &mut Table, skipped: &[SkippedCertificate]) {
    for one in skipped {
        let is_routine = matches!(one.code, SkipCode::NotDue | SkipCode::Unchanged);
        table.toned_row(if is_routine { Severity::Ok } else { Severity::Warning }, ["skipped", &one.name, &one.reason]);
    }
}

/// What an extension cannot reach, and the `renewal` that must follow where certificates have expired.
pub(super) fn describe_what_is_left<'a>(extended: impl Iterator<Item = &'a str>, renewal: &[String], out: &mut Text) {
    for name in extended {
        if name == Ca::Kubernetes.name() {
            out.line(
                "Running pods and copies of kubeconfigs keep the old end of ca, until you restart or replace them.",
            );
        } else if name == Ca::Etcd.name() {
            out.line("etcd's other clients, such as backups and monitoring, need the new etcd/ca.crt.");
        }
    }
    if !renewal.is_empty() {
        let renewal = renewal.join("`, then `");
        out.toned(
            Severity::Warning,
            format_args!("Certificates have expired, so nothing was restarted. Now run `{renewal}`"),
        );
    }
}
