//! An etcd that runs outside Kubernetes: on hosts of its own, or on the cluster's, as Kubespray has it.

use serde_json::json;

use super::fake::{Answer, Fake, Request, World};
use crate::common::Sandbox;
use crate::common::contract::hostnames;

/// No pod names etcd, its members are called after no node, and its files are where only kubeadm's configuration says.
fn external(request: &Request, world: &World, files: &str) -> Option<Answer> {
    let body = match request.line.as_str() {
        line if line.contains("component%3Detcd") => json!({"metadata": {}}),
        line if line.contains("/configmaps/kubeadm-config") => {
            let file = |name: &str| format!("{files}/{name}");
            let external = json!({
                "endpoints": world.urls[1..],
                "caFile": file("ca.crt"), "certFile": file("peer.crt"), "keyFile": file("peer.key"),
            });
            json!({"data": {"ClusterConfiguration": json!({"etcd": {"external": external}}).to_string()}})
        }
        "POST /v3/cluster/member/list" => {
            let member = |n: &usize| {
                let peer = format!("https://192.0.2.{n}:2380");
                json!({"ID": n.to_string(), "name": format!("etcd{n}"), "peerURLs": [peer], "clientURLs": [world.urls[*n]]})
            };
            json!({"members": world.members.iter().map(member).collect::<Vec<_>>()})
        }
        _ => return None,
    };
    Some(Some((200, body)))
}

/// Member N is on the Nth of `hosts`, which are places in the list of nodes.
fn connected(fake: &Fake, hosts: &[usize]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("certs init --cert-dir ssl --node-name cp1 --key-algorithm ECDSA-P256");
    sandbox.write("config", fake.kubeconfig(&json!({})));
    for (n, host) in (1..).zip(hosts) {
        fake.world().nodes[*host]["status"]["addresses"] =
            json!([{"type": "InternalIP", "address": format!("192.0.2.{n}")}]);
    }
    stop(fake, &sandbox, &[]);
    sandbox.ok("connect kubernetes --kubeconfig config --cert-dir empty");
    fake.world().requests.clear();
    sandbox
}

/// 0 is the API server.
fn stop(fake: &Fake, sandbox: &Sandbox, members: &'static [usize]) {
    let files = sandbox.path("ssl/etcd").display().to_string();
    fake.inject(move |request, world| {
        let is_stopped = members.contains(&request.member) && request.line != "GET /readyz";
        if is_stopped { Some(None) } else { external(request, world, &files) }
    });
}

fn status(sandbox: &Sandbox) -> crate::common::Run {
    crate::common::Run::of(sandbox.command("status").env("DAYTWO_CERT_DIR", sandbox.path("ssl")))
}

#[test]
fn each_host_of_a_member_is_guarded_whatever_its_role() {
    let fake = Fake::start();
    let sandbox = connected(&fake, &[0, 1, 3]);
    status(&sandbox).exits(0).says("3 of 3 etcd members");
    stop(&fake, &sandbox, &[2]);
    status(&sandbox).exits(10).says("cp2 has an unreachable etcd member").never_says("ha enable");
    for line in ["retire cp1 --yes", "demote cp1", "retire w1 --yes"] {
        sandbox.run(&format!("node {line}")).exits(4).says("would lose its majority").says("cp2");
    }
    sandbox.run("node rm w1 --force").exits(4).says("it runs an etcd member");
    sandbox.ok("node update w1 --role worker");
    sandbox.ok("node update w1 --availability drain --dry-run").says("do not reboot w1");
    assert!(fake.writes().is_empty());

    sandbox.ok("node demote cp3").says("(out of the control plane)").never_says("cordoned");
    assert_eq!(fake.world().members, [1, 2, 3]);
    assert!(fake.world().nodes[2]["spec"]["unschedulable"].is_null());
    stop(&fake, &sandbox, &[]);
    sandbox.ok("node retire w1 --dry-run").says("Would demote w1 (out of etcd)").says("Quorum after:  2 of 2");
    sandbox.ok("node retire w1 --yes").says("Demoted w1 (out of etcd)");
    assert_eq!(fake.world().members, [1, 2]);
}

#[test]
fn the_only_member_that_the_api_servers_use_stays() {
    let fake = Fake::start();
    let sandbox = connected(&fake, &[0, 1, 2]);
    let files = sandbox.path("ssl/etcd").display().to_string();
    fake.inject(move |request, world| {
        let mut answer = external(request, world, &files)??;
        if let Some(text) = answer.1["data"]["ClusterConfiguration"].as_str() {
            answer.1["data"]["ClusterConfiguration"] =
                text.replace(&world.urls[2], "").replace(&world.urls[3], "").into();
        }
        Some(Some(answer))
    });
    sandbox.run("node demote cp1").exits(4).says("lead to no other etcd member");
    sandbox.ok("node demote cp2");
}

#[test]
fn status_completes_a_connection_that_was_made_without_asking_etcd() {
    let fake = Fake::start();
    let sandbox = connected(&fake, &[0, 1, 2]);
    let mut state: serde_json::Value = serde_json::from_slice(&std::fs::read(sandbox.state_path()).unwrap()).unwrap();
    let etcd = &mut state["connections"]["nodes"]["kubernetes"]["etcd"];
    *etcd = json!({"certDir": etcd["certDir"], "endpoints": [], "clusterId": null});
    std::fs::write(sandbox.state_path(), state.to_string()).unwrap();
    status(&sandbox).exits(0);
    stop(&fake, &sandbox, &[0]);
    status(&sandbox).exits(11).says("3 of 3 etcd members");
}

#[test]
fn an_etcd_on_other_hosts_is_shown_and_never_changed() {
    let fake = Fake::start();
    let sandbox = connected(&fake, &[]);
    assert_eq!(hostnames(&sandbox, ""), ["cp1", "cp2", "cp3", "w1"]);
    stop(&fake, &sandbox, &[3]);
    status(&sandbox).exits(10).says("etcd member etcd3 is unreachable").never_says("node retire");
    sandbox.ok("node update w1 --availability drain --dry-run").says("make sure that it runs no etcd member");
    sandbox.ok("node retire cp1 --yes").says("before cp1 is switched off").never_says("out of etcd");
    assert_eq!(fake.world().members, [1, 2, 3]);
    stop(&fake, &sandbox, &[]);
    sandbox.ok("node retire w1 --dry-run").never_says("switched off");
    stop(&fake, &sandbox, &[0, 2, 3]);
    status(&sandbox).exits(11).says("no majority: 1 of 3");
}

#[test]
fn without_its_files_the_hosts_that_it_may_be_on_are_left_alone() {
    let fake = Fake::start();
    let sandbox = connected(&fake, &[0, 1, 2]);
    std::fs::remove_file(sandbox.path("ssl/etcd/peer.key")).unwrap();
    sandbox.ok("connect kubernetes --kubeconfig config --cert-dir empty --replace").says("ssl/etcd/peer.key");
    sandbox.run("node retire cp1 --yes").exits(4).says("cannot be read");
    sandbox.ok("node retire w1 --dry-run");
}

#[test]
fn a_member_whose_host_is_unknown_is_warned_of_beside_those_that_are_known() {
    let fake = Fake::start();
    let sandbox = connected(&fake, &[0, 1]);
    stop(&fake, &sandbox, &[2]);
    sandbox.ok("node retire w1 --dry-run").says("before w1 is switched off");
    stop(&fake, &sandbox, &[3]);
    sandbox.ok("node retire w1 --dry-run").never_says("switched off");
}

#[test]
fn a_worker_that_had_a_member_is_left_alone_while_kubeadm_s_configuration_cannot_be_read() {
    let fake = Fake::start();
    let sandbox = connected(&fake, &[0, 1]);
    // Where the members' client URLs lead.
    fake.world().nodes[3]["status"]["addresses"] = json!([{"type": "InternalIP", "address": "127.0.0.1"}]);
    for code in [403, 404, 500] {
        fake.inject(move |request, world| match request.line.contains("kubeadm-config") {
            true => Some(Some((code, json!({})))),
            false => external(request, world, ""),
        });
        sandbox.run("node retire w1 --yes").exits(4).says("cannot be read");
        sandbox.run("node rm w1 --force").exits(4).says("cannot be read");
    }
    assert!(fake.writes().is_empty());
    fake.world().nodes[3]["status"]["addresses"] = json!([]);
    sandbox.ok("node retire w1 --dry-run");
}

/// As `connected`, in a cluster that kubeadm did not make. `fault` sees each request first.
fn connected_by_endpoint(fake: &Fake, hosts: &[usize], fault: fn(&Request) -> bool) -> Sandbox {
    let sandbox = connected(fake, hosts);
    fake.inject(move |request, world| match request.line.contains("kubeadm-config") {
        _ if fault(request) => Some(None),
        true => None,
        false => external(request, world, ""),
    });
    let endpoint = fake.world().urls[1].clone();
    sandbox.ok(&format!("connect kubernetes --kubeconfig config --cert-dir ssl --replace --etcd-endpoints {endpoint}"));
    sandbox
}

#[test]
fn endpoints_alone_do_not_make_an_etcd_stacked() {
    let fake = Fake::start();
    let sandbox = connected_by_endpoint(&fake, &[], |_| false);
    status(&sandbox).exits(0).says("3 of 3 etcd members").never_says("node retire");
    assert_eq!(hostnames(&sandbox, ""), ["cp1", "cp2", "cp3", "w1"]);

    let fake = Fake::start();
    let sandbox = connected_by_endpoint(&fake, &[0], |it| it.line == "GET /readyz" && it.member != 2);
    sandbox.run("node retire cp2 --yes").exits(4).says("no other API server is ready");

    let fake = Fake::start();
    let sandbox = connected_by_endpoint(&fake, &[0, 1, 3], |it| it.line != "GET /readyz" && it.member == 2);
    sandbox.run("node retire w1 --yes").exits(4).says("would lose its majority");

    let fake = Fake::start();
    let sandbox = connected_by_endpoint(&fake, &[0, 1, 2], |it| it.line == "GET /readyz" && it.member != 1);
    fake.world().nodes[0]["metadata"]["labels"] = json!({});
    for flag in ["--yes", "--dry-run"] {
        sandbox.run(&format!("node retire cp1 {flag}")).exits(4).says("no other API server is ready");
    }
}

#[test]
fn a_member_on_each_control_plane_node_and_on_no_other_is_a_stacked_etcd() {
    let fake = Fake::start();
    let sandbox = connected_by_endpoint(&fake, &[0, 1, 2], |_| false);
    sandbox.ok("node demote cp3").says("out of etcd").says("cp3 is left cordoned");
    assert_eq!(fake.world().members, [1, 2]);
}
