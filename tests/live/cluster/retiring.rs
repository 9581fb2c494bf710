//! `node retire`, on nodes that run real etcd members and real pods.

use serde_json::{Value, json};

use crate::lab::workload::{budget, deployment};
use crate::lab::{Cluster, until};
use crate::manual;

#[test]
fn a_powered_off_control_plane_node_is_replaced_and_a_live_one_is_retired_through_a_ctrl_c() {
    let cluster = Cluster::shared();
    cluster.while_writing(|| {
        a_powered_off_node_is_retired(&cluster);
        a_new_machine_takes_its_place(&cluster);
        a_live_node_is_retired(&cluster);
    });
}

fn a_powered_off_node_is_retired(cluster: &Cluster) {
    let cp1 = cluster.on("cp1");
    cluster.start_on("cp3", 1, &[deployment("orphan", 1)]);
    cluster.power_off("cp3");
    until("cp3 alone is not ready", || cluster.ready_nodes() == ["cp1", "cp2", "w1"]);
    cp1.run("daytwo status").exits(10).says("cp3");
    cp1.run("daytwo node retire cp2 --yes").exits(4).says("majority").says("cp3");
    cp1.ok("daytwo node update cp2 --availability drain --dry-run").says("do not reboot cp2");

    // From a workstation, which has none of etcd's keys.
    let admin = cluster.on("admin");
    admin.ok("daytwo --cluster laptop connect kubernetes --via-ssh");
    admin.run("daytwo --cluster laptop node retire cp3 --reset --yes").exits(1).says("leave out --reset");
    let report = admin.json("daytwo --cluster laptop node retire cp3 --yes");
    assert_eq!(actions(&report), ["demote", "remove"]);
    assert_eq!(cluster.etcd_members(), ["cp1", "cp2"]);
    assert_eq!(cluster.names("nodes"), ["cp1", "cp2", "w1"]);
    cp1.run("daytwo status").exits(10).says("there are two etcd members");
    cluster.assert_usable();
}

fn a_new_machine_takes_its_place(cluster: &Cluster) {
    let cp1 = cluster.on("cp1");
    cluster.add_machine("cp4");
    cp1.install_script("add-control-plane", manual::add_control_plane_script());
    let (cp4, line) = (cluster.on("cp4"), "daytwo ha enable --to host=cp4 --provision-with ./add-control-plane --yes");
    // With no pod network the machine joins, and its node stays NotReady.
    cp4.ok("mv /etc/cni/net.d/lab.conflist .");
    cp1.start(line).runs_until_it_says("cp4 is not ready").interrupt();
    cp1.run(&format!("{line} --timeout 2s")).exits(6).says("cp4 is not ready").says("NetworkPluginNotReady");
    cp4.ok("mv lab.conflist /etc/cni/net.d");
    cp1.ok(line);
    assert_eq!(cluster.ready_nodes(), ["cp1", "cp2", "cp4", "w1"]);
    assert_eq!(cluster.etcd_members(), ["cp1", "cp2", "cp4"]);
    cluster.await_health();
    until("the pod of the retired node runs elsewhere", || cluster.ready_pods("-l app=orphan").len() == 1);
    cluster.kubectl("delete deployment orphan --ignore-not-found");
    until("that pod is gone", || cluster.ready_pods("").is_empty());
}

fn a_live_node_is_retired(cluster: &Cluster) {
    let (cp1, line) = (cluster.on("cp1"), "daytwo node retire cp2 --reset --yes -o json");
    // The worst case, which the first balancer picks one time in three: daytwo talks to the API server that will stop.
    let server = cluster.balancer_that_prefers("cp2");
    cp1.ok(&format!("sed 's|https://lb:6443|{server}|' .kube/config >second.conf"));
    cp1.ok("daytwo connect kubernetes --kubeconfig second.conf --replace");
    cluster.start_on("cp2", 1, &[deployment("web", 1), budget("web", 1)]);
    let cordoned = || cluster.get("node cp2")["spec"]["unschedulable"] == true;
    let report = cp1.start(line).runs_until("cp2 is cordoned", cordoned).waits().interrupt_json();
    assert_eq!(actions(&report), ["drain"]);
    assert_eq!(cluster.etcd_members(), ["cp1", "cp2", "cp4"]);
    assert_eq!(cluster.ready_pods_on("cp2").len(), 1);

    // A second replica lets the budget spare the first.
    cluster.kubectl("scale deployment web --replicas 2");
    let report = cp1.ok(line).json();
    assert!(actions(&report).ends_with(&["demote", "reset", "remove"]), "{report}");
    cluster.on("cp2").ok("! ls /etc/kubernetes/pki/ca.key && ! ls /var/lib/etcd/member && ! pgrep 'kubelet|etcd'");
    assert_eq!(report["quorum"]["after"], json!({"members": 2, "reachable": 2, "failuresTolerated": 0}));
    assert_eq!(cluster.etcd_members(), ["cp1", "cp4"]);
    assert_eq!(cluster.names("nodes"), ["cp1", "cp4", "w1"]);
    let web = cluster.ready_pods("-l app=web");
    assert!(!web.is_empty() && web.iter().all(|pod| pod.node != "cp2"), "{web:?}");
    cluster.assert_usable();
}

fn actions(report: &Value) -> Vec<&str> {
    report["changes"].as_array().unwrap().iter().map(|change| change["action"].as_str().unwrap()).collect()
}
