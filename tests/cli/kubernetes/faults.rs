//! Lists that come in pages, writes that get no answer, and members that die at the wrong moment.

use serde_json::{Value, json};

use super::fake::Fake;
use crate::common::contract::{hostnames, node};

fn mark(fake: &Fake, index: usize) -> Value {
    fake.world().nodes[index]["metadata"]["annotations"]["daytwo/desired-role"].clone()
}

#[test]
fn every_page_of_a_list_is_read() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    fake.inject(|request, world| {
        let (items, next) = match request.line.strip_prefix("GET /api/v1/nodes?")? {
            query if query.ends_with("continue=a%2Bb%3D") => (&world.nodes[3..], ""),
            _ => (&world.nodes[..3], "a+b="),
        };
        Some(Some((200, json!({"metadata": {"continue": next}, "items": items}))))
    });
    assert_eq!(hostnames(&sandbox, ""), ["cp1", "cp2", "cp3", "w1"]);
}

#[test]
fn an_answer_that_is_not_a_list_is_not_taken_for_an_empty_one() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    fake.inject(|request, _| request.line.starts_with("GET /api/v1/nodes?").then(|| Some((200, json!({})))));
    sandbox.run("node ls").exits(1).says("cannot be read");
}

#[test]
fn a_server_that_gives_no_answer_is_not_asked_on_and_on() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    fake.inject(|_, _| Some(None));
    sandbox.run("node ls").exits(1).says("cannot reach the API server");
    let asked = [0, 1, 2, 3].map(|member| fake.world().requests.iter().filter(|it| it.member == member).count());
    assert_eq!(asked, [2; 4]);
}

#[test]
fn a_write_with_no_clear_answer_has_an_unknown_outcome_and_is_not_repeated() {
    for answer in [None, Some((504, json!({"message": "request timed out"})))] {
        let fake = Fake::start();
        let sandbox = fake.connected();
        fake.inject(move |request, _| request.line.starts_with("PATCH").then(|| answer.clone()));
        sandbox.run("node update w1 --availability pause").exits(6).says("may or may not");
        assert_eq!(fake.writes().len(), 1);
    }
}

#[test]
fn a_patch_that_lost_a_race_is_planned_again_at_the_new_version() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    fake.inject(|request, world| {
        (request.body["metadata"]["resourceVersion"] == "1").then(|| {
            world.nodes[3]["metadata"]["resourceVersion"] = json!("2");
            Some((409, json!({})))
        })
    });
    sandbox.ok("node update w1 --label-add zone=b");
    let versions: Vec<_> =
        fake.writes().iter().map(|write| write.body["metadata"]["resourceVersion"].clone()).collect();
    assert_eq!(versions, ["1", "2"]);
}

#[test]
fn a_demotion_marks_the_node_then_moves_the_leader_then_removes_the_member_then_the_label() {
    let fake = Fake::start();
    fake.connected().ok("node demote cp1");
    let writes = fake.writes();
    let steps: Vec<_> = writes.iter().map(|write| (write.line.as_str(), write.member)).collect();
    let patch = ("PATCH /api/v1/nodes/cp1", 0);
    assert_eq!(
        steps,
        [patch, ("POST /v3/maintenance/transfer-leadership", 1), ("POST /v3/cluster/member/remove", 2), patch]
    );
    assert_eq!(writes[0].body["metadata"]["annotations"], json!({"daytwo/desired-role": "worker"}));
    assert_eq!((mark(&fake, 0), &fake.world().members), (Value::Null, &vec![2, 3]));
}

#[test]
fn a_member_that_dies_after_the_first_check_still_stops_the_demotion() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    fake.inject(|request, world| {
        let is_marked = world.requests.iter().any(|request| request.line.starts_with("PATCH"));
        (is_marked && request.member == 3).then_some(None)
    });
    sandbox.run("node demote cp2").exits(4).says("majority");
    assert_eq!((mark(&fake, 1), &fake.world().members), (Value::Null, &vec![1, 2, 3]));
}

#[test]
fn a_demotion_whose_removal_got_no_answer_is_finished_by_the_next_run() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    fake.inject(|request, world| {
        request.line.ends_with("/remove").then(|| {
            world.members.pop();
            None
        })
    });
    sandbox.run("node demote cp3").exits(6).says("may or may not");
    assert_eq!(mark(&fake, 2), "worker");
    sandbox.ok("node demote cp3");
    assert_eq!((&node(&sandbox, "cp3")["role"], &fake.world().members), (&json!("worker"), &vec![1, 2]));
}

fn add_pod(fake: &Fake) {
    let owners = json!([{"kind": "StatefulSet", "name": "db", "controller": true}]);
    let metadata = json!({"namespace": "shop", "name": "db-0", "uid": "p1", "ownerReferences": owners});
    fake.world().pods.push(json!({"metadata": metadata, "spec": {"nodeName": "w1"}}));
}

#[test]
fn a_drain_waits_for_a_pod_whose_namespace_is_being_deleted() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    add_pod(&fake);
    let mut asked = 0;
    fake.inject(move |request, world| {
        request.line.ends_with("/eviction").then(|| {
            asked += 1;
            world.pods.retain(|_| asked < 3);
            Some((403, json!({"details": {"causes": [{"reason": "NamespaceTerminating"}]}})))
        })
    });
    sandbox.ok("-v node update w1 --availability drain").says("shop/db-0: its namespace is being deleted");
    assert_eq!(fake.writes().iter().filter(|write| write.line.ends_with("/eviction")).count(), 3);
}

#[test]
fn an_eviction_that_can_never_pass_ends_the_drain_and_names_the_pod() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    add_pod(&fake);
    let refusal = json!({"message": "more than one PodDisruptionBudget"});
    fake.inject(move |request, _| request.line.ends_with("/eviction").then(|| Some((500, refusal.clone()))));
    sandbox.run("node update w1 --availability drain").exits(6).says("shop/db-0").says("more than one");
    assert_eq!(fake.writes()[1].body["deleteOptions"]["preconditions"]["uid"], "p1");
}

#[test]
fn a_server_s_try_again_is_obeyed_within_the_deadline() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    let put_off =
        |status, seconds: u32| Some((status, json!({"message": "later", "details": {"retryAfterSeconds": seconds}})));
    for (status, line) in [(429, "GET /api/v1/nodes?"), (500, "GET /api/v1/nodes?"), (429, "PATCH"), (503, "PATCH")] {
        let mut times = 0..3;
        fake.inject(move |request, _| {
            (request.line.starts_with(line) && times.next().is_some()).then(|| put_off(status, 0))
        });
        sandbox.ok(&format!("node update w1 --label-add {}={status}", &line[..3]));
    }
    assert_eq!(fake.world().nodes[3]["metadata"]["labels"]["PAT"], "503");

    for (status, seconds, code, times) in [(429, 0, 1, 11), (429, 60, 1, 1), (504, 0, 6, 1)] {
        fake.world().requests.clear();
        fake.inject(move |request, _| request.line.starts_with("PATCH").then(|| put_off(status, seconds)));
        sandbox.run("node update w1 --availability pause").exits(code).says("later");
        assert_eq!(fake.writes().len(), times);
    }
}

#[test]
fn a_controller_is_not_taken_for_deleted_while_an_api_that_may_have_it_is_down() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    add_pod(&fake);
    let with_group = |status: u16| {
        fake.inject(move |request, world| match request.line.as_str() {
            "GET /apis" => {
                Some(Some((200, json!({"groups": [{"preferredVersion": {"groupVersion": "own.test/v1"}}]}))))
            }
            "GET /apis/own.test/v1" => Some(Some((status, json!({})))),
            line => line.ends_with("/eviction").then(|| Some((201, std::mem::take(&mut world.pods).into()))),
        });
    };
    let line = "node update w1 --availability drain --wait --timeout 1s";
    with_group(503);
    sandbox.run(line).exits(6).says("own.test/v1, which may have it, does not answer");
    // The pod is gone, so only the state file knows what is owed.
    sandbox.ok("connect kubernetes --kubeconfig config --cert-dir pki --replace");
    sandbox.run(line).exits(6);
    with_group(200);
    sandbox.ok(line).says("now wants 0 replicas");
}
