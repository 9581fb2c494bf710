//! Evictions, under the real disruption controller, scheduler and kubelets.

use serde_json::json;

use crate::lab::workload::{budget, controller, deployment, gated_deployment, pod};
use crate::lab::{Cluster, until};

const DRAIN: &str = "daytwo node update w1 --availability drain";

#[test]
fn a_drain_moves_a_deployment_within_its_budget_through_a_timeout_and_a_ctrl_c() {
    let cluster = Cluster::shared();
    let cp1 = cluster.on("cp1");
    cluster.open_gate();
    cluster.start_on("w1", 2, &[gated_deployment("web", 2), budget("web", 1)]);
    until("the budget allows one eviction", || cluster.get("pdb web-budget")["status"]["disruptionsAllowed"] == 1);
    // The first pod's replacement does not become ready, so the budget holds the second.
    cluster.close_gate();

    let line = format!("{DRAIN} --wait -o json");
    let ready_counts = cluster.while_sampling(
        || cluster.ready_pods("-l app=web").len(),
        || {
            let job = cp1.start(&line).runs_until("a pod is evicted", || cluster.ready_pods_on("w1").len() == 1);
            let report = job.waits().interrupt_json();
            assert_eq!(report["changes"][0]["action"], "drain", "{report}");
            assert_eq!(cluster.get("node w1")["spec"]["unschedulable"], true);
            let [held] = <[String; 1]>::try_from(cluster.ready_pods_on("w1")).unwrap();
            assert!(report["error"]["message"].as_str().unwrap().contains(&held), "{report}");
            cp1.run(&format!("{DRAIN} --timeout 3s")).exits(6).says(&held).says("web-budget");

            let again = cp1.start(&line).waits();
            assert_eq!(cluster.ready_pods_on("w1"), [held]);
            cluster.open_gate();
            again.finish().exits(0);
        },
    );
    assert_eq!(ready_counts.iter().min(), Some(&1), "{ready_counts:?}");
    let moved = cluster.ready_pods("-l app=web");
    assert!(moved.len() == 2 && moved.iter().all(|pod| pod.node != "w1"), "{moved:?}");
    cluster.assert_usable();
    cp1.ok("daytwo node update w1 --availability active");
    cluster.keep();
}

#[test]
fn a_drain_names_what_it_would_strand_and_leaves_what_cannot_move() {
    let cluster = Cluster::shared();
    let (cp1, w1) = (cluster.on("cp1"), cluster.on("w1"));
    let (mut pinned, mut untolerant) = (deployment("pinned", 1), deployment("untolerant", 1));
    pinned["spec"]["template"]["spec"]["nodeSelector"] = json!({"kubernetes.io/hostname": "w1"});
    // The control-plane nodes' taint keeps them from counting as a place to go.
    untolerant["spec"]["template"]["spec"]["tolerations"] = json!([]);
    let mut agent = controller("DaemonSet", "agent");
    agent["spec"]["template"]["spec"]["tolerations"] = json!([]);
    w1.ok("mkdir -p /etc/kubernetes/manifests");
    w1.ok(&format!("echo '{}' >/etc/kubernetes/manifests/static.json", pod("static")));
    cluster.start_on("w1", 6, &[pinned, untolerant, agent, controller("StatefulSet", "db"), pod("bare")]);

    let seen = cp1.json("daytwo node inspect w1")["nodes"][0].take();
    assert!(seen["status"] == "ready" && seen["engineVersion"].as_str().unwrap().starts_with("v1."), "{seen}");
    let tasks = cp1.json("daytwo node ps w1")["tasks"].take();
    let mut tasks: Vec<_> = tasks.as_array().unwrap().iter().map(|task| json!([task["id"], task["state"]])).collect();
    tasks.sort_by_key(ToString::to_string);
    let running = cluster.ready_pods_on("w1").into_iter().map(|pod| json!([format!("default/{pod}"), "running"]));
    assert_eq!(tasks, running.collect::<Vec<_>>());

    cp1.run(DRAIN).exits(4).says("default/bare");
    assert!(cluster.get("node w1")["spec"]["unschedulable"].is_null());
    cluster.kubectl("delete pod bare --ignore-not-found");
    cp1.run("daytwo node retire w1 --yes").exits(4).says("default/deployment/pinned").never_says("statefulset/db");
    cp1.ok("daytwo snapshot copy.json");
    for flags in ["--state copy.json", "--dry-run", ""] {
        let stranded = json!(["default/deployment/pinned", "default/deployment/untolerant"]);
        assert_eq!(cp1.json(&format!("{DRAIN} {flags}"))["stranded"], stranded);
    }
    until("db has moved", || cluster.ready_pods("-l app=db").iter().any(|pod| pod.node != "w1"));
    let left = cluster.ready_pods_on("w1");
    assert!(matches!(&left[..], [agent, mirror] if agent.starts_with("agent-") && mirror == "static-w1"), "{left:?}");

    w1.ok("rm /etc/kubernetes/manifests/static.json");
    cp1.ok("daytwo node update w1 --availability active");
    cluster.keep();
}
