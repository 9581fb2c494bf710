//! Rolling restarts while things go wrong.

use std::process::Stdio;

use serde_json::json;

use super::lab::{CephLab, ids, rounds, upgrade};
use crate::common::{Run, Sandbox, eventually};

#[test]
fn a_roll_stays_safe_through_kills_and_failures() {
    let lab = CephLab::start();
    let sandbox = lab.connected();
    each_way_not_to_connect_has_its_own_message(&lab);
    holds_live_in_the_cluster(&lab, &sandbox);
    a_node_with_pgs_cannot_be_removed(&sandbox);
    a_killed_run_is_finished_from_another_machine(&lab, &sandbox);
    an_osd_that_stopped_a_moment_ago_is_noticed(&lab, &sandbox);
    nothing_restarts_without_a_mgr(&lab, &sandbox);
    lab.control("stop", &["mon.a"]);
    sandbox.run("osd ls").exits(1).says("no Ceph mon answered");
}

fn each_way_not_to_connect_has_its_own_message(lab: &CephLab) {
    let sandbox = Sandbox::new();
    let connect = |flags: &str| sandbox.run(&format!("connect ceph --conf {} {flags}", lab.conf().display()));
    Run::of(sandbox.program("ceph-authtool").args(["-C", "wrong", "-g", "-n", "client.admin"])).exits(0);
    connect("--keyring wrong").exits(1).says("rejected the key");
    connect("--keyring absent").exits(1).says("cannot read its keyring");
    sandbox.run("connect ceph --conf absent").exits(1).says("no configuration file");
    assert!(!sandbox.state_path().exists());

    let key = lab.ceph("auth get-or-create client.reader mon 'allow r' mgr 'allow r'");
    let key = key[0]["key"].as_str().unwrap();
    sandbox.write("reader", format!("[client.reader]\nkey = {key}\n"));
    connect("--id reader --keyring reader").exits(0);
    sandbox.ok("osd ls").says("host2").says("holds may be missing");
    sandbox.run("osd hold 0").exits(1).says("may not run");
    assert!(!std::fs::read_to_string(sandbox.state_path()).unwrap().contains(key));
}

fn holds_live_in_the_cluster(lab: &CephLab, sandbox: &Sandbox) {
    sandbox.ok("osd hold 3");
    let elsewhere = lab.connected();
    let plan = elsewhere.json("osd upgrade --restart --dry-run");
    assert_eq!((&plan["rounds"], ids(&plan["skipped"])), (&json!([[0, 1], [2], [4, 5]]), vec![3]));
    elsewhere.ok("snapshot copy.json");
    assert_eq!(elsewhere.json("--state copy.json osd upgrade --restart")["rounds"], plan["rounds"]);
    elsewhere.ok("osd release 3");
    assert_eq!(sandbox.json("osd ls")["osds"][3]["held"], false);
}

fn a_node_with_pgs_cannot_be_removed(sandbox: &Sandbox) {
    sandbox.write("nodes.yaml", "nodes: [{hostname: host1.example}, {hostname: diskless}]");
    sandbox.ok("import nodes.yaml");
    sandbox.run("node rm --force host1.example").exits(4).says("osd.2, osd.3").says("--ignore-storage");
    sandbox.run("node retire host1.example").exits(4).says("PGs mapped there");
    sandbox.ok("node rm --force diskless");
}

fn a_killed_run_is_finished_from_another_machine(lab: &CephLab, sandbox: &Sandbox) {
    lab.ceph("osd add-noout 3 5");
    lab.ceph("osd set noout");
    let (epoch, log) = (lab.epoch(), sandbox.path("restarts"));
    let restart = format!("{} $DAYTWO_OSD_ID && echo $DAYTWO_OSD_ID >>{}", lab.script("restart"), log.display());
    let restarts = || std::fs::read_to_string(&log).unwrap_or_default().lines().map(String::from).collect::<Vec<_>>();
    // The second round does not end by itself, so the kill always lands inside it.
    let stalling = format!("{restart}; [ $DAYTWO_OSD_HOST != host1 ] || timeout 600 tail --pid $PPID -f /dev/null");
    let mut first =
        upgrade(sandbox, "--restart", &stalling).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let elsewhere = lab.connected();
    eventually("the second round is under way", 240, || restarts().len() == 4);
    let second = Run::of(&mut upgrade(&elsewhere, "--restart", &restart));
    first.kill().unwrap();
    first.wait().unwrap();
    second.exits(5).says("another upgrade is running");
    assert_eq!(lab.osds_with_noout(), [2, 3, 5]);
    lab.settle(&[]);

    let report = Run::of(&mut upgrade(&elsewhere, "--restart", &restart)).exits(0).json();
    assert_eq!((rounds(&report), &report["upgraded"]), (vec![vec![4, 5]], &json!([2, 3, 4, 5])));
    let mut restarted = restarts();
    restarted.sort();
    assert_eq!(restarted, ["0", "1", "2", "3", "4", "5"]);
    assert_eq!(lab.most_hosts_down_since(epoch), 1);
    assert_eq!(lab.osds_with_noout(), [3, 5]);
    assert!(lab.ceph("osd dump")["flags"].as_str().unwrap().contains("noout"));
}

fn an_osd_that_stopped_a_moment_ago_is_noticed(lab: &CephLab, sandbox: &Sandbox) {
    lab.settle(&[]);
    // The wrapper stops osd.2 just after Ceph has approved host0: the last moment that can be caught.
    let stop = format!("{} 2; until ceph osd dump | grep -q '^osd.2 down'; do :; done", lab.script("stop"));
    let wrapper = format!("ceph \"$@\" || exit\ncase \"$*\" in *ok-to-stop*) {stop};; esac\n");
    let late = Sandbox::new().with_env("CEPH_CONF", lab.conf());
    late.write("wrapper", wrapper);
    late.ok("connect ceph --command 'sh ./wrapper'");
    let run = Run::of(&mut upgrade(&late, "--restart --roll late --host host0 --timeout 8s", "touch restarted"));
    assert_eq!(run.exits(6).says("osd.2").json()["rounds"], json!([]));
    assert!(!late.path("restarted").exists());
    assert_eq!(lab.osds_with_noout(), [3, 5]);

    let run = Run::of(&mut upgrade(sandbox, "--restart --roll down --only 0,2,4 --timeout 1s", "touch restarted"));
    let report = run.exits(6).says("min_size 2").says("down: osd.2").json();
    assert_eq!((&report["rounds"], ids(&report["skipped"])), (&json!([]), vec![2]));
    assert!(!sandbox.path("restarted").exists());
    lab.control("start", &["2"]);
    lab.settle(&[]);
}

fn nothing_restarts_without_a_mgr(lab: &CephLab, sandbox: &Sandbox) {
    lab.control("stop", &["mgr.a"]);
    let flags = "--restart --roll blind --continue-if-unsafe --timeout 1s";
    Run::of(&mut upgrade(sandbox, flags, "touch restarted")).exits(6).says("no Ceph mgr answered");
    assert!(!sandbox.path("restarted").exists());
    eventually("status shows that the mgr is down", 120, || {
        let status = sandbox.json("status --fail-on never");
        assert!(status["ceph"]["details"]["error"].is_null(), "{status}");
        status["ceph"]["pgs"]["stale"] == true
    });
}
