//! `osd upgrade` on a record.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::*;
use crate::common::{Run, eventually};

#[test]
fn a_dry_run_shows_the_plan_that_the_rehearsal_follows() {
    let sandbox = three_hosts();
    sandbox.ok("osd hold 3");
    let before = state(&sandbox);
    let plan = "\
ROUND   HOST   OSDS
1       w0     osd.0, osd.1
2       w1     osd.2
3       w2     osd.4, osd.5

Skipped osd.3: it is held
Would upgrade 5 of 6 OSDs to 18.2.7 in 3 rounds.
Dry run on cluster default (state file): nothing was changed.
";
    assert_eq!(sandbox.ok("osd upgrade --to 18.2.7 --dry-run").stdout, plan);
    assert_eq!(state(&sandbox), before);

    let run =
        sandbox.ok("osd upgrade --to 18.2.7 --image ceph:v18 --prepare-with 'touch ran' --restart-with 'touch ran'");
    run.says("2       w1     osd.2\n").says("3 of 5 OSDs done").says("no hook is run").says("no machine was touched");
    assert!(!sandbox.path("ran").exists());
    assert!(state(&sandbox).contains(r#""lastUpgrade":{"image":"ceph:v18","version":"18.2.7"}"#));
    sandbox.ok("history").says("upgraded 5 OSDs to 18.2.7").never_says("touch");
    sandbox.ok("osd release 3");
    assert_eq!(sandbox.json("osd upgrade --to 18.2.7")["rounds"], json!([[3]]));
    sandbox.ok("osd upgrade --to 18.2.7").says("Nothing to do");
}

#[test]
fn a_planned_stop_leaves_the_rest_pending() {
    for (flags, rounds, pending) in [
        ("--limit 3", json!([[0, 1], [2]]), vec![3, 4, 5]),
        ("--only 5,osd.0", json!([[0], [5]]), vec![1, 2, 3, 4]),
        ("--host w1 --host w2.example --max-parallel 1", json!([[2], [3], [4], [5]]), vec![0, 1]),
        ("--stop-after 1s --pause 1h", json!([[0, 1]]), vec![2, 3, 4, 5]),
    ] {
        let sandbox = three_hosts();
        let report = sandbox.json(&format!("osd upgrade --to 19.2.3 --finalize {flags}"));
        assert_eq!(
            (&report["rounds"], ids(&report["pending"]), &report["finalized"]),
            (&rounds, pending.clone(), &json!(false))
        );
        let rest = sandbox.json("osd upgrade --to 19.2.3 --finalize");
        assert_eq!((&rest["upgraded"], &rest["finalized"]), (&json!(pending), &json!(true)));
    }
}

#[test]
fn a_named_roll_resumes_leaves_new_osds_alone_and_then_does_nothing() {
    let sandbox = three_hosts();
    let roll = |flags: &str| sandbox.json(&format!("osd upgrade --restart {flags}"))["upgraded"].clone();
    assert_eq!(roll("--roll kernel --limit 2"), json!([0, 1]));
    import(&sandbox, "osds: [{id: 6, host: w0, version: 18.2.4}]");
    assert_eq!(roll("--roll kernel"), json!([2, 3, 4, 5]));
    assert_eq!(roll("--roll kernel"), json!([]));
    assert_eq!(roll("--roll tuning --limit 3"), json!([0, 1, 6]));
    sandbox.run("osd upgrade --to 18.2.7 --roll tuning").exits(4).says("started with --restart");
}

#[test]
fn a_pool_with_no_copy_to_spare_is_refused_unless_forced() {
    for (hosts, pool) in [(3, "size: 2, minSize: 2"), (2, "size: 3, minSize: 2"), (6, "size: 6, minSize: 6")] {
        let sandbox = with_osds(hosts, &format!("{{name: roomy, size: 2, minSize: 1}}, {{name: tight, {pool}}}"));
        let before = state(&sandbox);
        sandbox.run("osd upgrade --to 18.2.7").exits(4).says("pool tight").says("no copy to spare");
        assert_eq!(state(&sandbox), before);
        let report = sandbox.run("-o json osd upgrade --to 18.2.7 --continue-if-unsafe=1,2").exits(6).says("UNSAFE");
        assert_eq!(report.json()["rounds"], json!([[1], [2]]));
        sandbox.ok("osd upgrade --to 18.2.7 --continue-if-unsafe");
    }
}

#[test]
fn osds_go_one_at_a_time_when_each_is_a_failure_domain_or_there_are_only_two() {
    let plan = |hosts, pool| with_osds(hosts, pool).json("osd upgrade --restart")["rounds"].clone();
    assert_eq!(plan(2, "{name: rbd, minSize: 1, failureDomain: osd}"), json!([[0], [1], [2], [3]]));
    assert_eq!(plan(1, "{name: rbd, size: 1}"), json!([[0], [1]]));
}

#[test]
fn an_impossible_version_is_refused_whatever_the_flags() {
    let sandbox = three_hosts();
    let refused =
        |to: &str| sandbox.run(&format!("osd upgrade --to {to} --skip-checks --continue-if-unsafe --only 0")).exits(4);
    refused("21.2.0").says("more than 2 major releases past");
    sandbox.ok("osd upgrade --to 20.2.0 --only 5");
    refused("19.2.3").says("osd.5 is on 20.2.0");
    sandbox.ok("osd upgrade --to 20.2.0");
    refused("21.2.0").says("which is reef");
    sandbox.ok("osd upgrade --to 20.2.0 --finalize").says("is tentacle");
    sandbox.ok("osd upgrade --to 21.2.0");
}

#[test]
fn unhealthy_pgs_hold_a_round_back_only_when_asked() {
    let sandbox = with_osds(4, "{name: rbd, size: 4, minSize: 2}");
    import(&sandbox, "osds: [{id: 7, up: false, held: true}]");
    let upgrade = |flags: &str| sandbox.run(&format!("osd upgrade --restart --dry-run {flags}"));
    upgrade("").exits(0);
    upgrade("--require-healthy-pgs").exits(4).says("not all PGs are healthy");
    upgrade("--require-healthy-pgs --pg-healthy-regex ^active").exits(0);
    upgrade("--require-healthy-pgs --skip-checks").exits(0).says("unchecked");
}

#[test]
fn only_keys_below_the_generation_are_rotated() {
    let sandbox = three_hosts();
    import(&sandbox, "osds: [{id: 0, keyGeneration: 2}, {id: 1, keyGeneration: 5}]");
    assert_eq!(sandbox.json("osd upgrade --to 18.2.4 --key-generation 2")["upgraded"], json!([2, 3, 4, 5]));
    let osds = sandbox.json("osd ls")["osds"].clone();
    assert_eq!((&osds[1]["keyGeneration"], &osds[2]["keyGeneration"]), (&json!(5), &json!(2)));
}

#[test]
fn a_second_run_is_turned_away_and_an_interrupt_says_how_to_resume() {
    let sandbox = three_hosts();
    let mut first = sandbox.command("osd upgrade --to 18.2.7 --pause 5m");
    let first = first.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("the first round is stored", 60, || state(&sandbox).contains("18.2.7"));
    let second = sandbox.run("osd upgrade --to 18.2.7");
    kill_process(Pid::from_child(&first), Signal::INT).unwrap();
    second.exits(5);
    Run::from_output("the first run".into(), &first.wait_with_output().unwrap())
        .exits(6)
        .says("the same command again");
    assert_eq!(sandbox.json("osd upgrade --to 18.2.7")["upgraded"], json!([2, 3, 4, 5]));
}

#[test]
fn bad_arguments_change_nothing() {
    let sandbox = three_hosts();
    let before = state(&sandbox);
    for flags in [
        "",
        "--to 18",
        "--to 18.2.7 --restart",
        "--restart --finalize",
        "--restart --limit 0",
        "--restart --max-parallel 0",
        "--restart --only ''",
        "--restart --continue-if-unsafe=",
        "--restart --restart-with ''",
        "--restart --pg-healthy-regex '('",
    ] {
        sandbox.run(&format!("osd upgrade {flags}")).exits(2);
    }
    for flags in ["--only 9", "--host w9", "--continue-if-unsafe=9"] {
        sandbox.run(&format!("osd upgrade --restart {flags}")).exits(3);
    }
    assert_eq!(state(&sandbox), before);
}

#[test]
fn a_repeated_restart_of_one_osd_says_why_it_does_nothing() {
    let sandbox = three_hosts();
    sandbox.ok("osd upgrade --restart --only 0").says("without any --only").never_says("start over");
    sandbox.ok("osd upgrade --restart --only 0").says("restarted 0 of 5").says("give --roll a new name");
}
