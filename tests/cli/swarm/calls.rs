use serde_json::json;

use super::daemon::{Daemon, Reply};
use crate::common::Sandbox;

fn connected() -> (Sandbox, Daemon) {
    let sandbox = Sandbox::new();
    let daemon = Daemon::start(&sandbox, "a");
    sandbox.ok(&format!("connect swarm --host {}", daemon.host));
    (sandbox, daemon)
}

#[test]
fn a_listing_is_three_calls_at_the_lower_api_version() {
    let (sandbox, daemon) = connected();
    for (theirs, agreed) in [("1.41", "1.41"), ("1.9", "1.9"), ("1.99", "1.53")] {
        daemon.with(|daemon| (daemon.api_version, daemon.requests) = (theirs, Vec::new()));
        sandbox.ok("node ls");
        let requests: Vec<_> = daemon.with(|daemon| daemon.requests.iter().map(|(line, _)| line.clone()).collect());
        assert_eq!(requests, ["GET /_ping".into(), format!("GET /v{agreed}/swarm"), format!("GET /v{agreed}/nodes")]);
    }
}

#[test]
fn an_update_carries_its_version_and_every_field_that_was_not_named() {
    let (sandbox, daemon) = connected();
    daemon.with(|daemon| daemon.node("node3")["Spec"]["Name"] = "given".into());
    daemon.with(|daemon| daemon.node("node3")["Spec"]["Taints"] = json!([{"Key": "gpu"}]));
    sandbox.ok("node update node3 --label-rm ssd");
    let spec = json!({"Name": "given", "Labels": {"zone": "b"}, "Role": "manager", "Availability": "active",
        "Taints": [{"Key": "gpu"}]});
    assert_eq!(daemon.take_writes(), [("POST /v1.41/nodes/pe22nnm7myhl5z4jf43ygitzy/update?version=139".into(), spec)]);
}

#[test]
fn values_that_no_decision_needs_may_be_anything() {
    let (sandbox, daemon) = connected();
    let lines = ["node ls", "node ps node1", "node update node1 --availability drain --dry-run"];
    let before = lines.map(|line| sandbox.json(line));
    daemon.with(|daemon| {
        daemon.node("node1")["Description"]["TLSInfo"] = json!(["of another type"]);
        daemon.services[2]["Spec"]["RollbackConfig"] = json!({"FailureAction": "rollback", "Order": "at-once"});
        daemon.services[2]["UpdateStatus"] = json!({"State": "canary"});
        daemon.services[2]["Endpoint"]["Ports"] = json!([{"Protocol": "quic"}]);
        daemon.tasks[4]["Spec"]["ContainerSpec"]["Mounts"] = json!([{"Type": "tape"}]);
    });
    assert_eq!(lines.map(|line| sandbox.json(line)), before);
    sandbox.ok("snapshot copy.json");
}

#[test]
fn a_write_is_sent_again_only_when_it_lost_a_race() {
    let (sandbox, daemon) = connected();
    for (reply, code, text, sent) in [
        (Reply::error(500, "rpc error: code = Unknown desc = update out of sequence"), 0, "node4", 2),
        (Reply::error(400, "rpc error: code = FailedPrecondition desc = not now"), 4, "update node4: not now", 1),
        (Reply::error(403, "authorization denied by plugin"), 1, "authorization denied", 1),
        (Reply::error(404, "node not found"), 3, "not found", 1),
        (Reply::error(500, "raft: failed to process the request: node lost leader status"), 6, "is unknown", 1),
        (Reply::HangUp, 6, "is unknown", 1),
        (Reply::Silence, 6, "no answer within 10s", 1),
    ] {
        daemon.with(|daemon| daemon.writes = vec![reply]);
        sandbox.run("node update node4 --label-add a=b").exits(code).says(text);
        assert_eq!(daemon.take_writes().len(), sent, "{text}");
    }
}

#[test]
fn only_a_node_that_may_be_alive_is_removed_by_force() {
    let (sandbox, daemon) = connected();
    sandbox.ok("node rm node5 node4 --force");
    let queries: Vec<_> =
        daemon.take_writes().iter().map(|(line, _)| line.split_once('?').unwrap().1.to_owned()).collect();
    assert_eq!(queries, ["force=false", "force=true"]);
}

#[test]
fn another_cluster_behind_the_same_socket_gets_no_write() {
    let (sandbox, daemon) = connected();
    daemon.with(|daemon| daemon.cluster_id = "rebuilt");
    sandbox.run("node rm node5").exits(4).says("different cluster, rebuilt");
    assert_eq!(daemon.take_writes(), []);
}

#[test]
fn self_is_not_changed_once_the_socket_leads_to_another_manager() {
    let (sandbox, daemon) = connected();
    daemon.with(|daemon| daemon.node_id = "b282scpxif0yojns4fc37lxqm");
    sandbox.run("node update self --label-add a=b").exits(4).says("no longer leads to node1");
    assert_eq!(daemon.take_writes(), []);
}

#[test]
fn ha_enable_needs_the_right_to_write_before_it_makes_a_machine() {
    let (sandbox, daemon) = connected();
    daemon.with(|daemon| daemon.writes = vec![Reply::error(403, "read only")]);
    sandbox.run("ha enable -n 5 --provision-with 'touch ran' --yes").exits(1).says("may not change the swarm");
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_hostname_cannot_act_on_the_terminal() {
    let (sandbox, daemon) = connected();
    daemon.with(|daemon| daemon.node("node3")["Description"]["Hostname"] = "a\u{1b}[2J$(id)".into());
    sandbox.run("ha enable --dry-run").exits(6).says(r"a\u{1b}[2J").never_says("\u{1b}");
}

#[test]
fn a_worker_or_a_leaderless_manager_is_refused_and_a_read_has_a_deadline() {
    let (sandbox, daemon) = connected();
    for (reply, text) in [
        (Reply::error(503, "This node is not a swarm manager. Worker nodes can't be used"), "is a worker"),
        (Reply::error(500, "rpc error: code = Unknown desc = The swarm does not have a leader."), "has no leader"),
        (Reply::Silence, "no answer within 8s"),
    ] {
        daemon.with(|daemon| daemon.fault = Some(("/swarm", reply)));
        sandbox.run("ha enable -n 5 --provision-with 'touch ran' --yes").exits(4).says(text);
    }
    assert!(daemon.take_writes().is_empty() && !sandbox.path("ran").exists());
}

#[test]
fn connecting_has_a_deadline() {
    let (sandbox, daemon) = connected();
    daemon.with(|daemon| daemon.fault = Some(("/_ping", Reply::Silence)));
    sandbox.run("node ls").exits(1).says("cannot connect: no answer within 10s").says("for Docker at unix://");
}

#[test]
fn ha_enable_says_what_it_skips_and_needs_consent_to_make_machines() {
    let (sandbox, daemon) = connected();
    daemon.with(|daemon| daemon.node("node4")["Description"]["Hostname"] = "manager-4".into());
    let line = "ha enable -n 5 --constraints arch=s390x --provision-with 'touch ran'";
    sandbox.run(line).exits(2).says("--yes").says("  node5 is not ready").says("`--to manager-4`");
    assert!(!sandbox.path("ran").exists());
    let failing = "ha enable -n 5 --new --provision-with false --yes";
    sandbox.run(failing).exits(6).says("which is unreachable and counts toward the number");
}

#[test]
fn verbose_runs_show_each_request_and_no_join_token() {
    let (sandbox, _daemon) = connected();
    sandbox.ok("-v node update node4 --label-add a=b").says("Docker: update node4").never_says("GET /");
    let run = sandbox.ok("-vv node update node4 --label-add a=b").says("GET /v1.41/swarm: 200 OK in ");
    run.says("/update: 200 OK in ").never_says("SWMTKN");
}
