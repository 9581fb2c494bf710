//! A restore's guards and its handling of files, on nodes that have etcd's manifest and data but no kubelet.

use std::fs;

use serde_json::json;

use super::{BACKUP, add_backup, fixture};
use crate::certs::nodes::{CONTROL_PLANES, Lab, script};
use crate::certs::pki::Pki;

/// It "restores" by copying, and writes down its arguments.
const ETCDUTL: &str = r#"#!/bin/sh
[ "$3" != --help ] || exec echo --bump-revision
echo "$*" >"$HOME/etcdutl.log"
mkdir -p "$5/member/snap" && cp "$3" "$5/member/snap/db" && touch "$5/member/new""#;

/// Nothing listens at the members' addresses, which are those in the backup.
pub fn with_stopped_members() -> Lab {
    let lab = Lab::new();
    add_backup(&lab);
    for (number, name) in (1..).zip(CONTROL_PLANES) {
        let node = lab.node(name);
        let command = [
            "etcd".into(),
            format!("--name={name}"),
            format!("--data-dir={}", node.path("data").display()),
            format!("--initial-advertise-peer-urls=https://127.0.0.{number}:1"),
            format!("--listen-client-urls=https://127.0.0.{number}:2"),
        ];
        for command in [&command[..], &["kube-scheduler".into(), "--secure-port=3".into()]] {
            let name = &command[0];
            let containers = json!([{"name": name, "image": "lab.test/any", "command": command}]);
            let pod = json!({"kind": "Pod", "metadata": {"name": name}, "spec": {"containers": containers}});
            node.write(&format!("k/manifests/{name}.yaml"), pod.to_string());
        }
        node.write("data/member/snap/db", fixture("snapshot.db"));
        script(node, "bin/etcdutl", ETCDUTL);
        script(node, "bin/ctr", "#!/bin/sh\necho no such image >&2; exit 1");
        script(node, "bin/etcdctl", "#!/bin/sh\necho an old release");
    }
    lab
}

fn entries(lab: &Lab, node: &str, folder: &str) -> Vec<String> {
    let names = fs::read_dir(lab.node(node).path(folder)).unwrap().map(|it| it.unwrap().file_name());
    let mut names: Vec<_> = names.map(|name| name.into_string().unwrap()).collect();
    names.sort();
    names
}

#[track_caller]
fn assert_serves_as_before(lab: &Lab) {
    for node in CONTROL_PLANES {
        assert_eq!(entries(lab, node, "k/manifests"), ["etcd.yaml", "kube-scheduler.yaml"]);
        assert_eq!(entries(lab, node, "data/member"), ["snap"]);
    }
}

#[test]
fn what_cannot_end_well_is_refused_before_anything_stops() {
    let lab = with_stopped_members();
    let restore = |flags: &str| lab.run(&format!("etcd restore {BACKUP} {flags}"));
    restore("--dry-run").exits(0).says("with etcdutl on the PATH").says("Every later write is lost");
    assert!(CONTROL_PLANES.iter().all(|node| entries(&lab, node, "data") == ["member"]));
    restore("").exits(2).says("--yes");
    restore("--yes --nodes cp1,cp2").exits(4).says("cp3 has an etcd member, and it answers");
    restore("--yes --nodes cp1,cp2,cp3,w1").exits(3).says("w1: etcd has no static pod");

    lab.power_off("cp3");
    restore("--yes").exits(4).says("--nodes cp1,cp2");
    restore("--dry-run --nodes cp1,cp2").exits(0).says("go on without cp3");
    lab.at_login("cp3", "");

    lab.node("cp3").apiserver_ends_in(-1);
    restore("--yes").exits(4).says("cp3: its control plane could not start again, with apiserver expired");

    script(lab.node("cp2"), "bin/etcdutl", "#!/bin/sh\necho an old release");
    restore("--yes").exits(4).says("cp2: it has no program that can restore etcd").says("no such image");

    lab.ok("init");
    lab.ok("block set remove");
    restore("--yes").exits(4).says("block");
    lab.ok("block unset remove");
    lab.write(&format!("{BACKUP}/snapshot.db"), &fixture("snapshot.db")[..8192]);
    restore("--yes").exits(4).says("is damaged");
    assert_serves_as_before(&lab);
}

#[test]
fn a_node_with_no_data_is_not_restored_alone_beside_the_members_that_the_backup_names() {
    let lab = with_stopped_members();
    lab.api.inject(|_, _| Some(None));
    fs::remove_dir_all(lab.node("cp1").path("data/member")).unwrap();
    let line = format!("etcd restore {BACKUP} --yes --allow-other-cluster --nodes cp1");
    lab.run(&line).exits(4).says("cp2 has an etcd member");
}

#[test]
fn a_backup_of_another_cluster_than_the_connected_one_needs_its_flag() {
    let lab = with_stopped_members();
    lab.api.world().cluster_id = "second";
    lab.ok("connect kubernetes");
    lab.run(&format!("etcd restore {BACKUP} --yes")).exits(4).says("of another cluster").says("--allow-other-cluster");
    let allowed = format!("etcd restore {BACKUP} --dry-run --allow-other-cluster");
    lab.ok(&allowed).says("warning: the backup is of another cluster");
    lab.node("cp2").copy_from(&Pki::new(), "pki/ca.crt");
    lab.run(&allowed).exits(4).says("another cluster has cp2");
}

#[test]
fn a_node_that_fails_to_make_its_new_data_leaves_every_node_serving() {
    let lab = with_stopped_members();
    script(lab.node("cp3"), "bin/etcdutl", &ETCDUTL.replace("mkdir", "echo disk full >&2; exit 1; mkdir"));
    lab.run(&format!("etcd restore {BACKUP} --yes"))
        .exits(6)
        .says("cp3")
        .says("disk full")
        .says("no data was replaced");
    assert_serves_as_before(&lab);

    // A recovery has to stop the control plane first.
    ["cp1", "cp2"].iter().for_each(|node| lab.power_off(node));
    lab.run("ha recover --lost cp1,cp2 --yes").exits(6).says("Stopping").says("disk full").never_says("ha enable");
    assert_serves_as_before(&lab);
}

#[test]
fn the_old_data_is_set_aside_once_however_often_the_command_is_run() {
    let lab = with_stopped_members();
    let line = format!("-o json etcd restore {BACKUP} --yes --timeout 1s");
    let [first, second] = [(); 2].map(|()| lab.run(&line).exits(6).says("etcd to start").says("may be down").json());
    assert_eq!((&first["setAside"], &first["raisedTo"]), (&second["setAside"], &json!(1_000_000_065)));
    for (node, aside) in CONTROL_PLANES.into_iter().zip(first["setAside"].as_array().unwrap()) {
        assert_eq!(fs::read(format!("{}/snap/db", aside["path"].as_str().unwrap())).unwrap(), fixture("snapshot.db"));
        assert_eq!(entries(&lab, node, "data/member"), ["new", "snap"]);
        assert_eq!(entries(&lab, node, "data").len(), 3);
        let arguments = lab.node(node).read("etcdutl.log");
        assert!(arguments.ends_with("--bump-revision=1000000000 --mark-compacted\n"), "{arguments}");
    }
    lab.ok(&format!("etcd restore {BACKUP} --dry-run")).says("This finishes the restore");
    lab.node("cp1").run("etcd status").exits(11).says("is unfinished on this node").never_says("ha recover");
}

#[test]
fn nodes_that_lost_power_at_different_points_of_the_swap_all_end_with_the_new_data() {
    let lab = with_stopped_members();
    let line = format!("-o json etcd restore {BACKUP} --yes --timeout 1s");
    let report = lab.run(&line).exits(6).json();
    let aside = report["setAside"][0]["path"].as_str().unwrap().rsplit('/').next().unwrap();
    // Each is taken back: cp1 to after both renames, cp2 to between them, and cp3 to before either.
    for (name, stage, renames) in [("cp1", "swapping", 0), ("cp2", "swapping", 1), ("cp3", "entered", 2)] {
        let (node, record) = (lab.node(name), "k/.daytwo/restore.json");
        node.write(record, node.read(record).replace("swapped", stage));
        let work = format!("daytwo-restore/{}/member", entries(&lab, name, "data/daytwo-restore")[0]);
        for (from, to) in [("member", work.as_str()), (aside, "member")].into_iter().take(renames) {
            fs::rename(node.path("data").join(from), node.path("data").join(to)).unwrap();
        }
        fs::remove_file(node.path("etcdutl.log")).unwrap();
    }
    assert_eq!(lab.run(&line).exits(6).says("etcd to start").json()["setAside"], report["setAside"]);
    for node in CONTROL_PLANES {
        assert_eq!(entries(&lab, node, "data"), ["daytwo-restore", "member", aside]);
        assert_eq!(entries(&lab, node, "data/member"), ["new", "snap"]);
        assert_eq!(entries(&lab, node, &format!("data/{aside}")), ["snap"]);
        assert!(!lab.node(node).path("etcdutl.log").exists(), "{node} made its data again");
    }
}

#[test]
fn a_recovery_is_only_for_hosts_that_are_named_and_silent() {
    let lab = with_stopped_members();
    lab.run("ha recover --yes").exits(4).says("3 of 3 etcd members are still there");
    lab.power_off("cp2");
    lab.run("ha recover --lost cp2 --lost cp3 --yes").exits(4).says("cp3 does not count as lost: it answers over ssh");
    let with_cp3 = |by_name: &str, by_address: &str| {
        lab.at_login("cp3", &format!("printf '{by_name}\\n' >&2; exit 255"));
        lab.at_login(
            "127.0.0.3",
            &format!("echo 'ssh: connect to host 127.0.0.3 port 22: {by_address}' >&2; exit 255"),
        );
        lab.run("ha recover --lost cp2,cp3 --dry-run")
    };
    let unknown = "ssh: Could not resolve hostname cp3: Name or service not known";
    for failure in ["Permission denied", "ssh: connect to host cp3 port 22: Connection refused", unknown] {
        with_cp3(failure, "Connection refused").exits(4).says("cp3 does not count as lost").says(failure);
    }
    for failure in [unknown, r"Connection timed out during banner exchange\nConnection to UNKNOWN port 65535 timed out"]
    {
        with_cp3(failure, "No route to host").exits(0);
    }
    lab.power_off("cp3");
    let suggested = lab.run("ha recover --lost cp2").exits(4).suggestion("ha recover");
    let plan = lab.paste(&format!("{suggested} --dry-run -o json")).exits(0).json();
    assert_eq!(json!([plan["revision"], plan["members"], plan["dropped"]]), json!([65, ["cp1"], ["cp2", "cp3"]]));
    assert_serves_as_before(&lab);
}
