//! How a check of many nodes reads.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};

use super::check::{add_metrics, word};
use super::{date, residual};
use crate::Error;
use crate::certs::check::CertificateEntry;
use crate::certs::check::advice::Advice;
use crate::cli::output::{Metrics, Report, Table, Text};
use crate::ops::certs::{ClusterCheck, on_nodes};
use crate::ops::hosts::NodeRow;
use crate::support::severity::Severity;
use crate::support::text::{count, list_some};

impl Report for ClusterCheck {
    fn text(&self, out: &mut Text) {
        out.table(table(self));
        let findings = findings(self);
        if !(findings.is_empty() && self.status == Severity::Ok) {
            out.blank();
        }
        describe_errors(&self.nodes, "critical: ", out);
        self.problems.iter().for_each(|it| out.toned(it.status, format_args!("{}: {}", it.status, it.message)));
        for (status, line) in findings {
            out.toned(
                status,
                format_args!("{}: {line}", if status == Severity::Ok { "note".into() } else { status.to_string() }),
            );
        }
        for (advice, nodes) in &self.advice {
            let (flags, selection) = (&self.flags, self.selection_of(nodes));
            out.line(match advice {
                Advice::Renew(names) => {
                    on_nodes(&format!("To renew, run `daytwo certs renew {names} --restart{flags}`"), &selection)
                }
                // Every node trusts it, and a worker has no key to extend it with.
                Advice::ExtendCa(_) => on_nodes(&word(advice, flags), "all"),
                Advice::Request(_) => format!("On {}: {}", list_some(nodes), word(advice, flags)),
                _ => on_nodes(&word(advice, flags), &selection),
            });
        }
    }

    fn metrics(&self, out: &mut Metrics) {
        let help = "The worst of all nodes, and of what differs between them: 0 ok, 1 warning, 2 critical.";
        out.gauge("daytwo_cluster_certificates_status", help, &[], self.status.level());
        for row in &self.nodes {
            let node = [("node", row.name.as_str())];
            out.gauge("daytwo_node_checked", "1 when the node gave its report.", &node, u8::from(row.report.is_some()));
            add_metrics(row.status(), row.report.iter().flat_map(|report| report.value.entries()), &node, out);
        }
    }
}

/// Nodes that failed alike, as hundreds behind one jump host do, are named together.
pub(super) fn describe_errors<R>(rows: &[NodeRow<R>], label: &str, out: &mut Text) {
    let mut errors = IndexMap::<&str, (&Error, Vec<&str>)>::new();
    for (name, error) in rows.iter().filter_map(|row| Some((&row.name, row.error.as_ref()?))) {
        errors.entry(error.message()).or_insert((error, Vec::new())).1.push(name);
    }
    for (error, nodes) in errors.values() {
        out.toned(Severity::Critical, format_args!("{label}{}: {error}", list_some(nodes)));
        error.hint().iter().for_each(|hint| out.line(format_args!("  {hint}")));
    }
}

/// What has no date comes first, then the soonest. A CA that is alike on several nodes has one row.
fn table(check: &ClusterCheck) -> Table {
    let mut table = Table::new(["NODE", "CERTIFICATE", "EXPIRES", "RESIDUAL TIME", "CERTIFICATE AUTHORITY", "STATUS"]);
    for row in check.nodes.iter().filter(|row| row.report.is_none()) {
        table.toned_row(Severity::Critical, [&row.name, "(not checked)", "", "", "", "critical"]);
    }
    let (mut rows, mut cas): (Vec<(String, &CertificateEntry)>, IndexMap<_, (_, Vec<_>)>) = Default::default();
    for (node, report) in check.reports() {
        rows.extend(report.certificates.iter().chain(&report.other_certificates).map(|entry| (node.into(), entry)));
        for ca in &report.certificate_authorities {
            cas.entry((&ca.name, ca.expiration_date.map(|it| it.unix()), ca.status.level()))
                .or_insert((ca, Vec::new()))
                .1
                .push(node);
        }
    }
    rows.extend(cas.into_values().map(|(ca, nodes)| match nodes[..] {
        [only] => (only.into(), ca),
        _ => (format!("({})", count(nodes.len(), "node")), ca),
    }));
    rows.retain(|(_, entry)| !(entry.missing && entry.status == Severity::Ok));
    rows.sort_by_key(|(_, entry)| (entry.unverified, entry.expiration_date));
    for (node, entry) in rows {
        let name = if entry.missing { format!("!MISSING! {}", entry.name) } else { entry.name.clone() };
        let (expires, left) =
            entry.expiration_date.map(|it| (date(it), residual(entry.residual_time))).unwrap_or_default();
        let ca = entry.ca_name.clone().unwrap_or_default();
        table.toned_row(entry.status, [node, name, expires, left, ca, entry.status.to_string()]);
    }
    table
}

/// Worst first. A finding is shown once for the certificates that share it, and for the nodes on which those do.
fn findings(check: &ClusterCheck) -> Vec<(Severity, String)> {
    let mut shared = IndexMap::<_, (_, Vec<&str>)>::new();
    for (node, report) in check.reports() {
        let mut own = IndexMap::<_, (_, IndexSet<&str>)>::new();
        for (entry, problem) in report.entries().flat_map(|entry| entry.problems.iter().map(move |it| (entry, it))) {
            own.entry(problem.message.as_str()).or_insert((problem.status, IndexSet::new())).1.insert(&entry.name);
        }
        for (message, (status, names)) in own {
            shared.entry((message, list_some(names))).or_insert((status, Vec::new())).1.push(node);
        }
    }
    let line = |((message, names), (status, nodes)): ((_, String), (_, Vec<_>))| {
        (status, format!("{}: {names}: {}", list_some(&nodes), on_nodes(message, &check.selection_of(&nodes))))
    };
    let mut lines: Vec<_> = shared.into_iter().map(line).collect();
    lines.sort_by_key(|(status, _)| Reverse(*status));
    lines
}
