//! How the result of renew, import and rollback reads.

use super::{DRY_RUN, date};
use crate::Error;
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
        let until = report.expiration_dates.get(name).map(|end| format!("valid until {}", date(*end)));
        table.row([verb, name, &until.unwrap_or_default()]);
    }
    add_skipped(&mut table, &report.skipped);
    if !(report.renewed.is_empty() && report.skipped.is_empty()) {
        out.table(table);
        out.blank();
    }
    if report.dry_run {
        out.line(DRY_RUN);
    } else if report.renewed.is_empty() {
        out.line(format_args!("No certificate in {} was changed.", report.cert_dir.display()));
    } else if let Some(backup) = report.backup {
        out.line(format_args!("The old files of {} are in backup {backup}.", report.cert_dir.display()));
    }
    if !report.restarted.is_empty() {
        out.line(format_args!("Restarted: {}.", list(&report.restarted)));
    }
    let waiting: Vec<_> =
        report.needs_restart.iter().filter(|component| !report.restarted.contains(component)).collect();
    if !waiting.is_empty() {
        let need = if report.dry_run { "Would need a restart" } else { "Still on the old certificate until restarted" };
        out.toned(Severity::Warning, format_args!("{need}:"));
        out.toned(Severity::Warning, format_args!("  {}", list(&waiting)));
        let (by_hand, pods): (Vec<_>, Vec<_>) = waiting.into_iter().partition(|one| report.without_pod.contains(one));
        if !pods.is_empty() && !report.dry_run {
            out.line(format_args!("To restart static pods: daytwo certs restart{}", report.flags));
        }
        if !by_hand.is_empty() {
            out.line(format_args!("No static pod, so restart by hand: {}", list(by_hand)));
        }
    }
}

pub(super) fn add_skipped(table: &mut Table, skipped: &[SkippedCertificate]) {
    for one in skipped {
        let is_routine = matches!(one.code, SkipCode::NotDue | SkipCode::Unchanged);
        table.toned_row(if is_routine { Severity::Ok } else { Severity::Warning }, ["skipped", &one.name, &one.reason]);
    }
}
