//! What every source of nodes must do alike. Each backend's tests run this against the real thing.

use serde_json::{Value, json};

use super::{Run, Sandbox, eventually};

/// A cluster of ready nodes: the managers `node1` to `node3`, and the workers `node4` and `node5`.
/// daytwo talks to `node1`, which never fails.
pub trait Subject {
    /// Whether a worker can be made a manager.
    const PROMOTES_IN_PLACE: bool = true;

    /// Its default cluster is the subject.
    fn sandbox(&self) -> &Sandbox;

    /// Stops a node for good. The suite waits until daytwo shows it.
    fn fail(&self, hostname: &str);

    /// Makes a dead worker a manager without daytwo, so that it never joins the raft group.
    fn make_manager_outside_raft(&self, hostname: &str);

    /// Brings about a name that fits several nodes, and gives it. `None` where names are always unique.
    fn ambiguous_name(&self) -> Option<String>;
}

pub fn check<S: Subject>(subject: &S) {
    let cluster = subject.sandbox();
    finds_nodes(cluster);
    filters_nodes(cluster);
    updates_only_what_is_named(cluster);
    keeps_live_nodes_and_members(cluster);
    obeys_blocks(cluster);
    if S::PROMOTES_IN_PLACE {
        promotes_and_demotes(cluster);
    } else {
        refused(cluster, "node promote node4", 4).says("in place");
    }
    removes_a_dead_worker(subject);
    keeps_the_majority(subject);
    keeps_the_last_manager(cluster);
    if let Some(name) = subject.ambiguous_name() {
        cluster.run(&format!("node inspect {name}")).exits(2).says("could be any of");
    }
}

pub fn node(cluster: &Sandbox, name: &str) -> Value {
    cluster.json(&format!("node inspect {name}"))["nodes"][0].clone()
}

pub fn hostnames(cluster: &Sandbox, filters: &str) -> Vec<String> {
    let nodes = cluster.json(&format!("node ls {filters}"));
    nodes["nodes"].as_array().unwrap().iter().map(|node| node["hostname"].as_str().unwrap().to_owned()).collect()
}

/// The command, its dry run and its rehearsal on a snapshot all give `code`, and change nothing.
#[track_caller]
fn refused(cluster: &Sandbox, line: &str, code: i32) -> Run {
    let specs = || -> Vec<Value> {
        let spec = |node: &Value| json!([node["id"], node["desiredRole"], node["availability"], node["labels"]]);
        cluster.json("node ls")["nodes"].as_array().unwrap().iter().map(spec).collect()
    };
    let before = specs();
    cluster.ok("snapshot rehearsal.json");
    cluster.run(&format!("--state rehearsal.json {line}")).exits(code);
    cluster.run(&format!("{line} --dry-run")).exits(code);
    let run = cluster.run(line).exits(code);
    assert_eq!(specs(), before, "{line} changed something");
    run
}

fn await_node(cluster: &Sandbox, hostname: &str, what: &str, holds: impl Fn(&Value) -> bool) {
    eventually(&format!("{hostname} is {what}"), 120, || {
        let run = cluster.run(&format!("-o json node inspect {hostname}"));
        run.code == Some(0) && holds(&run.json()["nodes"][0])
    });
}

fn finds_nodes(cluster: &Sandbox) {
    assert_eq!(hostnames(cluster, ""), ["node1", "node2", "node3", "node4", "node5"]);
    let worker = node(cluster, "node4");
    let id = worker["id"].as_str().unwrap();
    assert_eq!(node(cluster, id)["hostname"], "node4");
    if id != "node4" {
        assert_eq!(node(cluster, &id[..id.len() - 1])["hostname"], "node4");
    }
    assert_eq!([&worker["role"], &worker["status"], &worker["availability"]], ["worker", "ready", "active"]);
    assert!(worker["manager"].is_null() && worker["version"].is_string());
    let managers = ["node1", "node2", "node3"].map(|name| node(cluster, name)["manager"].clone());
    assert_eq!(managers.iter().filter(|manager| manager["leader"] == true).count(), 1);
    assert!(managers.iter().all(|manager| manager["reachability"] == "reachable" && manager["address"] != ""));
    cluster.run("node inspect ''").exits(2);
    cluster.run("node inspect no-such-node").exits(3);
    refused(cluster, "node update no-such-node --availability pause", 3);
}

fn filters_nodes(cluster: &Sandbox) {
    cluster.ok("node update node4 --label-add disk=ssd --label-add rack=7");
    cluster.ok("node update node5 --label-add disk=hdd");
    assert_eq!(hostnames(cluster, "-f role=worker"), ["node4", "node5"]);
    assert_eq!(hostnames(cluster, "-f name=node -f role=MANAGER"), ["node1", "node2", "node3"]);
    assert_eq!(hostnames(cluster, "-f hostname=node1 -f hostname=node5"), ["node1", "node5"]);
    assert_eq!(hostnames(cluster, "-f node.label=disk"), ["node4", "node5"]);
    assert_eq!(hostnames(cluster, "-f node.label=disk -f node.label=rack=7"), ["node4"]);
    assert_eq!(hostnames(cluster, "-f status=ready -f availability=active -f node.label=disk=hdd"), ["node5"]);
    for nothing in ["-f hostname=node", "-f name=ode", "-f label=rack", "-f status=down"] {
        assert_eq!(hostnames(cluster, nothing), [""; 0], "{nothing}");
    }
    cluster.run("node ls -f colour=red").exits(2);
}

fn updates_only_what_is_named(cluster: &Sandbox) {
    let stale = node(cluster, "node4")["version"].as_str().unwrap().to_owned();
    cluster.ok("node update node4 --availability pause --dry-run").says("nothing was changed");
    assert_eq!(node(cluster, "node4")["availability"], "active");
    cluster.ok("node update node4 --availability pause");
    let paused = node(cluster, "node4");
    assert_eq!([&paused["availability"], &paused["labels"]["disk"], &paused["role"]], ["pause", "ssd", "worker"]);
    refused(cluster, &format!("node update node4 --label-rm rack --if-version {stale}"), 5);
    refused(cluster, "node update node4 --label-rm no-such-label", 3);
    // A node that reports its status may change version by itself.
    eventually("an update at the current version is taken", 30, || {
        let current = node(cluster, "node4")["version"].as_str().unwrap().to_owned();
        cluster.run(&format!("node update node4 --label-rm rack --if-version {current}")).code == Some(0)
    });
    cluster.ok("node update node4 --availability drain --wait");
    assert_eq!(node(cluster, "node4")["availability"], "drain");
    cluster.ok("node update node4 --availability active");
    let active = node(cluster, "node4");
    assert!(active["availability"] == "active" && active["labels"]["rack"].is_null());
    for no_change in ["node demote node4", "node promote node2", "node update node4 --label-add disk=ssd"] {
        assert_eq!(cluster.json(no_change)["changes"], json!([]), "{no_change}");
    }
}

fn keeps_live_nodes_and_members(cluster: &Sandbox) {
    refused(cluster, "node rm node4", 4).says("--force");
    refused(cluster, "node rm node2 --force", 4).says("node demote");
    refused(cluster, "node rm node4 node2 --force", 4);
    refused(cluster, "node demote node1 node2 node3", 4).says("it is the last");
}

fn obeys_blocks(cluster: &Sandbox) {
    cluster.ok("block set remove -m 'ask first'");
    refused(cluster, "node rm node4 --force", 4).says("ask first");
    refused(cluster, "node retire node4 --yes", 4).says("ask first");
    cluster.ok("node update node4 --label-add blocked=no");
    cluster.ok("block set all -m freeze");
    refused(cluster, "node update node4 --label-rm blocked", 4).says("freeze");
    refused(cluster, "node demote node3", 4).says("freeze");
    cluster.ok("block unset all");
    cluster.ok("block unset remove");
}

fn promotes_and_demotes(cluster: &Sandbox) {
    cluster.ok("node promote node4").says("before: 3 of 3 managers").says("after:  4 of 4 managers").says("even");
    assert_eq!(node(cluster, "node4")["manager"]["reachability"], "reachable");
    let quorum = &cluster.json("node demote node4")["quorum"];
    assert_eq!([&quorum["before"]["members"], &quorum["after"]["members"]], [4, 3]);
    assert!(node(cluster, "node4")["manager"].is_null());
}

fn removes_a_dead_worker(subject: &impl Subject) {
    let cluster = subject.sandbox();
    subject.fail("node5");
    await_node(cluster, "node5", "down", |node| node["status"] == "down");
    refused(cluster, "node promote node5", 4);
    subject.make_manager_outside_raft("node5");
    await_node(cluster, "node5", "a manager", |node| node["desiredRole"] == "manager");
    cluster.ok("node ls").says("stuck");
    refused(cluster, "node demote node5", 3).says("not a member of");
    cluster.ok("node rm node5");
    cluster.run("node rm node5").exits(3);
}

fn keeps_the_majority(subject: &impl Subject) {
    let cluster = subject.sandbox();
    subject.fail("node3");
    await_node(cluster, "node3", "down and unreachable", |node| {
        node["status"] == "down" && node["manager"]["reachability"] == "unreachable"
    });
    await_node(cluster, "node2", "ready", |node| node["status"] == "ready");
    refused(cluster, "node demote node2", 4).says("majority").says("node3");
    refused(cluster, "node retire node2 --yes", 4).says("majority");
    refused(cluster, "node rm node3 --force", 4);
    cluster.ok("node retire node3 --yes").says("after:  2 of 2");
    assert_eq!(hostnames(cluster, ""), ["node1", "node2", "node4"]);
}

fn keeps_the_last_manager(cluster: &Sandbox) {
    cluster.ok("node demote node2").says("after:  1 of 1");
    refused(cluster, "node demote node1", 4).says("it is the last");
    refused(cluster, "node retire node1 --yes", 4).says("it is the last");
    cluster.ok("node rm node2 --force");
    assert_eq!(hostnames(cluster, ""), ["node1", "node4"]);
    let history = cluster.json("history");
    let last = history["history"].as_array().unwrap().last().unwrap();
    assert_eq!([&last["command"], &last["outcome"]], ["node rm", "done"]);
}
