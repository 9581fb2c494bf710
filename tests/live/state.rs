//! The state file under kills and full disks, and the status under Prometheus's own checker.

use std::fs;

use serde_json::Value;

use crate::common::contract::hostnames;
use crate::common::{Run, Sandbox};
use crate::faults::{Fault, changing_calls, run_with_fault};

const REMOVAL: &str = "node rm w4";

/// Everything that a removal changes.
fn seen(sandbox: &Sandbox) -> (usize, usize, usize, Value) {
    let length = |line: &str, key: &str| sandbox.json(line)[key].as_array().unwrap().len();
    let task = sandbox.json("node ps w4")["tasks"][1]["state"].clone();
    (hostnames(sandbox, "").len(), length("node blacklist", "blacklist"), length("history", "history"), task)
}

#[test]
fn a_kill_or_a_full_disk_at_any_call_leaves_the_old_state_or_the_new_one() {
    let traced = Sandbox::with_inventory();
    let old = seen(&traced);
    let calls = changing_calls(&traced, REMOVAL);
    let new = seen(&traced);
    assert!(old != new && calls.len() >= 6, "{calls:?}");
    for call in &calls {
        for fault in [Fault::Kill, Fault::DiskFull] {
            let sandbox = Sandbox::with_inventory();
            let run = run_with_fault(&sandbox, REMOVAL, call, fault);
            let after = seen(&sandbox);
            assert!(after == new || (after == old && run.code != Some(0)), "{fault:?} at {call:?}: {after:?}\n{run}");
            sandbox.run(REMOVAL).exits(if after == old { 0 } else { 3 });
            assert_eq!(seen(&sandbox), new);
            sandbox.ok("--state .local/state/daytwo/default.json.bak node ls");
        }
    }
}

#[test]
fn promtool_accepts_the_status_metrics() {
    let sandbox = Sandbox::new().without_env("DAYTWO_CERT_DIR").with_env("DAYTWO_STATE", "daytwo-demo/demo.json");
    sandbox.ok("demo");
    sandbox.ok("node update w3 --status down");
    let metrics = sandbox.run("-o prometheus status").exits(10).says("daytwo_ceph_check{").stdout;
    let file = fs::File::open(sandbox.write("metrics", metrics)).unwrap();
    Run::of(sandbox.program("promtool").args(["check", "metrics"]).stdin(file)).exits(0);
}
