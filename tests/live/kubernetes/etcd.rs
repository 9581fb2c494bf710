//! etcd's members, checked with etcdctl.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use super::lab::KubeLab;
use crate::common::contract::{hostnames, node};
use crate::common::eventually;

const CONFIG_MAPS: &str = "/api/v1/namespaces/default/configmaps";
/// A join that stops at the learner, which daytwo must then promote. daytwo suggests the names `manager-2` and `manager-3`.
const JOIN: &str = r#"ha enable --yes --provision-with '"$LAB" join "$DIR" "${DAYTWO_NODE#*-}"'"#;

#[test]
fn etcd_3_4_grows_past_broken_joins_and_loses_a_dead_member() {
    let lab = KubeLab::up(1, 1);
    grows_past_broken_joins(&lab, "3.4.");
    loses_a_dead_member(&lab);
}

#[test]
#[ignore = "long"]
fn etcd_3_5_grows_past_broken_joins() {
    grows_past_broken_joins(&KubeLab::up_on_newer_etcd(1, 1), "3.5.");
}

fn grows_past_broken_joins(lab: &KubeLab, version: &str) {
    let cluster = &lab.sandbox;
    lab.script("etcdctl", "1 endpoint status").says(version);
    cluster.run("ha enable --yes --to node2").exits(4).says("in place");
    cluster.run("ha enable --yes").exits(4).says("--provision-with");
    cluster.ok("node rm node2 --force").says("cannot revoke");

    while_writing(lab, || {
        for failure in [r#""$LAB" learner "$DIR" 7; exit 1"#, r#""$LAB" learner "$DIR" 8; "$LAB" start "$DIR" 8"#] {
            let timeout = if failure.contains("exit") { "10m" } else { "15s" };
            let run = cluster.run(&format!("ha enable --yes --timeout {timeout} --provision-with '{failure}'"));
            run.exits(6).says("Removed etcd member");
            assert_eq!(lab.members(1), ["node1"]);
        }
        let report = cluster.json(JOIN);
        assert_eq!(report["added"], json!([node(cluster, "node2")["id"], node(cluster, "node3")["id"]]));
    });
    assert_eq!(lab.members(3), ["node1", "node2", "node3"]);
    assert_eq!(cluster.json(JOIN)["added"], json!([]));
    // New members do not make it another connection, so this needs no --replace.
    cluster.ok("connect kubernetes --kubeconfig lab/super-admin.conf --cert-dir lab/pki").says("3 of 3");
}

fn loses_a_dead_member(lab: &KubeLab) {
    let cluster = &lab.sandbox;
    lab.mark_silent("node3");
    lab.script("stop", "3");
    // It may have been the leader.
    lab.await_etcd(1);
    lab.await_etcd(2);
    cluster.run("node demote node2").exits(4).says("majority").says("node3");
    assert_eq!(lab.members(1), ["node1", "node2", "node3"]);
    cluster.ok("node retire node3 --yes");
    assert_eq!(lab.members(1), ["node1", "node2"]);
    assert_eq!(lab.api().names("/api/v1/nodes"), ["node1", "node2"]);
}

/// No write to the API server may fail during `work`, and none may be lost.
fn while_writing(lab: &KubeLab, work: impl FnOnce() + Send) {
    struct Finish<'a>(&'a AtomicBool);
    impl Drop for Finish<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::SeqCst);
        }
    }
    let (api, finished, mut written) = (lab.api(), AtomicBool::new(false), 0);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let _even_after_a_panic = Finish(&finished);
            work();
        });
        while !finished.load(Ordering::SeqCst) {
            api.create(CONFIG_MAPS, &json!({"metadata": {"name": format!("write-{written}")}}));
            written += 1;
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
    });
    assert!(written > 10);
    assert_eq!(api.items(CONFIG_MAPS).len(), written);
}

#[test]
fn a_demotion_moves_the_leadership_first_and_what_was_left_half_done_is_fixed() {
    let lab = KubeLab::up_on_newer_etcd(5, 0);
    let cluster = &lab.sandbox;
    let leader = || {
        let nodes = cluster.json("node ls")["nodes"].take();
        let leads = |node: &&Value| node["manager"]["leader"] == true;
        nodes.as_array().unwrap().iter().find(leads).unwrap()["hostname"].as_str().unwrap().to_owned()
    };
    let first = leader();
    cluster.ok(&format!("node demote {first}")).says("Moved etcd's leadership").says("kubeadm reset");
    let rest = hostnames(cluster, "-f role=manager");
    let [kept, deleted, unseated, cut_short] = <[String; 4]>::try_from(rest).unwrap();
    let asked = kept[4..].parse().unwrap();
    assert_eq!(lab.members(asked), [&*kept, &deleted, &unseated, &cut_short]);
    let object = lab.api().get(&format!("/api/v1/nodes/{first}"));
    assert_eq!(object["metadata"]["labels"], json!({"kubernetes.io/hostname": first}));
    assert!(!object["spec"].to_string().contains("control-plane") && object["metadata"]["annotations"].is_null());

    // What `kubectl delete node` leaves behind.
    lab.api().delete(&format!("/api/v1/nodes/{deleted}"));
    let id = node(cluster, &deleted)["id"].as_str().unwrap().to_owned();
    cluster.run("status").exits(10).says(&format!("daytwo node retire {id}"));
    cluster.ok(&format!("node retire {id} --yes"));
    assert_eq!(lab.members(asked), [&*kept, &unseated, &cut_short]);

    // A run that was killed after it had marked its node.
    let mark = json!({"metadata": {"annotations": {"daytwo/desired-role": "worker"}}});
    lab.api().patch(&format!("/api/v1/nodes/{cut_short}"), &mark);
    cluster.ok(&format!("node update {cut_short} --label-add seen=yes"));
    assert_eq!(lab.members(asked).len(), 3);
    cluster.ok(&format!("node demote {cut_short}"));
    assert_eq!(lab.members(asked), [&*kept, &unseated]);

    // What `etcdctl member remove` leaves behind, and a run that was killed just after that.
    let listing = lab.script("etcdctl", &format!("{asked} member list")).stdout;
    let member = listing.lines().find(|line| line.contains(&unseated)).unwrap().split(',').next().unwrap();
    eventually("the member is gone", 60, || {
        lab.try_script("etcdctl", &format!("{asked} member remove {member}"));
        let status = cluster.run("status");
        status.code == Some(10) && status.stdout.contains(&format!("daytwo node retire {unseated}"))
    });
    cluster.run(&format!("node demote {unseated}")).exits(3);
    lab.api().patch(&format!("/api/v1/nodes/{unseated}"), &mark);
    cluster.ok(&format!("node demote {unseated}"));
    assert_eq!(hostnames(cluster, "-f role=manager"), [kept]);
    cluster.ok("status");
}

#[test]
fn members_are_guarded_when_etcd_is_unreadable_outside_kubernetes_or_without_a_majority() {
    let lab = KubeLab::up(3, 1);
    let (cluster, all) = (&lab.sandbox, ["node1", "node2", "node3"]);
    let connect = "connect kubernetes --kubeconfig lab/super-admin.conf --replace --cert-dir";

    cluster.ok(&format!("{connect} no-pki")).says("cannot be added or removed").says("no-pki/etcd/ca.crt");
    assert_eq!(hostnames(cluster, "-f role=manager"), all);
    cluster.ok("node update node4 --availability pause");
    for line in [
        "node demote node3",
        "node rm node3 --force",
        "node retire node3 --yes",
        "ha enable -n 5 --yes --provision-with false",
    ] {
        cluster.run(line).exits(4).says("cannot be read");
    }
    cluster.run("node update node3 --label-rm node-role.kubernetes.io/control-plane").exits(4);
    cluster.run("node update node4 --label-add 'not a key=1'").exits(2);

    for name in all {
        let unmarked = json!({"metadata": {"labels": {"component": null}}});
        lab.api().patch(&format!("/api/v1/namespaces/kube-system/pods/etcd-{name}"), &unmarked);
    }
    eventually("no pod names etcd", 30, || {
        cluster.ok(&format!("{connect} lab/pki")).stderr.contains("--etcd-endpoints")
    });
    let base: u16 = cluster.read("lab/run/base").trim().parse().unwrap();
    let by_endpoint = format!("{connect} lab/pki --etcd-endpoints 127.0.0.1:{}", base + 2);
    cluster.ok(&by_endpoint).says("3 of 3");

    // As Kubespray has it: only kubeadm's configuration says where etcd and its files are.
    let file = |name: &str| cluster.path(&format!("lab/pki/etcd/{name}"));
    let external = json!({
        "endpoints": ([1, 2, 3].map(|n| format!("https://127.0.0.1:{}", base + 2 * n))),
        "caFile": file("ca.crt"), "certFile": file("peer.crt"), "keyFile": file("peer.key"),
    });
    let configuration = json!({"ClusterConfiguration": json!({"etcd": {"external": external}}).to_string()});
    let maps = "/api/v1/namespaces/kube-system/configmaps";
    lab.api().create(maps, &json!({"metadata": {"name": "kubeadm-config"}, "data": configuration}));
    eventually("etcd is found", 30, || cluster.ok(&format!("{connect} no-pki")).stdout.contains("3 of 3"));
    lab.script("stop", "3");
    lab.await_etcd(1);
    lab.await_etcd(2);
    cluster.run("status").exits(10).says("node3 has an unreachable etcd member");
    cluster.run("node retire node2 --yes").exits(4).says("would lose its majority");
    assert_eq!(lab.members(1), all);

    lab.script("stop", "2");
    cluster.ok("node ls").says("Unreachable");
    cluster.run("status").exits(11).says("1 of 3");
    cluster.run("node demote node2").exits(4).says("no majority");
    lab.script("signal", "kube-apiserver KILL");
    cluster.run("status").exits(11).says("1 of 3").says("node2 unreachable, node3 unreachable");
}

#[test]
fn a_member_lost_while_the_api_server_is_slow_does_not_count() {
    let lab = KubeLab::up(3, 0);
    let cluster = &lab.sandbox;
    // Losing a follower needs no election.
    let (lost, healthy) = if node(cluster, "node2")["manager"]["leader"] == true { (3, 2) } else { (2, 3) };
    lab.script("signal", "kube-apiserver STOP");
    let run = std::thread::scope(|scope| {
        let demotion = scope.spawn(|| cluster.run(&format!("node demote node{healthy} --dry-run")));
        // Long enough for daytwo to hear from every member.
        std::thread::sleep(Duration::from_secs(1));
        lab.script("stop", &lost.to_string());
        lab.script("signal", "kube-apiserver CONT");
        demotion.join().unwrap()
    });
    run.exits(4).says("would lose its majority");
}
