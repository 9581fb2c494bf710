//! `daytwo status` and `daytwo demo`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::common::{Run, Sandbox};

/// The demo's cluster, as the one that commands choose.
fn healthy() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("demo");
    sandbox.without_env("DAYTWO_CERT_DIR").with_env("DAYTWO_STATE", "daytwo-demo/demo.json")
}

fn status(sandbox: &Sandbox, code: i32) -> Value {
    sandbox.run("-o json status").exits(code).json()
}

#[test]
fn the_demo_renews_what_is_due_and_can_be_run_again() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        sandbox.ok("demo").says("apiserver").says("warning").says("Cluster demo: ok");
    }
    let next = sandbox.json("demo")["next"].clone();
    let run = |line: &Value| Run::of(sandbox.program("/bin/sh").args(["-c", line.as_str().unwrap()])).code.unwrap();
    assert_eq!(next.as_array().unwrap().iter().map(run).collect::<Vec<_>>(), [0, 0, 4, 0, 0, 4, 0, 0, 0]);
    let quiet = sandbox.ok("--quiet demo");
    assert_eq!((&*quiet.stdout, &*quiet.stderr), ("", ""));
}

#[test]
fn the_demo_leaves_a_directory_of_other_files_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("etc/kubernetes/pki/ca.key", "precious");
    sandbox.run("demo etc").exits(4);
    assert_eq!(sandbox.read("etc/kubernetes/pki/ca.key"), "precious");
}

#[test]
fn a_healthy_cluster_shows_every_part_and_is_silent_under_quiet() {
    let sandbox = healthy();
    let report = status(&sandbox, 0);
    assert_eq!(report["nodes"], json!({"total": 5, "ready": 5}));
    assert_eq!(report["quorum"], json!({"members": 1, "reachable": 1, "failuresTolerated": 0}));
    assert_eq!(
        [&report["status"], &report["ceph"]["health"], &report["certificates"]["status"]],
        ["ok", "HEALTH_OK", "ok"]
    );
    assert_eq!([&report["ceph"]["condition"]["type"], &report["ceph"]["condition"]["status"]], ["Ready", "True"]);
    let quiet = sandbox.ok("--quiet status");
    assert_eq!((&*quiet.stdout, &*quiet.stderr), ("", ""));
    sandbox.ok("-o prometheus status").says("daytwo_nodes_ready{cluster_name=\"demo\"} 5");
}

#[test]
fn a_down_node_takes_its_osds_down_and_the_change_is_remembered() {
    let sandbox = healthy();
    sandbox.ok("node update w3 --status down");
    let (first, second) = (status(&sandbox, 10), status(&sandbox, 10));
    assert_eq!([&first["ceph"]["health"], &first["ceph"]["previousHealth"]], ["HEALTH_WARN", "HEALTH_OK"]);
    assert_eq!(first["ceph"]["details"]["OSD_DOWN"]["severity"], "HEALTH_WARN");
    assert_eq!(
        [&second["ceph"]["lastChanged"], &second["ceph"]["previousHealth"]],
        [&first["ceph"]["lastChecked"], &json!("HEALTH_OK")]
    );
    sandbox.ok("status --fail-on critical").says("1 node down: w3");
    sandbox.ok("node update w2 --status down");
    assert_eq!(status(&sandbox, 11)["ceph"]["health"], "HEALTH_ERR");
    sandbox.ok("status --fail-on never");
}

#[test]
fn a_down_node_or_an_unreachable_member_warns_and_a_lost_majority_is_critical() {
    let sandbox = healthy();
    sandbox.ok("node update w4 --status down");
    sandbox.run("status").exits(10);
    sandbox.write("m.yaml", "nodes: [{hostname: w4, status: ready}, {hostname: cp2, role: manager}]");
    sandbox.ok("import m.yaml");
    sandbox.write("m.yaml", "nodes: [{hostname: cp3, role: manager, manager: {reachability: unreachable}}]");
    sandbox.ok("import m.yaml");
    sandbox
        .run("status")
        .exits(10)
        .says("cp3 is unreachable")
        .says("daytwo --state daytwo-demo/demo.json node retire cp3");
    sandbox.ok("node update cp2 --status down");
    sandbox.run("status").exits(11).says("no majority").never_says("node retire");
}

#[test]
fn an_upgrade_and_a_check_keep_each_others_record() {
    let sandbox = healthy();
    sandbox.ok("node update w3 --status down");
    status(&sandbox, 10);
    sandbox.ok("node update w3 --status ready");
    status(&sandbox, 0);
    sandbox.ok("osd upgrade --to 18.2.7");
    for _ in 0..2 {
        let ceph = &status(&sandbox, 0)["ceph"];
        assert_eq!([&ceph["lastUpgrade"]["version"], &ceph["previousHealth"]], ["18.2.7", "HEALTH_WARN"]);
    }
}

#[test]
fn one_source_failing_leaves_the_others() {
    let sandbox = healthy();
    sandbox.write("daytwo-demo/kubernetes/pki/apiserver.crt", "damaged");
    let report = status(&sandbox, 11);
    assert_eq!([&report["certificates"]["status"], &report["ceph"]["health"]], ["critical", "HEALTH_OK"]);
    sandbox.ok("config set cert-dir nowhere");
    let report = status(&sandbox, 11);
    assert_eq!([&report["certificates"], &report["nodes"]["ready"]], [&Value::Null, &json!(5)]);
}

#[test]
fn without_a_state_file_it_checks_certificates_and_lists_the_rest() {
    let sandbox = healthy().without_env("DAYTWO_STATE").with_env("DAYTWO_CERT_DIR", "daytwo-demo/kubernetes/pki");
    let report = status(&sandbox, 0);
    assert!(report["nodes"].is_null() && report["quorum"].is_null() && report["ceph"].is_null());
    assert_eq!([&report["notChecked"][0]["area"], &report["notChecked"][1]["area"]], ["nodes", "storage"]);
    sandbox.run("--cluster mistyped status").exits(10).says("no state file");
    sandbox.write("broken.json", "{");
    sandbox.run("--state broken.json status").exits(11).says("damaged").says("expires first");
}

#[test]
fn a_check_that_cannot_be_recorded_says_so_and_still_answers() {
    let sandbox = healthy();
    // Unlike a mode, this stops root as well.
    std::fs::remove_file(sandbox.path("daytwo-demo/.demo.json.lock")).unwrap();
    std::fs::create_dir(sandbox.path("daytwo-demo/.demo.json.lock")).unwrap();
    let report = sandbox.ok("-o json status").says("could not be recorded").json();
    assert_eq!([&report["ceph"]["health"], &report["ceph"]["recorded"]], [&json!("HEALTH_OK"), &json!(false)]);
}

/// Reads `checks` reports from a watch, then stops it with a signal.
fn watch(sandbox: &Sandbox, flags: &str, checks: usize) -> Run {
    let mut command = sandbox.command(&format!("-o json status --watch {flags}"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for _ in 0..checks {
        assert_eq!(serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["status"], "ok");
    }
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    Run::from_output("status --watch".into(), &child.wait_with_output().unwrap()).exits(0)
}

#[test]
fn a_watch_checks_at_once_and_takes_its_interval_from_the_flag_the_variable_or_the_setting() {
    let sandbox = healthy();
    watch(&sandbox, "", 1).says("every 1m");
    sandbox.ok("config set status-interval 2h");
    watch(&sandbox, "", 1).says("every 2h");
    let sandbox = sandbox.with_env("DAYTWO_STATUS_INTERVAL", "3h");
    watch(&sandbox, "", 1).says("every 3h");
    watch(&sandbox, "--interval 1s", 2).says("every 1s");
    let sandbox = sandbox.with_env("DAYTWO_STATUS_INTERVAL", "soon");
    watch(&sandbox, "", 1).says("DAYTWO_STATUS_INTERVAL is ignored").says("every 2h");
}

#[test]
fn healing_needs_rook() {
    healthy().run("status --heal").exits(2).says("--rook");
}
