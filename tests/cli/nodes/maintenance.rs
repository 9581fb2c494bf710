//! `node maintenance`, and the plan of `node reboot`, on a state file.

use serde_json::json;

use crate::common::Sandbox;
use crate::common::contract::node;

/// Three hosts that are each a manager and have an OSD, and a worker that is cordoned.
pub fn converged() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "cluster.yaml",
        "nodes: [{hostname: m1, role: manager}, {hostname: m2, role: manager}, {hostname: m3, role: manager},
          {hostname: w1, availability: pause}]
tasks: [{id: web.1, node: m2, service: web}]
osds: [{id: 0, host: m1, version: 18.2.4}, {id: 1, host: m2, version: 18.2.4}, {id: 2, host: m3, version: 18.2.4}]
pools: [{name: rbd, size: 3, minSize: 2}]",
    );
    sandbox.ok("import cluster.yaml");
    sandbox
}

#[test]
fn a_maintenance_is_shown_with_its_message_and_its_end_undoes_only_its_start() {
    let sandbox = converged();
    let before = sandbox.read(sandbox.state_path().to_str().unwrap());
    sandbox.ok("node maintenance start m2 --dry-run").says("Would set noout on osd.1").says("2 of 3 managers left");
    assert_eq!(sandbox.read(sandbox.state_path().to_str().unwrap()), before);

    sandbox.ok("node maintenance start m2 -m 'new \x1b[2Jdisk'").says("no machine was touched");
    sandbox.ok("node maintenance start m2").says("Nothing to change");
    sandbox.ok("node maintenance start w1");
    sandbox.ok("node ls").says("MAINTENANCE").says(r"s: new \u{1b}[2Jdisk").never_says("\x1b");
    sandbox
        .ok("status --fail-on never")
        .says("m2 has been in maintenance for")
        .says("noout on osd.1")
        .never_says("left drained");
    assert_eq!(node(&sandbox, "m2")["maintenance"]["message"], "new \x1b[2Jdisk");
    assert_eq!(node(&sandbox, "m1").get("maintenance"), Some(&json!(null)));

    for name in ["m2", "w1"] {
        sandbox.ok(&format!("node maintenance end {name}"));
        sandbox.ok(&format!("node maintenance end {name}")).says("Nothing to change");
    }
    assert_eq!(["m2", "w1"].map(|name| node(&sandbox, name)["availability"].take()), ["active", "pause"]);
    sandbox.ok("status --fail-on never").never_says("noout").never_says("maintenance");
    sandbox.ok("history").says("started the maintenance of m2").says("ended the maintenance of w1");
}

#[test]
fn a_node_in_maintenance_counts_as_down_in_the_other_guards_but_is_not_removed_as_such() {
    let sandbox = converged();
    sandbox.ok("node maintenance start m2");
    sandbox.run("node maintenance start m3").exits(4).says("m2 is in maintenance").says("below min_size");
    sandbox.run("node maintenance start m3 --ignore-storage").exits(4).never_says("min_size");
    sandbox.run("node demote m3").exits(4).says("`daytwo node maintenance end m2`");
    sandbox.run("osd upgrade --to 18.2.7").exits(4).says("in maintenance");
    sandbox.ok("node update m3 --availability drain --dry-run").says("do not reboot m3");
    sandbox.ok("node maintenance start w1");
    sandbox.run("node promote w1").exits(4).says("counts as down");
    sandbox.run("node rm w1").exits(4).says("it is not down");
    sandbox.ok("node update w1 --availability active").says("still in maintenance");
}

#[test]
fn a_maintenance_ends_only_when_the_node_is_back_or_by_force_and_also_after_its_removal() {
    let sandbox = converged();
    sandbox.ok("node maintenance start m2");
    sandbox.ok("node update m2 --status down");
    sandbox.run("node maintenance end m2").exits(4).says("it is not ready").says("--force");
    sandbox.ok("snapshot copy.json");
    sandbox.ok("--state copy.json node maintenance end m2 --force").says("Unset noout on osd.1");
    sandbox.ok("node retire m2 --ignore-storage");
    sandbox.ok("node maintenance end m2").says("Unset noout on osd.1");
    sandbox.run("node maintenance end m2").exits(3);
}

#[test]
fn a_warning_says_when_ceph_knows_no_node_by_its_name() {
    let sandbox = Sandbox::new();
    sandbox.write("cluster.yaml", "{nodes: [{hostname: w1}], osds: [{id: 0, host: store1, version: 18.2.4}]}");
    sandbox.ok("import cluster.yaml");
    for line in ["node maintenance start w1 --dry-run", "node reboot --all --dry-run"] {
        sandbox.ok(line).says("no node has the name of a host of Ceph, such as store1");
        converged().ok(line).never_says("a host of Ceph");
    }
}

#[test]
fn a_listing_with_a_maintenance_is_imported_with_it() {
    let sandbox = converged();
    sandbox.ok("node maintenance start w1 -m why");
    sandbox.write("nodes.json", sandbox.ok("-o json node ls").stdout);
    sandbox.ok("--cluster copy import nodes.json");
    sandbox.ok("--cluster copy node maintenance end w1").says("back to pause");
}

#[test]
fn a_state_file_shows_the_plan_of_a_reboot_and_reboots_nothing() {
    let sandbox = converged();
    let line = "node reboot --all --before 'touch ran' --reboot-with 'touch ran'";
    assert_eq!(sandbox.json(&format!("{line} --dry-run"))["rebooted"], json!(["w1", "m2", "m3", "m1"]));
    sandbox
        .ok(&format!("{line} -f name=m2 --dry-run"))
        .says("2 of 3 managers left; 2 of 3 OSDs left")
        .says("1 task to move");
    sandbox.run(&format!("{line} --yes")).exits(4).says("only a state file");
    assert!(!sandbox.path("ran").exists());

    sandbox.ok("node update m3 --status down");
    let report = sandbox.run(&format!("-o json {line} --dry-run")).exits(4).json();
    assert_eq!([&report["rebooted"], &report["skipped"][0]["name"]], [&json!([]), &json!("m3")]);
    for (line, code) in [
        ("", 2),
        ("w1 --all", 2),
        ("--all --max-parallel 0", 2),
        ("--all --before ' '", 2),
        ("w9", 3),
        ("--all -f name=x", 3),
    ] {
        sandbox.run(&format!("node reboot --dry-run {line}")).exits(code);
    }
    sandbox.ok("block set all");
    for line in ["reboot w1 --dry-run", "maintenance start w1", "maintenance end w1"] {
        sandbox.run(&format!("node {line}")).exits(4).says("block");
    }
}

#[test]
fn a_repeated_start_is_refused_while_the_host_is_up_and_can_no_longer_be_spared() {
    let sandbox = converged();
    sandbox.ok("node maintenance start m2");
    sandbox.ok("node update m3 --status down");
    sandbox.run("node maintenance start m2").exits(4).says("m3 is unreachable").says("it stays in maintenance");
    assert!(node(&sandbox, "m2")["maintenance"].is_object());
}

#[test]
fn of_two_osd_hosts_only_one_at_a_time_may_pause_a_pool() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "cluster.yaml",
        "nodes: [{hostname: w1}, {hostname: w2}]
osds: [{id: 0, host: w1, version: 18.2.4}, {id: 1, host: w2, version: 18.2.4}]
pools: [{name: .mgr, size: 3, minSize: 2}, {name: rbd, size: 2, minSize: 1}]",
    );
    sandbox.ok("import cluster.yaml");
    assert_eq!(sandbox.json("node reboot --all --max-parallel 2 --dry-run")["rounds"][1]["nodes"], json!(["w2"]));
    sandbox.ok("node maintenance start w1").says("below min_size");
    sandbox.run("node maintenance start w2").exits(4);
}
