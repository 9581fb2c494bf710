//! Maintenance and reboots, of machines that really go down.

use serde_json::{Value, json};

use crate::lab::workload::{budget, controller, deployment};
use crate::lab::{CONTROL_PLANES, Cluster, Machine, name_of, until};

/// The workstation's own state file.
const DAYTWO: &str = "daytwo --cluster patch";

fn connected(cluster: &Cluster) -> Machine<'_> {
    let admin = cluster.on("admin");
    admin.ok(&format!("{DAYTWO} connect kubernetes --via-ssh --replace"));
    admin
}

/// sshd says this once at each boot.
fn boots(machine: Machine<'_>) -> usize {
    machine.probe("grep -c 'Server listening on 0.0.0.0' /var/log/sshd.log").exits(0).stdout.trim().parse().unwrap()
}

fn names(notes: &Value) -> Vec<&str> {
    notes.as_array().unwrap().iter().map(|note| note["name"].as_str().unwrap()).collect()
}

/// The nodes that have an annotation of daytwo's whose key starts like this.
fn marked(cluster: &Cluster, key: &str) -> Vec<String> {
    let has_it =
        |node: &&Value| node["metadata"]["annotations"].as_object().unwrap().keys().any(|it| it.starts_with(key));
    cluster.items("nodes").iter().filter(has_it).map(name_of).collect()
}

fn leader(admin: Machine<'_>) -> String {
    let members = admin.json(&format!("{DAYTWO} etcd status --fail-on never"))["members"].take();
    members.as_array().unwrap().iter().find(|member| member["leader"] == true).unwrap()["name"].as_str().unwrap().into()
}

#[test]
fn a_node_in_maintenance_counts_as_down_on_every_machine() {
    let cluster = Cluster::shared();
    let (admin, cp1) = (connected(&cluster), cluster.on("cp1"));
    let resting = leader(admin);
    let other = cluster.on(CONTROL_PLANES.into_iter().rfind(|name| *name != resting).unwrap());
    cp1.ok(&format!("daytwo node maintenance start {resting} -m 'new disk'")).says("2 of 3 etcd members left");
    assert_ne!(leader(admin), resting);

    let reason = format!("{resting} is in maintenance");
    admin.run(&format!("{DAYTWO} node maintenance start {}", other.name)).exits(4).says(&reason);
    admin.run(&format!("{DAYTWO} node reboot {} --yes", other.name)).exits(4).says(&reason);
    admin.run(&format!("{DAYTWO} node demote {} --dry-run", other.name)).exits(4).says("counts as down");
    for line in ["certs restart etcd", "etcd defrag"] {
        other.run(&format!("daytwo {line} --dry-run")).exits(4).says("in maintenance");
    }
    admin.ok(&format!("{DAYTWO} node ls")).says(": new disk");
    admin.run(&format!("{DAYTWO} status")).says(&format!("{resting} has been in maintenance for"));
    assert_eq!(marked(&cluster, "daytwo/maintenance"), [&*resting]);
    admin.ok(&format!("{DAYTWO} node maintenance end {resting}"));

    // Of two that race, at most one goes through.
    let start = |machine: Machine<'_>, line: String| machine.probe(&line).code;
    let codes = std::thread::scope(|scope| {
        let first = scope.spawn(|| start(cp1, "daytwo node maintenance start cp2".into()));
        [start(admin, format!("{DAYTWO} node maintenance start cp3")), first.join().unwrap()]
    });
    let started = marked(&cluster, "daytwo/maintenance");
    assert!(
        codes.contains(&Some(4)) && started.len() == codes.iter().filter(|code| **code == Some(0)).count(),
        "{codes:?}"
    );
    started.iter().for_each(|node| drop(cp1.ok(&format!("daytwo node maintenance end {node}"))));
    assert_eq!(marked(&cluster, "daytwo/"), [""; 0]);
    cluster.keep();
}

#[test]
fn every_host_is_rebooted_once_from_a_workstation_through_a_kill_while_the_cluster_serves() {
    const NODES: [&str; 5] = ["cp1", "cp2", "cp3", "spare", "w1"];
    let cluster = Cluster::shared();
    cluster.join_worker("spare");
    let admin = connected(&cluster);
    let mut pinned = deployment("pinned", 1);
    pinned["spec"]["template"]["spec"]["nodeSelector"] = json!({"kubernetes.io/hostname": "w1"});
    cluster.start_on("w1", 3, &[deployment("web", 2), budget("web", 1), pinned]);
    cluster.kubectl("cordon spare");
    let boot_id = |name| cluster.get(&format!("node {name}"))["status"]["nodeInfo"]["bootID"].take();
    let before = NODES.map(|name| (boot_id(name), boots(cluster.on(name))));
    let leader = leader(admin);

    let line = format!("{DAYTWO} node reboot --all --before 'echo $DAYTWO_NODE $DAYTWO_NODE_ADDRESS >>updated'");
    admin.ok(&format!("{line} --dry-run")).says("2 of 3 etcd members left; 2 of 3 API servers left").says("pinned");
    let (mut report, mut samples) = (Value::Null, Vec::new());
    cluster.while_writing(|| {
        let sample = || (cluster.ready_pods("-l app=web").len(), marked(&cluster, "daytwo/maintenance").len());
        samples = cluster.while_sampling(sample, || {
            admin.start(&format!("{line} --yes")).runs_until_it_says("Waiting for w1 to reboot").kill();
            report = admin.json(&format!("{line} --yes"));
        });
    });

    assert!(samples.iter().all(|(ready, in_maintenance)| *ready >= 1 && *in_maintenance <= 1), "{samples:?}");
    let order = report["rebooted"].as_array().unwrap();
    assert!(
        order.len() == 4 && order[0] == "w1" && order[3] == leader && names(&report["skipped"]) == ["spare"],
        "{report}"
    );
    for (name, (old_id, old_boots)) in NODES.into_iter().zip(before) {
        assert!(boot_id(name) != old_id && boots(cluster.on(name)) == old_boots + 1, "{name}");
    }
    assert_eq!(admin.ok("grep -c ' 10.78.0.' updated").stdout, "5\n");
    assert_eq!(cluster.names("nodes --field-selector spec.unschedulable=true"), ["spare"]);
    assert_eq!((marked(&cluster, "daytwo/"), cluster.ready_pods("-l app=pinned").len()), (vec![], 1));
    cluster.power_off("spare");
    cluster.kubectl("delete node spare --ignore-not-found");
    cluster.keep();
}

#[test]
#[ignore = "long"]
fn a_node_that_never_returns_stops_the_run_and_bars_the_others_until_it_is_back() {
    let cluster = Cluster::shared();
    let (admin, cp1) = (connected(&cluster), cluster.on("cp1"));
    let lost = CONTROL_PLANES.into_iter().rfind(|name| *name != leader(admin)).unwrap();
    let line = format!("{DAYTWO} node reboot {lost} {} --yes -o json", leader(admin));
    let with_hook = format!("{line} --reboot-with 'echo $DAYTWO_NODE >>asked' --timeout 40s");
    let job = admin.start(&with_hook).runs_until_it_says("to reboot");
    cluster.power_off(lost);
    let report = job.finish().exits(6).says("stays in maintenance").says("run the same command again").json();
    assert_eq!((names(&report["failed"]), names(&report["pending"]).len()), (vec![lost], 1));

    until("the node is seen to be down", || !cluster.ready_nodes().iter().any(|name| name == lost));
    admin.run(&with_hook.replace("40s", "5s")).exits(6);
    assert_eq!(admin.ok("cat asked").stdout, format!("{lost}\n"));
    cp1.ok(&format!("daytwo node maintenance end {lost} --force"));
    for (machine, daytwo) in [(cp1, "daytwo"), (admin, DAYTWO)] {
        machine.run(&format!("{daytwo} node maintenance start cp1")).exits(4).says(&format!("{lost} is unreachable"));
    }

    cluster.power_on(lost);
    cluster.await_health();
    let before = boots(cluster.on(lost));
    let report = admin.ok(&line).json();
    assert_eq!((names(&report["skipped"]), boots(cluster.on(lost))), (vec![lost], before), "{report}");
    cluster.keep();
}

#[test]
#[ignore = "long"]
fn only_hosts_that_ask_are_rebooted_after_kured_and_two_workers_go_together() {
    let cluster = Cluster::up(1, 3);
    let (admin, cp1) = (connected(&cluster), cluster.on("cp1"));
    let local = json!([
        {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "disk"}, "spec": {
            "capacity": {"storage": "1Mi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/var/log"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [
                {"key": "kubernetes.io/hostname", "operator": "In", "values": ["w1"]}]}]}}}},
        {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "disk"},
            "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}},
    ]);
    let (mut db, mut kured) = (deployment("db", 1), controller("DaemonSet", "kured"));
    db["spec"]["template"]["spec"]["volumes"] =
        json!([{"name": "disk", "persistentVolumeClaim": {"claimName": "disk"}}]);
    kured["metadata"] = json!({"name": "kured", "namespace": "kube-system", "annotations": {"weave.works/kured-node-lock": r#"{"nodeID":"w3"}"#}});
    cluster.apply(local.as_array().unwrap());
    cluster.apply(&[db, kured]);
    until("db runs", || cluster.ready_pods("-l app=db").len() == 1);
    ["cp1", "w1", "w2"].iter().for_each(|name| drop(cluster.on(name).ok("touch /var/run/reboot-required")));

    let line = "node reboot --all --if-required --max-parallel 3 --yes -o json";
    let job = cp1.start(&format!("daytwo {line}")).runs_until_it_says("kured holds its lock for w3");
    assert_eq!(marked(&cluster, "daytwo/"), [""; 0]);
    cluster.kubectl("-n kube-system annotate daemonset kured weave.works/kured-node-lock-");
    let report =
        job.finish().exits(6).says("cp1 (daytwo runs on it)").says("get none: w3").says("deployment/db").json();
    assert_eq!((&report["rounds"][0]["nodes"], &report["rebooted"]), (&json!(["w1", "w2"]), &json!(["w1", "w2"])));
    assert_eq!(cluster.ready_pods("-l app=db").len(), 1);

    // The only control-plane node takes the API with it.
    assert_eq!(
        admin.ok(&format!("{DAYTWO} {line}")).says("has no majority while cp1 is away").json()["rebooted"],
        json!(["cp1"])
    );
    assert_eq!(["cp1", "w1", "w2", "w3"].map(|name| boots(cluster.on(name))), [2, 2, 2, 1]);
    assert_eq!(marked(&cluster, "daytwo/"), [""; 0]);
}
