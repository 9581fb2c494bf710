//! `ha enable`, with the README's line and the manual's script around the real `kubeadm join`.

use serde_json::{Value, json};

use crate::lab::{CONTROL_PLANES, Cluster};
use crate::manual;

#[test]
fn one_control_plane_node_grows_to_three_through_a_ctrl_c_while_a_client_writes() {
    let (cluster, line) = one_node_and_two_machines();
    let cp1 = cluster.on("cp1");
    let writes = cluster.while_writing(|| {
        let joining = || cluster.on("cp2").has_file("/etc/kubernetes/pki/ca.crt");
        let report = cp1.start(&line).runs_until("the script is joining cp2", joining).interrupt_json();
        assert_eq!(report["count"], 3, "{report}");
        // The script was left to finish, and the next was not started.
        assert_eq!(cluster.names("nodes -l node-role.kubernetes.io/control-plane"), ["cp1", "cp2"]);
        assert_eq!(cluster.etcd_members(), ["cp1", "cp2"]);
        assert!(!cluster.on("cp3").has_file("/etc/kubernetes/pki/ca.crt"));

        let report = cp1.ok(&line).json();
        assert_eq!(report["added"], ids(&cluster, &["cp3"]));
        assert_has_three(&cluster, &report);
    });
    assert!(writes.most_failures_in_a_row() <= 1, "{writes:?}");

    assert_eq!(cp1.ok(&line).json()["added"], json!([]));
    cluster.await_health();
    cp1.ok("daytwo status");
    cluster.keep();
}

#[test]
#[ignore = "long"]
fn one_run_joins_two_control_plane_nodes_in_turn() {
    let (cluster, line) = one_node_and_two_machines();
    let writes = cluster.while_writing(|| {
        let report = cluster.on("cp1").ok(&line).json();
        assert_eq!(report["added"], ids(&cluster, &["cp2", "cp3"]));
        assert_has_three(&cluster, &report);
    });
    assert!(writes.most_failures_in_a_row() <= 1, "{writes:?}");
    cluster.assert_usable();
    cluster.keep();
}

fn one_node_and_two_machines() -> (Cluster, String) {
    let cluster = Cluster::up(1, 1);
    cluster.add_machine("cp2");
    cluster.add_machine("cp3");
    cluster.on("cp1").install_script("add-control-plane", manual::add_control_plane_script());
    (cluster, format!("{} --yes -o json", manual::ha_enable_line()))
}

fn assert_has_three(cluster: &Cluster, report: &Value) {
    assert_eq!(report["quorum"]["after"], json!({"members": 3, "reachable": 3, "failuresTolerated": 1}));
    assert_eq!(cluster.etcd_members(), CONTROL_PLANES);
    assert_eq!(cluster.names("nodes -l node-role.kubernetes.io/control-plane"), CONTROL_PLANES);
}

fn ids(cluster: &Cluster, nodes: &[&str]) -> Value {
    nodes.iter().map(|node| cluster.get(&format!("node {node}"))["metadata"]["uid"].take()).collect()
}
