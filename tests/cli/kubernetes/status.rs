//! `status` when parts of the control plane are broken.

use serde_json::{Value, json};

use super::fake::Fake;
use crate::common::{Run, Sandbox};

/// `connect` has set the PKI directory.
pub(super) fn connected(fake: &Fake) -> Sandbox {
    fake.connected().without_env("DAYTWO_CERT_DIR")
}

/// Each as `STATUS: MESSAGE`.
fn findings(report: &Value) -> Vec<String> {
    let line = |it: &Value| format!("{}: {}", it["status"].as_str().unwrap(), it["message"].as_str().unwrap());
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn status(sandbox: &Sandbox, code: i32) -> Value {
    sandbox.run("-o json status").exits(code).json()
}

#[test]
fn a_healthy_cluster_shows_each_member_and_who_leads() {
    let fake = Fake::start();
    let sandbox = connected(&fake);
    sandbox.ok("status").says("cp1 leader, cp2 reachable, cp3 reachable").says("3 of 3 API servers ready");
    let report = status(&sandbox, 0);
    assert_eq!(
        (&report["components"]["scheduler"], &report["components"]["controllerManager"]),
        (&json!("cp1"), &json!("cp2"))
    );
    assert_eq!((findings(&report), &report["etcd"]["alarms"]), (vec![], &json!([])));
    assert_eq!(report["notChecked"].as_array().unwrap().iter().map(|it| &it["area"]).collect::<Vec<_>>(), ["storage"]);
}

#[test]
fn a_lapsed_lease_is_critical_and_one_copy_that_is_not_ready_a_warning() {
    let fake = Fake::start();
    let sandbox = connected(&fake);
    fake.world().leases.insert("kube-scheduler", ("cp1_a", "11:59:44"));
    fake.inject(|request, world| match request.line.as_str() {
        "GET /readyz" if request.member == 2 => Some(Some((500, json!("[-]etcd failed")))),
        line if line.contains("kube-apiserver") => {
            Some(Some((200, json!({"metadata": {}, "items": world.components()[..6]}))))
        }
        _ => None,
    });
    assert_eq!(
        findings(&status(&sandbox, 11)),
        [
            "critical: no kube-scheduler is running, so no new pod gets a node (its lease was last renewed at 2027-01-01T11:59:44Z)",
            "warning: kube-apiserver on cp2 is not ready: /readyz fails on etcd",
            "warning: kube-apiserver on cp3 is not ready: none runs there",
            "warning: kube-controller-manager is not ready on cp3",
        ]
    );
    sandbox.run("-o prometheus status").says(r#"daytwo_api_servers_ready{cluster_name="default"} 1"#);
}

#[test]
fn without_leases_the_pods_tell_and_with_neither_nothing_is_claimed() {
    let fake = Fake::start();
    let sandbox = connected(&fake);
    fake.world().leases.clear();
    sandbox.ok("status").never_says("lease");
    fake.inject(|request, _| request.line.contains("/leases/").then(|| Some((403, json!({})))));
    sandbox.ok("status").says("not checked: the lease of kube-scheduler");

    let with_pods = |change: fn(&mut Vec<Value>)| {
        fake.inject(move |request, world| {
            let mut pods = world.components();
            change(&mut pods);
            request.line.contains("kube-apiserver").then(|| Some((200, json!({"metadata": {}, "items": pods}))))
        });
    };
    with_pods(|pods| pods.iter_mut().skip(2).step_by(3).for_each(|scheduler| scheduler["status"] = json!({})));
    assert_eq!(findings(&status(&sandbox, 11)), ["critical: no kube-scheduler is ready, so no new pod gets a node"]);
    with_pods(|pods| pods.retain(|pod| pod["metadata"]["labels"]["component"] != "kube-scheduler"));
    assert_eq!(findings(&status(&sandbox, 11)), ["critical: no kube-scheduler is ready, so no new pod gets a node"]);
    with_pods(Vec::clear);
    sandbox.ok("status").says("not checked: the API servers").says("not checked: kube-scheduler");
}

#[test]
fn components_that_cannot_be_read_are_critical_unless_only_a_permission_is_missing() {
    let fake = Fake::start();
    let sandbox = connected(&fake);
    fake.inject(|request, _| request.line.contains("kube-apiserver").then(|| Some((500, json!({"message": "busy"})))));
    sandbox.run("status").exits(11).says("critical: components").says("busy");
    fake.inject(|request, _| request.line.contains("kube-apiserver").then(|| Some((403, json!({"message": "no"})))));
    sandbox.ok("status").says("not checked: the API server says: no");
    fake.inject(|request, _| match &request.line {
        line if line.contains("kube-apiserver") => Some(Some((200, json!({"metadata": {}})))),
        line => line.contains("/leases/").then(|| Some((500, json!({})))),
    });
    sandbox.run("status").exits(11).says("cannot tell whether a kube-scheduler is running");
}

#[test]
fn api_servers_that_are_out_of_reach_from_here_are_judged_by_their_pods() {
    let fake = Fake::start();
    let sandbox = connected(&fake);
    fake.inject(|request, _| (request.line == "GET /readyz").then_some(None));
    sandbox.ok("status").says("3 of 3 API servers ready").says("not checked: each API server's /readyz");
    fake.world().nodes[0]["status"] = json!({"conditions": [{"type": "Ready", "status": "Unknown"}]});
    sandbox.run("status").exits(10).says("2 of 3 API servers ready").never_says("on cp1 is not ready");
    fake.inject(|request, _| (request.line == "GET /readyz").then(|| Some((500, json!("")))));
    sandbox.run("status").exits(11).says("no API server is ready");
}

#[test]
fn an_alarm_is_critical_and_nothing_that_needs_a_write_is_advised_or_blamed() {
    let fake = Fake::start();
    let sandbox = connected(&fake);
    fake.world().leases.insert("kube-scheduler", ("cp1_a", "11:00:00"));
    fake.inject(|request, _| match (request.line.as_str(), request.member) {
        (_, 3) => Some(None),
        ("POST /v3/maintenance/status", member) => {
            let header = json!({"cluster_id": "7", "member_id": member.to_string()});
            let errors = ["memberID:1 alarm:NOSPACE ", "memberID:2 alarm:NOSPACE ", "memberID:2 alarm:CORRUPT "];
            Some(Some((200, json!({"header": header, "leader": "1", "errors": errors}))))
        }
        _ => None,
    });
    let report = status(&sandbox, 11);
    assert_eq!(report["etcd"]["alarms"][0], json!({"member": "cp1", "type": "NOSPACE"}));
    assert_eq!(
        findings(&report)[..2],
        [
            "critical: etcd is out of space, and takes no writes: NOSPACE on cp1, cp2",
            "critical: etcd has found damaged data, and takes no writes: CORRUPT on cp2"
        ]
    );
    sandbox.run("status").says("cp3 has an unreachable").never_says("node retire").never_says("no kube-scheduler");
    sandbox.run("node retire cp3 --dry-run").exits(4).says("the alarm NOSPACE");
}

#[test]
fn the_members_are_shown_without_the_api_server_or_even_its_kubeconfig() {
    let fake = Fake::start();
    let sandbox = connected(&fake);
    for silence in [None, Some((429, json!({"details": {"retryAfterSeconds": 0}}))), Some((500, json!({})))] {
        fake.inject(move |request, _| match request.member {
            0 => Some(silence.clone()),
            1 => None,
            _ => Some(None),
        });
        let report = status(&sandbox, 11);
        assert_eq!(report["quorum"], json!({"members": 3, "reachable": 1, "failuresTolerated": 0}));
        let states = "cp1 leader, cp2 unreachable, cp3 unreachable";
        sandbox.run("status").says(states).says("daytwo ha recover").never_says("node retire").never_says("expired");
        sandbox.run("node ls").exits(1).says("etcd has no majority").says(states).never_says("expired");
    }
    sandbox.run("-o prometheus status").says(r#"daytwo_quorum_reachable{cluster_name="default"} 1"#);
    sandbox.write("config", "damaged");
    assert_eq!(status(&sandbox, 11)["etcd"]["members"][1]["reachable"], false);

    sandbox.write("config", fake.kubeconfig(&json!({})));
    fake.inject(|request, _| (request.member == 0).then_some(None));
    sandbox.run("status").exits(11).says("3 of 3 etcd members").says("expired certificates");
    fake.inject(|request, _| (request.member > 1).then_some(None));
    sandbox.ok("node ls").says("warning: etcd has no majority");
    sandbox.run("status").exits(11).never_says("node retire");
}

#[test]
fn members_that_joined_after_connect_are_remembered() {
    let fake = Fake::start();
    let sandbox = connected(&fake);
    fake.world().members.truncate(1);
    sandbox.ok("connect kubernetes --kubeconfig config --cert-dir pki");
    fake.world().members = vec![1, 2, 3];
    sandbox.ok("status");
    fake.inject(|request, _| (request.member < 3).then_some(None));
    assert_eq!(status(&sandbox, 11)["quorum"]["reachable"], 1);
}

#[test]
fn a_workstation_without_etcd_s_files_is_told_how_to_get_them() {
    let fake = Fake::start();
    let sandbox = connected(&fake);
    std::fs::rename(sandbox.path("pki"), sandbox.path("DIR")).unwrap();
    let status = || Run::of(sandbox.command("status").env("DAYTWO_CERT_DIR", sandbox.path("DIR")));
    // They were there at `connect`, so their loss is a fault.
    status().exits(11).says("cannot list the etcd members");

    sandbox.ok("connect kubernetes --kubeconfig config --cert-dir none --replace");
    let report = status().exits(0).says("not checked: cannot read").says("etcd/healthcheck-client.key");
    let refusal = sandbox.run("node retire cp3 --yes").exits(4).says("etcd/healthcheck-client.key");
    assert_eq!(refusal.suggestion("connect"), report.suggestion("connect"));
    sandbox.paste(&report.suggestion("connect")).exits(0).says("3 of 3");
}

#[test]
fn a_group_of_two_is_a_warning_and_a_node_left_drained_a_note() {
    let fake = Fake::start();
    let sandbox = connected(&fake);
    sandbox.ok("node update w1 --availability drain");
    assert_eq!(findings(&status(&sandbox, 0)), ["ok: 1 node left drained: w1"]);
    sandbox.paste(&sandbox.run("status").suggestion("node update")).exits(0);
    sandbox.ok("node demote cp3");
    assert_eq!(
        findings(&status(&sandbox, 10)),
        ["warning: there are two etcd members, so losing either stops the cluster", "ok: 1 node left cordoned: cp3"]
    );
}

#[test]
fn the_certificate_that_daytwo_connects_with_is_checked() {
    let fake = Fake::start();
    let sandbox = connected(&fake);
    let user = json!({"client-certificate": "own.crt", "client-key": "own.key"});
    for (validity, code) in [("365d", 0), ("20d", 10), ("2d", 11)] {
        sandbox.ok(&format!("certs renew front-proxy-client --cert-dir pki --validity {validity}"));
        for extension in ["crt", "key"] {
            sandbox.write(&format!("own.{extension}"), sandbox.read(&format!("pki/front-proxy-client.{extension}")));
        }
        sandbox.ok("certs renew front-proxy-client --cert-dir pki");
        sandbox.write("config", fake.kubeconfig(&user));
        let found = findings(&status(&sandbox, code)).concat();
        assert_eq!(found.contains("/config, which daytwo connects with: expires in"), code > 0, "{found}");
    }
    let credential =
        json!({"clientCertificateData": sandbox.read("own.crt"), "clientKeyData": sandbox.read("own.key")});
    sandbox.write("credential", json!({"status": credential}).to_string());
    sandbox.write("config", fake.kubeconfig(&json!({"exec": {"command": "cat", "args": ["credential"]}})));
    status(&sandbox, 0);
}

#[test]
fn members_that_are_only_out_of_reach_from_here_are_no_lost_majority() {
    let fake = Fake::start();
    let sandbox = connected(&fake);
    fake.inject(|request, _| match request.member {
        1 => request.line.ends_with("/range").then(|| Some((200, json!({})))),
        member => (member > 1).then_some(None),
    });
    sandbox.run("status").exits(11).says("etcd has its majority").never_says("no majority").never_says("A lost");
    sandbox.run("node demote cp3").exits(4).says("too few members answer from here");
    sandbox.ok("node update w1 --label-add a=b");
}

#[test]
fn the_one_endpoint_that_was_given_may_die() {
    let fake = Fake::start();
    let sandbox = connected(&fake);
    let last = fake.world().urls[3].clone();
    sandbox.ok(&format!("connect kubernetes --kubeconfig config --replace --etcd-endpoints {last}"));
    fake.inject(|request, _| (request.member == 3).then_some(None));
    assert_eq!(status(&sandbox, 10)["quorum"]["reachable"], 2);
}

#[test]
fn a_holder_whose_clock_is_off_is_alive_only_while_it_renews() {
    let fake = Fake::start();
    let sandbox = connected(&fake);
    let scheduler = |times: [&'static str; 2], code| {
        let mut times = times.into_iter();
        fake.inject(move |request, world| {
            let time = request.line.contains("/leases/kube-scheduler").then(|| times.next())??;
            world.leases.insert("kube-scheduler", ("cp3_a", time));
            None
        });
        status(&sandbox, code)["components"]["scheduler"].take()
    };
    assert_eq!(scheduler(["11:59:30", "11:59:34"], 0), "cp3");
    assert_eq!(scheduler(["13:00:00", "13:00:04"], 0), "cp3");
    assert_eq!(scheduler(["13:00:00", "13:00:00"], 11), Value::Null);
}
