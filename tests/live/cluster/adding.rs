//! `ha enable`, with the README's line, which runs the real `kubeadm join` over ssh.

use regex::Regex;
use serde_json::{Value, json};

use crate::lab::{CONTROL_PLANES, Cluster};
use crate::manual;

#[test]
fn one_control_plane_node_grows_to_three_through_a_ctrl_c_while_a_client_writes() {
    let (cluster, line) = one_node_and_two_machines();
    let cp1 = cluster.on("cp1");
    let writes = cluster.while_writing(|| {
        let joining = || cluster.on("cp2").has_file("/etc/kubernetes/pki/ca.crt");
        let report = cp1.start(&line).runs_until("cp2 is joining", joining).interrupt_json();
        assert_eq!(report["count"], 3, "{report}");
        // That join was left to finish, and the next was not started.
        assert_eq!(cluster.names("nodes -l node-role.kubernetes.io/control-plane"), ["cp1", "cp2"]);
        assert_eq!(cluster.etcd_members(), ["cp1", "cp2"]);
        assert!(!cluster.on("cp3").has_file("/etc/kubernetes/pki/ca.crt"));

        let report = assert_shows_no_token(&cluster, &line);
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
    (cluster, format!("{} --yes -o json", manual::ha_enable_line()))
}

/// Neither in its most verbose output, nor in a command line on either machine. Gives the report.
fn assert_shows_no_token(cluster: &Cluster, line: &str) -> Value {
    let token = Regex::new(r"\b[a-z0-9]{6}\.[a-z0-9]{16}\b|certificate-?[kK]ey\W+[0-9a-f]{64}").unwrap();
    let (tokens, mut run) =
        (|| cluster.names("secrets -n kube-system --field-selector type=bootstrap.kubernetes.io/token"), None);
    let before = tokens().len();
    let processes = || ["cp1", "cp3"].map(|node| cluster.on(node).probe("ps -ewwo args").stdout).concat();
    let seen = cluster.while_sampling(processes, || run = Some(cluster.on("cp1").ok(&format!("{line} -vv")))).concat();
    let run = run.unwrap();
    assert!(seen.contains("kubeadm join"), "{seen}");
    assert_eq!(token.find(&format!("{seen}{run}")), None);
    // kubeadm keeps one that cannot log in, whose end takes the uploaded CAs away.
    assert_eq!(tokens().len(), before + 1);
    run.json()
}

fn assert_has_three(cluster: &Cluster, report: &Value) {
    assert_eq!(report["quorum"]["after"], json!({"members": 3, "reachable": 3, "failuresTolerated": 1}));
    assert_eq!(cluster.etcd_members(), CONTROL_PLANES);
    assert_eq!(cluster.names("nodes -l node-role.kubernetes.io/control-plane"), CONTROL_PLANES);
}

fn ids(cluster: &Cluster, nodes: &[&str]) -> Value {
    nodes.iter().map(|node| cluster.get(&format!("node {node}"))["metadata"]["uid"].take()).collect()
}
