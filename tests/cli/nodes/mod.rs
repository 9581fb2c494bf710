//! `daytwo node` on a state file.

pub mod maintenance;
mod removal;

use serde_json::json;

use crate::common::Sandbox;
use crate::common::contract::{self, Subject, hostnames, node};

struct Record(Sandbox);

impl Subject for Record {
    fn sandbox(&self) -> &Sandbox {
        &self.0
    }

    fn fail(&self, hostname: &str) {
        self.0.ok(&format!("node update {hostname} --status down"));
    }

    fn make_manager_outside_raft(&self, hostname: &str) {
        import(&self.0, &format!("{{hostname: {hostname}, role: manager, manager: null}}"));
    }

    fn ambiguous_name(&self) -> Option<String> {
        Some("id-".into())
    }
}

fn import(sandbox: &Sandbox, nodes: &str) {
    sandbox.write("nodes.yaml", format!("nodes: [{nodes}]"));
    sandbox.ok("import nodes.yaml");
}

fn with_nodes(nodes: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    import(&sandbox, nodes);
    sandbox
}

#[test]
fn the_record_keeps_the_contract() {
    let entry = |n: u8| {
        let role = if n <= 3 { "manager" } else { "worker" };
        format!("{{id: id-{n}x, hostname: node{n}, role: {role}, addresses: [10.0.0.{n}]}}")
    };
    contract::check(&Record(with_nodes(&[5, 4, 3, 2, 1].map(entry).join(", "))));
}

#[test]
fn the_table_has_dockers_columns_and_sorts_numbers_by_value() {
    let sandbox = with_nodes("{hostname: n10}, {hostname: n2, role: manager}, {hostname: n1, status: down}");
    let expected = "\
ID   HOSTNAME   STATUS   AVAILABILITY   MANAGER STATUS   ENGINE VERSION
2    n1         Down     Active
1    n2         Ready    Active         Leader
0    n10        Ready    Active
";
    assert_eq!(sandbox.ok("node ls").says("cluster default (state file)").stdout, expected);
    assert_eq!(sandbox.ok("--quiet node ls -q -f status=ready").stdout, "1\n0\n");
}

#[test]
fn an_id_wins_over_a_hostname_and_a_hostname_over_the_start_of_an_id() {
    let sandbox = with_nodes("{id: a, hostname: x}, {id: b1, hostname: a}, {id: c1, hostname: b}");
    assert_eq!(["a", "b", "c"].map(|name| node(&sandbox, name)["id"].clone()), ["a", "c1", "c1"]);
}

#[test]
fn two_nodes_with_one_hostname_are_listed_as_candidates() {
    let sandbox = with_nodes("{id: old, hostname: w, status: down}, {id: new, hostname: w}");
    sandbox.run("node rm w").exits(2).says("old (w, down)").says("new (w, ready)");
}

#[test]
fn engine_labels_and_node_labels_are_filtered_apart() {
    let sandbox = Sandbox::with_inventory();
    assert_eq!(hostnames(&sandbox, "-f label=disk=ssd"), ["w2"]);
    assert_eq!(hostnames(&sandbox, "-f node.label=zone=c -f status=down"), ["w4"]);
    assert_eq!(hostnames(&sandbox, "-f id=0 -f id=1 -f membership=accepted"), ["cp1", "w1"]);
    sandbox.run("node ls -f name=").exits(2);
}

#[test]
fn with_no_majority_no_role_changes() {
    let managers = "{hostname: a, role: manager}, {hostname: b, role: manager, status: down}";
    let sandbox = with_nodes(&format!("{managers}, {{hostname: c, role: manager, status: down}}, {{hostname: w}}"));
    for line in ["node promote w", "node demote c", "node add d --role manager"] {
        sandbox.run(line).exits(4).says("no majority");
    }
    sandbox.ok("node update w --label-add still=works");
    assert_eq!(node(&sandbox, "a")["manager"]["leader"], false);
    sandbox.ok("node update b --status ready").says("after:  2 of 3");
    sandbox.ok("node demote c");
}

#[test]
fn a_manager_on_its_way_out_does_not_count_toward_the_majority_that_remains() {
    let sandbox = with_nodes(
        "{hostname: a, role: manager}, {hostname: b, role: manager}, {hostname: c, role: manager, status: down},
         {hostname: d, role: manager, desiredRole: worker}",
    );
    sandbox.ok("node ls").says("Reachable (demoting)").says("the demotion of d is stuck");
    sandbox.run("node demote b").exits(4).says("majority");
    sandbox.ok("node demote d").says("Demoted d");
}

#[test]
fn a_pending_manager_joins_when_it_is_said_to_have_started() {
    let pending = "{hostname: b, role: manager, membership: pending, status: unknown}";
    let sandbox = with_nodes(&format!("{{hostname: a, role: manager}}, {pending}"));
    assert!(node(&sandbox, "b")["manager"].is_null());
    sandbox.ok("node update a --status down");
    sandbox.run("node update b --status ready").exits(4).says("no majority");
    sandbox.ok("node update a --status ready");
    sandbox.ok("node promote b").says("has not joined");
    sandbox.ok("node promote a").never_says("has not joined");
    let version = node(&sandbox, "b")["version"].clone();
    let started = sandbox.ok(&format!("node update b --status ready --address 10.0.0.2 --if-version {version}"));
    started.says("status ready, addresses 10.0.0.2, now in").says("after:  2 of 2");
    let joined = node(&sandbox, "b");
    assert_eq!(joined["manager"], json!({"leader": false, "reachability": "reachable", "address": "10.0.0.2"}));
    assert_eq!(joined["membership"], "accepted");
}

#[test]
fn a_change_to_the_record_says_that_it_touched_no_machine() {
    let sandbox = Sandbox::with_inventory();
    sandbox.ok("node update w1 --availability drain --wait").says("no machine was touched").never_says("Now running");
    let report = sandbox.json("node add w9 --label zone=a --address 10.0.0.9");
    assert_eq!([&report["source"], &report["cluster"], &report["changes"][0]["id"]], ["state", "default", "5"]);
    sandbox.run("node add w9").exits(5);
    sandbox.run("node add w10 --address 10.0.0.256").exits(2);
    sandbox.run("node update w1").exits(2);
}

#[test]
fn a_drain_names_the_services_that_have_nowhere_to_go() {
    let sandbox = Sandbox::with_inventory();
    for other in ["cp1", "w2", "w3"] {
        sandbox.ok(&format!("node update {other} --availability pause"));
    }
    sandbox.run("node retire w1 --ignore-storage").exits(4).says("nowhere else to run web");
    let run = sandbox.ok("-o json node update w1 --availability drain").says("nowhere to run: web");
    assert_eq!(run.json()["stranded"], json!(["web"]));
    sandbox.ok("node update w1 --availability active");
    sandbox.run("node update w1 --availability drain --wait").exits(6).says("Set w1 to drain");
    assert_eq!(node(&sandbox, "w1")["availability"], "drain");
    sandbox.ok("node retire w4").says("nowhere to run: web").says("Removed w4");
}

#[test]
fn text_from_a_file_cannot_act_on_the_terminal() {
    let sandbox = with_nodes(r#"{hostname: "a\e[2Jb", labels: {"k\e]0;x": "v\nw"}, status: down}"#);
    for line in ["node ls", "node inspect 0", "node promote 0", "node rm 0", "node blacklist", "history"] {
        sandbox.run(line).never_says("\x1b").says(r"a\u{1b}[2Jb");
    }
}
