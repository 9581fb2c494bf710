//! Three hosts that each carry a mon, an OSD and an MDS: their maintenance, and an upgrade of all of it.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::lab::{CephLab, upgrade};
use crate::common::{Run, Sandbox, eventually, in_tests};

const ALL: &str = "--to 18.2.7 --finalize --include mon,mgr,mds";

#[test]
fn a_host_is_spared_only_while_ceph_can_and_all_of_ceph_goes_from_16_to_18_through_a_kill() {
    let lab = CephLab::whole();
    let [here, there] = [(); 2].map(|()| with_hosts_as_nodes(&lab));
    a_host_in_maintenance_counts_as_down_on_another_machine(&lab, &here, &there);
    a_host_whose_osd_a_pg_cannot_spare_is_refused(&lab, &here);
    a_snapshot_rehearses_both(&here);
    everything_is_upgraded_under_load(&lab, &here);
}

fn with_hosts_as_nodes(lab: &CephLab) -> Sandbox {
    let sandbox = lab.connected();
    sandbox.write("nodes.yaml", "nodes: [{hostname: host0}, {hostname: host1}, {hostname: host2}]");
    sandbox.ok("import nodes.yaml");
    sandbox
}

fn a_host_in_maintenance_counts_as_down_on_another_machine(lab: &CephLab, here: &Sandbox, there: &Sandbox) {
    here.ok("node maintenance start host2")
        .says("2 of 3 mons left")
        .says("MDS left for 2 ranks")
        .says("2 of 3 OSDs left")
        .says("(Ceph)");
    assert_eq!(lab.osds_with_noout(), [2]);
    there
        .run("node maintenance start host1")
        .exits(4)
        .says("below min_size")
        .says("mon.c is in maintenance")
        .says("lack an MDS");
    there.ok("snapshot theirs.json");
    there.run("--state theirs.json node reboot host2 --dry-run").exits(4).says("Ceph has a maintenance of host2");
    there.run("osd upgrade --restart --dry-run").exits(4).says("a host in maintenance counts as down");
    there.run(&format!("osd upgrade {ALL} --dry-run")).exits(4).says("the host of mon.c is in maintenance");

    lab.control("stop", &["2"]);
    here.run("node maintenance end host2 --timeout 1s").exits(6).says("not up: osd.2");
    assert_eq!(lab.osds_with_noout(), [2]);
    here.ok("node maintenance end host2 --force");
    assert!(lab.osds_with_noout().is_empty());
    assert_eq!(lab.ceph("config-key dump daytwo/"), json!({}));
}

fn a_host_whose_osd_a_pg_cannot_spare_is_refused(lab: &CephLab, sandbox: &Sandbox) {
    sandbox
        .run("node maintenance start host0")
        .exits(4)
        .says("without osd.0, pool")
        .says("down: osd.2")
        .never_says("mons");
    assert!(sandbox.ok("-o json node inspect host0").json()["nodes"][0]["maintenance"].is_null());
    lab.control("start", &["2"]);
    lab.settle(&[]);
}

fn a_snapshot_rehearses_both(sandbox: &Sandbox) {
    sandbox.ok("snapshot copy.json");
    sandbox
        .ok("--state copy.json node maintenance start host0")
        .says("2 of 3 mons left")
        .says("no machine was touched");
    sandbox.run("--state copy.json node maintenance start host1").exits(4).says("mon.a is in maintenance");
    sandbox.ok("--state copy.json node maintenance end host0");
    let rehearse = || sandbox.ok(&format!("--state copy.json -o json osd upgrade {ALL}")).json()["daemons"].take();
    assert_eq!([rehearse(), rehearse()].map(|daemons| daemons.as_array().unwrap().len()), [8, 0]);
}

fn everything_is_upgraded_under_load(lab: &CephLab, sandbox: &Sandbox) {
    let (epoch, settings, leader) =
        (lab.epoch(), settings(lab), lab.ceph("quorum_status")["quorum_leader_name"].take());
    let active_mgr = lab.ceph("mgr stat")["active_name"].take();
    let mut load = Command::new("/usr/bin/python3");
    load.arg(in_tests("live/storage/load.py")).arg(lab.conf()).arg("fs");
    let load = load.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();

    let (script, root) = (lab.script("upgrade"), CephLab::newer_root());
    let run = |before_the_restart: &str| {
        // Before a mon stops, all three must be in quorum.
        let hook = format!(
            "daemon=$DAYTWO_DAEMON_TYPE.$DAYTWO_DAEMON_ID; {before_the_restart}
             ceph --conf {} -f json quorum_status | jq -e '.quorum | length == 3' >/dev/null &&
             echo $daemon $DAYTWO_DAEMON_HOSTNAME $DAYTWO_VERSION >>restarted && {script} $daemon {root}",
            lab.conf().display()
        );
        Run::of(
            upgrade(sandbox, ALL, &format!("{script} osd.$DAYTWO_OSD_ID {root}"))
                .args(["--restart-daemon-with", &hook]),
        )
    };
    let report = run("exit 3").exits(6).says("exited with status 3").json();
    assert_eq!([&report["daemons"][0]["result"], &report["daemons"][7]["result"]], ["failed", "pending"], "{report}");

    // The first MDS stops and its command fails. Ceph forgets it, and daytwo must not.
    let fail = format!("if [ $DAYTWO_DAEMON_TYPE = mds ]; then {} $daemon; exit 3; fi", lab.script("stop"));
    run(&fail).exits(6).says("keeps one active MDS until the same command finishes");

    // The second MDS is stopped, and daytwo is killed before it is started again.
    let kill = format!("if grep -qs mds restarted; then {} $daemon; kill -9 $PPID; exit; fi", lab.script("stop"));
    assert_eq!(run(&kill).code, None);
    assert_eq!(self::settings(lab), json!([1, false]));
    let report = run("").exits(0).json();
    assert!(
        report["daemons"].as_array().unwrap().iter().all(|it| it["type"] == "mds" && it["result"] == "upgraded"),
        "{report}"
    );
    assert_eq!(self::settings(lab), settings);
    eventually("the file system has two ranks again", 120, || lab.ceph("fs get fs")["mdsmap"]["in"] == json!([0, 1]));
    let load = Run::from_output("load.py".into(), &load.wait_with_output().unwrap()).exits(0);
    assert!(load.stdout.trim().parse::<u32>().unwrap() > 20, "{load}");

    let log = sandbox.read("restarted");
    let order: Vec<_> = log.lines().map(|line| line.split_once(' ').unwrap().0).collect();
    let types: Vec<_> = order.iter().map(|name| &name[..3]).collect();
    assert_eq!(types, ["mon", "mon", "mon", "mgr", "mgr", "mds", "mds", "mds"], "{log}");
    assert!(
        leader == order[2][4..] && active_mgr == order[4][4..] && log.contains("mds.b host1.lab.test 18.2.7"),
        "{log}"
    );
    let versions = lab.ceph("versions")["overall"].take();
    assert!(
        versions.as_object().unwrap().iter().all(|(version, count)| version.contains(" 18.2.7 ") && count == 11),
        "{versions}"
    );
    assert!(lab.down_in_each_map_since(epoch).iter().all(|down| down.len() <= 1));
    assert_eq!(lab.ceph("config-key dump daytwo/"), json!({}));
    assert_eq!(run("exit 3").exits(0).json()["daemons"], json!([]));
}

/// `max_mds` and `allow_standby_replay`.
fn settings(lab: &CephLab) -> Value {
    let map = lab.ceph("fs get fs")["mdsmap"].take();
    json!([map["max_mds"], map["flags"].as_u64().unwrap() & 32 != 0])
}
