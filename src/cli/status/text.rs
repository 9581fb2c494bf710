//! The status as one screen.

use crate::cli::etcd::status::describe_storage;
use crate::cli::output::{Table, Text};
use crate::health::components::Components;
use crate::support::duration;
use crate::support::text::{byte_size, count, list};
use crate::{Area, CephStatus, CertificateEntry, Severity, StatusReport};

/// The columns before a row's details: `Certificates`, `critical`, and the gap after each.
const DETAILS_INDENT: usize = 26;

pub(super) fn write(report: &StatusReport, out: &mut Text) {
    out.heading(format_args!("Cluster {}: {}", report.origin.cluster, report.status));
    out.blank();
    let nodes =
        report.nodes.map(|nodes| format!("{} of {} ready ({})", nodes.ready, nodes.total, report.origin.source));
    let quorum = report.quorum.map(|quorum| quorum.describe(report.system));
    let members = report.etcd.as_ref().map(|etcd| etcd.summary.clone()).filter(|summary| !summary.is_empty());
    let storage = report.etcd.as_ref().and_then(describe_storage);
    let mut table = Table::headless();
    for (area, name, details) in [
        (Area::Nodes, "Nodes", Vec::from_iter(nodes)),
        (Area::Quorum, "Quorum", quorum.into_iter().chain(members).chain(storage).collect()),
        (Area::Components, "Components", report.components.as_ref().map(component_lines).unwrap_or_default()),
        (Area::Storage, "Storage", report.ceph.as_ref().map(storage_lines).unwrap_or_default()),
        (Area::Certificates, "Certificates", certificate_lines(report)),
    ] {
        let status = report.status_of(area);
        let skipped = report.not_checked.iter().filter(|part| part.area == area);
        let skipped: Vec<_> = skipped.map(|part| format!("not checked: {}", part.reason)).collect();
        let (level, mut details) = match details.is_empty() {
            true if status > Severity::Ok => (status.to_string(), vec!["see below".into()]),
            true => ("-".into(), details),
            false => (status.to_string(), details),
        };
        details.extend(skipped);
        let mut lines = details.iter().flat_map(|detail| out.wrap_cell(detail, DETAILS_INDENT));
        if let Some(first) = lines.next() {
            table.toned_row(status, [name, &level, &first]);
        }
        lines.for_each(|line| table.row(["", "", &line]));
    }
    out.table(table);
    out.findings(&report.findings);
    if let Some(healed) = report.healed.as_ref().filter(|healed| !healed.pods.is_empty()) {
        let verb = if healed.dry_run { "Would delete" } else { "Deleted" };
        out.line(format_args!("{verb} stuck pods: {}", list(&healed.pods)));
    }
}

fn component_lines(components: &Components) -> Vec<String> {
    let (all, ready) = (components.api_servers.len(), components.ready_api_servers());
    let servers = (all > 0).then(|| format!("{ready} of {} ready", count(all, "API server")));
    let leaders = [("scheduler", &components.scheduler), ("controller manager", &components.controller_manager)];
    let leaders = list(leaders.iter().filter_map(|(name, node)| Some(format!("{name} on {}", node.as_ref()?))));
    servers.into_iter().chain(Some(leaders).filter(|line| !line.is_empty())).collect()
}

fn storage_lines(ceph: &CephStatus) -> Vec<String> {
    let health = &ceph.health;
    let osds = ceph.osds.map_or("query failed".into(), |osds| format!("{} of {} OSDs up", osds.up, osds.total));
    let pgs = ceph.pgs.as_ref().filter(|pgs| pgs.total > 0).map(|pgs| {
        let states = list(pgs.states.iter().map(|(state, number)| format!("{number} {state}")));
        format!("PGs{}: {states}", if pgs.stale { " (stale)" } else { "" })
    });
    let capacity = health.capacity.map(|capacity| {
        let used = format!("{} of {} used", byte_size(capacity.used_bytes), byte_size(capacity.total_bytes));
        if capacity.last_updated == health.last_checked {
            used
        } else {
            format!("{used}, as of {}", capacity.last_updated)
        }
    });
    let change = health.previous_health.zip(health.last_changed).map(|(was, time)| format!("was {was} until {time}"));
    let upgrade = ceph.last_upgrade.as_ref().map(|upgrade| match &upgrade.image {
        Some(image) => format!("last upgraded to {} ({image})", upgrade.version),
        None => format!("last upgraded to {}", upgrade.version),
    });
    let first = format!("{}, {osds} ({})", health.health, ceph.source);
    [Some(first), pgs, capacity, change, upgrade].into_iter().flatten().collect()
}

fn certificate_lines(report: &StatusReport) -> Vec<String> {
    let first = |what: String, entry: &CertificateEntry| match u64::try_from(entry.residual_time) {
        Ok(left @ 1..) => format!("{what} expires first, in {}", duration::rough(std::time::Duration::from_secs(left))),
        _ => format!("{what} has expired"),
    };
    let (soonest, source) = match (&report.certificates, &report.node_certificates) {
        (Some(own), _) => (own.soonest().map(|it| first(it.name.clone(), it)), own.cert_dir.display().to_string()),
        (None, Some(check)) => {
            let each = check.reports().filter_map(|(node, report)| Some((node, report.soonest()?)));
            let soonest = each.min_by_key(|(_, entry)| entry.expiration_date);
            let checked = format!("{} of {} checked", check.reports().count(), count(check.nodes.len(), "node"));
            (soonest.map(|(node, entry)| first(format!("{} on {node}", entry.name), entry)), checked)
        }
        (None, None) => return Vec::new(),
    };
    soonest.into_iter().chain([source]).collect()
}
