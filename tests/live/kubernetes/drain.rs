//! Evictions, under the real disruption controller.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::api::{Api, name_of};
use super::kubelet::{Containers, Kubelet};
use super::lab::KubeLab;
use crate::common::contract::node;
use crate::common::eventually;

const PODS: &str = "/api/v1/namespaces/default/pods";
const APPS: &str = "/apis/apps/v1/namespaces/default";
const BUDGETS: &str = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";

/// Pods start while this is true.
struct Gate(Arc<AtomicBool>);

impl Containers for Gate {
    fn start(&mut self, _pod: &Value) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}

fn controller(name: &str, node_selector: &Value) -> Value {
    let pod = json!({"containers": [{"name": name, "image": "lab.test/app"}], "nodeSelector": node_selector});
    let template = json!({"metadata": {"labels": {"app": name}}, "spec": pod});
    json!({"metadata": {"name": name}, "spec": {"selector": {"matchLabels": {"app": name}}, "template": template}})
}

fn running_on(api: &Api, node: &str) -> Vec<String> {
    api.names(&format!("{PODS}?fieldSelector=spec.nodeName%3D{node},status.phase%3DRunning"))
}

#[test]
fn a_drain_respects_budgets_and_leaves_what_cannot_move() {
    let lab = KubeLab::up(1, 2);
    let (cluster, api, gate) = (&lab.sandbox, lab.api(), Arc::new(AtomicBool::new(true)));
    let _kubelet = Kubelet::start(&lab, Gate(gate.clone()));
    let containers = json!([{"name": "main", "image": "lab.test/app"}]);
    let on_node2 = |metadata| json!({"metadata": metadata, "spec": {"nodeName": "node2", "containers": containers}});

    cluster.ok("node update node3 --availability pause");
    api.create(&format!("{APPS}/deployments"), &controller("web", &json!({})));
    api.create(&format!("{APPS}/statefulsets"), &controller("db", &json!({})));
    api.create(&format!("{APPS}/daemonsets"), &controller("agent", &json!({})));
    api.create(&format!("{APPS}/deployments"), &controller("pinned", &json!({"kubernetes.io/hostname": "node2"})));
    api.create(PODS, &on_node2(json!({"name": "bare"})));
    api.create(PODS, &on_node2(json!({"name": "static", "annotations": {"kubernetes.io/config.mirror": "lab"}})));
    let budget = json!({"minAvailable": 1, "selector": {"matchLabels": {"app": "web"}}});
    api.create(BUDGETS, &json!({"metadata": {"name": "web-budget"}, "spec": budget}));
    eventually("six pods run on node2", 120, || running_on(&api, "node2").len() == 6);
    eventually("the budget is counted", 120, || api.items(BUDGETS)[0]["status"]["currentHealthy"] == 1);
    cluster.ok("node update node3 --availability active");
    let web = name_of(&api.items(&format!("{PODS}?labelSelector=app%3Dweb"))[0]).to_owned();
    cluster.ok("node ps node2").says(&web).says("default/statefulset/db");

    cluster.run("node update node2 --availability drain").exits(4).says("nothing would recreate default/bare");
    assert_eq!(node(cluster, "node2")["availability"], "active");
    api.delete(&format!("{PODS}/bare"));
    // The control-plane node's taint keeps it from counting as a place to go.
    cluster.run("node retire node2 --yes").exits(4).says("default/deployment/pinned").never_says("deployment/web");
    cluster.ok("snapshot copy.json");
    for line in ["--state copy.json node update node2", "node update node2 --dry-run"] {
        assert_eq!(
            cluster.json(&format!("{line} --availability drain"))["stranded"],
            json!(["default/deployment/pinned"])
        );
    }
    api.patch(&format!("{APPS}/deployments/pinned"), &json!({"spec": {"replicas": 0}}));
    eventually("four pods are left", 120, || running_on(&api, "node2").len() == 4);

    cluster.run("node update node2 --availability drain --timeout 3s").exits(6).says(&web).says("web-budget");
    assert!(running_on(&api, "node2").contains(&web));
    assert_eq!(api.get("/api/v1/nodes/node2")["spec"]["unschedulable"], true);
    eventually("db has moved", 120, || running_on(&api, "node3").contains(&"db-0".into()));

    // A second replica that is not ready frees nothing. Once it is, the same drain goes on.
    gate.store(false, Ordering::SeqCst);
    api.patch(&format!("{APPS}/deployments/web"), &json!({"spec": {"replicas": 2}}));
    let log = std::fs::File::create(cluster.path("drain.log")).unwrap();
    let mut command = cluster.command("node update node2 --availability drain --wait --timeout 3m");
    let mut drain = command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
    eventually("the drain waits on the budget", 60, || cluster.read("drain.log").contains("web-budget"));
    assert!(running_on(&api, "node2").contains(&web));
    gate.store(true, Ordering::SeqCst);
    assert!(drain.wait().unwrap().success(), "{}", cluster.read("drain.log"));

    let left = running_on(&api, "node2");
    assert!(matches!(&left[..], [agent, mirror] if agent.starts_with("agent-") && mirror == "static"), "{left:?}");
    assert!(running_on(&api, "node3").iter().any(|pod| pod.starts_with("web-")));
    cluster.run("node retire node3 --yes").exits(4).says("default/deployment/web");
    cluster.ok("node retire node2 --yes");
    assert_eq!(api.names("/api/v1/nodes"), ["node1", "node3"]);
}
