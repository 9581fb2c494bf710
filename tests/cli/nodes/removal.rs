//! What a removal leaves behind, and what it may not take.

use serde_json::{Value, json};

use super::with_nodes;
use crate::common::Sandbox;

#[test]
fn removal_blacklists_the_id_and_orphans_only_unfinished_tasks() {
    let sandbox = Sandbox::with_inventory();
    sandbox.ok("node rm w4");
    let tasks = sandbox.json("node ps w4")["tasks"].clone();
    assert_eq!(
        tasks,
        json!([
            {"id": "backup.1", "node": "4", "service": "backup", "state": "complete"},
            {"id": "web.2", "node": "4", "service": "web", "state": "orphaned"},
        ])
    );
    assert_eq!(sandbox.json("node ps w1")["tasks"][0]["state"], "running");
    let entry = &sandbox.json("node blacklist")["blacklist"][0];
    assert_eq!([&entry["id"], &entry["hostname"], &entry["expiry"]], [&json!("4"), &json!("w4"), &Value::Null]);
    sandbox.write("back.yaml", "nodes: [{id: 4, hostname: w4}]");
    sandbox.run("import back.yaml").exits(4).says("blacklisted");
    assert_eq!(sandbox.json("node add w4")["changes"][0]["id"], "5");
}

#[test]
fn neither_a_number_nor_a_removed_name_is_taken_as_the_start_of_an_id() {
    let sandbox = with_nodes("{id: a, hostname: x}, {id: ab, hostname: y}, {id: 17, hostname: z, status: down}");
    sandbox.ok("node rm a --force");
    sandbox.run("node rm a --force").exits(3);
    sandbox.run("node rm 1").exits(3);
}

#[test]
fn a_node_of_unknown_status_needs_force() {
    let sandbox = with_nodes("{hostname: a, status: unknown}");
    sandbox.run("node rm a").exits(4).says("unknown");
    sandbox.ok("node rm a --force");
}

#[test]
fn a_certificate_is_blacklisted_until_it_ends() {
    let sandbox = Sandbox::new();
    sandbox.ok("certs init --cert-dir k/pki --node-name cp --key-algorithm ECDSA-P256");
    sandbox.ok("init");
    sandbox.ok("node add a --cert k/pki/apiserver.crt");
    sandbox.ok("node rm a --force");
    let scanned = sandbox.json("certs scan k/pki/apiserver.crt");
    assert_eq!(sandbox.json("node blacklist")["blacklist"][0]["expiry"], scanned["certificates"][0]["expirationDate"]);
    sandbox.run("node add b --cert k/pki/apiserver.crt").exits(4).says("its certificate was blacklisted");
    sandbox.write("k/nodes.yaml", "nodes: [{hostname: b, certificate: pki/apiserver.crt}]");
    sandbox.run("import k/nodes.yaml").exits(4).says("its certificate was blacklisted");
    sandbox.run("node add b --cert k/pki/apiserver.key").exits(1).never_says("PRIVATE KEY-----");
}

#[test]
fn a_node_whose_osds_are_needed_stays_even_with_force() {
    let sandbox = Sandbox::with_inventory();
    let before = std::fs::read(sandbox.state_path()).unwrap();
    sandbox.run("node rm w3 --force").exits(4).says("--ignore-storage");
    sandbox.run("node retire w3").exits(4).says("--ignore-storage");
    assert_eq!(std::fs::read(sandbox.state_path()).unwrap(), before);
    sandbox.ok("node retire w3 --ignore-storage").says("Set w3 to drain").says("Removed w3");
}

#[test]
fn several_nodes_go_in_the_order_given_each_once_and_with_their_own_tasks() {
    let sandbox = Sandbox::with_inventory();
    let hostnames = |list: &Value| json!(list.as_array().unwrap().iter().map(|it| &it["hostname"]).collect::<Vec<_>>());
    let report = sandbox.json("node rm w4 w1 4 --force --ignore-storage");
    assert_eq!(hostnames(&report["changes"]), json!(["w4", "w1"]));
    assert_eq!(hostnames(&sandbox.json("node blacklist")["blacklist"]), json!(["w4", "w1"]));
    assert_eq!(hostnames(&sandbox.json("node ls")["nodes"]), json!(["cp1", "w2", "w3"]));
    let tasks = sandbox.json("node ps w1 w4")["tasks"].take();
    let states: Vec<_> = tasks.as_array().unwrap().iter().map(|task| &task["state"]).collect();
    assert_eq!(states, ["complete", "orphaned", "orphaned"]);
}
