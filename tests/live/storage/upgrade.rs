//! From Ceph 16.2 to 18.2.

use std::process::{Command, Stdio};

use serde_json::json;

use super::lab::{CephLab, ids, rounds, upgrade};
use crate::common::{Run, Sandbox, in_tests};

#[test]
#[ignore = "long"]
fn a_real_cluster_goes_from_16_to_18_under_load() {
    let lab = CephLab::start();
    let sandbox = lab.connected();
    impossible_versions_are_refused(&lab, &sandbox);
    lab.control("upgrade", &["mon.a", &CephLab::newer_root()]);
    lab.control("upgrade", &["mgr.a", &CephLab::newer_root()]);
    a_bad_restart_command_stops_the_run_after_its_round(&lab, &sandbox);
    lab.settle(&[]);
    three_hosts_take_three_rounds(&lab, &sandbox);
    Run::of(&mut upgrade(&sandbox, "--to 16.2.15 --skip-checks", "false")).exits(4).says("downgrade");
}

fn impossible_versions_are_refused(lab: &CephLab, sandbox: &Sandbox) {
    let restart = format!("{} $DAYTWO_OSD_ID", lab.script("restart"));
    let before = lab.processes();
    Run::of(&mut upgrade(sandbox, "--to 18.2.7 --skip-checks", &restart)).exits(4).says("a mon is on 16.2");
    Run::of(&mut upgrade(sandbox, "--to 16.2.1 --skip-checks", &restart)).exits(4).says("downgrade");
    assert_eq!(lab.processes(), before);
}

fn a_bad_restart_command_stops_the_run_after_its_round(lab: &CephLab, sandbox: &Sandbox) {
    let same_packages = format!("{} $DAYTWO_OSD_ID", lab.script("restart"));
    for (flags, restart, reason) in [
        ("", "exit 3", "exited with status 3"),
        ("--timeout 3s", "sleep 600", "did not finish within 3s"),
        ("--timeout 3s", "true", "did not restart"),
        ("", &same_packages, "came back on 16.2"),
    ] {
        // A short timeout also bounds the wait for a safe round, and a new mgr takes a while to know the PGs.
        lab.settle(&[]);
        let run = Run::of(&mut upgrade(sandbox, &format!("--to 18.2.7 --finalize {flags}"), restart));
        let report = run.exits(6).says(reason).json();
        assert_eq!((&report["rounds"], &report["upgraded"]), (&json!([[0, 1]]), &json!([])), "{report}");
        assert_eq!((ids(&report["failed"]), ids(&report["pending"])), (vec![0, 1], vec![2, 3, 4, 5]));
        assert!(lab.osds_with_noout().is_empty());
    }
    assert_eq!(lab.ceph("osd dump")["require_osd_release"], "pacific");
}

fn three_hosts_take_three_rounds(lab: &CephLab, sandbox: &Sandbox) {
    let epoch = lab.epoch();
    let mut load = Command::new("/usr/bin/python3");
    load.arg(in_tests("live/storage/load.py")).arg(lab.conf());
    let load = load.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();

    let restart = format!("{} osd.$DAYTWO_OSD_ID {}", lab.script("upgrade"), CephLab::newer_root());
    let flags = "--to 18.2.7 --finalize --prepare-with 'echo $DAYTWO_OSD_HOST $DAYTWO_VERSION >>prepared'";
    let report = Run::of(&mut upgrade(sandbox, flags, &restart)).exits(0).says("6 of 6 OSDs done").json();
    let load = Run::from_output("load.py".into(), &load.wait_with_output().unwrap()).exits(0);

    assert_eq!(rounds(&report), [[0, 1], [2, 3], [4, 5]]);
    assert!(load.stdout.trim().parse::<u32>().unwrap() > 20, "{load}");
    let mut prepared: Vec<_> = sandbox.read("prepared").lines().map(String::from).collect();
    prepared.sort();
    assert_eq!(prepared, ["host0 18.2.7", "host1 18.2.7", "host2 18.2.7"]);
    assert_eq!(lab.most_hosts_down_since(epoch), 1);
    assert!(lab.ceph("osd metadata").as_array().unwrap().iter().all(|osd| osd["ceph_version_short"] == "18.2.7"));
    assert_eq!(lab.ceph("osd dump")["require_osd_release"], "reef");
    assert!(lab.osds_with_noout().is_empty());
    assert_eq!(lab.ceph("config-key dump daytwo/"), json!({}));
    assert_eq!(Run::of(&mut upgrade(sandbox, "--to 18.2.7 --finalize", "false")).exits(0).json()["rounds"], json!([]));
}
