//! What keeps the Kubernetes API alive through a demotion, and what a plan warns of.

use serde_json::json;

use super::fake::{Answer, Fake, Request, World};
use crate::common::contract::node;

#[test]
fn the_last_api_server_that_is_ready_keeps_its_node() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    fake.inject(|request, _| match (request.line.as_str(), request.member) {
        ("GET /readyz", 1) => Some(Some((500, json!("[-]etcd failed: reason withheld")))),
        ("GET /readyz", 2) => Some(None),
        _ => None,
    });
    for line in ["node demote cp3", "node demote cp3 --dry-run", "node retire cp3 --yes", "node retire cp3 --dry-run"] {
        sandbox.run(line).exits(4).says("no other API server is ready (cp1: /readyz fails on etcd; cp2: 127.0.0.1:");
    }
    // Each alone would leave another that is ready.
    fake.inject(|request, _| (request.line == "GET /readyz" && request.member == 1).then_some(None));
    sandbox.run("node demote cp2 cp3").exits(4).says("no other API server is ready");
    fake.inject(|request, _| request.line.contains("kube-apiserver").then(|| Some((403, json!({})))));
    sandbox.run("node demote cp2").exits(4).says("cannot tell whether another API server is ready");
    assert!(fake.writes().is_empty());
}

fn without_the_last_scheduler(request: &Request, world: &World) -> Option<Answer> {
    let pods = json!({"metadata": {}, "items": world.components()[..8]});
    request.line.contains("kube-apiserver").then_some(Some((200, pods)))
}

#[test]
fn the_last_scheduler_that_is_ready_keeps_its_node() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    fake.inject(|request, world| without_the_last_scheduler(request, world));
    sandbox.ok("node demote cp1 --dry-run");
    fake.world().nodes[1]["status"] = json!({});
    sandbox.run("node demote cp1").exits(4).says("it runs the only kube-scheduler that is ready");
    // Its kubelet is silent, but it still leads.
    fake.world().nodes[0]["status"] = json!({});
    sandbox.run("node demote cp1").exits(4).says("it runs the only kube-scheduler");
    fake.world().leases.insert("kube-scheduler", ("cp1_a", "11:00:00"));
    sandbox.ok("node demote cp1 --dry-run");
    fake.inject(|request, world| match request.line.contains("/leases/kube-scheduler") {
        true => Some(Some((500, json!({})))),
        false => without_the_last_scheduler(request, world),
    });
    sandbox.run("node demote cp1").exits(4).says("it runs the only kube-scheduler");
}

#[test]
fn an_api_server_that_dies_after_the_first_check_still_stops_the_demotion() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    fake.inject(|request, world| {
        let is_marked = world.requests.iter().any(|request| request.line.starts_with("PATCH"));
        (is_marked && request.line == "GET /readyz" && request.member != 3).then_some(None)
    });
    sandbox.run("node demote cp3").exits(4).says("no other API server is ready");
    assert_eq!(fake.world().members, [1, 2, 3]);
    assert_eq!(node(&sandbox, "cp3")["desiredRole"], "manager");
}

#[test]
fn api_servers_that_are_no_static_pods_are_found_behind_the_kubernetes_service() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    // Not the kubeconfig's address, which would make it the node that daytwo talks to.
    let server = std::net::TcpListener::bind("127.0.0.2:0").unwrap();
    let port = server.local_addr().unwrap().port();
    fake.also_serve(server);
    fake.world().nodes[0]["status"]["addresses"] = json!([{"type": "InternalIP", "address": "127.0.0.2"}]);
    fake.inject(move |request, _| match &request.line {
        line if line.contains("kube-apiserver") => Some(Some((200, json!({"metadata": {}})))),
        line if line.contains("/endpointslices/kubernetes") => {
            Some(Some((200, json!({"endpoints": [{"addresses": ["127.0.0.2"]}], "ports": [{"port": port}]}))))
        }
        _ => None,
    });
    sandbox.run("node demote cp1").exits(4).says("cp2: none runs there");
    sandbox.ok("node demote cp2");
}

#[test]
fn an_advertised_address_gets_no_token_unless_it_can_be_verified() {
    let fake = Fake::start();
    let sandbox = super::status::connected(&fake);
    sandbox.write("config", fake.kubeconfig(&json!({"token": "s3cret"})));
    sandbox.ok("status");
    let world = fake.world();
    let probes: Vec<_> = world.requests.iter().filter(|request| request.line == "GET /readyz").collect();
    assert!(probes.len() == 3 && probes.iter().all(|probe| probe.authorization.is_empty()), "{probes:?}");
}

#[test]
fn a_loopback_server_is_this_host_s_own_only_on_its_own_port() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    let answers_as = |member: usize| {
        fake.inject(move |request, world| {
            let addresses = json!([{"clientCIDR": "0.0.0.0/0", "serverAddress": world.urls[member][7..]}]);
            (request.line == "GET /api").then(|| Some((200, json!({"serverAddressByClientCIDRs": addresses}))))
        });
    };
    answers_as(2);
    sandbox.ok("node demote cp2 --dry-run").says("cp2 answers through a loopback port");
    sandbox.ok("node demote cp3 --dry-run").never_says("loopback");

    let own = fake.world().urls[2].clone();
    let balancer = fake.world().urls[0].clone();
    sandbox.write("config", fake.kubeconfig(&json!({})).replace(&balancer, &own));
    for line in ["node demote cp2", "node demote cp3 cp2", "node retire cp2 --yes"] {
        sandbox.run(line).exits(4).says("cannot demote cp2: daytwo talks to its API server");
    }
    assert!(fake.writes().is_empty());
    sandbox.ok("node demote cp3");
}

#[test]
fn the_holder_of_kube_vip_s_address_keeps_its_api_server() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    fake.world().leases.insert("plndr-cp-lock", ("cp2", "11:59:59"));
    sandbox.run("node demote cp2").exits(4).says("virtual address").says("stop kube-vip on cp2");
    sandbox.ok("node demote cp3 --dry-run").never_says("kube-vip");
    fake.world().leases.insert("plndr-cp-lock", ("cp2", "11:00:00"));
    sandbox.ok("node demote cp2 --dry-run").never_says("kube-vip");
    fake.inject(|request, _| request.line.contains("/leases/").then(|| Some((403, json!({})))));
    sandbox.ok("node demote cp2 --dry-run").says("cannot tell whether cp2 holds kube-vip's address");
    fake.inject(|request, _| request.line.contains("/leases/").then(|| Some((500, json!({})))));
    sandbox.run("node demote cp2").exits(4).says("cannot tell whether it holds kube-vip's address");
}

#[test]
fn a_demoted_node_stays_cordoned_since_its_kubelet_may_lose_its_api_server() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    sandbox.ok("node retire cp3 --dry-run").never_says("cordoned:");
    sandbox.ok("snapshot copy.json");
    for flags in ["--dry-run", "--state copy.json", ""] {
        sandbox.ok(&format!("node demote cp3 {flags}")).says("cp3 is left cordoned:").says("node retire cp3");
    }
    assert_eq!(node(&sandbox, "cp3")["availability"], "pause");
    assert_eq!(sandbox.json("--state copy.json node inspect cp3")["nodes"][0]["availability"], "pause");
}

#[test]
fn a_drain_warns_of_the_reboot_that_would_cost_the_majority() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    let drain = |node: &str| sandbox.ok(&format!("node update {node} --availability drain --dry-run"));
    drain("cp2").never_says("reboot");
    fake.inject(|request, _| (request.member == 3).then_some(None));
    drain("cp2").says("do not reboot cp2: etcd would lose its majority (2 of 3 etcd members reachable");
    drain("cp3").never_says("reboot");
    drain("w1").never_says("reboot");
    fake.inject(|request, _| (request.line == "GET /readyz" && request.member != 2).then_some(None));
    drain("cp2").says("do not reboot cp2: no other API server is ready");
    drain("cp3").never_says("reboot");
    fake.inject(|request, _| request.line.contains("/v3/").then_some(None));
    drain("cp2").says("cannot tell whether etcd can spare cp2");
    drain("w1").never_says("reboot");
}

#[test]
fn a_node_of_cluster_api_s_is_named_with_its_machine() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    for node in &mut fake.world().nodes[2..] {
        node["metadata"]["annotations"] =
            json!({"cluster.x-k8s.io/machine": "prod-x7k", "cluster.x-k8s.io/cluster-namespace": "fleet"});
    }
    for line in ["demote cp3", "retire cp3", "retire w1", "rm w1 --force"] {
        sandbox.ok(&format!("node {line} --dry-run")).says("delete the Machine prod-x7k in fleet");
    }
    sandbox.ok("node update w1 --availability drain --dry-run").never_says("Machine");
}

#[test]
fn a_join_is_not_done_until_its_node_is_ready() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    let mut cp3 = fake.world().nodes.remove(2);
    fake.world().members.pop();
    cp3["status"] =
        json!({"conditions": [{"type": "Ready", "status": "False", "message": "cni plugin not initialized"}]});
    let (joined, mut newcomer) = (sandbox.path("joined"), Some(cp3));
    fake.inject(move |_, world| {
        if let Some(node) = newcomer.take_if(|_| joined.exists()) {
            world.nodes.push(node);
            world.members.push(3);
        }
        None
    });
    let failing = "ha enable --yes --provision-with false";
    sandbox.run(failing).exits(6).says("add --to host=NAME");
    sandbox.run(&format!("{failing} --to host=cp3")).exits(6).never_says("add --to");
    let line = "ha enable --yes --timeout 1s --provision-with 'echo >>joined'";
    for _ in 0..2 {
        sandbox.run(line).exits(6).says("cp3 is not ready: cni plugin not initialized");
    }
    fake.world().nodes[3]["status"]["conditions"][0]["status"] = json!("True");
    sandbox.ok(line);
    // A kubelet that falls silent later is no join to wait for.
    fake.world().nodes[3]["status"]["conditions"][0]["status"] = json!("Unknown");
    sandbox.ok(line);
    assert_eq!((sandbox.read("joined").len(), &fake.world().members), (1, &vec![1, 2, 3]));
}

#[test]
fn one_api_server_at_a_shared_address_does_not_count_for_all() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    fake.inject(|request, world| {
        let mut pods = world.components();
        for other in [3, 6] {
            (pods[other]["metadata"], pods[other]["status"]) = (pods[0]["metadata"].clone(), json!({}));
        }
        request.line.contains("kube-apiserver").then(|| Some((200, json!({"metadata": {}, "items": pods}))))
    });
    sandbox.run("node demote cp1").exits(4).says("no other API server is ready");
    sandbox.run("status").says("1 of 3 API servers ready");
    sandbox.ok("node demote cp2");
}

#[test]
fn with_no_majority_not_even_a_dry_run_passes() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    fake.inject(|request, _| (request.member > 1).then_some(None));
    for line in ["node rm w1 --force", "node update w1 --label-add a=b", "node retire w1", "ha enable"] {
        sandbox.run(&format!("{line} --dry-run")).exits(4).says("nothing can be changed: etcd has no majority");
    }
}
