//! The status as Prometheus gauges.

use crate::cli::etcd::status::add_metrics;
use crate::cli::output::{Metrics, Report};
use crate::{Area, StatusReport};

pub(super) fn write(report: &StatusReport, out: &mut Metrics) {
    // Not `cluster`, which Prometheus setups commonly add themselves.
    let cluster = ("cluster_name", report.origin.cluster.as_str());
    let mut gauge = |name, help, labels: &[(&str, &str)], value: u64| {
        out.gauge(name, help, &[&[cluster], labels].concat(), value);
    };
    gauge("daytwo_status", "The worst finding: 0 ok, 1 warning, 2 critical.", &[], report.status.level().into());
    for (area, has_figures) in [
        (Area::Nodes, report.nodes.is_some()),
        (Area::Quorum, report.quorum.is_some()),
        (Area::Components, report.components.is_some()),
        (Area::Storage, report.ceph.is_some()),
        (Area::Certificates, report.certificates.is_some() || report.node_certificates.is_some()),
    ] {
        let level = report.status_of(area).level();
        if has_figures || level > 0 {
            let help = "The worst finding in one checked part: 0 ok, 1 warning, 2 critical.";
            gauge("daytwo_area_status", help, &[("area", &area.to_string())], level.into());
        }
    }
    if let Some(nodes) = report.nodes {
        gauge("daytwo_nodes", "Nodes in the cluster.", &[], nodes.total as u64);
        gauge("daytwo_nodes_ready", "Nodes that are ready.", &[], nodes.ready as u64);
    }
    if let Some(quorum) = report.quorum {
        gauge("daytwo_quorum_members", "Voting members of the control plane.", &[], quorum.members() as u64);
        gauge("daytwo_quorum_reachable", "Voting members that are reachable.", &[], quorum.reachable() as u64);
        let tolerated = quorum.failures_tolerated() as u64;
        gauge("daytwo_quorum_failures_tolerated", "Further failures that the quorum tolerates.", &[], tolerated);
    }
    if let Some(components) = report.components.as_ref().filter(|components| !components.api_servers.is_empty()) {
        gauge("daytwo_api_servers", "Control-plane nodes.", &[], components.api_servers.len() as u64);
        gauge("daytwo_api_servers_ready", "API servers that are ready.", &[], components.ready_api_servers() as u64);
    }
    if let Some(ceph) = &report.ceph {
        let health = &ceph.health;
        gauge("daytwo_ceph_up", "Whether Ceph answered.", &[], health.condition.holds().into());
        gauge("daytwo_ceph_health", "0 HEALTH_OK, 1 HEALTH_WARN, 2 HEALTH_ERR.", &[], health.health as u64);
        for (name, detail) in &health.details {
            let labels = [("name", name.as_str()), ("severity", &detail.severity)];
            gauge("daytwo_ceph_check", "A health check: 1 raised, 0 muted.", &labels, (!detail.muted).into());
        }
        if let Some(capacity) = health.capacity {
            gauge("daytwo_ceph_capacity_bytes", "Raw capacity.", &[], capacity.total_bytes);
            gauge("daytwo_ceph_used_bytes", "Raw capacity in use.", &[], capacity.used_bytes);
            gauge("daytwo_ceph_available_bytes", "Raw capacity that is free.", &[], capacity.available_bytes);
        }
        if let Some(osds) = ceph.osds {
            gauge("daytwo_ceph_osds", "OSDs in the cluster.", &[], osds.total);
            gauge("daytwo_ceph_osds_up", "OSDs that are up.", &[], osds.up);
        }
        if let Some(pgs) = &ceph.pgs {
            gauge(
                "daytwo_ceph_pgs_stale",
                "Whether the PG counts are stale because no mgr is running.",
                &[],
                pgs.stale.into(),
            );
            for (state, number) in &pgs.states {
                gauge("daytwo_ceph_pgs", "PGs by state.", &[("state", state)], *number);
            }
        }
        for (daemon, versions) in &ceph.versions {
            for (version, number) in versions {
                gauge("daytwo_ceph_daemons", "Daemons by version.", &[("type", daemon), ("version", version)], *number);
            }
        }
    }
    report.etcd.iter().for_each(|etcd| add_metrics(etcd, cluster, out));
    report.certificates.iter().for_each(|certificates| certificates.metrics(out));
    report.node_certificates.iter().for_each(|check| check.metrics(out));
}
