//! `status` and the guards on a control plane that is broken, and the ways back.

use serde_json::json;

use crate::common::Run;
use crate::lab::{CONTROL_PLANES, Cluster, ETCDCTL, Machine, until};
use crate::manual;

const MANIFESTS: &str = "/etc/kubernetes/manifests";

/// Gives the very run that matched. A cluster that is settling may look different a moment later.
#[track_caller]
fn await_status(machine: Machine<'_>, code: i32, words: &str) -> Run {
    let mut last = None;
    until(&format!("status exits {code} and says {words:?}"), || {
        let status = last.insert(machine.probe("daytwo status"));
        status.code == Some(code) && status.stdout.contains(words)
    });
    last.unwrap()
}

#[test]
fn with_no_scheduler_and_one_api_server_status_is_critical_and_that_server_is_kept() {
    let cluster = Cluster::shared();
    let (cp1, admin) = (cluster.on("cp1"), cluster.on("admin"));
    admin.ok("daytwo connect kubernetes --replace");
    await_status(admin, 0, "3 of 3 API servers ready").says("not checked").says("etcd/healthcheck-client.key");
    cp1.ok("daytwo connect kubernetes --kubeconfig .kube/config --replace");
    cp1.ok("sed 's|//lb:|//127.0.0.1:|; s|^\\( *\\)server:|\\1tls-server-name: cp1\\n&|' .kube/config >loopback.conf");
    cp1.ok("daytwo --cluster own connect kubernetes --kubeconfig loopback.conf --replace");
    cp1.run("daytwo --cluster own node demote cp1 --dry-run").exits(4).says("talks to its API server");
    cp1.ok("daytwo --cluster own node demote cp2 --dry-run").says("cp2 is left cordoned");

    for node in CONTROL_PLANES {
        let api_server = if node == "cp1" { "" } else { "kube-apiserver.yaml" };
        let files = format!("kube-scheduler.yaml kube-controller-manager.yaml {api_server}");
        cluster.on(node).ok(&format!("mkdir -p ~/away && cd {MANIFESTS} && mv {files} ~/away"));
    }
    await_status(cp1, 11, "no kube-controller-manager is running");
    await_status(cp1, 11, "no kube-scheduler is running")
        .says("1 of 3 API servers ready")
        .says("kube-apiserver on cp3");
    for verb in ["retire", "demote"] {
        cp1.run(&format!("daytwo node {verb} cp1 --dry-run")).exits(4).says("no other API server is ready");
    }

    CONTROL_PLANES.iter().for_each(|node| drop(cluster.on(node).ok(&format!("mv away/* {MANIFESTS}"))));
    await_status(cp1, 0, "scheduler on");
    cluster.keep();
}

fn set_etcd_flags_on_cp3(cluster: &Cluster, edit: &str) {
    let cp3 = cluster.on("cp3");
    let old = cp3.pid_of("etcd");
    cp3.ok(&format!(
        "sed '{edit}' {MANIFESTS}/etcd.yaml >{MANIFESTS}/.new && mv {MANIFESTS}/.new {MANIFESTS}/etcd.yaml"
    ));
    until("etcd has restarted", || {
        cp3.probe("pgrep -f '^etcd '").stdout.trim().parse().is_ok_and(|pid: u32| pid != old)
    });
    await_status(cluster.on("cp1"), 0, "3 of 3 etcd members");
}

/// One member's alarm binds them all.
fn fill_etcd_on_cp3(cluster: &Cluster) {
    set_etcd_flags_on_cp3(cluster, "s/^\\( *\\)- etcd$/&\\n\\1- --quota-backend-bytes=16777216/");
    let fill = format!("for n in $(seq 60); do yes | head -c 1000000 | {ETCDCTL} put filler || exit 3; done");
    cluster.on("cp3").run(&fill).exits(3).says("database space exceeded");
}

#[test]
#[ignore = "long"]
fn a_full_etcd_that_has_lost_a_member_is_freed_so_that_the_member_can_be_retired() {
    let cluster = Cluster::shared();
    let cp1 = cluster.on("cp1");
    fill_etcd_on_cp3(&cluster);
    cluster.power_off("cp2");
    await_status(cp1, 11, "2 of 3 etcd members");
    cp1.run("daytwo etcd defrag").exits(6).says("reads pause too").says("Cleared the alarm NOSPACE");
    until("cp2 is seen to be down", || cluster.ready_nodes() == ["cp1", "cp3", "w1"]);
    cp1.ok("daytwo node retire cp2 --yes");
    assert_eq!(cluster.etcd_members(), ["cp1", "cp3"]);
}

#[test]
fn a_full_etcd_is_critical_until_defrag_frees_it_and_a_healthy_one_is_defragmented_under_a_client() {
    let cluster = Cluster::shared();
    let (cp1, cp3) = (cluster.on("cp1"), cluster.on("cp3"));
    fill_etcd_on_cp3(&cluster);
    await_status(cp1, 11, "etcd is out of space").says("NOSPACE on cp3").says("daytwo etcd defrag");
    assert_eq!(
        cp1.run("daytwo status -o json").json()["etcd"]["alarms"],
        json!([{"member": "cp3", "type": "NOSPACE"}])
    );
    // cp2 has no connection.
    cluster.on("cp2").run("daytwo etcd status").exits(11).says("NOSPACE on cp3").says("16.0 MiB");
    cluster.on("cp2").ok("daytwo etcd defrag").says("Cleared the alarm NOSPACE");
    cp3.ok(&format!("{ETCDCTL} del filler"));
    await_status(cp1, 0, "scheduler on");
    set_etcd_flags_on_cp3(&cluster, "/--quota-backend-bytes/d");

    let admin = cluster.on("admin");
    admin.ok("daytwo --cluster relayed connect kubernetes --via-ssh");
    cluster.while_writing_steadily(|| {
        for (machine, flags) in [(cp1, ""), (admin, "--cluster relayed"), (cp3, "")] {
            let members = machine.json(&format!("daytwo {flags} etcd status"))["members"].take();
            let leader = members.as_array().unwrap().iter().find(|member| member["leader"] == true).unwrap();
            assert_eq!(machine.json(&format!("daytwo {flags} etcd defrag"))["members"][2]["name"], leader["name"]);
            std::thread::sleep(std::time::Duration::from_secs(2));
        }
    });
    cluster.keep();
}

#[test]
fn a_worker_s_kubelet_takes_up_the_certificate_that_the_manual_s_commands_give_it() {
    let cluster = Cluster::shared();
    let w1 = cluster.on("w1");
    let serial = || w1.ok("openssl x509 -noout -serial -in /var/lib/kubelet/pki/kubelet-client-current.pem").stdout;
    let heartbeat = || cluster.get("lease -n kube-node-lease w1")["spec"]["renewTime"].take();
    let old = serial();
    w1.ok(&format!("set -e\n{}", manual::worker_renewal()));
    let (new, before) = (serial(), heartbeat());
    until("the kubelet reports again", || heartbeat() != before);
    assert!(new != old && serial() == new);
    w1.ok("daytwo certs check-expiration");
    cluster.keep();
}
