//! `daytwo import`.

use std::fs;

use serde_json::{Value, json};

use crate::common::contract::{hostnames, node};
use crate::common::{Run, Sandbox, as_people_save, in_tests};

#[test]
fn importing_again_changes_nothing() {
    let sandbox = Sandbox::with_inventory();
    let before = fs::read(sandbox.state_path()).unwrap();
    sandbox.ok("import inventory.yaml").says("Nothing to change");
    assert_eq!(fs::read(sandbox.state_path()).unwrap(), before);
}

#[test]
fn keys_that_an_entry_leaves_out_stay_as_they_are() {
    let sandbox = Sandbox::with_inventory();
    sandbox.ok("node promote w1");
    sandbox.write("more.yaml", "nodes: [{hostname: w1, base: debian@13}]");
    assert_eq!(sandbox.json("import more.yaml")["nodes"], json!({"added": 0, "updated": 1}));
    let w1 = node(&sandbox, "w1");
    assert_eq!([&w1["role"], &w1["base"], &w1["labels"]["zone"], &w1["version"]], ["manager", "debian@13", "a", "3"]);
}

#[test]
fn our_own_listing_imports_whole_in_both_formats() {
    let sandbox = Sandbox::with_inventory();
    for format in ["json", "yaml"] {
        let listing = sandbox.write("listing", sandbox.ok(&format!("-o {format} node ls")).stdout);
        let mut import = sandbox.command(&format!("--cluster {format} import -"));
        Run::of(import.stdin(fs::File::open(listing).unwrap())).exits(0);
        assert_eq!(sandbox.json(&format!("--cluster {format} node ls"))["nodes"], sandbox.json("node ls")["nodes"]);
    }
}

#[test]
fn the_engines_nodes_and_tasks_import_in_either_order() {
    let sandbox = Sandbox::new();
    let files = ["tasks", "nodes"].map(|name| in_tests(&format!("fixtures/swarm/{name}.json")));
    Run::of(sandbox.command("import").args(&files)).exits(0);
    Run::of(sandbox.command("import").args(&files)).exits(0).says("Nothing to change");
    assert_eq!(hostnames(&sandbox, "-f status=down"), ["node3", "node5"]);
    assert_ne!(sandbox.json("node ps node5")["tasks"], json!([]));
    sandbox.run("node demote node2").exits(4).says("majority");
}

#[test]
fn a_bad_entry_is_named_and_nothing_is_imported() {
    let sandbox = Sandbox::with_inventory();
    let before = fs::read(sandbox.state_path()).unwrap();
    sandbox.write("good.yaml", "nodes: [{hostname: fine}]");
    for (contents, place, cause) in [
        ("nodes:\n  - hostname: a\n    lables: {}", "line 3", "lables"),
        ("nodes:\n  - {hostname: a, role: boss}", "line 2", "boss"),
        (r#"{"nodes": [{"hostname": "a"}, {"hostname": "b", "rol": 1}]}"#, "nodes[1]", "rol"),
        (r#"{"nodes": [{"hostname": "a", "labels": {"v": 1.10}}]}"#, "nodes[0].labels.v", "quotes"),
        ("nodes: [{hostname: a}, {hostname: a}]", "nodes[1]", "same hostname"),
        ("nodes: [{id: 7, hostname: a}, {id: 7, hostname: b}]", "nodes[1]", "earlier entry"),
        ("nodes: [{hostname: ''}]", "nodes[0]", "empty"),
        ("nodes: [{hostname: a, hardware: mem=lots}]", "line 1", "lots"),
        ("tasks: [{id: t, node: nowhere, service: s}]", "tasks[0]", "no node nowhere"),
        ("nodez: []", "line 1", "nodez"),
        ("# nothing\n", "bad.yaml", "empty"),
    ] {
        sandbox.write("bad.yaml", contents);
        sandbox.run("import good.yaml bad.yaml").exits(1).says("bad.yaml").says(place).says(cause);
        assert_eq!(fs::read(sandbox.state_path()).unwrap(), before);
    }
}

#[test]
fn values_stay_as_they_were_typed() {
    let sandbox = Sandbox::new();
    sandbox
        .write("n.yaml", "\u{feff}nodes:\r\n- {id: 007, hostname: 1e3, labels: {v: 1.10, eu: no, on: true, bare: }}");
    sandbox.ok("import n.yaml");
    let node = node(&sandbox, "007");
    assert_eq!(node["hostname"], "1e3");
    assert_eq!(node["labels"], json!({"v": "1.10", "eu": "no", "on": "true", "bare": ""}));
}

#[test]
fn an_import_cannot_demote_the_last_manager() {
    let sandbox = Sandbox::with_inventory();
    sandbox.write("n.yaml", "nodes: [{hostname: cp1, role: worker}]");
    sandbox.run("import n.yaml").exits(4).says("demotes managers");
}

#[test]
fn what_may_not_have_been_meant_gets_a_warning() {
    let sandbox = Sandbox::with_inventory();
    sandbox.ok("node rm w4");
    sandbox.ok("node update w2 --label-add spare");
    sandbox.ok("import inventory.yaml").says("w4 was removed").says("w2 loses the labels spare");
    sandbox.write("n.yaml", "nodes: [{id: 0, hostname: other}, {id: 9, hostname: w1}, {hostname: w4, role: manager}]");
    sandbox.ok("import n.yaml").says("node 0 was cp1").says("not the only one called w1").says("no majority now");
    sandbox.write("n.yaml", "nodes: [{id: 3, hostname: ''}]");
    sandbox.run("import n.yaml").exits(1).says("hostname is empty");
}

#[test]
fn a_task_keeps_the_node_and_the_state_that_its_entry_leaves_out() {
    let sandbox = Sandbox::with_inventory();
    sandbox.write("t.yaml", "tasks: [{id: backup.1, service: backup}]");
    sandbox.ok("import t.yaml").says("Nothing to change");
}

/// The nodes and OSDs of a new cluster that has imported `contents`.
#[track_caller]
fn imported(contents: impl AsRef<[u8]>) -> [Value; 2] {
    let sandbox = Sandbox::new();
    sandbox.write("file", contents);
    sandbox.ok("import file");
    [sandbox.json("node ls")["nodes"].take(), sandbox.json("osd ls")["osds"].take()]
}

fn fixture(name: &str) -> Value {
    serde_json::from_slice(&fs::read(in_tests(&format!("fixtures/{name}.json"))).unwrap()).unwrap()
}

fn yaml(document: &Value) -> String {
    serde_saphyr::to_string(document).unwrap()
}

#[test]
fn an_inventory_reads_the_same_however_it_was_saved() {
    let clean = include_str!("../../fixtures/inventory.yaml");
    let expected = imported(clean);
    assert_eq!((&expected[0][0]["role"], &expected[0][4]["status"]), (&json!("manager"), &json!("down")));
    for saved in as_people_save(clean) {
        assert_eq!(imported(saved), expected);
    }
    let capitals =
        [(": manager", ": Manager"), (": down", ": DOWN"), (": running", ": Running"), (": host}", ": Host}")];
    assert_eq!(imported(capitals.iter().fold(clean.to_owned(), |text, (old, new)| text.replace(old, new))), expected);
}

#[test]
fn what_kubectl_and_docker_print_reads_the_same_as_yaml() {
    let first = fixture("kubernetes/node");
    let mut second = first.clone();
    (second["metadata"]["name"], second["metadata"]["uid"]) = (json!("007"), json!("1.10"));
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [first, second]});
    let expected = imported(list.to_string());
    assert_eq!((&expected[0][0]["hostname"], &expected[0][0]["id"]), (&json!("007"), &json!("1.10")));
    assert_eq!(imported(yaml(&list)), expected);
    assert_eq!(imported(format!("{}---\n{}---\n", yaml(&first), yaml(&second))), expected);

    let sandbox = Sandbox::new();
    for name in ["nodes", "tasks"] {
        let document = fixture(&format!("swarm/{name}"));
        sandbox.write("as.yaml", yaml(&document));
        sandbox.write("as.json", document.to_string());
        sandbox.ok("import as.yaml").says("added");
        sandbox.ok("import as.json").says("Nothing to change");
    }
}

#[test]
fn yaml_that_cannot_be_imported_is_told_why() {
    let sandbox = Sandbox::new();
    for (contents, cause) in [
        ("kind: List\nitems:\n- kind: Pod", "items[0]: it is a Pod, not a Node"),
        ("kind: Config\nusers: [{user: {token: SECRET}}]", "it is a Config, not a Node"),
        ("- ID: a\n  Spec: {Role: boss}", "node 1: Spec.Role"),
        ("- hostname: a", "under the key `nodes`"),
        ("formatVersion: 1", "it is a state file"),
        ("nodes: [{Hostname: a}]", "unknown field `Hostname`"),
        ("nodes: [{hostname: a}]\n---\nnodes: [{hostname: b}]", "2 YAML documents"),
        ("---\n---\n", "it is empty"),
    ] {
        sandbox.write("bad.yaml", contents);
        sandbox.run("import bad.yaml").exits(1).says(cause).never_says("SECRET");
    }
}
