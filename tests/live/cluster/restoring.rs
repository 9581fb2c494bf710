//! `etcd restore` and `ha recover`, with the drill's own commands.

use serde_json::{Value, json};

use crate::lab::workload::deployment;
use crate::lab::{CONTROL_PLANES, Cluster, ETCDCTL, Machine, until};
use crate::manual;

/// What a restore says as it begins each of its steps.
const STEPS: [&str; 7] = [
    "Sending",
    "Making the new data",
    "Stopping the control plane",
    "Replacing etcd's data",
    "Starting etcd",
    "Starting the rest of the control plane",
    "Waiting for the nodes to report",
];

fn manifests(cluster: &Cluster) -> [String; 3] {
    let listing = "cd /etc/kubernetes/manifests && ls -Al --time-style full-iso && sha256sum *";
    CONTROL_PLANES.map(|node| cluster.on(node).probe(listing).exits(0).stdout)
}

fn configmaps(cluster: &Cluster) -> Vec<String> {
    cluster.names("configmaps --field-selector metadata.name!=kube-root-ca.crt")
}

fn back_up(machine: Machine<'_>) -> String {
    machine.json(manual::etcd_command("etcd backup"))["path"].as_str().unwrap().into()
}

/// `marker` was written after the backup, so only the old data has it.
#[track_caller]
fn assert_old_data_is_kept(cluster: &Cluster, report: &Value, marker: &str) {
    let set_aside = report["setAside"].as_array().unwrap();
    assert_eq!(set_aside.len(), report["members"].as_array().unwrap().len());
    for old in set_aside {
        let [node, path] = ["node", "path"].map(|key| old[key].as_str().unwrap());
        cluster.on(node).ok(&format!("grep -qa {marker} {path}/snap/db && ! test -e /var/lib/etcd/daytwo-restore"));
    }
}

#[test]
fn a_deleted_namespace_comes_back_from_a_restore_that_is_killed_at_one_step_after_another() {
    let cluster = Cluster::shared();
    let (admin, cp1, before) = (cluster.on("admin"), cluster.on("cp1"), manifests(&cluster));
    let mut web = deployment("web", 2);
    web["metadata"]["namespace"] = json!("shop");
    cluster.apply(&[json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}), web]);
    until("its pods run", || cluster.ready_pods("-n shop").len() == 2);
    admin.ok("daytwo connect kubernetes --via-ssh --replace");
    let backup = back_up(admin);

    cluster.kubectl("delete namespace shop --timeout 3m --request-timeout 0");
    cluster.kubectl("create configmap made-afterwards");
    let seen = cluster.kubectl("get --raw /api/v1/configmaps").json()["metadata"]["resourceVersion"].take();
    let line = format!("{} --yes -o json", manual::etcd_command("etcd restore").replace("BACKUP", &backup));
    // A try that comes as far as replacing data leaves the next one no copy to send.
    for step in STEPS {
        admin.start(&line).runs_until_it_says(step).kill();
        // An agent ends the call that it is in, and holds its node's lock until then.
        for node in CONTROL_PLANES {
            until("the agent has ended", || cluster.on(node).probe("pgrep -f 'daytwo.* [a]gent'").code == Some(1));
        }
    }
    let report = admin.ok(&line).json();
    admin.run("daytwo status").never_says("no kube-scheduler").never_says("no kube-controller-manager");
    assert_eq!(json!([report["members"], report["dropped"]]), json!([CONTROL_PLANES, []]));
    assert_old_data_is_kept(&cluster, &report, "made-afterwards");
    assert_eq!((manifests(&cluster), configmaps(&cluster)), (before, vec![]));

    // The restored objects say that they are ready, so ask the pods themselves.
    let runs = |pod: &str| cluster.try_kubectl(&format!("-n shop exec {pod} -- cat /dev/null")).code == Some(0);
    until("its pods run again", || cluster.ready_pods("-n shop").iter().filter(|pod| runs(&pod.name)).count() == 2);
    let seen = seen.as_str().unwrap();
    let watch =
        cluster.kubectl(&format!("get --raw '/api/v1/configmaps?watch=1&timeoutSeconds=5&resourceVersion={seen}'"));
    assert_eq!(watch.json()["object"]["code"], 410);
    cp1.run(&format!("{ETCDCTL} get any --rev {seen}")).says("has been compacted");

    cluster.await_health();
    cluster.assert_usable();
    admin.ok("daytwo status && daytwo node demote cp3 --dry-run").never_says("warning: etcd");
    // A connection on another machine is told how to follow.
    let reconnect = cp1.ok("daytwo etcd status").says("has been restored").suggestion("connect");
    cp1.ok(&format!("{reconnect} && daytwo status"));
    cluster.kubectl("delete namespace shop --timeout 3m --request-timeout 0");
    cluster.keep();
}

#[test]
#[ignore = "long"]
fn an_etcdctl_snapshot_is_restored_from_a_node_with_no_connection_after_a_kill_at_any_one_step() {
    let cluster = Cluster::shared();
    let (cp2, before) = (cluster.on("cp2"), manifests(&cluster));
    cluster.kubectl("create configmap precious");
    cp2.ok(&format!("{ETCDCTL} snapshot save /root/theirs.db"));
    let line = "daytwo etcd restore theirs.db --yes -o json";
    cp2.start(line).runs_until_it_says("its pods to stop").interrupt().says("may be down");
    cp2.run("daytwo etcd status").says("has stopped etcd here");
    cp2.ok(line);

    for (number, step) in STEPS.into_iter().enumerate() {
        let marker = format!("made-before-try-{number}");
        cluster.kubectl(&format!("create configmap {marker}"));
        cp2.start(line).runs_until_it_says(step).kill();
        assert_old_data_is_kept(&cluster, &cp2.ok(line).json(), &marker);
        assert_eq!((manifests(&cluster), configmaps(&cluster)), (before.clone(), vec!["precious".into()]));
    }
    cluster.await_health();
    cluster.assert_usable();
}

#[test]
#[ignore = "long"]
fn a_restore_is_undone_from_the_data_that_it_set_aside() {
    let cluster = Cluster::shared();
    let cp1 = cluster.on("cp1");
    let line = format!("daytwo etcd restore {} --yes -o json", back_up(cp1));
    cluster.kubectl("create configmap precious");
    cp1.start(&line).runs_until_it_says("Sending").interrupt().never_says("may be down").never_says("finish");
    assert_eq!(configmaps(&cluster), ["precious"]);
    let report = cp1.ok(&line).json();
    assert!(configmaps(&cluster).is_empty());
    let set_aside = report["setAside"][0]["path"].as_str().unwrap();
    cp1.run(&format!("daytwo etcd restore {set_aside}")).exits(3).says("Undoing a restore");
    cp1.ok(&format!("{} --yes", manual::undoing_a_restore().replace("SET_ASIDE", set_aside)));
    assert_eq!(configmaps(&cluster), ["precious"]);
    cluster.assert_usable();
}

#[test]
#[ignore = "long"]
fn a_cluster_that_lost_all_its_data_is_restored_and_a_worker_that_joined_later_comes_back() {
    let cluster = Cluster::shared();
    let cp1 = cluster.on("cp1");
    cluster.kubectl("create configmap precious");
    let backup = back_up(cp1);
    cluster.join_worker("w2");
    cp1.ok(&format!("daytwo etcd restore {backup} --yes")).says("w2 joined after the backup");
    until("w2 is back", || cluster.ready_nodes() == ["cp1", "cp2", "cp3", "w1", "w2"]);

    for node in CONTROL_PLANES {
        cluster.on(node).ok("systemctl stop kubelet && pkill -KILL -f '^etcd ' && rm -r /var/lib/etcd/*");
    }
    CONTROL_PLANES.iter().for_each(|node| drop(cluster.on(node).ok("systemctl start kubelet")));
    cp1.ok(&format!("daytwo etcd restore {backup} --yes --allow-other-cluster"));
    assert_eq!(configmaps(&cluster), ["precious"]);
    cluster.assert_usable();
}

#[test]
#[ignore = "long"]
fn a_backup_with_keys_brings_a_cluster_back_whose_every_control_plane_disk_is_lost() {
    let cluster = Cluster::up(1, 1);
    cluster.start_on("w1", 1, &[deployment("web", 1)]);
    let backup = cluster.on("cp1").json("daytwo etcd backup --out-dir /mnt/backups --with-keys")["path"].take();
    let (backup, cp2) = (backup.as_str().unwrap(), cluster.on("cp2"));
    cluster.power_off("cp1");
    cluster.add_machine("cp2");
    cp2.ok(&format!("cp -r {backup}/pki /etc/kubernetes/ && kubeadm init --config /mnt/kubeadm.yaml >/dev/null"));
    cp2.run(&format!("daytwo etcd restore {backup} --yes")).exits(4).says("of another cluster");
    let restored = cp2.ok(&format!("daytwo etcd restore {backup} --yes --allow-other-cluster"));
    restored.says("Not ready: cp1").says("mark-control-plane");
    cp2.ok("kubeadm init phase mark-control-plane && daytwo connect kubernetes");
    until("cp1 is seen to be down", || cluster.ready_nodes() == ["cp2", "w1"]);
    cp2.ok("daytwo node retire cp1 --yes");
    assert_eq!(cluster.ready_pods_on("w1").len(), 1);
    cluster.assert_usable();
}

#[test]
#[ignore = "long"]
fn with_two_of_three_nodes_lost_the_survivor_goes_on_with_every_write_and_grows_to_three_again() {
    let cluster = Cluster::shared();
    let (cp1, recover) = (cluster.on("cp1"), format!("{} --yes", manual::etcd_command("ha recover")));
    cp1.ok("sed 's|//lb:|//cp1:|' .kube/config >direct.conf && daytwo --cluster direct connect kubernetes --kubeconfig direct.conf");
    cp1.run(&recover).exits(4).says("has its majority");
    cluster.power_off("cp3");
    cp1.run(&recover).exits(4).says("has its majority");
    cluster.kubectl("create configmap precious");

    let cp2 = cluster.on("cp2");
    cp1.ok(&format!("{ETCDCTL} put last-write here"));
    cp2.ok("systemctl stop kubelet && pkill -KILL -f '^etcd '");
    until("the majority is gone", || cp1.probe("daytwo etcd status").code == Some(11));
    cp1.run(&recover).exits(4).says("cp2 does not count as lost: it answers over ssh");
    cluster.power_off("cp2");
    for pause in [0, 120] {
        std::thread::sleep(std::time::Duration::from_secs(pause));
        for flags in ["", "--cluster direct"] {
            let status = cp1.run(&format!("daytwo {flags} status")).exits(11).says("etcd has no majority: 1 of 3");
            let status = status.says("cp2 unreachable, cp3 unreachable").says("ha recover");
            status.never_says("node retire").never_says("expired");
            cp1.run(&format!("daytwo {flags} node ls")).says("etcd has no majority");
        }
    }
    cp1.run("daytwo ha recover --lost cp2 --yes").exits(4).says("no answer comes from cp3");

    cp1.start(&recover).runs_until_it_says("Starting etcd").kill();
    let report = cp1.ok(&format!("{recover} -o json")).says("kubeadm reset").says("daytwo ha enable").json();
    assert_eq!(json!([report["members"], report["dropped"]]), json!([["cp1"], ["cp2", "cp3"]]));
    assert_old_data_is_kept(&cluster, &report, "last-write");
    assert_eq!(
        (configmaps(&cluster), cluster.ready_nodes()),
        (vec!["precious".into()], vec!["cp1".into(), "w1".into()])
    );
    cp1.ok(&format!("{ETCDCTL} get last-write")).says("here");

    cluster.add_machine("cp4");
    cluster.add_machine("cp5");
    cp1.ok(&format!("{} --yes", manual::etcd_command("ha enable")));
    assert_eq!(cluster.etcd_members(), ["cp1", "cp4", "cp5"]);
    cluster.await_health();
    cluster.assert_usable();
    cp1.ok("daytwo status");
}

#[test]
#[ignore = "long"]
fn a_survivor_that_has_rebooted_and_answers_nobody_is_recovered_from_a_workstation() {
    let cluster = Cluster::shared();
    let admin = cluster.on("admin");
    admin.ok("daytwo connect kubernetes --via-ssh --replace");
    cluster.kubectl("create configmap precious");
    ["cp1", "cp3", "cp2"].iter().for_each(|node| cluster.power_off(node));
    cluster.power_on("cp2");
    until("its etcd runs", || cluster.on("cp2").probe("pgrep -f '^etcd '").code == Some(0));
    admin.run("daytwo etcd status").exits(11).says("ha recover");
    admin.ok("daytwo ha recover --lost cp1,cp3 --yes");
    assert_eq!(configmaps(&cluster), ["precious"]);
    cluster.assert_usable();
    admin.ok("daytwo etcd status");
}
