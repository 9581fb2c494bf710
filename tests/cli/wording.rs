//! Each kind of cluster is described in its own words.

use serde_json::{Value, json};

use crate::common::{Run, Sandbox};

/// Not among a kubeadm operator's words.
const SWARM_WORDS: [&str; 4] = ["manager", "raft", "engine", "swarm"];

/// A snapshot whose control plane is `node1`, `node2` and the unreachable `node3`, after `edit` has changed its nodes.
pub fn snapshot(system: &str, edit: impl FnOnce(&mut Value)) -> Sandbox {
    let mut state: Value = serde_json::from_str(include_str!("../fixtures/state/v1-snapshot.json")).unwrap();
    let fleet = &mut state["fleet"];
    fleet["system"] = json!(system);
    let nodes = fleet["nodes"].as_array_mut().unwrap();
    nodes.sort_by_key(|node| node["hostname"].to_string());
    nodes.iter_mut().for_each(|node| node["engineLabels"] = json!({}));
    edit(fleet);
    let sandbox = Sandbox::new().with_env("DAYTWO_STATE", "copy.json");
    sandbox.write("copy.json", state.to_string());
    sandbox
}

/// Sets some keys of `nodeN`.
fn set(fleet: &mut Value, number: usize, keys: &Value) {
    fleet["nodes"][number - 1].as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
}

type Edit = fn(&mut Value);

/// Every state that a control plane can be in: how to get there, and what `node ls` and `status` then say.
pub const STATES: [(Edit, &str, &str); 12] = [
    (|_| {}, "Unreachable", "node3 has an unreachable etcd member"),
    (
        |fleet| set(fleet, 3, &json!({"status": "ready", "manager": {"reachability": "reachable"}})),
        "Reachable",
        "3 of 3 etcd members reachable",
    ),
    (|fleet| set(fleet, 3, &json!({"manager": {"reachability": "reachable"}})), "Down", "2 nodes down"),
    (|fleet| set(fleet, 2, &json!({"manager": {}})), "Unknown", "etcd has no majority: 1 of 3 etcd members"),
    (|fleet| set(fleet, 3, &json!({"manager": {"learner": true}})), "Learner", "node3 is an etcd learner"),
    (|fleet| set(fleet, 3, &json!({"manager": null})), "Missing", "node3 is a control-plane node with no etcd member"),
    (
        |fleet| set(fleet, 3, &json!({"memberOnly": true})),
        "(no node)",
        "node3 is an etcd member with no Kubernetes node",
    ),
    (|fleet| set(fleet, 3, &json!({"desiredRole": "worker"})), "(demoting)", "node3 is only partly demoted"),
    (|fleet| set(fleet, 2, &json!({"role": "worker"})), "join of node2", "no control-plane label"),
    (|fleet| without_members(fleet, json!({"unreadable": "timed out"})), "Unknown", "cannot list the etcd members"),
    (|fleet| without_members(fleet, json!("external")), "External", "etcd is external"),
    (|fleet| drop(fleet["nodes"].as_array_mut().unwrap().drain(..3)), "ETCD MEMBER", "etcd has no voting members"),
];

fn without_members(fleet: &mut Value, etcd: Value) {
    fleet["raft"] = etcd;
    (1..=3).for_each(|number| set(fleet, number, &json!({"manager": null})));
}

const COMMANDS: &[&str] = &[
    "status",
    "-o prometheus status",
    "node ls",
    "node ls -f role",
    "node inspect node1 node2 node3 node4",
    "node ps node3 node5",
    "node blacklist",
    "node update node4 --label-add node-role.kubernetes.io/control-plane",
    "import demote-one.yaml",
    "import demote-all.yaml",
    "import lose-majority.yaml",
    "node add node6 --role manager",
    "node update node3 --status ready",
    "node update node3 --availability drain --wait",
    "node promote node4",
    "node demote node2",
    "node demote node3",
    "node demote node3 --dry-run",
    "node demote node3 node2 node1",
    "node rm node3 --force",
    "node rm node4",
    "node maintenance start node2",
    "node maintenance start node3",
    "node reboot --all --dry-run",
    "node retire node2",
    "node retire node3",
    "ha enable",
    "ha enable -n 1",
    "ha enable -n 4",
    "ha enable -n 5",
    "ha enable -n 5 --dry-run --to host=cp4,host=cp5,host=cp6",
    "ha enable -n 5 --provision-with true",
    "ha enable -n 5 --to node4",
    "ha enable --to lxd:1",
];

#[test]
fn on_kubernetes_nothing_is_said_in_swarms_words() {
    let mut wrong = std::collections::BTreeSet::new();
    for (edit, ..) in STATES {
        let sandbox = snapshot("kubernetes", edit);
        let worker = |number: usize| json!({"hostname": format!("node{number}"), "role": "worker"});
        sandbox.write("demote-one.yaml", json!({"nodes": [worker(3)]}).to_string());
        sandbox.write("demote-all.yaml", json!({"nodes": [worker(1), worker(2), worker(3)]}).to_string());
        sandbox.write("lose-majority.yaml", "nodes: [{hostname: node2, status: down}]");
        let state = sandbox.read("copy.json");
        for line in COMMANDS {
            sandbox.write("copy.json", &state);
            let run = sandbox.run(line);
            // The hostname `manager-N` of a new machine is data: scripts get it as `DAYTWO_NODE`.
            let said = [run.stdout, run.stderr, sandbox.ok("history").stdout].concat().replace("manager-", "");
            let is_wrong = |said: &&str| SWARM_WORDS.iter().any(|word| said.to_lowercase().contains(word));
            wrong.extend(said.lines().filter(is_wrong).map(|said| format!("{line}: {said}")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn on_kubernetes_each_state_of_the_control_plane_is_named() {
    for (edit, listed, found) in STATES {
        let sandbox = snapshot("kubernetes", edit);
        sandbox.ok("node ls").says(listed);
        sandbox.ok("status --fail-on never").says(found);
    }
}

#[test]
fn on_kubernetes_a_plan_that_cannot_work_speaks_of_control_plane_nodes() {
    let sandbox = snapshot("kubernetes", |_| {});
    sandbox.run("ha enable -n 1").exits(4).says("there are 3 control-plane nodes");
    sandbox.run("ha enable").exits(6).says("node3 is unreachable: it counts toward the 3 control-plane nodes");
    let sandbox = snapshot("kubernetes", |fleet| set(fleet, 1, &json!({"addresses": ["10.0.0.1", "10.0.0.2"]})));
    sandbox.run("ha enable").exits(4).says("each control-plane node needs exactly one peer address");
}

#[test]
fn a_swarm_keeps_dockers_words_and_columns() {
    let sandbox = snapshot("swarm", |_| {});
    let listing = sandbox.ok("node ls").stdout;
    let header: Vec<_> = listing.lines().next().unwrap().split("  ").map(str::trim).filter(|c| !c.is_empty()).collect();
    assert_eq!(header, ["ID", "HOSTNAME", "STATUS", "AVAILABILITY", "MANAGER STATUS", "ENGINE VERSION"]);
    sandbox.ok("status --fail-on never").says("2 of 3 managers reachable").never_says("etcd");
    sandbox.ok("node inspect node1").says("Manager status:").never_says("etcd");
}

#[test]
fn status_fits_a_terminal_of_80_columns() {
    let image = "registry.example/ceph/ceph:v18.2.7-20250506";
    let sandbox = snapshot("kubernetes", |_| {});
    let mut state: Value = serde_json::from_str(&sandbox.read("copy.json")).unwrap();
    state["storage"]["lastUpgrade"] = json!({"version": "18.2.7", "image": image});
    sandbox.write("copy.json", state.to_string());
    let on_a_terminal = format!("stty cols 80; NO_COLOR=1 '{}' status --fail-on never", crate::common::DAYTWO);
    let run = Run::of(sandbox.program("script").args(["-qec", &on_a_terminal, "/dev/null"]));
    let run = run.exits(0).says(image).says("`daytwo --state copy.json node retire node3`");
    assert_eq!(run.stdout.lines().filter(|line| line.chars().count() > 80).collect::<Vec<_>>(), [""; 0]);
}
